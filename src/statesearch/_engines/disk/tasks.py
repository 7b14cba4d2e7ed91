"""The units of work. Each reads and writes whole files, holds a batch or so, and may run twice."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from time import perf_counter
from typing import NamedTuple

import attrs
import numpy as np

from statesearch._engines.disk import records
from statesearch._engines.disk.encodings import Description, described
from statesearch._engines.disk.methods import Goal, TaskContext
from statesearch._engines.disk.records import HASHES, Records
from statesearch._engines.disk.shards import TEXT, Piece, Shard, Table

_SKETCH = 1024


class Runs(NamedTuple):
    """What came of going through some states."""

    shards: list[Shard]
    seconds: float
    goal: Goal | None = None
    is_too_many: bool = False


def expand(context: TaskContext, pieces: Sequence[Piece], most: float) -> Runs:
    """Write the successors as runs. Gives up at a goal, or far beyond ``most`` distinct states."""
    return _write_runs(
        context, context.methods.successors(context.store.batches(pieces), context), most
    )


def seed(context: TaskContext, states: Sequence[str]) -> Runs:
    """Write states, given in their exact forms, as runs."""
    return _write_runs(
        context, context.methods.encode(context.methods.encoding.text.read(states), context)
    )


def recode(context: TaskContext, pieces: Sequence[Piece], description: Description) -> Runs:
    """Write states that are in another encoding as runs."""
    old = described(description, context.methods.encoding.text)
    batches = attrs.evolve(context.store, widths=old.widths).batches(pieces)
    return _write_runs(
        context, (x for batch in batches for x in context.methods.recode(batch, old, context))
    )


def find_parent(context: TaskContext, pieces: Sequence[Piece], child: str) -> str | None:
    """The first state with a move to ``child``. Both are in their exact forms."""
    [state] = context.methods.encoding.text.read([child])
    return context.methods.parent(context.store.batches(pieces), state, context)


def _write_runs(
    context: TaskContext, found: Iterable[Records | Goal], most: float = math.inf
) -> Runs:
    store, sorter, began = context.store, context.methods.sorter, perf_counter()
    shards: list[Shard] = []
    held: list[Records] = []
    weight = count = 0
    least = np.zeros(0, np.uint64)
    for part in found:
        if isinstance(part, Goal):
            return Runs(shards, perf_counter() - began, goal=part)
        held.append(part)
        weight, count = weight + _weight(context, part), count + len(part)
        if weight >= store.batch or count > max(2 * most, _SKETCH):
            run, weight, count = records.distinct(held, sorter), 0, 0
            shards.append(store.write(run, is_lasting=False))
            # One state may have endless successors, and then no merge would ever count them. The
            # least hashes tell how many distinct ones there are, to within a few in a hundred.
            least = np.union1d(least, run.hashes[:_SKETCH])[:_SKETCH]
            del run
            if len(least) == _SKETCH and _SKETCH * HASHES / int(least[-1]) > 2 * most:
                return Runs(shards, perf_counter() - began, is_too_many=True)
    if held:
        shards.append(store.write(records.distinct(held, sorter), is_lasting=False))
    return Runs(shards, perf_counter() - began)


def _weight(context: TaskContext, part: Records) -> int:
    size = len(part) * (8 + sum(context.store.widths))
    if TEXT in context.store.widths:
        size += sum(sum(map(len, c)) for c in (part.keys, part.states) if c is not None)
    return context.store.weight(len(part), size)


def merge(
    context: TaskContext, new: Table, old: Table, first: int, last: int, is_lasting: bool
) -> Shard | None:
    """Write the keys in a range of hashes that some shards have and others lack, if any."""
    store, sorter, parts = context.store, context.methods.sorter, []
    for shard in new:
        context.tick()
        parts += store.between(shard, first, last)
    if not parts:
        return None
    found = records.distinct(parts, sorter)
    is_new = np.ones(len(found), bool)
    for shard in old:
        for block in store.near(shard, found.hashes):
            context.tick()
            near = found.places(block.hashes[0], block.hashes[-1])
            is_new[near][records.shared(found[near], block, sorter)] = False
    found = found.where(is_new)
    return store.write(found, is_lasting=is_lasting) if len(found) else None


def compare(
    context: TaskContext, mine: Table, theirs: Table, first: int, last: int
) -> tuple[bool, bool]:
    """Whether two tables have the same keys in a range of hashes, and the same states."""
    context.tick()
    ours, others = (
        [part for shard in table for part in context.store.between(shard, first, last)]
        for table in (mine, theirs)
    )
    if not (ours and others):
        return (is_same := not (ours or others)), is_same
    return records.compare(records.join(ours), records.join(others), context.methods.sorter)
