"""The keys that a breadth-first search has seen, which many threads add to without locks.

A key with a *rank* is a bit in a bitmap. Any other is in one of several hash tables, the *shards*.
Until the set is given a ranking, a small one-word key is its own rank.

Each thread first sorts its own ``KeyBatch`` by shard. Then each shard takes its keys from every
batch in turn, and flags those that are new, so the outcome is the same for any number of threads.
"""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable, Iterator

from statesearch._compiler import (
    Array,
    Bytes,
    Halves,
    Struct,
    Words,
    is_below,
    multiply_high,
    prefetch,
)
from statesearch._engines.native.storage.hashing import copy_words, hash_key, mix
from statesearch._engines.native.storage.key_ranker import KeyRanker
from statesearch._engines.native.storage.pages import HUGE_PAGE, MEMORY_SHARE, Pages, carve
from statesearch._engines.native.storage.shard import (
    BUCKET,
    Shard,
    add_wide,
    add_words,
    move_wide,
    move_words,
)

__unchecked__ = True

BITMAP_BITS = 28
"""A one-word key below ``2**BITMAP_BITS`` needs no hashing."""
_SHARD_SHIFT = 20  # A shard is chosen by middle bits of the hash, and a slot by the highest.
_MOST_LOAD = 0.8
_SPREAD = 0x2545F4914F6CDD1D
_AHEAD = 24


class VisitedSet(Struct):
    """The bitmap and the shards."""

    words: int
    bitmap: Words
    bitmap_size: int
    ranker: KeyRanker
    """0 while keys are their own ranks."""
    shards: Array[Shard]
    shard_count: int
    is_hashing: int
    """Whether the shards hold any key."""
    order: Words
    """The order in which to take the shards, slowest first."""
    cancel: Words

    def __init__(
        self,
        words: int,
        threads: int,
        max_memory: float,
        reserve: Callable[[int], None],
        cancel: Words,
    ) -> None:
        self._reserve = reserve
        self._team = 1 << (threads - 1).bit_length()
        count = max(16, 8 * self._team)
        bits = max(int(min(2**BITMAP_BITS, 8 * max_memory * MEMORY_SHARE)) // 512, 1) * 512
        self._bitmap = Pages(bits // 8 if words == 1 else 0)
        super().__init__(
            words=words,
            bitmap=Words(self._bitmap.address),
            bitmap_size=bits if words == 1 else 0,
            shard_count=count,
            order=Words.of(range(count)),
            cancel=cancel,
        )
        self._take_shards()

    @property
    def hashed(self) -> int:
        """How many keys the shards hold."""
        return sum(shard.count for shard in self._shards)

    @property
    def ranks(self) -> int:
        """How many ranks its ranking has, if it has one."""
        return self.bitmap_size if self.ranker else 0

    def start_ranking(self, ranker: KeyRanker) -> Iterator[None]:
        """Empty the set, and take a bitmap with a bit for each rank, a part for each step."""
        self._take_shards()
        self.ranker, self.bitmap_size = ranker, ranker.ranker.size
        self._bitmap = Pages((self.bitmap_size // 512 + 1) * 64, dense=True)
        self.bitmap = Words(self._bitmap.address)
        # Memory that is not touched now would escape the watch.
        yield from self.clear()

    def _take_shards(self) -> None:
        size, count = 8 * self.words * BUCKET, self.shard_count
        self._tables = [first := Pages(size * count)] * count
        self._shards = [
            Shard(table=Words(address), slots=BUCKET, limit=BUCKET - 1)
            for address in range(first.address, first.address + first.size, size)
        ]
        self.shards, self.is_hashing = Array.of(self._shards), False

    def grow(self) -> list[Pages]:
        """Give crowded shards larger tables. Returns the old ones, to keep until they are moved."""
        sizes: dict[int, int] = {}
        # Shards grow in teams, so that every thread has one to move.
        for first in range(0, len(self._shards), self._team):
            team = self._shards[first : first + self._team]
            keys = max(shard.count + shard.incoming for shard in team)
            if keys > team[0].limit:
                size = self._next_size(first, keys)
                sizes |= dict.fromkeys(range(first, first + self._team), size)
        self._reserve(sum(map(self._bytes, sizes.values())))
        old = [self._tables[number] for number in sizes]
        for number, slots in sizes.items():
            shard = self._shards[number]
            self._tables[number] = table = Pages(self._bytes(slots), dense=True)
            shard.old_table, shard.old_slots = shard.table, shard.slots
            shard.table, shard.slots = Words(table.address), slots
            shard.limit = int(slots * _MOST_LOAD)
        self.order = Words.of([*sizes, *(n for n in range(len(self._shards)) if n not in sizes)])
        return old

    def clear(self) -> Iterator[None]:
        """Empty the set, a part for each step. Keys that are their own ranks are kept."""
        for start in range(0, size := self._bitmap.size if self.ranker else 0, HUGE_PAGE):
            ctypes.memset(self._bitmap.address + start, 0, min(HUGE_PAGE, size - start))
            yield
        self.is_hashing = False
        for shard in self._shards:
            ctypes.memset(shard.table.address, 0, 8 * self.words * shard.slots)
            shard.count = shard.has_zero = 0
            yield

    def _bytes(self, slots: int) -> int:
        return 8 * self.words * slots + slots // BUCKET

    def _next_size(self, number: int, keys: int) -> int:
        """Each team doubles from a size of its own, so that they never all grow at once."""
        slots = 2 ** (number / len(self._tables)) * max(512 // self.words, 2 * BUCKET)
        while slots * _MOST_LOAD < keys + BUCKET:
            slots *= 4 if self._bytes(int(slots)) < HUGE_PAGE // 4 else 2
        buckets, bucket_bytes = math.ceil(slots / BUCKET), self._bytes(BUCKET)
        if buckets * bucket_bytes > HUGE_PAGE // 2:  # Fill whole huge pages.
            whole = round(buckets * bucket_bytes / HUGE_PAGE) * HUGE_PAGE
            whole += HUGE_PAGE * (whole // bucket_bytes * BUCKET * _MOST_LOAD < 1.25 * keys)
            buckets = whole // bucket_bytes
        return buckets * BUCKET


class KeyBatch(Struct):
    """Some keys sorted into bins. A shard has two: for its table, and for the bitmap."""

    keys: Words
    is_new: Bytes
    places: Halves
    """Where each key went, in those two."""
    bounds: Words
    cursors: Words
    """Where each bin begins, and where its next key goes."""
    added: Words
    """How many of each shard's keys were new."""

    def __init__(self, visited: VisitedSet, capacity: int) -> None:
        super().__init__()
        sizes = dict.fromkeys(("bounds", "cursors", "added"), 16 * visited.shard_count + 8)
        sizes |= {"keys": 8 * visited.words * capacity, "is_new": capacity, "places": 4 * capacity}
        self._pages, addresses = carve(sizes)
        for name, address in addresses.items():
            setattr(self, name, self.fields[name](address))


def route(visited: VisitedSet, batch: KeyBatch, keys: Words, ranks: Words, count: int) -> None:
    """Sort keys into a batch's bins, keeping their order within each."""
    routed, places, bounds, cursors = batch.keys, batch.places, batch.bounds, batch.cursors
    bins, size, words = 2 * visited.shard_count, visited.bitmap_size, visited.words
    for number in range(bins):
        cursors[number] = 0
    for index in range(count):
        if is_below(ranks[index], size):  # A cache line of the bitmap has one owner.
            number = (ranks[index] >> 9) * _SPREAD >> 40 & bins - 2 | 1
        else:
            number = hash_key(keys + words * index, words) >> _SHARD_SHIFT & bins - 2
        cursors[number] += 1
        places[index] = number
    for number in range(bins):
        bounds[number + 1] = bounds[number] + cursors[number]
        cursors[number] = bounds[number]
    for index in range(count):
        number = places[index]
        place = cursors[number]
        cursors[number] = place + 1
        places[index] = place
        if number & 1:
            routed[words * place] = ranks[index]
        elif words == 1:
            routed[place] = mix(keys[index])
        else:
            copy_words(keys + words * index, routed + words * place, words)


def count_crowded(visited: VisitedSet, batches: Array[KeyBatch], count: int) -> int:
    """Work out what each shard may gain. Returns how many of them must grow first."""
    crowded = 0
    for number in range(visited.shard_count):
        shard, incoming = visited.shards[number], 0
        for index in range(count):
            bounds = batches[index].bounds
            incoming += bounds[2 * number + 1] - bounds[2 * number]
        shard.incoming = incoming
        visited.is_hashing |= incoming != 0
        crowded += shard.count + incoming > shard.limit
    return crowded


def insert(visited: VisitedSet, turn: int, batches: Array[KeyBatch], count: int) -> None:
    """Add the batches' keys to one shard, the one whose turn it is."""
    number, words = visited.order[turn], visited.words
    shard = visited.shards[number]
    if shard.old_slots:
        if words == 1:
            move_words(shard, visited.cancel)
        else:
            move_wide(shard, words, visited.cancel)
        shard.old_slots = 0
    for index in range(count):
        batch = batches[index]
        keys, is_new, bounds = batch.keys, batch.is_new, batch.bounds + 2 * number
        first, last = bounds[0], bounds[1]
        if words == 1:
            added = add_words(shard, keys + first, last - first, is_new + first)
        else:
            added = add_wide(shard, keys + words * first, words, last - first, is_new + first)
        shard.count += added
        bitmap, end = visited.bitmap, bounds[2]
        for place in range(last, min(last + _AHEAD, end)):
            prefetch(bitmap + (keys[words * place] >> 6))
        for place in range(last, end):
            prefetch(bitmap + (keys[words * min(place + _AHEAD, end - 1)] >> 6))
            is_new[place] = bit = set_bit(bitmap, keys[words * place])
            added += bit
        batch.added[number] = added


def set_bit(bitmap: Words, key: int) -> int:
    """Gives 1 if it was not set."""
    bit = ~bitmap[key >> 6] >> (key & 63) & 1
    bitmap[key >> 6] |= 1 << (key & 63)
    return bit


def insert_few(visited: VisitedSet, batch: KeyBatch, keys: Words, ranks: Words, count: int) -> int:
    """Add keys one by one, which for a few is quicker than going through every shard.

    Returns how many were new. If a shard may lack room, it adds none and returns -1.
    """
    size, words, places, added = visited.bitmap_size, visited.words, batch.places, 0
    for index in range(count):
        if not is_below(ranks[index], size):
            digest = hash_key(keys + words * index, words)
            places[index] = digest >> _SHARD_SHIFT + 1 & visited.shard_count - 1
            shard = visited.shards[places[index]]
            if shard.count + count > shard.limit:
                return -1
            prefetch(shard.table + words * multiply_high(digest, shard.slots))
    for index in range(count):
        key, is_new = keys + words * index, batch.is_new + index
        if is_below(ranks[index], size):
            is_new[0] = set_bit(visited.bitmap, ranks[index])
        else:
            shard, visited.is_hashing = visited.shards[places[index]], 1
            if words == 1:
                batch.keys[0] = mix(key[0])
                shard.count += add_words(shard, batch.keys, 1, is_new)
            else:
                shard.count += add_wide(shard, key, words, 1, is_new)
        places[index] = index
        added += is_new[0]
    return added
