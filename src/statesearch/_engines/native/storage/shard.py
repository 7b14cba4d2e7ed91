"""One hash table of a ``VisitedSet``, with open addressing. A slot of zeros is empty.

Keys of one word lie in buckets, each compared at once. They are stored already mixed, which loses
nothing. Only 0 mixes to 0, and a flag stands for it. Wider keys' slots are tried one by one.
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
from statesearch._engines.native.storage.hashing import copy_words, hash_key

__unchecked__ = True

BUCKET = CACHE_LINE
"""The slots that are compared at once."""
# How many keys ahead to ask memory for a slot.
_AHEAD, _WIDE_AHEAD = 24, 16
_MOVED_AT_ONCE = 2**16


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


def add_words(shard: Shard, keys: Words, count: int, is_new: Bytes) -> int:
    """Add mixed one-word keys, flagging those that are new. Returns how many were."""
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


def move_words(shard: Shard, cancel: Words) -> None:
    """Move one-word keys to the new table, which has a spare byte a bucket after its end."""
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


def add_wide(shard: Shard, keys: Words, words: int, count: int, is_new: Bytes) -> int:
    """The same as ``add_words``, for wider keys. With no flags, they are an old table's slots."""
    table, slots, added = shard.table, shard.slots, 0
    for index in range(count):
        key = keys + words * index
        if is_new and index + _WIDE_AHEAD < count:
            later = hash_key(key + words * _WIDE_AHEAD, words)
            prefetch(table + words * multiply_high(later, slots))
        slot = multiply_high(hash_key(key, words), slots)
        while True:
            held, bits, difference = table + words * slot, 0, 0
            for word in range(words):
                bits |= held[word]
                difference |= held[word] ^ key[word]
            if bits == 0 or difference == 0:
                break
            slot = slot + 1 if slot + 1 < slots else 0
        if difference:
            copy_words(key, held, words)
        if is_new:
            if bits | difference == 0:  # A key of zeros looks like an empty slot.
                difference = 1 - shard.has_zero
                shard.has_zero = 1
            is_new[index] = difference != 0
            added += difference != 0
    return added


def move_wide(shard: Shard, words: int, cancel: Words) -> None:
    """Move wider keys to the new table."""
    done = 0
    while done < shard.old_slots and not peek(cancel):
        count = min(_MOVED_AT_ONCE, shard.old_slots - done)
        add_wide(shard, shard.old_table + words * done, words, count, Bytes.at(0))
        done += count
