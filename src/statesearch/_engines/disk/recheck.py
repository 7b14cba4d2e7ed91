"""Checking stored work in full: a second search from the starts, compared a layer at a time."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from statesearch._core import Rules
from statesearch._engines.disk.journal import Journal, ScratchJournal
from statesearch._engines.disk.planner import Planner
from statesearch._engines.disk.shards import Table
from statesearch._engines.disk.text import Text


class Mismatch(Exception):
    """The stored work is not the problem's. It says where the two part."""


class Recheck:
    """The second search's progress. The caller adds to ``scratch`` whenever it is asked to."""

    def __init__(self, stored: Journal, rules: Rules, text: Text) -> None:
        self._stored, self._rules, self._text = stored, rules, text
        self.scratch = ScratchJournal(stored)
        self._agreed = 0

    @property
    def usable_layers(self) -> int:
        """How many stored layers may be given out. The last of them must be one that is kept."""
        return self._agreed if self._agreed - 1 in self._stored.layers else 0

    @property
    def has_new_layer(self) -> bool:
        """Whether :meth:`compare` is due."""
        return len(self.scratch.sizes) > self._agreed

    def compare(self, planner: Planner, replace: Callable[[int, Table], None]) -> None:
        """Compare the newest layer. Where other states now stand for its keys, ``replace`` it."""
        stored, scratch, depth = self._stored, self.scratch, self._agreed
        if stored.sizes[depth : depth + 1] != [scratch.sizes[depth]]:
            raise _at(depth)
        if (table := stored.layers.get(depth)) is not None:
            if is_recoded := stored.encoding != scratch.encoding:
                table = planner.recode(table, stored.encoding or {})
            has_same_keys, has_same_states = planner.compare(scratch.layers[depth], table)
            scratch.discard(table if is_recoded else ())
            if not has_same_keys:
                raise _at(depth)
            if not has_same_states:
                replace(depth, planner.union([scratch.layers[depth]], []))
        self._agreed += 1

    def is_done(self) -> bool:
        """Whether all the stored work has been found right."""
        stored, scratch = self._stored, self.scratch
        if self.has_new_layer:
            return False
        if self._agreed == len(stored.sizes) and not stored.exhausted:
            self._check_trail()
            return True
        if scratch.trail:
            raise Mismatch(f"the goals at depth {self._agreed}")
        if scratch.exhausted and self._agreed < len(stored.sizes):
            raise _at(self._agreed)
        return scratch.exhausted

    def _check_trail(self) -> None:
        rules, states = self._rules, list(self._text.read(self._stored.trail))
        if not states:
            return
        is_right = rules.is_goal is not None and rules.is_goal(states[0])
        for child, parent in pairwise(states):
            key = rules.key(child)
            is_right = is_right and any(rules.key(x) == key for _, x in rules.successors(parent))
        if len(states) > len(self._stored.sizes):
            is_right = is_right and rules.key(states[-1]) in map(rules.key, rules.starts)
        if not is_right:
            raise Mismatch("the moves or the goal of the stored solution")


def _at(depth: int) -> Mismatch:
    return Mismatch(f"the states at depth {depth}")
