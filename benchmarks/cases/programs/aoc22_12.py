"""AoC 2022 day 12: complex positions, a dict grid with get(default), directions as 1j ** i."""

import random

from statesearch import Problem


class Hill(Problem):
    def __init__(self, height, start, peak):
        self.height, self.start, self.peak = height, start, peak

    def initial_state(self):
        return self.start

    def successors(self, z):
        for i in range(4):
            w = z + 1j**i
            if self.height.get(w, 100) <= self.height[z] + 1:
                yield i, w

    def is_goal(self, z):
        return z == self.peak


def make():
    rng, n = random.Random(12), 400
    height = {
        x + y * 1j: (x + y) * 25 // (2 * n - 2)
        + (3 if 5 < x + y < 790 and rng.random() < 0.25 else 0)
        for y in range(n)
        for x in range(n)
    }
    return Hill(height, 0j, (n - 1) * (1 + 1j))


KIND = "solve"
EXPECTED = 798
