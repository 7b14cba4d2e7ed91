"""Keeping a search's limits while the compiler works."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from statesearch._compiler import Function, Monitor, compile_program, load_prebuilt
from statesearch._core import Counts, Watch
from statesearch._engines.workers import POLL_SECONDS

_FREE_SECONDS = 0.1
"""Data that takes no longer than this does not hold up compiling, which takes longer anyway."""
_BRIEF_WAIT = 0.05
"""LLVM needs no more for a small problem. While Python searches, its reply waits for the GIL."""


class NotReady(Exception):
    """The machine code is not there yet, and the caller would rather not wait for it."""


class WithLLVM(NotReady):
    """The machine code is not there yet, but LLVM is at work on it."""


class _Briefly(Monitor):
    """Waits, within another monitor's limits, for a program that LLVM is soon done with."""

    def __init__(self, outer: Monitor) -> None:
        self._outer = outer

    def poll(self) -> None:
        self._outer.poll()

    def compiling(self) -> AbstractContextManager[None]:
        return self._outer.compiling()

    def before_translating(self) -> None:
        self._outer.before_translating()

    def wait(self, done: threading.Event) -> None:
        while not done.wait(POLL_SECONDS):
            self.poll()


class _Starting(Monitor):
    def wait(self, done: threading.Event) -> None:
        raise WithLLVM


def start_llvm(kernels: Any, monitor: Monitor) -> None:
    """Have it begin on the kernels, if they were prebuilt but for its part."""
    if (built := load_prebuilt(kernels)) and not built.code:
        (starting := _Starting()).takes_draft = monitor.takes_draft
        with suppress(WithLLVM):
            compile_program(kernels, monitor=starting)


class _Loading(Monitor):
    """Waits for the code that goes through large data, since no method compiles without it."""

    def load(self, kernels: Sequence[Callable[..., int]]) -> Mapping[str, Function]:
        entries: Any = kernels
        return compile_program(entries, monitor=_Briefly(self)).functions


class Waiting(_Loading):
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


class Background(_Loading):
    """Raises :class:`NotReady` in place of waiting. The limits cover everything."""

    takes_draft, lists_every_blocker = True, False

    def __init__(
        self,
        watch: Watch,
        counts: Counts,
        spent: float,
        is_untouched: Callable[[], bool],
        *,
        may_translate: bool,
    ) -> None:
        """Python has ``spent`` some seconds. Unless it ``may_translate``, only a cache will do."""
        self._is_untouched = is_untouched
        self._spent, self._is_translating = spent, False
        self.seconds_for_data = 0.0
        """About what the large data takes, of that met so far."""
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

    def expect(self, seconds: float) -> None:
        """Much data makes compiling dearer, so it must wait for a longer search."""
        self.seconds_for_data += seconds
        if self._is_translating and (excess := self.seconds_for_data - _FREE_SECONDS) > self._spent:
            self.due = max(excess, 2 * self._spent)
            raise NotReady

    @contextmanager
    def compiling(self) -> Iterator[None]:
        with self._watch.compiling(is_limited=True):
            yield

    def before_translating(self) -> None:
        if not self._may_translate:
            raise NotReady
        if not self._is_translating:
            self._is_translating, self.seconds_for_data = True, 0.0

    def is_data_untouched(self) -> bool:
        return self._is_untouched()

    def for_mid_search(self) -> Monitor:
        return _MidSearch(
            self._watch, self._counts, self._spent, self._is_untouched, may_translate=True
        )

    def wait(self, done: threading.Event) -> None:
        self._is_translating = False
        if not done.wait(min(_BRIEF_WAIT, self._watch.time_left() / 10)):
            self.pending.append(done)
            raise WithLLVM


class _MidSearch(Background):
    """Waits for a draft, since the search has no other code to go on with."""

    def expect(self, seconds: float) -> None:
        pass

    def wait(self, done: threading.Event) -> None:
        while not done.wait(POLL_SECONDS):
            self.poll()
