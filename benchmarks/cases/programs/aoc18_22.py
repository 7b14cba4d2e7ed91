"""AoC 2018 day 22: ((y, x), tool), mutual recursion memoised in a global dict, a dict literal, weighted moves."""

from statesearch import Problem

DEPTH, TARGET = 510, (300, 10)
known = {}


def erosion(p):
    if p not in known:
        known[p] = (geology(p) + DEPTH) % 20183
    return known[p]


def geology(p):
    y, x = p
    if p == (0, 0) or p == TARGET:
        return 0
    elif y == 0:
        return x * 16807
    elif x == 0:
        return y * 48271
    return erosion((y - 1, x)) * erosion((y, x - 1))


def terrain(p):
    return {0: ".", 1: "=", 2: "|"}[erosion(p) % 3]


def usable(p):
    ground = terrain(p)
    if ground == ".":
        return [0, 1]
    elif ground == "=":
        return [1, 2]
    elif ground == "|":
        return [0, 2]


class Cave(Problem):
    def initial_state(self):
        return (0, 0), 0

    def successors(self, state):
        p, held = state
        for other in usable(p):
            if other != held:
                yield 7, (p, other)
        for d in [(0, 1), (1, 0), (0, -1), (-1, 0)]:
            q = (p[0] + d[0], p[1] + d[1])
            if q[0] >= 0 and q[1] >= 0 and held in usable(q):
                yield 1, (q, held)

    def step_cost(self, state, minutes, after):
        return minutes

    def is_goal(self, state):
        return state == (TARGET, 0)


def make():
    return Cave()


KIND = "solve"
EXPECTED = 446
