"""The properties that a caller asks about, or an error that says what is wrong with them."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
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
)

Moves = Callable[[Any], Iterable[tuple[Any, Any]]]
Grouping = Callable[[Any], Hashable]

_ARGUMENTS = {1: "one state", 3: "a state, an action and the next state"}


@attrs.frozen
class Properties:
    """Each predicate has its result checked. That of a step takes one tuple."""

    invariants: dict[str, Predicate] = attrs.Factory(dict)
    steps: dict[str, Predicate] = attrs.Factory(dict)
    deadlock: bool = False
    constraint: Predicate | None = None
    reachable: dict[str, Predicate] = attrs.Factory(dict)
    eventually: dict[str, Predicate] = attrs.Factory(dict)
    leads_to: dict[str, tuple[Predicate, Predicate]] = attrs.Factory(dict)
    weak_fairness: Grouping | None = None
    strong_fairness: Grouping | None = None
    coverage: Grouping | None = None
    made_of: tuple[tuple[str, object], ...] = ()
    """The caller's own functions, each named for messages and for a folder's identity."""

    @classmethod
    def read(cls, deadlock: object, **given: object) -> Properties:
        """The keywords are the fields' names."""
        if deadlock not in (True, False):
            raise ValueError(f"deadlock must be True or False, not {brief(deadlock)}.")
        fields: dict[str, Any] = {}
        parts: list[tuple[str, object]] = []
        for argument, value in given.items():
            if argument in _MAPPINGS:
                what, read = _MAPPINGS[argument]
                named = _named(argument, value)
                fields[argument] = {x: read(f, f"{argument}[{x!r}]") for x, f in named.items()}
                parts += [(f"{what} {x!r}", f) for x, each in named.items() for f in _each(each)]
            elif value is not None:
                read = _predicate if argument == "constraint" else _grouping
                fields[argument] = read(value, argument)
                parts.append((f"the {argument}", value))
        parts += [("the check for deadlock", True)] * bool(deadlock)
        return cls(deadlock=bool(deadlock), made_of=tuple(parts), **fields)

    @property
    def has_safety(self) -> bool:
        return bool(self.invariants or self.steps or self.deadlock)

    @property
    def needs_labels(self) -> bool:
        """Whether a search must note something of each move."""
        return bool(self.reachable or self.eventually or self.leads_to) or self.coverage is not None

    @property
    def is_fair(self) -> bool:
        """Whether some property looks only at fair runs."""
        has_groups = self.weak_fairness is not None or self.strong_fairness is not None
        return has_groups and bool(self.eventually or self.leads_to)

    def rules_for(self, rules: Rules) -> Rules:
        """The rules with only the moves that can be taken. Each of those counts 1."""
        moves, parts = (
            rules.successors,
            (("the method successors", rules.successors), *self.made_of),
        )
        if (step_cost := rules.hook("step_cost")) is not None:
            moves, parts = (
                _open_moves(moves, step_cost),
                (("the method step_cost", step_cost), *parts),
            )
        return attrs.evolve(rules, successors=moves, made_of=parts)


def _named(argument: str, given: object) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        what, value = ("pairs of ", "(p, q)") if argument == "leads_to" else ("", "predicate")
        raise ValueError(
            f"{argument} must map names to {what}predicates, not be {brief(given)}. Write "
            f'{argument}={{"a name": {value}}}.'
        )
    for name in given:
        if not isinstance(name, str):
            raise ValueError(f"The names in {argument} must be strings, not {brief(name)}.")
    return given


def _each(value: object) -> Iterable[object]:
    return value if isinstance(value, tuple | list) else [value]


def _check_function(function: Any, name: str, count: int, what: str = "") -> None:
    if not takes_arguments(function, count):
        raise ValueError(
            f"{name} must be a function of {what or _ARGUMENTS[count]}, not {brief(function)}. "
            "Give the function without calling it, or a method of an instance."
        )


def _predicate(function: Any, name: str) -> Predicate:
    _check_function(function, name, 1)
    check_returns(function, name)
    return checked(function, name)


def _step_predicate(function: Any, name: str) -> Predicate:
    _check_function(function, name, 3)
    check_returns(function, name)

    def of_move(move: tuple[Any, Any, Any]) -> object:
        state, action, child = move
        return function(state, action, child)

    return checked(of_move, name)


def _pair(given: Any, name: str) -> tuple[Predicate, Predicate]:
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise ValueError(
            f"{name} must be a pair of predicates, (p, q), not {brief(given)}. It asks that "
            "whenever p holds, q holds then or later."
        )
    return _predicate(given[0], f"{name}[0]"), _predicate(given[1], f"{name}[1]")


def _grouping(function: Any, name: str) -> Grouping:
    _check_function(function, name, 1, "an action, such as `lambda action: action`")
    return function  # type: ignore[no-any-return]


_MAPPINGS: dict[str, tuple[str, Callable[[Any, str], Any]]] = {
    "invariants": ("the invariant", _predicate),
    "steps": ("the property of steps", _step_predicate),
    "reachable": ("what must be reachable,", _predicate),
    "eventually": ("what must eventually hold,", _predicate),
    "leads_to": ("the pair", _pair),
}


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
