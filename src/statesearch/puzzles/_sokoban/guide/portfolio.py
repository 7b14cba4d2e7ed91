"""The guides for a level.

One that takes a wrong turn early may be lost for long, so two unlike ones beat one with twice the
time.
"""

from __future__ import annotations

import math
from array import array

from statesearch._grid import Grid
from statesearch.puzzles._sokoban.guide.base import BaseGuide
from statesearch.puzzles._sokoban.guide.by_pushes import PushGuide
from statesearch.puzzles._sokoban.guide.by_trips import TripGuide
from statesearch.puzzles._sokoban.guide.packing import make_plan, region
from statesearch.puzzles._sokoban.guide.trips import PULL, PUSH, Floor
from statesearch.puzzles._sokoban.tables import Check, State, Tables
from statesearch.reachability import BitFlood, FloodFill

_MOST_CELLS, _MOST_GOALS_TIMES_CELLS = 4000, 100_000
_MOST_PLACINGS_FOR_PUSHES = 2**36
"""Of the boxes. With more, a search of single pushes seldom gets far."""


def make_guides(grid: Grid, tables: Tables, start: State, check: Check) -> list[BaseGuide]:
    """The guides from a position, unless the level is so large that planning takes too long."""
    (player, boxes), goals = start, tuple(tables.goals)
    cells = grid.height * grid.width
    if cells > _MOST_CELLS or not 0 < len(goals) * cells <= _MOST_GOALS_TIMES_CELLS:
        return []
    floor = Floor.of(grid)
    if any(floor.walls[cell] for cell in {*boxes} ^ {*goals}):
        return []  # A box or a goal is out of reach, so there is no solution.
    ends, reached = array("q"), set(goals)
    for cell in [goal + step for goal in goals for step in floor.steps]:
        if not (floor.walls[cell] or cell in reached):
            ends.append(cell)
            reached |= region(floor, [cell], set(goals))
    plans = [
        make_plan(floor, PUSH, boxes, goals, [player], check),
        make_plan(floor, PULL, goals, boxes, ends, check),
    ]
    level = tables, floor, FloodFill(grid), BitFlood(grid), plans, player
    both_ways = TripGuide(*level, last_players=ends, band=4)
    if math.comb(sum(tables.is_live), len(boxes)) <= _MOST_PLACINGS_FOR_PUSHES:
        return [both_ways, PushGuide(*level, last_players=ends, band=3)]
    return [both_ways, TripGuide(*level, last_players=array("q"), band=8)]
