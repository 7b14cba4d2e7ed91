"""What a frontier keeps to take its nodes in another order than A*'s. See ``_engines.orders``."""

from __future__ import annotations

from statesearch._compiler import Struct, bits_float, float_bits
from statesearch._engines.native.costs import ZERO, add_signed, as_float, as_signed, signed_word
from statesearch._engines.orders import opens_again, signed_priorities, weighted_priorities

__unchecked__ = True


class Order(Struct):
    """It is for mixed words if it has weights, and otherwise for signed ones."""

    of_cost: int
    of_estimate: int
    reach: int
    """The weights and the limit, as floats' bits."""
    is_for_beam: int
    rounding: int
    """A signed word: a path is kept unless another is cheaper by more than this."""

    def __init__(self, weights: tuple[float, float] | None, reach: float) -> None:
        super().__init__(reach=float_bits(float(reach)), rounding=ZERO)
        self.of_cost, self.of_estimate = map(float_bits, weights or (0.0, 0.0))


def _weights(order: Order) -> tuple[float, float]:
    return bits_float(order.of_cost), bits_float(order.of_estimate)


def weighted_ranks(order: Order, cost: int, estimate: int, expanded: int) -> tuple[int, int]:
    """The priorities for two mixed words, as floats' bits."""
    first, second = weighted_priorities(
        _weights(order), as_float(cost), as_float(estimate), expanded, bits_float(order.reach)
    )
    return float_bits(first), float_bits(second)


def replaces(order: Order, is_cheaper: bool, is_waiting: bool) -> bool:
    """As ``opens_again``."""
    return opens_again(_weights(order), bits_float(order.reach), is_cheaper, is_waiting)


def signed_ranks(order: Order, cost: int, estimate: int) -> tuple[int, int]:
    """The priorities for two signed words, as such words."""
    first, second = signed_priorities(as_signed(cost), as_signed(estimate), order.is_for_beam != 0)
    return signed_word(first), signed_word(second)


def is_within_rounding(order: Order, cost: int, known: int) -> bool:
    """Whether the first of two signed words is too little below the second to replace it."""
    return order.rounding != ZERO and known <= add_signed(cost, order.rounding)
