"""Tree compression, after Laarman, van de Pol and Weber (2011): any number of words as one.

Each word is stored once in a table, and named by its 32-bit number. Neighbouring numbers make a
word of the next level, until one word is left. States share most of their parts, so the table stays
small, and the zeros that pad a short state cost nothing: the word 0 has the number 0.

Threads add words side by side, so numbers differ from run to run. They must never decide an order.
"""

from __future__ import annotations

from statesearch._compiler import CACHE_LINE, Halves, Program, Words, fetch_add, publish, select
from statesearch._engines.native.storage.index import (
    Index,
    Reserve,
    entry,
    find_slot,
    prefetch_record,
    prefetch_slot,
)
from statesearch._engines.native.storage.pages import Pages

__unchecked__ = True

_CACHED_SLOTS = 2**16


class TreeTable(Index):
    """The words, by their numbers."""

    count: Words
    """The last number that was given out. Past ``room`` it means that the table is full."""

    def __init__(self, kernels: Program) -> None:
        super().__init__(kernels)
        self.count = Words.of((), 2 * CACHE_LINE + 1) + CACHE_LINE
        self._pages = Pages(8 * self.room)
        self.keys = Words(self._pages.address)

    def grow_if_full(self, reserve: Reserve) -> None:
        """No thread may be using it."""
        if self.count[0] >= self.room:
            self.count[0] = self.room - 1
            reserve(8 * self.room)
            self.make_room(self.count[0], 1, reserve)
            self._pages.hold(8 * self.room, may_be_huge=self.room > _CACHED_SLOTS * 8)
            self.keys = Words(self._pages.address)


def _number_of(table: TreeTable, word: int, may_add: bool) -> int:
    """It is -1 for a new word, if that is not to be added or the table is full."""
    spare = 0
    while word:
        slot, number = find_slot(table, word)
        if number:
            if spare:  # Another thread was quicker. No lookup is ever for 0.
                table.keys[spare] = 0
            return number
        if not may_add:
            return -1
        spare = spare or fetch_add(table.count, 1) + 1
        if spare >= table.room:
            return -1
        table.keys[spare] = word
        if not publish(slot, entry(table, word, spare)):
            return spare
    return 0


def compress(
    table: TreeTable, levels: Words, rows: int, count: int, width: int, may_add: bool
) -> Words:
    """The roots of ``count`` rows of ``width`` words, a power of two, or else a null pointer.

    Each of the ``levels`` has room for so many ``rows``, half as wide as those of the one before.
    One more as large as the first follows them, for its own use.
    The first row is the tree that was last used, or zeros, and the new ones follow. Successors of a
    state have most of their words in common with it and each other, and those are not looked up.
    """
    words, size, changed = levels, width, Halves.at((levels + 2 * width * rows).address)
    while size > 1:
        end, numbers, total = size * (count + 1), Halves.at((words + size * rows).address), 0
        for place in range(size, end):  # With no branch, since none could be predicted.
            changed[total], total = place, total + (words[place] != words[place - size])
        if table.size > _CACHED_SLOTS:
            for index in range(total):
                prefetch_slot(table, words[changed[index]])
            for index in range(total):
                prefetch_record(table, words[changed[index]])
        for index in range(total):
            if (number := _number_of(table, words[changed[index]], may_add)) < 0:
                return Words.at(0)
            numbers[changed[index]] = number
        for place in range(size, end):
            is_new = words[place] != words[place - size]
            numbers[place] = select(is_new, numbers[place], numbers[place - size])
        words, size = words + size * rows, size >> 1
    while width:
        for place in range(width):
            levels[place] = levels[width * count + place]
        levels, width = levels + width * rows, width >> 1
    return words + 1


def decompress(table: TreeTable, root: int, levels: Words, rows: int, width: int) -> None:
    """Write the tree with this root as the first row of each level."""
    words, size, values = levels + (2 * width - 2) * rows, 1, table.keys
    words[0] = root
    while size < width:
        numbers, size = Halves.at(words.address), 2 * size
        words = words + -size * rows
        for place in range(size):
            words[place] = values[numbers[place]]
