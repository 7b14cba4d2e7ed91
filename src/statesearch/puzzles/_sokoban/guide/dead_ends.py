"""Tests for lost positions that are too slow for A*, and pay where few positions are expanded.

Both work on the list from :meth:`FloodFill.marks`.
"""

from __future__ import annotations

from statesearch.puzzles._sokoban.deadlocks import (
    BOX,
    CUT_OFF,
    REACHED,
    WALL,
    is_frozen,
    urgent_pushes,
)
from statesearch.puzzles._sokoban.guide.packing import Plan
from statesearch.puzzles._sokoban.guide.trips import Floor
from statesearch.puzzles._sokoban.tables import Tables
from statesearch.reachability import FloodFill

_MOST_BOXES_SEEN = 800
"""In all the positions of one corral's search. After that it has the benefit of the doubt."""


def is_walled_off(floor: Floor, plan: Plan, marks: list[int], boxes: tuple[int, ...]) -> bool:
    """Whether boxes that can never move are off their targets, or keep the others from theirs."""
    marks, stuck, count = list(marks), list(boxes), 0
    while len(stuck) != count:
        count, left = len(stuck), []
        for box in stuck:
            if _can_move(floor, plan, marks, box):
                spread(floor, marks, box)
            else:
                left.append(box)
        stuck = left
    if not stuck:
        return False
    loose = [box for box in boxes if marks[box] == REACHED]
    empty = [target for target in plan.targets if marks[target] != BOX]
    return len(loose) != len(empty) or not (
        _reach_all(floor, marks, loose, empty, plan.way)
        and _reach_all(floor, marks, empty, loose, -plan.way)
    )


def _can_move(floor: Floor, plan: Plan, marks: list[int], box: int) -> bool:
    for step in floor.steps:
        to = box + plan.way * step
        has_room = marks[to] < BOX and (to + step == box or marks[to + step] < BOX)
        if marks[box + step] == REACHED and has_room and plan.is_live[to]:
            return True
    return False


def spread(floor: Floor, marks: list[int], first: int) -> None:
    """Mark a cell as reached, and the free cells that it leads to."""
    marks[first], cells = REACHED, [first]
    for cell in cells:
        for step in floor.steps:
            if marks[cell + step] == CUT_OFF:
                marks[cell + step] = REACHED
                cells.append(cell + step)


def _reach_all(
    floor: Floor, marks: list[int], starts: list[int], ends: list[int], way: int
) -> bool:
    """Whether a lone box from one of the starts could get to each end."""
    is_reached, cells = [0] * len(marks), list(starts)
    for cell in cells:
        is_reached[cell] = 1
    for cell in cells:
        for step in floor.steps:
            to = cell + way * step
            is_new = marks[to] == REACHED and not is_reached[to]
            if is_new and marks[cell + step] == REACHED and marks[to + step] == REACHED:
                is_reached[to] = 1
                cells.append(to)
    return all(is_reached[cell] for cell in ends)


def has_lost_corral(tables: Tables, walker: FloodFill, marks: list[int], player: int) -> bool:
    """Whether the boxes and cut-off cells by the player can never be opened, even on their own.

    It searches their pushes, and takes a box that leaves their cells off the board.
    """
    is_inside, cells, has_gap = [0] * len(marks), [player], False
    for cell in cells:
        for step in tables.steps:
            if REACHED < marks[cell + step] < WALL and not is_inside[cell + step]:
                is_inside[cell + step] = 1
                has_gap |= marks[cell + step] == CUT_OFF
                cells.append(cell + step)
    if not has_gap:
        return False
    pending, seen = [(player, tuple([cell for cell in cells if marks[cell] == BOX]))], []
    while pending:
        player, boxes = pending.pop()
        marks = walker.marks(player, boxes)
        key, is_astray = marks.index(REACHED), False
        for box in boxes:
            key += _scrambled(box)
            is_astray |= not tables.is_home[box]
        if key in seen:
            continue
        seen.append(key)
        is_open = True
        for cell in cells:
            is_astray |= marks[cell] == CUT_OFF and tables.is_home[cell] > 0
            is_open &= marks[cell] != CUT_OFF
        if is_open or not is_astray or len(seen) * len(boxes) > _MOST_BOXES_SEEN:
            return False
        left, earlier = list(boxes), len(pending)
        for push in urgent_pushes(tables, marks, boxes):
            box = push >> 2
            to, after = box + tables.steps[push & 3], list(boxes)
            marks[box], marks[to], mark = REACHED, BOX, marks[to]
            if box in left and not is_frozen(tables, marks, to):
                if is_inside[to]:
                    after[after.index(box)] = to
                    pending.append((box, tuple(after)))
                else:
                    left.remove(box)
            marks[box], marks[to] = BOX, mark
        if len(left) < len(boxes):
            del pending[earlier:]
            pending.append((player, tuple(left)))
    return True


def _scrambled(cell: int) -> int:
    """A number whose sum over some cells tells them from others, all but surely."""
    mixed = (cell + 1) * 48_271_193 % 2_147_483_647
    return mixed * mixed % 1_000_000_000_039
