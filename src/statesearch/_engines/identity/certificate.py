"""The grounds on which stored work is trusted without a check in full."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from time import thread_time
from typing import Any, Protocol

import attrs

from statesearch._core import LimitReached, Rules, passes_signal_errors
from statesearch._inspect import digest

_MOST_MOVES = 256
_MOST_SECONDS = 0.25


@attrs.frozen
class Certificate:
    """Says that some work is right for one problem, which can be seen whole."""

    digest: str
    """That of the problem's fingerprint."""
    samples: dict[str, str]
    """For states from all through the work, by their exact forms, what the methods gave."""


class _Text(Protocol):
    def exact(self, value: Any) -> str: ...

    def key(self, value: Any) -> str: ...

    def read(self, texts: Iterable[str]) -> Iterator[Any]: ...


class Sampler:
    """Digests what the methods give, as a second line of defence behind the fingerprint."""

    def __init__(self, rules: Rules, text: _Text, tick: Callable[[], None]) -> None:
        self._rules, self._text, self._tick = rules, text, tick
        self.samples: dict[str, str] = {}
        self._seconds = 0.0

    @passes_signal_errors
    def add(self, states: Iterable[Any]) -> None:
        """Sample these states, unless the methods have proved slow. Not all can be stored."""
        for state in states:
            if self._seconds > _MOST_SECONDS:
                return
            began = thread_time()
            with _unless_it_fails():
                exact = self._text.exact(state)
                self.samples[exact] = self._behaviour(exact)
            self._seconds += thread_time() - began

    @passes_signal_errors
    def confirms(self, certificate: Certificate | None, problem_digest: str | None) -> bool:
        """Whether the certificate is this problem's. If so, its samples are taken over."""
        if certificate is None or certificate.digest != problem_digest:
            return False
        with _unless_it_fails():
            if all(self._behaviour(x) == found for x, found in certificate.samples.items()):
                self.samples |= certificate.samples
                return True
        return False

    def _behaviour(self, exact: str) -> str:
        """A digest of the key, the goal test, and the moves' keys and costs, in any order."""
        rules, text, moves = self._rules, self._text, []
        [state] = text.read([exact])
        for action, child in islice(rules.successors(state), _MOST_MOVES):
            self._tick()
            cost = rules.cost(state, action, child)
            moves.append("closed" if cost == math.inf else f"{text.key(rules.key(child))} {cost}")
        own = text.key(rules.key(state)), str(bool(rules.is_goal and rules.is_goal(state)))
        # The first of very many moves may come from a set, in another order each time.
        return digest([*own, *(sorted(moves) if len(moves) < _MOST_MOVES else ())])


@contextmanager
def _unless_it_fails() -> Iterator[None]:
    """A method's exception is for a search to report, if it meets it."""
    try:
        yield
    except LimitReached:
        raise
    except Exception:
        return
