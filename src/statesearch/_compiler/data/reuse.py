"""Keeping the words of large data for the next search, which often has the same.

Only the last program's are kept, and none of the user's objects.
"""

from __future__ import annotations

import marshal
from operator import length_hint
from typing import Any, NamedTuple

from statesearch._compiler.ir import BOOL, FLOAT, INT, TRUE, Record, Seq, Type

_FEWEST_ITEMS, _MOST_ITEMS = 2048, 2**20
_WITHOUT_REFERENCES = 2
"""With later versions of ``marshal``, equal values may give other bytes."""
_MOST_BYTES = 2**23


class Converted(NamedTuple):
    """An input's words, what they point to, and the bytes that show what it held."""

    words: list[int]
    kept: list[object]
    contents: bytes = b""


last: tuple[object, dict[int, Converted]] = None, {}
"""Whose they are, and each by its offset."""


def size_of(value: Any) -> int:
    """About how many items a container has, with those of its rows."""
    rows = length_hint(value[0]) if type(value) in (list, tuple) and value else 1
    return len(value) * max(rows, 1)


def contents_of(value: Any, type_: Type) -> bytes:
    """They are equal only for equal values of the same classes and order. Empty if not worth it."""
    is_container = type(value) in (list, tuple, dict, set, frozenset)
    if not (is_container and _FEWEST_ITEMS < size_of(value) <= _MOST_ITEMS):
        return b""
    if not (isinstance(type_, Seq | Record) and all(map(_is_plain, type_.inner))):
        return b""
    try:  # It would sort a set's members.
        whole = type(value).__name__, [*value] if isinstance(value, set | frozenset) else value
        contents = marshal.dumps(whole, _WITHOUT_REFERENCES)
    except ValueError:
        return b""
    return contents if len(contents) <= _MOST_BYTES else b""


def _is_plain(type_: Type) -> bool:
    """Whether its words mean the same in every search, as a string's number does not."""
    if isinstance(type_, Seq | Record):
        return type_.cls in (list, tuple, dict) and all(map(_is_plain, type_.inner))
    return type_ in (INT, BOOL, FLOAT, TRUE)
