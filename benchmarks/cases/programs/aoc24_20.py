"""AoC 2024-20, race with one cheat: a Point dataclass with __add__, a dict grid, Optional in the state."""

import random
from dataclasses import dataclass
from typing import NamedTuple, Optional

from statesearch import Problem

SIZE = 45


@dataclass(frozen=True)
class Point:
    x: int
    y: int

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)


DIRS = [Point(1, 0), Point(0, 1), Point(-1, 0), Point(0, -1)]


class Racer(NamedTuple):
    pos: Point
    cheat: Optional[Point] = None


class Race(Problem):
    def __init__(self, text):
        self.grid = {
            Point(x, y): ch for y, row in enumerate(text.splitlines()) for x, ch in enumerate(row)
        }
        self.start = next(p for p, ch in self.grid.items() if ch == "S")

    def initial_state(self):
        return Racer(self.start)

    def successors(self, racer):
        for d in DIRS:
            p = racer.pos + d
            tile = self.grid.get(p)
            if tile is None:
                continue
            if tile != "#":
                yield d, racer._replace(pos=p)
            elif racer.cheat is None and self.grid.get(p + d, "#") != "#":
                yield d, Racer(p + d, cheat=p)

    def is_goal(self, racer):
        return self.grid[racer.pos] == "E"


def make():
    rng = random.Random(20)
    n = SIZE
    g = [["#"] * n for _ in range(n)]
    stack = [(1, 1)]
    g[1][1] = "S"
    while stack:
        x, y = stack[-1]
        free = [
            (dx, dy)
            for dx, dy in ((2, 0), (0, 2), (-2, 0), (0, -2))
            if 0 < x + dx < n and 0 < y + dy < n and g[y + dy][x + dx] == "#"
        ]
        if not free:
            stack.pop()
            continue
        dx, dy = rng.choice(free)
        g[y + dy // 2][x + dx // 2] = g[y + dy][x + dx] = "."
        stack.append((x + dx, y + dy))
    g[n - 2][n - 2] = "E"
    return Race("\n".join(map("".join, g)))


KIND = "census"
EXPECTED = 652725
