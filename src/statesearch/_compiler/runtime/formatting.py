"""From values to strings, and from strings to ints."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from statesearch._compiler.memory import Words
from statesearch._compiler.operations import allocate, is_below, limit, only_compiled, shift_right
from statesearch._compiler.runtime.strings import (
    joined,
    made_of,
    numbers,
    only_spells,
    padded,
    spelt,
)
from statesearch._state import CHARACTERS, LOWEST

__unchecked__ = True

AFTER_SIGN = 3
"""The alignment that is none of those of ``padded``."""
_ZERO, _MINUS, _PLUS, _UNDERSCORE, _SPACE, _LOWER_A = 48, 45, 43, 95, 32, 97
_LOWER_CASE_BIT = 32
_LONGEST_NUMERAL = 640
"""Python may be set to reject one that is longer."""


def field(value: Any, *spec: Any) -> str:
    """A field of an f-string. The pieces of its specification are yet to be formatted."""
    only_compiled()


def text_at(words: Words, count: int) -> str:
    """The string whose characters' numbers lie here."""
    only_compiled()


@only_spells
def decimal(number: int) -> str:
    words, first = allocate(21), 21
    # The lowest int is its own opposite, and is right only when read with no sign.
    rest = shift_right(-number if number < 0 else number, 1) // 5
    digit = (-number if number < 0 else number) - rest * 10
    while True:
        first -= 1
        words[first] = _ZERO + digit
        if not rest:
            break
        rest, digit = rest // 10, rest % 10
    words[first - 1] = _MINUS
    first -= number < 0
    return text_at(words + first, 21 - first)


@only_spells
def binary(number: int, bits: int, ten: int) -> str:
    """The digits of the absolute value, in base ``2**bits``. ``ten`` is that digit's code point."""
    words, first, rest = allocate(64), 64, -number if number < 0 else number
    while rest or first == 64:
        first, digit, rest = first - 1, rest & (1 << bits) - 1, shift_right(rest, bits)
        words[first] = digit + (_ZERO if digit < 10 else ten - 10)
    return text_at(words + first, 64 - first)


@only_spells
def bin_of(number: int) -> str:
    return f"{number:#b}"


@only_spells
def signed(
    digits: str, number: int, plus: str, prefix: str, width: int, fill: str, align: int
) -> str:
    head, digits = ("-" if number < 0 else plus) + prefix, digits[int(digits[0] == "-") :]
    if align == AFTER_SIGN:
        return head + padded(digits, width - len(head), fill, 2)
    return padded(head + digits, width, fill, align)


@only_spells
def quoted(text: str) -> Any:
    quote = '"' if "'" in text and '"' not in text else "'"
    made = [quote]
    for each in text:
        if each == quote or each == "\\":
            made.extend(("\\", each))
        elif each.isprintable():
            made.append(each)
        else:
            made.extend(_escaped(each))
    made.append(quote)
    return made_of(made)


def _escaped(each: str) -> str:
    point = ord(each)
    if point in (9, 10, 13):
        return "\\" + "tn..r"[point - 9]
    size = (point > 0xFF) + (point > 0xFFFF)
    return joined("\\", "xuU"[size], padded(binary(point, 4, _LOWER_A), 2 << size, spelt("0"), 2))


def listed(items: Any) -> str:
    return ", ".join(repr(item) for item in items)


@only_spells
def listed_plainly(items: Any) -> str:
    """The same, for items that have no methods of the user's."""
    return listed(items)


def listed_pairs(table: Any) -> str:
    return ", ".join(f"{key!r}: {value!r}" for key, value in table.items())


def show_all(items: Iterable[Any]) -> None:
    for item in items:
        repr(item)


def _is_space(number: int) -> bool:
    return number == _SPACE or 9 <= number <= 13


def parse(text: str, base: int) -> int:
    points = numbers(text)
    place, end = 0, len(points)
    for point in points:
        if point >= CHARACTERS:
            limit("int() of a string that is not ASCII")
    if base == 0 or end > _LONGEST_NUMERAL:
        limit("int() with a base of 0, or of a very long string")
    while place < end and _is_space(points[place]):
        place += 1
    while place < end and _is_space(points[end - 1]):
        end -= 1
    if place == end or not 2 <= base <= 36:
        raise ValueError
    is_negative = points[place] == _MINUS
    place += is_negative or points[place] == _PLUS
    letter = 98 if base == 2 else 111 if base == 8 else 120 if base == 16 else 0
    has_prefix = (
        place + 2 < end and points[place] == _ZERO and points[place + 1] | _LOWER_CASE_BIT == letter
    )
    # It is built up below zero, where there is room for one more.
    number, may_pause = 0, has_prefix
    for point in points[place + 2 * has_prefix : end]:
        if point == _UNDERSCORE and may_pause:
            may_pause = False
            continue
        digit = point - _ZERO
        if not is_below(digit, 10):
            digit = (point | _LOWER_CASE_BIT) - _LOWER_A
            digit = digit + 10 if digit >= 0 else base
        if digit >= base:
            raise ValueError
        if number < LOWEST >> 6 and -(number + 1) >= _most(base, digit, is_negative):
            limit("an integer that does not fit in 64 bits with its sign")
        number, may_pause = number * base - digit, True
    if not may_pause:
        raise ValueError
    return number if is_negative else -number


def _most(base: int, digit: int, is_negative: bool) -> int:
    """The greatest magnitude that can take one more digit."""
    whole, rest = divmod(-(LOWEST + 1) - digit, base)
    return whole + (is_negative and rest == base - 1)
