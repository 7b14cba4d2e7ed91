"""Counting the cheapest solutions, among states whose least costs are known."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from statesearch._core import ProblemError, Rules, SearchError, brief
from statesearch._engines import is_tie


class Cheapest(NamedTuple):
    """What is known of the cheapest solutions."""

    total: int
    fewest_moves: int
    cost: float
    least: dict[Hashable, float]
    """For the key of each state that lies on one, its least cost from a start."""


def cheapest_moves(
    rules: Rules, least: Mapping[Hashable, float], state: Any
) -> Iterator[tuple[Any, Any, float, Hashable]]:
    """The moves that reach a key of ``least`` at that cost: action, state, cost and key."""
    so_far = least[rules.key(state)]
    for action, child, cost in rules.open_moves(state):
        if (known := least.get(key := rules.key(child))) is None:
            continue
        # Rounding must not make a move free that costs very little.
        if so_far + cost == known or (
            is_tie(so_far + cost, known) and (so_far < known or not cost)
        ):
            yield action, child, cost, key


def count_cheapest(
    settled: Iterable[tuple[Any, float]], rules: Rules, check: Callable[[], None]
) -> Cheapest:
    """Work back from the goals: a state has as many ways as its successors have together."""
    states: dict[Hashable, Any] = {}
    least: dict[Hashable, float] = {}
    goals: list[Hashable] = []
    earlier: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    assert rules.is_goal is not None
    state = None
    try:
        for state, cost in settled:
            check()
            states[key := rules.key(state)], least[key] = state, cost
        for key, state in states.items():
            check()
            if rules.is_goal(state):
                goals.append(key)
            else:
                for *_, later in cheapest_moves(rules, least, state):
                    earlier[later].append(key)
    except Exception as error:
        rules.explain(error, state)
        raise
    cost = min((least[goal] for goal in goals), default=0)
    ready = [goal for goal in goals if is_tie(least[goal], cost)]
    waiting = _moves_toward(ready, earlier, check)
    ways, fewest = dict.fromkeys(ready, 1), dict.fromkeys(ready, 0)
    for later in ready:
        check()
        for key in earlier[later]:
            ways[key] = ways.get(key, 0) + ways[later]
            fewest[key] = min(fewest.get(key, len(states)), fewest[later] + 1)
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
    return Cheapest(total, depth, cost, {key: least[key] for key in ready})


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
