"""Text for *plain* values: numbers, strings, and shallow tuples, lists and dicts of them.

Their ``ascii()`` keeps their types and their order, and is the same under every Python.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...)})
_PLAIN = ATOMS | {tuple, list, dict}
_DEEPEST = 5
_MOST_ITEMS = 2**16
_CHUNK = 512


def digest(texts: Iterable[str]) -> str:
    """A short digest of some lines."""
    data = "\n".join(texts).encode(errors="surrogatepass")
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def shortened(text: str) -> str:
    """The text, or its digest if it is long."""
    return text if len(text) < 200 else digest([text])


def atom_text(value: Any) -> str:
    """Python refuses to write very long ints in decimal."""
    if type(value) is bytes:
        return "b" + hashlib.sha256(value).hexdigest()
    return shortened(hex(value) if type(value) is int else ascii(value))


def chunks(items: Iterable[Any]) -> Iterator[list[Any]]:
    """The items, some hundreds at a time."""
    iterator = iter(items)
    return iter(lambda: list(islice(iterator, _CHUNK)), [])


def plain_texts(values: list[Any]) -> list[str] | None:
    """The text of each value, if all are plain and together they are not large."""
    level, room = values, _MOST_ITEMS
    for _ in range(_DEEPEST):
        classes = set(map(type, level))
        if classes <= ATOMS:
            try:
                return list(map(ascii, values))
            except ValueError:
                return None
        if not classes <= _PLAIN:
            return None
        if classes & ATOMS:
            level = [each for each in level if type(each) not in ATOMS]
        if (room := room - sum(map(len, level))) < 0:
            return None
        tables = [each.values() for each in level if type(each) is dict] if dict in classes else []
        level = list(chain.from_iterable(level + tables))
    return None
