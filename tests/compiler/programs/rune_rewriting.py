"""Count the inscriptions that rewrite rules can make without overflowing the tablet."""

import re
from collections import defaultdict

from statesearch import Problem

INPUT = """\
o -> ka
o -> ro
k -> or
a -> tk
ka -> t
rt -> ar
tt -> o
ro -> at

oak
"""
LIMIT = 7

top, seed = INPUT.strip().split("\n\n")
rules = defaultdict(list)
for lhs, rhs in re.findall(r"(\w+) -> (\w+)", top):
    rules[lhs].append(rhs)


def occurrences(s, sub):
    i = s.find(sub)
    while i != -1:
        yield i
        i = s.find(sub, i + 1)


class Runes(Problem):
    def initial_state(self):
        return seed

    def successors(self, s):
        for old, news in rules.items():
            for i in occurrences(s, old):
                for new in news:
                    t = s[:i] + new + s[i + len(old) :]
                    if len(t) <= LIMIT:
                        yield f"{old}->{new}@{i}", t

    def is_goal(self, s):
        return False


def make():
    return Runes()


KIND = "census"
EXPECTED = 19348
