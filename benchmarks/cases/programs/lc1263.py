"""LeetCode 1263: (box, player) pairs, an inner BFS with a local deque and set for each push."""

import collections
import random

from statesearch import Problem


class Store(Problem):
    WAYS = [(1, 0), (-1, 0), (0, 1), (0, -1)]

    def __init__(self, floor, box, keeper, spot):
        self.floor, self.box, self.keeper, self.spot = floor, box, keeper, spot

    def initial_state(self):
        return self.box, self.keeper

    def free(self, p):
        return (
            0 <= p[0] < len(self.floor)
            and 0 <= p[1] < len(self.floor[0])
            and self.floor[p[0]][p[1]] != "#"
        )

    def can_walk(self, source, sink, box):
        waiting, met = collections.deque(), set()
        waiting.append(source)
        met.add(source)
        while waiting:
            p = waiting.popleft()
            if p == sink:
                return True
            for way in self.WAYS:
                q = (p[0] + way[0], p[1] + way[1])
                if self.free(q) and q != box and q not in met:
                    met.add(q)
                    waiting.append(q)
        return False

    def successors(self, state):
        box, keeper = state
        for way in self.WAYS:
            ahead, behind = (box[0] + way[0], box[1] + way[1]), (box[0] - way[0], box[1] - way[1])
            if self.free(ahead) and self.can_walk(keeper, behind, box):
                yield way, (ahead, box)

    def is_goal(self, state):
        return state[0] == self.spot


def make():
    rng, n = random.Random(1263), 30
    floor = [
        ["#" if 6 < r + c < 52 and rng.random() < 0.12 else "." for c in range(n)] for r in range(n)
    ]
    return Store(floor, (1, 1), (0, 0), (n - 2, n - 2))


KIND = "solve"
EXPECTED = 54
