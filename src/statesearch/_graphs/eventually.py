"""Checking that every run comes to a state in which a predicate holds."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing
from typing import Any

import attrs

from statesearch._core import (
    Counterexample,
    Engine,
    LimitReached,
    Predicate,
    ProblemError,
    Rules,
    Stats,
    Stopped,
    Verified,
    Watch,
    brief,
)
from statesearch._engines import EXPLORE, open_in_memory, replay
from statesearch._graphs.lasso import LassoFinder

_Moves = Callable[[Any], Iterable[tuple[Any, Any]]]
_Key = Callable[[Any], Hashable]

BOUNDS = "max_depth", "max_cost", "max_states"
"""The limits that end one search, and leave the time and the memory for more work."""
_MOST_ROUNDS = 256


def check_eventually(
    name: str, holds: Predicate, rules: Rules, engine: Engine, threads: int, watch: Watch
) -> Verified | Counterexample[Any, Any] | Stopped:
    """Explore as far as the predicate is false, and look there for an end or a loop."""
    cut_short, reason = _until(rules, holds), ""
    with closing(open_in_memory(EXPLORE, [cut_short], watch, engine, threads)) as search:
        try:
            search.run()
        except LimitReached as stop:
            if (reason := stop.reason) not in BOUNDS:
                return Stopped(reason, 0, watch.stats(search))
        counts, graph = watch.stats(search), search.graph()
    check = watch.checker(counts)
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


def _until(rules: Rules, holds: Predicate) -> Rules:
    """The rules whose runs end, at a goal, as soon as the predicate holds."""
    made_of = *rules.made_of, ("the method successors", rules.successors)
    moves = _moves_until(rules.successors, holds)
    key = rules.state_key and _key_with(holds, rules.state_key)
    return attrs.evolve(rules, successors=moves, is_goal=holds, state_key=key, made_of=made_of)


def unsteady(state: Any) -> ProblemError:
    """The error for a counterexample that is none when it is replayed."""
    return ProblemError(
        f"A property failed during the search, but not on the way to {brief(state)} when that was "
        "replayed. A predicate must give the same answer each time, and for all the states with "
        "the same state_key()."
    )


def _moves_until(successors: _Moves, holds: Predicate) -> _Moves:
    def moves_until(state: Any) -> Iterator[tuple[Any, Any]]:
        if not holds(state):
            yield from successors(state)

    return moves_until


def _key_with(holds: Predicate, state_key: _Key) -> _Key:
    """A key that only merges states on which the predicate agrees."""

    def key(state: Any) -> Hashable:
        return state_key(state), holds(state)

    return key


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
