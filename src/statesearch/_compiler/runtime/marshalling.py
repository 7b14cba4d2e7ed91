"""Writing and reading values in version 2 of ``marshal``'s format, which has no references.

A value is a tag of one byte, and then its contents, low byte first. A writer gives the place after
what it wrote. A reader moves a *cursor*, which is a word that holds its place, and meets a limit if
the tag is not that of the type which it expects.
"""

from __future__ import annotations

from typing import Any

from statesearch._compiler.memory import Bytes, Words
from statesearch._compiler.operations import (
    allocate,
    bits_float,
    float_bits,
    limit,
    only_compiled,
    shift_right,
)
from statesearch._compiler.runtime.intrinsics import fresh, view
from statesearch._compiler.runtime.strings import is_ascii, made_of, number_of, numbers

__unchecked__ = True

VERSION = 2
_NONE, _TRUE, _FALSE, _INT32, _INT64, _LONG, _FLOAT, _TEXT, _BYTES, _TUPLE, _LIST, _DICT, _END = (
    b"NTFiIlgus([{0"
)
_COMPLEX = ord("y")
_HEAD = 5
"""The bytes of a tag and a length."""
_DIGIT_BITS = 15
_INFINITY = 0x7FF << 52


def room(value: Any) -> int:
    """No fewer bytes than :func:`write` takes for a value."""
    only_compiled()


def write(place: Bytes, value: Any) -> Bytes:
    only_compiled()


def read(cursor: Words, kind: Any) -> Any:
    """A value of the type that ``kind`` stands for."""
    only_compiled()


def as_tuple(words: Words, count: int) -> tuple[int, ...]:
    """Some words that will not change, with no copy."""
    only_compiled()


def start_of(words: tuple[int, ...]) -> Bytes:
    only_compiled()


def room_for_items(items: Any) -> int:
    total = _HEAD
    for item in items:
        total += room(item)
    return total


def room_for_text(text: Any) -> int:
    return _HEAD + 4 * len(text)


def _write_tagged(place: Bytes, tag: int, number: int, size: int) -> Bytes:
    place[0] = tag
    for index in range(size):
        place[1 + index] = number >> 8 * index
    return place + (1 + size)


def write_none(place: Bytes, _: None) -> Bytes:
    return _write_tagged(place, _NONE, 0, 0)


def write_int(place: Bytes, number: int) -> Bytes:
    return _write_tagged(place, _INT64, number, 8)


def write_float(place: Bytes, number: float) -> Bytes:
    return _write_tagged(place, _FLOAT, float_bits(number), 8)


def write_complex(place: Bytes, number: complex) -> Bytes:
    """The imaginary part goes first, for the real one takes the place of its tag."""
    end = write_float(place + 8, number.imag)
    _write_tagged(place, _COMPLEX, float_bits(number.real), 8)
    return end


def write_bytes(place: Bytes, data: bytes) -> Bytes:
    return _write_octets(place, _BYTES, numbers(data))


def _write_octets(place: Bytes, tag: int, octets: tuple[int, ...]) -> Bytes:
    place = _write_tagged(place, tag, len(octets), 4)
    for index in range(len(octets)):
        place[index] = octets[index]
    return place + len(octets)


def write_text(place: Bytes, text: str) -> Bytes:
    return _write_octets(place, _TEXT, numbers(text) if is_ascii(text) else _utf8(text))


def _utf8(text: str) -> Any:
    octets: list[int] = []
    for character in text:
        point = ord(character)
        more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
        octets.append(0xFF80 >> more & 0xFF | point >> 6 * more if more else point)
        for shift in range(6 * more - 6, -1, -6):
            octets.append(0x80 | point >> shift & 0x3F)
    return view(octets)


def start_tuple(place: Bytes, count: int) -> Bytes:
    return _write_tagged(place, _TUPLE, count, 4)


def write_items(place: Bytes, items: Any) -> Bytes:
    place = start_tuple(place, len(items))
    for item in items:
        place = write(place, item)
    return place


def call_as_words(function: int, arguments: Any, keywords: Any) -> tuple[int, ...]:
    """The tuple of a function's number, its arguments, and the dict of some pairs. Zeros follow."""
    words = allocate((room((function, arguments, keywords)) >> 3) + 2)
    place = write(write(start_tuple(Bytes.at(words.address), 3), function), arguments)
    place = _write_tagged(place, _DICT, 0, 0)
    for name, value in keywords:
        place = write(write(place, name), value)
    place = _write_tagged(place, _END, 0, 7)
    return as_tuple(words, place.address - words.address >> 3)


def cursor_at(words: tuple[int, ...]) -> Words:
    cursor = allocate(1)
    cursor[0] = start_of(words).address
    return cursor


def _take(cursor: Words, count: int) -> Bytes:
    place = Bytes.at(cursor[0])
    cursor[0] += count
    return place


def _read_number(cursor: Words, size: int) -> int:
    place, number = _take(cursor, size), 0
    for index in range(size):
        number |= place[index] << 8 * index
    return number << 64 - 8 * size >> 64 - 8 * size


def _expect(cursor: Words, tag: int, other: int) -> int:
    found = _take(cursor, 1)[0]
    if found != tag and found != other:
        limit("a result of an unusual type from a call into CPython")
    return found


def read_bool(cursor: Words) -> bool:
    return _expect(cursor, _TRUE, _FALSE) == _TRUE


def read_int(cursor: Words) -> int:
    if _expect(cursor, _INT32, _LONG) == _INT32:
        return _read_number(cursor, 4)
    count, number, is_too_large = _read_number(cursor, 4), 0, False
    for shift in range(0, _DIGIT_BITS * abs(count), _DIGIT_BITS):
        digit = _read_number(cursor, 2)
        is_too_large |= shift > 63 or (shift > 0 and digit >> (64 - shift & 63) != 0)
        number |= digit << (shift & 63)
    number = number if count > 0 else -number
    if is_too_large or (number < 0) != (count < 0):
        limit("an integer of more than 64 bits from a call into CPython")
    return number


def read_float(cursor: Words) -> float:
    _expect(cursor, _FLOAT, _FLOAT)
    return _read_double(cursor)


def read_number(cursor: Words) -> float:
    return read_float(cursor) if Bytes.at(cursor[0])[0] == _FLOAT else read_int(cursor)


def read_complex(cursor: Words) -> complex:
    _expect(cursor, _COMPLEX, _COMPLEX)
    return complex(_read_double(cursor), _read_double(cursor))


def _read_double(cursor: Words) -> float:
    return as_float(_read_number(cursor, 8))


def as_float(bits: int) -> float:
    if shift_right(bits << 1, 1) > _INFINITY:
        limit("a float that is NaN")
    return bits_float(bits)


def _read_octets(cursor: Words, tag: int) -> tuple[int, ...]:
    _expect(cursor, tag, tag)
    count = _read_number(cursor, 4)
    place, words = _take(cursor, count), allocate(count)
    for index in range(count):
        words[index] = place[index]
    return as_tuple(words, count)


def read_bytes(cursor: Words) -> Any:
    return made_of(_read_octets(cursor, _BYTES), 0)


def read_text(cursor: Words) -> Any:
    """Decodes UTF-8 in place."""
    octets = _read_octets(cursor, _TEXT)
    words, count, place = Words.at(start_of(octets).address), 0, 0
    while place < len(octets):
        number, place = words[place], place + 1
        if more := (number >= 0xC0) + (number >= 0xE0) + (number >= 0xF0):
            number &= 0x3F >> more
            for _ in range(more):
                number, place = number << 6 | words[place] & 0x3F, place + 1
            number = number_of(number)
        words[count], count = number, count + 1
    return made_of(as_tuple(words, count))


def read_length(cursor: Words) -> int:
    _expect(cursor, _TUPLE, _LIST)
    return _read_number(cursor, 4)


def expect_length(cursor: Words, length: int) -> None:
    if read_length(cursor) != length:
        limit("a result of an unusual length from a call into CPython")


@fresh
def read_list(cursor: Words, kind: Any) -> list[Any]:
    return [read(cursor, kind) for _ in range(read_length(cursor))]
