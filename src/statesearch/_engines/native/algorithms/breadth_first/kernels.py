"""The kernels of breadth-first search.

A *batch* is a range of the log, cut into chunks for the threads. It takes three steps, with no
locks and with the same outcome for any number of threads:

1. *Expand*: each chunk gathers its states' successors, and sorts their keys by shard.
2. *Insert*: each shard takes its keys, chunk by chunk, and flags those that are new.
3. *Commit*: each chunk copies its new states to its own part of the log, and tests them for goals.

If every key has a rank, a few threads do better to *append*: one chunk after another sets its bits
and copies its new states, while the later ones are still being expanded.
"""

from __future__ import annotations

from types import MappingProxyType

from statesearch._compiler import (
    LANES,
    Array,
    Fixed,
    Words,
    fetch_add,
    is_below,
    load_vector,
    lowest_bit,
    or_lanes,
    prefetch,
    shift_right,
    splat,
    store_vector,
)
from statesearch._engines.native.adapters import Call
from statesearch._engines.native.chunk import (
    Chunk,
    ask_is_goal,
    borrow,
    encode_pending,
    fill_chunk,
    keep_pending,
)
from statesearch._engines.native.expansion import Expansion, take_turn
from statesearch._engines.native.status import GOAL
from statesearch._engines.native.storage import (
    STORE_KERNELS,
    KeyBatch,
    StateLog,
    VisitedSet,
    count_crowded,
    insert,
    insert_few,
    parent_of,
    rank_keys,
    route,
    set_bit,
    take_keys,
    take_ranks,
)
from statesearch._state import HIGHEST

__unchecked__ = True

EXPAND, INSERT, COMMIT, APPEND, ROUTE, TEST_GOALS = range(6)
_FEW_KEYS = 48
_RECENT_BITS, _GOLDEN = 13, 0x9E3779B97F4A7C15
RECENT_KEYS = 2**_RECENT_BITS


class LayerChunk(Chunk):
    """A chunk of a batch."""

    ranks: Words
    """Those of its keys. While keys are their own ranks, this is ``keys``."""
    tile_states: Words
    tile_keys: Words
    tile_ranks: Words
    """Those of the pending rows."""
    recent: Words
    repeats: int
    """Some of the keys that it has met in this batch, by their hashes, and how many came again."""
    spare_row: Words
    """Room to decode a key. After ``KEY_TOO_WIDE``, ``key_row`` must stay as it is."""
    gate: Words
    """Counts its own expansion, and the appending of the chunk before. The second appends it."""
    start: int
    end: int
    """The part of the log that its new states go to."""
    verdict: int
    tested: int
    """How the goal test ended early, and at which place in the log."""
    columns = MappingProxyType(
        {"parents": 4, "ranks": 8, "tile_states": 8, "tile_keys": 8, "tile_ranks": 8}
    )


class Layers(Expansion[LayerChunk]):
    """What all the threads of a search share."""

    log: StateLog
    visited: Fixed[VisitedSet]
    chunks: Array[LayerChunk]
    batches: Array[KeyBatch]
    chunk_count: int
    """How many of them the present batch has."""
    head: int
    tail: int
    """The first state that is not wholly expanded, and the end of the log."""
    looks_back: int
    """Whether the states being expanded have parents."""
    drops_repeats: int
    """Whether chunks use ``recent``. Where moves commute, neighbours share many successors."""
    is_cached: Fixed[int]
    """Whether the bitmap is so small that a look at it is the cheapest test of a state."""
    appended: int
    """How many chunks of the present batch have been appended."""
    ends: Words
    layer_count: int
    """Where each layer that ``expand_thin_layers`` made ends, and their number."""


def share(layers: Layers, step: int, count: int, thread: int) -> int:
    """Run a step for each chunk or shard below ``count`` that no other thread has taken."""
    while step == INSERT and (turn := fetch_add(layers.turn, 1)) < count:
        insert(layers.visited, turn, layers.batches, layers.chunk_count)
    while (turn := take_turn(layers, count, thread)) >= 0:
        chunk, batch = layers.chunks[turn], layers.batches[turn]
        if step in (EXPAND, APPEND):
            _forget_recent(layers, chunk)
            fill_chunk(chunk, layers.log.states, _keep, layers)
        elif step == ROUTE and (ranker := layers.visited.ranker):
            rank_keys(ranker, chunk.keys, chunk.used, chunk.ranks, chunk.spare_row)
        if step in (EXPAND, ROUTE):
            route(layers.visited, batch, chunk.keys, chunk.ranks, chunk.used)
        elif step == COMMIT:
            _commit(layers, chunk, batch)
        elif step == TEST_GOALS:
            _test_goals(layers, chunk)
        elif not chunk.status and _is_ranked(layers.visited, chunk):
            _append_in_turn(layers, turn, count, thread)
    return 0


def _forget_recent(layers: Layers, chunk: LayerChunk) -> None:
    """Fill each place with a key that does not belong there."""
    chunk.repeats = 0
    for place in range(RECENT_KEYS * layers.drops_repeats):
        chunk.recent[place] = place == 0


def _without_repeats(chunk: LayerChunk, keys: Words, wanted: int) -> int:
    """Clear the bit of each of these keys that the chunk has met lately."""
    recent, left, kept = chunk.recent, wanted, 0
    while left:
        index, left = lowest_bit(left), left & left - 1
        place = recent + shift_right((key := keys[index]) * _GOLDEN, 64 - _RECENT_BITS)
        kept, place[0] = kept | (place[0] != key) << index, key
    chunk.repeats += ((wanted ^ kept) & HIGHEST).bit_count()
    return kept


def _keep(chunk: LayerChunk, layers: Layers) -> None:
    """Keep the pending rows, but for those that are cheaply known to be old."""
    states = chunk.tile_states
    ranks = keys = chunk.tile_keys if chunk.state_key else states
    count, first, visited = encode_pending(chunk, states, keys), chunk.used, layers.visited
    bitmap, size, used, ranker = visited.bitmap, visited.bitmap_size, first, visited.ranker
    if ranker and layers.is_cached:
        rank_keys(ranker, keys, count, ranks := chunk.tile_ranks, chunk.spare_row)
    elif ranker:
        size = 0
    log, log_parents, looks_back = layers.log.states, layers.log.parents, layers.looks_back
    tags, stride = chunk.rows + chunk.state_width, chunk.state_width + 1
    for start in range(0, count, 64):
        wanted = 0  # Stores whose places hung on these tests would hold up the loads after them.
        for index in range(start, min(start + 64, count)):
            state, rank, parent, bit = states[index], ranks[index], tags[stride * index], 1
            if is_below(rank, size):
                bit = ~bitmap[rank >> 6] >> (rank & 63) & 1
            elif looks_back:  # Many moves change nothing, or only undo the one before.
                bit = (state != log[parent]) & (state != log[parent_of(log_parents, parent)])
            wanted |= bit << (index & 63)
        if layers.drops_repeats:
            wanted = _without_repeats(chunk, keys + start, wanted)
        while wanted:
            index, wanted = start + lowest_bit(wanted), wanted & wanted - 1
            chunk.states[used], chunk.parents[used] = states[index], tags[stride * index]
            if chunk.state_key:
                chunk.keys[used] = keys[index]
            if ranker:
                chunk.ranks[used] = ranks[index]
            used += 1
    chunk.used = used
    if ranker and not layers.is_cached:
        rank_keys(ranker, chunk.keys + first, used - first, chunk.ranks + first, chunk.spare_row)


def crowded_shards(layers: Layers) -> int:
    """How many shards must grow before the batch is inserted."""
    return count_crowded(layers.visited, layers.batches, layers.chunk_count)


def allot(layers: Layers) -> int:
    """Give each chunk its part of the log. Returns the end of the last."""
    end = layers.tail
    for index in range(layers.chunk_count):
        chunk, added = layers.chunks[index], layers.batches[index].added
        chunk.start = end
        for shard in range(layers.visited.shard_count):
            end += added[shard]
        chunk.end = end
    return end


def _commit(layers: Layers, chunk: LayerChunk, batch: KeyBatch) -> None:
    states, parents = chunk.states, chunk.parents
    log, log_parents = layers.log.states, layers.log.parents
    is_new, places = batch.is_new, batch.places
    index, place, end = 0, chunk.start, chunk.end
    # Every state is copied, and the next overwrites it unless it was new: no branch to mispredict.
    while place < end:
        log[place], log_parents[place] = states[index], parents[index]
        place, index = place + is_new[places[index]], index + 1
    _test_goals(layers, chunk)


def _is_ranked(visited: VisitedSet, chunk: LayerChunk) -> bool:
    """Whether all its keys belong in the bitmap."""
    ranks, last, wrong = chunk.ranks, splat(visited.bitmap_size - 1), splat(0)
    store_vector(ranks + chunk.used, wrong)
    for index in range(0, chunk.used, LANES):
        wrong = wrong | load_vector(ranks + index) | last - load_vector(ranks + index)
    return or_lanes(wrong) >= 0


def _append_in_turn(layers: Layers, turn: int, count: int, thread: int) -> None:
    """Append a chunk if those before it have been, and then any that were waiting for it."""
    end = turn
    while end < count and fetch_add(layers.chunks[end].gate, 1):
        start = layers.chunks[end - 1].end if end else layers.tail
        _append(layers, layers.chunks[end], start)
        layers.appended = end = end + 1
    for number in range(turn, end):
        borrow(layers.chunks[number], layers.chunks[thread].own)
        _test_goals(layers, layers.chunks[number])
        if layers.chunks[number].verdict == GOAL:  # No thread need begin another chunk.
            fetch_add(layers.turn, count)
            return


def _append(layers: Layers, chunk: LayerChunk, place: int) -> None:
    """Set the bits of a chunk's ranks, and copy its new states to the log from this place on."""
    states, parents = chunk.states, chunk.parents
    log, log_parents, ranks = layers.log.states, layers.log.parents, chunk.ranks
    bitmap, chunk.start = layers.visited.bitmap, place
    for first in range(0, chunk.used, 64):
        are_new, later = 0, ranks + min(first + 64, max(chunk.used - 64, 0))
        for index in range(min(chunk.used - first, 64)):
            prefetch(bitmap + (later[index] >> 6))
            are_new |= set_bit(bitmap, ranks[first + index]) << index
        while are_new:
            index, are_new = first + lowest_bit(are_new), are_new & are_new - 1
            log[place], log_parents[place], place = states[index], parents[index], place + 1
    chunk.end = place


def _test_goals(layers: Layers, chunk: LayerChunk) -> None:
    """Test a chunk's part of the log for goals."""
    log, place, end, verdict = layers.log.states, chunk.start, chunk.end, 0
    while chunk.is_goal and place < end and not verdict:
        verdict, place = ask_is_goal(chunk, log + place), place + 1
    chunk.verdict, chunk.tested = verdict, place - 1


def _insert_alone(layers: Layers, chunk: LayerChunk, batch: KeyBatch) -> bool:
    """Insert the only chunk's keys and allot its part of the log, unless a shard must grow."""
    visited, count = layers.visited, chunk.used
    if (
        count <= _FEW_KEYS
        and (added := insert_few(visited, batch, chunk.keys, chunk.ranks, count)) >= 0
    ):
        chunk.start, chunk.end = layers.tail, layers.tail + added
        return True
    route(visited, batch, chunk.keys, chunk.ranks, count)
    if crowded_shards(layers):
        return False
    for turn in range(visited.shard_count):
        insert(visited, turn, layers.batches, 1)
    allot(layers)
    return True


def expand_thin_layers(layers: Layers, most_layers: int, widest: int, most_states: int) -> int:
    """Run whole thin layers on the first chunk, for as long as nothing needs Python.

    Returns 1 if it stopped after committing a layer that Python must look at, and otherwise 0.
    """
    chunk, batch = layers.chunks[0], layers.batches[0]
    layers.chunk_count, layers.layer_count, chunk.skip = 1, 0, 0
    while layers.layer_count < most_layers and layers.tail - layers.head <= widest:
        chunk.first, chunk.last = layers.head, layers.tail
        fill_chunk(chunk, layers.log.states, _keep, layers)
        if chunk.status or layers.tail + chunk.used > most_states:
            return 0
        if not _insert_alone(layers, chunk, batch):
            return 0
        end = chunk.end
        _commit(layers, chunk, batch)
        if chunk.verdict or end == layers.tail:
            return 1
        layers.head, layers.tail = layers.tail, end
        layers.ends[layers.layer_count] = end
        layers.layer_count += 1
    return 0


def itself(call: Call, row: Words, rows: Words, room: int, skip: int, tag: int) -> int:
    """Stands for ``successors``, to put old states through a batch again."""
    leaf = call.state_width
    rows[leaf] = tag
    while leaf:
        leaf -= 1
        rows[leaf] = row[leaf]
    return 1


KERNELS = (
    *(share, crowded_shards, allot, expand_thin_layers, itself, keep_pending),
    *(take_keys, take_ranks, *STORE_KERNELS),
)
