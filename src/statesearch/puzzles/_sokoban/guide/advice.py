"""The guide: trips from the start and back from the end, their weights, and the features."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from itertools import pairwise

import attrs

from statesearch._grid import Grid
from statesearch.puzzles._sokoban.deadlocks import BOX, CUT_OFF, REACHED, is_frozen, urgent_pushes
from statesearch.puzzles._sokoban.guide.dead_ends import has_lost_corral, is_walled_off, spread
from statesearch.puzzles._sokoban.guide.packing import (
    Plan,
    make_plan,
    missing_from,
    progress,
    region,
)
from statesearch.puzzles._sokoban.guide.trips import PULL, PUSH, Floor
from statesearch.puzzles._sokoban.matching import FAR, least_matching
from statesearch.puzzles._sokoban.rules import moved
from statesearch.puzzles._sokoban.tables import Check, State, Tables
from statesearch.reachability import BitFlood, FloodFill

Position = tuple[int, int, tuple[int, ...], int]
"""1 if it was reached backward, and otherwise 0; the player; the boxes; and about how many pushes
are left, in bands."""

_MOST_CELLS, _MOST_GOALS_TIMES_CELLS = 4000, 100_000
_BAND, _LAST_BAND = 3, 511

# The weight of a trip is that of its kind, and the change that it makes to each measure.
_ADVISED, _NEARBY, _ELSEWHERE = 15, 50, 70
_PACKED, _REGION, _JOIN, _SHUT_OUT, _PUSH_LEFT = -30, 20, 12, 10, 2
_ADVISORS = 6


def make_guide(grid: Grid, tables: Tables, start: State, check: Check) -> SokobanGuide | None:
    """The guide from a position, unless the level is so large that planning would take too long."""
    (player, boxes), goals = start, tuple(tables.goals)
    cells = grid.height * grid.width
    if cells > _MOST_CELLS or not 0 < len(goals) * cells <= _MOST_GOALS_TIMES_CELLS:
        return None
    floor, ends = Floor.of(grid), []
    if any(floor.walls[cell] for cell in {*boxes} ^ {*goals}):
        return None  # A box or a goal is out of reach, so there is no solution.
    reached = set(goals)
    for cell in [goal + step for goal in goals for step in floor.steps]:
        if not (floor.walls[cell] or cell in reached):
            ends.append(cell)
            reached |= region(floor, [cell], set(goals))
    plans = [
        make_plan(floor, PUSH, boxes, goals, [player], check),
        make_plan(floor, PULL, goals, boxes, ends, check),
    ]
    return SokobanGuide(
        tables, floor, FloodFill(grid), BitFlood(grid), plans, player, array("q", ends)
    )


@attrs.frozen
class SokobanGuide:
    """Pushes toward the goals, and pulls toward where the boxes began, until the two meet."""

    tables: Tables
    floor: Floor
    walker: FloodFill
    bits: BitFlood
    plans: list[Plan]
    """Forward and backward."""
    player: int
    last_players: array[int]
    """A cell in each region where the player may be at the end."""

    def starts(self) -> list[Position]:
        # The first positions span the bands, so that no later one needs a wider packing.
        return [(0, self.player, tuple(self.plans[1].targets), _LAST_BAND)]

    def ends(self) -> list[Position]:
        return [(1, player, tuple(self.plans[0].targets), 0) for player in self.last_players]

    def is_goal(self, position: Position) -> bool:
        return all(self.tables.is_home[box] for box in position[2])

    def state_key(self, position: Position) -> State:
        _, player, boxes, _ = position
        return self.bits.first_cell(player, boxes), boxes

    def features(self, position: Position) -> tuple[int, int, int, int, int]:
        """The way, the boxes packed, the regions cut off, the boxes out of plan, and the band."""
        is_backward, player, boxes, band = position
        plan, marks, regions = self.plans[is_backward], self.walker.marks(player, boxes), 0
        for cell in range(len(marks)):
            if marks[cell] == CUT_OFF:
                regions += 1
                spread(self.floor, marks, cell)
        stage, packed = progress(plan, missing_from(plan, boxes), -1, -1)
        shut_out = sum([plan.is_shut_out[box * len(plan.ranks) + stage] for box in boxes])
        return is_backward, packed, regions, shut_out, band

    def successors(self, position: Position) -> Iterator[tuple[int, Position]]:
        """Every trip. Each *advisor* makes the best of those that serve its aim lighter."""
        is_backward, player, boxes, _ = position
        plan, marks = self.plans[is_backward], self.walker.marks(player, boxes)
        if is_walled_off(self.floor, plan, marks, boxes):
            return
        if not is_backward and has_lost_corral(self.tables, self.walker, marks, player):
            return
        prices, width = list(plan.prices), self.tables.width
        left = least_matching(plan.distances, [box * len(boxes) for box in boxes], prices)
        if left >= FAR:
            return
        trips = self._weighed_trips(is_backward, marks, boxes, prices)
        advised = [-1] * _ADVISORS
        for number, trip in enumerate(trips):
            for advisor in range(_ADVISORS if trip[1] else 0):
                best = advised[advisor]
                if trip[1] >> advisor & 1 and (best < 0 or trip[0] < trips[best][0]):
                    advised[advisor] = number
        for number, (weight, _, box, cell, beside, farther) in enumerate(trips):
            walk = abs(box % width - player % width) + abs(box // width - player // width)
            kind = _ADVISED if number in advised else _NEARBY if walk <= 3 else _ELSEWHERE
            band = max(min((left + farther) // _BAND, _LAST_BAND), 0)
            yield kind + weight, (is_backward, beside, moved(boxes, box, cell), band)

    def _weighed_trips(
        self, is_backward: int, marks: list[int], boxes: tuple[int, ...], prices: list[int]
    ) -> list[tuple[int, int, int, int, int, int]]:
        """Each one's weight, aims, box, last cell, player, and change in the pushes left."""
        plan, floor, trips = self.plans[is_backward], self.floor, []
        pieces, sides = floor.pieces(boxes), self._first_sides(is_backward, marks, boxes)
        missing, stages, nearest = missing_from(plan, boxes), len(plan.ranks), [-1] * len(marks)
        stage, packed = progress(plan, missing, -1, -1)
        for box in boxes:
            if not sides[box]:
                continue
            stops = floor.trips(pieces, len(boxes), box, sides[box], plan.way, plan.is_live)
            without, marks[box] = progress(plan, missing, box, -1)[1], REACHED
            for cell, side, regions, joins, before in stops:
                if nearest[cell] < 0:
                    nearest[cell] = _nearest(plan, prices, cell)
                marks[cell] = BOX
                is_lost = before < 0 or (not is_backward and is_frozen(self.tables, marks, cell))
                marks[cell] = REACHED
                if is_lost:
                    continue
                after = progress(plan, missing, box, cell)[1] if plan.is_planned[cell] else without
                gain, farther = after - packed, nearest[cell] - nearest[box]
                cuts, blocks = regions - stops[0][2], joins - stops[0][3]
                out = plan.is_shut_out[cell * stages + stage]
                out -= plan.is_shut_out[box * stages + stage]
                weight = _PACKED * gain + _REGION * cuts + _JOIN * blocks + _SHUT_OUT * out
                aims = (gain > 0) | (cuts < 0) << 1 | (blocks < 0) << 2 | (out < 0) << 3
                aims |= (farther < 0) << 4 | (stops[0][2] > 1) << 5  # The last opens a way.
                weight += _PUSH_LEFT * farther
                aims *= gain >= 0 and cuts <= 0
                trips.append((weight, aims, box, cell, cell + floor.steps[side], farther))
            marks[box] = BOX
        return trips

    def _first_sides(self, is_backward: int, marks: list[int], boxes: tuple[int, ...]) -> list[int]:
        """For each cell, a bit for each side from which to start a trip."""
        sides = [0] * len(marks)
        if is_backward:
            for box in boxes:
                for side in range(4):
                    step = self.floor.steps[side]
                    if marks[box + step] == REACHED and marks[box + 2 * step] == REACHED:
                        sides[box] |= 1 << side
        else:
            for push in urgent_pushes(self.tables, marks, boxes):
                sides[push >> 2] |= (4, 1, 2, 8)[push & 3]
        return sides

    def unfold(self, path: list[Position]) -> list[State]:
        """The position after each push."""
        pushes: list[tuple[int, int]] = []
        for one, other in pairwise(path):
            if one[0] == other[0] == 0:
                pushes += pairwise(self._trip(one, other))
            elif one[0] == 1:
                pushes += pairwise(reversed(self._trip(other, one)))
        states = [path[0][1:3]]
        for box, to in pushes:
            states.append((box, moved(states[-1][1], box, to)))
        return states

    def _trip(self, position: Position, following: Position) -> list[int]:
        """The cells that a box passes through between a position and one of its successors."""
        (is_backward, player, boxes, _), (_, beside, after, _) = position, following
        floor, plan = self.floor, self.plans[is_backward]
        sides = self._first_sides(is_backward, self.walker.marks(player, boxes), boxes)
        for box in set(boxes).difference(after) or {beside + x for x in floor.steps} & {*boxes}:
            stops = floor.trips(
                floor.pieces(boxes), len(boxes), box, sides[box], plan.way, plan.is_live
            )
            for cell, side, _, _, before in stops[1:]:
                if cell + floor.steps[side] == beside and moved(boxes, box, cell) == after:
                    cells = [cell]
                    while before >= 0:
                        cell, _, _, _, before = stops[before]
                        cells.append(cell)
                    return cells[::-1]
        raise AssertionError("no trip")


def _nearest(plan: Plan, prices: list[int], cell: int) -> int:
    """The moves to the best target, counting the prices that a matching has left."""
    least, row = FAR, cell * len(prices)
    for target in range(len(prices)):
        least = min(least, plan.distances[row + target] + prices[target])
    return least
