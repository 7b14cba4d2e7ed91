"""What a frontier keeps so that float costs tie as they do in Python. See ``_engines.ties``."""

from __future__ import annotations

from statesearch._compiler import Struct, Words, bits_float, float_bits
from statesearch._engines.native.costs import as_float, compensated_gap
from statesearch._engines.native.storage import Pages
from statesearch._engines.ties import f_value, is_above, is_rounding

__unchecked__ = True

TIE_ULPS = 64
"""Float costs that are further apart than this never tie."""


class Ties(Struct):
    """Each number is a float's bits."""

    errors: Words
    """For each node, what rounding took from its cost."""
    cost: int
    error: int
    """Those of the node being expanded."""
    step: int
    child_error: int
    """The cost of its move that is in hand, and the error of the cost that this leads to."""

    def __init__(self, room: int) -> None:
        super().__init__()
        self._pages = Pages(0)
        self.make_room(room)

    def make_room(self, room: int) -> None:
        """Make room for this many nodes."""
        self._pages.hold(8 * room, may_be_huge=False)
        self.errors = Words(self._pages.address)


def take_parent(ties: Ties, number: int, cost: int) -> None:
    """Make the node with this number and this mixed word the one being expanded."""
    ties.cost, ties.error = float_bits(as_float(cost)), ties.errors[number]


def is_shortcut(ties: Ties, number: int, cost: int) -> bool:
    """Whether the move in hand ends a cheaper path than that of a node with this mixed word."""
    gap = compensated_gap(cost, ties.errors[number], ties.cost, ties.error)
    return is_above(gap, bits_float(ties.step))


def is_no_dearer(ties: Ties, rank: int, error: int, other_rank: int, other_error: int) -> bool:
    """``<=`` for two costs, which allows for the rounding of the move in hand."""
    return is_rounding(compensated_gap(rank, error, other_rank, other_error), bits_float(ties.step))


def priority_of(ties: Ties, cost: int, estimate: int, parent_f: int, foreseen: int) -> int:
    """The rank of the f of the child in hand, from its mixed words and its parent's ranks."""
    of_parent = bits_float(parent_f), bits_float(foreseen)
    return float_bits(
        f_value(as_float(cost), as_float(estimate), bits_float(ties.step), *of_parent)
    )
