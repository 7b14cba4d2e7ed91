"""A *trip*: one box pushed, or pulled, over any number of cells while the others stand still.

Walls and boxes that touch, even at a corner, make an *island*. A box parts two of its sides just
when it touches one island both ways round between them, so no flood is needed to follow a trip.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence

import attrs

from statesearch._grid import Grid, floor_bytes

PUSH, PULL = -1, 1
"""A box goes this many steps toward the player's side of it."""

Stop = tuple[int, int, int, int, int]
"""The box's cell, the player's side, how many regions touch the box, how many islands it joins to
another, and the place of the stop before, or -1."""


@attrs.frozen
class Floor:
    """A level's walls. Cells are numbered as in ``Tables``."""

    steps: array[int]
    """To each side, clockwise."""
    walls: array[int]
    """The number of each cell's island of walls, from 1, or 0 for floor."""
    islands: int

    @classmethod
    def of(cls, grid: Grid) -> Floor:
        width, islands = grid.width, 0
        walls = [each - 1 for each in floor_bytes(grid) + bytes(width)]
        around = [down + across for down in (-width, 0, width) for across in (-1, 0, 1)]
        for first in range(len(walls)):
            if walls[first] < 0:
                walls[first] = islands = islands + 1
                cells = [first]
                for cell in cells:
                    for step in around:
                        if walls[beside := (cell + step) % len(walls)] < 0:
                            walls[beside] = islands
                            cells.append(beside)
        return cls(array("q", [-width, 1, width, -1]), array("q", walls), islands)

    def pieces(self, boxes: Sequence[int]) -> tuple[list[int], list[tuple[int, int]]]:
        """``walls`` with a number for each box too, and the pairs of numbers that touch."""
        numbers, width, touching = list(self.walls), self.steps[2], []
        for number, box in enumerate(boxes, self.islands + 1):
            last = 0
            for row in box - width, box, box + width:
                for cell in range(row - 1, row + 2):
                    if numbers[cell] and numbers[cell] != last:
                        last = numbers[cell]
                        touching.append((number, last))
            numbers[box] = number
        return numbers, touching

    def regions_cut_off(self, boxes: Sequence[int]) -> int:
        """How many regions the boxes part the floor into, less one.

        Put down in turn, each adds one for every arc of walls and boxes in the ring around it, and
        takes one away for every island among them.
        """
        numbers, width, regions = list(self.walls), self.steps[2], 0
        roots = list(range(self.islands + 1 + len(boxes)))
        for number, box in enumerate(boxes, self.islands + 1):
            for side, following in (-width, 1), (1, width), (width, -1), (-1, -width):
                piece = numbers[box + side + following] or numbers[box + following]
                if piece and not numbers[box + side]:
                    while roots[piece] != piece:
                        piece = roots[piece]
                    regions, roots[piece] = regions + (piece == number), number
            regions -= all(numbers[box + step] for step in self.steps)
            numbers[box] = number
        return regions

    def trips(
        self,
        pieces: tuple[list[int], list[tuple[int, int]]],
        count: int,
        box: int,
        sides: int,
        way: int,
        is_live: Sequence[int],
    ) -> list[Stop]:
        """Where one of ``count`` boxes can go, nearest first, after where it is.

        ``sides`` has a bit for each side from which the player may make the first move.
        """
        numbers, touching = pieces
        bits = _island_bits(self.islands + 1 + count, touching, numbers[box])
        seen = [0] * len(numbers)
        stops: list[Stop] = []
        queue = [(box, 0, -1)]
        for cell, side, before in queue:
            if seen[cell] >> side & 1:
                continue
            regions = _regions(numbers, bits, cell, self.steps[2])
            usable = sides if before < 0 else regions >> 4 * side & 15
            seen[cell] |= usable
            for other in range(4):
                step = self.steps[other]
                to = cell + way * step
                is_new = usable >> other & 1 > 0 and is_live[to] > 0 and not seen[to] >> other & 1
                if is_new and not bits[numbers[to]] | bits[numbers[to + step]]:
                    queue.append((to, other, len(stops)))
            stops.append((cell, side, regions >> 16 & 7, regions >> 20, before))
        return stops


def _island_bits(count: int, touching: list[tuple[int, int]], without: int) -> list[int]:
    """A bit for each piece's island. Islands that share one may hide a trip, but never add one."""
    roots = list(range(count))
    for one, other in touching:
        if without not in (one, other):
            while roots[one] != one:
                one = roots[one]
            while roots[other] != other:
                other = roots[other]
            roots[max(one, other)] = min(one, other)
    bits, islands = [0] * count, 0
    for number in range(1, count):
        if roots[number] != number:
            bits[number] = bits[roots[number]]
        elif number != without:
            bits[number] = 1 << islands % 62
            islands += 1
    return bits


def _regions(numbers: list[int], bits: list[int], box: int, width: int) -> int:
    """Four bits for each side of a box, for the sides in its region. Then four for the number of
    regions, and the rest for the islands that it joins to another.
    """
    n, e = bits[numbers[box - width]], bits[numbers[box + 1]]
    s, w = bits[numbers[box + width]], bits[numbers[box - 1]]
    ne, se = bits[numbers[box - width + 1]], bits[numbers[box + width + 1]]
    sw, nw = bits[numbers[box + width - 1]], bits[numbers[box - width - 1]]
    n_e = int(n | e | ne & (se | s | sw | w | nw) == 0)
    e_s = int(e | s | se & (sw | w | nw | n | ne) == 0)
    s_w = int(s | w | sw & (nw | n | ne | e | se) == 0)
    w_n = int(w | n | nw & (ne | e | se | s | sw) == 0)
    n_s = int(n | s | (ne | e | se) & (sw | w | nw) == 0)
    e_w = int(e | w | (se | s | sw) & (nw | n | ne) == 0)
    count = (n == 0) + (e | n_e == 0) + (s | n_s | e_s == 0) + (w | w_n | e_w | s_w == 0)
    north, east = 1 | n_e << 1 | n_s << 2 | w_n << 3, n_e | 2 | e_s << 2 | e_w << 3
    south, west = n_s | e_s << 1 | 4 | s_w << 3, w_n | e_w << 1 | s_w << 2 | 8
    joins = max((n | ne | e | se | s | sw | w | nw).bit_count() - 1, 0)
    return north | east << 4 | south << 8 | west << 12 | count << 16 | joins << 20
