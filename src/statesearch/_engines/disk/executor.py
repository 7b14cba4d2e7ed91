"""What an executor of tasks provides, and the one that uses this process's own threads."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np

from statesearch._engines.disk.methods import Methods, TaskContext
from statesearch._engines.disk.shards import Store
from statesearch._engines.workers import Cancelled, WorkerPool

T = TypeVar("T")


class Executor(Protocol):
    """Runs tasks, and checks the search's limits meanwhile."""

    shortest_task: float
    """The seconds of work that are worth a task."""
    has_own_problem: bool
    """Whether every task so far has run on the caller's problem, or on a true copy of it."""

    def capacity(self, methods: Methods) -> tuple[int, int]:
        """How many tasks can run at once: in all, and in one process."""

    def run(
        self, store: Store, methods: Methods, task: Callable[..., T], jobs: Iterable[Sequence[Any]]
    ) -> Generator[T]:
        """``task(context, *job)`` for each job, in order. Closing it cancels the rest."""

    def close(self) -> None:
        """Let go of what the tasks needed."""


class ThreadExecutor:
    """Compiled methods get every thread. Python's hold its lock, so they stay on the caller's."""

    shortest_task = 0.002
    has_own_problem = True

    def __init__(self, count: int, check: Callable[[], None]) -> None:
        self._count, self._check = count, check
        self._pool = WorkerPool(count)

    def capacity(self, methods: Methods) -> tuple[int, int]:
        return (self._count, self._count) if methods.is_compiled else (1, 1)

    def run(
        self, store: Store, methods: Methods, task: Callable[..., T], jobs: Iterable[Sequence[Any]]
    ) -> Generator[T]:
        cancel = np.zeros(16, np.int64)
        if not methods.is_compiled:
            yield from (
                task(TaskContext(store, methods, self._check, cancel), *job) for job in jobs
            )
            return

        caller = threading.get_ident()

        def tick() -> None:
            if cancel[0]:
                raise Cancelled
            if threading.get_ident() == caller:  # The pool could start no thread.
                self._check()

        context = TaskContext(store, methods, tick, cancel)
        yield from self._pool.map(
            lambda job: task(context, *job), jobs, self._check, lambda: cancel.fill(1)
        )

    def close(self) -> None:
        self._pool.close()
