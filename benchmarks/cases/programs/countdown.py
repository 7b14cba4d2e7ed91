"""Countdown numbers with fractions allowed: Fraction, the operator module, a sorted tuple."""

import operator
from fractions import Fraction
from itertools import permutations

from statesearch import Problem

SIZE = 6
OPS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Countdown(Problem):
    def __init__(self, numbers, target):
        self.numbers, self.target = numbers, target

    def initial_state(self):
        return tuple(sorted(map(Fraction, self.numbers)))

    def successors(self, nums):
        for i, j in permutations(range(len(nums)), 2):
            a, b = nums[i], nums[j]
            rest = [x for k, x in enumerate(nums) if k not in (i, j)]
            for sym, op in OPS.items():
                if sym in "+*" and i > j:
                    continue
                value = op(a, b)
                if value > 0:
                    yield f"{a} {sym} {b} = {value}", tuple(sorted(rest + [value]))

    def is_goal(self, nums):
        return self.target in nums


def make():
    return Countdown([100, 75, 7, 3, 8, 25, 2][:SIZE], 952)


KIND = "census"
EXPECTED = 404507
