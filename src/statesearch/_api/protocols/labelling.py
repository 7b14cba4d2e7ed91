"""Moves whose actions are labels, which say all that the properties need to know of them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from statesearch._api.protocols.properties import Grouping, Moves
from statesearch._core import Predicate

INSIDE, OUTSIDE, END = range(3)
"""Where a move leads, by the constraint. A state with no moves has an edge that marks its end.

The edges of the last two kinds lead back to their own state.
"""

Bits = Callable[[Any], int]
Describe = Callable[[int, Any, Any], tuple[Any, ...]]
"""Gives the label for a state's facts, an action and the next state."""


class Label(NamedTuple):
    """Searches have these as plain tuples."""

    facts: int
    """A bit for each predicate of ``eventually`` and ``leads_to`` that holds before the move."""
    kind: int
    weak_fairness: Hashable
    strong_fairness: Hashable
    coverage: Hashable
    reached: int
    """A bit for each predicate of ``reachable`` that holds after it."""

    def is_as_fair_as(self, other: Label) -> bool:
        """Whether they differ only in what liveness ignores."""
        return self._replace(coverage=other.coverage, reached=other.reached) == other


def no_group(action: Any) -> None:
    """Stands for a function that the caller has not given."""


def describer(
    admits: Predicate, weak: Grouping, strong: Grouping, coverage: Grouping, reached: Bits
) -> Describe:
    """The function that labels a move."""

    def describe(facts: int, action: Any, child: Any) -> tuple[Any, ...]:
        kind = INSIDE if admits(child) else OUTSIDE
        return facts, kind, weak(action), strong(action), coverage(action), reached(child)

    return describe


def labelled(successors: Moves, facts_of: Bits, describe: Describe, last: int) -> Moves:
    """The moves with their labels. A run ends at a state that has any of the ``last`` facts."""

    def labelled_moves(state: Any) -> Iterator[tuple[Any, Any]]:
        facts, is_end = facts_of(state), True
        if not facts & last:
            for action, child in successors(state):
                is_end = False  # By itself, it plainly does not depend on the order of a set.
                label = describe(facts, action, child)
                yield label, child if label[1] == INSIDE else state
        if is_end:
            yield (facts, END, None, None, None, 0), state

    return labelled_moves


def key_with(facts_of: Bits, state_key: Callable[[Any], Hashable]) -> Callable[[Any], Hashable]:
    """A key that only merges states with the same facts."""

    def key(state: Any) -> Hashable:
        return state_key(state), facts_of(state)

    return key
