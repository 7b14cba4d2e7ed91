"""A Python search and a native one, and which of them does the work."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Generic, TypeVar

import attrs

from statesearch._core import CompileError, Counts, LimitReached, Rules, Watch, passes_signal_errors
from statesearch._engines.auto.compilation import Compilation, is_out_of_memory
from statesearch._engines.auto.history import CALL_SECONDS, CLEAR_LEAD, TO_LOAD, history_of
from statesearch._engines.auto.notice import log_staying
from statesearch._engines.auto.room import LOADING_BYTES, RESIDENT_BYTES
from statesearch._engines.auto.supervisor import Supervisor
from statesearch._engines.python import PythonBase
from statesearch._engines.reversal import NOTHING_YET
from statesearch._engines.search import AnySearch, code_key, compilable
from statesearch._engines.workers import close_idle_pools

S = TypeVar("S", bound=AnySearch)

_SNAPSHOT_SHARE = 0.01
_FEW = 64
"""Fewer expansions than these say little of what one takes."""
_MOST_KEY_BYTES = 64
"""Later keys may be smaller than the first, but seldom smaller than both that and this."""
_OTHER_STATES = "A second search finds other states, so the methods must have changed their data."
_OUT_OF_MEMORY = "The machine code ran out of memory, and Python may need less."


@attrs.frozen
class Candidates(Generic[S]):
    """How to open one search on each of the two engines."""

    sides: list[Rules]
    open_python: Callable[[], S]
    open_native: Callable[[], S]
    hands_back_states: bool
    """Whether the caller reads the search's states, and not only a path and the counts."""


class _Moved(LimitReached):
    """Unwinds the Python search, once the native one has done its work."""


class Handover(Generic[S]):
    """A Python search, and the native one that may take over from it."""

    def __init__(self, candidates: Candidates[S], watch: Watch) -> None:
        self._candidates, self._watch, self._rules = candidates, watch, candidates.sides[0]
        self._python = self._leader = candidates.open_python()
        """The leader is the search whose results the caller sees."""
        self._native: S | None = None
        self._exhausted: S | None = None
        """A search that ran out of memory. It is closed, but its bound still holds."""
        self._is_native = self._has_python_failed = False
        self._floor: Counts = NOTHING_YET
        """The counts of searches that have been dropped."""
        self._seconds = self._resumed = 0.0
        self._calls = 0
        self._native_bytes = RESIDENT_BYTES if watch.setup_seconds else 0
        """What machine code has added to the process, in an earlier search of the call too."""
        kind = candidates.hands_back_states, type(self._python).__name__
        self._history = history_of((code_key(candidates.sides), *kind))
        self._compilation = Compilation(
            candidates.sides, watch, self._history, candidates.open_native
        )
        watch.counts = self

    @property
    def engine(self) -> str:
        return "compiled" if self._is_native else self._leader.engine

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

    def _searches(self) -> list[S]:
        searches = self._native, self._python, self._leader, self._exhausted
        return [search for search in searches if search is not None]

    def _progress(self, search: S) -> tuple[float, int]:
        """Greater for the search that has got further."""
        raise NotImplementedError

    def _work(self, search: S) -> None:
        """Do what the caller has asked for."""
        raise NotImplementedError

    def _has_retraced(self, native: S) -> bool:
        """Whether a search that has done its work began as Python's did, as far as that shows."""
        raise NotImplementedError

    def _is_one_call(self) -> bool:
        """Whether the caller asks for all the work at once."""
        return True

    def _states_held(self, search: S) -> int:
        """How many states a search that has got this far must hold."""
        return search.states

    def _run(self) -> None:
        self._calls += 1
        try:
            if not ((self._is_native or self._goes_straight()) and self._try_native()):
                self._run_python()
        except LimitReached:
            self._is_native = False
            self._leader = max(self._searches(), key=self._progress)
            raise

    def _goes_straight(self) -> bool:
        history = self._history
        is_likely_large = history.is_loaded and history.large_lead >= CLEAR_LEAD
        return is_likely_large and self._is_one_call() and not self._compilation.stays

    def _run_python(self) -> None:
        self._error: Exception | None = None
        self._compilation.before_python()
        self._set_timer()
        try:
            self._work(self._python)
            self._leader = self._python
            return
        except _Moved:
            self._drop_python()
        except LimitReached as stop:
            compilation = self._compilation
            if not is_out_of_memory(stop) or not compilation.is_deferred or compilation.stays:
                raise
            self._has_python_failed = True
        finally:
            self._watch.clear_alarm()
            self._count_time()
        if self._error is not None:
            try:
                raise self._error
            finally:
                self._error = None
        if self._has_python_failed:
            self._run_native_in_pythons_place()

    def _set_timer(self) -> None:
        """Python is about to go on, and what went on machine code is not charged to it."""
        self._resumed = perf_counter()
        if self._watch.setup_seconds:
            self._watch.excused = max(self._native_bytes, 0) + LOADING_BYTES
        if not self._compilation.stays:
            wait = self._compilation.seconds_to_next_step(self._seconds)
            self._watch.set_alarm(self._resumed + wait, self._on_timer)

    def _count_time(self) -> None:
        if self._resumed:
            spent, self._resumed = perf_counter() - self._resumed, 0
            self._seconds += spent
            self._history.seconds += spent
            self._history.snapshot_credit += _SNAPSHOT_SHARE * spent

    def _on_timer(self) -> None:
        self._count_time()
        self._history.seconds_a_state = self._seconds / max(self._python.states, 1)
        self._history.seconds_an_expansion = self._seconds / max(self._python.expanded, _FEW)
        # Layers that are asked for one by one must each be worth a call.
        if self._seconds >= CALL_SECONDS * self._calls / 2:
            try:
                has_finished = self._try_native()
            except LimitReached:
                raise
            except Exception as error:  # Python's search must not explain it a second time.
                self._error, has_finished = error, True
            if has_finished:
                raise _Moved("")
        self._set_timer()

    def _try_native(self) -> bool:
        """Returns whether the native search did the work."""
        watch = self._watch
        watch.excused, before = None, watch.memory_added()
        if not self._is_native:
            self._native = self._compilation.step(self, self._seconds)
        is_done = self._native is not None and self._run_native(self._native)
        self._native_bytes += watch.memory_added() - before
        return is_done

    def _run_native_in_pythons_place(self) -> None:
        """Give the memory that Python ran out of to the compiler, which was waiting for that."""
        self._retire(self._python)
        self._watch.excused = None
        self._native = self._compilation.finish(self)
        if self._native is None or not self._run_native(self._native):
            if not self._candidates.hands_back_states:
                raise LimitReached("max_memory")
            self._run_python()  # The caller wants the states that do fit.

    @passes_signal_errors
    def _run_native(self, native: S) -> bool:
        """Returns whether the native search did the work, and did not hand it back."""
        from statesearch._engines.native import Disagreement

        history, self._is_native = self._history, True
        supervisor = Supervisor(
            compilable(native), self._watch, history, self._python.states, self._seconds
        )
        refusal, is_short = None, False
        self._watch.unblock()
        try:
            supervisor.start()
            self._work(native)
            # With moves from a set, a key that merges unlike states may also give other counts.
            if not (self._has_retraced(native) or self._compilation.is_data_untouched()):
                raise Disagreement(_OTHER_STATES)
        except CompileError as error:
            refusal = CompileError(str(error))  # A traceback would keep the search's memory.
            if not isinstance(error, Disagreement):
                self._floor = self._watch.stats(self)
        except (LimitReached, MemoryError) as error:
            if not (is_out_of_memory(error) and self._may_python_get_further(native)):
                raise
            refusal, is_short = CompileError(_OUT_OF_MEMORY), True
        finally:
            seconds = supervisor.stop()
        if refusal is None:
            self._leader = native
            return True
        if is_short:
            self._retire(native)
        else:
            native.close()
        self._native, self._leader, self._is_native = None, self._python, False
        self._compilation.refuse(refusal, seconds)
        return False

    def _may_python_get_further(self, native: S) -> bool:
        """Whether Python could hold the states that this search has run out of memory with."""
        if self._has_python_failed:
            return False
        python, rules = self._python, self._rules
        assert isinstance(python, PythonBase)
        key_bytes = min(sys.getsizeof(rules.key(rules.starts[0])), _MOST_KEY_BYTES)
        return python.least_memory(self._states_held(native), key_bytes) < self._watch.most_memory()

    def _retire(self, search: S) -> None:
        """Free a search that has run out of memory, for the other engine to have."""
        self._floor = self._watch.stats(self)
        if not self._candidates.hands_back_states:
            self._exhausted = search
        if search is self._python:
            self._drop_python()
            self._leader = self._python
        else:
            search.close()
        close_idle_pools()
        gc.collect()

    def _drop_python(self) -> None:
        """Free the Python search. A new one stands by, in case the native one is refused later."""
        self._floor = self._watch.stats(self)
        self._python.close()
        self._python = self._candidates.open_python()

    def close(self) -> None:
        history = self._history
        if self._native is not None:  # It may have ended at a limit.
            history.count(
                is_large=history.in_python(self._native) > history.overhead + CALL_SECONDS
            )
        elif not self._compilation.stays:
            history.count(is_large=False)
            if history.refusal and self._seconds >= TO_LOAD:
                log_staying(self._rules, history.refusal)
        self._watch.counts = None
        for search in set(self._searches()):
            search.close()
