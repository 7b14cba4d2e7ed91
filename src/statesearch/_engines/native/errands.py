"""Calls that a search's threads have the caller's thread make."""

from __future__ import annotations

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterator

from statesearch._engines.workers import POLL_SECONDS, Cancelled, Task, WorkerPool

_FREE_ERRANDS = 1000
_STATES_AN_ERRAND = 256
"""With more errands than that, the search would in effect run in Python."""


class Errands:
    """Those of one search."""

    def __init__(self) -> None:
        self._waiting, self._done = deque[Task[int]](), 0
        self._wake: Callable[[], None] | None = None
        self._caller = 0
        self._count_states: Callable[[], int] = int

    @contextlib.contextmanager
    def taken(self, pool: WorkerPool, count_states: Callable[[], int]) -> Iterator[None]:
        """For the caller's thread, which must call :meth:`run` while it waits on this pool."""
        self._wake, self._caller = pool.wake, threading.get_ident()
        self._count_states = count_states
        try:
            yield
        finally:
            self._count_states = int
            self.call_off()

    def call_off(self) -> None:
        """Make no more calls, and let the threads that are waiting go on."""
        self._wake = None
        while self._waiting:
            self._waiting.popleft().cancel()

    def has_room(self, is_for_blocker: bool, is_avoidable: bool) -> bool:
        """Count one more, unless there have been too many.

        Fewer are too many if it ``is_avoidable``, by compiling again. A blocker that most states
        come to is not let pass even in a small search.
        """
        states, free = self._count_states(), _FREE_ERRANDS
        if is_for_blocker or is_avoidable:
            free = min(free, free // 100 + (0 if is_avoidable else states // 8))
        self._done += (has_room := self._done <= free + states // _STATES_AN_ERRAND)
        return has_room

    def ask(self, call: Callable[[], int], otherwise: int) -> int:
        """What a call gives, unless the search is called off."""
        if (wake := self._wake) is None:
            return otherwise
        task = Task(call)
        if threading.get_ident() == self._caller:  # Python would start no thread.
            task.run()
        else:
            self._waiting.append(task)
            wake()
        while not task.wait(POLL_SECONDS):
            if self._wake is None:
                task.cancel()
        return task.value_or(otherwise)

    def run(self) -> None:
        """Make the calls that are waiting. It raises what they raise."""
        for _ in range(len(self._waiting)):
            (task := self._waiting.popleft()).run()
            with contextlib.suppress(Cancelled):
                task.result(lambda: None)
