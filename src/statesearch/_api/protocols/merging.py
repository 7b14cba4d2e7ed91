"""Undoing what ``state_key`` merges, since symmetry keeps neither fairness nor a random walk."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import attrs

from statesearch._api.protocols.labelling import no_group
from statesearch._api.protocols.properties import Properties
from statesearch._core import ProblemError, Rules, Watch, brief

_MOVES_TRIED = 64
_STATES_TRIED = 500


@dataclass(frozen=True)
class _Exact:
    """Neither part is enough: a key may be finer than ``==``, and a state need not be hashable."""

    key: Hashable
    state: Any

    def __hash__(self) -> int:
        try:
            return hash((self.key, self.state))
        except TypeError:
            return hash(self.key)


def compares_by_value(rules: Rules) -> bool:
    """Whether ``==`` can be used on the states: a move that is made twice gives equal ones."""

    def children(state: Any) -> list[Any]:
        return [child for _, child in islice(rules.successors(state), _MOVES_TRIED)]

    try:
        return all(children(start) == children(start) for start in rules.starts[:_MOVES_TRIED])
    except Exception:  # They are arrays, or else the search meets the model's exception again.
        return False


def unmerged(rules: Rules) -> Rules:
    """The rules with a key that only equal states share, if the states can be compared."""
    if (state_key := rules.state_key) is None or not compares_by_value(rules):
        return rules

    def exact_key(state: Any) -> Hashable:
        return _Exact(state_key(state), state)

    return attrs.evolve(rules, state_key=exact_key)


def for_fairness(rules: Rules, asked: Properties, watch: Watch) -> Rules:
    """As ``unmerged``. If only their keys tell states apart, those must show no symmetry."""
    if (exact := unmerged(rules)) is not rules or rules.state_key is None:
        return exact
    pair = None
    with suppress(Exception):  # The search meets it again.
        pair = _unlike_pair(rules, asked, watch)
    if pair is not None:
        raise ProblemError(
            f"state_key() merges {brief(pair[0])} and {brief(pair[1])}, whose moves are in "
            "different groups, so fairness cannot be judged. Give states that == compares, such as "
            "tuples or dataclasses, or a key that keeps symmetric states apart."
        )
    return rules


def _unlike_pair(rules: Rules, asked: Properties, watch: Watch) -> tuple[Any, Any] | None:
    """Two of the first states that have one key, and moves that fairness tells apart."""
    weak, strong = asked.weak_fairness or no_group, asked.strong_fairness or no_group
    queue, seen = list(rules.starts), dict[Hashable, tuple[Any, object]]()
    for state in islice(queue, _STATES_TRIED):
        if watch.is_late() or not (asked.constraint is None or asked.constraint(state)):
            continue
        moves = list(islice(rules.successors(state), _MOVES_TRIED**2))
        kinds = {(weak(action), strong(action), rules.key(child)) for action, child in moves}
        first, known = seen.setdefault(rules.key(state), (state, kinds))
        if known != kinds:
            return first, state
        if known is kinds:
            queue += [child for _, child in moves]
    return None
