"""Long columns of ints that fit in 32 bits, which are checked and copied without a loop in Python.

``marshal`` writes each as the byte ``i`` and four more, and any other value in another way.
"""

from __future__ import annotations

import marshal
import sys
from array import array
from collections.abc import Sequence
from typing import Any

_FEWEST = 512
_HEAD = _STRIDE = 5
_SIGNS = bytes(128) + b"\xff" * 128


def marshalled(values: Sequence[Any]) -> bytes | None:
    """The values in bulk, if they are many and each is exactly an ``int`` of that size."""
    if len(values) < _FEWEST or not isinstance(values, list | tuple):
        return None
    if set(map(type, values[:: len(values) // 16])) != {int}:
        return None
    try:
        data = marshal.dumps(values, 2)
    except ValueError:
        return None
    return data if data[_HEAD::_STRIDE] == b"i" * len(values) else None


def widened(data: bytes) -> array[int]:
    """The words for what :func:`marshalled` gave."""
    count = (len(data) - _HEAD) // _STRIDE
    planes = [data[_HEAD + 1 + place :: _STRIDE] for place in range(4)]
    planes += [planes[3].translate(_SIGNS)] * 4
    spread, zeros = bytearray(8 * count), bytes(count)
    for place, plane in enumerate(planes if sys.byteorder == "little" else planes[::-1]):
        if plane != zeros:
            spread[place::8] = plane
    return array("q", spread)
