"""Top Spin (n, 4): a deque to rotate the ring, slices to turn the table."""

from collections import deque

from statesearch import Problem

SIZE = 10


class TopSpin(Problem):
    def __init__(self, n, k=4):
        self.n, self.k = n, k

    def initial_state(self):
        return tuple(range(1, self.n + 1))

    def successors(self, ring):
        for shift in range(self.n):
            d = deque(ring)
            d.rotate(-shift)
            t = list(d)
            t[: self.k] = reversed(t[: self.k])
            i = t.index(1)
            yield shift, tuple(t[i:] + t[:i])

    def is_goal(self, ring):
        return list(ring) == sorted(ring)


def make():
    return TopSpin(SIZE)


KIND = "census"
EXPECTED = 362880
