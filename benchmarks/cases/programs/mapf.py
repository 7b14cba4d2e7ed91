"""Multi-agent path finding by joint A*: itertools.product, and true distances in a memo dict filled on demand."""

import random
from collections import deque
from itertools import combinations, product

from statesearch import Problem

SIZE = 8


class Mapf(Problem):
    def __init__(self, free, starts, goals):
        self.free, self.starts, self.goals = free, starts, goals
        self._dist = {}

    def options(self, p):
        x, y = p
        return [
            q for q in [(x, y), (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)] if q in self.free
        ]

    def dist(self, p, goal):
        if goal not in self._dist:
            d, queue = {goal: 0}, deque([goal])
            while queue:
                u = queue.popleft()
                for v in self.options(u):
                    if v not in d:
                        d[v] = d[u] + 1
                        queue.append(v)
            self._dist[goal] = d
        return self._dist[goal][p]

    def initial_state(self):
        return self.starts

    def successors(self, now):
        for nxt in product(*(self.options(p) for p in now)):
            if len(set(nxt)) < len(nxt):
                continue
            if any(
                nxt[i] == now[j] and nxt[j] == now[i] for i, j in combinations(range(len(now)), 2)
            ):
                continue
            yield nxt, nxt

    def step_cost(self, now, action, nxt):
        return sum(1 for p, q, g in zip(now, nxt, self.goals) if not p == q == g)

    def heuristic(self, now):
        return sum(self.dist(p, g) for p, g in zip(now, self.goals))

    def is_goal(self, now):
        return now == self.goals


def make():
    rng = random.Random(SIZE)
    free = {(x, y) for x in range(9) for y in range(5) if x not in (3, 4, 5) or y == 1}
    left, right = sorted(p for p in free if p[0] < 3), sorted(p for p in free if p[0] > 5)
    return Mapf(
        free,
        tuple(rng.sample(left, 2) + rng.sample(right, 2)),
        tuple(rng.sample(right, 2) + rng.sample(left, 2)),
    )


KIND = "solve"
EXPECTED = 43
