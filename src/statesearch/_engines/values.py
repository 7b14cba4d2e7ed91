"""``evaluate``: the graph is explored, and then each state gets its value, after its successors."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from statesearch._core import Rules, SearchError, brief, chain_of
from statesearch._engines.graph import ListedStates, NumberedStates
from statesearch._engines.search import PathSearch, not_repeated

UNKNOWN: Any = object()
FIRST_LOOK, BETWEEN_LOOKS = 256, 8
"""The space may have no end. So a cycle is also looked for after the layer that brings so many
states, and whenever they have become so many times more."""


class Valued(NamedTuple):
    """The states, and their values by their numbers."""

    states: NumberedStates
    values: Sequence[Any]


class Unvalued(NamedTuple):
    """States whose values machine code cannot hold."""

    states: NumberedStates
    order: Sequence[int]
    """Their numbers, each after its successors'."""
    reason: str


class Evaluation(PathSearch, Protocol):
    """Its ``run`` gives ``None``, and raises :class:`HasCycle` at a cycle."""

    def outcome(self) -> Valued | Unvalued:
        """What a run that got to its end has left. It outlasts the search."""


class HasCycle(SearchError):
    """A state's value would rest on itself."""

    @classmethod
    def of(cls, states: Iterable[Any]) -> HasCycle:
        return cls(
            f"A state's value would rest on itself, by the cycle {chain_of(list(states))}. "
            "Put something into the state that every move uses up, such as the moves left. For the "
            "least cost from each state, use distances() or explore()."
        )


def value_of(rules: Rules, state: Any, known: Callable[[Hashable], Any]) -> Any:
    """The function's result. ``known`` gives the value for a key, or else ``UNKNOWN``."""
    assert rules.value is not None
    moves, state_key = [], rules.state_key
    try:
        for action, child in rules.successors(state):
            if (value := known(child if state_key is None else state_key(child))) is UNKNOWN:
                raise not_repeated(f"the same states, but {brief(child)},", state)
            moves.append((action, child, value))
        return rules.value(state, moves)
    except Exception as error:
        rules.explain(error, state)
        raise


def values_in_python(
    rules: Rules, states: ListedStates, order: Sequence[int], check: Callable[[], None]
) -> Valued:
    """Work them out in this order."""
    values, numbers = [UNKNOWN] * (len(order) + 1), states.numbers

    def known(key: Hashable) -> Any:
        return values[numbers.get(key, -1)]

    for number in order:
        check()
        values[number] = value_of(rules, states.states[number], known)
    values.pop()
    return Valued(states, values)
