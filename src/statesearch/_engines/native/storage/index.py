"""A hash table that finds a record's number by its one-word key, which only the record holds.

A slot has 32 bits: the number, and in the bits left over some of the key's hash, so that few
records are looked at in vain. Number 0 is an empty slot. To grow, the table is made afresh from the
records, so there are never two at once.

A small key needs no hashing: it has a slot of its own, beside those of the states that are like it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable

from statesearch._compiler import (
    Halves,
    Program,
    Struct,
    Words,
    is_below,
    multiply_high,
    prefetch,
    published,
)
from statesearch._core import LimitReached
from statesearch._engines.native.storage.hashing import mix
from statesearch._engines.native.storage.pages import Pages

__unchecked__ = True

Reserve = Callable[[int], None]
"""Called before taking this many bytes. It raises at a limit, or if the work is called off."""

SMALL_BITS = 20
_FIRST_SLOTS, _MOST_SLOTS = 2**12, 2**32
_SMALL = 2**18
_MOST_LOAD = 0.75
_FILLED_AT_ONCE = 2**20
_AHEAD = 16


class Index(Struct):
    """Any number of threads may read one that is filled."""

    keys: Words
    stride: int
    """The key of record ``n`` is ``keys[stride * n]``."""
    slots: Halves
    size: int
    mask: int
    """The bits of a slot that hold its number."""
    own_slots: Halves
    small: int
    """Keys below this are the places of their slots there. Unless it is 0, it grows with them."""
    room: int
    """Numbers must be below this."""

    def __init__(self, kernels: Program, stride: int = 1) -> None:
        super().__init__(stride=stride)
        self._fill_index, self._lock = kernels[fill_index], threading.Lock()
        self._missing = range(0)
        self._take(_FIRST_SLOTS)

    def _take(self, size: int) -> None:
        self.small = self.small and max(2**SMALL_BITS, 2 * size)
        self.size, self.room = size, int(size * _MOST_LOAD)
        self.mask = 2 ** self.room.bit_length() - 1
        self.slots = self.own_slots = Halves(0)
        own, pages = (
            Pages(4 * self.small, dense=2 * size >= 2**SMALL_BITS),
            Pages(4 * size, dense=True),
        )
        self.slots, self.own_slots = Halves(pages.address, pages), Halves(own.address, own)

    def make_room(self, count: int, more: int, reserve: Reserve) -> None:
        """Make room for more records, after the first ``count``."""
        if count + more >= self.room:
            size = max(self.size * (4 if self.size < _SMALL else 2), int((count + more) * 1.4))
            if 0 <= self.keys[self.stride * count] < self.small:  # One step, to huge pages.
                size = max(size, 2**SMALL_BITS // 2)
            if (size := min(size, _MOST_SLOTS)) * _MOST_LOAD <= count + more + 1:
                raise LimitReached("max_memory")
            is_small = self.small and 0 <= self.keys[self.stride * count] < 2 * size
            reserve(4 * (size - self.size) * (3 if is_small else 1))
            self.empty(count, size)
        self.fill(reserve)

    def empty(self, count: int, size: int = 0) -> None:
        """Forget the keys of this many records, until :meth:`fill`."""
        self._missing = range(1, count + 1)
        self._take(size or self.size)

    def fill(self, reserve: Reserve = lambda size: None) -> None:
        """Add the records that it lacks. If this raises, the next call goes on."""
        with self._lock:
            if not self.slots:  # The system had no memory for them.
                self._take(self.size)
            while some := self._missing[:_FILLED_AT_ONCE]:
                reserve(0)
                self._fill_index(self, some.start, some.stop)
                self._missing = self._missing[_FILLED_AT_ONCE:]


def _first_slot(index: Index, key: int) -> Halves:
    if is_below(key, index.small):
        return index.own_slots + key
    return index.slots + multiply_high(mix(key), index.size)


def prefetch_slot(index: Index, key: int) -> None:
    """Ask memory for the first slot that :func:`find_slot` will look at."""
    prefetch(_first_slot(index, key))


def prefetch_record(index: Index, key: int) -> None:
    """Ask memory for the record in that slot."""
    prefetch(index.keys + index.stride * (_first_slot(index, key)[0] & index.mask))


def entry(index: Index, key: int, number: int) -> int:
    """What a slot holds for this record."""
    return mix(key) & 0xFFFFFFFF & ~index.mask | number


def find_slot(index: Index, key: int) -> tuple[Halves, int]:
    """This key's slot and its record's number, or else an empty slot for it and 0."""
    slots, size, mask = index.slots, index.size, index.mask
    if is_below(key, index.small):
        return index.own_slots + key, index.own_slots[key] & mask
    place, tag = multiply_high(mix(key), size), entry(index, key, 0)
    while held := published(slots + place):
        if held ^ tag <= mask and index.keys[index.stride * (held ^ tag)] == key:
            return slots + place, held ^ tag
        place = place + 1 if place + 1 < size else 0
    return slots + place, 0


def find(index: Index, key: int) -> int:
    """The number of the record with this key, or 0."""
    return find_slot(index, key)[1]


def fill_index(index: Index, first: int, end: int) -> int:
    """Add these records. Of several with one key, the last counts."""
    keys, stride = index.keys, index.stride
    for number in range(first, end):
        prefetch_slot(index, keys[stride * min(number + _AHEAD, end - 1)])
        key = keys[stride * number]
        find_slot(index, key)[0][0] = entry(index, key, number)
    return 0
