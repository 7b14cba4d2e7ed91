"""The costs that a native search has settled, read where they lie."""

from __future__ import annotations

import functools
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import attrs

from statesearch._compiler import LANES, Function, Words, allocate, write_row
from statesearch._core import CompileError
from statesearch._engines.native.costs import number_of
from statesearch._engines.native.packed_rows import PackedRows, plain_shape
from statesearch._engines.native.storage import LayerIndex, StateRegistry
from statesearch._state import (
    Codec,
    Compared,
    DoesNotFit,
    Mask,
    Shape,
    Symbol,
    inner_shapes,
    unsized,
)


@attrs.frozen(eq=False)
class PackedTable:
    """A ``CostTable`` that stays packed."""

    _store: StateRegistry | LayerIndex
    _size: int
    _kernels: Mapping[str, Function]
    _states: Codec
    _keys: Codec
    _is_mixed: bool
    """Whether the costs are mixed words."""

    def __len__(self) -> int:
        return self._size

    @functools.cached_property
    def _settled_cost(self) -> Function:
        """A log is indexed only when something is looked up in it."""
        if isinstance(self._store, StateRegistry):
            return self._kernels["settled_cost"]
        self._store.index(self._kernels["index_states"])
        return self._kernels["logged_cost"]

    def _look_up(self, key: Hashable) -> tuple[float, int] | None:
        """The cost and the node for a key. Any object may be asked for, as of a dict."""
        hash(key)
        try:
            leaves = self._keys.flatten(key)
        except DoesNotFit:
            return None
        row = Words.of(leaves, spare=LANES + self._keys.packing.words)
        cost = self._settled_cost(self._store, row, spare := row + len(leaves) + LANES)
        if cost < 0:
            return None
        return number_of(cost) if self._is_mixed else cost, spare[0]

    def cost(self, key: Hashable) -> float | None:
        found = self._look_up(key)
        return found[0] if found else None

    def path(self, key: Hashable) -> list[Any]:
        found = self._look_up(key)
        assert found is not None
        return list(self._states.decode(self._store.path(found[1])))

    def items(self, *, keyed: bool = False) -> Iterator[tuple[Any, float]]:
        for packed, costs in self._store.settled(keys=keyed):
            values = (self._keys if keyed else self._states).decode(packed)
            yield from zip(values, map(number_of, costs) if self._is_mixed else costs, strict=True)

    def rows(self) -> PackedRows | None:
        shape = self._keys.shape
        if self._is_mixed or not (self._size and shape.width and plain_shape(shape)):
            return None
        return PackedRows(self._store, self._size, shape, self._kernels)

    def for_compiler(self) -> Any:
        shape = self._keys.shape
        # Each program numbers its symbols and bits afresh, so such keys cannot be used as they are.
        if any(isinstance(each, Symbol | Mask) for each in inner_shapes(shape)):
            if any(isinstance(each, Compared) for each in inner_shapes(shape)):
                raise CompileError(
                    "A Distances has keys that hold both strings or enum members and objects with "
                    "their own __eq__.\nGive its problem a state_key() that returns a tuple."
                )
            return dict(self.items(keyed=True))
        return (_MixedCosts if self._is_mixed else _NativeCosts)(
            unsized(shape),
            self._sizes.address,
            shape.width + LANES,
            self._keys.packing.words,
            self._settled_cost.address,
            self._store.address,
        )

    @functools.cached_property
    def _sizes(self) -> Words:
        return Words.of(self._keys.shape.sizes, spare=1)


@attrs.frozen
class _NativeCosts:
    """What compiled methods read in place of a table. Its addresses last as long as that does."""

    shape: Shape
    sizes: int
    row_words: int
    key_words: int
    settled_cost: int
    store: int

    def get(self, key: Any) -> Any:
        row = allocate(self.row_words + self.key_words)
        if not write_row(self.shape, row, Words.at(self.sizes), key):
            return None
        cost = Function.at(self.settled_cost)(self.store, row, row + self.row_words)
        return cost if cost >= 0 else None


class _MixedCosts(_NativeCosts):
    def get(self, key: Any) -> Any:
        word = super().get(key)
        return None if word is None else number_of(word)
