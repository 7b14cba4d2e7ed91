"""A pool of threads for one search.

``concurrent.futures`` refuses work once the main thread has ended, and its threads are not there in
a forked child. A search must run in both cases, so this pool stands on plain threads.
"""

from __future__ import annotations

import os
import sys
import threading
import weakref
from _queue import Empty, SimpleQueue  # Learners often have a queue.py of their own.
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, Generic, TypeVar

from statesearch._core import start_thread

Item = TypeVar("Item")
T = TypeVar("T")

POLL_SECONDS = 0.02
"""How long a waiting caller goes without checking its limits."""


class Cancelled(Exception):
    """Ends a task whose result is no longer wanted."""


class Task(Generic[T]):
    """A call that a :class:`WorkerPool` makes once, unless it is cancelled first."""

    _value: T

    def __init__(self, call: Callable[[], T]) -> None:
        self._calls = [call]  # Whoever pops it owns it, and popping is atomic.
        self._error: BaseException | None = None
        self._process = os.getpid()
        self._is_done = False
        self._signals: SimpleQueue[None] = SimpleQueue()

    def run(self) -> None:
        """Make the call on this thread, unless it has begun elsewhere or was cancelled."""
        if call := self._claim():
            try:
                self._value = call()
            except BaseException as error:
                self._error = error
            self._finish()

    def cancel(self) -> None:
        """Keep the call from beginning. One that has begun goes on."""
        if self._claim():
            self._error = Cancelled()
            self._finish()

    def abandon(self) -> None:
        """Wait for the call if it has begun, and drop any exception, which holds its frames."""
        self.cancel()
        while not self.wait(POLL_SECONDS) and not sys.is_finalizing():
            pass
        self._error = Cancelled()

    def wake(self) -> None:
        """End a :meth:`wait` early."""
        self._signals.put(None)

    def wait(self, timeout: float) -> bool:
        """Whether the task is over, after waiting up to ``timeout`` seconds for that."""
        try:
            if not self._is_done:
                self._signals.get(timeout=timeout)
        except Empty:
            if self._process != os.getpid():
                self._error = RuntimeError(
                    "The process forked while a search's thread was working."
                )
                self._is_done = True
        return self._is_done

    def value_or(self, otherwise: T) -> T:
        """What a call that is over gave, unless it raised or was cancelled."""
        return self._value if self._error is None else otherwise

    def result(self, check: Callable[[], object]) -> T:
        """What the call gives or raises. Until then ``check`` is called often, and may raise."""
        while not self.wait(POLL_SECONDS):
            check()
        if self._error is not None:
            try:
                raise self._error
            finally:  # Its traceback holds this task, and would keep a search's memory in a cycle.
                self._error = Cancelled()
        return self._value

    def _claim(self) -> Callable[[], T] | None:
        try:
            return self._calls.pop()
        except IndexError:
            return None

    def _finish(self) -> None:
        self._is_done = True
        self.wake()


class WorkerPool:
    """Up to ``size`` daemon threads, which start when there is work. One thread gives it work.

    Where Python will start no thread, as at exit from 3.12 on, the caller's thread does the work.

    >>> from statesearch._engines.workers import WorkerPool
    >>> pool = WorkerPool(2)
    >>> list(pool.map(abs, [-1, 2, -3], check=lambda: None))
    [1, 2, 3]
    >>> pool.close()
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._awaited: Task[Any] | None = None
        self._reset()

    def _reset(self) -> None:
        self._process = os.getpid()
        self._threads: list[threading.Thread] = []
        self._queue: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        # The threads hold only the queue, so a pool that is dropped ends them too.
        self._end_threads = weakref.finalize(self, self._queue.put, None)
        self._end_threads.atexit = False

    def submit(self, call: Callable[[], T]) -> Task[T]:
        """Start ``call()`` as soon as a thread is free."""
        if self._process != os.getpid() or not self._end_threads.alive:
            self._reset()
        if len(self._threads) < self.size and (thread := start_thread(partial(_work, self._queue))):
            self._threads.append(thread)
        task = Task(call)
        if self._threads and not sys.is_finalizing():
            self._queue.put(task.run)
        else:
            task.run()
        return task

    def map(
        self,
        function: Callable[[Item], T],
        items: Iterable[Item],
        check: Callable[[], object],
        interrupt: Callable[[], object] | None = None,
    ) -> Generator[T]:
        """``function(item)`` for each item, in order, with a few for each thread started ahead.

        ``check`` is called on the caller's thread before each result and while it waits, and may
        raise. When the generator ends or is closed no call is running: those left over are
        cancelled, and ``interrupt`` is called to make any that have begun end soon.
        """
        pending = deque[Task[T]]()
        tasks = (self.submit(partial(function, item)) for item in items)
        try:
            for task in in_order(tasks, pending, 4 * self.size):
                self._awaited = task
                check()
                yield task.result(check)
        finally:
            self._awaited = None
            for task in pending:
                task.cancel()
            if pending and interrupt is not None:
                interrupt()
            for task in pending:
                task.abandon()

    def wake(self) -> None:
        """From any thread, have :meth:`map` call its ``check`` without delay."""
        if task := self._awaited:
            task.wake()

    def share(
        self,
        work: Callable[[int], object],
        threads: int,
        chores: Iterable[Callable[[], object]] = (),
    ) -> None:
        """Call ``work(0)`` after some chores, and with higher numbers on any threads that are free.

        It is for work whose calls take their parts from one queue, so that the first can do all.
        """
        others = [self.submit(partial(work, n)) for n in range(1, min(threads, self.size))]
        try:
            for chore in chores:
                chore()
            work(0)
        finally:
            for other in others:
                other.abandon()

    def close(self, *, wait: bool = True) -> None:
        """End the threads, once they have done what was submitted."""
        self._end_threads()
        if wait and self._process == os.getpid() and not sys.is_finalizing():
            for thread in self._threads:
                if thread is not threading.current_thread():  # A collection can close it anywhere.
                    thread.join()


_idle: dict[int, WorkerPool] = {}


def borrow_pool(size: int) -> WorkerPool:
    """A pool whose threads may be running already. Starting one takes as long as a small search."""
    return _idle.pop(size, None) or WorkerPool(size)


def return_pool(pool: WorkerPool) -> None:
    """Keep a pool that has no work for the next borrower, unless there is such a one."""
    if _idle.setdefault(pool.size, pool) is not pool:
        pool.close(wait=False)


def close_idle_pools() -> None:
    """End the threads that are kept for the next search."""
    for size in list(_idle):
        if pool := _idle.pop(size, None):
            pool.close()


if hasattr(os, "register_at_fork"):  # From 3.12 on, Python warns of a fork while threads live.
    os.register_at_fork(before=close_idle_pools)


def _work(queue: SimpleQueue[Callable[[], None] | None]) -> None:
    while run := queue.get():
        run()
        del run  # An idle thread must keep nothing of a search alive.
    queue.put(None)


def in_order(started: Iterable[T], pending: deque[T], most: int) -> Iterator[T]:
    """Each task in turn, with up to ``most`` started and in ``pending``."""
    waiting = iter(started)
    while True:
        for each in islice(waiting, most - len(pending)):
            pending.append(each)
        if not pending:
            return
        yield pending[0]
        pending.popleft()
