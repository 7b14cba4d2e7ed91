"""``maximize=True``: finding the cycles that gain, which A* would go round for ever.

Now and then the search pauses, and the path to its next state is looked through for a loop. A state
on a loop that gains is opened at a cost of ``-inf``. That spreads to all that it leads to, once and
before anything else, so the search either comes to a goal that way or is rid of the loop.

Floats can make a loop seem to gain. From then on, a path must be cheaper by more than that.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import inf
from typing import Any, Protocol

from statesearch._core import Rules, SearchError, Watch, brief, chain_of
from statesearch._engines.search import cheapest_move
from statesearch._engines.ties import is_rounding

_LEAST_WORK, _WORK_A_MOVE = 64, 16
"""Between two looks, and more for each move of the path that was last looked through."""
_ROUNDING_A_MOVE = 2.0**-51


class SignedSearch(Protocol):
    """A* with costs of either sign, which tests for goals as it finds states, and passes them."""

    @property
    def work(self) -> int: ...

    @property
    def best_cost(self) -> float:
        """That of the best solution so far, or else ``inf``."""

    def best_path(self) -> list[Any]:
        """The states along that solution."""

    def next_path(self) -> list[Any]:
        """The states up to the first that is open, unless that costs ``-inf``."""

    def relax(self, pause: float) -> bool:
        """Go on until the work reaches ``pause``. Returns whether the search is over."""

    def open_without_bound(self, state: Any) -> None:
        """Open a state at a cost of ``-inf``."""

    def tolerate(self, rounding: float) -> None:
        """From now on, keep a path unless another is cheaper by more than this."""


class CycleGuard:
    """Runs one search, and offers its solutions to the watch."""

    def __init__(self, rules: Rules, watch: Watch, check: Callable[[], None]) -> None:
        self._rules, self._watch, self._check = rules, watch, check
        self._due = self._interval = _LEAST_WORK
        self._offered, self._rounding = inf, 0.0
        self._cycle: Sequence[Any] = ()

    def advance(self, search: SignedSearch, pause: float) -> bool:
        """As ``relax``, but it raises ``SearchError`` if a cycle that gains leads to a goal."""
        while True:
            is_over = search.relax(min(pause, self._due))
            if not is_over and search.work < self._due:
                return False
            if (cost := search.best_cost) == -inf:
                raise _endless_gain(self._rules, self._cycle)
            if cost < self._offered:
                self._watch.offer(cost, search.best_path())
                self._offered = cost
            if is_over:
                return True
            self._look(search)

    def _look(self, search: SignedSearch) -> None:
        path, self._interval = search.next_path(), self._interval * 5 // 4
        for loop in _loops(self._rules, path, [], self._check):
            if _gains(costs := _costs(self._rules, loop)):
                search.open_without_bound(loop[0])
                # There may be many more, and with waits that grew they would take exponential time.
                self._cycle, self._interval = loop, _LEAST_WORK
                self._due = search.work + _LEAST_WORK
                return
            if any(isinstance(cost, float) for cost in costs):
                size = sum(map(abs, _costs(self._rules, path)))
                self._rounding = max(self._rounding, _ROUNDING_A_MOVE * len(loop) * size)
                search.tolerate(self._rounding)
                break
        self._due = search.work + self._interval + _WORK_A_MOVE * len(path)


def without_loops(rules: Rules, path: list[Any], check: Callable[[], None]) -> list[Any]:
    """A solution's states with its loops cut out, or ``SearchError`` if one of those gains."""
    rest: list[Any] = []
    for loop in _loops(rules, path, rest, check):
        if _gains(_costs(rules, loop)):
            raise _endless_gain(rules, loop)
    return rest


def _loops(
    rules: Rules, path: Sequence[Any], rest: list[Any], check: Callable[[], None]
) -> Iterator[list[Any]]:
    """Each loop, with its first state again at its end. What is left goes into ``rest``."""
    places: dict[Hashable, int] = {}
    for state in path:
        check()
        if (place := places.setdefault(rules.key(state), len(rest))) == len(rest):
            rest.append(state)
            continue
        yield [*rest[place:], state]
        while len(rest) > place + 1:
            rest.pop()
            places.popitem()


def _costs(rules: Rules, path: Sequence[Any]) -> list[float]:
    return [cheapest_move(rules, before, after)[2] for before, after in pairwise(path)]


def _gains(costs: Sequence[float]) -> bool:
    gain = -sum(map(Fraction, costs))
    floats = [abs(cost) for cost in costs if isinstance(cost, float)]
    return not is_rounding(float(gain), sum(floats)) if floats else gain > 0


def _endless_gain(rules: Rules, loop: Sequence[Any]) -> SearchError:
    return SearchError(
        f"No solution gains most: a goal can be reached from the cycle {chain_of(loop)}, which "
        f"gains {brief(-sum(_costs(rules, loop)))} each time round. Put what is used up, such as "
        "the time left or the places seen, into the state."
    )
