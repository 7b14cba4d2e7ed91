"""States in bulk, as arrays sorted by hash, and the set operations on them.

A hash never stands in for a key, unless the key is one word and the hash can be undone. Otherwise
equal hashes only say which keys to compare.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import attrs
import numpy as np

Column = np.ndarray[Any, Any]

HASHES = 2**64
"""How many hashes there are."""


class Sorter(Protocol):
    """The two steps that take most of the time."""

    def sort(self, words: Column) -> None:
        """Sort words in place."""

    def rank(self, few: Column, many: Column) -> Column:
        """For each of a few sorted words, how many of some other sorted words are below it."""


class NumPySorter:
    """For when there is no compiler."""

    def sort(self, words: Column) -> None:
        words.sort()

    def rank(self, few: Column, many: Column) -> Column:
        return many.searchsorted(few)


@attrs.frozen(eq=False)
class Records:
    """A column of ``uint64`` hashes, and of byte strings for whatever they do not tell."""

    hashes: Column
    keys: Column | None = None
    states: Column | None = None

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, chosen: slice | Column) -> Records:
        columns: list[Any] = [None if each is None else each[chosen] for each in self._columns()]
        return Records(*columns)

    def _columns(self) -> tuple[Any, ...]:
        return self.hashes, self.keys, self.states

    def where(self, is_kept: Column) -> Records:
        """Those for which a flag is set. It is quicker than indexing with the flags."""
        columns: list[Any] = [None if x is None else x.compress(is_kept) for x in self._columns()]
        return Records(*columns)

    def places(self, first: int, last: int) -> slice:
        """Where, in these sorted records, the hashes lie in a range with both its ends."""
        find = self.hashes.searchsorted
        return slice(find(np.uint64(first)), find(np.uint64(last), "right"))


def join(parts: Sequence[Records]) -> Records:
    """A copy of these records, one part after another."""
    columns: list[Any] = [
        None if column[0] is None else np.concatenate(column)
        for column in zip(*(part._columns() for part in parts), strict=True)
    ]
    return Records(*columns)


def distinct(parts: list[Records], sorter: Sorter) -> Records:
    """The first record for each key, sorted. It empties ``parts``, to let go of their memory."""
    records = join(parts)
    parts.clear()
    if records.keys is None and records.states is None:
        sorter.sort(records.hashes)
    else:
        records = records[_stable_order(records.hashes, sorter)]
    hashes, keys, is_first = records.hashes, records.keys, np.ones(len(records), bool)
    np.not_equal(hashes[1:], hashes[:-1], out=is_first[1:])
    if keys is not None:
        suspects, gap = np.flatnonzero(~is_first), 1
        is_first[:] = True
        while len(suspects):
            is_repeat = keys[suspects] == keys[suspects - gap]
            is_first[suspects[is_repeat]] = False
            suspects, gap = suspects[~is_repeat & (suspects > gap)], gap + 1
            suspects = suspects[hashes[suspects] == hashes[suspects - gap]]
    return records.where(is_first)


def _stable_order(hashes: Column, sorter: Sorter) -> Column:
    """Sorting words that carry their places in their low bits is far quicker than ``argsort``."""
    bits = len(hashes).bit_length()
    words = hashes - hashes.min()
    words <<= 64 - max(int(words.max()).bit_length(), 1)
    words &= HASHES - 2**bits
    words |= np.arange(len(hashes), dtype=np.uint64)
    sorter.sort(words)
    words &= 2**bits - 1
    order: Column = words.view(np.int64)
    nearly = hashes[order]
    return order[nearly.argsort(kind="stable")] if (nearly[1:] < nearly[:-1]).any() else order


def shared(mine: Records, theirs: Records, sorter: Sorter) -> Column:
    """The places in ``mine`` of the keys that ``theirs`` has too. Each is sorted and distinct."""
    if len(mine) <= len(theirs):
        return _matches(mine, theirs, sorter)[0]
    return _matches(theirs, mine, sorter)[1]


def compare(mine: Records, theirs: Records, sorter: Sorter) -> tuple[bool, bool]:
    """Whether they have the same keys, and the same states. Each is sorted and distinct."""
    ours, others = _matches(mine, theirs, sorter)
    if not len(ours) == len(mine) == len(theirs):
        return False, False
    if mine.states is None or theirs.states is None:
        return True, True
    return True, bool((mine.states[ours] == theirs.states[others]).all())


def _matches(few: Records, many: Records, sorter: Sorter) -> tuple[Column, Column]:
    places = sorter.rank(few.hashes, many.hashes)
    asking = np.flatnonzero(many.hashes.take(places, mode="clip") == few.hashes)
    places = places[asking]
    if few.keys is None or many.keys is None:
        return asking, places
    found = [(asking[:0], places[:0])]
    while len(asking):
        is_same = few.keys[asking] == many.keys[places]
        found.append((asking[is_same], places[is_same]))
        goes_on = ~is_same & (places + 1 < len(many))
        asking, places = asking[goes_on], places[goes_on] + 1
        goes_on = few.hashes[asking] == many.hashes[places]
        asking, places = asking[goes_on], places[goes_on]
    ours, others = map(np.concatenate, zip(*found, strict=True))
    return ours, others
