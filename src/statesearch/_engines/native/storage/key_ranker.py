"""Ranking packed keys. One-word keys with no repeated items are ranked ``LANES`` at a time.

For that, each leaf has a *digit* of four words, in the order of the ranking's parts: the leaf's
shift and mask, what to add to count it from its part's low, and the digit's weight in the rank.
"""

from __future__ import annotations

from statesearch._compiler import (
    LANES,
    Struct,
    Words,
    count_lane_bits,
    load_vector,
    splat,
    store_vector,
)
from statesearch._engines.native.storage.packer import Packer, packer_for, unpack
from statesearch._engines.native.storage.ranker import INTERVAL, Ranker, rank, ranker_for
from statesearch._state import Interval, Packing, Ranking

__unchecked__ = True

_SHIFT, _MASK, _OFFSET, _WEIGHT, _DIGIT_WORDS = range(5)


class KeyRanker(Struct):
    """A ranking together with the keys' packing."""

    ranker: Ranker
    packer: Packer
    digits: Words
    """0 if each key must be unpacked."""

    def __init__(self, ranking: Ranking, packing: Packing) -> None:
        super().__init__(ranker=ranker_for(ranking), packer=packer_for(packing))
        weight, digits = ranking.size, []
        for part in ranking.parts:
            if isinstance(part, Interval):
                least, radices = part.low, {part.leaf: part.size}
            elif part.has_repeats:
                return
            else:
                least = part.items[0]
                radices = {leaf: len(part.items) - n for n, leaf in enumerate(part.leaves)}
            for leaf, radix in radices.items():
                low, mask, shift = packing.table[leaf]
                weight //= radix
                digits += [shift, mask, low - least, weight]
        if packing.words == 1:
            self.digits = Words.of(digits)


def rank_keys(ranker: KeyRanker, keys: Words, count: int, ranks: Words, row: Words) -> None:
    """Write each key's rank, or -1. It may use ``LANES`` more of both, and room for a key's row."""
    if not ranker.digits:
        for index in range(count):
            unpack(ranker.packer, keys + ranker.packer.words * index, row)
            ranks[index] = rank(ranker.ranker, row)
        return
    parts, part_count, one = ranker.ranker.parts, ranker.ranker.part_count, splat(1)
    for index in range(0, count, LANES):
        # A key with no rank makes its lane of `wrong` negative.
        key, digit, total, wrong = load_vector(keys + index), ranker.digits, splat(0), splat(0)
        for number in range(part_count):
            part = parts[number]
            if part.kind == INTERVAL:
                value = (key >> splat(digit[_SHIFT]) & splat(digit[_MASK])) + splat(digit[_OFFSET])
                total = total + value * splat(digit[_WEIGHT])
                wrong = wrong | value | splat(part.size - 1) - value
                digit = digit + _DIGIT_WORDS
                continue
            free, values = splat(part.items), splat(0)
            for _ in range(part.leaf_count):
                value = (key >> splat(digit[_SHIFT]) & splat(digit[_MASK])) + splat(digit[_OFFSET])
                bit = one << (value & splat(63))
                total = total + count_lane_bits(free & bit - one) * splat(digit[_WEIGHT])
                free, values, digit = free ^ bit, values | value, digit + _DIGIT_WORDS
            # A value that was not free has set a bit, where it should have cleared one.
            extra = count_lane_bits(free) - splat(part.item_count - part.leaf_count)
            wrong = wrong | splat(0) - (extra | values >> splat(6))
        store_vector(ranks + index, total | splat(0) - (wrong >> splat(63)))
