"""The shapes of NumPy's arrays and floats in a state."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any

import attrs

from statesearch._state.shapes import Array, Integer, Real, Record, SignedReal


def float64() -> Any:
    """NumPy's class. The user has imported it, if a state has one of these shapes."""
    return sys.modules["numpy"].float64


@attrs.frozen
class NumpyReal(Real):
    """A ``Real`` that reads back as a ``float64``."""


@attrs.frozen
class SignedNumpyReal(NumpyReal, SignedReal):
    """A ``SignedReal`` that reads back as a ``float64``."""


@attrs.frozen
class NumpyArray(Record):
    """An array's shape, and then its items in C order."""

    @property
    def dtype(self) -> Any:
        """The class of the items."""
        items = self.parts[1]
        assert isinstance(items, Array)
        return next(iter(items.item.kinds)) if isinstance(items.item, Integer) else float64()

    def parts_of(self, value: Any) -> Sequence[Any]:
        return (value.shape, tuple(value.ravel().tolist())) if value.dtype == self.dtype else ()

    def rebuild(self, shape: tuple[int, ...], items: Sequence[Any]) -> Any:
        """The array with these parts. An unused place in a row has more items than its shape."""
        return sys.modules["numpy"].array(items[: math.prod(shape)], self.dtype).reshape(shape)
