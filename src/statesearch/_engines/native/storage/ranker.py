"""A ``Ranking`` as kernels apply it.

Distinct items are the bits of a word, so a digit is a count of the lower bits that are still free.
Repeated items go through a table, with a line for each multiset of items that may be left.
"""

from __future__ import annotations

import functools
import math
from collections import Counter
from itertools import product

from statesearch._compiler import Array, Struct, Words, is_below, lowest_bit
from statesearch._state import Arrangement, Interval, Ranking

__unchecked__ = True

INTERVAL, DISTINCT, REPEATED = range(3)


class Part(Struct):
    """An interval or an arrangement."""

    kind: int
    size: int
    low: int
    """The least value. The others are counted from it."""
    leaf: int
    """An interval's."""
    leaves: Words
    leaf_count: int
    items: int
    item_count: int
    """A bit for each distinct item, and how many different items there are."""
    span: int
    numbers: Words
    values: Words
    """For repeated items: the number of each value below the span, or -1, and the reverse."""
    table: Words
    strides: Words
    """For each item, how many arrangements begin with a lesser one, or -1 if none of it is left;
    and how much further on the line is that has one fewer of it."""


class Ranker(Struct):
    """The parts of a ranking, and its number of ranks."""

    parts: Array[Part]
    part_count: int
    size: int


@functools.lru_cache(maxsize=16)
def ranker_for(ranking: Ranking) -> Ranker:
    """The ranker for a ranking."""
    parts = Array.of(map(_part, ranking.parts))
    return Ranker(parts=parts, part_count=len(ranking.parts), size=ranking.size)


def _part(part: Interval | Arrangement) -> Part:
    if isinstance(part, Interval):
        return Part(kind=INTERVAL, size=part.size, low=part.low, leaf=part.leaf)
    counts = Counter(item - part.items[0] for item in part.items)
    made = Part(size=part.size, low=part.items[0], item_count=len(counts))
    made.leaves, made.leaf_count = Words.of(part.leaves), len(part.leaves)
    if not part.has_repeats:
        made.kind, made.items = DISTINCT, sum(1 << value for value in counts)
        return made
    values, table = list(counts), []
    for left in product(*(range(count, -1, -1) for count in counts.values())):
        total, lesser = sum(left), 0
        ways = math.factorial(total) // math.prod(map(math.factorial, left))
        for count in left:
            table.append(ways * lesser // total if count else -1)
            lesser += count
    made.kind, made.span, made.table = REPEATED, values[-1] + 1, Words.of(table)
    made.numbers = Words.of(values.index(x) if x in counts else -1 for x in range(made.span))
    made.values = Words.of(values)
    made.strides = Words.of(
        len(values) * math.prod(counts[x] + 1 for x in values if x > value) for value in values
    )
    return made


def rank(ranker: Ranker, row: Words) -> int:
    """The rank of a row, or -1 if it has none."""
    total = 0
    for number in range(ranker.part_count):
        part = ranker.parts[number]
        if part.kind == INTERVAL:
            digit = row[part.leaf] - part.low
        elif part.kind == DISTINCT:
            digit = _rank_distinct(part, row)
        else:
            digit = _rank_repeated(part, row)
        if not is_below(digit, part.size):
            return -1
        total = total * part.size + digit
    return total


def _rank_distinct(part: Part, row: Words) -> int:
    leaves, low, free, total = part.leaves, part.low, part.items, 0
    for index in range(part.leaf_count):
        value = row[leaves[index]] - low
        if not is_below(value, 64) or not free >> value & 1:
            return -1
        total = total * (part.item_count - index) + (free & (1 << value) - 1).bit_count()
        free ^= 1 << value
    return total


def _rank_repeated(part: Part, row: Words) -> int:
    line, total = part.table, 0
    for index in range(part.leaf_count):
        value = row[part.leaves[index]] - part.low
        if not is_below(value, part.span):
            return -1
        number = part.numbers[value]
        if number < 0 or line[number] < 0:
            return -1
        total += line[number]
        line = line + part.strides[number]
    return total


def unrank(ranker: Ranker, total: int, row: Words) -> None:
    """Write the row that has this rank."""
    for number in range(ranker.part_count):
        part = ranker.parts[ranker.part_count - 1 - number]
        total, digit = total // part.size, total % part.size
        if part.kind == INTERVAL:
            row[part.leaf] = part.low + digit
        elif part.kind == DISTINCT:
            _unrank_distinct(part, digit, row)
        else:
            _unrank_repeated(part, digit, row)


def _unrank_distinct(part: Part, total: int, row: Words) -> None:
    free, ways = part.items, part.size
    for index in range(part.leaf_count):
        ways //= part.item_count - index
        later = free
        for _ in range(total // ways):
            later &= later - 1
        row[part.leaves[index]] = part.low + lowest_bit(later)
        free, total = free ^ later & -later, total % ways


def _unrank_repeated(part: Part, total: int, row: Words) -> None:
    line = part.table
    for index in range(part.leaf_count):
        number = part.item_count - 1
        while not is_below(line[number], total + 1):
            number -= 1
        row[part.leaves[index]] = part.low + part.values[number]
        total -= line[number]
        line = line + part.strides[number]
