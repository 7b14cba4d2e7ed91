"""Making ``bytes``, and changing them to and from strings."""

from __future__ import annotations

from collections.abc import Iterable
from operator import index
from typing import Any

from statesearch._compiler.operations import is_below, limit, only_compiled
from statesearch._compiler.runtime.intrinsics import fresh, view
from statesearch._compiler.runtime.strings import made_of, numbers
from statesearch._state import CHARACTERS

__unchecked__ = True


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
            limit("encoding or decoding text that is not ASCII")


def hexadecimal(data: Any) -> Any:
    made: list[int] = []
    for number in numbers(data):
        made.extend((_digit(number >> 4), _digit(number & 15)))
    return made_of(made)


def _digit(number: int) -> int:
    return number + (48 if number < 10 else 87)
