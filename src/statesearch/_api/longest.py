"""``maximize=True`` where nothing prunes the search, as one pass of ``evaluate``.

All states must be seen then. If they have no cycle, this takes each move twice, whereas A* may find
a better way to a state once for every move before it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

import attrs

from statesearch._api.evaluate import run_evaluation
from statesearch._api.path_search import Result
from statesearch._core import (
    Engine,
    LimitReached,
    Rules,
    Solution,
    Stopped,
    Unsolvable,
    Watch,
    unchecked,
)
from statesearch._engines import HasCycle

_Best = tuple[float | None, int]
"""The least cost from a state to a goal, if any, and the place of a move that begins that way."""
_Move = tuple[float, Any, _Best]
"""A cost, the state that the move leads to, and the best from there."""


def longest_without_cycles(
    rules: Rules, watch: Watch, engine: Engine, threads: int
) -> Result | None:
    """The result, unless the problem has a hook that prunes, or a cycle."""
    if rules.hook("heuristic") or rules.search_dominance:
        return None
    assert rules.is_goal is not None
    pruned = rules.pruned()
    given = pruned.successors, rules.step_cost, unchecked(rules.is_goal)
    priced = Rules(
        rules.problem,
        rules.starts,
        _priced(pruned),
        None,
        rules.state_key,
        mover=pruned.mover,
        made_of=tuple(zip((pruned.mover, "step_cost", "is_goal"), given, strict=True)),
        value=_least_cost(rules.is_goal),
    )
    try:
        least = run_evaluation(priced, watch, engine, threads)
    except HasCycle:
        return None
    if isinstance(least, Stopped):
        return attrs.evolve(least, lower_bound=-math.inf)
    if not (starts := [start for start in rules.starts if least[start][0] is not None]):
        return Unsolvable(least.stats)
    start = min(starts, key=least.__getitem__)
    try:
        actions, states, cost = _follow(pruned, start, least, watch.check_after_grace(least.stats))
    except LimitReached as stop:
        return Stopped(stop.reason, -math.inf, watch.stats(least.stats), None, 0 - least[start][0])
    stats = attrs.evolve(watch.stats(least.stats, len(actions)), best_cost=cost)
    return Solution(tuple(actions), tuple(states), len(actions), cost, stats)


def _priced(rules: Rules) -> Callable[[Any], Iterable[tuple[float, Any]]]:
    """The open moves, each with its cost for its action."""
    successors, cost_of = rules.successors, rules.cost

    def priced(state: Any) -> Iterator[tuple[float, Any]]:
        for action, child in successors(state):
            if (cost := cost_of(state, action, child)) != math.inf:
                yield cost, child

    return priced


def _least_cost(is_goal: Callable[[Any], object]) -> Callable[[Any, Sequence[_Move]], _Best]:
    def least_cost(state: Any, moves: Sequence[_Move]) -> _Best:
        least: float | None = 0 if is_goal(state) else None
        best = 0
        for place, (cost, _, (later, _)) in enumerate(moves):
            if later is not None and (least is None or cost + later < least):
                least, best = cost + later, place
        return least, best

    return least_cost


def _follow(
    rules: Rules, state: Any, values: Mapping[Any, _Best], check: Callable[[], None]
) -> tuple[list[Any], list[Any], float]:
    """The actions and the states of a best solution from this state, and what it gains."""
    assert rules.is_goal is not None
    actions, states, (least, place) = list[Any](), [state], values[state]
    gain: float = 0
    while True:
        check()
        with rules.explaining(state):
            if least == 0 and rules.is_goal(state):
                return actions, states, gain
            moves = list(rules.open_moves(state))
        # The others come next, since machine code may have had the moves in another order.
        onward = []
        for action, child, cost in moves[place:] + moves[:place]:
            if (later := (value := values[child])[0]) is not None:
                onward.append((cost + later, action, child, cost, value))
                if cost + later == least:
                    break
        _, action, state, cost, (least, place) = min(onward, key=itemgetter(0))
        actions.append(action)
        states.append(state)
        gain -= cost
