"""``verify``: whether every run keeps some properties, or a run that breaks one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from statesearch._api.path_search import run_path_search
from statesearch._api.prepare import prepare
from statesearch._api.properties import Safety, read_predicates, without_closed_moves
from statesearch._core import (
    Counterexample,
    Engine,
    Request,
    Space,
    Stats,
    Stopped,
    Unsolvable,
    Verified,
    Watch,
    brief,
)
from statesearch._engines import BREADTH_FIRST, Disk, refuse_disk
from statesearch._graphs import BOUNDS, check_eventually

State = TypeVar("State")
Action = TypeVar("Action")
Result = Verified | Counterexample[Any, Any] | Stopped


def verify(
    problem: Space[State, Action],
    *,
    invariants: Mapping[str, Callable[[State], object]] = {},
    eventually: Mapping[str, Callable[[State], object]] = {},
    deadlock: bool = False,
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
    :class:`Verified` is true. Invariants and deadlock are checked first, in one breadth-first
    search, so their trace is a shortest one. A predicate takes a state, and must agree on states
    with the same key. The other arguments mean what they do in :func:`census`. No counterexample
    has fewer moves than the ``lower_bound`` of a :class:`Stopped`. See :doc:`/protocols`.

    :param invariants: Named predicates, each to be true in every reachable state.
    :param eventually: Named predicates, each to be true at some point of every run. No fairness is
        assumed: a run may put off a move for ever.
    :param deadlock: Whether to check that only a goal has no moves.
    :raises ValueError: There is nothing to check, or an argument makes no sense.
    :raises ProblemError: A predicate gives a generator, a function or a list of bools, or returns
        nothing.
    :raises SearchError: A :class:`Disk` is asked for ``eventually``, or cannot use its folder.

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
    always = read_predicates("invariants", invariants)
    sometime = read_predicates("eventually", eventually)
    if deadlock not in (True, False):
        raise ValueError(f"deadlock must be True or False, not {brief(deadlock)}.")
    if not (always or sometime or deadlock):
        raise ValueError(
            "There is nothing to verify. Give invariants, eventually or deadlock=True."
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
    rules, checks = without_closed_moves(request.rules), list[Callable[[Watch], Result]]()
    if always or deadlock:
        checks.append(partial(_check_safety, Safety(rules, always, deadlock), request))
    for name, holds in sometime.items():
        in_memory = refuse_disk(engine, "eventually", "Invariants and deadlock run on Disk.")
        checks.append(partial(check_eventually, name, holds, rules, in_memory, request.threads))
    with request.watching() as watch:
        if (stopped := prepare(request, watch)) is not None:
            return stopped
        result = _check_in_turn(checks, watch)
        watch.report(result.stats)
    return result


def _check_in_turn(checks: list[Callable[[Watch], Result]], watch: Watch) -> Result:
    """The first counterexample, or else a stop. Otherwise the counts are the largest search's."""
    results: list[Verified | Stopped] = []
    for check in checks:
        if isinstance(result := check(watch), Counterexample):
            return result
        results.append(result)
        if isinstance(result, Stopped) and result.reason not in BOUNDS:
            break
    stats = watch.stats(max((each.stats for each in results), key=lambda x: x.states))
    if stops := [each for each in results if isinstance(each, Stopped)]:
        bound = min(stop.lower_bound for stop in stops) if len(results) == len(checks) else 0
        return Stopped(stops[-1].reason, bound, stats)
    return Verified(stats)


def _check_safety(safety: Safety, request: Request, watch: Watch) -> Result:
    rules = safety.as_goal()
    found = run_path_search(BREADTH_FIRST, rules, [rules], watch, request.engine, request.threads)
    if isinstance(found, Unsolvable):
        return Verified(found.stats)
    if isinstance(found, Stopped):
        return found
    if (name := safety.broken_invariant(found.states[-1])) is None:
        return Counterexample(
            "deadlock", found.states, found.actions, None, found.stats, "deadlock"
        )
    return Counterexample(name, found.states, found.actions, None, found.stats, "invariant")
