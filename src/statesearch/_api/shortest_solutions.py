"""``shortest_solutions``: counting them without listing them, and listing them lazily."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing
from typing import Any, Generic, Literal, Self, final

import attrs
from typing_extensions import TypeVar

from statesearch._api.prepare import prepare
from statesearch._api.snapshots import Snapshotter
from statesearch._core import (
    Action_co,
    Engine,
    LimitReached,
    ProblemError,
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
from statesearch._engines import PathSearch, open_path_search, refuse_disk

State = TypeVar("State")
Action = TypeVar("Action")


@final
@attrs.frozen(eq=False)
class ShortestSolutions(Generic[State_co, Action_co]):
    """Every shortest solution. It is true.

    Iterating gives each :class:`Solution` when it is asked for, in the order of ``successors``, so
    the first is the one that breadth-first search finds. It keeps the problem, and the keys of the
    states that lie on these solutions.
    """

    count: int
    """How many there are, exactly."""
    depth: int
    """The number of moves in each."""
    stats: Stats
    """The work that it took."""
    _rules: Rules = attrs.field(repr=False)
    _depths: dict[Hashable, int] = attrs.field(repr=False)

    def __bool__(self) -> Literal[True]:
        return True

    def unwrap(self) -> Self:
        """This result. On :class:`Unsolvable` and :class:`Stopped`, ``unwrap`` raises."""
        return self

    def __iter__(self) -> Iterator[Solution[State_co, Action_co]]:
        rules, depths = self._rules, self._depths
        taken: list[tuple[Any, Any]] = []
        choices: list[Iterator[tuple[Any, Any]]] = [((None, start) for start in rules.starts)]
        while choices:
            depth = len(choices) - 1
            del taken[depth:]
            move = next((m for m in choices[-1] if depths.get(rules.key(m[1])) == depth), None)
            if move is None:
                choices.pop()
                continue
            taken.append(move)
            if depth < self.depth:
                choices.append((action, child) for action, child in rules.successors(move[1]))
            else:
                actions, states = zip(*taken, strict=True)
                yield Solution(actions[1:], states, depth, depth, self.stats)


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
    """Count the solutions with the fewest moves, and list them on demand.

    It counts sequences of real moves: two actions between the same states are two, and so are two
    orders of the same moves, and two moves that ``state_key`` makes alike. The heuristic is
    ignored. The arguments mean what they do in :func:`solve`.

    :raises ValueError: The problem has ``step_cost``, or an argument makes no sense.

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
    rules = request.rules
    rules.refuse_costs("shortest_solutions()", "Give it a problem without that method.")
    rules = attrs.evolve(rules, starts=_distinct(rules))
    result: ShortestSolutions[State, Action] | Unsolvable | Stopped
    search: PathSearch
    with request.watching() as watch:
        if (stopped := prepare(request, watch)) is not None:
            return stopped
        with closing(open_path_search("all_shortest", rules, None, watch, engine)) as search:
            try:
                if layers := search.run():
                    result = _count(layers, rules, watch, search)
                else:
                    result = Unsolvable(watch.stats(search))
            except LimitReached as stop:
                result = Stopped(stop.reason, search.lower_bound, watch.stats(search))
        watch.report(result.stats)
        return result


def _distinct(rules: Rules) -> tuple[Any, ...]:
    """The starts, with each real state once."""
    try:
        return tuple(dict.fromkeys(rules.starts))
    except TypeError:
        snapshotter = Snapshotter()
        return tuple({snapshotter.snapshot(start): start for start in rules.starts}.values())


def _count(
    layers: list[Iterable[Any]], rules: Rules, watch: Watch, search: PathSearch
) -> ShortestSolutions[Any, Any]:
    """Work back from the goals: a state has as many ways as its successors have together."""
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
        raise ProblemError(
            "A second call of successors() did not give the same states. check_problem() looks "
            "for the cause."
        )
    return ShortestSolutions(total, last, watch.stats(search, last), rules, depths)
