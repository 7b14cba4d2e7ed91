"""AoC 2021 day 15: (i, j) on a list of int lists, a generator helper, Dijkstra."""

import random

from statesearch import Problem


def beside(risk, i, j):
    for di, dj in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        a, b = i + di, j + dj
        if 0 <= a < len(risk) and 0 <= b < len(risk[0]):
            yield a, b


class Chitons(Problem):
    def __init__(self, risk):
        self.risk = risk

    def initial_state(self):
        return 0, 0

    def successors(self, at):
        i, j = at
        for a, b in beside(self.risk, i, j):
            yield None, (a, b)

    def step_cost(self, at, action, to):
        return self.risk[to[0]][to[1]]

    def is_goal(self, at):
        return at == (len(self.risk) - 1, len(self.risk[0]) - 1)


def make():
    rng = random.Random(15)
    tile = [[rng.randint(1, 9) for _ in range(100)] for _ in range(100)]
    return Chitons(
        [
            [(tile[i % 100][j % 100] + i // 100 + j // 100 - 1) % 9 + 1 for j in range(500)]
            for i in range(500)
        ]
    )


KIND = "solve"
EXPECTED = 2795
