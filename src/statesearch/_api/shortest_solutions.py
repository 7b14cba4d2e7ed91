"""``shortest_solutions``: counting them without listing them, and listing them lazily."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from contextlib import closing
from functools import cached_property, partial, reduce
from operator import add
from typing import Any, Generic, Literal, Self, final

import attrs
from typing_extensions import TypeVar

from statesearch._api.prepare import prepare
from statesearch._api.snapshots import Snapshotter
from statesearch._api.views import StateSet
from statesearch._core import (
    Action_co,
    Engine,
    LimitReached,
    ProblemLike,
    Request,
    Rules,
    Solution,
    State_co,
    Stats,
    Stopped,
    Unsolvable,
    Watch,
)
from statesearch._engines import (
    ALL_SHORTEST,
    Counted,
    PathSearch,
    is_too_dear,
    open_in_memory,
    refuse_disk,
    replay,
)
from statesearch._graphs import changed_successors, cheapest_moves, count_cheapest

State = TypeVar("State")
Action = TypeVar("Action")

_Step = tuple[Any, Any, float, Hashable]
"""An action, the state that it leads to, its cost, and that state's key."""


@final
@attrs.frozen(eq=False, getstate_setstate=False)
class ShortestSolutions(Generic[State_co, Action_co]):
    """Every shortest solution or, with ``step_cost``, every cheapest. It is true.

    Iterating gives each :class:`Solution` when it is asked for, in the order of ``successors``, so
    without costs the first is the one that breadth-first search finds. It keeps the problem, and
    the keys of the states that lie on these solutions.
    """

    count: int
    """How many there are, exactly."""
    depth: int
    """The number of moves in each. With ``step_cost`` they may differ, and this is the fewest."""
    stats: Stats
    """The work that it took."""
    _rules: Rules = attrs.field(repr=False)
    _depths: Mapping[Hashable, float] = attrs.field(repr=False)
    """The least cost from a start to each key."""
    cost: float = attrs.Factory(lambda self: self.depth, takes_self=True)
    """What each costs. Without ``step_cost``, its number of moves."""
    _slack: float | None = attrs.field(default=0, repr=False)

    @property
    def states(self) -> Set[State_co]:
        """The states that lie on any of them: one for each ``state_key``, and looked up by that."""
        key, depths = self._rules.key, self._depths
        return StateSet(lambda: self, "states", len(depths), lambda s: key(s) in depths, self._walk)

    def __bool__(self) -> Literal[True]:
        return True

    def unwrap(self) -> Self:
        """This result. On :class:`Unsolvable` and :class:`Stopped`, ``unwrap`` raises."""
        return self

    def __iter__(self) -> Iterator[Solution[State_co, Action_co]]:
        taken: list[_Step] = []
        choices = [self._starts()]
        while choices:
            del taken[len(choices) - 1 :]
            if (step := next(choices[-1], None)) is None:
                choices.pop()
                continue
            taken.append(step)
            if not self._is_end(step):
                choices.append(self._onward(step))
                continue
            actions, states, costs, _ = zip(*taken, strict=True)
            # The built-in sum rounds floats in another way than solve() does.
            yield Solution(actions[1:], states, len(taken) - 1, reduce(add, costs), self.stats)

    def _starts(self) -> Iterator[_Step]:
        steps = ((None, start, 0, self._rules.key(start)) for start in self._rules.starts)
        return (step for step in steps if step[3] in self._depths)

    def _onward(self, step: _Step) -> Iterator[_Step]:
        return (
            move[:4] for move in cheapest_moves(self._rules, self._depths, step[1], self._slack)
        )

    def _is_end(self, step: _Step) -> bool:
        rules, (_, state, _, key) = self._rules, step
        if rules.step_cost is None or rules.is_goal is None:
            return self._depths[key] == self.depth
        return bool(rules.is_goal(state))

    def _walk(self) -> Iterator[State_co]:
        seen, layer = set(), list(self._starts())
        while layer:
            steps, layer = layer, []
            for step in steps:
                if step[3] not in seen:
                    seen.add(step[3])
                    yield step[1]
                    if not self._is_end(step):
                        layer += self._onward(step)

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an earlier release has no slack, and may have no cost.
        for name, value in {"cost": state["depth"], "_slack": None, **state}.items():
            object.__setattr__(self, name, value)


def shortest_solutions(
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
) -> ShortestSolutions[State, Action] | Unsolvable | Stopped:
    """Count the solutions with the fewest moves, or the least ``step_cost``, and list them lazily.

    It counts sequences of real moves: two actions between the same states are two, and so are two
    orders of the same moves, and two moves that ``state_key`` makes alike. A solution ends at its
    first goal. Sums of floats tie if they differ only by rounding. The heuristic is ignored. The
    arguments mean what they do in :func:`solve`.

    :raises SearchError: A cycle of free moves lies on a cheapest solution, so there is no count.
    :raises ValueError: An argument makes no sense.

    >>> from statesearch import Problem, shortest_solutions
    >>> def steps(n):
    ...     return [("one", n + 1), ("two", n + 2)]
    >>> ways = shortest_solutions(Problem.from_functions(0, steps, lambda n: n == 3))
    >>> ways.count, [solution.actions for solution in ways]
    (2, [('one', 'two'), ('two', 'one')])
    """
    refuse_disk(engine, "shortest_solutions()")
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
    rules = request.rules.with_hooks(*ALL_SHORTEST.hooks)
    if max_depth is not None:
        rules.refuse_costs("max_depth", "Use max_cost.")
    rules = attrs.evolve(rules, starts=_distinct(rules))
    result: ShortestSolutions[State, Action] | Unsolvable | Stopped
    with request.watching() as watch:
        if (stopped := prepare(request, watch)) is not None:
            return stopped
        search = open_in_memory(ALL_SHORTEST, [rules], watch, engine, request.threads)
        with closing(search):
            try:
                if found := search.run():
                    count = _count_by_cost if rules.step_cost else _count
                    result = count(found, rules, watch, search)
                else:
                    result = Unsolvable(watch.stats(search))
            except LimitReached as stop:
                result = Stopped(stop.reason, search.lower_bound, watch.stats(search))
        watch.report(result.stats)
        return result


class _LeastCosts(Mapping[Hashable, float]):
    """Those of an engine's own count, which are decoded when one is first read."""

    def __init__(self, counted: Counted, rules: Rules) -> None:
        self._counted, self._key = counted, rules.key

    @cached_property
    def _costs(self) -> dict[Hashable, float]:
        return {self._key(state): cost for state, cost in self._counted.least()}

    def __len__(self) -> int:
        return self._counted.size

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._costs)

    def __getitem__(self, key: Hashable) -> float:
        return self._costs[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._costs,)


def _distinct(rules: Rules) -> tuple[Any, ...]:
    """The starts, with each real state once."""
    try:
        return tuple(dict.fromkeys(rules.starts))
    except TypeError:
        snapshotter = Snapshotter()
        return tuple({snapshotter.snapshot(start): start for start in rules.starts}.values())


def _count_by_cost(
    found: list[Any], rules: Rules, watch: Watch, search: PathSearch
) -> ShortestSolutions[Any, Any] | Stopped:
    (path, settled), check = found, partial(watch.check_when_due, search)
    first = replay(rules, path, watch.stats(search), check)
    if is_too_dear(first, watch.limits.reach):
        return Stopped(watch.limits.out_of_reach().reason, first.cost, watch.stats(search))
    least: Mapping[Hashable, float]
    if isinstance(settled, Counted):
        (total, depth, *_), least, slack = settled, _LeastCosts(settled, rules), math.inf
    else:
        total, depth, least, slack = count_cheapest(settled, rules, check)
    stats = watch.stats(search, depth)
    return ShortestSolutions(total, depth, stats, rules, least, first.cost, slack)


def _count(
    layers: list[Iterable[Any]], rules: Rules, watch: Watch, search: PathSearch
) -> ShortestSolutions[Any, Any]:
    """Work back from the goals: a state has as many ways as its successors have together."""
    if isinstance(found := layers[0], Counted):
        stats = watch.stats(search, found.fewest_moves)
        return ShortestSolutions(found.total, stats.depth, stats, rules, _LeastCosts(found, rules))
    key_of, last = rules.key, len(layers) - 1
    depths: dict[Hashable, int] = {}
    ways: dict[Hashable, int] = {}
    state = None
    try:
        for depth in range(last, -1, -1):
            later, ways = ways, {}
            for state in layers[depth]:
                watch.check_when_due(search)
                count = int(depth == last)
                for _, child in rules.successors(state) if depth < last else ():
                    count += later.get(key_of(child), 0)
                if count:
                    key = key_of(state)
                    ways[key], depths[key] = count, depth
    except Exception as error:
        rules.explain(error, state)
        raise
    total = sum(ways.get(key_of(start), 0) for start in rules.starts)
    if not total:
        raise changed_successors()
    return ShortestSolutions(total, last, watch.stats(search, last), rules, depths)
