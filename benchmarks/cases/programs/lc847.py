"""LeetCode 847 from node 0: (node, bitmask) on ragged adjacency lists."""

import random

from statesearch import Problem


class Tour(Problem):
    def __init__(self, edges):
        self.edges = edges

    def initial_state(self):
        return 0, 1

    def successors(self, state):
        node, been = state
        for other in self.edges[node]:
            yield other, (other, been | (1 << other))

    def is_goal(self, state):
        return state[1] == (1 << len(self.edges)) - 1


def make():
    rng, n = random.Random(847), 19
    pairs = {(rng.randrange(i), i) for i in range(1, n)} | {
        tuple(sorted(rng.sample(range(n), 2))) for _ in range(16)
    }
    return Tour([[a + b - i for a, b in sorted(pairs) if i in (a, b)] for i in range(n)])


KIND = "solve"
EXPECTED = 20
