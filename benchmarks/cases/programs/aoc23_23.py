"""AoC 2023-23, every hike over the junction graph: networkx, a frozenset of seen nodes."""

import random

import networkx as nx

from statesearch import Problem

SIZE = 5


class Hike(Problem):
    def __init__(self, G, start, end):
        self.G, self.start, self.end = G, start, end

    def initial_state(self):
        return self.start, frozenset([self.start]), 0

    def successors(self, state):
        node, seen, length = state
        if node == self.end:
            return
        for nxt in self.G.neighbors(node):
            if nxt not in seen:
                yield nxt, (nxt, seen | {nxt}, length + self.G[node][nxt]["weight"])

    def is_goal(self, state):
        return state[0] == self.end


def make():
    rng = random.Random(23)
    G = nx.grid_2d_graph(SIZE, 6)
    G.remove_nodes_from([(0, 5)])
    for u, v in G.edges:
        G[u][v]["weight"] = 2 * rng.randint(20, 250)
    return Hike(G, (0, 0), (SIZE - 1, 5))


KIND = "census"
EXPECTED = 525830
