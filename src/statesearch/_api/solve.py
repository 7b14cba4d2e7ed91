"""``solve``."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from typing import TypeVar

import attrs

from statesearch._api.choice import choose_strategy
from statesearch._api.longest import longest_without_cycles
from statesearch._api.path_search import Result, handing_back_nothing, run_path_search
from statesearch._api.prepare import prepare
from statesearch._core import (
    BARE_PAIRS,
    Engine,
    LimitReached,
    ProblemLike,
    Request,
    Solution,
    Stats,
    Stopped,
    Unsolvable,
    check_goal_test,
)
from statesearch._engines import (
    LONGEST_PATH,
    NOTHING_YET,
    Disk,
    StrategyName,
)

State = TypeVar("State")
Action = TypeVar("Action")


def solve(
    problem: ProblemLike[State, Action],
    *,
    starts: Iterable[State] | None = None,
    max_depth: int | None = None,
    max_states: int | None = None,
    timeout: float | None = None,
    max_memory: int | None = None,
    progress: bool | Callable[[Stats], object] = False,
    engine: Engine | Disk = "auto",
    threads: int | None = None,
    strategy: StrategyName = "auto",
    max_cost: float | None = None,
    weight: float | None = None,
    maximize: bool = False,
) -> Solution[State, Action] | Unsolvable | Stopped:
    """Find a best solution, prove that there is none, or say which limit stopped the search.

    The best has the fewest moves or, with ``step_cost``, the least cost. Breadth-first search gives
    the first shortest one in the order of ``successors``. Each strategy gives the same solution in
    Python and compiled, with any number of threads. Where moves come from a set, it is one that
    Python could give in some order. A :class:`Disk` may give another as short. Only a solution is
    true. An exception in one of the problem's methods reaches the caller as itself, with a note
    that names the state.

    :param problem: A :class:`Problem`, or any object with its three required methods.
    :param starts: Several start states, in place of ``initial_state()``.
    :param max_depth: Look no further than this many moves. Not for a problem with ``step_cost``.
    :param max_states: Find no more than this many distinct states.
    :param timeout: Stop after this many seconds. With ``engine="compiled"`` or a :class:`Disk`,
        making machine code is not counted, here or in ``max_memory``.
    :param max_memory: The bytes that the search may add to the process. With or without it, the
        search stops for this reason before the machine or its container runs out. With a
        :class:`Disk` it is the working size, and no reason to stop.
    :param progress: ``True`` for a bar (extra ``progress``), or a function to give :class:`Stats`
        to about ten times a second and once at the end.
    :param engine: ``"auto"``, which starts in Python and moves to machine code when that will pay,
        with the same result either way; ``"python"``; ``"compiled"`` (extra ``fast``), which runs
        the problem's own methods as machine code or says why it cannot; or a :class:`Disk`, for a
        search too large for memory.
    :param threads: How many threads machine code uses; by default, one for each core that this
        process may use.
    :param strategy: ``"bfs"``; ``"astar"``, which is Dijkstra's search without a ``heuristic``;
        ``"bidirectional"``, which needs ``goal_states`` and either ``predecessors`` or
        ``is_reversible``; ``"idastar"``, whose memory is linear in the depth; ``"anytime"``,
        which finds some solution early and improves it, so that a limit leaves one in
        :attr:`Stopped.best`; ``"greedy"``, best-first by ``heuristic`` alone, and ``"dfs"``,
        depth-first, which both stop at their first solution; or ``"auto"``, which is A* if the
        problem has ``step_cost``, ``heuristic`` or ``search_dominance``, and otherwise
        breadth-first.
    :param max_cost: Look for no solution that costs more than this.
    :param weight: For A*, 1 or more: multiply the estimate by this, and stop at the first solution.
        It costs at most this many times the least. :attr:`Solution.is_best` says what is proved.
    :param maximize: Take ``step_cost`` for a reward of either sign, and find the solution that
        gains most, which may pass other goals. ``-math.inf`` closes a move, and ``heuristic`` must
        never be below what can still be gained. See :doc:`/values`.
    :raises ProblemError: The problem breaks the contract of :class:`Problem`.
    :raises CompileError: ``engine="compiled"`` cannot give Python's answer, or lacks the strategy.
    :raises SearchError: A :class:`Disk` cannot use its folder, or lacks the strategy. With
        ``maximize``, a goal can be reached from a cycle that gains.
    :raises ValueError: A limit or another argument makes no sense.
    :raises KeyboardInterrupt: Ctrl-C. From an anytime search, or with ``maximize``, the
        exception has ``best``, ``lower_bound`` and ``upper_bound``, as a :class:`Stopped` would.

    >>> from statesearch import Problem, solve
    >>> def moves(n):
    ...     return [("add 3", n + 3), ("double", n * 2)]
    >>> solve(Problem.from_functions(1, moves, lambda n: n == 11)).unwrap().actions
    ('add 3', 'double', 'add 3')
    >>> stopped = solve(Problem.from_functions(1, moves, lambda n: n == 9), max_depth=5)
    >>> stopped.reason, stopped.lower_bound
    ('max_depth', 6)
    """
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
    chosen, rules = choose_strategy(request, strategy, weight, maximize)
    with handing_back_nothing(chosen, rules), request.watching() as watch:
        watch.sign = -1 if maximize else 1
        result: Result | None = prepare(request, watch)
        if isinstance(result, Stopped):
            return attrs.evolve(result, lower_bound=rules.least_cost)
        if chosen is LONGEST_PATH:
            assert isinstance(engine, str)
            result = longest_without_cycles(rules, watch, engine, request.threads)
        try:
            forward, *others = chosen.sides(rules, watch)
        except LimitReached as stop:
            result = Stopped(stop.reason, rules.least_cost, watch.stats(NOTHING_YET))
        if result is None:
            sides = [forward.pruned(), *others]
            result = run_path_search(chosen, rules, sides, watch, engine, request.threads)
        watch.report(result.stats)
    if isinstance(result, Unsolvable):
        check_goal_test(rules.is_goal)
    if isinstance(result, Unsolvable) and rules.seems_to_give_bare_pairs():
        warnings.warn(f"No solution was found, but {BARE_PAIRS}", stacklevel=2)
    return result
