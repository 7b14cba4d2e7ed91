"""Problems for the disk engine's tests, in a module that other processes can import."""

import functools
import os
import random
import sys
from pathlib import Path

import attrs
from compiler import everyday

from statesearch import Problem


@attrs.frozen
class Graph(Problem):
    """A directed graph. It compiles."""

    edges: list[list[int]]
    goal: int

    def initial_state(self):
        return 0

    def successors(self, state):
        for target in self.edges[state]:
            yield target, target

    def is_goal(self, state):
        return state == self.goal


@attrs.frozen
class WideGraph(Graph):
    """The same with states of three words, which a packing must widen to hold."""

    def initial_state(self):
        return 0, 0, 0

    def successors(self, state):
        for target in self.edges[state[0]]:
            yield target, (target, target << 50, -target << 45)

    def is_goal(self, state):
        return state[0] == self.goal


@attrs.frozen
class KeyedGraph(Graph):
    """The same with states that remember the last node, and keys that do not."""

    def initial_state(self):
        return 0, 0

    def successors(self, state):
        for target in self.edges[state[0]]:
            yield target, (target, state[0])

    def is_goal(self, state):
        return state[0] == self.goal

    def state_key(self, state):
        return state[0]


@attrs.frozen
class NamedGraph(Graph):
    """The same with str states. It calls a function in C, and so does not compile."""

    def initial_state(self):
        return "0"

    def successors(self, state):
        for target in self.edges[int(state)]:
            yield target, sys.intern(str(target))

    def is_goal(self, state):
        return state == str(self.goal)


def random_graph(cls, seed, size):
    chance = random.Random(seed)
    edges = [chance.choices(range(size), k=chance.choice([0, 1, 1, 2, 2, 5])) for _ in range(size)]
    edges[0] += chance.choices(range(size), k=2)
    return cls(edges, chance.randrange(size))


@attrs.frozen
class Pancakes(everyday.Pancakes):
    """With a tuple it compiles, and with a str it does not."""

    is_declared: bool = False

    def successors(self, state):
        return super().successors(sys.intern(state) if isinstance(state, str) else state)

    def is_goal(self, state):
        return state == self.stack[1::2] + self.stack[::2]

    def is_reversible(self):
        return self.is_declared


PANCAKES = {
    7: (1, 6, 30, 149, 543, 1357, 1903, 1016, 35),
    8: (1, 7, 42, 251, 1191, 4281, 10561, 15011, 8520, 455),
    9: (1, 8, 56, 391, 2278, 10666, 38015, 93585, 132697, 79379, 5804),
}
"""OEIS A092113."""


@attrs.frozen
class Fatal(Pancakes):
    """Kills the worker that expands a certain state, once for each file in a folder."""

    lives: Path = None
    parent: int = attrs.field(factory=os.getpid)

    def successors(self, state):
        if state == "bdfaceg" and os.getpid() != self.parent:
            for life in self.lives.iterdir():
                life.unlink()
                os.kill(os.getpid(), 9)
        return super().successors(state)


WALL = 15


class FromTheModule(Problem):
    """A corridor that ends at `WALL`."""

    def initial_state(self):
        return 0

    def successors(self, n):
        return [] if n > 12 and n == self.wall() else [("on", n + 1)]

    def is_goal(self, n):
        return False

    def wall(self):
        return WALL


@functools.cache
def wall_in(name):
    return int(Path(name).read_text())


@attrs.frozen
class FromAFile(FromTheModule):
    name: str

    def wall(self):
        return wall_in(self.name)
