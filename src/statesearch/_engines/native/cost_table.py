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
from statesearch._state import Compared, Mask, Shape, Symbol, inner_shapes, unsized


@attrs.frozen(eq=False)
class PackedTable:
    """A ``CostTable`` that stays packed."""

    _store: StateRegistry | LayerIndex
    _size: int
    _kernels: Mapping[str, Function]
    _is_mixed: bool
    """Whether the costs are mixed words."""

    def __len__(self) -> int:
        return self._size

    @functools.cached_property
    def _settled_cost(self) -> Function:
        self._store.finish_index()
        return self._kernels[
            "settled_cost" if isinstance(self._store, StateRegistry) else "logged_cost"
        ]

    def _look_up(self, key: Hashable) -> tuple[float, int] | None:
        """The cost and the node for a key. Any object may be asked for, as of a dict."""
        if (room := self._store.key_encoder.with_room(key)) is None:
            return None
        cost = self._settled_cost(self._store, *room)
        if cost < 0:
            return None
        return number_of(cost) if self._is_mixed else cost, room[1][0]

    def cost(self, key: Hashable) -> float | None:
        found = self._look_up(key)
        return found[0] if found else None

    def path(self, key: Hashable) -> list[Any]:
        found = self._look_up(key)
        assert found is not None
        return list(self._store.path(found[1]))

    def items(self, *, keyed: bool = False) -> Iterator[tuple[Any, float]]:
        for values, costs in self._store.settled(keys=keyed):
            yield from zip(values, map(number_of, costs) if self._is_mixed else costs, strict=True)

    def rows(self) -> PackedRows | None:
        shape = self._store.key_encoder.codec.shape
        if self._is_mixed or not (self._size and shape.width and plain_shape(shape)):
            return None
        return PackedRows(self._store, self._size, shape, self._kernels)

    def for_compiler(self) -> Any:
        shape = self._store.key_encoder.codec.shape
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
            self._store.key_encoder.lookup_size,
            self._settled_cost.address,
            self._store.address,
        )

    @functools.cached_property
    def _sizes(self) -> Words:
        return Words.of(self._store.key_encoder.codec.shape.sizes, spare=1)


@attrs.frozen
class _NativeCosts:
    """What compiled methods read in place of a table. Its addresses last as long as that does."""

    shape: Shape
    sizes: int
    row_words: int
    scratch_words: int
    settled_cost: int
    store: int

    def get(self, key: Any) -> Any:
        row = allocate(self.row_words + self.scratch_words)
        if not write_row(self.shape, row, Words.at(self.sizes), key):
            return None
        cost = Function.at(self.settled_cost)(self.store, row, row + self.row_words)
        return cost if cost >= 0 else None


class _MixedCosts(_NativeCosts):
    def get(self, key: Any) -> Any:
        word = super().get(key)
        return None if word is None else number_of(word)
