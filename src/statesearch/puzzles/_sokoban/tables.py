"""What can be worked out about a level from its walls and goals alone."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import attrs

from statesearch._grid import Grid, floor_bytes
from statesearch.puzzles._sokoban.matching import FAR, least_matching
from statesearch.reachability import CutVertices, FloodFill

State = tuple[int, tuple[int, ...]]
Check = Callable[..., None]
"""What ``search_prepare`` is given."""

# A level with fewer placings of its boxes than this is solved sooner than finer tables are made.
_EASY = 200_000
# Larger tables, in goals times cells, would take longer to make than most searches do.
_MOST_FOR_SIDES = 10_000
_MOST_FOR_MATCHING = 200_000
_MOST_FLOOR_FOR_SIDES = 400
_MOST_GOALS = 64
_BETWEEN_CHECKS = 1024
_FLOOD_BYTES_A_CELL = 48


@attrs.frozen
class Tables:
    """One level. Each field has the same type on every level, so all share their machine code.

    An array with an item for each cell has a row of walls at its end. The last column is wall too,
    so a step from floor always lands in such an array.
    """

    width: int
    steps: tuple[int, int, int, int]
    goals: array[int]
    is_home: array[int]
    is_live: array[int]
    """Whether a lone box on the cell could reach a goal."""
    first_place: array[int]
    parts_at: array[int]
    parts: array[int]
    """A box is at the *place* ``first_place[box] + parts[parts_at[box] + player]``, which tells
    apart the parts of the floor that it would cut the player off in."""
    distances: array[int]
    """From each place, a lone box's pushes to each goal or, if too many, to the nearest."""
    prices: array[int]
    """For ``least_matching``. Empty if there are only the distances to the nearest goal."""
    mirrors: array[int]
    """Where each symmetry of the floor, the goals and the start takes each cell, one after
    another."""

    def least_pushes(self, state: State, prices: list[int]) -> int:
        """A lower bound, which is ``FAR`` or more at a dead end. It updates ``prices``."""
        player, boxes = state
        if len(boxes) != len(self.goals):
            raise ValueError("a Sokoban state must have as many boxes as the level has goals")
        count = len(prices) or 1
        lines = [
            count * (self.first_place[box] + self.parts[self.parts_at[box] + player])
            for box in boxes
        ]
        if prices:
            return least_matching(self.distances, lines, prices)
        return sum([self.distances[line] for line in lines])


def make_tables(
    grid: Grid, start: State, goals: Sequence[int], check: Check, *, walks: bool
) -> Tables:
    """The tables for a floor. Unless the player ``walks`` as usual, they hold wherever they go."""
    width = grid.width
    steps = -width, width, -1, 1
    is_floor = floor_bytes(grid) + bytes(width)
    floor = [cell for cell in _checked(range(len(is_floor)), check) if is_floor[cell]]
    size = len(goals) * len(floor)
    has_each_goal = 0 < size <= _MOST_FOR_MATCHING and len(goals) <= _MOST_GOALS
    is_hard = walks and math.comb(len(floor), min(len(goals), len(floor) // 2, 64)) > _EASY
    places = _Places(floor, is_floor, check)
    if is_hard and size <= _MOST_FOR_SIDES and len(floor) <= _MOST_FLOOR_FOR_SIDES:
        places.split(grid, floor)
    pulls = places.pulls(floor, steps)
    targets = [[goal] for goal in goals] if has_each_goal else [goals]
    ends = ([p for goal in _checked(each, check) for p in places.of(goal)] for each in targets)
    columns = [_pushes_to(each, pulls, check) for each in ends]
    is_home, is_live = _zeros(len(is_floor), check), _zeros(len(is_floor), check)
    for goal in goals:
        is_home[goal] = 1
    rows = zip(*columns, strict=True)
    distances = array("q", next(rows))
    for cell, row in zip(_checked(places.cells[1:], check), rows, strict=True):
        is_live[cell] |= min(row) < FAR
        distances.fromlist(list(row))
    tables = Tables(
        width=width,
        steps=steps,
        goals=array("q", goals),
        is_home=is_home,
        is_live=is_live,
        first_place=places.first,
        parts_at=places.parts_at,
        parts=places.parts,
        distances=distances,
        prices=_zeros(len(goals) * has_each_goal, check),
        mirrors=_mirrors(grid, floor, goals, start, check) if is_hard else array("q"),
    )
    if is_hard and tables.least_pushes(start, prices := list(tables.prices)) < FAR:
        tables.prices[:] = array("q", prices)
    return tables


def _checked(items: Sequence[int], check: Check, most: int = 0) -> Iterable[int]:
    """The items, with checks among them if they are many. They may grow to ``most`` meanwhile."""
    if (most or len(items)) <= _BETWEEN_CHECKS:
        return items
    return chain.from_iterable(_runs(items, check))


def _runs(items: Sequence[int], check: Check) -> Iterator[Iterable[int]]:
    rest, done = iter(items), 0
    while done < len(items):
        check()
        yield islice(rest, _BETWEEN_CHECKS)
        done += _BETWEEN_CHECKS


def _zeros(count: int, check: Check) -> array[int]:
    if count > _BETWEEN_CHECKS:
        check(8 * count)
    return array("q", [0]) * count


class _Places:
    """Numbers the places of a box, as :class:`Tables` reads them. Place 0 is for walls."""

    def __init__(self, floor: list[int], is_floor: bytes, check: Check) -> None:
        self._is_floor, self._check = is_floor, check
        self.first, self.parts_at, self.parts = (_zeros(len(is_floor), check) for _ in range(3))
        self.cells = [-1, *floor]
        """The cell of each place."""
        for place, cell in enumerate(_checked(floor, check), 1):
            self.first[cell] = place

    def split(self, grid: Grid, floor: list[int]) -> None:
        """Give a cell that cuts the floor a place for each part."""
        cuts, self.cells = CutVertices(grid), [-1]
        for cell in floor:
            self._check()
            regions = [cuts.region(beside, (cell,)) for beside in grid.neighbours(cell)]
            parts = [each for number, each in enumerate(regions) if each not in regions[:number]]
            self.first[cell] = len(self.cells)
            self.cells += [cell] * max(len(parts), 1)
            if len(parts) > 1:
                self.parts_at[cell] = start = len(self.parts)
                self.parts += _zeros(len(self._is_floor), self._check)
                for number, part in enumerate(parts[1:], 1):
                    for player in filter(part.__contains__, floor):
                        self.parts[start + player] = number

    def of(self, cell: int) -> list[int]:
        first = self.first[cell]
        return [
            first + part for part, each in enumerate(self.cells[first : first + 4]) if each == cell
        ]

    def pulls(self, floor: list[int], steps: Sequence[int]) -> list[list[int]]:
        """For each place, those from which one push leads to it."""
        is_floor, first, parts, parts_at = self._is_floor, self.first, self.parts, self.parts_at
        pulls: list[list[int]] = [[] for _ in _checked(self.cells, self._check)]
        for cell in _checked(floor, self._check):
            for step in steps:
                if is_floor[before := cell + step] and is_floor[before + step]:
                    earlier = first[before] + parts[parts_at[before] + before + step]
                    pulls[first[cell] + parts[parts_at[cell] + before]].append(earlier)
        return pulls


def _pushes_to(targets: list[int], pulls: list[list[int]], check: Check) -> list[int]:
    check()
    pushes, queue = [FAR] * len(pulls), targets
    for place in queue:
        pushes[place] = 0
    for place in _checked(queue, check, len(pulls)):
        for earlier in pulls[place]:
            if pushes[earlier] == FAR:
                pushes[earlier] = pushes[place] + 1
                queue.append(earlier)
    return pushes


def _mirrors(
    grid: Grid, floor: list[int], goals: Sequence[int], start: State, check: Check
) -> array[int]:
    """The turns and reflections that leave the floor, the goals and the start as they are.

    Merging the start with a different image of it would bring that nearer than it is.
    """
    width, is_floor, (player, boxes) = grid.width, floor_bytes(grid), start
    columns = {cell % width for cell in _checked(floor, check)}
    top, bottom, left, right = floor[0] // width, floor[-1] // width, min(columns), max(columns)

    def image(cell: int, kind: int) -> int:
        row, column = divmod(cell, width)
        down = bottom - row if kind & 1 else row - top
        across = right - column if kind & 2 else column - left
        down, across = (across, down) if kind & 4 else (down, across)
        return (top + down) * width + left + across

    mirrors, size, marks = array("q"), len(is_floor) + width, None
    for kind in range(1, 8 if bottom - top == right - left else 4):
        if any({image(x, kind) for x in _checked(xs, check)} != set(xs) for xs in (goals, boxes)):
            continue
        if marks is None:
            check(_FLOOD_BYTES_A_CELL * size)
            marks = FloodFill(grid).marks(player, boxes)
        if marks[image(player, kind)] != FloodFill.REACHED:
            continue
        mirror = array("q", _checked(range(size), check))
        for cell in _checked(floor, check):
            mirror[cell] = image(cell, kind)
        if all(is_floor[mirror[cell]] for cell in _checked(floor, check)):
            mirrors += mirror
    return mirrors
