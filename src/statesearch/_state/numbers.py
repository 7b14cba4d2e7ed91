"""The shapes of numbers that take several leaves: wide ints and fractions."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from numbers import Real
from typing import Any

import attrs

from statesearch._state.packing import LOWEST
from statesearch._state.shapes import Record

FEWEST_LIMBS, MOST_LIMBS = 3, 32
"""The words of a wide int. Three hold 128 bits with no sign, and so any product of two of 64."""


def words_in(number: int) -> int:
    """How many words an int needs, with its sign."""
    return max(number, ~number).bit_length() // 64 + 1


def limbs_of(number: int, count: int) -> list[int]:
    """The signed words of an int's two's complement, the least significant first."""
    return [((number >> 64 * place) - LOWEST) % 2**64 + LOWEST for place in range(count)]


@attrs.frozen
class Number(Record):
    """A number as a record of ints. ``parts_of`` takes any value, and gives none for a misfit."""

    def rebuild(self, parts: Sequence[int]) -> object:
        """The number with these parts. Those of an unused place are zeros."""
        raise NotImplementedError


@attrs.frozen
class WideInteger(Number):
    """The limbs of an int that needs several. No other has a row, so no int has two."""

    def parts_of(self, value: Any) -> Sequence[Any]:
        ratio, count = _ratio(value), len(self.parts)
        fits = ratio and ratio[1] == 1 and 1 < words_in(ratio[0]) <= count
        return limbs_of(ratio[0], count) if fits else ()

    def rebuild(self, parts: Sequence[int]) -> object:
        limbs = b"".join([part.to_bytes(8, "little", signed=True) for part in parts])
        return int.from_bytes(limbs, "little", signed=True)


@attrs.frozen
class Rational(Number):
    """A ``Fraction`` in its lowest terms."""

    def parts_of(self, value: Any) -> Sequence[Any]:
        return _ratio(value)

    def rebuild(self, parts: Sequence[int]) -> object:
        return Fraction(parts[0], parts[1] or 1)


def _ratio(value: Any) -> Sequence[int]:
    """The numerator and the denominator, if the value is a finite real number."""
    if type(value) in (int, Fraction):
        return int(value.numerator), int(value.denominator)
    value = value.real if isinstance(value, complex) and not value.imag else value
    try:
        return _ratio(Fraction(value)) if isinstance(value, Real) else ()  # type: ignore[call-overload]
    except (TypeError, ValueError, OverflowError):
        return ()
