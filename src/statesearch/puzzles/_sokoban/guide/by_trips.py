"""The guide for large levels, which follows the packing order and keeps the passages open."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from statesearch.puzzles._sokoban.deadlocks import freezes
from statesearch.puzzles._sokoban.guide.base import BaseGuide, Position
from statesearch.puzzles._sokoban.guide.corrals import has_lost_corral
from statesearch.puzzles._sokoban.guide.packing import Plan, missing_from, progress
from statesearch.puzzles._sokoban.matching import FAR, least_matching
from statesearch.puzzles._sokoban.rules import moved

# The weight of a trip is that of its kind, and the change that it makes to each measure.
_ADVISED, _NEARBY, _ELSEWHERE = 0, 50, 80
_PACKED, _REGION, _JOIN, _SHUT_OUT, _IN_THE_WAY, _PUSH_LEFT = -20, 35, 20, 20, 20, 1
_ADVISORS = 7


@attrs.frozen
class TripGuide(BaseGuide):
    """A move is any trip."""

    def features(self, position: Position) -> tuple[int, int, int]:
        """The regions cut off, the boxes packed, and about how many pushes are left."""
        is_backward, _, boxes, _ = position
        plan = self.plans[is_backward]
        _, packed = progress(plan, missing_from(plan, boxes), -1, -1)
        left, _ = _matching(plan, boxes)
        return self.floor.regions_cut_off(boxes), packed, left // self.band

    def successors(self, position: Position) -> Iterator[tuple[int, Position]]:
        """Every trip. Each *advisor* makes the best of those that serve its aim lighter."""
        is_backward, player, boxes, _ = position
        marks, width = self.walker.marks(player, boxes), self.tables.width
        left, prices = _matching(self.plans[is_backward], boxes)
        if left >= FAR:
            return
        if not is_backward and has_lost_corral(self.tables, self.walker, marks, player):
            return
        trips = self._weighed_trips(is_backward, marks, boxes, prices)
        advised = [-1] * _ADVISORS
        for number, trip in enumerate(trips):
            for advisor in range(_ADVISORS if trip[1] else 0):
                best = advised[advisor]
                if trip[1] >> advisor & 1 and (best < 0 or trip[0] < trips[best][0]):
                    advised[advisor] = number
        for number, (weight, _, box, cell, beside) in enumerate(trips):
            walk = abs(box % width - player % width) + abs(box // width - player // width)
            kind = _ADVISED if number in advised else _NEARBY if walk <= 3 else _ELSEWHERE
            yield kind + weight, (is_backward, beside, moved(boxes, box, cell), cell)

    def _weighed_trips(
        self, is_backward: int, marks: list[int], boxes: tuple[int, ...], prices: list[int]
    ) -> list[tuple[int, int, int, int, int]]:
        """Each one's weight, aims, box, last cell and player."""
        plan, floor, trips = self.plans[is_backward], self.floor, []
        pieces, sides, nearest = floor.pieces(boxes), [0] * len(marks), [-1] * len(marks)
        missing, stages, blocked = missing_from(plan, boxes), len(plan.ranks), [0] * len(marks)
        stage, packed = progress(plan, missing, -1, -1)
        for move in self.first_moves(is_backward, marks, boxes):
            sides[move >> 2] |= 1 << (move & 3)
        for box in boxes:
            _count_hotspots(plan, blocked, box, 1)
        for box in boxes:
            if not sides[box]:
                continue
            stops = floor.trips(pieces, len(boxes), box, sides[box], plan.way, plan.is_live)
            _, without = progress(plan, missing, box, -1)
            _count_hotspots(plan, blocked, box, -1)
            for cell, side, regions, joins, before in stops:
                if nearest[cell] < 0:
                    nearest[cell] = _nearest(plan, prices, cell)
                if before < 0 or (not is_backward and freezes(self.tables, marks, box, cell)):
                    continue
                after = progress(plan, missing, box, cell)[1] if plan.is_planned[cell] else without
                gain, farther = after - packed, nearest[cell] - nearest[box]
                cuts, links = regions - stops[0][2], joins - stops[0][3]
                out = plan.is_shut_out[cell * stages + stage]
                out -= plan.is_shut_out[box * stages + stage]
                blocks = min(blocked[cell], 1) - min(blocked[box], 1)
                weight = _PACKED * gain + _REGION * cuts + _JOIN * links + _SHUT_OUT * out
                weight += _IN_THE_WAY * blocks + _PUSH_LEFT * farther
                aims = (cuts < 0) << 1 | (links < 0) << 2 | (out < 0) << 3 | (blocks < 0) << 4
                aims |= (farther < 0) << 5 | (stops[0][2] > 1) << 6  # The last opens a way.
                aims = aims * (gain >= 0 and cuts <= 0) | (gain > 0)
                trips.append((weight, aims, box, cell, cell + floor.steps[side]))
            _count_hotspots(plan, blocked, box, 1)
        return trips


def _matching(plan: Plan, boxes: tuple[int, ...]) -> tuple[int, list[int]]:
    """The moves left if no box were in another's way, and the prices that this leaves."""
    prices = list(plan.prices)
    return least_matching(plan.distances, [box * len(boxes) for box in boxes], prices), prices


def _nearest(plan: Plan, prices: list[int], cell: int) -> int:
    """The moves to the best target, counting the prices that a matching has left."""
    least, row = FAR, cell * len(prices)
    for target in range(len(prices)):
        least = min(least, plan.distances[row + target] + prices[target])
    return least


def _count_hotspots(plan: Plan, blocked: list[int], box: int, change: int) -> None:
    """Keep count, for each cell, of the boxes that one there would keep from every target."""
    for place in range(plan.hotspots_at[box], plan.hotspots_at[box + 1]):
        blocked[plan.hotspots[place]] += change
