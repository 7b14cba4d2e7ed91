"""Sokoban with ordinary walking, over tables that are all lists of ints."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import attrs

from statesearch._core import Tabular
from statesearch.puzzles._sokoban.deadlocks import (
    BOX,
    CUT_OFF,
    REACHED,
    is_frozen,
    urgent_pushes,
)
from statesearch.puzzles._sokoban.matching import FAR, least_matching

State = tuple[int, tuple[int, ...]]
Push = tuple[int, str]

LETTERS = "UDLR"


def moved(boxes: tuple[int, ...], box: int, to: int) -> tuple[int, ...]:
    """The boxes, in order, after one has moved."""
    after = list(boxes)
    after[after.index(box)] = to
    after.sort()
    return tuple(after)


@attrs.frozen
class Warehouse(Tabular):
    """One level. A list with an item for each cell has a row of walls at its end.

    The last column is wall too, so a step from floor always lands in such a list.
    """

    width: int
    steps: list[int]
    goals: list[int]
    empty: list[int]
    """The survey with no box and no player."""
    is_home: list[int]
    is_live: list[int]
    """Whether a lone box on the cell could reach a goal."""
    row_bits: list[int]
    """The floor of each row, a bit a cell. Empty if a row is too wide for a word."""
    row_of: list[int]
    bit_of: list[int]
    first_place: list[int]
    parts_at: list[int]
    parts: list[int]
    """A box is at the *place* ``first_place[box] + parts[parts_at[box] + player]``, which tells
    apart the parts of the floor that it would cut the player off in."""
    distances: list[int]
    """From each place, a lone box's pushes to each goal or, if too many, to the nearest."""
    prices: list[int]
    """For ``least_matching``. Empty if there are only the distances to the nearest goal."""
    mirrors: list[list[int]]
    """Where each symmetry of the floor, the goals and the start takes each cell."""

    def extremes(self) -> tuple[State, ...]:
        last = (1 << len(self.empty).bit_length()) - 1
        return (0, ()), (last, (last,) * max(len(self.goals), 1))

    def covers(self, state: Any) -> bool:
        match state:
            case (int(player), tuple(boxes)) if type(state) is tuple and len(boxes) == len(
                self.goals
            ):
                return all(type(c) is int and 0 <= c < len(self.empty) for c in (player, *boxes))
        return False

    def _survey(self, state: State) -> tuple[list[int], list[int]]:
        """A mark for each cell, and the cells that the player can walk to."""
        player, boxes = state
        survey, width = list(self.empty), self.width
        for box in boxes:
            survey[box] = BOX
        survey[player], region = REACHED, [player]
        for cell in region:
            for beside in cell - width, cell + width, cell - 1, cell + 1:
                if survey[beside] == CUT_OFF:
                    survey[beside] = REACHED
                    region.append(beside)
        return survey, region

    def region(self, state: State) -> list[int]:
        return self._survey(state)[1]

    def successors(self, state: State) -> Iterator[tuple[Push, State]]:
        survey, _ = self._survey(state)
        for box in state[1]:
            for side, step in enumerate(self.steps):
                if survey[box - step] == REACHED and survey[box + step] < BOX:
                    yield (box, LETTERS[side]), (box, moved(state[1], box, box + step))

    def search_successors(self, state: State) -> Iterator[tuple[Push, State]]:
        survey, _ = self._survey(state)
        for push in urgent_pushes(self, survey, state[1]):
            box, side = divmod(push, 4)
            ahead = box + self.steps[side]
            survey[box], survey[ahead], mark = REACHED, BOX, survey[ahead]
            if not is_frozen(self, survey, ahead):
                yield (box, LETTERS[side]), (box, moved(state[1], box, ahead))
            survey[box], survey[ahead] = BOX, mark

    def predecessors(self, state: State) -> Iterator[tuple[Push, State]]:
        survey, _ = self._survey(state)
        for box in state[1]:
            for side, step in enumerate(self.steps):
                before = box - step
                if survey[before] == REACHED and survey[before - step] == REACHED:
                    yield (before, LETTERS[side]), (before - step, moved(state[1], box, before))

    def goal_states(self) -> Iterator[State]:
        goals, seen = tuple(self.goals), set(self.goals)
        for cell, mark in enumerate(self.empty):
            if mark == CUT_OFF and cell not in seen:
                seen.update(self.region((cell, goals)))
                yield cell, goals

    def is_goal(self, state: State) -> bool:
        return all(self.is_home[box] for box in state[1])

    def state_key(self, state: State) -> State:
        """The least mirror image of the position, with the player at the first of their cells."""
        player, boxes = state[0], list(state[1])
        corner = -1
        for mirror in self.mirrors:
            image = sorted([mirror[box] for box in state[1]])
            if image < boxes:
                player, boxes, corner = mirror[state[0]], image, -1
            elif image == boxes:
                first = self._corner(mirror[state[0]], image)
                corner = first if corner < 0 else min(corner, first)
        first = self._corner(player, boxes)
        return first if corner < 0 else min(corner, first), tuple(boxes)

    def _corner(self, player: int, boxes: list[int]) -> int:
        """The first cell that the player can walk to. It floods a whole row's bits at a time."""
        if not self.row_bits:
            return min(self.region((player, tuple(boxes))))
        free, row_of, bit_of = list(self.row_bits), self.row_of, self.bit_of
        for box in boxes:
            free[row_of[box]] ^= bit_of[box]
        top, corner = row_of[player], 0
        rows, seeds = [top], [bit_of[player]]
        for place, row in enumerate(rows):
            if reached := seeds[place] & free[row]:
                # A carry runs along the free bits one way, and doubling shifts go the other.
                reached |= (free[row] + reached ^ free[row]) & free[row]
                run = free[row]
                for shift in 1, 2, 4, 8, 16, 32:
                    reached |= run & reached >> shift
                    run &= run >> shift
                free[row] ^= reached
                if row <= top:
                    top, corner = row, reached if row < top else reached | corner
                for other in row - 1, row + 1:
                    if free[other] & reached:
                        rows.append(other)
                        seeds.append(reached)
        return top * self.width + (corner & -corner).bit_length() - 1

    def heuristic(self, state: State) -> float:
        least = self.least_pushes(state, list(self.prices))
        return least if least < FAR else math.inf

    def least_pushes(self, state: State, prices: list[int]) -> int:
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
