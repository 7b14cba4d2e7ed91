"""The steps from a Python search toward machine code, and when each is worth its time."""

from __future__ import annotations

import functools
import math
import sys
import time
from collections.abc import Callable
from time import perf_counter
from typing import Any, Generic, TypeVar

import attrs

from statesearch._core import (
    CompileError,
    Counts,
    LimitReached,
    Rules,
    Watch,
    may_have_small_stack,
    passes_signal_errors,
    save_address_space,
    without_collection,
    without_forks,
)
from statesearch._engines.auto.history import CALL_SECONDS, TO_COMPILE, TO_LOAD, History
from statesearch._engines.auto.notice import log_staying, say_why
from statesearch._engines.auto.room import (
    LEAST_MAX_MEMORY,
    WORKING_BYTES,
    Room,
    RoomForCompiler,
)
from statesearch._engines.search import AnySearch, compilable
from statesearch._inspect import HeapSnapshot, parts

S = TypeVar("S", bound=AnySearch)

_TIME_TO_COMPILE = 1.0
"""A search with less time left keeps it for Python, unless searches like it have added up."""
_LLVM_POLL_SECONDS, _ROOM_POLL_SECONDS = 0.004, 0.25
_MOST_PATIENCE = 20
"""After a refusal, Python runs for up to this many times as long as that took before the next try.

The second try comes sooner, since the user may have taken the advice by changing only data.
"""
_SECONDS_A_START, _SECONDS_A_PART = 10e-6, 1e-6
"""About what a native search takes to check and to pack a start, and each part of one."""
_FEW_STARTS, _MOST_PARTS = 16, 10_000
_FREE_SNAPSHOTS = 4
_MOST_IN_A_SNAPSHOT = 100_000
"""Going through so many references takes some 10 ms."""
_NO_ROOM = "max_memory, or the machine, leaves too little room for the compiler."
_NO_TIME = "The timeout leaves too little time to compile."
_LARGE_DATA = "Its data is large, and only a longer search would repay converting it."
_EARLIER = "An earlier search of the same code found that. A longer one will try again."
_PYTHON_FIRST = "The compiler would keep much of the memory that is left, so Python goes first."


class _OutOfTime(LimitReached):
    """Ends a step that has had its share of the timeout."""


class Compilation(Generic[S]):
    """One search's way to machine code."""

    def __init__(
        self,
        sides: list[Rules],
        watch: Watch,
        history: History,
        open_native: Callable[[], S],
    ) -> None:
        self._sides, self._watch, self._history = sides, watch, history
        self._open_native = open_native
        self.stays = False
        """Whether the search has given up machine code."""
        self.is_deferred = False
        """Whether the compiler is kept out of memory until Python has run out."""
        self._room: RoomForCompiler | None = RoomForCompiler(watch)
        """``None`` once there is no need to look again."""
        self._spent = 0.0
        self._has_python_run = False
        self._snapshot: HeapSnapshot | None = None
        if history.refusal:  # It may be long before the next try.
            say_why(sides, watch, f"{history.refusal}\n{_EARLIER}", after=TO_LOAD)

    def before_python(self) -> None:
        """Note what the data holds, while that is cheap. Most code has no use for it."""
        history = self._history
        is_due = history.snapshots < _FREE_SNAPSHOTS or history.snapshot_credit > 0
        if is_due and not self._has_python_run:
            began, history.snapshots = perf_counter(), history.snapshots + 1
            sides = [  # The numbers of labels are ours, and change as the search goes.
                attrs.evolve(x, step_cost=None, labels=None) if x.labels else x for x in self._sides
            ]
            roots = [part for side in sides for part in attrs.astuple(side, recurse=False)]
            self._snapshot = HeapSnapshot.of_code(roots, _MOST_IN_A_SNAPSHOT)
            history.snapshot_credit -= perf_counter() - began
        self._has_python_run = True

    def _needs_data_untouched(self) -> bool:
        self._history.snapshot_credit = math.inf
        return self.is_data_untouched()

    def is_data_untouched(self) -> bool:
        """Whether it is known to be as it was before this search."""
        return self._snapshot.is_current() if self._snapshot else not self._has_python_run

    def seconds_to_next_step(self, seconds: float) -> float:
        """How long Python should go on, after this many seconds of this search."""
        history = self._history
        if self.is_deferred:
            return _ROOM_POLL_SECONDS
        if history.is_with_llvm():
            return _LLVM_POLL_SECONDS
        wait = history.seconds_to_wait(seconds)
        return max(wait, self._seconds_for_starts - seconds, CALL_SECONDS)

    @functools.cached_property
    def _seconds_for_starts(self) -> float:
        """Python runs for as long as setting up the starts would take, in case it needs no more."""
        many = [side.starts for side in self._sides if len(side.starts) > _FEW_STARTS]
        seconds = sum(
            len(starts) * (_SECONDS_A_START + _SECONDS_A_PART * _count_parts(starts[-1]))
            for starts in many
        )
        return seconds if seconds > TO_LOAD else 0

    def step(self, counts: Counts, seconds: float) -> S | None:
        """Take the next step, after so many seconds in Python. Gives a native search, if ready."""
        if self._history.is_with_llvm() or seconds < self._seconds_for_starts:
            return None
        if _is_traced():
            self._stay("A debugger or a tracer is active.")
        elif may_have_small_stack():
            self._stay("threading.stack_size() leaves this thread too little for compiling.")
        elif self._watch.limits.max_memory < LEAST_MAX_MEMORY:
            self._stay(_NO_ROOM)
        elif self._has_room():
            return self._compile(counts)
        return None

    def finish(self, counts: Counts) -> S | None:
        """Take every step that is left, and wait for LLVM. Python has given back its memory."""
        history, self._room, self.is_deferred = self._history, None, False
        while not self.stays:
            history.seconds = max(history.seconds, history.due, TO_COMPILE)
            if (native := self.step(counts, math.inf)) is not None:
                return native
            if self._watch.is_late():
                self._stay(_NO_TIME)
            time.sleep(_LLVM_POLL_SECONDS)
        return None

    def _has_room(self) -> bool:
        room = Room.NOW if self._room is None else self._room.look()
        if room is Room.NEVER:
            self._stay(_NO_ROOM)
        elif room is Room.NOW:
            self._room = None
        elif not self.is_deferred:
            self._say(_PYTHON_FIRST)
        self.is_deferred = room is Room.AFTER_PYTHON
        return room is Room.NOW

    @passes_signal_errors
    def _compile(self, counts: Counts) -> S | None:
        history, watch, began = self._history, self._watch, perf_counter()
        try:
            with watch.compiling(is_limited=True), without_forks:
                from statesearch._engines.native import Background, NotReady
        except Exception as error:  # A file of the user's may hide a standard module.
            self.refuse(error, perf_counter() - began)
            return None

        is_due = history.seconds >= TO_COMPILE
        has_time = watch.time_left() >= _TIME_TO_COMPILE or history.seconds >= 2 * _TIME_TO_COMPILE
        monitor = Background(
            watch,
            counts,
            history.seconds,
            self._needs_data_untouched,
            may_translate=is_due and has_time,
        )
        history.pending = monitor.pending
        # The steps together leave Python half of the time, unless it has had as much already.
        share = max((watch.time_left() - self._spent) / 2, history.seconds)
        watch.set_alarm(began + share, _end_step)
        try:
            if not history.is_loaded:
                watch.reserve(WORKING_BYTES)
                save_address_space()
            search, setup = self._open_native(), watch.setup_seconds
            native = compilable(search)
            with without_collection():
                native.compile(monitor)
            if native.hands_back_states and not native.decodes_exactly():
                raise CompileError(
                    "A part of the states is of more than one class, such as bool and int, and "
                    "packed states do not keep which."
                )
        except NotReady:
            history.is_loaded, history.due = False, max(TO_COMPILE, monitor.due)
            if monitor.due:
                history.refusal = _LARGE_DATA
                say_why(self._sides, watch, _LARGE_DATA)
            elif monitor.pending:
                watch.unblock()
            if is_due and not has_time:
                self._stay(_NO_TIME)
            return None
        except _OutOfTime:
            self._stay(_NO_TIME)
            return None
        except Exception as error:
            if monitor.has_interrupted and not is_out_of_memory(error):
                history.seconds = 0
                raise
            self.refuse(error, perf_counter() - began)
            return None
        finally:
            watch.clear_alarm()
            self._spent += perf_counter() - began
        history.is_loaded, history.seconds = True, 0
        history.refusal = _LARGE_DATA if monitor.seconds_for_data > TO_LOAD else ""
        history.note_setup(perf_counter() - began - (watch.setup_seconds - setup))
        return search

    def refuse(self, error: Exception, seconds: float) -> None:
        """Give up machine code, for an error that came after this many seconds of work on it."""
        history = self._history
        history.is_loaded, history.seconds, history.large_lead = False, 0, 0
        history.due = max(min(4**history.refusals, _MOST_PATIENCE) * seconds, TO_COMPILE)
        history.refusals += 1
        reason = str(error) if isinstance(error, CompileError | ImportError) else repr(error)
        history.refusal = _NO_ROOM if is_out_of_memory(error) else reason
        self._stay(history.refusal)

    def _stay(self, reason: str) -> None:
        self.stays = True
        self._say(reason)

    def _say(self, reason: str) -> None:
        log_staying(self._sides[0], reason)
        say_why(self._sides, self._watch, reason)


def is_out_of_memory(error: Exception) -> bool:
    """Whether the error is that of a limit on memory, ours or the system's."""
    if isinstance(error, LimitReached):
        return error.reason == "max_memory"
    return isinstance(error, MemoryError)


def _end_step() -> None:
    raise _OutOfTime("timeout")


def _count_parts(state: object) -> int:
    found = [state]
    for value in found:
        if isinstance(value, str | bytes):
            found += [None] * min(len(value), _MOST_PARTS)
        elif value is not None and not isinstance(value, int | float):
            found += parts(value)
        if len(found) > _MOST_PARTS:
            break
    return len(found)


def _is_traced() -> bool:
    if sys.gettrace() is not None:
        return True
    monitoring: Any = getattr(sys, "monitoring", None)
    tools = (monitoring.DEBUGGER_ID, monitoring.COVERAGE_ID) if monitoring else ()
    # Jupyter's debugger keeps its place once it is switched off.
    return any(monitoring.get_tool(tool) and monitoring.get_events(tool) for tool in tools)
