"""Moving the packed keys of a finished search into a dense table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from statesearch._compiler import LANES, Bytes, Halves, Struct, Words
from statesearch._engines.native.storage import Ranker, decode, find_row, rank, ranker_for
from statesearch._engines.native.tables.cost_table import (
    PackedTable,
    cost_of,
    cost_of_row,
    costs_of,
)
from statesearch._engines.tables import INT, SAMPLES, DenseCosts, Row
from statesearch._state import (
    HIGHEST,
    LOWEST,
    AnyTuple,
    Array,
    Integer,
    Ranges,
    Record,
    Shape,
    inner_shapes,
)

__unchecked__ = True

_AT_ONCE = 2**21  # Ctrl-C is noticed between calls.


class RankableTable(PackedTable):
    """A ``CostTable``."""

    def rows(self) -> PackedRows | None:
        shape = self.encoder.codec.shape
        plain = len(self) and shape.width and not self.is_mixed and plain_shape(shape)
        return PackedRows(self, plain) if plain else None


class PackedRows(Struct):
    """The ``Rows`` of a table."""

    table: PackedTable
    row: Words
    scratch: Words

    def __init__(self, table: PackedTable, shape: Shape) -> None:
        super().__init__(table=table, row=Words.of([], shape.width + LANES))
        self.scratch, self.shape = table.encoder.scratch(), shape
        inner = inner_shapes(table.encoder.codec.shape)
        self.is_exact = all(x == INT or getattr(x, "cls", 0) is tuple for x in inner)

    def __len__(self) -> int:
        return len(self.table)

    def _run(self, kernel: Callable[[int, int], int]) -> Iterator[int]:
        for first in range(1, end := self.table.count + 1, _AT_ONCE):
            yield kernel(first, min(first + _AT_ONCE, end))

    def survey(self) -> tuple[list[Row], Ranges, int]:
        leaves, count = self.shape.width, self.table.count
        least, greatest = Words.of([HIGHEST] * leaves), Words.of([LOWEST] * leaves)
        survey = partial(self.table.kernels[survey_rows], self, least, greatest)
        dearest = max(self._run(survey))
        samples: list[Row] = [self.row.read(leaves)]
        for number in range(1, count + 1, count // SAMPLES + 1):
            survey(number, number + 1)
            samples.append(self.row.read(leaves))
        return samples, Ranges(tuple(least.read(leaves)), tuple(greatest.read(leaves))), dearest

    def fill(self, table: DenseCosts) -> Row | None:
        cells = ranker_for(table.ranking), table.address, table.cells.itemsize
        is_filled = all(self._run(partial(self.table.kernels[fill_cells], self, *cells)))
        return None if is_filled else self.row.read(self.shape.width)


def plain_shape(shape: Shape) -> Shape | None:
    """The ``shape_of`` the equal ints and plain tuples, if the values all have one."""
    if isinstance(shape, Integer):
        return INT
    if type(shape) is Record and issubclass(shape.cls, tuple):
        parts = tuple(map(plain_shape, shape.parts))
    elif isinstance(shape, Array) and shape.cls in (tuple, AnyTuple) and not shape.varies:
        parts = (plain_shape(shape.item),) * shape.capacity
    else:
        return None
    return None if None in parts else Record(tuple, tuple(filter(None, parts)))


def _read(rows: PackedRows, number: int) -> int:
    """Decode a key, and give its cost. If it was not settled, give -1."""
    table = rows.table
    if (cost := cost_of(table, number)) >= 0:
        decode(
            table.encoder, table.index.keys + table.index.stride * number, rows.row, rows.scratch
        )
    return cost


def survey_rows(rows: PackedRows, least: Words, greatest: Words, first: int, last: int) -> int:
    """Widen the ranges to cover these states, and give their greatest cost."""
    dearest, row = 0, rows.row
    for number in range(first, last):
        if (cost := _read(rows, number)) >= 0:
            dearest, leaf = max(dearest, cost), rows.table.encoder.leaves
            while leaf:
                leaf -= 1
                if row[leaf] < least[leaf]:
                    least[leaf] = row[leaf]
                if row[leaf] > greatest[leaf]:
                    greatest[leaf] = row[leaf]
    return dearest


def fill_cells(
    rows: PackedRows, ranker: Ranker, cells: int, size: int, first: int, last: int
) -> int:
    """Write the cells of these states. Gives 0 at a row that has no rank."""
    for number in range(first, last):
        if (cost := _read(rows, number)) < 0:
            continue
        slot = rank(ranker, rows.row)
        if slot < 0:
            return 0
        if size == 1:
            Bytes.at(cells)[slot] = cost + 1
        else:
            Halves.at(cells)[slot] = cost + 1
    return 1


TABLE_KERNELS = find_row, cost_of, costs_of, cost_of_row, survey_rows, fill_cells
