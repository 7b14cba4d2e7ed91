"""Kernels for evenly spread words, such as hashes, which are several times as fast as NumPy."""

from __future__ import annotations

from statesearch._compiler import Words, is_below

__unchecked__ = True

DIGIT_BITS = 8
DIGITS = 2**DIGIT_BITS
PLACES = 3
"""An odd number, so that the words end up in the spare buffer."""
_MOST_MOVES_A_WORD = 8


def sort_words(
    source: Words, target: Words, count: int, least: int, shift: int, table: Words
) -> int:
    """Sort by the digits above ``shift`` bits of ``word - least``, and then by insertion.

    ``target`` has room for the words, and ``table`` has a zero for each digit in each place.
    Returns 1 if the words are too unevenly spread, and then they are only in ``target``.
    """
    for index in range(count):
        digits = source[index] - least >> shift
        table[digits & DIGITS - 1] += 1
        table[DIGITS + (digits >> DIGIT_BITS & DIGITS - 1)] += 1
        table[2 * DIGITS + (digits >> 2 * DIGIT_BITS & DIGITS - 1)] += 1
    for place in range(PLACES):
        starts, total = table + DIGITS * place, 0
        for digit in range(DIGITS):
            starts[digit], total = total, total + starts[digit]
        for index in range(count):
            word = source[index]
            digit = word - least >> shift & DIGITS - 1
            at = starts[digit]
            starts[digit], target[at] = at + 1, word
        source, target, shift = target, source, shift + DIGIT_BITS
    moves = _MOST_MOVES_A_WORD * count
    for index in range(count):
        if moves <= 0:
            return 1
        word, at = source[index], index
        while at and is_below(word, target[at - 1]):
            target[at] = target[at - 1]
            at -= 1
        target[at] = word
        moves -= index - at
    return 0


def rank_words(words: Words, count: int, others: Words, other_count: int, ranks: Words) -> int:
    """For each of some sorted words, count the other sorted words below it."""
    at = 0
    for index in range(count):
        word, step = words[index], 4
        # Looking at four at once leaves few branches to mispredict.
        while step == 4 and at + 4 <= other_count:
            step = is_below(others[at], word) + is_below(others[at + 1], word)
            step += is_below(others[at + 2], word) + is_below(others[at + 3], word)
            at += step
        while step == 4 and at < other_count and is_below(others[at], word):
            at += 1
        ranks[index] = at
    return 0
