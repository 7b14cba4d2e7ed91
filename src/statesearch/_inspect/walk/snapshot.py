"""A quick test that nothing under a fingerprint has been touched, for use within one process.

It lists the mutable objects once. A test then asks the collector what they all refer to, which is
hundreds of times as quick as another fingerprint.
"""

from __future__ import annotations

import contextlib
import gc
import zlib
from collections import deque
from itertools import chain
from operator import is_
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from statesearch._inspect.records import MISSING
from statesearch._inspect.walk.fingerprint import Fingerprint
from statesearch._inspect.walk.plain import ATOMS

_SIZED = list, dict, set, deque


class HeapSnapshot:
    """What a problem's objects hold now. Putting an equal object in one's place is a change."""

    def __init__(self, fingerprint: Fingerprint) -> None:
        self._bindings = fingerprint.bindings
        self._functions: list[FunctionType] = []
        self._mutable: list[Any] = []
        seen, level = set(), [*fingerprint.roots, *self._bound()]
        while level:
            found: list[Any] = []
            for value in [x for x in level if type(x) not in ATOMS]:
                if id(value) in seen or isinstance(value, type | ModuleType | CodeType | FrameType):
                    continue
                seen.add(id(value))
                if type(value) is FunctionType:
                    self._functions.append(value)
                    found += _held_by(value)
                    continue
                found += gc.get_referents(value)
                if type(value) not in (tuple, frozenset):
                    self._mutable.append(value)
                    found += _items_of_array(value)
            level = found
        self._sized = [x for x in self._mutable if type(x) in _SIZED]
        self._dicts = [x for x in self._mutable if type(x) is dict]
        examples = {type(x): x for x in self._mutable}
        kinds = {cls for cls, x in examples.items() if hasattr(cls, "dtype") or _checksum(x)}
        self._buffers = [x for x in self._mutable if type(x) in kinds]
        self._references, self._numbers = self._read()

    def _bound(self) -> list[object]:
        return [namespace.get(name, MISSING) for namespace, name in self._bindings]

    def _read(self) -> tuple[list[object], list[object]]:
        references = self._bound() + gc.get_referents(*self._mutable)
        # The collector is not shown keys that are all strings.
        references += chain(*self._dicts, *map(_held_by, self._functions))
        return references, [*map(len, self._sized), *map(_checksum, self._buffers)]

    def is_current(self) -> bool:
        """Whether they still hold just that."""
        references, numbers = self._read()
        is_alike = numbers == self._numbers and len(references) == len(self._references)
        return is_alike and all(map(is_, references, self._references))


def _held_by(function: FunctionType) -> list[object]:
    defaults = function.__defaults__, function.__kwdefaults__
    return [function.__code__, *defaults, function.__closure__, vars(function)]


def _items_of_array(value: Any) -> list[object]:
    """NumPy does not show the collector the objects in an array."""
    is_array = hasattr(type(value), "dtype") and hasattr(type(value), "flat")
    return list(value.flat) if is_array and value.dtype == object else []


def _checksum(value: Any) -> object:
    with contextlib.suppress(TypeError, ValueError), memoryview(value) as view:
        return view.shape, zlib.crc32(view if view.c_contiguous else view.tobytes())
    return None
