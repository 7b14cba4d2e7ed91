"""Numbering rows from 0 with few gaps, so that a row's *rank* can index an array.

A rank has a digit for each part of a ``Ranking``, the first being the most significant. A ranking
is a guess from some rows, and a row that it does not cover has the rank -1.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from operator import add

import attrs

from statesearch._state.packing import Column, Ranges

MOST_RANKS = 2**62
# Kernels keep distinct items as the bits of a word, and look repeated ones up in tables.
_DISTINCT_SPAN, _REPEATED_SPAN, _MOST_ENTRIES = 64, 256, 2**15
_LONGEST = 64


@attrs.frozen
class Interval:
    """A leaf that takes ``size`` values, from ``low`` up."""

    leaf: int
    low: int
    size: int

    def rank(self, row: Sequence[int]) -> int:
        digit = row[self.leaf] - self.low
        return digit if 0 <= digit < self.size else -1

    def unrank(self, rank: int, row: list[int]) -> None:
        row[self.leaf] = self.low + rank


@attrs.frozen
class Arrangement:
    """Leaves that each take another of some sorted items. Ranks are in lexicographic order.

    Distinct items may outnumber the leaves. If any is repeated, all are taken.
    """

    leaves: tuple[int, ...]
    items: tuple[int, ...]

    @property
    def has_repeats(self) -> bool:
        return len(set(self.items)) < len(self.items)

    @property
    def size(self) -> int:
        orders = math.prod(map(math.factorial, Counter(self.items).values()))
        return math.perm(len(self.items), len(self.leaves)) // orders

    @property
    def suits_kernels(self) -> bool:
        span, counts = self.items[-1] - self.items[0], Counter(self.items).values()
        if not self.has_repeats:
            return span < _DISTINCT_SPAN
        entries = len(counts) * math.prod(count + 1 for count in counts)
        return span < _REPEATED_SPAN and entries <= _MOST_ENTRIES

    def rank(self, row: Sequence[int]) -> int:
        rank, ways, left = 0, self.size, list(self.items)
        for leaf in self.leaves:
            if (item := row[leaf]) not in left:
                return -1
            rank += ways * left.index(item) // len(left)
            ways = ways * left.count(item) // len(left)
            left.remove(item)
        return rank

    def unrank(self, rank: int, row: list[int]) -> None:
        ways, left = self.size, list(self.items)
        for leaf in self.leaves:
            row[leaf] = item = left[rank * len(left) // ways]
            rank -= ways * left.index(item) // len(left)
            ways = ways * left.count(item) // len(left)
            left.remove(item)


@attrs.frozen
class Ranking:
    """Each leaf is in exactly one part.

    >>> from statesearch._state import Ranking
    >>> ranking = Ranking.guess([(0, 1, 2, 70), (2, 0, 1, 71), (1, 2, 0, 70)])
    >>> ranking.size, ranking.rank((2, 1, 0, 71)), ranking.rank((2, 2, 0, 70)), ranking.unrank(2)
    (12, 11, -1, [0, 2, 1, 70])
    """

    parts: tuple[Interval | Arrangement, ...]

    @classmethod
    def guess(cls, rows: Sequence[Sequence[int]], ranges: Ranges | None = None) -> Ranking | None:
        """A small ranking that covers one row or more, unless it would have over ``MOST_RANKS``.

        Leaves that are not rearranged get room for the ``ranges`` too. A few dozen rows will do,
        if they are far apart.
        """
        columns: list[Column] = list(zip(*rows, strict=True))
        seen = Ranges.of_columns(columns)
        wide = seen | ranges if ranges and columns else seen
        intervals = [
            Interval(leaf, low, high - low + 1)
            for leaf, (low, high) in enumerate(zip(wide.least, wide.greatest, strict=True))
        ]
        parts: list[Interval | Arrangement] = []
        leaf, size = 0, 1
        while leaf < len(columns):
            found = _arrangement(columns, intervals, leaf)
            end = found.leaves[-1] + 1 if found else leaf + 1
            new: list[Interval | Arrangement] = [found] if found else []
            new += (x for x in intervals[leaf:end] if not found or x.leaf not in found.leaves)
            parts += new
            size *= math.prod(part.size for part in new)
            if size > MOST_RANKS:
                return None
            leaf = end
        return cls(tuple(parts))

    @property
    def size(self) -> int:
        """The number of ranks."""
        return math.prod(part.size for part in self.parts)

    @property
    def leaves(self) -> int:
        return sum(len(x.leaves) if isinstance(x, Arrangement) else 1 for x in self.parts)

    def rank(self, row: Sequence[int]) -> int:
        """A number below ``size`` that no other row has, or -1."""
        rank = 0
        for part in self.parts:
            if (digit := part.rank(row)) < 0:
                return -1
            rank = rank * part.size + digit
        return rank

    def unrank(self, rank: int) -> list[int]:
        """The row with this rank."""
        row = [0] * self.leaves
        for part in reversed(self.parts):
            rank, digit = divmod(rank, part.size)
            part.unrank(digit, row)
        return row


def _arrangement(
    columns: Sequence[Column], intervals: Sequence[Interval], first: int
) -> Arrangement | None:
    """The arrangement that begins at this leaf, if one seems to."""
    distinct = _distinct_leaves(columns, intervals, first)
    # Among distinct items, one that has not moved yet is likely to.
    if len(distinct) > 2 and (whole := _rearranged(columns, distinct)):
        return whole
    if intervals[first].size == 1:
        return None
    later = [x.leaf for x in intervals[first : first + 4 * _LONGEST] if x.size > 1]
    options = [_rearranged(columns, tuple(later[:_LONGEST]))]
    if len(distinct) > 1:
        low = min(intervals[leaf].low for leaf in distinct)
        end = max(intervals[leaf].low + intervals[leaf].size for leaf in distinct)
        options.append(Arrangement(distinct, tuple(range(low, end))))

    def gain(option: Arrangement) -> float:
        plain = math.prod(intervals[leaf].size for leaf in option.leaves)
        return math.log(plain) - math.log(option.size)

    return max((x for x in options if x and gain(x) > 0), key=gain, default=None)


def _distinct_leaves(
    columns: Sequence[Column], intervals: Sequence[Interval], first: int
) -> tuple[int, ...]:
    """The leaves from this one on, for as long as they are close and no row has a value twice."""
    taken: set[tuple[int, int]] = set()
    ends: list[int] = []
    for count, each in enumerate(intervals[first : first + _LONGEST + 1]):
        ends += each.low, each.low + each.size - 1
        taken.update(enumerate(column := columns[each.leaf]))
        if max(ends) - min(ends) >= _DISTINCT_SPAN or len(taken) < (count + 1) * len(column):
            return tuple(range(first, each.leaf))
    return tuple(range(first, len(columns)))


def _rearranged(columns: Sequence[Column], leaves: tuple[int, ...]) -> Arrangement | None:
    """The first few leaves, if they move the same items about in every row and suit kernels.

    It takes in the constant leaves that follow them.
    """
    varies = [min(columns[leaf]) < max(columns[leaf]) for leaf in leaves]
    sums = [0] * len(columns[0])
    for count, leaf in enumerate(leaves, 1):
        sums = list(map(add, sums, columns[leaf]))
        if min(sums) == max(sums) and any(varies[:count]) and all(varies[count : count + 1]):
            rows = zip(*(columns[leaf] for leaf in leaves[:count]), strict=True)
            found = Arrangement(leaves[:count], tuple(items := sorted(next(rows))))
            if found.suits_kernels and all(sorted(row) == items for row in rows):
                return found
    return None
