"""``evaluate``: a value for every state, from those of its successors."""

from __future__ import annotations

from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from contextlib import closing
from typing import Any, Self, final

import attrs
from typing_extensions import TypeVar

from statesearch._api.prepare import prepare
from statesearch._api.views import OrderedItems, OrderedValues
from statesearch._core import (
    Engine,
    LimitReached,
    Request,
    Rules,
    Space,
    Stats,
    Stopped,
    Watch,
    brief,
    counted_states,
    takes_arguments,
)
from statesearch._engines import (
    EVALUATE,
    ListedStates,
    Unvalued,
    Valued,
    open_in_memory,
    refuse_disk,
    say_why,
    values_in_python,
)

State = TypeVar("State", default=Any)
Action = TypeVar("Action", default=Any)
Value = TypeVar("Value", default=Any)


@final
class Values(Mapping[State, Value]):
    """A read-only mapping from every reachable state to its value. It is true.

    It iterates over its states by their fewest moves from a start, nearest first. It holds one real
    state for each ``state_key``, and looks states up through that. It can be pickled if its problem
    and its values can.
    """

    def __init__(self, valued: Valued, rules: Rules, stats: Stats) -> None:
        (self._states, self._values), self._stats = valued, stats
        self._rules = attrs.evolve(rules, value=None)

    @property
    def stats(self) -> Stats:
        """The work that it took."""
        return self._stats

    def unwrap(self) -> Self:
        """This result. On :class:`Stopped`, ``unwrap`` raises."""
        return self

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[State]:
        return self._states.at(range(len(self)))

    def __getitem__(self, state: State) -> Value:
        if (number := self._states.number(self._rules.key(state))) is None:
            raise KeyError(state)
        return self._values[number]  # type: ignore[no-any-return]

    def items(self) -> ItemsView[State, Value]:
        """Each state, with its value."""
        return OrderedItems(self, self._values.__iter__)

    def values(self) -> ValuesView[Value]:
        """Each value."""
        return OrderedValues(self, self._values.__iter__)

    def __getstate__(self) -> dict[str, Any]:
        """Only Python's own classes stand for the mapping, whichever engine made it."""
        search = self._rules, self._stats
        return {"states": list(self), "values": list(self._values), "search": search}

    def __setstate__(self, state: dict[str, Any]) -> None:
        (self._rules, self._stats), self._values = state["search"], state["values"]
        self._states = ListedStates.of(state["states"], self._rules.key)

    def __repr__(self) -> str:
        return f"<Values of {counted_states(len(self))}>"


def evaluate(
    problem: Space[State, Action],
    function: Callable[[State, Sequence[tuple[Action, State, Value]]], Value],
    *,
    starts: Iterable[State] | None = None,
    max_states: int | None = None,
    timeout: float | None = None,
    max_memory: int | None = None,
    progress: bool | Callable[[Stats], object] = False,
    engine: Engine = "auto",
    threads: int | None = None,
    max_cost: float | None = None,
) -> Values[State, Value] | Stopped:
    """Give every reachable state a value, from the values of its successors.

    This is the recursion that people write under ``functools.cache``, with no limit on its depth.
    It goes past goals and needs no ``is_goal``. Costs and the heuristic are ignored. The other
    arguments mean what they do in :func:`census`. See :doc:`/values`.

    :param function: Takes a state and its moves, and gives any object. Each move is ``(action,
        next_state, value of next_state)``, in the order of ``successors``. It is compiled with the
        problem, and must agree on states with the same key.
    :raises SearchError: A cycle can be reached, or ``engine`` is a :class:`Disk`.
    :raises ValueError: An argument makes no sense.

    >>> from statesearch import Problem, evaluate
    >>> def steps(n):
    ...     return [(size, n - size) for size in (1, 2) if size <= n]
    >>> def ways(n, moves):
    ...     return sum(value for _, _, value in moves) if n else 1
    >>> values = evaluate(Problem.from_functions(100, steps, bool), ways).unwrap()
    >>> values[5], values[100]
    (8, 573147844013817084101)
    """
    engine = refuse_disk(engine, "evaluate()")
    if not takes_arguments(function, 2):
        raise ValueError(
            f"evaluate() needs a function of a state and its moves, not {brief(function)}. Give "
            "the function without calling it, or a method of an instance."
        )
    request = Request.read(
        problem,
        goals=False,
        starts=starts,
        engine=engine,
        threads=threads,
        progress=progress,
        max_states=max_states,
        timeout=timeout,
        max_memory=max_memory,
        max_cost=max_cost,
    )
    rules = attrs.evolve(request.rules, value=function)
    with request.watching() as watch:
        if (stopped := prepare(request, watch)) is not None:
            return stopped
        result = run_evaluation(rules, watch, engine, request.threads)
        watch.report(result.stats)
        return result


def run_evaluation(
    rules: Rules, watch: Watch, engine: Engine, threads: int
) -> Values[Any, Any] | Stopped:
    """The values by ``rules.value``. Python works out any that machine code cannot hold."""
    with closing(open_in_memory(EVALUATE, [rules], watch, engine, threads)) as search:
        try:
            search.run()
        except LimitReached as stop:
            return Stopped(stop.reason, 0, watch.stats(search))
        counts, outcome = watch.stats(search), search.outcome()
    if isinstance(outcome, Unvalued):
        say_why([rules], watch, outcome.reason)
        counts = attrs.evolve(counts, engine="python")
        check, found = watch.checker(counts), outcome.states.at(range(len(outcome.order)))
        try:
            states = ListedStates.of(found, rules.key, check)
            outcome = values_in_python(rules, states, outcome.order, check)
        except LimitReached as stop:
            return Stopped(stop.reason, 0, watch.stats(counts))
    return Values(outcome, rules, watch.stats(counts))
