"""Ranking keys. Those with no tree and no repeated items are ranked ``LANES`` at a time.

For that, a table has a line for each part of the ranking: its number of leaves, or 0 for an
interval; its greatest digit or its items; and how many items are left over. Then comes a line for
each of its leaves: the shift, the mask, what to add to count from the part's low, and the weight.
"""

from __future__ import annotations

from statesearch._compiler import (
    LANES,
    Fixed,
    Struct,
    Vector,
    Words,
    count_lane_bits,
    load_vector,
    splat,
    store_vector,
)
from statesearch._engines.native.storage.encoder import Encoder, decode
from statesearch._engines.native.storage.ranker import Ranker, rank, ranker_for
from statesearch._state import Interval, Packing, Ranking

__unchecked__ = True

_LEAVES, _VALUES, _LEFT = range(3)
_SHIFT, _MASK, _OFFSET, _WEIGHT, _LINE = range(5)


class KeyRanker(Struct):
    """A ranking together with the keys' encoder."""

    ranker: Ranker
    encoder: Encoder
    table: Fixed[Words]
    part_count: Fixed[int]
    """0 if each key must be decoded."""

    def __init__(self, ranking: Ranking, encoder: Encoder) -> None:
        self.ranking, table = ranking, _table(ranking, encoder.codec.packing)
        super().__init__(
            ranker=ranker_for(ranking),
            encoder=encoder,
            table=Words.of(table),
            part_count=len(ranking.parts) if table else 0,
        )


def _table(ranking: Ranking, packing: Packing) -> list[int]:
    weight, table = ranking.size, []
    for part in ranking.parts:
        if isinstance(part, Interval):
            least, radices = part.low, {part.leaf: part.size}
            table += [0, part.size - 1, 0, 0]
        elif part.has_repeats:
            return []
        else:
            least, count = part.items[0], len(part.items)
            radices = {leaf: count - place for place, leaf in enumerate(part.leaves)}
            items = sum(1 << item - least for item in part.items)
            table += [len(radices), items, count - len(radices), 0]
        for leaf, radix in radices.items():
            low, mask, shift = packing.table[leaf]
            weight //= radix
            table += [shift, mask, low - least, weight]
    return table if packing.words == 1 else []


def _value(key: Vector, line: Words) -> Vector:
    return (key >> splat(line[_SHIFT]) & splat(line[_MASK])) + splat(line[_OFFSET])


def rank_keys(ranker: KeyRanker, keys: Words, count: int, ranks: Words, row: Words) -> None:
    """Write each key's rank, or -1. It may use ``LANES`` more of both, a row and its scratch."""
    if not ranker.part_count:
        for index in range(count):
            decode(ranker.encoder, keys + index, row, row + (ranker.encoder.leaves + LANES))
            ranks[index] = rank(ranker.ranker, row)
        return
    for index in range(0, count, LANES):
        # A key with no rank makes its lane of `wrong` negative.
        key, line, total, wrong = load_vector(keys + index), ranker.table, splat(0), splat(0)
        for _ in range(ranker.part_count):
            part, line = line, line + _LINE
            if not part[_LEAVES]:
                value = _value(key, line)
                total, line = total + value * splat(line[_WEIGHT]), line + _LINE
                wrong = wrong | value | splat(part[_VALUES]) - value
                continue
            free, values = splat(part[_VALUES]), splat(0)
            for _ in range(part[_LEAVES]):
                value = _value(key, line)
                bit = splat(1) << (value & splat(63))
                total = total + count_lane_bits(free & bit - splat(1)) * splat(line[_WEIGHT])
                free, values, line = free ^ bit, values | value, line + _LINE
            # A value that was not free has set a bit, where it should have cleared one.
            extra = count_lane_bits(free) - splat(part[_LEFT])
            wrong = wrong | splat(0) - (extra | values >> splat(6))
        store_vector(ranks + index, total | splat(0) - (wrong >> splat(63)))
