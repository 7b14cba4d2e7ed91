"""The search that made a table. It gives back what a table of costs alone has left out."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing
from typing import Any

import attrs

from statesearch._core import (
    Engine,
    LimitReached,
    Limits,
    ProblemError,
    Rules,
    SearchError,
    Watch,
    has_hook,
    thread_count,
)
from statesearch._engines.choose import open_exhaustive
from statesearch._engines.reversal import turned_round
from statesearch._engines.search import CostTable


@attrs.define(eq=False, slots=False)
class Origin:
    """What ``distances`` was asked."""

    problem: Any
    is_backward: bool
    starts: tuple[Any, ...]
    """Where the search began. Backward, they are goals."""
    has_own_starts: bool
    """Whether the caller gave them."""
    engine: Engine = "auto"
    threads: int = attrs.Factory(thread_count)
    reach: float | None = None
    """Its ``max_depth`` or ``max_cost``, if it had one and that is known."""

    @functools.cached_property
    def rules(self) -> Rules:
        """Those of the way forward. While a pickle is read the problem may not be whole yet."""
        rules = prepared_rules(self.problem, self.starts if self.has_own_starts else None)
        return rules if self.is_backward else attrs.evolve(rules, starts=self.starts)

    @property
    def can_step_back(self) -> bool:
        """Whether the problem gives the moves that lead toward the search's starts."""
        return (
            self.is_backward or has_hook(self.problem, "predecessors") or self.rules.is_reversible()
        )

    def facing(self, *, backward: bool) -> Rules:
        """The rules from the search's starts, with the moves of one direction."""
        rules = attrs.evolve(self.rules, is_goal=None, starts=self.starts)
        return turned_round(rules, "Distances.path()") if backward else rules

    def search_again(self, size: int, holds: Callable[[Any], bool] | None) -> CostTable:
        """The table with its states and parents. An incomplete one says which states it holds."""
        rules = self.facing(backward=self.is_backward)
        if holds is not None:
            starts, moves = tuple(filter(holds, rules.starts)), _within(rules.successors, holds)
            rules = attrs.evolve(rules, starts=starts, successors=moves)
        engine: Engine = "auto" if holds and self.engine == "compiled" else self.engine
        watch = Watch(Limits(max_states=size))
        with closing(open_exhaustive(rules, watch, engine, self.threads)) as search:
            try:
                search.run()
            except LimitReached as stop:
                if stop.reason == "max_states":
                    raise _changed() from None
                raise SearchError(
                    "The table keeps only costs, and there is too little memory to search again "
                    "for its states and paths."
                ) from None
            if len(table := search.table()) != size:
                raise _changed()
            return table

    def descend(self, state: Any, cost_of: Callable[[Any], float | None]) -> list[Any] | None:
        """The states from one of the search's starts to this one, found by their costs."""
        rules = self.facing(backward=not self.is_backward)

        def nearer(state: Any) -> Iterator[Any]:
            cost = cost_of(state)
            for _, other, step in rules.open_moves(state):
                if (left := cost_of(other)) is not None and left + step == cost:
                    yield other

        # Free moves may lead round in circles, and to no start.
        stack, seen = [(state, nearer(state))], {rules.key(state)}
        while stack and rules.key(stack[-1][0]) not in self._start_keys:
            for other in stack[-1][1]:
                if (key := rules.key(other)) not in seen:
                    seen.add(key)
                    stack.append((other, nearer(other)))
                    break
            else:
                stack.pop()
        return [each for each, _ in reversed(stack)] or None

    @functools.cached_property
    def _start_keys(self) -> set[Hashable]:
        return set(map(self.rules.key, self.starts))


def prepared_rules(problem: object, starts: tuple[Any, ...] | None) -> Rules:
    """The rules that ``distances`` uses, with the problem's own tables built."""
    rules = Rules.read(problem, starts or None, goals=False).with_hooks("step_cost")
    if (prepare := rules.hook("search_prepare")) is not None:
        prepare(lambda size=0: None)
    return rules


def _within(moves: Any, holds: Any) -> Callable[[Any], Iterator[tuple[Any, Any]]]:
    def fewer(state: Any) -> Iterator[tuple[Any, Any]]:
        for action, child in moves(state):
            if holds(child):
                yield action, child

    return fewer


def _changed() -> ProblemError:
    return ProblemError(
        "The problem no longer leads to the states of its table, so it has changed since "
        "distances() was called. Make the table again."
    )
