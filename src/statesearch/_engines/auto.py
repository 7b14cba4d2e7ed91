"""``engine="auto"``: start in Python, and move to machine code when that will pay.

An alarm interrupts the Python search. If the machine code is ready, the native search runs from
the start, there and then, while Python's waits on the stack. So Python loses nothing if the native
search is refused on the way. If the code is not ready, the alarm hands it to LLVM's process, and
Python goes on meanwhile.
"""

from __future__ import annotations

import functools
import logging
import os
import sys
import threading
from collections.abc import Callable, Hashable
from time import perf_counter
from typing import Any

import attrs

from statesearch._core import (
    CompileError,
    Counts,
    LimitReached,
    Rules,
    SizedStates,
    Watch,
    may_have_small_stack,
    passes_signal_errors,
    without_collection,
    without_forks,
)
from statesearch._engines.graph import Graph
from statesearch._engines.reversal import NOTHING_YET
from statesearch._engines.search import CostTable, code_key

_log = logging.getLogger("statesearch")

# The seconds in Python after which to look in the caches, and after which to compile.
_TO_LOAD, _TO_COMPILE = 0.03, 0.1
_TIME_TO_COMPILE = 1.0
"""A search with less time left keeps it for Python, unless searches like it have added up."""
_TO_OPTIMIZE = 1.0
"""The seconds in machine code after which it is worth more of LLVM's time."""
_PAYBACK = 4
"""LLVM takes a core from the search, which needs this many times as long to make up for that."""
_LLVM_POLL_SECONDS = 0.004
_SUPERVISION_SECONDS = 0.05
_CALL_SECONDS = 0.0005
"""About what any call of the native engine costs, once its code is loaded."""
_PATIENCE = 20
"""After a refusal, Python runs for this many times as long as that took before the next try."""
_LARGE_IN_A_ROW = 3
_UNWATCHED_LAYERS = 64
_COMPILER_BYTES = 256 * 2**20
_NO_ROOM = "max_memory, or the machine, leaves too little room for the compiler."


@attrs.define
class _History:
    """What this process has learnt from its searches of one piece of code."""

    seconds: float = 0
    """The time in Python since the code was last compiled or refused."""
    due: float = _TO_LOAD
    """How much of that calls for the next try."""
    pending: list[threading.Event] = attrs.Factory(list)
    """What LLVM is working on."""
    refusal: str = ""
    is_loaded: bool = False
    overhead: float = _CALL_SECONDS
    """The time to set up a native search."""
    native_seconds: float = 0
    seconds_a_state: float = 0
    """In Python."""
    large_in_a_row: int = 0
    """How many of the last searches Python would have been slower for."""

    def is_with_llvm(self) -> bool:
        return bool(self.pending) and not all(done.is_set() for done in self.pending)


@functools.lru_cache(maxsize=256)
def _history(code: Hashable) -> _History:
    return _History()


if hasattr(os, "register_at_fork"):  # What waits for LLVM is not there in the child.
    os.register_at_fork(after_in_child=_history.cache_clear)


class _Moved(LimitReached):
    """Unwinds the Python search, once the native one has done its work."""


def _is_traced() -> bool:
    if sys.gettrace() is not None:
        return True
    monitoring: Any = getattr(sys, "monitoring", None)
    tools = (monitoring.DEBUGGER_ID, monitoring.COVERAGE_ID) if monitoring else ()
    return any(monitoring.get_tool(tool) is not None for tool in tools)


class _Auto:
    """A Python search, and the native one that may take over from it."""

    def __init__(
        self,
        sides: list[Rules],
        watch: Watch,
        open_python: Callable[[], Any],
        open_native: Callable[[], Any],
        *,
        hands_back_states: bool,
        is_one_call: bool = True,
    ) -> None:
        """The caller may be given decoded states, and may ask for all the work at once."""
        self._watch, self._open_python, self._open_native = watch, open_python, open_native
        self._sides, self._is_one_call = sides, is_one_call
        self._hands_back_states = hands_back_states
        self._python = self._leader = open_python()
        """The leader is the search whose results the caller sees."""
        self._native: Any = None
        self._is_native = self._stays = False
        self._floor: Counts = NOTHING_YET
        """The counts of searches that have been dropped."""
        self._seconds = self._resumed = 0.0
        self._calls = 0
        self._history = _history((code_key(sides), hands_back_states, type(self._python).__name__))
        watch.counts = self

    @property
    def engine(self) -> str:
        return "compiled" if self._is_native else str(self._leader.engine)

    @property
    def states(self) -> int:
        native = self._native or NOTHING_YET
        return int(max(self._floor.states, self._python.states, native.states))

    @property
    def expanded(self) -> int:
        native = self._native or NOTHING_YET
        return int(max(self._floor.expanded, self._python.expanded, native.expanded))

    @property
    def depth(self) -> int:
        native = self._native or NOTHING_YET
        return int(max(self._floor.depth, self._python.depth, native.depth))

    def _searches(self) -> list[Any]:
        return [self._python] if self._native is None else [self._python, self._native]

    def _progress(self, search: Any) -> tuple[float, int]:
        """Greater for the search that has got further."""
        raise NotImplementedError

    def _work(self, search: Any) -> None:
        """Do what the caller has asked for."""
        raise NotImplementedError

    def _run(self) -> None:
        self._calls += 1
        try:
            has_moved = self._is_native or (self._goes_straight() and self._compile())
            if not (has_moved and self._run_native()):
                self._run_python()
        except LimitReached:
            self._is_native = False
            self._leader = max(*reversed(self._searches()), self._leader, key=self._progress)
            raise

    def _goes_straight(self) -> bool:
        history = self._history
        is_likely_large = history.is_loaded and history.large_in_a_row >= _LARGE_IN_A_ROW
        return is_likely_large and self._is_one_call and not self._stays

    def _run_python(self) -> None:
        self._error: Exception | None = None
        self._set_alarm()
        try:
            self._work(self._python)
            self._leader = self._python
        except _Moved:
            self._drop_python()
        finally:
            self._watch.clear_alarm()
            self._count_time()
        if self._error is not None:
            try:
                raise self._error
            finally:
                self._error = None

    def _set_alarm(self) -> None:
        history, self._resumed = self._history, perf_counter()
        if self._stays:
            return
        if history.is_with_llvm():
            wait = _LLVM_POLL_SECONDS
        elif history.is_loaded:
            wait = max(history.overhead - self._seconds, _CALL_SECONDS)
        else:
            wait = max(history.due - history.seconds, _CALL_SECONDS)
        self._watch.set_alarm(self._resumed + wait, self._ring)

    def _count_time(self) -> None:
        if self._resumed:
            spent, self._resumed = perf_counter() - self._resumed, 0
            self._seconds += spent
            self._history.seconds += spent

    def _ring(self) -> None:
        self._count_time()
        self._history.seconds_a_state = self._seconds / max(self._python.states, 1)
        # Layers that are asked for one by one must each be worth a call.
        if self._seconds >= _CALL_SECONDS * self._calls / 2 and self._compile():
            try:
                has_finished = self._run_native()
            except LimitReached:
                raise
            except Exception as error:  # Python's search must not explain it a second time.
                self._error, has_finished = error, True
            if has_finished:
                raise _Moved("")
        self._set_alarm()

    @passes_signal_errors
    def _compile(self) -> bool:
        """Take the next step toward machine code. Returns whether a native search is ready."""
        history, watch, began = self._history, self._watch, perf_counter()
        if history.is_with_llvm():
            return False
        if _is_traced():
            return self._stay("A debugger or a tracer is active.")
        if may_have_small_stack():
            return self._stay("threading.stack_size() leaves this thread too little for compiling.")
        if watch.limits.max_memory < _COMPILER_BYTES:
            return self._stay(_NO_ROOM)
        try:
            with watch.compiling(is_limited=True), without_forks:
                from statesearch._engines.native import Background, NotReady
        except Exception as error:  # A file of the user's may hide a standard module.
            return self._refuse(error, perf_counter() - began)

        is_due = history.seconds >= _TO_COMPILE
        has_time = watch.time_left() >= _TIME_TO_COMPILE or history.seconds >= 2 * _TIME_TO_COMPILE
        monitor = Background(watch, self, history.seconds, may_translate=is_due and has_time)
        history.pending, native = monitor.pending, None
        try:
            if not history.is_loaded:
                watch.reserve(_COMPILER_BYTES // 2)
            native, setup = self._open_native(), watch.setup_seconds
            with without_collection():
                native.compile(monitor)
            if self._hands_back_states and not native.decodes_exactly():
                raise CompileError(
                    "A part of the states is of more than one class, such as bool and int, and "
                    "packed states do not keep which."
                )
        except NotReady:
            history.is_loaded, history.due = False, max(_TO_COMPILE, monitor.due)
            if is_due and not has_time:
                self._stay("The timeout leaves too little time to compile.")
            return False
        except Exception as error:
            if monitor.has_interrupted:
                history.seconds = 0
                raise
            return self._refuse(error, perf_counter() - began)
        history.is_loaded, history.seconds, history.refusal = True, 0, ""
        history.overhead = _CALL_SECONDS + perf_counter() - began - (watch.setup_seconds - setup)
        self._native = native
        return True

    @passes_signal_errors
    def _run_native(self) -> bool:
        """Returns whether the native search did the work, and was not refused."""
        from statesearch._engines.native import Disagreement

        native, history, self._is_native = self._native, self._history, True
        self._began = self._advanced = perf_counter()
        self._advance = 0
        self._optimize_if_due(0)
        self._watch.set_alarm(self._began + _SUPERVISION_SECONDS, self._supervise)
        try:
            self._work(native)
        except CompileError as error:
            self._is_native = False
            if not isinstance(error, Disagreement):
                self._floor = self._watch.stats(self)
            if self._leader is not native:
                native.close()
            self._native = None
            return self._refuse(error, perf_counter() - self._began)
        finally:
            self._watch.clear_alarm()
            history.native_seconds += perf_counter() - self._began
        self._leader = native
        is_large = native.states * history.seconds_a_state > history.overhead + _CALL_SECONDS
        history.large_in_a_row = history.large_in_a_row + 1 if is_large else 0
        return True

    def _optimize_if_due(self, seconds: float) -> None:
        """Have better code take over from the drafts, unless the timeout comes too soon to gain."""
        spent, watch = self._history.native_seconds + seconds, self._watch
        if spent >= _TO_OPTIMIZE and watch.limits.max_memory >= 4 * _COMPILER_BYTES:
            programs = self._native.compile().programs()
            cost = sum(program.seconds_to_optimize for program in programs)
            if spent + watch.time_left() >= _PAYBACK * cost:
                for program in programs:
                    program.optimize()

    def _supervise(self) -> None:
        """Give up a native search that does not catch up with Python, or comes to a stand."""
        native, now = self._native, perf_counter()
        if (advance := native.states + native.expanded) > self._advance:
            self._advance, self._advanced = advance, now
        # It seems to stand still while it does its work again with a wider packing.
        allowed = 1 + 10 * (self._advanced - self._began + self._history.seconds_a_state)
        allowed += (in_python := native.states * self._history.seconds_a_state)
        is_behind = native.states < self._python.states and now - self._began > 0.2 + self._seconds
        is_slower = 0 < 2 * in_python < now - self._began - 0.2
        if is_behind or is_slower or now - self._advanced > allowed:
            raise CompileError("The machine code proved slower than Python.")
        self._optimize_if_due(now - self._began)
        self._watch.set_alarm(now + _SUPERVISION_SECONDS, self._supervise)

    def _drop_python(self) -> None:
        """Free the Python search. A new one stands by, in case the native one is refused later."""
        self._floor = self._watch.stats(self)
        self._python.close()
        self._python = self._open_python()

    def _refuse(self, error: Exception, seconds: float) -> bool:
        history = self._history
        history.is_loaded, history.seconds, history.large_in_a_row = False, 0, 0
        history.due = max(_PATIENCE * seconds, _TO_COMPILE)
        reason = str(error) if isinstance(error, CompileError | ImportError) else repr(error)
        history.refusal = _NO_ROOM if isinstance(error, LimitReached) else reason
        return self._stay(history.refusal)

    def _stay(self, reason: str) -> bool:
        self._stays = True
        log_staying(self._sides[0], reason)
        return False

    def close(self) -> None:
        history = self._history
        if self._native is None and not self._stays:
            history.large_in_a_row = 0
            if history.refusal and self._seconds >= _TO_LOAD:
                log_staying(self._sides[0], history.refusal)
        self._watch.counts = None
        for search in {self._leader, *self._searches()}:
            search.close()


def log_staying(rules: Rules, reason: str) -> None:
    """Say why a search does not move to machine code."""
    _log.info("%s is searched in Python. %s", type(rules.problem).__name__, reason)


class AutoSearch(_Auto):
    """A ``Search``."""

    path: list[Any] | None = None
    exhausted = False
    _unwatched = _thin = 0
    """How many more layers, of up to what size, Python may add with no alarm."""

    @functools.cached_property
    def sizes(self) -> list[int]:
        return []

    def grow(self, max_depth: float) -> None:
        python, sizes = self._python, self.sizes
        try:
            # Setting the alarm would take longer than a thin layer does.
            if self._unwatched and max_depth <= len(sizes) and sizes[-1] <= self._thin:
                self._unwatched -= 1
                return python.grow(max_depth)  # type: ignore[no-any-return]
            self._max_depth, before, known = max_depth, self._seconds, len(sizes)
            self._run()
            is_quick = self._leader is python and self._seconds - before < _CALL_SECONDS / 4
            self._unwatched = _UNWATCHED_LAYERS if is_quick and known else 0
            self._thin = 2 * sizes[known - 1] if known else 0
        finally:
            leader = self._leader
            self.sizes, self.path, self.exhausted = leader.sizes, leader.path, leader.exhausted

    def _work(self, search: Any) -> None:
        most, sizes = self._max_depth, search.sizes
        while len(sizes) <= most and search.path is None and not search.exhausted:
            search.grow(most)

    def _progress(self, search: Any) -> tuple[float, int]:
        return len(search.sizes), search.states

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        return self._leader.last_layer(most)  # type: ignore[no-any-return]


class AutoPathSearch(_Auto):
    """A ``PathSearch``, and a ``BestFirst`` or an ``Exploration`` if both its searches are."""

    @property
    def lower_bound(self) -> float:
        bounds: list[float] = [each.lower_bound for each in (self._leader, *self._searches())]
        return max(bounds)

    def run(self) -> list[Any] | None:
        self._run()
        return self._found

    def _work(self, search: Any) -> None:
        self._found: list[Any] | None = search.run()

    def _progress(self, search: Any) -> tuple[float, int]:
        return search.lower_bound, search.expanded

    def table(self) -> CostTable:
        return self._leader.table()  # type: ignore[no-any-return]

    def graph(self) -> Graph:
        return self._leader.graph()  # type: ignore[no-any-return]
