"""Finding the fair cycles of a graph with labelled edges, and shortest ways to and round them.

It is written once. Python runs it on arrays, and a kernel on pointers with the same names.

A fair cycle lies in a strongly connected component, which Tarjan's walk finds. A weakly fair group
that all of a component's states enable, and none of its edges takes, rules the component out. A
strongly fair one that is never taken rules out the states that enable it, and the walk comes back
to the rest. See Emerson and Lei, "Modalities for model checking", 1987.
"""

from __future__ import annotations

import mmap
from collections.abc import Callable, Sequence
from typing import Any

import attrs

__unchecked__ = True

IS_OPEN, IS_TRIGGER, IS_WANTED, IS_TO_LACK = 1, 2, 4, 8
"""A label's flags. A run may take only open edges, from a state whose first edge is a trigger."""
NOWHERE = -1
FIRST_FAIR, _RULED_OUT = 2**31, 2**32 - 1
"""A state's place is 0, then its height on the stack, and at last its fair component or none."""
BYTES_A_STATE = 29
_NEW = 0

IsCancelled = Callable[[Any], int]


def zeros(code: str, count: int) -> Any:
    """An array that takes memory only where it is written."""
    return memoryview(mmap.mmap(-1, 8 * count + 8)).cast(code)  # type: ignore[call-overload]


@attrs.define(slots=False)
class Job:
    """A graph, and the room to work on it. Each of its first ``size`` states has an edge."""

    size: int
    offsets: Sequence[int]
    targets: Sequence[int]
    labels: Sequence[int]
    """For each edge."""
    flags: Any
    groups: Any
    """For each label, its flags; and its weak group, which is even, and its strong one, or 0."""
    first: int
    end: int
    """The range of the states to begin from."""
    is_seeking: int = 0
    component: int = 0
    home: int = NOWHERE
    lacks: int = 0
    """What :func:`_is_target` looks for."""

    def __attrs_post_init__(self) -> None:
        size, groups = self.size, max(self.groups) + 1
        self.places, self.stack, self.path, self.lows = (zeros("I", size) for _ in range(4))
        self.cursors, self.is_due, self.parents = zeros("q", size), zeros("B", size), zeros("I", 0)
        self.enablers, self.last_enabler, self.met = (zeros("I", groups) for _ in range(3))
        self.is_taken = zeros("B", groups)


def carry_out(job: Any, is_cancelled: IsCancelled) -> int:
    """Give each state that a trigger leads to its last place, or else seek a target."""
    if job.is_seeking:
        return _seek(job, is_cancelled)
    is_due = 1
    while is_due:
        is_due = 0
        for root in range(job.size):
            if is_cancelled(job):
                return NOWHERE
            if job.places[root] == _NEW and (job.is_due[root] or _is_trigger(job, root)):
                is_due |= _walk(job, root, is_cancelled)
    return NOWHERE


def _is_trigger(job: Any, state: int) -> bool:
    return bool(state < job.end and job.flags[job.labels[job.offsets[state]]] & IS_TRIGGER)


def place_after(job: Any, edge: int) -> int:
    """The place of the state that an edge leads to, if it can be taken."""
    is_open = job.flags[job.labels[edge]] & IS_OPEN and job.targets[edge] < job.size
    return int(job.places[job.targets[edge]]) if is_open else _RULED_OUT


def _walk(job: Any, child: int, is_cancelled: IsCancelled) -> int:
    """Judge each component that a new state leads to. Gives 1 if some must be walked again."""
    places, path, lows, cursors = job.places, job.path, job.lows, job.cursors
    depth = top = is_due = 0
    while (depth or child != NOWHERE) and not is_cancelled(job):
        if child != NOWHERE:
            job.stack[top], places[child], top = child, top + 1, top + 1
            path[depth], lows[depth], cursors[depth] = child, top, job.offsets[child]
            depth, child = depth + 1, NOWHERE
        state, low, edge = path[depth - 1], lows[depth - 1], cursors[depth - 1]
        end = job.offsets[state + 1]
        while edge < end and (place := place_after(job, edge)) != _NEW:
            low, edge = min(low, place), edge + 1
        if edge < end:
            child, lows[depth - 1], cursors[depth - 1] = job.targets[edge], low, edge + 1
        elif low < places[state]:
            depth -= 1
            lows[depth - 1] = min(lows[depth - 1], low)
        else:
            is_due |= _judge(job, low - 1, top, is_cancelled)
            depth, top = depth - 1, low - 1
    return is_due


def _judge(job: Any, first: int, top: int, is_cancelled: IsCancelled) -> int:
    """Settle the component on this part of the stack. Gives 1 if some of it is new again."""
    is_fair, count = _survey(job, first, top, is_cancelled)
    is_owed = False
    for index in range(count):
        if not job.is_taken[group := job.met[index]]:
            is_owed |= group & 1 == 1
            is_fair &= group & 1 == 1 or job.enablers[group] < top - first
    for height in range(first, top):
        if is_cancelled(job):
            break
        state = job.stack[height]
        if not is_fair or (is_owed and _enables_what_is_owed(job, state)):
            job.places[state] = _RULED_OUT
        elif is_owed:
            job.places[state], job.is_due[state] = _NEW, 1
        else:
            job.places[state] = FIRST_FAIR + job.stack[first]
    for index in range(count):
        group = job.met[index]
        job.enablers[group] = job.last_enabler[group] = job.is_taken[group] = 0
    return 1 if is_fair and is_owed else 0


def _survey(job: Any, first: int, top: int, is_cancelled: IsCancelled) -> tuple[bool, int]:
    """Whether a component has a cycle, and how many groups are ``met`` in it."""
    has_cycle, count = False, 0
    for height in range(first, top):
        if is_cancelled(job):
            break
        state = job.stack[height]
        for edge in range(job.offsets[state], job.offsets[state + 1]):
            is_inside = first < place_after(job, edge) < FIRST_FAIR
            has_cycle |= is_inside
            for side in range(2):
                if group := job.groups[2 * job.labels[edge] + side]:
                    if not job.enablers[group]:
                        job.met[count], count = group, count + 1
                    job.enablers[group] += job.last_enabler[group] != height + 1
                    job.last_enabler[group] = height + 1
                    job.is_taken[group] |= is_inside
    return has_cycle, count


def _enables_what_is_owed(job: Any, state: int) -> bool:
    for edge in range(job.offsets[state], job.offsets[state + 1]):
        if (group := job.groups[2 * job.labels[edge] + 1]) and not job.is_taken[group]:
            return True
    return False


def _seek(job: Any, is_cancelled: IsCancelled) -> int:
    """The target nearest to the first state that leads to one. ``parents`` count from 1."""
    queue, parents, head, tail = job.stack, job.parents, 0, 0
    for root in range(job.first, job.end):
        if not parents[root] and (job.component or _is_trigger(job, root)):
            queue[tail], parents[root], tail = root, root + 1, tail + 1
        while head < tail and not is_cancelled(job):
            state, head = queue[head], head + 1
            if _is_target(job, state):
                return int(state)
            for edge in range(job.offsets[state], job.offsets[state + 1]):
                child = job.targets[edge]
                if may_take(job, edge) and not parents[child]:
                    queue[tail], parents[child], tail = child, state + 1, tail + 1
        if is_cancelled(job):
            break
    return NOWHERE


def may_take(job: Any, edge: int) -> bool:
    """Whether a way that is sought may go along it."""
    if job.component:
        return bool(place_after(job, edge) == job.component)
    return bool(job.flags[job.labels[edge]] & IS_OPEN and job.targets[edge] < job.size)


def is_wanted(job: Any, edge: int) -> bool:
    """Whether an edge within the component is flagged so, or leads ``home``."""
    is_special = job.flags[job.labels[edge]] & IS_WANTED or job.targets[edge] == job.home
    return bool(is_special) and may_take(job, edge)


def _is_target(job: Any, state: int) -> bool:
    """A state in any fair component; or in one, a state that has or ``lacks`` such an edge."""
    if not job.component:
        return bool(FIRST_FAIR <= job.places[state] < _RULED_OUT)
    flags = 0
    for edge in range(job.offsets[state], job.offsets[state + 1]):
        if is_wanted(job, edge):
            return True
        flags |= job.flags[job.labels[edge]]
    return bool(job.lacks and not flags & IS_TO_LACK)
