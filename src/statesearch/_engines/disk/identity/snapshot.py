"""What makes a problem the same problem: its fingerprint, its starts, and its first moves."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any

import attrs

from statesearch._core import LimitReached, Rules, Watch
from statesearch._engines.disk.identity.fingerprint import BLANK, Fingerprint, digest
from statesearch._engines.disk.text import Classes, Text, is_storable
from statesearch._inspect import fields, parts

VERSION = 1
"""Of the way that ``parts`` are made. The other digests are fixed by the folder's format."""

_STATES_TRIED = 8
_MOST_MOVES = 1000
_TRIED = "what the methods give for the first few states"


@attrs.frozen
class Identity:
    """Digests, each under the name that a message gives it."""

    version: int
    parts: dict[str, str]
    """As they were before any method ran."""
    varying: dict[str, str]
    """The parts that the methods themselves change, as they were left. Absent ones are blank."""
    trials: dict[str, str]
    """The starts, and what the methods gave for a few states. Only those in common are compared."""

    def differences(self, other: Identity) -> list[str]:
        """The names of whatever shows a later problem to be a different one."""
        allowed = {name for name in {*self.varying, *other.varying} if self._allows(name, other)}
        shared = self.parts.keys() & other.parts.keys()
        changed = [name for name in shared - allowed if self.parts[name] != other.parts[name]]
        inside = tuple(name + mark for name in allowed for mark in ".[")
        lone = [
            x
            for x in (self.parts.keys() ^ other.parts.keys()) - allowed
            if not x.startswith(inside)
        ]
        # A part that only one of them has is mostly the result of another change.
        parts = sorted(changed or lone)
        trials = self.trials.keys() & other.trials.keys()
        failed = {
            name.partition(":")[0] for name in trials if self.trials[name] != other.trials[name]
        }
        return parts + sorted(failed - {_TRIED} if parts else failed)

    def _allows(self, name: str, other: Identity) -> bool:
        """A part that began full, and is full in another way, may hold rules as well as a cache."""
        first, now = self.parts.get(name, BLANK), other.parts.get(name, BLANK)
        is_blank = first.startswith(BLANK) or now.startswith(BLANK)
        return is_blank or now in (first, self.varying.get(name))

    def joined(self, other: Identity) -> Identity:
        """This identity, with what a later one of the same problem has learnt."""
        varying, trials = self.varying | other.varying, other.trials | self.trials
        return attrs.evolve(self, varying=varying, trials=trials)


class ProblemSnapshot:
    """A problem as a search first finds it."""

    def __init__(self, rules: Rules, watch: Watch, tick: Callable[[], None]) -> None:
        self._rules, self._watch = rules, watch
        self.fingerprint = self._take_fingerprint()
        known = [*_classes_in(rules.starts), *filter(is_storable, self.fingerprint.classes)]
        self.text = Text(Classes(known))
        self.examples: list[Any] = []
        """Some states near the starts."""
        starts = {self._key(start): start for start in rules.starts}
        self._trials = {
            "the starts": digest(sorted(set(map(self.text.exact, rules.starts)))),
            "is_reversible()": str(rules.is_reversible()),
        }
        self._try([starts[key] for key in sorted(starts)[:_STATES_TRIED]], tick)
        self.identity = Identity(VERSION, self.fingerprint.parts, {}, self._trials)

    def refreshed(self) -> Identity:
        """The identity, with whatever has changed since taken to vary."""
        first, now = self.identity.parts, self._take_fingerprint().parts
        changed = sorted(name for name in {*first, *now} if first.get(name) != now.get(name))
        return attrs.evolve(self.identity, varying={name: now.get(name, BLANK) for name in changed})

    def _take_fingerprint(self) -> Fingerprint:
        with self._watch.compiling():  # It cannot be cut short, and is the same work each time.
            return Fingerprint(self._rules.problem)

    def _key(self, state: Any) -> str:
        return self.text.key(self._rules.checked_key(state))

    def _try(self, queue: list[Any], tick: Callable[[], None]) -> None:
        rules, tried = self._rules, set[str]()
        for state in queue:
            if len(tried) == _STATES_TRIED:
                return
            try:
                if (name := digest([self._key(state)])) in tried:
                    continue
                tried.add(name)
                if rules.is_goal is not None:
                    self._trials[f"{_TRIED}: is_goal {name}"] = str(
                        is_goal := bool(rules.is_goal(state))
                    )
                    if is_goal:
                        return
                children = []
                for _, child in islice(rules.successors(state), _MOST_MOVES):
                    tick()
                    children.append((self._key(child), child))
            except LimitReached:
                raise
            except Exception:  # The search will report it, if it gets that far.
                return
            if len(children) < _MOST_MOVES:  # Otherwise they are a sample, perhaps from a set.
                children.sort(key=lambda pair: pair[0])
                self._trials[f"{_TRIED}: {rules.mover} {name}"] = digest(key for key, _ in children)
                queue += [child for _, child in children]
            self.examples += [child for _, child in children]


def _classes_in(value: Any) -> list[type]:
    found: dict[type, None] = {}
    waiting = [value]
    for each in waiting:
        if is_storable(cls := type(each)):
            found[cls] = None
        if cls in (tuple, list, frozenset, set):
            waiting += [item for item in each if type(item) not in (int, str)]
        elif fields(cls) is not None:
            waiting += parts(each)
    return list(found)
