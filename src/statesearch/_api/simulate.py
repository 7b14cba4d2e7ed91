"""``simulate``: random walks through a model that is too large to verify."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import closing, suppress
from typing import Any, TypeVar

import attrs

from statesearch._api.prepare import prepare
from statesearch._api.protocols import BrokenStep, Properties, Safety, note_the_run, unmerged
from statesearch._core import (
    CompileError,
    Counterexample,
    Engine,
    LimitReached,
    Request,
    Rules,
    Solution,
    Space,
    StateNote,
    Stats,
    Stopped,
    Watch,
    brief,
    read_limit,
)
from statesearch._engines import Walks, open_in_memory, random_walks, refuse_disk, replay

State = TypeVar("State")
Action = TypeVar("Action")


def simulate(
    problem: Space[State, Action],
    *,
    invariants: Mapping[str, Callable[[State], object]] = {},
    steps: Mapping[str, Callable[[State, Action, State], object]] = {},
    deadlock: bool = False,
    constraint: Callable[[State], object] | None = None,
    walks: int | None = 10_000,
    max_depth: int | None = 1_000,
    seed: int = 0,
    starts: Iterable[State] | None = None,
    max_states: int | None = None,
    timeout: float | None = None,
    max_memory: int | None = None,
    progress: bool | Callable[[Stats], object] = False,
    engine: Engine = "auto",
    threads: int | None = None,
    max_cost: float | None = None,
) -> Counterexample[State, Action] | Stopped:
    """Take random walks from the starts, until one breaks a property.

    It stores no states, and proves nothing: to find nothing is :class:`Stopped`, with the reason
    ``"walks"``. Both results are false, so tell them apart by their classes. A trace has its loops
    cut out, but need not be a shortest one. ``max_states`` and the stats count a state each time
    that it is visited. The other arguments mean what they do in :func:`verify`. See
    :doc:`/protocols`.

    :param walks: How many to take. With ``None``, they go on until another limit.
    :param max_depth: The most moves in a walk.
    :param seed: Any int. It gives the same result on each engine, with any number of threads.
    :raises ValueError: There is nothing to check, or an argument makes no sense.
    :raises SearchError: ``engine`` is a :class:`Disk`.

    >>> from statesearch import Problem, simulate
    >>> drunk = Problem.from_functions(0, lambda n: [("left", n - 1), ("right", n + 1)], bool)
    >>> simulate(drunk, invariants={"on the quay": lambda n: n < 3}).states
    (0, 1, 2, 3)
    >>> simulate(drunk, invariants={"in town": lambda n: n < 900}, walks=10).reason
    'walks'
    """
    engine = refuse_disk(engine, "simulate()", "Its walks take no memory.")
    asked = Properties.read(deadlock, invariants=invariants, steps=steps, constraint=constraint)
    if not asked.has_safety:
        raise ValueError("There is nothing to check. Give invariants, steps or deadlock=True.")
    if not isinstance(seed, numbers.Integral):
        raise ValueError(f"seed must be an int, not {brief(seed)}.")
    plan = Walks.seeded(read_limit("walks", walks, whole=True), int(seed))
    request = Request.read(
        problem,
        goals=deadlock and hasattr(problem, "is_goal"),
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
    with request.watching() as watch:
        if (stopped := prepare(request, watch)) is not None:
            return stopped
        safety = Safety(unmerged(asked.rules_for(request.rules)), asked)
        result = _walk(safety, plan, watch, engine, request.threads)
        watch.report(result.stats)
    return result


def _walk(
    safety: Safety, plan: Walks, watch: Watch, engine: Engine, threads: int
) -> Counterexample[Any, Any] | Stopped:
    rules = safety.for_walks()
    for start in rules.starts[:1]:
        rules.checked_key(start)
    walked = attrs.evolve(rules, state_key=rules.state_key and _no_key)
    with closing(open_in_memory(random_walks(plan), [walked], watch, engine, threads)) as search:
        try:
            with suppress(BrokenStep):
                if search.run() is None:
                    return Stopped("walks", 0, watch.stats(search))
            return safety.counterexample(_latest_walk(plan, rules, watch, watch.stats(search)))
        except LimitReached as stop:
            return Stopped(stop.reason, 0, watch.stats(search))
        except Exception as error:
            if StateNote.on(error) is not None and not isinstance(error, CompileError):
                with suppress(LimitReached):
                    way = _latest_walk(plan, rules, watch, watch.stats(search))
                    note_the_run(error, safety, way)
            raise


def _no_key(state: Any) -> int:
    """Only a trace needs keys, so the problem's own is not compiled."""
    return 0


def _latest_walk(plan: Walks, rules: Rules, watch: Watch, stats: Stats) -> Solution[Any, Any]:
    """Take it again, as far as its goal or its exception, and cut out its loops."""
    states: dict[Hashable, Any] = {}
    check = watch.check_after_grace(stats)

    def visit(state: Any, step: int) -> None:
        check()
        if (key := rules.checked_key(state)) not in states:
            states[key] = state
        while next(reversed(states.values())) is not states[key]:
            states.popitem()

    try:
        plan.take(plan.latest, rules, watch.limits.most_moves, visit)
    except Exception as error:
        if StateNote.on(error) is None:
            raise
    way = replay(rules, list(states.values()), stats, check)
    return attrs.evolve(way, stats=watch.stats(stats, way.depth))
