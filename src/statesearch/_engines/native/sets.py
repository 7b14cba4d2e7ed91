"""Whether a search's frozensets are better off as bit masks or as tables.

A few members out of many take less room when they are listed, and room decides the speed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from statesearch._compiler import MOST_MEMBERS
from statesearch._inspect import is_value, parts
from statesearch._state import Mask, Shape, inner_shapes

_FEW = range(2, 6)
"""A set that starts with this many members seldom grows, whereas one with fewer mostly does."""
_LEAST_A_WORD = 4


def _sizes(value: object) -> Iterator[int]:
    """The length of each frozenset in a value."""
    if type(value) is frozenset:
        yield len(value)
    elif isinstance(value, tuple) or is_value(type(value)):
        for part in parts(value):
            yield from _sizes(part)


def may_suit_masks(start: object) -> bool:
    """Whether masks are worth compiling, as far as the start shows."""
    sizes = list(_sizes(start))
    return not sizes or (max(sizes) <= MOST_MEMBERS and not all(size in _FEW for size in sizes))


def are_sparse(shape: Shape, values: Iterable[object]) -> bool:
    """Whether the shape has a mask of several words, and no set in these values is worth one."""
    words = max((x.capacity for x in inner_shapes(shape) if isinstance(x, Mask)), default=0)
    sizes = (size for value in values for size in _sizes(value))
    return words > 1 and all(size < _LEAST_A_WORD * words for size in sizes)
