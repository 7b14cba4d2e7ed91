"""Turning a problem round, and testing its claim that every move can be undone."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import Any

import attrs

from statesearch._core import Counts, LimitReached, ProblemError, Rules, Watch, ask, brief, has_hook
from statesearch._engines.mutation import guarded
from statesearch._engines.search import Search

_MOVES_TRIED = 64
_MOVES_LOOKED_THROUGH = 10_000
# What the checks of a census may spend, in moves: at first, and then for each check.
_FIRST_ALLOWANCE = 30_000
_ALLOWANCE = 32
_STATES_BETWEEN_CHECKS = 256
_STATES_NEAR_THE_ENDS = 64


def backward_rules(
    rules: Rules, asker: str, watch: Watch, goals: Iterable[Any] | None = None
) -> Rules:
    """Rules that start from the goals, and whose successors are the problem's predecessors."""
    goals = goal_states(rules, asker) if goals is None else goals
    turned, starts = turned_round(rules, asker), _checked(guarded(rules), goals, watch)
    if not has_hook(rules.problem, "predecessors"):
        for ends in rules.starts, starts:
            _check_near(guarded(rules), ends, watch)
    return attrs.evolve(turned, starts=starts)


def goal_states(rules: Rules, asker: str) -> Iterable[Any]:
    """What the hook gives, or a ``ProblemError`` that says who needs it."""
    if not has_hook(rules.problem, "goal_states"):
        raise _lacks(rules, asker, "goal_states(self), returning a list of the goals")
    goals: Iterable[Any] = ask(rules.problem, "goal_states")
    if isinstance(goals, str | bytes) or not isinstance(goals, Iterable):
        raise ProblemError(
            f"goal_states() returned {brief(goals)}. Return a list of states, even for one goal."
        )
    return goals


def _lacks(rules: Rules, asker: str, hook: str) -> ProblemError:
    return ProblemError(
        f"{asker} searches backward, which {type(rules.problem).__name__} does not say how to do. "
        f"In a subclass of Problem, write def {hook}."
    )


def turned_round(rules: Rules, asker: str) -> Rules:
    """Rules with the same starts, whose successors are the problem's predecessors."""
    step_cost, predecessors = rules.step_cost, rules.hook("predecessors")
    turned = attrs.evolve(rules, is_goal=None, heuristic=None)
    if predecessors is not None:
        cost = step_cost and _cost_of_predecessor(step_cost)
        return attrs.evolve(turned, successors=predecessors, step_cost=cost, mover="predecessors")
    if not rules.is_reversible():
        raise _lacks(
            rules,
            asker,
            "predecessors(self, state), yielding (action, earlier_state) pairs, or, if every move "
            "can be undone by one move, def is_reversible(self), returning True",
        )
    if step_cost is None:
        return turned
    # The way back may cost more than the way there, so the forward move itself must be found.
    moves = _moves_into(rules.successors, rules.state_key)
    return attrs.evolve(turned, successors=moves, step_cost=_cost_of_move_into(step_cost))


# The compiled engine takes these three closures as it takes the user's methods.


def _cost_of_predecessor(step_cost: Callable[..., Any]) -> Callable[[Any, Any, Any], Any]:
    return lambda state, action, earlier: step_cost(earlier, action, state)


def _cost_of_move_into(step_cost: Callable[..., Any]) -> Callable[[Any, Any, Any], Any]:
    return lambda _, move, earlier: step_cost(earlier, move[0], move[1])


def _moves_into(
    successors: Callable[[Any], Iterable[tuple[Any, Any]]],
    state_key: Callable[[Any], Hashable] | None,
) -> Callable[[Any], Iterator[tuple[Any, Any]]]:
    def moves(state: Any) -> Iterator[tuple[Any, Any]]:
        key = state if state_key is None else state_key(state)
        for _, earlier in successors(state):
            for action, later in successors(earlier):
                if (later if state_key is None else state_key(later)) == key:
                    yield (action, later), earlier

    return moves


def _checked(rules: Rules, goals: Iterable[Any], watch: Watch) -> tuple[Any, ...]:
    """The goals, within the limits, for they may be endless."""
    assert rules.is_goal is not None
    listed: list[Any] = []
    for goal in goals:
        if len(listed) > watch.limits.max_states:
            raise LimitReached("max_states")
        watch.check_when_due(NOTHING_YET)
        try:
            is_goal = rules.is_goal(goal)
        except Exception as error:
            error.add_note("goal_states() must return a list of states, even for one goal")
            rules.explain(error, goal)
            raise
        if not is_goal:
            raise ProblemError(
                f"The backward search was to start from {brief(goal)}, but is_goal() is false "
                "for it. Give a list of goals, even for one."
            )
        listed.append(goal)
    return tuple(listed)


@attrs.frozen
class _NothingYet:
    engine: str = "python"
    states: int = 0
    expanded: int = 0
    depth: int = 0


NOTHING_YET: Counts = _NothingYet()
"""The counts of a search that has not begun."""


def _check_near(rules: Rules, ends: Iterable[Any], watch: Watch) -> None:
    queue, spent = list(islice(ends, _STATES_NEAR_THE_ENDS)), 0
    seen: set[Hashable] = set()
    for state in queue:
        key = rules.checked_key(state)
        if len(seen) == _STATES_NEAR_THE_ENDS or spent > _FIRST_ALLOWANCE:
            return
        if key not in seen:
            seen.add(key)
            spent += check_undoable(rules, state, watch, NOTHING_YET)
            queue += [child for _, child in islice(rules.successors(state), _MOVES_TRIED)]


def check_undoable(rules: Rules, state: Any, watch: Watch, counts: Counts) -> int:
    """Raise ``ProblemError`` for a move from ``state`` with no way back. Gives the moves seen."""
    spent = 1
    with rules.explaining(state):
        key = rules.key(state)
        moves = [(a, child) for a, child in islice(rules.successors(state), _MOVES_TRIED)]
    for action, child in moves:
        with rules.explaining(child):
            for count, (_, back) in enumerate(rules.successors(child)):
                spent += 1
                watch.check_when_due(counts)
                other = rules.key(back)
                if other is key or other == key or count == _MOVES_LOOKED_THROUGH:
                    break
            else:
                raise ProblemError(not_undoable(state, action, child))
    return spent


def not_undoable(state: Any, action: Any, child: Any) -> str:
    """What to say of a move that has no way back."""
    return (
        f"is_reversible() is true, but no move undoes {brief(action)}, which leads from "
        f"{brief(state)} to {brief(child)}. Return False, or add the missing move."
    )


class ReversibilityChecks:
    """Grows a search. If that forgets old layers, it tests a sample of them on the way.

    A one-way move that escapes the sample can bring old states round for ever. So one state is
    watched for, and replaced ever more rarely, as in Brent's way of finding cycles.
    """

    def __init__(self, search: Search, rules: Rules, watch: Watch) -> None:
        self._search, self._rules, self._watch = search, guarded(rules), watch
        self._next_depth = self._checks = self._spent = 0
        self._watched: Hashable = object()

    def grow(self, max_depth: float) -> None:
        """As :meth:`Search.grow`."""
        search, rules = self._search, self._rules
        if not rules.forgets:
            return search.grow(max_depth)
        search.grow(min(max_depth, self._next_depth))
        if search.exhausted or search.depth >= self._next_depth:
            self._check()

    def _check(self) -> None:
        search, rules = self._search, self._rules
        self._checks += 1
        allowance = _FIRST_ALLOWANCE + _ALLOWANCE * self._checks + search.states // 2048
        states = list(search.last_layer(min(max((allowance - self._spent) // 8, 1), 1000)))
        for state in states:
            if self._spent < allowance or state is states[0]:
                self._spent += check_undoable(rules, state, self._watch, search)
        key = rules.key(states[0])
        if key == self._watched and not search.exhausted:
            raise ProblemError(
                f"is_reversible() is true, but the state {brief(states[0])} turned up at two "
                "depths, so some move cannot be undone. check_problem() can look for it."
            )
        if self._checks.bit_count() == 1:
            self._watched = key
        gap = 1 if search.states < 5000 else max(_STATES_BETWEEN_CHECKS // search.sizes[-1], 1)
        self._next_depth = search.depth + gap
