"""Watching a native search at work: giving it up if it is slow, and improving its code."""

from __future__ import annotations

from time import perf_counter

from statesearch._core import CompileError, Watch
from statesearch._engines.auto.history import History
from statesearch._engines.search import Compilable

SLOWER = "The machine code proved slower than Python."

_SUPERVISION_SECONDS = 0.05
_TO_OPTIMIZE = 1.0
"""The seconds in machine code after which it is worth more of LLVM's time."""
_PAYBACK = 4
"""LLVM takes a core from the search, which needs this many times as long to make up for that."""
_LEAST_MAX_MEMORY = 2**30


class Supervisor:
    """Sets the watch's alarm, for one call of a native search."""

    def __init__(
        self, native: Compilable, watch: Watch, history: History, states: int, seconds: float
    ) -> None:
        """Python has found these ``states`` in these ``seconds``."""
        self._native, self._watch, self._history = native, watch, history
        self._python_states, self._python_seconds = states, seconds
        self._began = self._advanced = self._now()
        self._advance = 0

    def _now(self) -> float:
        """The time, by a clock that stops while the search is compiled again."""
        return self._watch.stats(self._native).seconds

    def start(self) -> None:
        """From now on the watch's checks may raise ``CompileError``."""
        self._go_on(self._began)

    def stop(self) -> float:
        """End the supervision. Gives the seconds that it lasted."""
        self._watch.clear_alarm()
        self._history.native_seconds += (seconds := self._now() - self._began)
        return seconds

    def _go_on(self, now: float) -> None:
        self._optimize_if_due(now - self._began)
        self._watch.set_alarm(perf_counter() + _SUPERVISION_SECONDS, self._on_timer)

    def _on_timer(self) -> None:
        """Give up a native search that does not catch up with Python, or comes to a stand."""
        native, now, seconds_a_state = self._native, self._now(), self._history.seconds_a_state
        if (advance := native.states + native.expanded) > self._advance:
            self._advance, self._advanced = advance, now
        seconds, in_python = now - self._began, self._history.in_python(native)
        # It seems to stand still while it widens its packing.
        allowed = 1 + 10 * (self._advanced - self._began + seconds_a_state) + in_python
        is_behind = native.states < self._python_states and seconds > max(self._python_seconds, 0.2)
        is_slower = 0 < 1.25 * in_python < seconds - 0.2
        if native.is_finding and (is_behind or is_slower or now - self._advanced > allowed):
            raise CompileError(SLOWER)
        self._go_on(now)

    def _optimize_if_due(self, seconds: float) -> None:
        """Have better code take over from the drafts, unless the timeout comes too soon to gain."""
        spent, watch = self._history.native_seconds + seconds, self._watch
        if spent >= _TO_OPTIMIZE and watch.limits.max_memory >= _LEAST_MAX_MEMORY:
            programs = self._native.compile().programs()
            cost = sum(program.seconds_to_optimize for program in programs)
            if spent + watch.time_left() >= _PAYBACK * cost:
                for program in programs:
                    program.optimize()
