"""The rules of Sokoban over a level's tables, in Python that the compiled engine takes."""

from __future__ import annotations

import math
from collections.abc import Iterator

import attrs

from statesearch._core import ProblemError
from statesearch._grid import Grid
from statesearch.puzzles._sokoban.deadlocks import BOX, REACHED, freezes, urgent_pushes
from statesearch.puzzles._sokoban.matching import FAR
from statesearch.puzzles._sokoban.tables import State, Tables
from statesearch.reachability import BitFlood, FloodFill, Reachability

Push = tuple[int, str]

LETTERS = "UDLR"
_NO_WAY_BACK = "Sokoban cannot search backward with a reachability of your own."


def moved(boxes: tuple[int, ...], box: int, to: int) -> tuple[int, ...]:
    """The boxes, in order, after one has moved."""
    after = list(boxes)
    after[after.index(box)] = to
    after.sort()
    return tuple(after)


@attrs.frozen
class _BoxRules:
    """What holds however the player gets about."""

    grid: Grid
    tables: Tables

    def is_goal(self, state: State) -> bool:
        return all(self.tables.is_home[box] for box in state[1])

    def heuristic(self, state: State) -> float:
        least = self.tables.least_pushes(state, list(self.tables.prices))
        return least if least < FAR else math.inf


@attrs.frozen
class WalkingRules(_BoxRules):
    """The player walks as usual."""

    cells: FloodFill
    bits: BitFlood

    def successors(self, state: State) -> Iterator[tuple[Push, State]]:
        player, boxes = state
        marks = self.cells.marks(player, boxes)
        for box in boxes:
            for side, step in enumerate(self.tables.steps):
                if marks[box - step] == REACHED and marks[box + step] < BOX:
                    yield (box, LETTERS[side]), (box, moved(boxes, box, box + step))

    def search_successors(self, state: State) -> Iterator[tuple[Push, State]]:
        player, boxes = state
        marks = self.cells.marks(player, boxes)
        for push in urgent_pushes(self.tables, marks, boxes):
            box, side = divmod(push, 4)
            ahead = box + self.tables.steps[side]
            if not freezes(self.tables, marks, box, ahead):
                yield (box, LETTERS[side]), (box, moved(boxes, box, ahead))

    def predecessors(self, state: State) -> Iterator[tuple[Push, State]]:
        player, boxes = state
        marks = self.cells.marks(player, boxes)
        for box in boxes:
            for side, step in enumerate(self.tables.steps):
                before = box - step
                if marks[before] == REACHED and marks[before - step] == REACHED:
                    yield (before, LETTERS[side]), (before - step, moved(boxes, box, before))

    def goal_states(self) -> Iterator[State]:
        grid, goals = self.grid, tuple(self.tables.goals)
        floor = filter(grid.is_floor, range(grid.height * grid.width))
        left = [cell for cell in floor if not self.tables.is_home[cell]]
        while left:
            yield left[0], goals
            marks = self.cells.marks(left[0], goals)
            left = [cell for cell in left if marks[cell] != REACHED]

    def state_key(self, state: State) -> State:
        """The least mirror image of the position, with the player at the first of their cells."""
        player, boxes = state[0], list(state[1])
        mirrors, corner = self.tables.mirrors, -1
        for at in range(0, len(mirrors), len(self.tables.is_home)):
            image = sorted([mirrors[at + box] for box in state[1]])
            if image < boxes:
                player, boxes, corner = mirrors[at + state[0]], image, -1
            elif image == boxes:
                first = self.bits.first_cell(mirrors[at + state[0]], image)
                corner = first if corner < 0 else min(corner, first)
        first = self.bits.first_cell(player, boxes)
        return first if corner < 0 else min(corner, first), tuple(boxes)


@attrs.frozen
class StepRules(WalkingRules):
    """The player walks as usual, and the steps count, so the player's very cell matters."""

    def search_successors(self, state: State) -> Iterator[tuple[Push, State]]:
        """Only pushes after which there is no solution at all are dropped, whatever it costs.

        Corrals are left alone: opening one first reorders the pushes, which changes the walks.
        """
        player, boxes = state
        marks = self.cells.marks(player, boxes)
        for box in boxes:
            for side, step in enumerate(self.tables.steps):
                ahead = box + step
                if (
                    marks[box - step] == REACHED
                    and marks[ahead] < BOX
                    and self.tables.is_live[ahead]
                    and not freezes(self.tables, marks, box, ahead)
                ):
                    yield (box, LETTERS[side]), (box, moved(boxes, box, ahead))

    def predecessors(self, state: State) -> Iterator[tuple[Push, State]]:
        """The last push left the player where the box was. Its walk began anywhere in reach."""
        player, boxes = state
        for side, step in enumerate(self.tables.steps):
            box, behind = player + step, player - step
            if box in boxes and behind not in boxes and self.grid.is_floor(behind):
                earlier = moved(boxes, box, player)
                for cell, mark in enumerate(self.cells.marks(behind, earlier)):
                    if mark == REACHED:
                        yield (player, LETTERS[side]), (cell, earlier)

    def goal_states(self) -> Iterator[State]:
        grid, goals = self.grid, tuple(self.tables.goals)
        for cell in filter(grid.is_floor, range(grid.height * grid.width)):
            if not self.tables.is_home[cell]:
                yield cell, goals

    def state_key(self, state: State) -> State:
        """Neither a region's cells nor mirror images are equally many steps from the start."""
        return state


@attrs.frozen
class PlugInRules(_BoxRules):
    """A user's reachability decides where the player may stand, so nothing is merged or pruned."""

    walker: Reachability

    def successors(self, state: State) -> Iterator[tuple[Push, State]]:
        player, boxes = state
        region = self.walker.region(player, boxes)
        for box in boxes:
            for side, step in enumerate(self.tables.steps):
                ends = box - step, box + step
                is_free = all(self.grid.is_floor(end) and end not in boxes for end in ends)
                if is_free and ends[0] in region:
                    yield (box, LETTERS[side]), (box, moved(boxes, box, ends[1]))

    def search_successors(self, state: State) -> Iterator[tuple[Push, State]]:
        return self.successors(state)

    def predecessors(self, state: State) -> Iterator[tuple[Push, State]]:
        raise ProblemError(_NO_WAY_BACK)

    def goal_states(self) -> Iterator[State]:
        raise ProblemError(_NO_WAY_BACK)

    def state_key(self, state: State) -> State:
        return state
