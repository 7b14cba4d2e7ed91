"""Costs in an array that is indexed by the key's rank."""

from __future__ import annotations

import contextlib
import functools
import mmap
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import compress, count, islice, permutations, product, repeat
from operator import getitem, itemgetter, sub
from typing import Any

import attrs

from statesearch._core import without_forks
from statesearch._state import (
    Arrangement,
    DoesNotFit,
    Integer,
    Interval,
    Ranking,
    Record,
    Shape,
    Symbols,
    flatten,
    read,
)

INT = Integer(frozenset({int}))

_MOST_OFFSETS = 2**14
_READ_AT_ONCE = 1024
_HUGE_PAGE = 2**21


def blank_cells(count: int, width: int) -> memoryview:
    """Zeros of 1 or 4 bytes each. They will be read all over, which huge pages make quicker."""
    region: mmap.mmap | bytearray
    if count * width < _HUGE_PAGE or not hasattr(mmap, "MADV_HUGEPAGE"):
        region = bytearray(count * width)
    else:
        region = mmap.mmap(-1, count * width, flags=mmap.MAP_PRIVATE)
        with contextlib.suppress(OSError):
            region.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(region).cast("B" if width == 1 else "I")


def shape_of(key: Any) -> Shape:
    """The shape of an int, or of tuples of ints within tuples."""
    return Record(tuple, tuple(map(shape_of, key))) if isinstance(key, tuple) else INT


@attrs.frozen(eq=False)
class DenseCosts:
    """The least costs of keys that all have one :func:`shape_of`."""

    shape: Shape
    is_exact: bool
    """Whether the keys had no other classes, such as ``bool`` or a named tuple."""
    ranking: Ranking
    cells: memoryview
    """For each rank one more than its cost, or else 0."""
    _size: int

    def __len__(self) -> int:
        return self._size

    @property
    def address(self) -> int:
        """That of the cells."""
        with without_forks:
            import ctypes

        return ctypes.addressof(ctypes.c_char.from_buffer(self.cells))

    @functools.cached_property
    def is_flat(self) -> bool:
        """Whether a key is a tuple of ints."""
        return self.shape == Record(tuple, (INT,) * self.shape.width)

    @functools.cached_property
    def digits(self) -> list[Interval] | None:
        """The parts, if a rank is just a number with a digit for each leaf in turn."""
        parts = self.ranking.parts
        found = [x for n, x in enumerate(parts) if isinstance(x, Interval) and x.leaf == n]
        return found if len(found) == len(parts) else None

    @functools.cached_property
    def distinct(self) -> tuple[int, ...] | None:
        """The items, if the leaves in turn each take another of them."""
        first = self.ranking.parts[0]
        is_whole = isinstance(first, Arrangement) and first.leaves == (*range(self.shape.width),)
        return first.items if is_whole and not first.has_repeats else None  # type: ignore[union-attr]

    @functools.cached_property
    def rank(self) -> Callable[[Any], int]:
        """Gives a key's rank, or else -1."""
        if not (self.is_flat and self.digits) or sum(x.size for x in self.digits) > _MOST_OFFSETS:
            return functools.partial(_rank, self.shape, self.ranking)
        offsets, stride = list[dict[int, int]](), 1
        for digit in reversed(self.digits):
            offsets.insert(0, {digit.low + n: n * stride for n in range(digit.size)})
            stride *= digit.size
        return functools.partial(_sum_of_offsets, offsets)

    def cost(self, key: Hashable) -> int | None:
        if (rank := self.rank(key)) < 0:
            hash(key)
            return None
        return cell - 1 if (cell := self.cells[rank]) else None

    def _rows(self) -> Iterator[Any]:
        every: Iterable[tuple[int, ...]]
        if self.digits:
            ranges = [range(x.low, x.low + x.size) for x in self.digits]
            # product() would first make a tuple of a lone range, which may be long.
            every = product(*ranges) if len(ranges) > 1 else zip(*ranges, strict=True)
        elif self.distinct:
            every = permutations(self.distinct, self.shape.width)
        else:
            return map(tuple, map(self.ranking.unrank, compress(count(), self.cells)))
        return compress(every, self.cells)

    def keys(self) -> Iterator[Any]:
        rows = self._rows()
        if self.is_flat:
            yield from rows
        elif self.shape == INT:
            yield from map(itemgetter(0), rows)
        else:
            while some := list(islice(rows, _READ_AT_ONCE)):
                yield from read(self.shape, zip(*some, strict=True), len(some), Symbols())

    def values(self) -> Iterator[float]:
        return map(sub, filter(None, self.cells), repeat(1))


def _rank(shape: Shape, ranking: Ranking, key: Any) -> int:
    try:
        return ranking.rank(flatten(key, shape, Symbols()))
    except DoesNotFit:
        return -1


def _sum_of_offsets(offsets: list[dict[int, int]], key: Any) -> int:
    if not isinstance(key, tuple) or len(key) != len(offsets):
        return -1
    try:
        return sum(map(getitem, offsets, key))
    except KeyError:
        return -1
