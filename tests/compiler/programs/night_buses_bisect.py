"""Reach the last stop as early as possible on timetabled buses."""

import bisect
import random
from collections import defaultdict

from statesearch import Problem


class Journey(Problem):
    def __init__(self, stops=260, seed=21):
        rnd = random.Random(seed)
        self.last = stops - 1
        self.lines = defaultdict(list)
        for a in range(stops):
            for b in {
                min(self.last, max(0, a + k)) for k in (1, rnd.randint(-6, 6), rnd.randint(2, 7))
            } - {a}:
                times = list(range(rnd.randrange(20), 1440, rnd.choice([6, 10, 15, 20])))
                self.lines[a].append({"to": b, "leaves": times, "takes": rnd.randint(3, 14)})

    def initial_state(self):
        return (0, 90)

    def successors(self, state):
        stop, now = state
        out = []
        for line in self.lines[stop]:
            try:
                dep = line["leaves"][bisect.bisect_left(line["leaves"], now + 1)]
            except IndexError:
                pass
            else:
                label = "%02d:%02d" % divmod(dep, 60) + " to stop " + str(line["to"])
                out += [(label, (line["to"], dep + line["takes"]))]
        return out

    def step_cost(self, state, action, next_state):
        return next_state[-1] - state[-1]

    def is_goal(self, state):
        return state[0] == self.last


def make():
    return Journey()


KIND = "solve"
EXPECTED = 644
