"""The type of a frozenset that is a bit mask, and which sets of a row get it.

A mask has two parts. First are its ``MASK_WORDS`` words. The second says how a table with the same
history would list the members. One that was read from a row holds them, sorted. Of any other it is
a bool: whether the table would have them sorted too.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from statesearch._compiler.ir.types import FALSE, INT, Form, Record, Seq, Type, Union
from statesearch._compiler.operations import LANES

MASK_WORDS = LANES
BITS = Record(tuple, (INT,) * MASK_WORDS)


class Members(NamedTuple):
    """The number of a universe in its program, and the type of its members."""

    number: int
    item: Type


def mask_type(members: Members, order: Type = FALSE) -> Record:
    """The type of the masks over a universe."""
    return Record(Form("bit mask", frozenset, members), (BITS, order))


def members_of(type_: Type) -> Members | None:
    """The universe, if this is the type of a mask."""
    detail = getattr(type_.cls, "detail", None) if type(type_) is Record else None
    return detail if type(detail) is Members else None


def is_mask(type_: Type) -> bool:
    """Whether this is the type of a mask."""
    return members_of(type_) is not None


def with_masks(row: Type, items: Sequence[Type]) -> Type:
    """A row's type, with a mask for each frozenset of one of these types of item.

    A set within a set stays as it is, for the outer one is sorted by its members' leaves.
    """
    match row:
        case Seq(cls, item) if cls is frozenset and item in items:
            return mask_type(Members(items.index(item), item))
        case Seq(cls, item) if cls not in (set, frozenset):
            return Seq(cls, with_masks(item, items))
        case Record(cls, parts):
            return Record(cls, tuple(with_masks(part, items) for part in parts))
        case Union(options):
            return Union(tuple(with_masks(option, items) for option in options))
    return row
