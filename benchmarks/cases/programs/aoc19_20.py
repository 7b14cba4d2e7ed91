"""AoC 2019 day 20: a numpy char grid, an IntEnum whose property gives a numpy vector, a dict of portals, levels (starting 12 deep)."""

import enum
import random

import numpy as np

from statesearch import Problem


class Way(enum.IntEnum):
    UP = 0
    DOWN = 1
    LEFT = 2
    RIGHT = 3

    @property
    def offset(self):
        v = np.array([0, 0])
        v[self // 2] = 2 * (self % 2) - 1
        return v


class Donut(Problem):
    def __init__(self, cells, warps, entry, leave):
        self.cells, self.warps, self.entry, self.leave = cells, warps, entry, leave

    def initial_state(self):
        return self.entry, 12

    def successors(self, state):
        at, ring = state
        for way in Way:
            to, to_ring = tuple(np.array(at) + way.offset), ring
            if to in self.warps:
                to, change = self.warps[to]
                to_ring += change
                if to_ring < 0:
                    continue
            if self.cells[to] == ".":
                yield way, (to, to_ring)

    def is_goal(self, state):
        return state[0] == self.leave and state[1] == 0


def make():
    rng, n = random.Random(2), 61
    rows = [
        [
            "#"
            if x in (0, 30, n - 1)
            or y in (0, n - 1)
            or (x % 2 == 0 and y % 2 == 0 and rng.random() < 0.9)
            else "."
            for x in range(n)
        ]
        for y in range(n)
    ]
    warps = {}
    for a, b in [
        (((0, 1), (1, 1)), ((60, 29), (59, 29))),
        (((0, 31), (1, 31)), ((60, 59), (59, 59))),
        (((0, 29), (1, 29)), ((60, 31), (59, 31))),
    ]:
        warps[a[0]], warps[b[0]] = (b[1], 1), (a[1], -1)
    for y in range(5, 55, 6):
        warps[y, 0] = ((60 - y, 27), 1)
    return Donut(np.array(rows), warps, (31, 15), (31, 45))


KIND = "solve"
EXPECTED = 1102
