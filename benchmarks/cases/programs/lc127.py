"""LeetCode 127, every word reachable: a word, wildcard patterns built by slices, a defaultdict of word lists."""

import collections
import random

from statesearch import Problem


class Ladder(Problem):
    def __init__(self, first, last, words):
        self.first, self.last = first, last
        self.alike = collections.defaultdict(list)
        for word in words:
            for i in range(len(word)):
                self.alike[word[:i] + "*" + word[i + 1 :]].append(word)

    def initial_state(self):
        return self.first

    def successors(self, word):
        for i in range(len(word)):
            for other in self.alike[word[:i] + "*" + word[i + 1 :]]:
                yield i, other

    def is_goal(self, word):
        return word == self.last


def make():
    rng = random.Random(127)
    words = sorted({"".join(rng.choices("aeiostnrl", k=6)) for _ in range(100000)})
    return Ladder(words[0], words[-1], words)


KIND = "census"
EXPECTED = 91224
