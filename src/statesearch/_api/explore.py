"""``explore``: every reachable state, and every move between them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import TypeVar

from statesearch._api.prepare import prepare
from statesearch._api.state_graph import StateGraph
from statesearch._core import Engine, LimitReached, ProblemLike, Request, Stats
from statesearch._engines import EXPLORE, Graph, open_in_memory, refuse_disk

State = TypeVar("State")
Action = TypeVar("Action")


def explore(
    problem: ProblemLike[State, Action],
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
) -> StateGraph[State, Action]:
    """The :class:`StateGraph` of all that can be reached, past goals too.

    It follows all of ``successors``, but for moves that ``step_cost`` closes, and ignores the
    heuristic. The arguments mean what they do in :func:`census`, so ``max_depth`` and ``max_cost``
    both count moves.

    :raises SearchError: ``engine`` is a :class:`Disk`.

    >>> from statesearch import Problem, explore
    >>> def moves(n):
    ...     return [(f"take {k}", n - k) for k in (3, 4) if k <= n]
    >>> graph = explore(Problem.from_functions(8, moves, lambda n: n == 0))
    >>> list(graph), graph.edge_count
    ([8, 5, 4, 2, 1, 0], 6)
    >>> dict(graph.to_goal), list(graph.dead_ends)
    ({8: 2, 4: 1, 0: 0}, [5, 2, 1])
    """
    engine = refuse_disk(engine, "explore()")
    request = Request.read(
        problem,
        goals=True,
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
    rules, reason = request.rules.with_hooks(*EXPLORE.hooks), None
    with request.watching() as watch:
        if (stopped := prepare(request, watch)) is not None:
            return StateGraph(Graph.empty(), rules, stopped.reason, stopped.stats)
        with closing(open_in_memory(EXPLORE, [rules], watch, engine, request.threads)) as search:
            try:
                search.run()
            except LimitReached as stop:
                reason = stop.reason
            counts, graph = watch.stats(search), search.graph()
        watch.report(stats := watch.stats(counts, max(len(graph.ends) - 1, 0)))
        return StateGraph(graph, rules, reason, stats)
