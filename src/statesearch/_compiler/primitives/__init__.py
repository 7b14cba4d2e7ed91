"""What Python's built-ins mean, in a table, with a file for each kind of value."""

# The order matters: `objects` has the entries that match anything.
# isort: off
from statesearch._compiler.primitives import numbers, sequences, lists, tables, strings
from statesearch._compiler.primitives import iterables, machine, objects

# isort: on
from statesearch._compiler.primitives import patterns
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.dispatch import apply_primitive, has_primitive
from statesearch._compiler.primitives.table import PRIMITIVES, Primitive

__all__ = [
    "PRIMITIVES",
    "Builder",
    "Primitive",
    "apply_primitive",
    "has_primitive",
    "instruction",
    "iterables",
    "known",
    "lists",
    "machine",
    "numbers",
    "objects",
    "patterns",
    "sequences",
    "strings",
    "tables",
]
