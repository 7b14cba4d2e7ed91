"""IDA*: depth-first searches under a rising bound on cost plus estimate."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator
from typing import Any

from statesearch._core import LimitReached, Rules, Watch
from statesearch._engines.python.base import PythonBase, explain
from statesearch._engines.python.paths import ROOT
from statesearch._engines.search import REMEMBERED, REMEMBERED_A_MOVE, whole_part
from statesearch._engines.ties import add, f_value, gap, is_out_of_reach, is_rounding, stays_dearer


class PythonIDAStar(PythonBase):
    """Keeps the path, and the least known costs of a few states near the start.

    What it remembers only saves time. The solution is the first path with no loop, in the order of
    ``successors``, that keeps within the least bound that any solution does.
    """

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(watch)
        self.lower_bound: float = 0
        self._rules = rules
        self._known: dict[Hashable, tuple[float, float | None]] = {}
        """A state's least cost so far, and the bound under which it was last searched."""
        self._next_bound: float | None = 0
        self._found = self._expanded = 0
        self._has_floats = False

    @property
    def states(self) -> int:
        """A state that is not remembered counts each time that it is found."""
        return self._found

    @property
    def expanded(self) -> int:
        return self._expanded

    @property
    def depth(self) -> int:
        return whole_part(self.lower_bound)

    def least_memory(self, states: int, key_bytes: int) -> int:
        return 0

    def run(self) -> list[Any] | None:
        limits = self._watch.limits
        while self._next_bound is not None:
            self.lower_bound, self._next_bound = self._next_bound, None
            if is_out_of_reach(self.lower_bound, limits.reach):
                raise limits.out_of_reach()
            if path := self._descend(self.lower_bound):
                return path
        return None

    def _descend(self, bound: float) -> list[Any] | None:
        rules, successors = self._rules, self._moves(self._rules)
        starts = ((None, start) for start in rules.starts)
        stack: list[tuple[Any, float, float, Iterator[tuple[Any, Any]]]] = [(ROOT, 0, 0, starts)]
        on_path: dict[Hashable, None] = {ROOT: None}
        state = child = key = None
        try:
            while stack:
                state, so_far, foreseen, moves = stack[-1]
                for action, child in moves:
                    step = 0 if state is ROOT else rules.cost(state, action, child)
                    if step == math.inf:
                        continue
                    if type(cost := so_far + step) is float:
                        cost, self._has_floats = add(so_far, step), True
                    key = child if rules.state_key is None else rules.state_key(child)
                    if key in on_path or not self._visit(key, so_far, cost, bound, len(stack)):
                        continue
                    if (estimate := rules.estimate(child)) == math.inf:
                        continue
                    if (f := cost + estimate) > bound and (self._has_floats or type(f) is float):
                        f = f_value(cost, estimate, step, bound, foreseen)
                        self._has_floats = True
                        if f > bound and key in self._known:  # Another move may yet tie.
                            self._known[key] = cost, None
                    if f > bound:
                        if self._next_bound is None or f < self._next_bound:
                            self._next_bound = f
                        continue
                    state, on_path[key] = child, None
                    if rules.is_goal is not None and rules.is_goal(state):
                        return [*(entry[0] for entry in stack[1:]), state]
                    self._expanded += 1
                    self._check_when_due()
                    stack.append((state, cost, estimate, iter(successors(state))))
                    break
                else:
                    stack.pop()
                    on_path.popitem()
        except Exception as error:
            explain(rules, error, state, child, key)
            raise
        return None

    def _visit(self, key: Hashable, so_far: float, cost: float, bound: float, depth: int) -> bool:
        """Note a visit, unless a cheaper one is known, or one as cheap under this bound."""
        known = self._known.get(key)
        if known is None:
            if self._found >= self._watch.limits.max_states:
                raise LimitReached("max_states")
            self._found += 1
            if len(self._known) >= max(REMEMBERED, REMEMBERED_A_MOVE * depth):
                return True
        elif self._has_floats:
            excess = gap(cost, known[0])
            is_no_cheaper = is_rounding(-excess, gap(cost, so_far))
            if is_no_cheaper if known[1] == bound else stays_dearer(excess, bound):
                return False
        elif cost > known[0] or (cost == known[0] and known[1] == bound):
            return False
        self._known[key] = cost, bound
        return True
