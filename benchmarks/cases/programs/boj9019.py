"""Baekjoon 9019 (DSLR) with six digits: an int, arithmetic and conditional expressions."""

from statesearch import Problem


class Register(Problem):
    def initial_state(self):
        return 1234

    def successors(self, n):
        yield "D", 2 * n if 2 * n < 999999 else 2 * n % 1000000
        yield "S", n - 1 if n else 999999
        yield "L", n % 100000 * 10 + n // 100000
        yield "R", n % 10 * 100000 + n // 10

    def is_goal(self, n):
        return n == 737373


def make():
    return Register()


KIND = "solve"
EXPECTED = 15
