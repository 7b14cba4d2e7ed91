"""The guide for small, tight levels, where only trying most positions works, so each is cheap."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from statesearch.puzzles._sokoban.deadlocks import BOX, freezes
from statesearch.puzzles._sokoban.guide.base import BaseGuide, Position
from statesearch.puzzles._sokoban.guide.packing import Plan
from statesearch.puzzles._sokoban.rules import moved


@attrs.frozen
class PushGuide(BaseGuide):
    """A move is one push or pull, or several through a tunnel."""

    def features(self, position: Position) -> tuple[int, int, int]:
        """The regions cut off, the boxes on targets, and about how many pushes are left."""
        is_backward, _, boxes, _ = position
        plan, placed, left = self.plans[is_backward], 0, 0
        for box in boxes:
            placed += plan.is_target[box]
            left += plan.nearest[box]
        return self.floor.regions_cut_off(boxes), placed, left // self.band

    def successors(self, position: Position) -> Iterator[tuple[int, Position]]:
        """Going on with the same box is lighter than walking to another."""
        is_backward, player, boxes, last = position
        plan, marks = self.plans[is_backward], self.walker.marks(player, boxes)
        for move in self.first_moves(is_backward, marks, boxes):
            box, beside = move >> 2, self.floor.steps[move & 3]
            to = self._end_of_tunnel(plan, marks, box + plan.way * beside, beside)
            if is_backward or not freezes(self.tables, marks, box, to):
                yield int(box != last), (is_backward, to + beside, moved(boxes, box, to), to)

    def _end_of_tunnel(self, plan: Plan, marks: list[int], box: int, beside: int) -> int:
        """Where a box stops, if it goes on while it and the player are between two walls."""
        walls, step = self.floor.walls, plan.way * beside
        across = self.tables.width if abs(step) == 1 else 1
        while (
            walls[box + across]
            and walls[box - across]
            and walls[box + beside + across]
            and walls[box + beside - across]
            and plan.is_live[box + step]
            and not plan.is_target[box]
            and marks[box + step + (step == beside) * step] < BOX
        ):
            box += step
        return box
