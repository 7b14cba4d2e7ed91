"""AoC 2016 day 11: a list of sets of (name, kind) strings, difference/union, a Counter in state_key."""

from collections import Counter
from itertools import chain, combinations

from statesearch import Problem


def calm(items):
    kinds = set(kind for _, kind in items)
    return len(kinds) < 2 or all((name, "rtg") in items for name, kind in items if kind == "chip")


class Lab(Problem):
    def __init__(self, storeys):
        self.storeys = storeys

    def initial_state(self):
        return 0, self.storeys

    def successors(self, state):
        lift, storeys = state
        for load in chain(combinations(storeys[lift], 2), combinations(storeys[lift], 1)):
            for way in [-1, 1]:
                to = lift + way
                if not 0 <= to < len(storeys):
                    continue
                after = storeys.copy()
                after[lift] = after[lift].difference(load)
                after[to] = after[to].union(load)
                if calm(after[lift]) and calm(after[to]):
                    yield load, (to, after)

    def state_key(self, state):
        lift, storeys = state
        return lift, tuple(tuple(sorted(Counter(kind for _, kind in s).items())) for s in storeys)

    def is_goal(self, state):
        return all(not s for s in state[1][:-1])


def make():
    names = ["Co", "Pu", "Sr", "Ru", "Tm", "El", "Di", "Po"]
    ground = {(n, "rtg") for n in names} | {(n, "chip") for n in names[2:]}
    return Lab([ground, {(n, "chip") for n in names[:2]}, set(), set()])


KIND = "solve"
EXPECTED = 83
