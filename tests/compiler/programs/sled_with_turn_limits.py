"""Drag a sled over snow of varying depth, going two to six squares between turns."""

import random
from enum import Enum
from typing import NamedTuple

from statesearch import Problem

MIN_RUN, MAX_RUN = 2, 6


class Vec(NamedTuple):
    x: int
    y: int

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)

    def manhattan(self, other) -> int:
        return abs(self.x - other.x) + abs(self.y - other.y)


class Heading(Enum):
    N = Vec(0, -1)
    E = Vec(1, 0)
    S = Vec(0, 1)
    W = Vec(-1, 0)

    def turns(self):
        if self in (Heading.N, Heading.S):
            return [Heading.E, Heading.W]
        return [Heading.N, Heading.S]


class Sled(NamedTuple):
    pos: Vec
    heading: Heading
    run: int


class Snowfield(Problem):
    def __init__(self, lines: list[str]):
        self.depth = {
            Vec(x, y): int(ch) for y, line in enumerate(lines) for x, ch in enumerate(line)
        }
        self.hut = max(self.depth)

    def initial_state(self) -> Sled:
        return Sled(Vec(0, 0), Heading.E, 0)

    def successors(self, sled: Sled):
        if sled.run < MAX_RUN and (ahead := sled.pos + sled.heading.value) in self.depth:
            yield sled.heading, sled._replace(pos=ahead, run=sled.run + 1)
        if sled.run >= MIN_RUN:
            for heading in sled.heading.turns():
                if (side := sled.pos + heading.value) in self.depth:
                    yield heading, Sled(side, heading, 1)

    def step_cost(self, sled, heading, moved) -> int:
        return self.depth[moved.pos]

    def heuristic(self, sled: Sled) -> int:
        return sled.pos.manhattan(self.hut)

    def is_goal(self, sled: Sled) -> bool:
        return sled.pos == self.hut and sled.run >= MIN_RUN


def make():
    rng = random.Random(404)
    size = 38
    return Snowfield(["".join(rng.choices("123456789", k=size)) for _ in range(size)])


KIND = "solve"
EXPECTED = 258
