"""Cutting the work on a table into tasks that fit the memory and keep every thread busy."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, pairwise
from typing import Any, TypeVar

from statesearch._core import LimitReached
from statesearch._engines.disk import tasks
from statesearch._engines.disk.encodings import Description
from statesearch._engines.disk.executor import Executor
from statesearch._engines.disk.journal import Journal
from statesearch._engines.disk.methods import Goal, Methods
from statesearch._engines.disk.records import HASHES
from statesearch._engines.disk.shards import FAN_IN, Piece, Store, Table, count, overlapping

T = TypeVar("T")

# A task holds this many batches at its worst: unsorted, joined, sorted, and their indexes.
_COPIES = 6
_SMALLEST_BATCH = 2**17
# Sorting more at once is no faster, and would hold up a timeout.
_LARGEST_BATCH = 2**24
_LONGEST_TASK = 1.0
_MERGED_A_SECOND = 2**28


def batch_size(memory: float) -> int:
    """How much a task with this much memory may sort at once."""
    return int(min(max(memory / _COPIES, _SMALLEST_BATCH), _LARGEST_BATCH))


class Planner:
    """The steps of a search, for one encoding. None of them is recorded in the journal."""

    def __init__(
        self, journal: Journal, executor: Executor, methods: Methods, memory: float
    ) -> None:
        self._journal, self._executor, self._methods, self._memory = (
            journal,
            executor,
            methods,
            memory,
        )
        self._seconds = math.inf  # to expand a state, lately
        self._size_tasks()

    def _size_tasks(self) -> None:
        """Ask for the executor's capacity again, since a cluster may grow or shrink."""
        self._journal.lock.check()
        self._slots, together = self._executor.capacity(self._methods)
        journal, widths = self._journal, self._methods.encoding.widths
        self._store = Store(
            journal.path, journal.prefix, widths, batch_size(self._memory / together)
        )

    def _run(self, task: Callable[..., T], jobs: Any) -> closing[Generator[T]]:
        self._journal.lock.check()
        return closing(self._executor.run(self._store, self._methods, task, jobs))

    def seed(self, states: Sequence[str]) -> Table:
        """A table of these states."""
        return self._table_of_runs(tasks.seed, [(states,)])

    def recode(self, table: Table, old: Description) -> Table:
        """The same states, from another encoding."""
        return self._table_of_runs(tasks.recode, ((pieces, old) for pieces in self._cut(table)))

    def _table_of_runs(self, task: Callable[..., tasks.Runs], jobs: Any) -> Table:
        with self._run(task, jobs) as results:
            return self.merge([(shard,) for runs in results for shard in runs.shards], [])

    def expand(
        self, table: Table, seen: Sequence[Table], most: float, done: Callable[[int], None]
    ) -> Table | Goal:
        """The successors that are not in ``seen``, or the first goal. ``done`` is told counts."""
        self._size_tasks()
        cut, runs, seconds = list(self._cut(table)), list[Table](), 0.0
        with self._run(tasks.expand, ((pieces, most) for pieces in cut)) as results:
            for pieces, result in zip(cut, results, strict=True):
                if result.is_too_many:
                    raise LimitReached("max_states")
                done(sum(piece.stop - piece.start for piece in pieces))
                if result.goal is not None:
                    return result.goal
                runs += [(shard,) for shard in result.shards]
                seconds += result.seconds
        self._seconds = seconds / count(table)
        return self.merge(runs, seen)

    def find_parent(self, table: Table, child: str) -> str | None:
        """The first state with a move to ``child``."""
        jobs = ((pieces, child) for pieces in self._cut(table))
        with self._run(tasks.find_parent, jobs) as results:
            return next((parent for parent in results if parent is not None), None)

    def _cut(self, table: Table) -> Iterator[list[Piece]]:
        """Equal shares of the states, each of them a second's work at most."""
        total, slots = count(table), self._slots
        seconds = total * self._seconds
        if seconds == math.inf:
            parts = max(slots, len(table))
        else:
            parts = max(int(min(2 * slots, seconds / self._executor.shortest_task)), 1)
            if parts > slots or seconds > parts * _LONGEST_TASK:
                parts = slots * math.ceil(max(seconds / _LONGEST_TASK, parts) / slots)
        share, pieces, held = -(-total // parts), [], 0
        for shard in table:
            start = 0
            while start < shard.records:
                stop = min(start + share - held, shard.records)
                pieces.append(Piece(shard, start, stop))
                held, start = held + stop - start, stop
                if held == share:
                    yield pieces
                    pieces, held = [], 0
        if pieces:
            yield pieces

    def merge(self, runs: Sequence[Table], seen: Sequence[Table]) -> Table:
        """A lasting table of what the runs have and ``seen`` lacks. The runs are deleted."""
        while len(runs) > FAN_IN:
            runs = self._merge_groups(runs)
        table = self.union(runs, seen)
        self._journal.discard(chain.from_iterable(runs))
        return table

    def _merge_groups(self, runs: Sequence[Table]) -> list[Table]:
        """Fewer and longer runs, with all the groups' tasks in one round."""
        number, merged = math.ceil(len(runs) / FAN_IN), []
        # Neighbours stay together, so that the first state with each key is the one that is kept.
        ends = [len(runs) * part // number for part in range(number + 1)]
        groups = [runs[start:stop] for start, stop in pairwise(ends)]
        jobs = (job for group in groups for job in self._merges(group, [], is_lasting=False))
        with self._run(tasks.merge, jobs) as results:
            for group in groups:
                merged.append(tuple(filter(None, islice(results, self._ranges(group, [])))))
                self._journal.discard(chain.from_iterable(group))
        return merged

    def union(self, new: Sequence[Table], seen: Sequence[Table]) -> Table:
        """A lasting table of what up to ``FAN_IN`` tables have and ``seen`` lacks."""
        with self._run(tasks.merge, self._merges(new, seen, is_lasting=True)) as results:
            return tuple(filter(None, results))

    def compare(self, mine: Table, theirs: Table) -> tuple[bool, bool]:
        """Whether two tables have the same keys, and the same states."""
        jobs = (job[:-1] for job in self._merges([mine], [theirs], is_lasting=False))
        with self._run(tasks.compare, jobs) as results:
            keys, states = map(all, zip(*results, strict=True))
        return keys, states

    def _ranges(self, new: Sequence[Table], seen: Sequence[Table]) -> int:
        """How many ranges of hashes to cut a merge into."""
        weight, old = (
            sum(self._store.weight(x.records, x.size) for table in each for x in table)
            for each in (new, seen)
        )
        seconds = (weight + min(old / 4, 64 * weight)) / _MERGED_A_SECOND
        parts = math.ceil(weight / self._store.batch)
        parts = max(parts, int(min(self._slots, seconds / self._executor.shortest_task)))
        return parts + -parts % self._slots if parts > self._slots else parts

    def _merges(
        self, new: Sequence[Table], seen: Sequence[Table], *, is_lasting: bool
    ) -> Iterator[tuple[Any, ...]]:
        for part in range(parts := self._ranges(new, seen)):
            ends = HASHES * part // parts, HASHES * (part + 1) // parts - 1
            mine, theirs = (
                tuple(shard for table in each for shard in overlapping(table, *ends))
                for each in (new, seen)
            )
            yield mine, theirs, *ends, is_lasting
