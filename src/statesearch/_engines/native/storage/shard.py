"""One hash table of a ``VisitedSet``, with open addressing. A slot of zeros is empty.

Keys lie in buckets, each compared at once. They are stored already mixed, which loses nothing. Only
0 mixes to 0, and a flag stands for it.
"""

from __future__ import annotations

from statesearch._compiler import (
    CACHE_LINE,
    Bytes,
    Struct,
    Words,
    lowest_bit,
    matches,
    multiply_high,
    peek,
    prefetch,
    select,
)
from statesearch._engines.native.storage.hashing import unmix

__unchecked__ = True

BUCKET = CACHE_LINE
"""The slots that are compared at once."""
# How many keys ahead to ask memory for a slot.
_AHEAD = 24


class Shard(Struct):
    """Only one thread at a time may add to it."""

    table: Words
    slots: int
    count: int
    limit: int
    """The most keys that it may hold before it must grow."""
    has_zero: int
    old_table: Words
    old_slots: int
    """A smaller table, whose keys must be moved over before any other is added."""
    incoming: int
    """How many keys the present batch may add."""


def add_keys(shard: Shard, keys: Words, count: int, is_new: Bytes) -> int:
    """Add mixed keys, flagging those that are new. Returns how many were."""
    table, buckets, added = shard.table, shard.slots // BUCKET, 0
    for index in range(-_AHEAD if count > 4 else 0, count):
        # Past the last key this reads the buffer's other words, and fetches a bucket for nothing.
        later = table + BUCKET * multiply_high(keys[index + _AHEAD], buckets)
        prefetch(later)
        prefetch(later + BUCKET)
        if index < 0:
            continue
        key = keys[index]
        if key == 0:
            is_new[index], added, shard.has_zero = 1 - shard.has_zero, added + 1 - shard.has_zero, 1
            continue
        bucket = multiply_high(key, buckets)
        while True:
            start = table + BUCKET * bucket
            found = matches(start, key)
            usable = found | matches(start, 0)
            if usable:
                break
            bucket = bucket + 1 if bucket + 1 < buckets else 0
        # A key that is there already is written elsewhere, to leave the bucket's line clean.
        slot = start + lowest_bit(usable)
        Words.at(select(found, (keys + index).address, slot.address))[0] = key
        is_new[index] = found == 0
        added += found == 0
    return added


def move_keys(shard: Shard, cancel: Words) -> None:
    """Move keys to the new table, which has a spare byte a bucket after its end."""
    table, buckets = shard.table, shard.slots // BUCKET
    fills, old = Bytes.at((table + shard.slots).address), shard.old_table
    for _ in range(shard.old_slots // BUCKET):
        if peek(cancel):
            return
        for place in range(lowest_bit(matches(old, 0) | 1 << BUCKET)):
            key = old[place]
            bucket = multiply_high(key, buckets)
            while fills[bucket] == BUCKET:
                bucket = bucket + 1 if bucket + 1 < buckets else 0
            fill = fills[bucket]
            table[BUCKET * bucket + fill] = key
            fills[bucket] = fill + 1
        old = old + BUCKET


def take_keys(shard: Shard, keys: Words) -> int:
    """Write its ``count`` keys, as they were before mixing."""
    count, keys[0] = shard.has_zero, 0
    for place in range(shard.slots):
        if mixed := shard.table[place]:
            keys[count], count = unmix(mixed), count + 1
    return 0
