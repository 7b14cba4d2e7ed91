"""What compiled methods read in place of a dense table. The arrays are read where they lie.

Pattern databases are read more often than anything else is done, so the two commonest rankings are
worked out straight from the key.
"""

from __future__ import annotations

import operator
from array import array
from typing import Any

from statesearch._compiler import LANES, Bytes, Halves, Words, allocate, is_below, write_row
from statesearch._engines.native.storage import Ranker, rank, ranker_for
from statesearch._engines.tables import INT, DenseCosts

__unchecked__ = True

_NO_LEAF = 2**62


def dense_lookup(table: DenseCosts) -> _Lookup:
    """An object whose ``get(key)`` is the table's ``cost``, for as long as the table lasts."""
    if table.digits and table.shape == INT:
        return _ByNumber(table)
    if table.digits and table.is_flat:
        return _ByDigits(table)
    return _ByDistinctItems(table) if table.distinct and table.is_flat else _ByRanker(table)


def _leaf(item: Any) -> int:
    """The int that equals an item, or else one that no table holds."""
    if isinstance(item, float):
        number = float(item)
        return int(number) if abs(number) < 2.0**62 and number.is_integer() else _NO_LEAF
    if item is None or isinstance(item, (str, bytes, tuple, frozenset)):
        return _NO_LEAF
    return operator.index(item)


def _folded(add: Any, key: Any, so_far: Any) -> int:
    """The rank, which comes first in what ``add`` gives.

    A loop over four items or fewer is written out, so that a short key need not lie in memory.
    """
    so_far = add(key[:4], *so_far)
    if len(key) > 4 and so_far[0] >= 0:
        so_far = add(key[4:8], *so_far)
    if len(key) > 8 and so_far[0] >= 0:
        so_far = add(key[8:], *so_far)
    place: int = so_far[0]
    return place


class _Lookup:
    def __init__(self, table: DenseCosts) -> None:
        self.cells, self.is_wide = table.address, table.cells.itemsize > 1
        self.length = table.shape.width

    def _rank(self, key: Any) -> int:
        raise NotImplementedError

    def get(self, key: Any) -> Any:
        if (place := self._rank(key)) < 0:
            return None
        cell = Halves.at(self.cells)[place] if self.is_wide else Bytes.at(self.cells)[place]
        return cell - 1 if cell else None


class _ByNumber(_Lookup):
    def __init__(self, table: DenseCosts) -> None:
        super().__init__(table)
        [digit] = table.digits or []
        self.low, self.size = digit.low, digit.size

    def _rank(self, key: Any) -> int:
        place = _leaf(key) - self.low
        return place if is_below(place, self.size) else -1


class _ByDigits(_Lookup):
    def __init__(self, table: DenseCosts) -> None:
        super().__init__(table)
        self._digits = array("q", [n for x in table.digits or () for n in (x.low, x.size)])
        self.digits = self._digits.buffer_info()[0]

    def _rank(self, key: Any) -> int:
        if not isinstance(key, tuple) or len(key) != self.length:
            return -1
        return _folded(_add_digits, key, (0, Words.at(self.digits)))


def _add_digits(items: Any, place: int, digits: Words) -> tuple[int, Words]:
    for item in items:
        if not is_below(digit := _leaf(item) - digits[0], digits[1]):
            return -1, digits
        place, digits = place * digits[1] + digit, digits + 2
    return place, digits


class _ByDistinctItems(_Lookup):
    def __init__(self, table: DenseCosts) -> None:
        super().__init__(table)
        items = table.distinct or (0,)
        self.low, self.count = items[0], len(items)
        self.items = Words.of([sum(1 << item - self.low for item in items)])[0]

    def _rank(self, key: Any) -> int:
        if not isinstance(key, tuple) or len(key) != self.length:
            return -1
        return _folded(_add_distinct, key, (0, self.low, self.items, self.count))


def _add_distinct(items: Any, place: int, low: int, free: int, left: int) -> tuple[int, ...]:
    for item in items:
        if not is_below(value := _leaf(item) - low, 64) or not free >> value & 1:
            return -1, low, free, left
        place = place * left + (free & (1 << value) - 1).bit_count()
        free, left = free ^ 1 << value, left - 1
    return place, low, free, left


class _ByRanker(_Lookup):
    def __init__(self, table: DenseCosts) -> None:
        super().__init__(table)
        self._ranker = ranker_for(table.ranking)
        self.shape, self.ranker = table.shape, self._ranker.address

    def _rank(self, key: Any) -> int:
        row = allocate(self.length + LANES)
        fits = write_row(self.shape, row, Words.at(0), key)
        return rank(Ranker.at(self.ranker), row) if fits else -1
