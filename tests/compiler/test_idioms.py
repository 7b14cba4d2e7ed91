"""Idioms that must compile, and give Python's answer or Python's exception."""

import pytest
from helpers import define, outcome

from statesearch import Problem, solve

SOURCE = """
import collections, enum, functools, itertools, operator
from typing import NamedTuple
import numpy as np
from statesearch import Problem

class Tile(enum.IntEnum):
    FLOOR, WALL = 0, 1

class Key(enum.Flag):
    RED, GREEN, BLUE = 1, 2, 4

class Bit(enum.IntFlag):
    LOW, HIGH = 1, 2

class Point(NamedTuple):
    x: int
    y: int

class Odd(tuple):
    def __iter__(self):
        yield from (3, -1)

ODD = Odd((7, 6, 2, 4, -4, 1))
RANKS = [5, 3, 9, 1, 7]
TILES = collections.defaultdict(int, {{1: Tile.FLOOR}})
GRID = np.arange(24).reshape(6, 4)
WEIGHTS = np.ones((2, 3))

class Case(Problem):
    def __init__(self):
        self.count, self.word, self.template = 3, "abcabc", "go {{:2d}}"
        self.sizes = 2, 1, 2, 1, 2, 3, 1
    def initial_state(self):
        return 0, 0
    def successors(self, state):
        n = state[0]
        if n < 6:
            yield ({action}), (n + 1, int({value}))
    def is_goal(self, state):
        return state[0] == 6
"""

VALUES = """
sorted((n - 3, 0, 1), key=RANKS.__getitem__)[0]
sorted((n, 0, 1), key=RANKS.__getitem__)[0]
ODD[n] + sum(ODD)
TILES.get(n, Tile.WALL) is Tile.WALL
TILES.get(n + 9, Point(7, 8)) == (7, 8)
((Key(n) | Key.RED) & ~Key.BLUE).value + (Key.GREEN in Key(n)) + bool(Key(n) ^ Key.RED)
Bit(n % 4) ^ Bit.HIGH
sum(map(sum, itertools.product((0, n), repeat=self.count)))
sum(map(sum, itertools.product(*(range(size) for size in self.sizes))))
sum(letter == self.word[::-1][n] for letter in self.word[:4])
self.word.startswith("b", n)
(n, Tile.FLOOR) in TILES.items()
(Tile(n % 2) in Tile) + len(Tile.__members__)
GRID[n][::-1][0] + GRID[::-2][n % 3][1]
len(WEIGHTS) + WEIGHTS.shape[1] + n
"""
ACTIONS = """
self.template.format(n)
f"{n:{self.count}d} {n:>{n}}"
bin(n), hex(n), 1j, WEIGHTS[0, n % 3] is None
"""


@pytest.mark.parametrize(
    ("action", "value"),
    [("n", each) for each in VALUES.strip().splitlines()]
    + [(each, "n") for each in ACTIONS.strip().splitlines()],
)
def test_the_engines_agree(action, value):
    problem = define(SOURCE.format(action=action, value=value))["Case"]()
    assert outcome(problem, "compiled") == outcome(problem, "python")


def test_a_built_in_method_as_a_hook_keeps_its_checks():
    problem = Problem.from_functions(
        0, lambda n: [("far", n + 10**9)], lambda n: False, heuristic=[0, 1].__getitem__
    )
    with pytest.raises(IndexError):
        solve(problem, engine="compiled")


def test_a_cached_property_is_not_worked_out_for_objects_that_the_search_never_meets():
    names = define(
        """
        import functools
        from statesearch import Problem

        class Node:
            def __init__(self, depth):
                self.depth = depth
            @functools.cached_property
            def double(self):
                return 2 * self.depth

        NODES = [Node(depth) for depth in range(50)]
        problem = Problem.from_functions(1, lambda n: [(0, NODES[n].double)], lambda n: n == 8)
        """
    )
    assert solve(names["problem"], engine="compiled").states == (1, 2, 4, 8)
    assert "double" not in vars(names["NODES"][49])


class Named(Problem):
    """A table of bound methods, a memo tested by its keys, and costs out of a mixed list."""

    def __init__(self):
        self.rules, self.known = [self.up, self.twice], {}

    def up(self, n):
        return n + 1

    def twice(self, n):
        if n in self.known.keys():  # noqa: SIM118
            return self.known[n]
        self.known[n] = 2 * n
        return self.known[n]

    def initial_state(self):
        return 1

    def successors(self, n):
        for rule in self.rules:
            entry = [len(rule.__name__) / 2, (n,), [hasattr(rule, "absent")]]
            yield entry[0], rule(n)

    def step_cost(self, n, action, after):
        return action

    def is_goal(self, n):
        return n == 37


def test_the_name_of_a_bound_method():
    assert solve(Named(), engine="compiled").states == solve(Named(), engine="python").states
