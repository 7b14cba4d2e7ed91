"""Running a search for one solution, and making a result of what it ends with."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import attrs

from statesearch._core import (
    ConfiguredEngine,
    Counts,
    Engine,
    LimitReached,
    Rules,
    Solution,
    Stats,
    Stopped,
    Unsolvable,
    Watch,
    brief,
)
from statesearch._engines import (
    ANY_MOVES,
    LayerStrategy,
    PathSearch,
    PathStrategy,
    is_above,
    is_too_dear,
    open_path_search,
    replay,
    without_loops,
)

Result = Solution[Any, Any] | Unsolvable | Stopped
AnyStrategy = PathStrategy | LayerStrategy


def run_path_search(
    strategy: AnyStrategy,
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
    if sides[0].weights:
        solution = attrs.evolve(solution, is_best=not is_above(solution.cost, bound))
    elif is_too_dear(solution, watch.limits.reach):
        return Stopped(watch.limits.out_of_reach().reason, solution.cost, solution.stats)
    # The bound is at least the cost plus the estimate of each state on the way.
    is_doubtful = rules.heuristic and (bound > solution.cost or rules.is_maximizing)
    if is_doubtful and (doubt := _doubt(rules, solution)):
        warnings.warn(doubt, stacklevel=3)
        return attrs.evolve(solution, is_best=False)
    return solution


def _stopped(reason: str, rules: Rules, watch: Watch, search: PathSearch) -> Stopped:
    bound, best = search.lower_bound, None
    if rules.step_cost is None:  # A solution has a whole number of moves.
        bound = math.floor(bound) + is_above(bound, math.floor(bound), ANY_MOVES)
    stats = watch.stats(search)
    if watch.incumbent is not None:
        best = replayed(rules, watch.incumbent[1], stats)
        stats, bound = attrs.evolve(stats, best_cost=best.cost), min(bound, watch.sign * best.cost)
        best = attrs.evolve(best, stats=attrs.evolve(stats, depth=best.depth), is_best=False)
    if rules.is_maximizing:
        return Stopped(reason, -math.inf, stats, best, 0 - bound)
    return Stopped(reason, bound, stats, best)


def _hand_back(stopped: Stopped, interrupt: KeyboardInterrupt) -> None:
    """Ctrl-C must end the program, so what was found goes with the exception."""
    low, high = stopped.lower_bound, stopped.upper_bound
    vars(interrupt).update(best=stopped.best, lower_bound=low, upper_bound=high)
    if stopped.best is not None:
        bound = f"costs less than its lower_bound, {low}"
        if low == -math.inf:
            bound = f"gains more than its upper_bound, {high}"
        interrupt.add_note(
            f"This exception's best is a solution of cost {stopped.best.cost}. None {bound}."
        )


@contextmanager
def handing_back_nothing(strategy: AnyStrategy, rules: Rules) -> Iterator[None]:
    """Ctrl-C may also come before the search begins, such as while it is compiled."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if strategy.has_incumbent and not hasattr(interrupt, "best"):
            vars(interrupt).update(best=None, lower_bound=rules.least_cost, upper_bound=math.inf)
        raise


def _solution(rules: Rules, path: list[Any], watch: Watch, search: Counts) -> Solution[Any, Any]:
    """The solution along ``path``, which is replayed within the limits."""
    solution = replayed(rules, path, watch.stats(search), watch.check_after_grace(search))
    return attrs.evolve(solution, stats=watch.stats(search, solution.depth))


def replayed(
    rules: Rules, path: list[Any], stats: Stats, check: Callable[[], None] = lambda: None
) -> Solution[Any, Any]:
    """The solution along ``path``, with its cost as the caller counts it."""
    if not rules.is_maximizing:
        return replay(rules, path, stats, check)
    solution = replay(rules, without_loops(rules, path, check), stats, check)
    return attrs.evolve(solution, cost=0 - solution.cost)


def _doubt(rules: Rules, solution: Solution[Any, Any]) -> str | None:
    """What to say if the heuristic is on the wrong side for a state of the solution."""
    states = solution.states
    left: float = 0
    costs = list(map(rules.cost, states, solution.actions, states[1:]))
    # An estimate may be the difference of numbers as large as all the costs together.
    size = sum(map(abs, costs))
    for state, cost in zip(reversed(states), [0, *reversed(costs)], strict=True):
        left += cost
        if is_above(size - left + rules.estimate(state), size, solution.depth):
            return f"{misestimate(rules, state, left)} So this solution may not be the best."
    return None


def misestimate(rules: Rules, state: Any, left: float) -> str:
    """A sentence for a state whose estimate is above the cost that is ``left``."""
    estimate, truth = rules.estimate(state), f"a goal costs only {left}"
    if rules.is_maximizing:
        estimate, truth = 0 - estimate, f"{0 - left} can still be gained"
    return f"heuristic() gives {estimate} for {brief(state)}, from which {truth}."
