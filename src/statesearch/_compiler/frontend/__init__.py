"""From Python functions to typed IR."""

from statesearch._compiler.frontend.changed_copies import fuse_changed_copies
from statesearch._compiler.frontend.inference import TypeInference
from statesearch._compiler.frontend.order import order_faults
from statesearch._compiler.frontend.refusals import refusals
from statesearch._compiler.frontend.unused import drop_unused_strings
from statesearch._compiler.frontend.yields import changes_after_yield

__all__ = [
    "TypeInference",
    "changes_after_yield",
    "drop_unused_strings",
    "fuse_changed_copies",
    "order_faults",
    "refusals",
]
