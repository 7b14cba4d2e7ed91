"""Buy the fewest packs of letter magnets that together spell a phrase."""

import random
import string
from collections import Counter

from statesearch import Problem


class Solution(Problem):
    def __init__(self, packs, target):
        self.target = target
        self.packs = [Counter(p) for p in packs if set(p) & set(target)]

    def initial_state(self):
        return "".join(sorted(self.target))

    def successors(self, remain):
        if not remain:
            return
        need = Counter(remain)
        for i, pack in enumerate(self.packs):
            # pruning: some pack has to supply the first missing letter
            if remain[0] not in pack:
                continue
            left = need - pack
            yield i, "".join(sorted(left.elements()))

    def is_goal(self, remain):
        return remain == ""


def make():
    rng = random.Random(77)
    packs = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 7))) for _ in range(45)]
    return Solution(packs, "pleasebuymorewalnutsandfigs")


KIND = "solve"
EXPECTED = 7
