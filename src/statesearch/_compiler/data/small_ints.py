"""Long columns of ints that fit in 32 bits, which are checked and copied without a loop in Python.

``marshal`` writes each as the byte ``i`` and four more, and any other value in another way.
"""

from __future__ import annotations

import functools
import marshal
import sys
from collections.abc import Sequence
from operator import iadd
from typing import Any

FEWEST = 512
"""Fewer are copied as soon one by one."""
_AT_ONCE = 2**13  # The copies made on the way stay in the cache, and need no fresh memory.
_HEAD = _STRIDE = 5
_SIGNS = bytes(128) + b"\xff" * 128


def marshalled(values: Sequence[Any]) -> bytes | None:
    """The values in bulk, if each is exactly an ``int`` of that size."""
    if not isinstance(values, list | tuple):
        return None
    if not set(map(type, values[:: len(values) // 16 + 1])) <= {int}:
        return None
    try:
        data = marshal.dumps(values, 2)
    except ValueError:
        return None
    return data if data[_HEAD::_STRIDE] == b"i" * len(values) else None


def widened(data: bytes) -> bytearray:
    """The words for what :func:`marshalled` gave."""
    count = (len(data) - _HEAD) // _STRIDE
    planes = [data[_HEAD + 1 + place :: _STRIDE] for place in range(4)]
    planes += [planes[3].translate(_SIGNS)] * 4
    spread, zeros = bytearray(8 * count), bytes(count)
    for place, plane in enumerate(planes if sys.byteorder == "little" else planes[::-1]):
        if plane != zeros:
            spread[place::8] = plane
    return spread


def joined(rows: Sequence[Any], count: int, spare: int) -> memoryview | None:
    """The ``count`` items of some lists and tuples as words, if each is such an int.

    ``spare`` zeros lie beyond the end.
    """
    words, step = bytearray(), max(_AT_ONCE * len(rows) // count, 1)
    for start in range(0, len(rows), step):
        if (data := marshalled(functools.reduce(iadd, rows[start : start + step], []))) is None:
            return None
        words += widened(data)
    words += bytes(8 * spare)
    return memoryview(words).cast("q")[:count]
