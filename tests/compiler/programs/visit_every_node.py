"""Find the shortest walk that visits every node of a graph, starting anywhere."""

import random
from typing import List

from statesearch import Problem


class Solution(Problem):
    def __init__(self, n: int, edges: List[List[int]]):
        self.n = n
        self.adj = [[] for _ in range(n)]
        for u, v in edges:
            self.adj[u].append(v)
            self.adj[v].append(u)

    def initial_state(self):
        return (-1, 0)  # dummy source, joined to every node for free

    def successors(self, state):
        u, mask = state
        nxt = range(self.n) if u == -1 else self.adj[u]
        return [(v, (v, mask | 1 << v)) for v in nxt]

    def step_cost(self, state, action, next_state):
        return 0 if state[0] == -1 else 1

    def is_goal(self, state):
        return state[1] == (1 << self.n) - 1


def make():
    rnd = random.Random(5)
    n = 15
    edges = {(rnd.randrange(i), i) for i in range(1, n)}
    while len(edges) < n + 7:
        edges.add(tuple(sorted(rnd.sample(range(n), 2))))
    return Solution(n, [list(e) for e in sorted(edges)])


KIND = "solve"
EXPECTED = 14
