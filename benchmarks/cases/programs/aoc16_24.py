"""AoC 2016 day 24, one leg: A* on a list of char lists, bounds by try/except IndexError."""

import random

from statesearch import Problem

WAYS = [(1, 0), (-1, 0), (0, -1), (0, 1)]


def open_at(ducts, x, y):
    try:
        return ducts[y][x] != "#"
    except IndexError:
        return False


class Ducts(Problem):
    def __init__(self, ducts, source, sink):
        self.ducts, self.source, self.sink = ducts, source, sink

    def initial_state(self):
        return self.source

    def successors(self, at):
        x, y = at
        for dx, dy in WAYS:
            if open_at(self.ducts, x + dx, y + dy):
                yield (dx, dy), (x + dx, y + dy)

    def heuristic(self, at):
        return abs(at[0] - self.sink[0]) + abs(at[1] - self.sink[1])

    def is_goal(self, at):
        return at == self.sink


def make():
    rng, n = random.Random(1), 601
    ducts = [
        [
            "#"
            if x in (0, n - 1)
            or y in (0, n - 1)
            or (x % 2 == 0 and y % 2 == 0)
            or ((x + y) % 2 and rng.random() < 0.4)
            else "."
            for x in range(n)
        ]
        for y in range(n)
    ]
    for i in range(1, 20):
        ducts[1][i] = ducts[n - 2][n - 1 - i] = "."
    return Ducts(ducts, (1, 1), (n - 2, n - 2))


KIND = "solve"
EXPECTED = 1232
