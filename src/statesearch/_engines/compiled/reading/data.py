"""A problem's data as 64-bit words.

Code finds an instance's numbers and tables through its parameters, a list of words, so that
instances of the same shape share their machine code. Everything is a copy, taken afresh for each
search: nothing stale is served, and nothing moves while the threads read it.
"""

from __future__ import annotations

import copy
import enum
import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from statesearch._core import CompileError
from statesearch._engines.compiled.reading import inference, records, tables
from statesearch._engines.compiled.types import (
    HIGHEST,
    Int,
    IntOrInf,
    Maybe,
    Record,
    Span,
    Symbol,
    Type,
)

T = TypeVar("T")


class Data:
    """The tables and the symbols of one search."""

    def __init__(self) -> None:
        self.symbols: dict[type, list[Any]] = defaultdict(list)
        """The objects that each class's symbols stand for, by number."""
        self._numbers: dict[Hashable, int] = {}
        self._derived: dict[Hashable, tuple[object, Any]] = {}
        self._is_closed = False

    def closed(self) -> Data:
        """The same symbols, which gain no more: another is a ``KeyError``."""
        closed = copy.copy(self)
        closed._is_closed = True
        return closed

    def once(self, source: object, purpose: Hashable, derive: Callable[[], T]) -> T:
        """``derive()``, worked out once for each object and purpose."""
        key = id(source), purpose
        if key not in self._derived:
            self._derived[key] = source, derive()
        derived: T = self._derived[key][1]
        return derived

    def number(self, value: object) -> int:
        """The number of the symbol for ``value``."""
        is_string = type(value) in inference.STRINGS
        key = str(value) if is_string else id(value)
        if key not in self._numbers and not self._is_closed:
            pool = self.symbols[str if is_string else type(value)]
            self._numbers[key] = len(pool)
            pool.append(key if is_string else value)
            if isinstance(value, enum.Enum):
                for member in type(value):
                    self.number(member)
        return self._numbers[key]

    def encode(self, value: Any, type_: Type) -> list[int]:
        """The words for ``value``, whose own type ``type_`` must cover."""
        match type_:
            case Int():
                return [int(value)]
            case IntOrInf():
                if value == HIGHEST:
                    raise CompileError("The compiled engine cannot hold 2**63 - 1 beside math.inf.")
                return [HIGHEST if value == math.inf else int(value)]
            case Symbol():
                return [self.number(value)]
            case Maybe(inner=inner):
                return [0] * type_.width if value is None else [1, *self.encode(value, inner)]
            case Record(parts=parts):
                pairs = zip(self._parts(value), parts, strict=True)
                return [word for each in pairs for word in self.encode(*each)]
            case Span(item=item):
                table = self.once(value, item, lambda: self._table(value, item))
                return [table.ctypes.data, len(value)]
        return []

    def _parts(self, value: Any) -> list[Any]:
        if type(value) is range:
            return [value.start, value.stop, value.step]
        if type(value) in inference.TABLES:
            value = self.once(value, tables.index, lambda: tables.index(value))
        return records.parts(value)

    def _table(self, values: Any, item: Type) -> np.ndarray[Any, Any]:
        if isinstance(item, Int):
            return np.array(list(values) if isinstance(values, bytes) else values, np.int64)
        return np.array([word for value in values for word in self.encode(value, item)], np.int64)
