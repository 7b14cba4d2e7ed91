"""``layers``: the reachable states, a depth at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import TypeVar

from statesearch._api.prepare import prepare_or_raise
from statesearch._core import (
    Engine,
    Layer,
    LimitReached,
    Request,
    Space,
    Watch,
    counted_states,
)
from statesearch._engines import LAYERS, Disk, ReversibilityChecks, Search, open_search

State = TypeVar("State")


def layers(
    problem: Space[State, object],
    *,
    starts: Iterable[State] | None = None,
    engine: Engine | Disk = "auto",
    threads: int | None = None,
) -> Iterator[Layer[State]]:
    """The reachable states, a :class:`Layer` at a time from depth 0.

    A layer is worked out only when it is asked for, so the space may be endless. Goals, costs and
    the heuristic are ignored. With ``is_reversible``, only the last layers are kept in memory.
    The arguments mean what they do in :func:`solve`. A :class:`Disk` keeps every layer in its
    folder, from which iterating over one reads it.

    :raises MemoryError: The next layer would exhaust the machine or its container.
    :raises ProblemError: The problem breaks the contract, as by a false ``is_reversible``.

    >>> from statesearch import Problem, layers
    >>> def turns(n):
    ...     return [("+", (n + 1) % 5), ("-", (n - 1) % 5)]
    >>> [sorted(layer) for layer in layers(Problem.from_functions(0, turns, bool))]
    [[0], [1, 4], [2, 3]]
    """
    request = Request.read(problem, goals=False, starts=starts, engine=engine, threads=threads)
    rules, watch = request.rules.forgetting(), Watch(request.limits)
    prepare_or_raise(request, watch)
    search = open_search(rules, watch, engine, request.threads, LAYERS)
    return _layers(search, ReversibilityChecks(search, rules, watch))


def _layers(search: Search, checks: ReversibilityChecks) -> Iterator[Layer[State]]:
    with closing(search):
        while True:
            depth = len(search.sizes)
            try:
                checks.grow(depth)
            except LimitReached:
                raise MemoryError(
                    f"There is no memory left for the layer at depth {depth}, after "
                    f"{counted_states(search.states)}."
                ) from None
            if search.exhausted:
                return
            yield Layer(depth, search.last_layer())
