"""Find a courier's shortest round trip, using a spanning tree as the estimate."""

import heapq
import math
import random
from collections import namedtuple

from statesearch import Problem

Stop = namedtuple("Stop", "name x y")
Tour = namedtuple("Tour", ["here", "todo"])


def dist(a, b):
    return math.hypot(a.x - b.x, a.y - b.y)


def mst_weight(stops):
    left = set(stops)
    heap = [(0.0, min(left))]
    total = 0.0
    while left:
        w, s = heapq.heappop(heap)
        if s in left:
            left.discard(s)
            total += w
            for t in left:
                heapq.heappush(heap, (dist(s, t), t))
    return total


class Courier(Problem):
    def __init__(self, stops):
        self.depot, *self.customers = stops

    def initial_state(self):
        return Tour(self.depot, frozenset(self.customers))

    def successors(self, state):
        if not state.todo and state.here != self.depot:
            yield "go home", state._replace(here=self.depot)
        for s in state.todo:
            yield "visit " + s.name, Tour(s, state.todo - {s})

    def step_cost(self, state, action, next_state):
        return dist(state.here, next_state.here)

    def heuristic(self, state):
        return mst_weight(state.todo | {state.here, self.depot})

    def is_goal(self, state):
        return state == (self.depot, frozenset())


def make():
    rng = random.Random(8)
    return Courier([Stop(f"S{i}", rng.uniform(0, 50), rng.uniform(0, 50)) for i in range(16)])


KIND = "solve"
EXPECTED = 158.05016189390125
