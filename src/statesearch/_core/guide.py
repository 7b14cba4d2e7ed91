"""What ``search_guide`` gives, as engines see it."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any

import attrs

from statesearch._core.errors import ProblemError, brief
from statesearch._core.rules import Rules

CELLS = 65521
"""Features are hashed to this many cells. Two that share one only share its turns."""
NO_WEIGHT = 2**31
"""A move's cost is this plus its weight, which may be below 0."""
_METHODS = "starts", "successors", "is_goal", "state_key", "features", "unfold"


@attrs.frozen
class Guide:
    """A space to look for a first solution in, and the way back to the problem's own."""

    rules: Rules
    """Their ``heuristic`` is the number of a state's cell."""
    ways: tuple[tuple[Any, ...], tuple[Any, ...]]
    """Its ``starts()`` and its ``ends()``, which together are the starts of the rules."""
    unfold: Callable[[list[Any]], Iterable[Any]]
    guided: Rules
    """The problem's rules, with every move."""


def read_guides(rules: Rules, check: Callable[..., None]) -> tuple[Guide, ...]:
    """The problem's guides from its first start."""
    hook = rules.hook("search_guide")
    if hook is None or (given := hook(rules.starts[0], check)) is None:
        return ()
    guides = (_read(each, rules) for each in (given if type(given) in (list, tuple) else [given]))
    return tuple(guide for guide in guides if guide.ways[0])


def _read(given: Any, rules: Rules) -> Guide:
    if missing := [name for name in _METHODS if not callable(getattr(given, name, None))]:
        raise ProblemError(
            f"search_guide() gave {brief(given)}, which has no {missing[0]}() method. A guide "
            f"needs {', '.join(_METHODS)}."
        )
    starts, ends = tuple(given.starts()), tuple(getattr(given, "ends", tuple)())
    own = Rules(
        given,
        starts + ends,
        given.successors,
        given.is_goal,
        given.state_key,
        step_cost=_cost,
        heuristic=_Cells(given.features).number,
    )
    return Guide(own, (starts, ends), given.unfold, rules)


def _cost(state: Any, weight: Any, child: Any) -> int:
    if not isinstance(weight, int) or not -NO_WEIGHT <= weight <= NO_WEIGHT:
        raise ProblemError("A guide's successors() must give weights that are ints within 2**31.")
    return NO_WEIGHT + weight


@attrs.frozen
class _Cells:
    features: Callable[[Any], Iterable[int]]

    def number(self, state: Any) -> int:
        number = 0
        for feature in self.features(state):
            number = (number * 1621 + operator.index(feature) % CELLS + 1) % CELLS
        return number
