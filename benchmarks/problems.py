"""The problems that are measured: plain classes, the same for every engine."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import attrs

from statesearch import Problem

Tiles = tuple[int, ...]


@attrs.frozen
class PackedSlide(Problem[int, str]):
    """Sliding tiles, four bits a tile."""

    rows: int
    columns: int

    def initial_state(self) -> int:
        return sum(tile << 4 * tile for tile in range(self.rows * self.columns))

    def successors(self, state: int) -> Iterator[tuple[str, int]]:
        blank = 0
        while state >> 4 * blank & 15:
            blank += 1
        row, column = divmod(blank, self.columns)
        if row > 0:
            yield "up", self.slide(state, blank, blank - self.columns)
        if row < self.rows - 1:
            yield "down", self.slide(state, blank, blank + self.columns)
        if column > 0:
            yield "left", self.slide(state, blank, blank - 1)
        if column < self.columns - 1:
            yield "right", self.slide(state, blank, blank + 1)

    def slide(self, state: int, blank: int, cell: int) -> int:
        tile = state >> 4 * cell & 15
        return state - (tile << 4 * cell) + (tile << 4 * blank)

    def is_goal(self, state: int) -> bool:
        return False


@attrs.frozen
class ReversiblePackedSlide(PackedSlide):
    """The same, saying that every move can be undone."""

    def is_reversible(self) -> bool:
        return True


@attrs.frozen
class Hanoi(Problem[int, tuple[int, int]]):
    """Four pegs, two bits a disc."""

    discs: int

    def initial_state(self) -> int:
        return 0

    def successors(self, state: int) -> Iterator[tuple[tuple[int, int], int]]:
        covered = 0
        for disc in range(self.discs):
            peg = state >> 2 * disc & 3
            if covered >> peg & 1:
                continue
            covered |= 1 << peg
            if covered == 15:
                break
            for target in range(4):
                if not covered >> target & 1:
                    yield (peg, target), state ^ (peg ^ target) << 2 * disc

    def is_goal(self, state: int) -> bool:
        return state == 4**self.discs - 1


@attrs.frozen
class Slide(Problem[Tiles, str]):
    """Sliding tiles, as a tuple."""

    columns: int
    start: Tiles
    goal: Tiles

    def initial_state(self) -> Tiles:
        return self.start

    def successors(self, state: Tiles) -> Iterator[tuple[str, Tiles]]:
        blank = state.index(0)
        row, column = divmod(blank, self.columns)
        for name, down, right in ("up", -1, 0), ("down", 1, 0), ("left", 0, -1), ("right", 0, 1):
            if 0 <= row + down < len(state) // self.columns and 0 <= column + right < self.columns:
                cell = blank + down * self.columns + right
                tiles = list(state)
                tiles[blank], tiles[cell] = tiles[cell], tiles[blank]
                yield name, tuple(tiles)

    def is_goal(self, state: Tiles) -> bool:
        return state == self.goal


@attrs.frozen
class ReversibleSlide(Slide):
    """The same, saying that it can be searched backward."""

    def goal_states(self) -> list[Tiles]:
        return [self.goal]

    def is_reversible(self) -> bool:
        return True


@attrs.frozen
class GuidedSlide(Slide):
    """The same, with the Manhattan distance from a table."""

    steps: list[list[int]] = attrs.field(init=False)

    @steps.default
    def _steps(self) -> list[list[int]]:
        places = [divmod(cell, self.columns) for cell in range(len(self.goal))]
        homes = [places[self.goal.index(tile)] for tile in range(len(self.goal))]
        return [[0, *(abs(r - y) + abs(c - x) for y, x in homes[1:])] for r, c in places]

    def heuristic(self, state: Tiles) -> int:
        return sum([self.steps[cell][tile] for cell, tile in enumerate(state)])


@attrs.frozen
class Pancakes(Problem[Tiles, int]):
    """Prefix reversals, written with slices."""

    stack: Tiles

    def initial_state(self) -> Tiles:
        return self.stack

    def successors(self, state: Tiles) -> Iterator[tuple[int, Tiles]]:
        for count in range(2, len(state) + 1):
            yield count, state[:count][::-1] + state[count:]

    def is_goal(self, state: Tiles) -> bool:
        return all(size == place for place, size in enumerate(state))


class WordPancakes(Pancakes):
    """The same on strings. It calls a function in C, and so does not compile."""

    def successors(self, state: Any) -> Iterator[tuple[int, Any]]:
        for count in range(2, len(state) + 1):
            yield count, sys.intern(state[:count][::-1] + state[count:])
