"""``hash()`` of the values for which it is the same in every process."""

from __future__ import annotations

from typing import Any

from statesearch._compiler.operations import shift_right

__unchecked__ = True

_MODULUS = 2**61 - 1
# The constants of xxHash, from which CPython takes its hash of a tuple.
_FIRST, _SECOND, _FIFTH = 11400714785074694791, 14029467366897019727, 2870177450012600261


def as_hash(word: int) -> int:
    """What becomes of the result of a ``__hash__``."""
    return -2 if word == -1 else word


def of_int(number: int) -> int:
    size = -number if number < 0 else number
    rest = ((size & _MODULUS) + shift_right(size, 61)) % _MODULUS
    return as_hash(-rest if number < 0 else rest)


def of_tuple(items: Any) -> int:
    total = _FIFTH
    for item in items:
        total += hash(item) * _SECOND
        total = (total << 31 | shift_right(total, 33)) * _FIRST
    total += len(items) ^ _FIFTH ^ 3527539
    return 1546275796 if total == -1 else total
