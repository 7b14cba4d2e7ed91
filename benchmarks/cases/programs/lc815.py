"""LeetCode 815: an int stop, a defaultdict of sets of routes, ragged route lists."""

import collections
import random

from statesearch import Problem


class Buses(Problem):
    def __init__(self, routes, source, target):
        self.routes, self.source, self.target = routes, source, target
        self.calling = collections.defaultdict(set)
        for bus, stops in enumerate(routes):
            for stop in stops:
                self.calling[stop].add(bus)

    def initial_state(self):
        return self.source

    def successors(self, stop):
        for bus in self.calling[stop]:
            for other in self.routes[bus]:
                yield bus, other

    def is_goal(self, stop):
        return stop == self.target


def make():
    rng = random.Random(815)
    routes = [rng.sample(range(i * 100, i * 100 + 1000), rng.randint(80, 160)) for i in range(500)]
    return Buses(routes, routes[0][0], routes[-1][0])


KIND = "solve"
EXPECTED = 59
