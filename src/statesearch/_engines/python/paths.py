"""Rebuilding a path whose states were not kept.

With ``state_key``, a search keeps a whole state only until it has expanded it. The keys along a
path give the same states again, because the moves from each are made a second time.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain, islice
from typing import Any

from statesearch._core import Rules, brief
from statesearch._engines.mutation import changed
from statesearch._engines.search import not_repeated

ROOT: Any = object()
"""Stands before the start states, because None may be a state."""

Step = tuple[Hashable, int]
"""A state's key, and how many of the starts, or of its parent's open moves, to pass over."""


def path_to(
    state: Any, parents: dict[Hashable, Hashable], rules: Rules, check: Callable[[], None]
) -> list[Any]:
    """The states from a start to ``state``, given the key of each key's parent.

    Its ancestors must have been expanded in full, since a list is made of each one's moves.
    """
    keys: list[Hashable] = []
    key = ROOT if state is ROOT else rules.checked_key(state)
    while key is not ROOT:
        keys.append(key)
        if key not in parents or len(keys) > len(parents):
            raise changed("One of the problem's methods", key if len(keys) > 1 else state)
        key = parents[key]
    if rules.state_key is None or not keys:
        return keys[::-1]
    return [*states_along(((key, 0) for key in keys[:0:-1]), rules, check), state]


def states_along(steps: Iterable[Step], rules: Rules, check: Callable[[], None]) -> list[Any]:
    """The states that these steps lead through. ``check`` is called before each, and may raise."""
    states = [ROOT]
    for step in steps:
        check()
        try:
            child = _child(states[-1], *step, rules)
        except Exception as error:
            rules.explain(error, states[-1])
            raise
        if child is ROOT:
            if states[-1] is ROOT:
                raise changed("One of the problem's methods", rules.starts[step[1]])
            raise not_repeated(f"a state with the key {brief(step[0])}", states[-1])
        states.append(child)
    return states[1:]


def _child(parent: Any, wanted: Hashable, passed: int, rules: Rules) -> Any:
    """The state that a step leads to, or ``ROOT`` if there is none."""
    children: Sequence[Any]
    if parent is ROOT:
        children = rules.starts
    elif rules.step_cost is None:
        children = [child for _, child in rules.successors(parent)]
    else:
        children = [child for _, child, _ in rules.open_moves(parent)]
    # Those that were passed over come last, in case the order of the moves has changed.
    for child in chain(islice(children, passed, None), islice(children, passed)):
        if (key := rules.key(child)) is wanted or key == wanted:
            return child
    return ROOT
