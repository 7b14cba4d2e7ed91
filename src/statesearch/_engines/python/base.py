"""What the Python searches share: keeping to the limits, and letting go of memory."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

import attrs

from statesearch._core import LimitReached, Rules, Watch, start_thread
from statesearch._engines.python.paths import ROOT

Moves = Callable[[Any], Iterable[tuple[Any, Any]]]

# Freeing more states than this could hold up a timeout or Ctrl-C noticeably.
_SLOW_TO_FREE = 500_000
# With no limit to keep exactly, the machine's memory is looked at only after this many new states.
_STRIDE = 1024
_ENTRY_BYTES = 30
"""For each key of a dict that is full."""


class PythonBase:
    """A search that keeps its states in dicts."""

    engine = "python"

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._tables: list[dict[Hashable, Any]] = []
        self._queues: list[list[Any]] = []
        self._forgotten = 0
        self.found_elsewhere = 0
        """The states of a search that shares ``max_states`` with this one."""

    @property
    def states(self) -> int:
        return self._forgotten + sum(map(len, self._tables))

    @property
    def expanded(self) -> int:
        raise NotImplementedError

    @property
    def depth(self) -> int:
        raise NotImplementedError

    def least_memory(self, states: int, key_bytes: int) -> int:
        """The bytes that it needs at the very least, once it has this many states."""
        return states * (_ENTRY_BYTES + key_bytes)

    def _make_room(self, table: dict[Hashable, Any]) -> int:
        """Check the limits before adding a state. Returns the size at which to do so again."""
        count = len(table)
        spare = self._watch.limits.max_states - self.found_elsewhere - self.states
        if spare <= 0:
            raise LimitReached("max_states")
        self._check_when_due()
        if count == _dict_capacity(count):
            self._watch.reserve(2 * sys.getsizeof(table))
        return int(min(count + min(spare, 1 + count // 32, _STRIDE), _dict_capacity(count + 1)))

    def _moves(self, rules: Rules) -> Moves:
        """The successors, with an eye on the clock even while none of them is new."""
        watch, successors = self._watch, rules.successors

        def timed(state: Any) -> Iterator[tuple[Any, Any]]:
            self._check_when_due()
            for move in successors(state):
                yield move
                if perf_counter() > watch.due:
                    watch.check(self)

        def paced(state: Any) -> Iterable[tuple[Any, Any]]:
            if perf_counter() > watch.due:
                watch.check(self)
            return successors(state)

        return timed if watch.is_strict else paced if watch.has_alarm else successors

    def _check_when_due(self) -> None:
        self._watch.check_when_due(self)

    def _hand_over(self) -> None:
        """The states now belong to a result, so ``close`` leaves them. They still count."""
        self._forgotten, self._tables, self._queues = self.states, [], []

    def close(self) -> None:
        held = self._tables, self._queues
        is_in_a_hurry = sys.exception() is not None or self._watch.is_late()
        size = max(self.states - self._forgotten, sum(map(len, self._queues)))
        if is_in_a_hurry and size > _SLOW_TO_FREE:
            start_thread(partial(_empty, *held))
        else:
            for table in self._tables:
                table.clear()
            for queue in self._queues:
                queue.clear()
        self._tables, self._queues = [], []


@attrs.define
class Keyed:
    """Looks states up by their keys, and remembers the last key."""

    table: dict[Hashable, Any]
    state_key: Callable[[Any], Hashable]
    key: Hashable = None

    def __contains__(self, state: Any) -> bool:
        self.key = self.state_key(state)
        return self.key in self.table


def keys_of(layer: list[Any], table: dict[Hashable, Any], rules: Rules) -> list[Hashable]:
    """The keys of the states that were the last to go into the table."""
    return layer if rules.state_key is None else list(islice(reversed(table), len(layer)))[::-1]


def explain(rules: Rules, error: Exception, state: Any, child: Any, key: object) -> None:
    """Deal with an exception that came while ``child`` was the latest successor of ``state``."""
    rules.check_key(key, child)
    callee = error.__traceback__ and error.__traceback__.tb_next
    of_child = rules.is_goal, rules.state_key, Keyed.__contains__, Rules.estimate, Rules.dominance
    codes = [getattr(function, "__code__", None) for function in of_child]
    is_about_child = state is ROOT or (callee is not None and callee.tb_frame.f_code in codes)
    rules.explain(error, child if is_about_child else state)


def _dict_capacity(count: int) -> int:
    """The size, ``count`` or more, past which a CPython dict moves to a table twice as large."""
    return max(1 << ((count * 3 - 1) // 2).bit_length(), 1024) * 2 // 3


def _empty(tables: list[dict[Hashable, Any]], queues: list[list[Any]]) -> None:
    for queue in queues:
        while queue:
            queue.pop()
    for table in tables:
        while table:
            table.popitem()
