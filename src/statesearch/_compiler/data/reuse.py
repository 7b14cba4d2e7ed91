"""Keeping the words of large data for the next search, which often has the same.

Only the last program's are kept, and none of the user's objects but the members of its sets, while
those live.
"""

from __future__ import annotations

import marshal
import weakref
from functools import partial
from itertools import chain
from operator import is_, length_hint
from typing import Any, NamedTuple

from statesearch._compiler.ir import BOOL, FLOAT, INT, TABLES, TRUE, Record, Seq, Type

_FEWEST_ITEMS, _MOST_NUMBERS = 2048, 2**20
_WITHOUT_REFERENCES = 2
"""With later versions of ``marshal``, equal values may give other bytes."""


class Converted(NamedTuple):
    """An input's words, what they point to, and the bytes that show what it held."""

    words: list[int]
    kept: list[object]
    contents: bytes = b""


last: tuple[object, dict[int, Converted]] = None, {}
"""Whose they are, and each by its offset."""
_sets: dict[int, tuple[list[object], bytes, object]] = {}
"""By a set's id, its last members and contents, and the weak reference that deletes them."""


def keep(owner: object, converted: dict[int, Converted]) -> None:
    """Keep these in place of the last."""
    global last
    last, used = (owner, converted), {id(each.contents) for each in converted.values()}
    for key, (_, contents, _) in _sets.copy().items():
        if id(contents) not in used:
            _sets.pop(key, None)


def size_of(value: Any) -> int:
    """About how many items a container has, with those of its rows."""
    rows = length_hint(value[0]) if type(value) in (list, tuple) and value else 1
    return len(value) * max(rows, 1)


def contents_of(value: Any, type_: Type) -> bytes:
    """They are equal only for equal values of the same classes and order. Empty if not worth it."""
    if type(value) not in (list, tuple, dict, set, frozenset) or size_of(value) <= _FEWEST_ITEMS:
        return b""
    if not (isinstance(type_, Seq | Record) and all(map(_is_plain, type_.inner))):
        return b""
    try:
        if _count_numbers([value], type_) > _MOST_NUMBERS:
            return b""
        if isinstance(value, set | frozenset):
            return _contents_of_set(value)
        return marshal.dumps((type(value).__name__, value), _WITHOUT_REFERENCES)
    except (TypeError, ValueError, LookupError):  # It is not of the type any more.
        return b""


def _contents_of_set(value: set[object] | frozenset[object]) -> bytes:
    """Its members are slow to read, being scattered in memory, but none of them can change."""
    members, contents, _ = _sets.get(key := id(value), ([], b"", None))
    if len(members) != len(value) or not all(map(is_, members, value)):
        members = [*value]  # marshal would sort a set.
        contents = marshal.dumps((type(value).__name__, members), _WITHOUT_REFERENCES)
        _sets[key] = members, contents, weakref.ref(value, partial(_sets.pop, key))
    return contents


def _count_numbers(values: list[Any], type_: Type) -> int:
    """Those in these values, as often as they are reached. It may stop once they are too many."""
    if _is_flat(type_):
        return len(values) * max(type_.width, 1)
    if isinstance(type_, Seq):
        count = sum(map(len, values))
        if count > _MOST_NUMBERS or _is_flat(type_.item):
            return count * max(type_.item.width, 1)
        return _count_numbers(list(chain.from_iterable(values)), type_.item)
    assert isinstance(type_, Record)
    if type_.cls in TABLES:
        columns = [values, list(map(dict.values, values))] if type_.cls is dict else [values]
    else:
        columns = [[each[place] for each in values] for place in range(len(type_.parts))]
    return sum(map(_count_numbers, columns, type_.parts))


def _is_flat(type_: Type) -> bool:
    return not any(isinstance(each, Seq) for each in type_.walk())


def _is_plain(type_: Type) -> bool:
    """Whether its words mean the same in every search, as a string's number does not."""
    if isinstance(type_, Seq | Record):
        return type_.cls in (list, tuple, dict) and all(map(_is_plain, type_.inner))
    return type_ in (INT, BOOL, FLOAT, TRUE)
