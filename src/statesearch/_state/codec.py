"""A shape, its symbols and a packing together, which is all that it takes to read packed states."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from statesearch._state.packing import Packing
from statesearch._state.rows import flatten, read
from statesearch._state.shapes import Shape
from statesearch._state.sizing import sized_as
from statesearch._state.symbols import Symbols

_DECODED_AT_ONCE = 1024


@attrs.frozen(eq=False)
class Codec:
    """How states, or keys, become words."""

    shape: Shape
    symbols: Symbols
    packing: Packing

    def flatten(self, value: object) -> list[int]:
        """The row for a value, or else ``DoesNotFit``."""
        return flatten(value, self.shape, self.symbols)

    def laid_out_as(self, other: Codec) -> Codec | None:
        """A codec of this kind of shape whose rows and words are the other's, if there is one."""
        shape, pools = sized_as(self.shape, other.shape), other.symbols.items()
        if shape is None or any(self.symbols[cls].values != pool.values for cls, pool in pools):
            return None
        return Codec(shape, self.symbols, other.packing)

    def read(self, row: Sequence[int]) -> Any:
        """The value in a row."""
        [value] = self.read_all([row])
        return value

    def read_all(self, rows: Sequence[Sequence[int]]) -> list[Any]:
        """The values in one row or more."""
        return list(read(self.shape, zip(*rows, strict=True), len(rows), self.symbols))

    def decode(self, packed: bytes) -> Iterator[Any]:
        """The values that were packed into these words."""
        packing = self.packing
        step = 8 * packing.words * _DECODED_AT_ONCE
        for start in range(0, len(packed), step):
            some = packed[start : start + step]
            columns = iter(packing.unpack(some))
            yield from read(self.shape, columns, packing.count(some), self.symbols)


@attrs.frozen(eq=False)
class PackedStates:
    """States that stay packed until they are asked for."""

    packed: bytes
    codec: Codec

    def __len__(self) -> int:
        return self.codec.packing.count(self.packed)

    def rows(self) -> list[tuple[int, ...]]:
        """Their leaves."""
        return list(zip(*self.codec.packing.unpack(self.packed), strict=True)) or [()] * len(self)

    def __iter__(self) -> Iterator[Any]:
        return self.codec.decode(self.packed)
