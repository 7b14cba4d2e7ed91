"""The keys that a breadth-first search has seen, which many threads add to without locks.

A key with a *rank* is a bit in a bitmap. Any other is in one of several hash tables, the *shards*.
Until the set is given a ranking, a small key is its own rank.

Each thread first sorts its own ``KeyBatch`` by shard. Then each shard takes its keys from every
batch in turn, and flags those that are new, so the outcome is the same for any number of threads.
"""

from __future__ import annotations

import ctypes
import math
from collections.abc import Callable, Iterator

from statesearch._compiler import (
    LANES,
    Array,
    Bytes,
    Fixed,
    Halves,
    Program,
    Struct,
    Words,
    is_below,
    lowest_bit,
    multiply_high,
    prefetch,
)
from statesearch._engines.native.storage.encoder import encode
from statesearch._engines.native.storage.hashing import mix
from statesearch._engines.native.storage.key_ranker import KeyRanker
from statesearch._engines.native.storage.pages import HUGE_PAGE, MEMORY_SHARE, Pages, carve
from statesearch._engines.native.storage.ranker import unrank
from statesearch._engines.native.storage.recoder import Column
from statesearch._engines.native.storage.shard import (
    BUCKET,
    Shard,
    add_keys,
    move_keys,
    take_keys,
)
from statesearch._state import HIGHEST

__unchecked__ = True

BITMAP_BITS = 28
"""A key below ``2**BITMAP_BITS`` needs no hashing."""
_SHARD_SHIFT = 20  # A shard is chosen by middle bits of the hash, and a slot by the highest.
_MOST_LOAD = 0.875
_SPREAD = 0x2545F4914F6CDD1D
_AHEAD = 24
_DRAINED_AT_ONCE = 2**16


class VisitedSet(Struct):
    """The bitmap and the shards."""

    bitmap: Words
    bitmap_size: int
    ranker: Fixed[KeyRanker]
    """0 while keys are their own ranks."""
    shards: Array[Shard]
    shard_count: int
    is_hashing: int
    """Whether the shards hold any key."""
    order: Words
    """The order in which to take the shards, slowest first."""
    cancel: Words

    def __init__(
        self, threads: int, max_memory: float, reserve: Callable[[int], None], cancel: Words
    ) -> None:
        self._reserve = reserve
        self._team = 1 << (threads - 1).bit_length()
        count = max(16, 8 * self._team)
        self._own_ranks = (
            max(int(min(2**BITMAP_BITS, 8 * max_memory * MEMORY_SHARE)) // 512, 1) * 512
        )
        super().__init__(shard_count=count, order=Words.of(range(count)), cancel=cancel)

    def start(self, *, may_be_small: bool) -> None:
        """Empty the set. If keys ``may_be_small``, those that are will be their own ranks."""
        self._take_shards()
        self.ranker, self.bitmap_size = KeyRanker.at(0), self._own_ranks * may_be_small
        self._bitmap = Pages(self.bitmap_size // 8)
        self.bitmap = Words(self._bitmap.address)

    def drain(self, kernels: Program) -> Iterator[Column]:
        """All the keys, in pieces. The set must then be started again."""

        def room_for(count: int) -> Column:
            self._reserve(8 * count)
            pages = Pages(8 * count + 8)
            return Column(Words(pages.address, pages), count)

        for number, shard in enumerate(self._shards):
            kernels[take_keys](shard, (column := room_for(shard.count)).codes)
            self._tables[number] = Pages(0)
            yield column
        encoder, end = self.ranker.encoder if self.ranker else None, -(-self.bitmap_size // 64)
        row = Words.of((), encoder.leaves + LANES + encoder.scratch_size if encoder else 0)
        for first in range(0, end, _DRAINED_AT_ONCE):
            words = first, min(first + _DRAINED_AT_ONCE, end)
            column = room_for(kernels[take_ranks](self, *words, Words(0), row))
            kernels[take_ranks](self, *words, column.codes, row)
            yield column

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
        size, count = 8 * BUCKET, self.shard_count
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
            ctypes.memset(shard.table.address, 0, 8 * shard.slots)
            shard.count = shard.has_zero = 0
            yield

    def _bytes(self, slots: int) -> int:
        return 8 * slots + slots // BUCKET

    def _next_size(self, number: int, keys: int) -> int:
        """Each team doubles from a size of its own, so that they never all grow at once."""
        slots = 2 ** (number / len(self._tables)) * 512
        while slots * _MOST_LOAD < (keys + BUCKET) * 1.1:
            slots *= 4 if self._bytes(int(slots)) < HUGE_PAGE // 4 else 2
        buckets, bucket_bytes = math.ceil(slots / BUCKET), self._bytes(BUCKET)
        if HUGE_PAGE // 2 < buckets * bucket_bytes < HUGE_PAGE:  # A smaller table gets small pages.
            buckets = HUGE_PAGE // bucket_bytes + 1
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
        sizes |= {"keys": 8 * capacity, "is_new": capacity, "places": 4 * capacity}
        self._pages, addresses = carve(sizes)
        for name, address in addresses.items():
            setattr(self, name, self.fields[name](address))


def route(visited: VisitedSet, batch: KeyBatch, keys: Words, ranks: Words, count: int) -> None:
    """Sort keys into a batch's bins, keeping their order within each."""
    routed, places, bounds, cursors = batch.keys, batch.places, batch.bounds, batch.cursors
    bins, size = 2 * visited.shard_count, visited.bitmap_size
    for number in range(bins):
        cursors[number] = 0
    for index in range(count):
        if is_below(ranks[index], size):  # A cache line of the bitmap has one owner.
            number = (ranks[index] >> 9) * _SPREAD >> 40 & bins - 2 | 1
        else:
            number = mix(keys[index]) >> _SHARD_SHIFT & bins - 2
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
        routed[place] = ranks[index] if number & 1 else mix(keys[index])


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
    number = visited.order[turn]
    shard = visited.shards[number]
    if shard.old_slots:
        move_keys(shard, visited.cancel)
        shard.old_slots = 0
    for index in range(count):
        batch = batches[index]
        keys, is_new, bounds = batch.keys, batch.is_new, batch.bounds + 2 * number
        first, last = bounds[0], bounds[1]
        added = add_keys(shard, keys + first, last - first, is_new + first)
        shard.count += added
        bitmap, end = visited.bitmap, bounds[2]
        for place in range(last, min(last + _AHEAD, end)):
            prefetch(bitmap + (keys[place] >> 6))
        for place in range(last, end):
            prefetch(bitmap + (keys[min(place + _AHEAD, end - 1)] >> 6))
            is_new[place] = bit = set_bit(bitmap, keys[place])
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
    size, places, added = visited.bitmap_size, batch.places, 0
    for index in range(count):
        if not is_below(ranks[index], size):
            digest = mix(keys[index])
            places[index] = digest >> _SHARD_SHIFT + 1 & visited.shard_count - 1
            shard = visited.shards[places[index]]
            if shard.count + count > shard.limit:
                return -1
            prefetch(shard.table + multiply_high(digest, shard.slots))
    for index in range(count):
        is_new = batch.is_new + index
        if is_below(ranks[index], size):
            is_new[0] = set_bit(visited.bitmap, ranks[index])
        else:
            shard, visited.is_hashing = visited.shards[places[index]], 1
            batch.keys[0] = mix(keys[index])
            shard.count += add_keys(shard, batch.keys, 1, is_new)
        places[index] = index
        added += is_new[0]
    return added


def take_ranks(visited: VisitedSet, first: int, end: int, keys: Words, row: Words) -> int:
    """Count the bits in these words of the bitmap, and write their keys if there is a place to."""
    count = 0
    for place in range(first, end):
        bits = visited.bitmap[place]
        while bits and keys:
            keys[count], bits = 64 * place + lowest_bit(bits), bits & bits - 1
            if ranker := visited.ranker:
                unrank(ranker.ranker, keys[count], row)
                encode(ranker.encoder, row, 1, keys + count, row + (ranker.encoder.leaves + LANES))
            count += 1
        count += (bits & HIGHEST).bit_count() + (bits < 0)
    return count
