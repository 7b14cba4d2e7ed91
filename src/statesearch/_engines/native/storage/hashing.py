"""Hashing keys. A hash is best in its high bits, which ``multiply_high`` turns into a place."""

from __future__ import annotations

from statesearch._compiler import Words, shift_right

__unchecked__ = True


def mix(word: int) -> int:
    """The hash of a word. No two words share one, and only that of 0 is 0."""
    word *= 0x9E3779B97F4A7C15
    return (word ^ shift_right(word, 32)) * 0x2545F4914F6CDD1D


def hash_key(key: Words, words: int) -> int:
    """The hash of one word or more."""
    mixed, place = mix(key[0]), 1
    while place < words:
        mixed, place = mix(mixed ^ key[place]), place + 1
    return mixed


def copy_words(source: Words, target: Words, words: int) -> None:
    """Copy one word or more."""
    target[0], place = source[0], 1
    while place < words:
        target[place], place = source[place], place + 1
