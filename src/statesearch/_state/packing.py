"""Packing a row of leaves into as few 64-bit words as the values seen so far allow.

A leaf is stored as ``(value - low) << shift`` within one word. Kernels read these numbers from a
table, so a wider packing needs no compilation.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

import attrs

LOWEST, HIGHEST = -(2**63), 2**63 - 1
"""The range of a leaf."""

Column = Sequence[int]
"""One leaf of each of several rows."""


@attrs.frozen
class Ranges:
    """The least and the greatest value that each leaf has been seen to take."""

    least: tuple[int, ...]
    greatest: tuple[int, ...]

    @classmethod
    def of_columns(cls, columns: Sequence[Column]) -> Ranges:
        """The ranges of one row or more."""
        return cls(tuple(map(min, columns)), tuple(map(max, columns)))

    @classmethod
    def of_rows(cls, rows: Iterable[Sequence[int]]) -> Ranges:
        """The same."""
        return cls.of_columns(list(zip(*rows, strict=True)))

    def __or__(self, other: Ranges) -> Ranges:
        return Ranges.of_rows([self.least, self.greatest, other.least, other.greatest])

    def shared(self, labels: Sequence[int]) -> Ranges:
        """The ranges in which leaves with one label may each take the others' values."""
        least, greatest = list(self.least), list(self.greatest)
        for leaf, label in enumerate(labels):
            least[label] = min(least[label], least[leaf])
            greatest[label] = max(greatest[label], greatest[leaf])
        return Ranges(*(tuple(map(each.__getitem__, labels)) for each in (least, greatest)))


def extremes(rows: Iterable[Sequence[int]]) -> tuple[Ranges, set[int]]:
    """The ranges of one row or more, and the places of the first rows to have their ends.

    It holds one row at a time.
    """
    rest = iter(rows)
    least = list(next(rest))
    greatest, at_least, at_greatest = least.copy(), [0] * len(least), [0] * len(least)
    for place, row in enumerate(rest, 1):
        for leaf, value in enumerate(row):
            if value < least[leaf]:
                least[leaf], at_least[leaf] = value, place
            elif value > greatest[leaf]:
                greatest[leaf], at_greatest[leaf] = value, place
    return Ranges(tuple(least), tuple(greatest)), {*at_least, *at_greatest}


@attrs.frozen
class Packing:
    """Where each leaf goes. A lone leaf is its own word."""

    ranges: Ranges
    table: tuple[tuple[int, int, int], ...]
    """Each leaf's low, mask and shift, as signed words."""
    ends: tuple[int, ...]
    """For each word, one more than the index of its last leaf."""

    @classmethod
    def fit(
        cls, ranges: Ranges, headroom: int = 0, small_bits: int = 0, *, for_tree: bool = False
    ) -> Packing:
        """A packing for these ranges, with ``headroom`` more bits a leaf and any left over.

        If they fit in ``small_bits``, it uses no more. One ``for_tree`` compression does its best
        to need none, and otherwise shares the leaves evenly among a power of two of words.
        """
        zeros = [min(low, 0) for low in ranges.least]  # Most leaves count up from 0.
        for lows in zeros, *[list(ranges.least), zeros] * for_tree:
            spans = [high - low for low, high in zip(lows, ranges.greatest, strict=True)]
            widths = [min(max(span.bit_length(), 1) + headroom, 64) for span in spans]
            if len(words := _into_words(widths)) == 1:
                break
        if len(lows) == 1:
            words = [[64]]
        elif for_tree and len(words) > 1:
            words = _into_even_words(widths, 1 << (len(words) - 1).bit_length())
        table: list[tuple[int, int, int]] = []
        for word in words:
            size = small_bits if len(words) == 1 and sum(word) <= small_bits else 64
            if for_tree and sum(word) + len(word) <= size:  # A wide leaf may grow too.
                word[:] = [bits + 1 for bits in word]
            _spread(word, size)
            shift = 0
            for bits in word:
                low, span = lows[len(table)], spans[len(table)]
                if bits == 64:
                    table.append((0, -1, 0))
                    continue
                if low:  # It may go on either way.
                    low = max(low - (2**bits - 1 - span) // 2, LOWEST)
                table.append((low, 2**bits - 1, shift))
                shift += bits
        return cls(ranges, tuple(table), tuple(accumulate(map(len, words))))

    @property
    def leaves(self) -> int:
        return len(self.table)

    @property
    def words(self) -> int:
        return len(self.ends)

    def covers(self, ranges: Ranges) -> bool:
        """Whether it has room for all the values in these ranges."""
        return len(ranges.least) == self.leaves and all(
            mask == -1 or low <= least <= greatest <= low + mask
            for (low, mask, _), least, greatest in zip(
                self.table, ranges.least, ranges.greatest, strict=True
            )
        )

    def count(self, packed: bytes) -> int:
        """How many rows these are."""
        return len(packed) // (8 * self.words)

    def unpack(self, packed: bytes) -> list[Column]:
        """Each leaf of some packed rows."""
        view = memoryview(packed).cast("q")
        columns: list[Column] = []
        for place, (start, end) in enumerate(pairwise((0, *self.ends))):
            words = view[place :: self.words].tolist()
            for low, mask, shift in self.table[start:end]:
                column = words if mask == -1 else [word >> shift & mask for word in words]
                if low + mask > HIGHEST:  # A stored packing's low may have wrapped round.
                    column = [(offset + low - LOWEST) % 2**64 + LOWEST for offset in column]
                elif low:
                    column = [offset + low for offset in column]
                columns.append(column)
        return columns


def _into_words(widths: list[int]) -> list[list[int]]:
    words: list[list[int]] = [[]]
    used = 0
    for bits in widths:
        if used + bits > 64:
            words.append([])
            used = 0
        words[-1].append(bits)
        used += bits
    return words


def _into_even_words(widths: list[int], count: int) -> list[list[int]]:
    """Up to ``count`` words if the leaves allow, and otherwise twice as many, and so on."""
    total, words = sum(widths), [list[int]() for _ in range(count)]
    for bits, end in zip(widths, accumulate(widths), strict=True):
        words[(2 * end - bits) * count // (2 * total)].append(bits)
    if max(map(sum, words)) > 64:
        return _into_even_words(widths, 2 * count)
    return [word for word in words if word]


def _spread(word: list[int], size: int) -> None:
    """Share out the spare bits, narrowest leaf first, so that fewer values outgrow theirs."""
    spare, narrowest = size - sum(word), sorted(range(len(word)), key=word.__getitem__)
    for count in range(len(word), 0, -1):
        level, extra = divmod(spare + sum(word[leaf] for leaf in narrowest[:count]), count)
        if level >= word[narrowest[count - 1]]:
            for place, leaf in enumerate(sorted(narrowest[:count])):
                word[leaf] = level + (place < extra)
            return
