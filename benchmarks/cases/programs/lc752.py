"""LeetCode 752 with five wheels: a digit string rebuilt by slices, int() and str(), a set of dead strings."""

import random

from statesearch import Problem


class Lock(Problem):
    def __init__(self, jams, secret):
        self.jams, self.secret = set(jams), secret

    def initial_state(self):
        return "00000"

    def successors(self, code):
        for i in range(5):
            for turn in [1, -1]:
                after = code[:i] + str((int(code[i]) + turn) % 10) + code[i + 1 :]
                if after not in self.jams:
                    yield (i, turn), after

    def is_goal(self, code):
        return code == self.secret


def make():
    rng = random.Random(752)
    return Lock([f"{rng.randrange(1, 100000):05}" for _ in range(500)], "55555")


KIND = "solve"
EXPECTED = 25
