"""AoC 2021-12, cave paths: the path is the state, a defaultdict(list) graph, Counter."""

import random
from collections import Counter, defaultdict

from statesearch import Problem

SIZE = 32


class Caves(Problem):
    def __init__(self, lines):
        self.graph = defaultdict(list)
        for line in lines:
            a, b = line.split("-")
            self.graph[a].append(b)
            self.graph[b].append(a)

    def initial_state(self):
        return ("start",)

    def successors(self, path):
        if path[-1] == "end":
            return
        small = Counter(c for c in path if c.islower())
        twice = any(n > 1 for n in small.values())
        for cave in self.graph[path[-1]]:
            if cave == "start" or (small[cave] and twice):
                continue
            yield cave, path + (cave,)

    def is_goal(self, path):
        return path[-1] == "end"


def make():
    rng = random.Random(12)
    names = ["start", "end", "ab", "cd", "ef", "gh", "ij", "kl", "mn", "op", "QR", "ST", "UV"]
    pairs = [
        (a, b)
        for i, a in enumerate(names)
        for b in names[i + 1 :]
        if not (a.isupper() and b.isupper()) and (a, b) != ("start", "end")
    ]
    rng.shuffle(pairs)
    return Caves([f"{a}-{b}" for a, b in pairs[:SIZE]])


KIND = "census"
EXPECTED = 1813985
