"""The costs that a native search has settled, read where they lie."""

from __future__ import annotations

import functools
import threading
from array import array
from collections.abc import Hashable, Iterator, Sequence
from itertools import compress
from typing import Any

import attrs

from statesearch._compiler import LANES, Function, Program, Struct, Words, allocate, write_row
from statesearch._core import CompileError
from statesearch._engines.native.costs import number_of
from statesearch._engines.native.storage import (
    COST,
    Encoder,
    Index,
    StateLog,
    StateRegistry,
    find_row,
    is_settled,
    node_at,
)
from statesearch._state import Compared, Mask, Shape, Symbol, inner_shapes, unsized

__unchecked__ = True

_READ_AT_ONCE = 2**14


class PackedTable(Struct):
    """A registry's nodes, or a log's states, numbered from 1. Any number of threads may read it."""

    encoder: Encoder
    index: Index
    """Those of the keys. A log's index is filled for the first lookup, which many never have."""
    count: int
    registry: StateRegistry
    ends: Words
    layers: int
    """For a log, where each layer ends, and their number. The last may end after ``count``."""

    def __init__(
        self,
        source: StateRegistry | StateLog,
        size: int,
        kernels: Program,
        ends: Sequence[int] = (),
    ) -> None:
        """It has ``size`` settled states, which in a log are the first."""
        own = array("q", ends)
        super().__init__(count=size, ends=Words(own.buffer_info()[0], own), layers=len(ends))
        self._source, self._size, self.kernels, self.is_mixed = source, size, kernels, False
        self._lock, self._is_indexed = threading.Lock(), isinstance(source, StateRegistry)
        if isinstance(source, StateRegistry):
            self.registry, self.count = source, source.count
            self.encoder, self.index = source.key_encoder, source.index
        else:
            self.encoder, self.index = source.encoder, Index(kernels)
            self.index.keys = source.states + -1

    def __len__(self) -> int:
        return self._size

    def _finish_index(self) -> None:
        with self._lock:
            if not self._is_indexed:
                self.index.empty(self.count, min(2 * self.count + 2, 2**32))
                self._is_indexed = True

    def _find(self, key: Hashable) -> int:
        self._finish_index()
        return self.encoder.find(self.index, key)

    def cost(self, key: Hashable) -> float | None:
        if (cost := self.kernels[cost_of](self, self._find(key))) < 0:
            return None
        return number_of(cost) if self.is_mixed else cost

    def path(self, key: Hashable) -> list[Any]:
        source, number = self._source, self._find(key)
        if isinstance(source, StateLog):
            return list(source.path(number - 1, self.ends[0]))
        return list(source.path(number))

    def items(self, *, keyed: bool = False) -> Iterator[tuple[Any, float]]:
        for first in range(1, self.count + 1, _READ_AT_ONCE):
            numbers = range(first, min(first + _READ_AT_ONCE, self.count + 1))
            words = array("q", numbers)
            self.kernels[costs_of](self, Words(words.buffer_info()[0]), len(words))
            costs = [word for word in words if word >= 0]
            if isinstance(self._source, StateLog):
                values = self._source.packed(range(first - 1, numbers.stop - 1))
            else:
                values = self._source.packed(compress(numbers, (x >= 0 for x in words)), keys=keyed)
            yield from zip(values, map(number_of, costs) if self.is_mixed else costs, strict=True)

    def for_compiler(self) -> Any:
        shape = self.encoder.codec.shape
        # Each program numbers its symbols and bits afresh, so such keys cannot be used as they are.
        if any(isinstance(each, Symbol | Mask) for each in inner_shapes(shape)):
            if any(isinstance(each, Compared) for each in inner_shapes(shape)):
                raise CompileError(
                    "A Distances has keys that hold both strings or enum members and objects with "
                    "their own __eq__.\nGive its problem a state_key() that returns a tuple."
                )
            return dict(self.items(keyed=True))
        self._finish_index()
        self.encoder.finish(self.index)
        return (_MixedCosts if self.is_mixed else _NativeCosts)(
            unsized(shape),
            self._sizes.address,
            shape.width + LANES,
            self.encoder.lookup_size,
            self.kernels.functions[cost_of_row.__name__].address,
            self.address,
        )

    @functools.cached_property
    def _sizes(self) -> Words:
        return Words.of(self.encoder.codec.shape.sizes, spare=1)


def cost_of(table: PackedTable, number: int) -> int:
    """The cost of the state with this number, or -1 if it is 0 or was not settled."""
    if table.registry:
        return node_at(table.registry, number)[COST] if is_settled(table.registry, number) else -1
    low, size = 0, table.layers
    while size > 1:
        low, size = low + (size >> 1) * (table.ends[low + (size >> 1) - 1] < number), size + 1 >> 1
    return low if number else -1


def costs_of(table: PackedTable, numbers: Words, count: int) -> int:
    """Replace each number by its cost."""
    for place in range(count):
        numbers[place] = cost_of(table, numbers[place])
    return 0


def cost_of_row(table: PackedTable, row: Words, scratch: Words) -> int:
    """The cost of the key with these leaves, or -1."""
    return cost_of(table, find_row(table.encoder, table.index, row, scratch))


@attrs.frozen
class _NativeCosts:
    """What compiled methods read in place of a table. Its addresses last as long as that does."""

    shape: Shape
    sizes: int
    row_words: int
    scratch_words: int
    cost_of_row: int
    table: int

    def get(self, key: Any) -> Any:
        row = allocate(self.row_words + self.scratch_words)
        if not write_row(self.shape, row, Words.at(self.sizes), key):
            return None
        cost = Function.at(self.cost_of_row)(self.table, row, row + self.row_words)
        return cost if cost >= 0 else None


class _MixedCosts(_NativeCosts):
    def get(self, key: Any) -> Any:
        word = super().get(key)
        return None if word is None else number_of(word)
