"""Checking that every run comes to a state in which a predicate holds."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import Any

import attrs

from statesearch._api.lasso import LassoFinder
from statesearch._api.properties import unsteady, until
from statesearch._core import (
    Counterexample,
    Engine,
    LimitReached,
    Predicate,
    Rules,
    Stats,
    Stopped,
    Verified,
    Watch,
)
from statesearch._engines import Exploration, open_path_search, replay

BOUNDS = "max_depth", "max_cost", "max_states"
"""The limits that end one search, and leave the time and the memory for more work."""
_MOST_ROUNDS = 256


def check_eventually(
    name: str, holds: Predicate, rules: Rules, engine: Engine, threads: int, watch: Watch
) -> Verified | Counterexample[Any, Any] | Stopped:
    """Explore as far as the predicate is false, and look there for an end or a loop."""
    cut_short, reason = until(rules, holds), ""
    search: Exploration = open_path_search("explore", cut_short, None, watch, engine, threads)
    with closing(search):
        try:
            search.run()
        except LimitReached as stop:
            if (reason := stop.reason) not in BOUNDS:
                return Stopped(reason, 0, watch.stats(search))
        counts, graph = watch.stats(search), search.graph()

    def check(size: int = 0) -> None:
        watch.check_when_due(counts)
        if size:
            watch.reserve(size)

    starts = graph.ends[0] if graph.ends else 0
    finder = LassoFinder(starts, graph.expanded, graph.offsets, graph.targets, graph.goals, check)
    try:
        if (lasso := finder.find()) is None:
            stats = watch.stats(counts)
            return (
                Stopped(reason, max(len(graph.ends) - 1, 0), stats) if reason else Verified(stats)
            )
        stem, loop = (list(graph.states.at(numbers)) for numbers in lasso)
        states, actions, loop_start = _replay(cut_short, stem, loop, counts, check)
        for state in states:
            check()
            with rules.explaining(state):
                if holds(state):
                    raise unsteady(state)
    except LimitReached as stop:
        return Stopped(stop.reason, 0, watch.stats(counts))
    stats = watch.stats(counts, len(actions))
    return Counterexample(name, tuple(states), tuple(actions), loop_start, stats, "eventually")


def _replay(
    rules: Rules, stem: list[Any], loop: list[Any], stats: Stats, check: Callable[[], None]
) -> tuple[list[Any], list[Any], int | None]:
    """The real states and the actions of a run, and where its loop starts.

    With ``state_key``, one round may end in a mirror image of the state that it began in. So the
    run goes round until a round ends as one began. If none does, the same key has to do.
    """
    way = replay(rules, stem, stats, check)
    states, actions = list(way.states), list(way.actions)
    if not loop:
        return states, actions, None
    for _ in range(_MOST_ROUNDS):
        here = states[-1]
        lap = replay(attrs.evolve(rules, starts=(here,)), [here, *loop], stats, check)
        states += lap.states[1:]
        actions += lap.actions
        for place in range(way.depth, len(actions), len(loop)):
            if rules.state_key is None or _is_same(states[place], states[-1]):
                return states, actions, place
    once = way.depth + len(loop)
    return states[: once + 1], actions[:once], way.depth


def _is_same(state: object, other: object) -> bool:
    try:
        return state is other or bool(state == other)
    except ValueError:  # Arrays have no one answer, and are known by their keys.
        return True
