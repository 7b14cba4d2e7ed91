"""A test for lost positions that is too slow for A*, and pays where few positions are expanded."""

from __future__ import annotations

from statesearch.puzzles._sokoban.deadlocks import (
    BOX,
    CUT_OFF,
    REACHED,
    WALL,
    freezes,
    urgent_pushes,
)
from statesearch.puzzles._sokoban.tables import Tables
from statesearch.reachability import FloodFill

_MOST_BOXES_SEEN = 400
"""In all the positions of one corral's search. After that it has the benefit of the doubt."""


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
            if box in left and not freezes(tables, marks, box, to):
                if is_inside[to]:
                    after[after.index(box)] = to
                    pending.append((box, tuple(after)))
                else:
                    left.remove(box)
        if len(left) < len(boxes):
            del pending[earlier:]
            pending.append((player, tuple(left)))
    return True


def _scrambled(cell: int) -> int:
    """A number whose sum over some cells tells them from others, all but surely."""
    mixed = (cell + 1) * 48_271_193 % 2_147_483_647
    return mixed * mixed % 1_000_000_000_039
