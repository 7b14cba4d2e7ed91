"""Moving the packed keys of a finished search into a dense table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from statesearch._compiler import LANES, Address, Bytes, Function, Halves, Struct, Words
from statesearch._engines.native.storage import (
    COST,
    NEXT,
    TAKEN,
    Encoder,
    LayerIndex,
    Ranker,
    StateRegistry,
    decode,
    links_of,
    node_at,
    rank,
    ranker_for,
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


class PackedRows(Struct):
    """The ``Rows`` of a registry, or else of a log."""

    registry: StateRegistry
    index: LayerIndex
    depth: int
    """In a log, that of the last place that was read."""
    encoder: Encoder
    row: Words
    scratch: Words

    def __init__(
        self,
        store: StateRegistry | LayerIndex,
        size: int,
        shape: Shape,
        kernels: Mapping[str, Function],
    ) -> None:
        super().__init__(encoder=store.key_encoder, row=Words.of([], shape.width + LANES))
        self.scratch = self.encoder.scratch()
        setattr(self, "index" if isinstance(store, LayerIndex) else "registry", store)
        self._places, self._size, self._kernels = store.count, size, kernels
        self.shape = plain_shape(shape) or INT
        self.is_exact = all(x == INT or getattr(x, "cls", 0) is tuple for x in inner_shapes(shape))

    def __len__(self) -> int:
        return self._size

    def _run(self, kernel: str, *arguments: int | Address) -> Iterator[int]:
        self.depth = 0
        for first in range(0, self._places, _AT_ONCE):
            yield self._kernels[kernel](
                self, first, min(first + _AT_ONCE, self._places), *arguments
            )

    def survey(self) -> tuple[list[Row], Ranges, int]:
        leaves = self.encoder.leaves
        least, greatest = Words.of([HIGHEST] * leaves), Words.of([LOWEST] * leaves)
        dearest = max(self._run("survey_rows", least, greatest))
        samples: list[Row] = [self.row.read(leaves)]
        self.depth = 0
        for place in range(0, self._places, self._places // SAMPLES + 1):
            self._kernels["survey_rows"](self, place, place + 1, least, greatest)
            samples.append(self.row.read(leaves))
        return samples, Ranges(tuple(least.read(leaves)), tuple(greatest.read(leaves))), dearest

    def fill(self, table: DenseCosts) -> Row | None:
        cells = table.address, table.cells.itemsize
        is_filled = all(self._run("fill_cells", ranker_for(table.ranking), *cells))
        return None if is_filled else self.row.read(self.encoder.leaves)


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


def _read(rows: PackedRows, place: int) -> int:
    """Decode a key, and give its cost. If it was not settled, give -1."""
    if rows.index:
        while rows.index.ends[rows.depth] <= place:
            rows.depth += 1
        decode(rows.encoder, rows.index.log.states + place, rows.row, rows.scratch)
        return rows.depth
    node = node_at(rows.registry, place + 1)
    if node[COST] < 0 or links_of(rows.registry, place + 1)[NEXT] != TAKEN:
        return -1
    decode(rows.encoder, node + (rows.registry.stride - 1), rows.row, rows.scratch)
    return node[COST]


def survey_rows(rows: PackedRows, first: int, last: int, least: Words, greatest: Words) -> int:
    """Widen the ranges to cover these places, and give their greatest cost."""
    dearest, row = 0, rows.row
    for place in range(first, last):
        if (cost := _read(rows, place)) >= 0:
            dearest, leaf = max(dearest, cost), rows.encoder.leaves
            while leaf:
                leaf -= 1
                if row[leaf] < least[leaf]:
                    least[leaf] = row[leaf]
                if row[leaf] > greatest[leaf]:
                    greatest[leaf] = row[leaf]
    return dearest


def fill_cells(
    rows: PackedRows, first: int, last: int, ranker: Ranker, cells: int, size: int
) -> int:
    """Write the cells of these places. Gives 0 at a row that has no rank."""
    for place in range(first, last):
        if (cost := _read(rows, place)) < 0:
            continue
        slot = rank(ranker, rows.row)
        if slot < 0:
            return 0
        if size == 1:
            Bytes.at(cells)[slot] = cost + 1
        else:
            Halves.at(cells)[slot] = cost + 1
    return 1
