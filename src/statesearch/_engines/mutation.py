"""Catching a method that edits the state it is given.

The search would file that state under one key and go on with another, and could miss a solution.
Compiled code needs no such check, because a method that might do so does not compile.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import attrs

from statesearch._core import ProblemError, Rules, brief
from statesearch._inspect import is_frozen, parts

Key = Callable[[Any], Hashable]

_ATOMS = int, float, complex, str, bytes, range, type(None), enum.Enum
_THOROUGH = 256
"""So many states have their successors watched too. An edit of those is a habit, and shows soon."""


def guarded(rules: Rules) -> Rules:
    """The rules, which raise ``ProblemError`` at such an edit if their states allow one."""
    # With a key, a start such as None may be followed by lists.
    is_keyed = rules.state_key is not None
    if not any(_can_change(x) or (is_keyed and _is_bare(x)) for x in rules.starts[:1]):
        return rules
    names, key = ["is_goal", "heuristic", "search_dominance"], rules.key
    if rules.state_key is not None and (own := rules.hook("state_key")) != rules.state_key:
        names, key = [*names, "state_key"], own or key  # It calls the predicates of verify().
    tests: dict[str, Any] = {x: _test(rules, x, key) for x in names if getattr(rules, x)}
    return attrs.evolve(rules, successors=_successors(rules, key), **tests)


def changed(culprit: str, state: Any) -> ProblemError:
    """The error for a state that no longer has the key that it had."""
    return ProblemError(
        f"{culprit} changed a state, which is now {brief(state)}. A state must stay as it was "
        "given: change a copy of it. check_problem() looks for such edits."
    )


def _is_bare(state: object) -> bool:
    return isinstance(state, _ATOMS) or (type(state) is tuple and not state)


def _can_change(state: object) -> bool:
    waiting = [state]
    while waiting:
        if not isinstance(value := waiting.pop(), _ATOMS):
            if not (isinstance(value, tuple) or type(value) is frozenset or is_frozen(type(value))):
                return True
            waiting += parts(value)
    return False


def _test(rules: Rules, name: str, key: Key) -> Callable[[Any], Any]:
    method = getattr(rules, name)
    culprit = "A predicate" if rules.made_of else f"{name}()"

    def test(state: Any) -> Any:
        if isinstance(state, _ATOMS):
            return method(state)
        before, result = hash(key(state)), method(state)
        if hash(key(state)) != before:
            raise changed(culprit, state)
        return result

    return test


def _successors(rules: Rules, key: Key) -> Callable[[Any], Any]:
    method, expansions = rules.successors, itertools.count()
    culprit = f"{rules.mover}(){' or step_cost()' if rules.step_cost else ''}"

    def watched(moves: Iterable[Any], state: Any, before: int) -> Iterator[Any]:
        is_thorough, given = next(expansions) < _THOROUGH, [(state, before)]
        for move in moves:
            child = move[-1] if type(move) is tuple and move else None
            if child is state or (is_thorough and not isinstance(child, _ATOMS)):
                # A closed move's state need have no key, and the engine explains any other fault.
                with contextlib.suppress(TypeError, ValueError, LookupError):
                    given.append((child, hash(key(child))))
            yield move
        for each, earlier in given:
            if hash(key(each)) != earlier:
                raise changed(culprit, each)

    @functools.wraps(method)
    def successors(state: Any) -> Any:
        if isinstance(state, _ATOMS):
            return method(state)
        before, moves = hash(key(state)), method(state)
        return watched(moves, state, before) if moves is not None else None

    return successors
