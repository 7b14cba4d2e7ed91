"""Sorting a graph's states so that each comes after all that it leads to.

The walk is written once. Python runs it on arrays, and a kernel on pointers with the same names.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

__unchecked__ = True

SORTED, UNFINISHED, ON_A_CYCLE = range(3)
_NEW, _OPEN, _DONE = range(3)
LEFT_OUT_UNLESS_1 = bytes.maketrans(bytes([0, 1]), bytes([_DONE, _NEW]))
"""Makes the first marks, for a walk of only some of the states."""
_STEPS_IN_PYTHON = 1024


def walk_on(walk: Any, steps: int) -> int:
    """Go on with a depth-first walk, and list each state in ``order`` as it is left.

    It starts from the highest state that is new. So where all edges lead to higher states, it goes
    straight through the arrays. ``root`` is the number of states at first, and all else is zeros.
    """
    offsets, targets, marks = walk.offsets, walk.targets, walk.marks
    stack, cursors, order = walk.stack, walk.cursors, walk.order
    root, depth, count = walk.root, walk.depth, walk.count
    while (root or depth) and (steps := steps - 1):
        if not depth:
            root -= 1
            if marks[root] != _NEW:
                continue
            marks[root], stack[0], cursors[0], depth = _OPEN, root, offsets[root], 1
        state, edge = stack[depth - 1], cursors[depth - 1]
        end = offsets[state + 1]
        while edge < end and marks[targets[edge]] == _DONE:
            edge += 1
        if edge == end:
            marks[state], order[count], count, depth = _DONE, state, count + 1, depth - 1
            continue
        child = stack[depth] = targets[edge]
        if marks[child] == _OPEN:
            walk.depth = depth
            return ON_A_CYCLE
        marks[child], cursors[depth - 1], cursors[depth] = _OPEN, edge + 1, offsets[child]
        depth += 1
    walk.root, walk.depth, walk.count = root, depth, count
    return UNFINISHED if root or depth else SORTED


def cycle_on(stack: Sequence[int], depth: int) -> list[int]:
    """After ``ON_A_CYCLE``, its states, from the lowest round to that again."""
    path = list(stack[: depth + 1])
    cycle = path[path.index(path[-1]) : -1]
    first = cycle.index(min(cycle))
    return cycle[first:] + cycle[: first + 1]


def postorder(
    offsets: Sequence[int], targets: Sequence[int], found: int, check: Callable[[int], None]
) -> tuple[Sequence[int], list[int]]:
    """The expanded states in that order, or else those of a cycle. ``check`` is as a hook's."""
    size = len(offsets) - 1
    check(17 * size)
    walk = SimpleNamespace(offsets=offsets, targets=targets, root=size, depth=0, count=0)
    walk.marks, walk.cursors = (
        bytearray(size).ljust(found, bytes([_DONE])),
        array("q", [0]) * size,
    )
    walk.stack, walk.order = array("I", [0]) * (size + 1), array("I", [0]) * size
    while (status := walk_on(walk, _STEPS_IN_PYTHON)) == UNFINISHED:
        check(0)
    return walk.order, cycle_on(walk.stack, walk.depth) if status == ON_A_CYCLE else []
