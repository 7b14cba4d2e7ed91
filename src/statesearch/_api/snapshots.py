"""What a value looks like now, whatever its own ``==`` says and however it changes later."""

from __future__ import annotations

import contextlib
import enum
import functools
import numbers
from collections import deque
from collections.abc import Hashable, Mapping, Set
from typing import Any

_DEEPEST = 24
# A state may point at a whole board or graph, so objects are followed only two deep.
_OBJECT_DEPTH = 12


class Snapshotter:
    """Takes snapshots, and counts the work that they stand for."""

    def __init__(self) -> None:
        self.work = 0

    def snapshot(self, value: Any, room: int = _DEEPEST) -> Hashable:
        """A hashable copy, equal for values that look alike."""
        self.work += 1
        if isinstance(value, int):
            self.work += (value.bit_length() // 256) ** 2  # as in multiplying it
            return value
        if isinstance(value, str | bytes):
            self.work += len(value) // 64
            return value
        if value is None or isinstance(value, enum.Enum | type):
            return value
        if isinstance(value, numbers.Number):
            return repr(value)
        cls: Any = type(value)
        if room <= 0 or callable(value):
            return id(cls)
        if isinstance(value, tuple | list | deque | bytearray):
            return cls, *[self.snapshot(part, room - 1) for part in value]
        if isinstance(value, Set | Mapping):
            parts = value.items() if isinstance(value, Mapping) else value
            return cls, frozenset(self.snapshot(part, room - 1) for part in parts)
        with contextlib.suppress(TypeError, ValueError):
            view = memoryview(value)
            return cls, view.shape, self.snapshot(view.tobytes())
        names, digest = sorted({*_slots(cls), *getattr(value, "__dict__", ())}), 0
        if cls.__eq__ is not object.__eq__:
            # A private attribute may be a cache. If it is part of the value, the hash shows that.
            with contextlib.suppress(TypeError):
                digest, names = hash(value), [name for name in names if name[0] != "_"]
        looks = [
            (name, self.snapshot(getattr(value, name, None), room - _OBJECT_DEPTH))
            for name in names
            if not isinstance(getattr(cls, name, None), functools.cached_property)
        ]
        return cls, digest, *looks


@functools.lru_cache(maxsize=256)
def _slots(cls: type) -> list[str]:
    return [
        name
        for base in cls.__mro__
        for name, found in vars(base).items()
        if type(found).__name__ == "member_descriptor"
    ]
