"""Looking at a problem as its table is made.

The fingerprint is best taken before the search, which may fill memos, and after which the caller
may change the problem. Few tables are saved, so that is done only while it stays cheap. A table
that was made unobserved is checked in full when it is saved.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Sequence
from time import thread_time
from typing import Any

import attrs

from statesearch._core import Rules, Watch, has_hook, passes_signal_errors
from statesearch._engines.disk import classes_in
from statesearch._engines.identity import Certificate, FingerprintRecorder, Identity
from statesearch._engines.search import code_key
from statesearch._inspect import Fingerprint, take_fingerprint

TABLE = "table"
"""The name of a table's one certificate."""

_FIRST_ALLOWANCE = 0.3
"""The seconds that all the searches of one piece of code may spend on fingerprints."""
_SHARE = 0.1
"""They earn this share of their own time."""
_LEAST_MEMORY = 2**27  # Reading source takes some megabytes.


@attrs.define
class _Budget:
    seconds: float = _FIRST_ALLOWANCE


@functools.lru_cache(maxsize=256)
def _budget(code: Hashable) -> _Budget:
    return _Budget()


class _BudgetExceeded(Exception):
    pass


def fingerprint_of(
    problem: object,
    is_backward: bool,
    starts: Sequence[Any],
    tick: Callable[[], None] = lambda: None,
) -> Fingerprint:
    """All that decides the moves, their costs and which states are one.

    Of the starts it takes only the classes, whose methods the moves may call.
    """
    hooks = "state_key", "step_cost", *["predecessors"] * is_backward
    names = "successors", *(name for name in hooks if has_hook(problem, name))
    methods = {f"the method {name}": getattr(problem, name, None) for name in names}
    classes = sorted(classes_in(starts[:1]), key=lambda cls: cls.__qualname__)
    return take_fingerprint(problem, methods, {"the classes of states": classes}, tick)


def named_parts(recorder: FingerprintRecorder) -> dict[str, list[str]]:
    """A table serves a problem that differs where no code looks, as in its heuristic's data."""
    unreached = recorder.first.unreached | recorder.last.unreached
    return {name: each for name, each in recorder.parts.items() if name not in unreached}


def identity_of(recorder: FingerprintRecorder, samples: dict[str, str]) -> Identity:
    """The identity of a table that is right for the recorded problem."""
    certificate = Certificate(recorder.digest, samples) if recorder.digest else None
    return Identity(named_parts(recorder)).certifying(TABLE, certificate)


class Observer:
    """Looks at a problem before its search and after it, if there is time to."""

    def __init__(self, rules: Rules, is_backward: bool, watch: Watch, has_callback: bool) -> None:
        self._rules, self._is_backward, self._has_callback = rules, is_backward, has_callback
        self._budget = _budget(code_key([attrs.evolve(rules, is_goal=None)]))
        has_room = watch.limits.max_memory >= _LEAST_MEMORY
        self._most_seconds = _SHARE * watch.time_left() if has_room else 0
        self._before = self._look()

    @passes_signal_errors
    def _look(self) -> Fingerprint | None:
        budget, began = self._budget, thread_time()
        if (seconds := min(budget.seconds, self._most_seconds)) <= 0:
            return None

        def tick() -> None:
            if thread_time() > began + seconds:
                raise _BudgetExceeded

        try:
            return fingerprint_of(self._rules.problem, self._is_backward, self._rules.starts, tick)
        except Exception:  # Saving tries again, and reports whatever is wrong.
            return None
        finally:
            budget.seconds -= thread_time() - began

    def identity(self, seconds: float) -> Identity | None:
        """The identity, after a search that took this long."""
        self._budget.seconds += _SHARE * seconds
        before, after = self._before, self._look()
        if (first := before or after) is None:
            return None
        recorder = FingerprintRecorder(first)
        if before and after:
            recorder.after_methods(after, were_alone=not self._has_callback)
        elif self._has_callback:
            recorder.digest = None
        return identity_of(recorder, {})
