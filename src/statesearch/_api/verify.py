"""``verify``: whether every run keeps some properties, or a run that breaks one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from statesearch._api.prepare import prepare
from statesearch._api.protocols import Plan, Properties, Safety, for_fairness, note_a_run
from statesearch._core import (
    Counterexample,
    Engine,
    Request,
    Space,
    Stats,
    Stopped,
    Verified,
)
from statesearch._engines import Disk, refuse_disk

State = TypeVar("State")
Action = TypeVar("Action")

_ONLY_IN_MEMORY = "eventually", "leads_to", "weak_fairness", "strong_fairness", "coverage"
_ON_DISK = "Disk takes invariants, deadlock, steps, reachable and constraint."


def verify(
    problem: Space[State, Action],
    *,
    invariants: Mapping[str, Callable[[State], object]] = {},
    eventually: Mapping[str, Callable[[State], object]] = {},
    deadlock: bool = False,
    steps: Mapping[str, Callable[[State, Action, State], object]] = {},
    reachable: Mapping[str, Callable[[State], object]] = {},
    leads_to: Mapping[str, tuple[Callable[[State], object], Callable[[State], object]]] = {},
    weak_fairness: Callable[[Action], Hashable] | None = None,
    strong_fairness: Callable[[Action], Hashable] | None = None,
    constraint: Callable[[State], object] | None = None,
    coverage: Callable[[Action], Hashable] | None = None,
    starts: Iterable[State] | None = None,
    max_depth: int | None = None,
    max_states: int | None = None,
    timeout: float | None = None,
    max_memory: int | None = None,
    progress: bool | Callable[[Stats], object] = False,
    engine: Engine | Disk = "auto",
    threads: int | None = None,
    max_cost: float | None = None,
) -> Verified | Counterexample[State, Action] | Stopped:
    """Prove some properties of every run, find a run that breaks one, or say what stopped that.

    Runs take any of ``successors`` that ``step_cost`` does not close, and go on past goals. Only
    :class:`Verified` is true. Invariants, deadlock and steps are checked first, breadth-first, so
    their trace is a shortest one. A predicate takes a state, and must agree on states with the same
    key. The other arguments mean what they do in :func:`census`. No counterexample has fewer moves
    than the ``lower_bound`` of a :class:`Stopped`. See :doc:`/protocols`.

    :param invariants: Named predicates, each to be true in every reachable state.
    :param eventually: Named predicates, each to be true at some point of every fair run.
    :param deadlock: Whether to check that only a goal has no moves.
    :param steps: Named functions of a state, an action and the next state, each to be true of every
        move.
    :param reachable: Named predicates, each to be true in some reachable state.
    :param leads_to: Named pairs of predicates, ``(p, q)``. On every fair run, whenever ``p`` holds,
        ``q`` is to hold then or later.
    :param weak_fairness: Gives an action's group, or ``None``. A fair run takes each group that has
        a move in every state from some point on. With no fairness, every run is fair.
    :param strong_fairness: The same, for each group that has a move again and again.
    :param constraint: Which states to search. Any other is tested, but not counted or expanded.
    :param coverage: Gives an action's label, for :attr:`Verified.coverage`.
    :raises ValueError: There is nothing to check, or an argument makes no sense.
    :raises ProblemError: A predicate gives a generator, a function or a list of bools, or returns
        nothing.
    :raises SearchError: A :class:`Disk` is asked for ``eventually``, ``leads_to``, fairness or
        ``coverage``, or cannot use its folder.

    >>> from statesearch import Problem, verify
    >>> clock = Problem.from_functions(0, lambda n: [("tick", (n + 5) % 12)], lambda n: False)
    >>> bool(verify(clock, invariants={"on the dial": lambda n: n < 12}, deadlock=True))
    True
    >>> print(verify(clock, invariants={"never three": lambda n: n != 3}))
    The invariant 'never three' fails after 3 steps.
    Start         0
    Step 1: tick  0 -> 5
    Step 2: tick  5 -> 10
    Step 3: tick  10 -> 3
    Fails in 3
    """
    asked = Properties.read(
        deadlock,
        invariants=invariants,
        steps=steps,
        constraint=constraint,
        reachable=reachable,
        eventually=eventually,
        leads_to=leads_to,
        weak_fairness=weak_fairness,
        strong_fairness=strong_fairness,
        coverage=coverage,
    )
    if not (asked.has_safety or asked.needs_labels):
        raise ValueError(
            "There is nothing to verify. Give invariants, steps, reachable, eventually, leads_to, "
            "coverage or deadlock=True."
        )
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
    for argument in _ONLY_IN_MEMORY:
        if getattr(asked, argument) not in (None, {}):
            refuse_disk(engine, argument, _ON_DISK)
    with request.watching() as watch:
        if (stopped := prepare(request, watch)) is not None:
            return stopped
        rules = asked.rules_for(request.rules)
        safety = Safety(for_fairness(rules, asked, watch) if asked.is_fair else rules, asked)
        try:
            result = Plan(safety, request, watch).run()
        except Exception as error:
            note_a_run(error, safety, request, watch.time_left())
            raise
        watch.report(result.stats)
    return result
