"""``census``: how many states lie at each depth."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, TypeVar

from statesearch._api.prepare import prepare
from statesearch._core import (
    Census,
    Engine,
    LimitReached,
    Request,
    Rules,
    Space,
    Stats,
    Watch,
)
from statesearch._engines import Disk, ReversibilityChecks, Search, open_search

State = TypeVar("State")

_FARTHEST = 1000


def census(
    problem: Space[State, object],
    *,
    starts: Iterable[State] | None = None,
    max_depth: int | None = None,
    max_states: int | None = None,
    timeout: float | None = None,
    max_memory: int | None = None,
    progress: bool | Callable[[Stats], object] = False,
    engine: Engine | Disk = "auto",
    threads: int | None = None,
    max_cost: float | None = None,
) -> Census[State]:
    """Count the reachable states at each depth.

    Goals, costs and the heuristic are ignored. With ``is_reversible``, only the last layers are
    kept. The arguments mean what they do in :func:`solve`. ``max_depth=d`` counts depths 0 to
    ``d``, and so does ``max_cost=d``, since here every move counts 1.

    :raises ProblemError: The problem breaks the contract, as by a false ``is_reversible``.

    >>> from statesearch import Problem, census
    >>> def flips(n):
    ...     return [(switch, n ^ 1 << switch) for switch in range(4)]
    >>> count = census(Problem.from_functions(0, flips, bool))
    >>> count.sizes, count.farthest, count.complete
    ((1, 4, 6, 4, 1), (15,), True)
    """
    request = Request.read(
        problem,
        goals=False,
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
    rules = request.rules.forgetting()
    with request.watching() as watch:
        if (stopped := prepare(request, watch)) is not None:
            return Census((), 0, (), False, stopped.reason, stopped.stats)
        with closing(open_search(rules, watch, engine, request.threads)) as search:
            return _count(search, rules, watch)


def _count(search: Search, rules: Rules, watch: Watch) -> Census[Any]:
    checks, limits, reason = ReversibilityChecks(search, rules, watch), watch.limits, None
    try:
        while not search.exhausted:
            if len(search.sizes) > limits.most_moves:
                raise limits.out_of_reach()
            checks.grow(limits.most_moves)
    except LimitReached as stop:
        reason = stop.reason
    sizes, farthest = tuple(search.sizes), tuple(search.last_layer(_FARTHEST))
    watch.report(stats := watch.stats(search))
    return Census(sizes, sum(sizes), farthest, reason is None, reason, stats)
