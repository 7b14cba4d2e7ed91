"""Testing the promise of ``search_dominance`` on the states that ``check_problem`` has walked."""

from __future__ import annotations

import contextlib
import math
from collections import defaultdict
from collections.abc import Hashable
from operator import le
from typing import Any, NamedTuple

from statesearch._core import LimitReached, Limits, Rules, SearchError, Stats, Watch, brief
from statesearch._engines import ASTAR, LONGEST_PATH, is_above, replay
from statesearch._graphs import least_costs

Moves = list[tuple[float, Hashable]]
"""Each move's cost, and the key at its other end."""

_MOST_PAIRS = 10**6


class _Member(NamedTuple):
    state: Any
    key: Hashable
    measures: tuple[float, ...]


class DominanceCheck:
    """It reports only what the walk proves, so a promise that is kept gives no finding."""

    def __init__(self, rules: Rules) -> None:
        self._plain, self._rules = rules, rules.with_hooks("search_dominance")
        self._groups: dict[Hashable, list[_Member]] = defaultdict(list)
        self._moves: dict[Hashable, Moves] = defaultdict(list)
        self._moves_into: dict[Hashable, Moves] = defaultdict(list)
        self._goals: list[Hashable] = []
        self._explored: set[Hashable] = set()

    def add(self, state: Any, key: Hashable, is_goal: bool, moves: Moves, are_all: bool) -> None:
        """Note a state of the walk, or raise ``ProblemError`` if the hook's result is bad."""
        group, measures = self._rules.dominance(state)
        members = self._groups[group]
        if members and len(members[0].measures) != len(measures):
            raise self._rules.unlike_measures(state, members[0].state)
        members.append(_Member(state, key, measures))
        self._moves[key] += moves
        for cost, child in moves:
            self._moves_into[child].append((cost, key))
        self._goals += [key] * is_goal
        if are_all:
            self._explored.add(key)

    def broken_promise(self, most_states: float) -> tuple[Any, str] | None:
        """A state that shows it, and what to say. Two searches may each find this many states."""
        return self._wrongly_dropped() or self._lost_solution(most_states)

    def _wrongly_dropped(self) -> tuple[Any, str] | None:
        """Look for a state that is nearer to a goal than one that dominates it."""
        if not self._goals or self._rules.is_maximizing:  # Beyond the walk, any gain is possible.
            return None
        so_far = least_costs(self._moves, [self._rules.key(self._rules.starts[0])])
        at_most = least_costs(self._moves_into, self._goals)
        # A goal may lie just past any state whose moves were not seen.
        unexplored = [key for key in so_far if key not in self._explored]
        at_least, pairs = least_costs(self._moves_into, [*self._goals, *unexplored]), 0
        moves = len(so_far)
        for members in self._groups.values():
            members.sort(key=lambda member: -at_least.get(member.key, math.inf))
            for worse in (member for member in members if member.key in at_most):
                for better in members:
                    left = at_least.get(better.key, math.inf)
                    is_further = is_above(left, at_most[worse.key], moves)
                    if not is_further or (pairs := pairs + 1) > _MOST_PAIRS:
                        break
                    is_as_cheap = not is_above(so_far[better.key], so_far[worse.key], moves)
                    if is_as_cheap and all(map(le, better.measures, worse.measures)):
                        return worse.state, _dropped(worse, at_most[worse.key], better, left)
        return None

    def _lost_solution(self, most_states: float) -> tuple[Any, str] | None:
        """Compare A* with the hook and without, which gets further than the walk."""
        with contextlib.suppress(LimitReached, SearchError):
            least, moves = _solve(self._plain, most_states)
            if least == math.inf:
                return None
            cost, its_moves = _solve(self._rules, most_states)
            if is_above(abs(least) + cost - least, abs(least), max(moves, its_moves)):
                sign = -1 if self._rules.is_maximizing else 1
                found = "none" if cost == math.inf else f"one of cost {sign * cost}"
                return self._rules.starts[0], (
                    f"There is a solution of cost {sign * least}, but with search_dominance() the "
                    f"search finds {found}. A state must be able to do all that one which it "
                    "dominates can, as cheaply, and without passing through that one."
                )
        return None


def _dropped(worse: _Member, its_cost: float, better: _Member, cost: float) -> str:
    outlook = "none can be reached" if cost == math.inf else f"one costs at least {cost}"
    return (
        f"search_dominance() lets {brief(better.state)}, with the measures "
        f"{brief(better.measures)}, drop {brief(worse.state)}, with {brief(worse.measures)}. But "
        f"from the second a goal costs only {its_cost}, and from the first {outlook}. Put what "
        "tells them apart in the group or in the measures, where less must be better."
    )


def best_path(rules: Rules, watch: Watch) -> list[Any] | None:
    """The states along the solution that ``solve`` gives by A*, if there is one."""
    return (LONGEST_PATH if rules.is_maximizing else ASTAR).python([rules], watch).run()


def _solve(rules: Rules, most_states: float) -> tuple[float, int]:
    """The cost and the depth of A*'s solution."""
    if (path := best_path(rules, Watch(Limits(max_states=most_states)))) is None:
        return math.inf, 0
    solution = replay(rules, path, Stats(0, 0, 0, 0, "python"))
    return solution.cost, solution.depth
