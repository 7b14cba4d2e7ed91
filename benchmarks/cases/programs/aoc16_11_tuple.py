"""AoC 2016 day 11: flat int tuple, chain of combinations, a predicate that falls off the end as None."""

from itertools import chain, combinations

from statesearch import Problem


def radiates(level, where):
    for thing, at in enumerate(where):
        if at == level and thing % 2 == 1:
            return True


def harmless(where):
    for chip in range(2, len(where), 2):
        if radiates(where[chip], where) and where[chip - 1] != where[chip]:
            return False
    return True


def carry(load, level, where):
    after = list(where)
    for thing in load:
        after[thing] = level
    after[0] = level
    return tuple(after)


class Lab(Problem):
    def __init__(self, start):
        self.start = start
        self.end = (3,) * len(start)

    def initial_state(self):
        return self.start

    def successors(self, where):
        level = where[0]
        here = [t for t, at in enumerate(where) if t > 0 and at == level]
        singles = combinations(here, 1)
        pairs = combinations(here, 2)
        for load in chain(singles, pairs):
            if level > 0:
                after = carry(load, level - 1, where)
                if harmless(after):
                    yield load, after
            if level < 3:
                after = carry(load, level + 1, where)
                if harmless(after):
                    yield load, after

    def is_goal(self, where):
        return where == self.end


def make():
    return Lab((0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0))


KIND = "solve"
EXPECTED = 47
