"""What can be worked out about a level from its walls and goals alone."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import chain

from statesearch._grid import Grid
from statesearch.puzzles._sokoban.deadlocks import CUT_OFF, WALL
from statesearch.puzzles._sokoban.matching import FAR
from statesearch.puzzles._sokoban.rules import State, Warehouse
from statesearch.reachability import CutVertices

# A level with fewer placings of its boxes than this is solved sooner than finer tables are made.
_EASY = 200_000
# No limit is watching while tables are made, so their sizes, in goals times cells, are bounded.
_MOST_FOR_SIDES = 10_000
_MOST_FOR_MATCHING = 200_000
_MOST_FLOOR_FOR_SIDES = 400
_MOST_GOALS = 64
_WIDEST_ROW = 62


def warehouse(
    grid: Grid, cells: str, start: State, goals: Sequence[int], *, walks: bool
) -> Warehouse:
    """The tables for a floor. Unless the player ``walks`` as usual, they hold wherever they go."""
    width = grid.width
    steps = [-width, width, -1, 1]
    empty = [WALL if cell == "#" else CUT_OFF for cell in cells] + [WALL] * width
    floor = [cell for cell, mark in enumerate(cells) if mark != "#"]
    size = len(goals) * len(floor)
    has_each_goal = 0 < size <= _MOST_FOR_MATCHING and len(goals) <= _MOST_GOALS
    is_hard = walks and math.comb(len(floor), min(len(goals), len(floor) // 2, 64)) > _EASY
    places = _Places(floor, empty)
    if is_hard and size <= _MOST_FOR_SIDES and len(floor) <= _MOST_FLOOR_FOR_SIDES:
        places.split(grid, floor)
    pulls = places.pulls(floor, steps)
    targets = [[goal] for goal in goals] if has_each_goal else [goals]
    columns = [_pushes_to([p for goal in each for p in places.of(goal)], pulls) for each in targets]
    rows = list(zip(*columns, strict=True))
    is_home, is_live, row_of, bit_of = ([0] * len(empty) for _ in range(4))
    row_bits = [0] * (grid.height + 1) if width <= _WIDEST_ROW else []
    for goal in goals:
        is_home[goal] = 1
    for cell, row in zip(places.cells[1:], rows[1:], strict=True):
        is_live[cell] |= min(row) < FAR
    for cell in floor if row_bits else ():
        row_of[cell], bit_of[cell] = cell // width, 1 << cell % width
        row_bits[cell // width] |= bit_of[cell]
    level = Warehouse(
        width=width,
        steps=steps,
        goals=list(goals),
        empty=empty,
        is_home=is_home,
        is_live=is_live,
        row_bits=row_bits,
        row_of=row_of,
        bit_of=bit_of,
        first_place=places.first,
        parts_at=places.parts_at,
        parts=places.parts,
        distances=list(chain.from_iterable(rows)),
        prices=[0] * len(goals) * has_each_goal,
        mirrors=list(_mirrors(floor, goals, width, len(empty))) if is_hard else [],
    )
    # Merging the start's mirror images with it would bring them nearer than they are.
    player, boxes = start
    region = level.region(start) if level.mirrors else []
    level.mirrors[:] = [
        mirror
        for mirror in level.mirrors
        if mirror[player] in region and {mirror[box] for box in boxes} == set(boxes)
    ]
    if is_hard and level.least_pushes(start, prices := list(level.prices)) < FAR:
        level.prices[:] = prices
    return level


class _Places:
    """Numbers the places of a box, as :class:`Warehouse` reads them. Place 0 is for walls."""

    def __init__(self, floor: list[int], empty: list[int]) -> None:
        self._empty = empty
        self.first, self.parts_at, self.parts = ([0] * len(empty) for _ in range(3))
        self.cells = [-1, *floor]
        """The cell of each place."""
        for place, cell in enumerate(floor, 1):
            self.first[cell] = place

    def split(self, grid: Grid, floor: list[int]) -> None:
        """Give a cell that cuts the floor a place for each part."""
        cuts, self.cells = CutVertices(grid), [-1]
        for cell in floor:
            regions = [cuts.region(beside, (cell,)) for beside in grid.neighbours(cell)]
            parts = [each for number, each in enumerate(regions) if each not in regions[:number]]
            self.first[cell] = len(self.cells)
            self.cells += [cell] * max(len(parts), 1)
            if len(parts) > 1:
                self.parts_at[cell] = start = len(self.parts)
                self.parts += [0] * len(self._empty)
                for number, part in enumerate(parts[1:], 1):
                    for player in filter(part.__contains__, floor):
                        self.parts[start + player] = number

    def of(self, cell: int) -> list[int]:
        first = self.first[cell]
        return [
            first + part for part, each in enumerate(self.cells[first : first + 4]) if each == cell
        ]

    def pulls(self, floor: list[int], steps: list[int]) -> list[list[int]]:
        """For each place, those from which one push leads to it."""
        empty, first, parts, parts_at = self._empty, self.first, self.parts, self.parts_at
        pulls: list[list[int]] = [[] for _ in self.cells]
        for cell in floor:
            for step in steps:
                if empty[before := cell + step] != WALL and empty[before + step] != WALL:
                    earlier = first[before] + parts[parts_at[before] + before + step]
                    pulls[first[cell] + parts[parts_at[cell] + before]].append(earlier)
        return pulls


def _pushes_to(targets: list[int], pulls: list[list[int]]) -> list[int]:
    pushes, queue = [FAR] * len(pulls), targets
    for place in queue:
        pushes[place] = 0
    for place in queue:
        for earlier in pulls[place]:
            if pushes[earlier] == FAR:
                pushes[earlier] = pushes[place] + 1
                queue.append(earlier)
    return pushes


def _mirrors(floor: list[int], goals: Sequence[int], width: int, size: int) -> Iterator[list[int]]:
    """The turns and reflections that leave the floor and the goals as they are."""
    rows, columns = zip(*(divmod(cell, width) for cell in floor), strict=True)
    top, bottom, left, right = min(rows), max(rows), min(columns), max(columns)
    for kind in range(1, 8 if bottom - top == right - left else 4):
        mirror = list(range(size))
        for cell, row, column in zip(floor, rows, columns, strict=True):
            down = bottom - row if kind & 1 else row - top
            across = right - column if kind & 2 else column - left
            down, across = (across, down) if kind & 4 else (down, across)
            mirror[cell] = (top + down) * width + left + across
        if all({mirror[cell] for cell in each} == set(each) for each in (goals, floor)):
            yield mirror
