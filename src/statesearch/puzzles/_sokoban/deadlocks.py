"""Pushes that need not be tried: into frozen positions, and away from a corral that must be opened.

Both work on the list from :meth:`FloodFill.marks`, and rely on the order of its marks.
"""

from __future__ import annotations

from statesearch.puzzles._sokoban.tables import Tables
from statesearch.reachability import FloodFill

REACHED, CUT_OFF = FloodFill.REACHED, FloodFill.CUT_OFF
BOX, WALL = FloodFill.BLOCKED, FloodFill.WALL
_STUCK = 4  # A box that is taken for a wall, until it is shown to have a way to move.


def freezes(tables: Tables, marks: list[int], box: int, to: int) -> bool:
    """Whether taking a box to a cell would freeze one off its goal. The marks end as they were."""
    mark, marks[box], marks[to] = marks[to], REACHED, BOX
    is_lost = _is_frozen(tables, marks, to)
    marks[box], marks[to] = BOX, mark
    return is_lost


def _is_frozen(tables: Tables, marks: list[int], pushed: int) -> bool:
    """Whether a box has become one of a group that can never move, not all of them on goals."""
    width = tables.width
    if _is_loose(tables, marks, pushed, 1, BOX) or _is_loose(tables, marks, pushed, width, BOX):
        return False
    group = [pushed]
    marks[pushed] = _STUCK
    for box in group:
        for step in tables.steps:
            if marks[box + step] == BOX:
                marks[box + step] = _STUCK
                group.append(box + step)
    has_changed = True
    while has_changed and marks[pushed] == _STUCK:
        has_changed = False
        for box in group:
            if marks[box] == _STUCK and (
                _is_loose(tables, marks, box, 1, WALL) or _is_loose(tables, marks, box, width, WALL)
            ):
                marks[box], has_changed = BOX, True
    is_stuck, is_astray = marks[pushed] == _STUCK, False
    for box in group:
        is_astray |= marks[box] == _STUCK and not tables.is_home[box]
        marks[box] = BOX
    return is_stuck and is_astray


def _is_loose(tables: Tables, marks: list[int], box: int, step: int, obstacle: int) -> bool:
    """Whether a box has room on both sides, and a side from which a goal can still be reached."""
    return (
        marks[box - step] < obstacle
        and marks[box + step] < obstacle
        and tables.is_live[box - step] + tables.is_live[box + step] > 0
    )


def urgent_pushes(tables: Tables, marks: list[int], boxes: tuple[int, ...]) -> list[int]:
    """The fewest pushes, as ``4 * box + side``, among which a best solution finds its first.

    A *corral* is some boxes and cut-off cells such that, however the other boxes move, the first
    push of one of its own can only be one that is legal now and goes into its cells. Such a push
    takes nothing from the player, so a solution that makes it later can as well make it now. If the
    corral has a box or a goal out of place, every solution makes one. With none, there is no way.
    """
    legal, seeds = [], []
    for box in boxes:
        for side, step in enumerate(tables.steps):
            if marks[box - step] == REACHED:
                if marks[box + step] < BOX and tables.is_live[box + step]:
                    legal.append(4 * box + side)
            elif marks[box - step] == CUT_OFF:
                seeds.append(box - step)
    corral_of = [-1] * (len(marks) if seeds else 0)
    best = legal
    for seed in seeds:
        if corral_of[seed] < 0:
            members = _corral(tables, marks, corral_of, seed)
            if any((marks[cell] == BOX) != tables.is_home[cell] for cell in members):
                pushes = [push for push in legal if corral_of[push >> 2] == seed]
                if len(pushes) < len(best):
                    best = pushes
    return best


def _corral(tables: Tables, marks: list[int], corral_of: list[int], seed: int) -> list[int]:
    """The cells and boxes of the corral around ``seed``, marked with it. Empty if there is none."""
    members = [seed]
    corral_of[seed] = seed
    for cell in members:
        for step in tables.steps:
            needed = ahead = cell + step
            if marks[cell] == BOX:
                behind = cell - step
                if not tables.is_live[ahead] or marks[behind] == WALL or corral_of[behind] == seed:
                    continue  # This push loses the box, or cannot be the corral's first.
                if marks[behind] != REACHED and (marks[ahead] != BOX or corral_of[ahead] != seed):
                    needed = behind  # It cannot be the first either, once that cell is a member.
                elif marks[ahead] == REACHED:
                    return []  # The box can be pushed along or out.
            if marks[needed] in (CUT_OFF, BOX) and corral_of[needed] != seed:
                corral_of[needed] = seed
                members.append(needed)
    return members
