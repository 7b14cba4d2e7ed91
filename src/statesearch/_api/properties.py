"""The properties that ``verify`` checks, as the rules of searches that the engines already run.

The closures here are compiled as the user's methods are, along with the predicates that they call.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from statesearch._core import (
    Predicate,
    ProblemError,
    Rules,
    brief,
    check_returns,
    checked,
    takes_arguments,
    unchecked,
)
from statesearch._graphs import unsteady

Moves = Callable[[Any], Iterable[tuple[Any, Any]]]
Key = Callable[[Any], Hashable]

_BROKEN = "\0broken"
"""The key of any state that breaks an invariant. The first such state ends the search."""


def read_predicates(argument: str, given: object) -> dict[str, Predicate]:
    """The predicates with their results checked, or an error that says what is wrong."""
    if not isinstance(given, Mapping):
        raise ValueError(
            f"{argument} must map names to predicates, not be {brief(given)}. Write "
            f'{argument}={{"a name": predicate}}.'
        )
    for name, predicate in given.items():
        if not isinstance(name, str):
            raise ValueError(f"The names in {argument} must be strings, not {brief(name)}.")
        if not takes_arguments(predicate, 1):
            raise ValueError(
                f"{argument}[{name!r}] must be a function of one state, not {brief(predicate)}. "
                "Give the function without calling it, or a method of an instance."
            )
        check_returns(predicate, f"{argument}[{name!r}]")
    return {name: checked(each, f"{argument}[{name!r}]") for name, each in given.items()}


def without_closed_moves(rules: Rules) -> Rules:
    """The rules with only the moves that can be taken. Each of those counts 1."""
    if (step_cost := rules.hook("step_cost")) is None:
        return rules
    return attrs.evolve(
        rules,
        successors=_open_moves(rules.successors, step_cost),
        made_of=(("the method step_cost", step_cost), ("the method successors", rules.successors)),
    )


@attrs.frozen
class Safety:
    """The properties that a single state can break."""

    rules: Rules
    """Their ``is_goal`` is the problem's own, if a deadlock is looked for and it has one."""
    invariants: dict[str, Predicate]
    deadlock: bool

    def as_goal(self) -> Rules:
        """The rules whose goals are the states that break a property."""
        rules = self.rules
        tests = [_negated(holds) for holds in self.invariants.values()]
        parts: list[tuple[str, object]]
        parts = [(f"the invariant {x!r}", unchecked(f)) for x, f in self.invariants.items()]
        if rules.state_key is not None and tests:
            rules = attrs.evolve(rules, state_key=_key_unless(_any_of(tests), rules.state_key))
        if self.deadlock:
            tests.append(_deadlocked(rules.successors, rules.is_goal))
            parts.append(("the check for deadlock", True))
        return attrs.evolve(rules, is_goal=_any_of(tests), made_of=(*rules.made_of, *parts))

    def broken_invariant(self, state: Any) -> str | None:
        """The first that a goal of those rules breaks, or ``None`` if that is only a deadlock."""
        rules = self.rules
        with rules.explaining(state):
            for name, holds in self.invariants.items():
                if not holds(state):
                    return name
            if self.deadlock and _deadlocked(rules.successors, rules.is_goal)(state):
                return None
        raise unsteady(state)


def _open_moves(successors: Moves, step_cost: Callable[[Any, Any, Any], Any]) -> Moves:
    def open_moves(state: Any) -> Iterator[tuple[Any, Any]]:
        for action, child in successors(state):
            cost = step_cost(state, action, child)
            try:
                is_valid = cost >= 0
            except TypeError:
                is_valid = False
            if not is_valid:
                raise ProblemError(
                    f"step_cost() gave {cost!r} for the move {action!r}. Give a number, 0 or more, "
                    "or math.inf to close the move."
                )
            if cost != math.inf:
                yield action, child

    return open_moves


def _key_unless(fails: Predicate, state_key: Key) -> Key:
    """A key that never merges a state that breaks an invariant into one that keeps them all."""

    def key(state: Any) -> Hashable:
        return _BROKEN if fails(state) else state_key(state)

    return key


def _negated(holds: Predicate) -> Predicate:
    def fails(state: Any) -> bool:
        return not holds(state)

    return fails


def _deadlocked(successors: Moves, is_goal: Predicate | None) -> Predicate:
    def is_deadlocked(state: Any) -> bool:
        for _ in successors(state):
            return False
        return is_goal is None or not is_goal(state)

    return is_deadlocked


def _any_of(tests: Sequence[Predicate]) -> Predicate:
    """A tree of calls, since compiled code must know which function each call is of."""
    if len(tests) == 1:
        return tests[0]
    first, second = _any_of(tests[: len(tests) // 2]), _any_of(tests[len(tests) // 2 :])

    def either(state: Any) -> object:
        return first(state) or second(state)

    return either
