"""From Python functions to typed IR."""

from statesearch._compiler.frontend.inference import TypeInference
from statesearch._compiler.frontend.order import order_faults
from statesearch._compiler.frontend.refusals import refusals

__all__ = [
    "TypeInference",
    "order_faults",
    "refusals",
]
