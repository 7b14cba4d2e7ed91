"""The objects that code reads: their types, their words, and the guards on cached code."""

from statesearch._compiler.data.environment import Column, Environment, Read, Step
from statesearch._compiler.data.inference import SLOTS, is_integer_class, is_numpy
from statesearch._compiler.data.scanner import SCANNER_KERNELS
from statesearch._compiler.data.shortcut import Found, Shortcut
from statesearch._compiler.data.snapshot import Snapshot
from statesearch._compiler.data.universe import SharedUniverse

__all__ = [
    "SCANNER_KERNELS",
    "SLOTS",
    "Column",
    "Environment",
    "Found",
    "Read",
    "SharedUniverse",
    "Shortcut",
    "Snapshot",
    "Step",
    "is_integer_class",
    "is_numpy",
]
