"""Ricochet Robots: an Enum of directions, a set of walls, a hand-written State class with a dict of robots."""

import random
from enum import Enum

from statesearch import Problem

SIZE = 30


class Direction(Enum):
    UP = (0, -1)
    DOWN = (0, 1)
    LEFT = (-1, 0)
    RIGHT = (1, 0)


class State:
    def __init__(self, robots):
        self.robots = robots

    def __eq__(self, other):
        return self.robots == other.robots

    def __hash__(self):
        return hash(tuple(self.robots.values()))


class Ricochet(Problem):
    def __init__(self, walls, robots, colour, target):
        self.walls, self.robots, self.colour, self.target = walls, robots, colour, target

    def initial_state(self):
        return State(self.robots)

    def slide(self, pos, direction, occupied):
        dx, dy = direction.value
        while True:
            nxt = (pos[0] + dx, pos[1] + dy)
            if (
                not (0 <= nxt[0] < 16 and 0 <= nxt[1] < 16)
                or (pos, nxt) in self.walls
                or nxt in occupied
            ):
                return pos
            pos = nxt

    def successors(self, state):
        occupied = set(state.robots.values())
        for colour, pos in state.robots.items():
            for direction in Direction:
                end = self.slide(pos, direction, occupied)
                if end != pos:
                    yield (colour, direction.name), State({**state.robots, colour: end})

    def is_goal(self, state):
        return state.robots[self.colour] == self.target


def make():
    rng = random.Random(SIZE)
    cells = rng.sample([(x, y) for x in range(1, 15) for y in range(1, 15)], 22)
    walls = set()
    for x, y in cells[:17]:
        for other in (x + rng.choice((-1, 1)), y), (x, y + rng.choice((-1, 1))):
            walls |= {((x, y), other), (other, (x, y))}
    return Ricochet(
        walls, dict(zip(["red", "green", "blue", "yellow"], cells[17:])), "red", cells[0]
    )


KIND = "solve"
EXPECTED = 9
