"""Rebuilding a path whose states were not kept.

With ``state_key``, a search keeps a whole state only until it has expanded it. The keys along a
path give the same states again, because the moves from each are made a second time.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from itertools import repeat
from typing import Any

from statesearch._core import Rules, brief
from statesearch._engines.mutation import changed
from statesearch._engines.search import Walk, not_repeated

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
    path = states_along(zip(keys[:0:-1], repeat(0)), rules, check)
    path.append(state)
    return path


def states_along(steps: Iterable[Step], rules: Rules, check: Callable[[], None]) -> Walk:
    """The states that these steps lead through. ``check`` is called before each, and may raise."""
    walk, parent = Walk(rules.mover), ROOT
    for wanted, passed in steps:
        check()
        try:
            move = _move(parent, wanted, passed, rules)
        except Exception as error:
            rules.explain(error, rules.starts[passed] if parent is ROOT else parent)
            raise
        if parent is ROOT:
            if move is None:
                raise changed("One of the problem's methods", rules.starts[passed])
        elif move is None:
            raise not_repeated(f"a state with the key {brief(wanted)}", parent)
        else:
            walk.actions.append(move[0])
            walk.cost += move[2] if rules.step_cost else 1
        walk.append(parent := move[1])
    return walk


def _move(parent: Any, wanted: Hashable, passed: int, rules: Rules) -> tuple[Any, ...] | None:
    """A step's action and state, and then its cost if the rules have costs."""
    moves: list[tuple[Any, ...]]
    if parent is ROOT:
        moves = [(None, start) for start in rules.starts]
    elif rules.step_cost is None:
        moves = [(action, child) for action, child in rules.successors(parent)]
    else:
        moves = list(rules.open_moves(parent))
    # Those that were passed over come last, in case the order of the moves has changed.
    for move in moves[passed:] + moves[:passed]:
        if (key := rules.key(move[1])) is wanted or key == wanted:
            return move
    return None
