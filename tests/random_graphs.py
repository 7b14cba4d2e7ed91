"""Seeded directed graphs, as problems and as NetworkX sees them. They share few compilations."""

import math
import random

import networkx as nx

from statesearch import Problem

CLOSED = -1


class Plain(Problem):
    """A state is a node and a tag, which here stays 0. An action is an edge's number."""

    tags = unit = 1

    def __init__(self, seed):
        rng = random.Random(seed)
        size = rng.randint(1, 12)
        pairs = [
            (rng.randrange(size), rng.randrange(size)) for _ in range(rng.randint(1, 3 * size))
        ]
        self.edges = pairs + rng.choices(pairs, k=2)
        self.tenths = rng.choices([CLOSED, 0, 1, 2, 3], [1, 2, 6, 4, 3], k=len(self.edges))
        self.is_end = [rng.random() < 0.2 for _ in range(size)]
        self.starts = [(rng.randrange(size), rng.randrange(self.tags)) for _ in range(1 + seed % 3)]

    def initial_state(self):
        return 0, 0

    def successors(self, state):
        for number, (source, target) in enumerate(self.edges):
            if source == state[0]:
                yield number, (target, (state[1] + number) % self.tags)

    def is_goal(self, state):
        return self.is_end[state[0]]

    def weight(self, number):
        """An edge's cost in whole units, so that NetworkX's sums are exact."""
        return 1

    def reference(self):
        """All that can be reached from the starts, by node."""
        graph = nx.MultiDiGraph()
        graph.add_nodes_from(starts := {node for node, _ in self.starts})
        for number, edge in enumerate(self.edges):
            if self.weight(number) != CLOSED:
                graph.add_edge(*edge, number, weight=self.weight(number))
        return graph.subgraph(starts.union(*(nx.descendants(graph, x) for x in starts))).copy()


class Keyed(Plain):
    tags = 3

    def state_key(self, state):
        return state[0]


class Weighted(Plain):
    def weight(self, number):
        return self.tenths[number]

    def step_cost(self, state, action, next_state):
        return math.inf if self.tenths[action] == CLOSED else self.tenths[action]


class KeyedFloats(Keyed, Weighted):
    """Its ties, such as 0.1 + 0.2 and 0.3, are not exact. Its free moves cost the int 0."""

    unit = 0.1

    def step_cost(self, state, action, next_state):
        tenths = self.tenths[action]
        return math.inf if tenths == CLOSED else tenths / 10 if tenths else 0


def assert_replays(problem, solution):
    """It goes from a start to a goal, by moves that add up to its cost."""
    states, total = solution.states, 0
    assert (states[0] in problem.starts, problem.is_goal(states[-1])) == (True, True)
    for before, action, after in zip(states[:-1], solution.actions, states[1:], strict=True):
        assert (action, after) in problem.successors(before)
        total += problem.step_cost(before, action, after)
    assert (solution.cost, solution.depth) == (total, len(states) - 1)


KINDS = Plain, Keyed, Weighted, KeyedFloats
