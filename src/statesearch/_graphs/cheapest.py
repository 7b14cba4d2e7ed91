"""Counting the cheapest solutions, among states whose least costs are known.

A move's *excess* is what it costs beyond the gap between the least costs of its two ends. A
solution's excesses add up to what it costs beyond the cheapest, and only rounding may explain that.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cmp_to_key
from typing import Any, NamedTuple

from statesearch._core import ProblemError, Rules, SearchError, brief
from statesearch._engines import add, gap, is_least_way, is_rounding, is_tie


class Cheapest(NamedTuple):
    """What is known of the cheapest solutions."""

    total: int
    fewest_moves: int
    least: dict[Hashable, float]
    """For the key of each state that lies on one, its least cost from a start."""
    slack: float
    """The greatest excess of a move in one."""


_OLD_TIE_MOVES = 4500
"""It gives the one part in 10**12 by which earlier releases counted, for the pickles they made."""


def cheapest_moves(
    rules: Rules, least: Mapping[Hashable, float], state: Any, slack: float | None
) -> Iterator[tuple[Any, Any, float, Hashable, float]]:
    """The moves that reach a key of ``least`` at that cost: action, state, cost, key and excess.

    No excess is above ``slack``, which is ``None`` if ``least`` has plain sums.
    """
    so_far = least[rules.key(state)]
    for action, child, cost in rules.open_moves(state):
        if (known := least.get(key := rules.key(child))) is None:
            continue
        if type(reached := so_far + cost) is type(known) is int:
            if reached == known:
                yield action, child, cost, key, 0
            continue
        excess = gap(add(so_far, cost), known)
        if slack is None:
            is_near, size = is_tie(reached, known, _OLD_TIE_MOVES), math.inf
        else:
            is_near, size = excess <= slack, known
        if is_near and is_least_way(excess, size, cost, gap(known, so_far)):
            yield action, child, cost, key, excess


def count_cheapest(
    settled: Iterable[tuple[Any, float]], rules: Rules, check: Callable[[], None]
) -> Cheapest:
    """Count the solutions that tie. Where near ties add up to more, the widest are left out."""
    states: dict[Hashable, Any] = {}
    least: dict[Hashable, float] = {}
    for state, cost in settled:
        check()
        states[key := rules.checked_key(state) if rules.state_key else state] = state
        least[key] = cost
    slack = math.inf
    while True:
        found, excess = _count_within(slack, states, least, rules, check)
        if is_rounding(excess, max(found.least.values())):
            return found
        slack = found.slack / 2


def _count_within(
    slack: float,
    states: Mapping[Hashable, Any],
    least: Mapping[Hashable, float],
    rules: Rules,
    check: Callable[[], None],
) -> tuple[Cheapest, float]:
    """Work back from the goals: a state has as many ways as its successors have together.

    It also gives the most by which a solution that it counted is dearer than the cheapest.
    """
    goals: list[Hashable] = []
    earlier: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    excesses: dict[tuple[Hashable, Hashable], float] = {}
    assert rules.is_goal is not None
    state = None
    try:
        for key, state in states.items():
            check()
            if rules.is_goal(state):
                goals.append(key)
                continue
            for *_, later, excess in cheapest_moves(rules, least, state, slack):
                earlier[later].append(key)
                if excess > 0:
                    excesses[key, later] = max(excess, excesses.get((key, later), 0))
    except Exception as error:
        rules.explain(error, state)
        raise
    cost = min((least[goal] for goal in goals), key=cmp_to_key(gap), default=0)  # type: ignore[arg-type]
    dearest = {
        goal: excess
        for goal in goals
        if (excess := gap(least[goal], cost)) <= slack and is_rounding(excess, cost)
    }
    ready, widest = list(dearest), max(dearest.values(), default=0)
    waiting = _moves_toward(ready, earlier, check)
    ways, fewest = dict.fromkeys(ready, 1), dict.fromkeys(ready, 0)
    for later in ready:
        check()
        for key in earlier[later]:
            ways[key] = ways.get(key, 0) + ways[later]
            fewest[key] = min(fewest.get(key, len(states)), fewest[later] + 1)
            if excesses:
                widest = max(widest, excess := excesses.get((key, later), 0))
                dearest[key] = max(dearest.get(key, 0), dearest[later] + excess)
            waiting[key] -= 1
            if not waiting[key]:
                ready.append(key)
    if len(ready) < len(waiting):
        raise SearchError(
            f"There is no end to the cheapest solutions: the state "
            f"{brief(states[_on_a_cycle(waiting, earlier)])} lies on one, and on a cycle of moves "
            "that cost nothing. Give one of those moves a cost above 0, or use solve()."
        )
    if not (starts := [key for key in map(rules.key, rules.starts) if key in ways]):
        raise changed_successors()
    total, depth = sum(ways[key] for key in starts), min(fewest[key] for key in starts)
    return Cheapest(total, depth, {key: least[key] for key in ready}, widest), max(dearest.values())


def changed_successors() -> ProblemError:
    """The error for a solution that the search found and the count does not."""
    return ProblemError(
        "A second call of successors() did not give the same states. check_problem() looks "
        "for the cause."
    )


def _moves_toward(
    goals: list[Hashable], earlier: Mapping[Hashable, list[Hashable]], check: Callable[[], None]
) -> dict[Hashable, int]:
    """For each key that leads to one of the goals, how many of its moves do."""
    counts, found = dict.fromkeys(goals, 0), list(goals)
    for later in found:
        check()
        for key in earlier[later]:
            if key not in counts:
                found.append(key)
            counts[key] = counts.get(key, 0) + 1
    return counts


def _on_a_cycle(
    waiting: Mapping[Hashable, int], earlier: Mapping[Hashable, list[Hashable]]
) -> Hashable:
    """Each key that still waits has a move to another such, so following those leads round."""
    onward = {key: later for later, count in waiting.items() if count for key in earlier[later]}
    key = next(iter(onward))
    while key in onward:
        key = onward.pop(key)
    return key
