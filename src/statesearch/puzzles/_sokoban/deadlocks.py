"""Pushes that need not be tried: into frozen positions, and away from a corral that must be opened.

Both work on a *survey*: a list with one of these marks for each cell.
"""

from __future__ import annotations

from typing import Protocol


class Warehouse(Protocol):
    """The tables that are read here."""

    @property
    def width(self) -> int: ...
    @property
    def steps(self) -> list[int]: ...
    @property
    def is_home(self) -> list[int]: ...
    @property
    def is_live(self) -> list[int]: ...


REACHED, CUT_OFF, BOX, WALL = range(4)
_STUCK = 4  # A box that is taken for a wall, until it is shown to have a way to move.


def is_frozen(level: Warehouse, survey: list[int], pushed: int) -> bool:
    """Whether a box has become one of a group that can never move, not all of them on goals."""
    width = level.width
    if _is_loose(level, survey, pushed, 1, BOX) or _is_loose(level, survey, pushed, width, BOX):
        return False
    group = [pushed]
    survey[pushed] = _STUCK
    for box in group:
        for step in level.steps:
            if survey[box + step] == BOX:
                survey[box + step] = _STUCK
                group.append(box + step)
    has_changed = True
    while has_changed and survey[pushed] == _STUCK:
        has_changed = False
        for box in group:
            if survey[box] == _STUCK and (
                _is_loose(level, survey, box, 1, WALL) or _is_loose(level, survey, box, width, WALL)
            ):
                survey[box], has_changed = BOX, True
    is_stuck, is_astray = survey[pushed] == _STUCK, False
    for box in group:
        is_astray |= survey[box] == _STUCK and not level.is_home[box]
        survey[box] = BOX
    return is_stuck and is_astray


def _is_loose(level: Warehouse, survey: list[int], box: int, step: int, obstacle: int) -> bool:
    """Whether a box has room on both sides, and a side from which a goal can still be reached."""
    return (
        survey[box - step] < obstacle
        and survey[box + step] < obstacle
        and level.is_live[box - step] + level.is_live[box + step] > 0
    )


def urgent_pushes(level: Warehouse, survey: list[int], boxes: tuple[int, ...]) -> list[int]:
    """The fewest pushes, as ``4 * box + side``, among which a best solution finds its first.

    A *corral* is some boxes and cut-off cells such that, however the other boxes move, the first
    push of one of its own can only be one that is legal now and goes into its cells. Such a push
    takes nothing from the player, so a solution that makes it later can as well make it now. If the
    corral has a box or a goal out of place, every solution makes one. With none, there is no way.
    """
    legal, seeds = [], []
    for box in boxes:
        for side, step in enumerate(level.steps):
            if survey[box - step] == REACHED:
                if survey[box + step] < BOX and level.is_live[box + step]:
                    legal.append(4 * box + side)
            elif survey[box - step] == CUT_OFF:
                seeds.append(box - step)
    corral_of = [-1] * (len(survey) if seeds else 0)
    best = legal
    for seed in seeds:
        if corral_of[seed] < 0:
            members = _corral(level, survey, corral_of, seed)
            if any((survey[cell] == BOX) != level.is_home[cell] for cell in members):
                pushes = [push for push in legal if corral_of[push >> 2] == seed]
                if len(pushes) < len(best):
                    best = pushes
    return best


def _corral(level: Warehouse, survey: list[int], corral_of: list[int], seed: int) -> list[int]:
    """The cells and boxes of the corral around ``seed``, marked with it. Empty if there is none."""
    members = [seed]
    corral_of[seed] = seed
    for cell in members:
        for step in level.steps:
            needed = ahead = cell + step
            if survey[cell] == BOX:
                behind = cell - step
                if not level.is_live[ahead] or survey[behind] == WALL or corral_of[behind] == seed:
                    continue  # This push loses the box, or cannot be the corral's first.
                if survey[behind] != REACHED and (survey[ahead] != BOX or corral_of[ahead] != seed):
                    needed = behind  # It cannot be the first either, once that cell is a member.
                elif survey[ahead] == REACHED:
                    return []  # The box can be pushed along or out.
            if survey[needed] in (CUT_OFF, BOX) and corral_of[needed] != seed:
                corral_of[needed] = seed
                members.append(needed)
    return members
