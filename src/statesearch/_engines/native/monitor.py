"""Keeping a search's limits while the compiler works."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from statesearch._compiler import Monitor
from statesearch._core import Counts, Watch
from statesearch._engines.workers import POLL_SECONDS

_SECONDS_AN_ITEM = 1.5e-6
"""About what Python takes to use an item of the data, and compiling takes to go through it."""


class NotReady(Exception):
    """The machine code is not there yet, and the caller would rather not wait for it."""


class WithLLVM(NotReady):
    """The machine code is not there yet, but LLVM is at work on it."""


class Waiting(Monitor):
    """Waits for the machine code. Making it is outside the limits, and copying data is inside."""

    def __init__(self, watch: Watch, counts: Counts) -> None:
        self._watch, self._counts, self._is_paused = watch, counts, False

    def poll(self) -> None:
        if not self._is_paused:
            self._watch.check_when_due(self._counts)

    def reserve(self, size: int) -> None:
        if not self._is_paused:
            self._watch.reserve(size)

    @contextmanager
    def compiling(self) -> Iterator[None]:
        was_paused, self._is_paused = self._is_paused, True
        try:
            with self._watch.compiling():
                yield
        finally:
            self._is_paused = was_paused

    def wait(self, done: threading.Event) -> None:
        while not done.wait(POLL_SECONDS):  # On Windows, an endless wait would not see Ctrl-C.
            pass


class Background(Monitor):
    """Raises :class:`NotReady` in place of waiting. The limits cover everything."""

    takes_draft, lists_every_blocker = True, False

    def __init__(self, watch: Watch, counts: Counts, spent: float, *, may_translate: bool) -> None:
        """Python has ``spent`` some seconds. Unless it ``may_translate``, only a cache will do."""
        self._spent, self._items, self._is_translating = spent, 0, False
        self.due = 0.0
        """The seconds in Python that would make it worth going through the data."""
        self._watch, self._counts, self._may_translate = watch, counts, may_translate
        self.pending: list[threading.Event] = []
        """What LLVM was left working on."""
        self.has_interrupted = False
        """Whether a limit, or the caller's ``progress`` function, has raised an exception."""

    def poll(self) -> None:
        self.has_interrupted = True
        self._watch.check_when_due(self._counts)
        self.has_interrupted = False

    def reserve(self, size: int) -> None:
        self._watch.reserve(size)

    def expect(self, items: int) -> None:
        """Much data makes compiling dearer, so it must wait for a longer search."""
        self._items += items * self._is_translating
        if (seconds := _SECONDS_AN_ITEM * self._items) > self._spent:
            self.due = max(seconds, 4 * self._spent)
            raise NotReady

    @contextmanager
    def compiling(self) -> Iterator[None]:
        with self._watch.compiling(is_limited=True):
            yield

    def before_translating(self) -> None:
        if not self._may_translate:
            raise NotReady
        self._is_translating = True

    def for_mid_search(self) -> Monitor:
        return _MidSearch(self._watch, self._counts, self._spent, may_translate=True)

    def wait(self, done: threading.Event) -> None:
        self._is_translating = False
        if not done.is_set():
            self.pending.append(done)
            raise WithLLVM


class _MidSearch(Background):
    """Waits for a draft, since the search has no other code to go on with."""

    def expect(self, items: int) -> None:
        pass

    def wait(self, done: threading.Event) -> None:
        while not done.wait(POLL_SECONDS):
            self.poll()
