"""Hashing keys. A hash is best in its high bits, which ``multiply_high`` turns into a place."""

from __future__ import annotations

from statesearch._compiler import shift_right

__unchecked__ = True

_FIRST, _SECOND = 0x9E3779B97F4A7C15, 0x2545F4914F6CDD1D
_UNDO_FIRST, _UNDO_SECOND = pow(_FIRST, -1, 2**64), pow(_SECOND, -1, 2**64)


def mix(word: int) -> int:
    """The hash of a word. No two words share one, and only that of 0 is 0."""
    word *= _FIRST
    return (word ^ shift_right(word, 32)) * _SECOND


def unmix(mixed: int) -> int:
    """The word that has this hash."""
    mixed *= _UNDO_SECOND
    return (mixed ^ shift_right(mixed, 32)) * _UNDO_FIRST
