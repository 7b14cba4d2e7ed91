"""``solve``, and its choice of strategy."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import attrs

from statesearch._api.prepare import prepare
from statesearch._core import (
    BARE_PAIRS,
    ConfiguredEngine,
    Counts,
    Engine,
    LimitReached,
    ProblemLike,
    Request,
    Rules,
    Solution,
    Stats,
    Stopped,
    Unsolvable,
    Watch,
    brief,
    check_goal_test,
)
from statesearch._engines import (
    ANY_MOVES,
    ASTAR,
    BREADTH_FIRST,
    NOTHING_YET,
    STRATEGIES,
    Disk,
    LayerStrategy,
    PathSearch,
    PathStrategy,
    StrategyName,
    is_above,
    is_too_dear,
    open_path_search,
    refuse_disk,
    replay,
)

State = TypeVar("State")
Action = TypeVar("Action")
Result = Solution[Any, Any] | Unsolvable | Stopped
_Strategy = PathStrategy | LayerStrategy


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
        :attr:`Stopped.best`; or ``"auto"``, which is A* if the problem has ``step_cost``,
        ``heuristic`` or ``search_dominance``, and otherwise breadth-first.
    :param max_cost: Look for no solution that costs more than this.
    :raises ProblemError: The problem breaks the contract of :class:`Problem`.
    :raises CompileError: ``engine="compiled"`` cannot give Python's answer, or lacks the strategy.
    :raises SearchError: A :class:`Disk` cannot use its folder, or lacks the strategy.
    :raises ValueError: A limit or another argument makes no sense.
    :raises KeyboardInterrupt: Ctrl-C. From an anytime search the exception has the attributes
        ``best`` and ``lower_bound``, as a :class:`Stopped` would.

    >>> from statesearch import Problem, solve
    >>> def moves(n):
    ...     return [("add 3", n + 3), ("double", n * 2)]
    >>> solve(Problem.from_functions(1, moves, lambda n: n == 11)).unwrap().actions
    ('add 3', 'double', 'add 3')
    >>> stopped = solve(Problem.from_functions(1, moves, lambda n: n == 9), max_depth=5)
    >>> stopped.reason, stopped.lower_bound
    ('max_depth', 6)
    """
    if strategy not in ("auto", *STRATEGIES):
        names = ", ".join(f'"{name}"' for name in ("auto", *STRATEGIES))
        raise ValueError(f"strategy must be one of {names}, not {brief(strategy)}.")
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
    chosen, rules = _choose(strategy, request)
    if max_depth is not None:
        rules.refuse_costs("max_depth", "Use max_cost.")
    if not isinstance(chosen, LayerStrategy) and isinstance(engine, Disk):
        asker = f'strategy="{strategy}"'
        if strategy == "auto":
            asker = f"A*, which a problem with {_hooks_in(rules, chosen)[0]}() gets,"
        refuse_disk(engine, asker, "" if rules.step_cost else 'On Disk, pass strategy="bfs".')
    with _handing_back_nothing(chosen), request.watching() as watch:
        if (stopped := prepare(request, watch)) is not None:
            return stopped
        result: Result
        try:
            forward, *others = chosen.sides(rules, watch)
        except LimitReached as stop:
            result = Stopped(stop.reason, 0, watch.stats(NOTHING_YET))
        else:
            sides = [forward.pruned(), *others]
            result = run_path_search(chosen, rules, sides, watch, engine, request.threads)
        watch.report(result.stats)
    if isinstance(result, Unsolvable):
        check_goal_test(rules.is_goal)
    if isinstance(result, Unsolvable) and rules.seems_to_give_bare_pairs():
        warnings.warn(f"No solution was found, but {BARE_PAIRS}", stacklevel=2)
    return result


def _choose(name: str, request: Request) -> tuple[_Strategy, Rules]:
    """The strategy, and the rules with the hooks that it uses."""
    strategy = ASTAR if name == "auto" else STRATEGIES[name]
    if "step_cost" not in strategy.hooks:
        remedy = 'Use strategy="astar" for the cheapest solution.'
        request.rules.refuse_costs(f'strategy="{name}"', remedy)
    rules = request.rules.with_hooks(*strategy.hooks)
    return BREADTH_FIRST if name == "auto" and not _hooks_in(rules, strategy) else strategy, rules


def _hooks_in(rules: Rules, strategy: _Strategy) -> list[str]:
    return [name for name in strategy.hooks if getattr(rules, name)]


def run_path_search(
    strategy: _Strategy,
    rules: Rules,
    sides: list[Rules],
    watch: Watch,
    engine: Engine | ConfiguredEngine,
    threads: int,
) -> Result:
    """Search these sides, which may have fewer moves than the solution's ``rules``."""
    with closing(open_path_search(strategy, sides, watch, engine, threads)) as search:
        try:
            if (path := search.run()) is None:
                return Unsolvable(watch.stats(search))
            solution, bound = _solution(rules, path, watch, search), search.lower_bound
            if strategy.has_incumbent:
                stats = attrs.evolve(solution.stats, best_cost=solution.cost)
                solution = attrs.evolve(solution, stats=stats)
        except LimitReached as stop:
            return _stopped(stop.reason, rules, watch, search)
        except KeyboardInterrupt as interrupt:
            if strategy.has_incumbent:
                _hand_back(_stopped("", rules, watch, search), interrupt)
            raise
    if is_too_dear(solution, watch.limits.reach):
        return Stopped(watch.limits.out_of_reach().reason, solution.cost, solution.stats)
    # The bound is at least the cost plus the estimate of each state on the way.
    if rules.heuristic and bound > solution.cost and (doubt := _overestimate(rules, solution)):
        warnings.warn(doubt, stacklevel=3)
    return solution


def _stopped(reason: str, rules: Rules, watch: Watch, search: PathSearch) -> Stopped:
    bound, best = search.lower_bound, None
    if rules.step_cost is None:  # A solution has a whole number of moves.
        bound = math.floor(bound) + is_above(bound, math.floor(bound), ANY_MOVES)
    stats = watch.stats(search)
    if watch.incumbent is not None:
        best = replay(rules, watch.incumbent[1], stats)
        stats, bound = attrs.evolve(stats, best_cost=best.cost), min(bound, best.cost)
        best = attrs.evolve(best, stats=attrs.evolve(stats, depth=best.depth))
    return Stopped(reason, bound, stats, best)


def _hand_back(stopped: Stopped, interrupt: KeyboardInterrupt) -> None:
    """Ctrl-C must end the program, so what was found goes with the exception."""
    vars(interrupt).update(best=stopped.best, lower_bound=stopped.lower_bound)
    if stopped.best is not None:
        interrupt.add_note(
            f"This exception's best is a solution of cost {stopped.best.cost}. None costs less "
            f"than its lower_bound, {stopped.lower_bound}."
        )


@contextmanager
def _handing_back_nothing(strategy: _Strategy) -> Iterator[None]:
    """Ctrl-C may also come before the search begins, such as while it is compiled."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if strategy.has_incumbent and not hasattr(interrupt, "best"):
            vars(interrupt).update(best=None, lower_bound=0)
        raise


def _solution(rules: Rules, path: list[Any], watch: Watch, search: Counts) -> Solution[Any, Any]:
    """The solution along ``path``, which is replayed within the limits."""
    solution = replay(rules, path, watch.stats(search), watch.check_after_grace(search))
    return attrs.evolve(solution, stats=watch.stats(search, solution.depth))


def _overestimate(rules: Rules, solution: Solution[Any, Any]) -> str | None:
    """What to say if the heuristic is too high for a state of the solution."""
    left: float = 0
    for place in reversed(range(len(solution.states))):
        state = solution.states[place]
        if place < solution.depth:
            left += rules.cost(state, solution.actions[place], solution.states[place + 1])
        # An estimate may be the difference of numbers as large as the whole cost.
        if is_above(solution.cost - left + rules.estimate(state), solution.cost, solution.depth):
            return (
                f"heuristic() gives {rules.estimate(state)} for {brief(state)}, from which a "
                f"goal costs only {left}. So this solution may not be the best."
            )
    return None
