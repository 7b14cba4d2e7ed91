"""What the guides share. They push toward the goals, and pull toward where the boxes began."""

from __future__ import annotations

from array import array
from itertools import pairwise

import attrs

from statesearch.puzzles._sokoban.deadlocks import REACHED, urgent_pushes
from statesearch.puzzles._sokoban.guide.packing import Plan
from statesearch.puzzles._sokoban.guide.trips import Floor
from statesearch.puzzles._sokoban.rules import moved
from statesearch.puzzles._sokoban.tables import State, Tables
from statesearch.reachability import BitFlood, FloodFill

Position = tuple[int, int, tuple[int, ...], int]
"""1 if it was reached backward, and otherwise 0; the player; the boxes; and the one last moved."""


@attrs.frozen
class BaseGuide:
    """A move of a guide takes one box some way."""

    tables: Tables
    floor: Floor
    walker: FloodFill
    bits: BitFlood
    plans: list[Plan]
    """Forward and backward."""
    player: int
    last_players: array[int]
    """A cell in each region where the player may be at the end. With none it only goes forward."""
    band: int
    """The pushes left are a feature, in bands of this many."""

    def starts(self) -> list[Position]:
        return [(0, self.player, tuple(self.plans[1].targets), 0)]

    def ends(self) -> list[Position]:
        return [(1, player, tuple(self.plans[0].targets), 0) for player in self.last_players]

    def is_goal(self, position: Position) -> bool:
        return all(self.tables.is_home[box] for box in position[2])

    def state_key(self, position: Position) -> State:
        _, player, boxes, _ = position
        return self.bits.first_cell(player, boxes), boxes

    def first_moves(self, is_backward: int, marks: list[int], boxes: tuple[int, ...]) -> list[int]:
        """The pushes or pulls worth trying, as ``4 * box`` plus the player's side, box by box."""
        if not is_backward:
            return [
                push & -4 | (2, 0, 1, 3)[push & 3]
                for push in urgent_pushes(self.tables, marks, boxes)
            ]
        steps, is_live = self.floor.steps, self.plans[1].is_live
        return [
            4 * box + side
            for box in boxes
            for side in range(4)
            if marks[box + steps[side]] == REACHED
            and marks[box + 2 * steps[side]] == REACHED
            and is_live[box + steps[side]]
        ]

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
        (is_backward, player, boxes, _), (_, beside, after, last) = position, following
        floor, plan, marks = self.floor, self.plans[is_backward], self.walker.marks(player, boxes)
        [box] = set(boxes).difference(after) or [last]  # It may have come back to where it was.
        sides = sum(1 << n for n, step in enumerate(floor.steps) if marks[box + step] == REACHED)
        stops = floor.trips(floor.pieces(boxes), len(boxes), box, sides, plan.way, plan.is_live)
        reached = self.bits.region(beside, after)
        ends = (x for x in stops[1:] if x[0] == last and last + floor.steps[x[1]] in reached)
        cells, before = [last], next(ends)[4]
        while before >= 0:
            cell, _, _, _, before = stops[before]
            cells.append(cell)
        return cells[::-1]
