"""AoC 2022 day 24: (position, minute), a time-varying map from recursive functools.cache functions that build a list and a set."""

import random
from functools import cache

from statesearch import Problem

rng = random.Random(24)
W, H = 122, 27
VALLEY = ["#." + "#" * (W - 2)]
VALLEY += [
    "#"
    + "".join(rng.choice("<>.." if x in (1, W - 2) else "<>^v..") for x in range(1, W - 1))
    + "#"
    for _ in range(H - 2)
]
VALLEY += ["#" * (W - 2) + ".#"]
WIND = {"<": (-1, 0), ">": (1, 0), "^": (0, -1), "v": (0, 1)}


@cache
def storms(minute):
    if minute == 0:
        return [
            ((x, y), WIND[c])
            for y, row in enumerate(VALLEY)
            for x, c in enumerate(row)
            if c in WIND
        ]
    moved = []
    for (x, y), (dx, dy) in storms(minute - 1):
        moved.append((((x + dx - 1) % (W - 2) + 1, (y + dy - 1) % (H - 2) + 1), (dx, dy)))
    return moved


@cache
def sheltered(minute):
    hit = {s[0] for s in storms(minute)}
    calm = set()
    for y, row in enumerate(VALLEY):
        for x, c in enumerate(row):
            if c != "#" and (x, y) not in hit:
                calm.add((x, y))
    return calm


class Valley(Problem):
    def initial_state(self):
        return (1, 0), 0

    def successors(self, state):
        (x, y), minute = state
        for dx, dy in [(-1, 0), (1, 0), (0, 1), (0, -1), (0, 0)]:
            if (x + dx, y + dy) in sheltered(minute + 1):
                yield (dx, dy), ((x + dx, y + dy), minute + 1)

    def is_goal(self, state):
        return state[0] == (W - 2, H - 1)


def make():
    return Valley()


KIND = "solve"
EXPECTED = 191
