"""From Python functions to typed IR."""

from statesearch._compiler.frontend.baggage import USED
from statesearch._compiler.frontend.changed_copies import fuse_changed_copies
from statesearch._compiler.frontend.deferral import are_harmless, are_unavoidable, defer
from statesearch._compiler.frontend.inference import TypeInference
from statesearch._compiler.frontend.order import answers_for_order, order_faults
from statesearch._compiler.frontend.refusals import blockers, outputs, refusals
from statesearch._compiler.frontend.unused import drop_unused_strings
from statesearch._compiler.frontend.yields import changes_after_yield

__all__ = [
    "USED",
    "TypeInference",
    "answers_for_order",
    "are_harmless",
    "are_unavoidable",
    "blockers",
    "changes_after_yield",
    "defer",
    "drop_unused_strings",
    "fuse_changed_copies",
    "order_faults",
    "outputs",
    "refusals",
]
