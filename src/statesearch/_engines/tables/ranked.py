"""Finding a ranking for a table's keys, and filling its array."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any, Protocol

import attrs

from statesearch._engines.tables.dense import DenseCosts, blank_cells, shape_of
from statesearch._state import Interval, Ranges, Ranking, Shape

Row = Sequence[int]

SAMPLES = 128
_GUESSES = 4
_DEEPEST = 8
_LARGEST_LEAF = 2**61
_FEW_SLOTS = 4096
# Slots for each state. Digits are quicker to work out than an arrangement, and so are worth room.
_WORTH_DIGITS = 3
_SPARSEST = 16


class Rows(Protocol):
    """A table's keys as rows of ints, with whole costs. There is at least one."""

    @property
    def shape(self) -> Shape: ...

    @property
    def is_exact(self) -> bool: ...

    def __len__(self) -> int: ...

    def survey(self) -> tuple[list[Row], Ranges, int]:
        """About ``SAMPLES`` rows from all over, the ranges of all, and the greatest cost."""

    def fill(self, table: DenseCosts) -> Row | None:
        """Write each row's cell, or give a row that has none."""


def dense_costs(rows: Rows, reserve: Callable[[int], None] = lambda _: None) -> DenseCosts | None:
    """The table as an array, if that would be well enough filled."""
    samples, ranges, dearest = rows.survey()
    if dearest >= 2**32 - 1 or max(-min(ranges.least), *ranges.greatest) > _LARGEST_LEAF:
        return None
    width = 1 if dearest < 255 else 4
    for ranking in _guesses(samples, ranges, len(rows)):
        if ranking.size <= _SPARSEST * len(rows) + _FEW_SLOTS:
            reserve(ranking.size * width)
            cells = blank_cells(ranking.size, width)
            table = DenseCosts(rows.shape, rows.is_exact, ranking, cells, len(rows))
            if (stray := rows.fill(table)) is None:
                return table
            samples.append(stray)
    return None


def _guesses(samples: list[Row], ranges: Ranges, count: int) -> Iterator[Ranking]:
    """A new one for as long as samples are added, and last one that covers every row."""
    ends = enumerate(zip(ranges.least, ranges.greatest, strict=True))
    digits = Ranking(tuple(Interval(leaf, low, high - low + 1) for leaf, (low, high) in ends))
    known = 0
    for _ in range(_GUESSES if digits.size > max(_WORTH_DIGITS * count, _FEW_SLOTS) else 0):
        if known < (known := len(samples)) and (ranking := Ranking.guess(samples, ranges)):
            yield ranking
    yield digits


@attrs.frozen
class ListedRows:
    """The ``Rows`` of Python's own objects."""

    _keys: list[Any]
    _costs: list[Any]
    _columns: list[list[int]]
    shape: Shape
    is_exact: bool

    @classmethod
    def of(cls, keys: list[Any], costs: list[Any]) -> ListedRows | None:
        """The rows, if the keys and the costs are of that kind."""
        classes: set[type] = set()
        if set(map(type, costs)) != {int} or not (columns := _columns(keys, classes)):
            return None
        return cls(keys, costs, columns, shape_of(keys[0]), classes <= {tuple, int})

    def __len__(self) -> int:
        return len(self._keys)

    def survey(self) -> tuple[list[Row], Ranges, int]:
        places = range(0, len(self), len(self) // SAMPLES + 1)
        ends = [(int(min(column)), int(max(column))) for column in self._columns]
        return list(map(self._row, places)), Ranges.of_columns(ends), max(self._costs)

    def _row(self, place: int) -> Row:
        return [int(column[place]) for column in self._columns]

    def fill(self, table: DenseCosts) -> Row | None:
        if table.digits and table.is_flat:
            ranks = map(table.rank, self._keys)
        else:
            ranks = map(table.ranking.rank, zip(*self._columns, strict=True))
        for place, rank in enumerate(ranks):
            if rank < 0:
                return self._row(place)
            table.cells[rank] = self._costs[place] + 1
        return None


def leaves_of(keys: list[Any]) -> list[list[int]] | None:
    """A column for each leaf of some keys, if they are all of one :func:`shape_of`."""
    return _columns(keys, set())


def _columns(values: list[Any], classes: set[type], depth: int = 0) -> list[list[int]] | None:
    """Each leaf of the values, if they are ints or like tuples of them. It notes their classes."""
    classes |= (found := set(map(type, values)))
    if found <= {int, bool}:
        return [values]
    is_tuple = all(issubclass(cls, tuple) and cls.__eq__ is tuple.__eq__ for cls in found)
    if not is_tuple or depth == _DEEPEST or len(set(map(len, values))) > 1:
        return None
    columns: list[list[int]] = []
    for place in range(len(values[0])):
        if (inner := _columns(list(map(itemgetter(place), values)), classes, depth + 1)) is None:
            return None
        columns += inner
    return columns
