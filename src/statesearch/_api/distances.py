"""``distances``."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TypeVar

import attrs

from statesearch._api.prepare import prepare
from statesearch._core import Engine, LimitReached, Request, Space, Stats
from statesearch._engines import (
    Distances,
    Observer,
    Origin,
    backward_rules,
    kept,
    open_exhaustive,
    refuse_disk,
)

State = TypeVar("State")
Action = TypeVar("Action")


def distances(
    problem: Space[State, Action],
    backward: bool = False,
    *,
    starts: Iterable[State] | None = None,
    max_depth: int | None = None,
    max_states: int | None = None,
    timeout: float | None = None,
    max_memory: int | None = None,
    progress: bool | Callable[[Stats], object] = False,
    engine: Engine = "auto",
    threads: int | None = None,
    max_cost: float | None = None,
) -> Distances[State, Action]:
    """The least cost from the start to every reachable state, as a :class:`Distances`.

    It uses ``step_cost``, so a state that only closed moves lead to is absent. It ignores the
    heuristic. On the compiled engine the states stay packed until they are asked for. The other
    arguments mean what they do in :func:`solve`.

    :param backward: Give each state's least cost to a goal instead. This needs ``predecessors`` or
        ``is_reversible``, and ``goal_states``.
    :param starts: Where the search begins, in place of ``initial_state()``. Backward, they stand in
        place of ``goal_states()``, and must be goals.

    >>> from statesearch import Problem, distances
    >>> def moves(n):
    ...     return [("add 3", (n + 3) % 10), ("double", n * 2 % 10)]
    >>> table = distances(Problem.from_functions(1, moves, bool))
    >>> len(table), table[7], max(table.values())
    (10, 2, 4)
    >>> table.path(7).actions
    ('add 3', 'add 3')
    """
    engine = refuse_disk(engine, "distances()")
    if not isinstance(backward, bool):
        raise ValueError(f"backward must be True or False, not {backward!r}.")
    request = Request.read(
        problem,
        goals=backward,
        starts=starts,
        engine=engine,
        threads=threads,
        progress=progress,
        max_depth=max_depth,
        max_states=max_states,
        timeout=timeout,
        max_memory=max_memory,
        max_cost=max_cost,
    )
    rules = request.rules.with_hooks("step_cost")
    if max_depth is not None:
        rules.refuse_costs("max_depth", "Use max_cost.")
    with request.watching() as watch:
        searched, reason = rules, None
        stopped = prepare(request, watch)
        observer = Observer(rules, backward, watch, callable(progress))
        if stopped is not None:
            searched, reason = attrs.evolve(rules, starts=()), stopped.reason
        elif backward:
            goals = None if starts is None else rules.starts
            try:
                searched = backward_rules(rules, "distances(backward=True)", watch, goals)
            except LimitReached as stop:
                searched, reason = attrs.evolve(rules, starts=()), stop.reason
        origin = Origin(
            problem, backward, searched.starts, starts is not None, engine, request.threads
        )
        origin.rules = rules
        origin.reach = watch.limits.reach if watch.limits.reach < math.inf else None
        with closing(open_exhaustive(searched, watch, engine, request.threads)) as search:
            try:
                search.run()
            except LimitReached as stop:
                reason = stop.reason
            counts = watch.stats(search)
            table, identity = kept(search, origin, reason, watch), observer.identity(counts.seconds)
            watch.report(stats := watch.stats(counts))
            return Distances(table, origin, identity, reason, stats)
