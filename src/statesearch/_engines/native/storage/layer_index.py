"""A finished ``StateLog`` as a table of depths. States are their own keys.

A slot of its hash table is one more than a place in the log.
"""

from __future__ import annotations

import threading
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, repeat

from statesearch._compiler import Function, Halves, Struct, Words, multiply_high, prefetch
from statesearch._engines.native.storage.hashing import hash_key
from statesearch._engines.native.storage.packer import Packer, pack
from statesearch._engines.native.storage.pages import Pages
from statesearch._engines.native.storage.state_log import StateLog, parent_of

__unchecked__ = True

_READ_AT_ONCE = 2**14
_AHEAD = 16


class LayerIndex(Struct):
    """Once it has a table, any number of threads may read it."""

    key_packer: Packer
    log: StateLog
    count: int
    ends: Words
    layers: int
    """Where each layer ends in the log, and their number. The last may end after ``count``."""
    table: Halves
    slots: int

    def __init__(self, log: StateLog, packer: Packer, ends: Sequence[int], count: int) -> None:
        self._ends, self._lock = array("q", ends), threading.Lock()
        super().__init__(
            key_packer=packer,
            log=log,
            count=count,
            ends=Words(self._ends.buffer_info()[0]),
            layers=len(ends),
        )

    def index(self, index_states: Function) -> None:
        """Make the table with that kernel, unless it has been made."""
        with self._lock:
            if not self.table:
                self.slots = 2 * self.count + 1
                table = Pages(4 * self.slots, dense=True)
                self.table = Halves(table.address, table)
                index_states(self)

    def path(self, place: int) -> bytes:
        """The packed states from a start to the one at this place."""
        places, parents = [place], self.log.parents
        while places[-1] >= self._ends[0]:
            places.append(parent_of(parents, places[-1]))
        return self.log.packed_at(reversed(places))

    def settled(self, *, keys: bool) -> Iterator[tuple[bytes, list[int]]]:
        """The packed states and their depths, in batches."""
        sizes = (end - start for start, end in pairwise(chain([0], self._ends)))
        depths = chain.from_iterable(repeat(depth, size) for depth, size in enumerate(sizes))
        for start in range(0, self.count, _READ_AT_ONCE):
            stop = min(start + _READ_AT_ONCE, self.count)
            yield self.log.packed(start, stop), list(islice(depths, stop - start))


def index_states(index: LayerIndex) -> int:
    """Fill the table."""
    states, words, table, slots = index.log.states, index.key_packer.words, index.table, index.slots
    for place in range(index.count):
        ahead = states + words * min(place + _AHEAD, index.count - 1)
        prefetch(table + multiply_high(hash_key(ahead, words), slots))
        slot = multiply_high(hash_key(states + words * place, words), slots)
        while table[slot]:
            slot = slot + 1 if slot + 1 < slots else 0
        table[slot] = place + 1
    return 0


def logged_cost(index: LayerIndex, row: Words, key: Words) -> int:
    """As ``settled_cost``. What it leaves in ``key`` is the state's place."""
    if not pack(index.key_packer, row, 1, key):
        return -1
    words = index.key_packer.words
    slot = multiply_high(hash_key(key, words), index.slots)
    while index.table[slot]:
        place, word = index.table[slot] - 1, 0
        while word < words and index.log.states[words * place + word] == key[word]:
            word += 1
        if word == words:
            key[0] = place
            return _depth_of(index, place)
        slot = slot + 1 if slot + 1 < index.slots else 0
    return -1


def _depth_of(index: LayerIndex, place: int) -> int:
    low, high = 0, index.layers - 1
    while low < high:
        middle = low + high >> 1
        if index.ends[middle] > place:
            high = middle
        else:
            low = middle + 1
    return low
