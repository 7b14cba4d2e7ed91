"""Telling the problem that a table was made for from any other.

The fingerprint is best taken before the search, which may fill memos, and after which the caller
may change the problem. Few tables are saved, so that is done only while it stays cheap.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Sequence
from time import thread_time
from typing import Any

import attrs

from statesearch._core import Rules, Watch, has_hook
from statesearch._engines.disk import classes_in
from statesearch._engines.search import code_key
from statesearch._inspect import Fingerprint, take_fingerprint

_FIRST_ALLOWANCE = 0.3
"""The seconds that all the searches of one piece of code may spend on fingerprints."""
_SHARE = 0.1
"""They earn this share of their own time."""
_LEAST_MEMORY = 2**27  # Reading source takes some megabytes.
_ABSENT = ""


@attrs.frozen
class Identity:
    """For each part of a problem that a table depends on, the digests that it may have."""

    parts: dict[str, list[str]]
    unseen: list[str]
    """What could not be seen into."""

    def differences(self, rules: Rules, fingerprint: Fingerprint) -> list[str]:
        """The names of the parts in which this problem is another."""
        theirs = _identity(rules, fingerprint).parts
        changed = [
            name
            for name in sorted({*self.parts, *theirs} - fingerprint.tallies)
            if {*self.parts.get(name, [_ABSENT])}.isdisjoint(theirs.get(name, [_ABSENT]))
        ]
        # A part that only one of them has is mostly the result of another change.
        return [name for name in changed if name in self.parts and name in theirs] or changed


@attrs.define
class _History:
    """What this process has learnt from its tables of one piece of code."""

    allowance: float = _FIRST_ALLOWANCE
    at_first: dict[tuple[str, str], str] = attrs.Factory(dict)
    """For a part and a digest that searches left it with, its digest before any of them."""


@functools.lru_cache(maxsize=256)
def _history_of(code: Hashable) -> _History:
    return _History()


def _history(rules: Rules) -> _History:
    return _history_of(code_key([attrs.evolve(rules, is_goal=None)]))


class _TooDear(Exception):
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


def _reached(fingerprint: Fingerprint) -> dict[str, str]:
    return {x: digest for x, digest in fingerprint.parts.items() if x not in fingerprint.unreached}


def _identity(rules: Rules, *fingerprints: Fingerprint) -> Identity:
    at_first, digests = _history(rules).at_first, list(map(_reached, fingerprints))
    parts = {}
    for name in sorted(set().union(*digests)):
        seen = {each.get(name, _ABSENT) for each in digests}
        parts[name] = sorted(seen | {at_first.get((name, digest), digest) for digest in seen})
    return Identity(parts, fingerprints[0].unseen)


def identity_now(rules: Rules, is_backward: bool) -> Identity:
    """The identity of the problem as it stands, whatever that costs."""
    return _identity(rules, fingerprint_of(rules.problem, is_backward, rules.starts))


class Witness:
    """Looks at a problem before its search and after it, if there is time to."""

    def __init__(self, rules: Rules, is_backward: bool, watch: Watch) -> None:
        self._rules, self._is_backward, self._history = rules, is_backward, _history(rules)
        has_room = watch.limits.max_memory >= _LEAST_MEMORY
        self._most_seconds = _SHARE * watch.time_left() if has_room else 0
        self._before = self._look()

    def _look(self) -> Fingerprint | None:
        history, began = self._history, thread_time()
        if (seconds := min(history.allowance, self._most_seconds)) <= 0:
            return None

        def tick() -> None:
            if thread_time() > began + seconds:
                raise _TooDear

        try:
            return fingerprint_of(self._rules.problem, self._is_backward, self._rules.starts, tick)
        except Exception:  # Saving tries again, and reports whatever is wrong.
            return None
        finally:
            history.allowance -= thread_time() - began

    def identity(self, seconds: float) -> Identity | None:
        """The identity, after a search that took this long."""
        history, before = self._history, self._before
        history.allowance += _SHARE * seconds
        if before is None:
            return None
        after = self._look() or before
        for name, digest in after.parts.items():
            if digest != (earlier := before.parts.get(name, _ABSENT)):
                history.at_first[name, digest] = history.at_first.get((name, earlier), earlier)
        return _identity(self._rules, before, after)
