"""The properties that a single state or move can break, as the goal of a search."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Any

import attrs

from statesearch._api.protocols.combining import always, any_of, negated
from statesearch._api.protocols.properties import Moves, Properties
from statesearch._core import Counterexample, Predicate, ProblemError, Rules, Solution, brief

Key = Callable[[Any], Hashable]

_BROKEN = "\0broken"
"""The key of any state that breaks an invariant. The first such state ends the search."""


class BrokenStep(Exception):
    """One of a state's moves breaks a property of steps."""


@attrs.frozen
class Safety:
    """The invariants, the properties of steps and the check for deadlock, within a constraint."""

    rules: Rules
    """Their ``is_goal`` is the problem's own, if a deadlock is looked for and it has one."""
    asked: Properties

    def admits(self) -> Predicate:
        """Whether to go to a state: it is within the constraint, or it ends the search."""
        constraint = self.asked.constraint
        return always if constraint is None else any_of([constraint, *self._failures()])

    def _failures(self) -> list[Predicate]:
        return [negated(holds) for holds in self.asked.invariants.values()]

    def _breaks_a_step(self) -> Predicate:
        breaks = any_of([negated(holds) for holds in self.asked.steps.values()])
        return _has_move(self.rules.successors, breaks)

    def as_goal(self) -> Rules:
        """The rules whose goals are the states that break a property, or whose moves do."""
        rules, asked, tests = self.rules, self.asked, self._failures()
        if rules.state_key is not None and tests:
            rules = attrs.evolve(rules, state_key=_key_unless(any_of(tests), rules.state_key))
        if asked.deadlock:
            tests.append(_deadlocked(rules.successors, rules.is_goal))
        if asked.steps:
            tests.append(self._breaks_a_step())
        if asked.constraint is not None:
            admits = self.admits()
            starts = tuple(start for start in rules.starts if ask(rules, admits, start))
            rules = attrs.evolve(rules, starts=starts, successors=_only(rules.successors, admits))
        return attrs.evolve(rules, is_goal=any_of(tests), expects_goal=False)

    def for_walks(self) -> Rules:
        """The same, but ``successors`` raises ``BrokenStep``, so a walk's last state is spared."""
        rules = Safety(self.rules, attrs.evolve(self.asked, steps={})).as_goal()
        if not self.asked.steps:
            return rules
        return attrs.evolve(rules, successors=_unless(self._breaks_a_step(), rules.successors))

    def counterexample(self, way: Solution[Any, Any]) -> Counterexample[Any, Any]:
        """The run along a way to a goal. It names the first property that is broken there."""
        rules, asked, state = self.rules, self.asked, way.states[-1]
        run = way.states, way.actions, None, way.stats
        with rules.explaining(state):
            for name, holds in asked.invariants.items():
                if not holds(state):
                    return Counterexample(name, *run, "invariant")
            if asked.deadlock and _deadlocked(rules.successors, rules.is_goal)(state):
                return Counterexample("deadlock", *run, "deadlock")
            for action, child in rules.successors(state) if asked.steps else ():
                for name, holds in asked.steps.items():
                    if not holds((state, action, child)):
                        stats = attrs.evolve(way.stats, depth=way.depth + 1)
                        states, actions = (*way.states, child), (*way.actions, action)
                        return Counterexample(name, states, actions, None, stats, "step")
        raise unsteady(state)


def ask(rules: Rules, function: Callable[[Any], Any], state: Any) -> Any:
    """What a function gives for a state, which any exception names."""
    with rules.explaining(state):
        return function(state)


def unsteady(state: Any) -> ProblemError:
    """The error for a counterexample that is none when it is replayed."""
    return ProblemError(
        f"A property failed during the search, but not on the way to {brief(state)} when that was "
        "replayed. A predicate, and a function that gives an action's group, must give the same "
        "answer each time, and for all the states with the same state_key()."
    )


def _key_unless(fails: Predicate, state_key: Key) -> Key:
    """A key that never merges a state that breaks an invariant into one that keeps them all."""

    def key(state: Any) -> Hashable:
        return _BROKEN if fails(state) else state_key(state)

    return key


def _only(successors: Moves, admits: Predicate) -> Moves:
    def admitted_moves(state: Any) -> Iterator[tuple[Any, Any]]:
        for action, child in successors(state):
            if admits(child):
                yield action, child

    return admitted_moves


def _unless(breaks_a_step: Predicate, successors: Moves) -> Moves:
    def sound_moves(state: Any) -> Iterator[tuple[Any, Any]]:
        if breaks_a_step(state):
            raise BrokenStep
        yield from successors(state)

    return sound_moves


def _has_move(successors: Moves, is_special: Predicate) -> Predicate:
    def has_move(state: Any) -> bool:
        return any(is_special((state, action, child)) for action, child in successors(state))

    return has_move


def _deadlocked(successors: Moves, is_goal: Predicate | None) -> Predicate:
    def is_deadlocked(state: Any) -> bool:
        for _ in successors(state):
            return False
        return is_goal is None or not is_goal(state)

    return is_deadlocked
