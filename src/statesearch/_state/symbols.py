"""Numbers for strings, enum members and other objects, so that each fits in a word."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from typing import Any

CHARACTERS = 128
"""An ASCII character's number is its code point, and the empty string comes next."""

_STRINGS = [*map(chr, range(CHARACTERS)), ""]
_STRING_NUMBERS: dict[Any, int] = {text: number for number, text in enumerate(_STRINGS)}


class Pool:
    """The values of one class, numbered as they were met.

    Strings are told apart by their text, and other objects by their identity.
    """

    def __init__(self, cls: type) -> None:
        self._is_text = cls is str
        self.values: list[Any] = _STRINGS.copy() if self._is_text else []
        self._numbers = _STRING_NUMBERS.copy() if self._is_text else {}

    @classmethod
    def numbered(cls, kind: type, values: Iterable[Any]) -> Pool:
        """A pool of just these values, in this order."""
        pool = cls(kind)
        pool.values, pool._numbers = [], {}
        pool.add(values)
        return pool

    def find(self, value: object) -> int | None:
        """The value's number, if it has one."""
        return self._numbers.get(value if self._is_text else id(value))

    def add(self, values: Iterable[Any]) -> list[int]:
        """The values' numbers. Those that have none get the next ones."""
        listed = list(values)
        keys = listed if self._is_text else list(map(id, listed))
        with contextlib.suppress(KeyError):
            return list(map(self._numbers.__getitem__, keys))
        for key, value in dict(zip(keys, listed, strict=True)).items():
            if key not in self._numbers:
                self._numbers[key] = len(self.values)
                self.values.append(value)
        return list(map(self._numbers.__getitem__, keys))


class Symbols(dict[type, Pool]):
    """A pool for each class."""

    def __missing__(self, cls: type) -> Pool:
        self[cls] = pool = Pool(cls)
        return pool
