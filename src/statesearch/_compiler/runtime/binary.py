"""Making ``bytes``, changing them to and from strings, and their MD5 digest."""

from __future__ import annotations

import math
from collections.abc import Iterable
from operator import index
from typing import Any

from statesearch._compiler.memory import allocate, fail, is_below, only_compiled
from statesearch._compiler.runtime.intrinsics import fresh, rare, view
from statesearch._compiler.runtime.strings import made_of, numbers
from statesearch._state import CHARACTERS

__unchecked__ = True

# MD5 is defined by RFC 1321.
_SINES = [int(abs(math.sin(step + 1)) * 2**32) for step in range(64)]
_TURNS = 7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21
_LOW = 2**32 - 1


def built(data: Any) -> Any:
    """``bytes`` or a ``bytearray``, as ``bytes`` with a word for each."""
    only_compiled()


def byte(value: Any) -> int:
    number = index(value)
    if not is_below(number, 256):
        raise ValueError
    return number


@fresh
def checked(items: Iterable[Any]) -> Any:
    return view([byte(item) for item in items])


def zeros(count: int) -> tuple[int, ...]:
    if count < 0:
        raise ValueError
    return (0,) * count


def only_ascii(points: tuple[int, ...]) -> None:
    for point in points:
        if point >= CHARACTERS:
            fail("encoding or decoding text that is not ASCII")


def hexadecimal(data: Any) -> Any:
    made: list[int] = []
    for number in numbers(data):
        made.extend((_digit(number >> 4), _digit(number & 15)))
    return made_of(made)


def _digit(number: int) -> int:
    return number + (48 if number < 10 else 87)


@rare
def md5(data: tuple[int, ...]) -> tuple[int, ...]:
    size = (len(data) + 8 >> 6) + 1 << 4
    words = allocate(size)
    for place in range(size):
        words[place] = 0
    for place in range(len(data)):
        words[place >> 2] |= data[place] << 8 * (place & 3)
    words[len(data) >> 2] |= 0x80 << 8 * (len(data) & 3)
    words[size - 2], words[size - 1] = len(data) << 3 & _LOW, len(data) >> 29
    state = 0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476
    for first in range(0, size, 16):
        a, b, c, d = state
        for step in range(64):
            if step < 16:
                mixed, place = b & c | ~b & d, step
            elif step < 32:
                mixed, place = d & b | ~d & c, 5 * step + 1
            elif step < 48:
                mixed, place = b ^ c ^ d, 3 * step + 5
            else:
                mixed, place = c ^ (b | ~d), 7 * step
            total = a + mixed + _SINES[step] + words[first + (place & 15)] & _LOW
            turn = _TURNS[step >> 4 << 2 | step & 3]
            a, b, c, d = d, b + (total << turn | total >> 32 - turn) & _LOW, b, c
        state = state[0] + a & _LOW, state[1] + b & _LOW, state[2] + c & _LOW, state[3] + d & _LOW
    return view([state[place >> 2] >> 8 * (place & 3) & 255 for place in range(16)])  # type: ignore[no-any-return]
