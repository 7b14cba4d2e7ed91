"""Finding a run that never comes to a goal, in a graph whose goals have no moves."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import attrs

_NEW, _OPEN, _DONE = range(3)
_STATES_BETWEEN_CHECKS = 256


class Lasso(NamedTuple):
    """A run, as the numbers of its states."""

    stem: list[int]
    """From a start to a state with no moves, or to where the loop begins."""
    loop: list[int]
    """The states after that one, up to and including itself. It is empty if there is no loop."""


@attrs.frozen
class LassoFinder:
    """States are numbered nearest first. Those from ``expanded`` on have moves that are unknown."""

    starts: int
    expanded: int
    offsets: Sequence[int]
    targets: Sequence[int]
    """The moves of state ``n`` lead to ``targets[offsets[n] : offsets[n + 1]]``."""
    is_goal: Sequence[object]
    check: Callable[[int], None]
    """Raises at a limit. It is told of the bytes that are about to be taken."""

    def find(self) -> Lasso | None:
        """A run that ends short of a goal, or else one that loops, or else ``None``."""
        if (end := self._first_end()) is not None:
            return Lasso(self._path(range(self.starts), end), [])
        if (state := self._state_on_a_cycle()) is None:
            return None
        cycle = self._path(self._moves(state), state)
        entry = cycle.index(min(cycle)) + 1  # No state of the stem is then on the loop.
        loop = cycle[entry:] + cycle[:entry]
        return Lasso(self._path(range(self.starts), loop[-1]), loop)

    def _moves(self, state: int) -> Sequence[int]:
        return self.targets[self.offsets[state] : self.offsets[state + 1]]

    def _first_end(self) -> int | None:
        offsets, is_goal = self.offsets, self.is_goal
        for state in range(self.expanded):
            if not state % _STATES_BETWEEN_CHECKS:
                self.check(0)
            if offsets[state] == offsets[state + 1] and not is_goal[state]:
                return state
        return None

    def _state_on_a_cycle(self) -> int | None:
        """The nearest state of the first cycle that a depth-first search closes."""
        offsets, targets, expanded = self.offsets, self.targets, self.expanded
        self.check(expanded)
        marks, stack, cursors, entered = bytearray(expanded), array("q"), array("q"), 0
        for root in range(min(self.starts, expanded)):
            if marks[root] == _NEW:
                marks[root] = _OPEN
                stack.append(root)
                cursors.append(offsets[root])
            while stack:
                if not (entered := entered + 1) % _STATES_BETWEEN_CHECKS:
                    self.check(0)
                for edge in range(cursors[-1], offsets[stack[-1] + 1]):
                    if (child := targets[edge]) < expanded and marks[child] != _DONE:
                        if marks[child] == _OPEN:
                            return min(stack[stack.index(child) :])
                        marks[child], cursors[-1] = _OPEN, edge + 1
                        stack.append(child)
                        cursors.append(offsets[child])
                        break
                else:
                    marks[stack.pop()] = _DONE
                    cursors.pop()
        return None

    def _path(self, sources: Iterable[int], end: int) -> list[int]:
        """A shortest path from any of the sources to ``end``. There must be one."""
        expanded = self.expanded
        self.check(16 * expanded)
        parents, queue = array("q", [-1]) * expanded, array("q")
        for source in sources:
            if source < expanded:
                parents[source] = source
                queue.append(source)
        for count, state in enumerate(queue):
            if parents[end] >= 0:
                break
            if not count % _STATES_BETWEEN_CHECKS:
                self.check(0)
            for child in self._moves(state):
                if child < expanded and parents[child] < 0:
                    parents[child] = state
                    queue.append(child)
        path = [end]
        while parents[path[-1]] != path[-1]:
            path.append(parents[path[-1]])
        return path[::-1]
