"""The problems of the saved tables in ``distances_1``. Their code must stay as it is."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

from statesearch import Problem


@dataclass
class Tiles(Problem):
    """Some tiles on a ring, each of which may step to a free cell."""

    home: tuple
    cells: int

    def initial_state(self):
        return self.home

    def successors(self, state):
        for index, cell in enumerate(state):
            for step in 1, -2, 2, -1:
                if (other := (cell + step) % self.cells) not in state:
                    yield (index, step), (*state[:index], other, *state[index + 1 :])

    def is_goal(self, state):
        return state == self.home

    def goal_states(self):
        return [self.home]

    def is_reversible(self):
        return True


@dataclass
class Flips(Problem):
    """Pancakes, as a tuple or a string."""

    stack: object

    def initial_state(self):
        return self.stack

    def successors(self, state):
        for count in range(2, len(state) + 1):
            yield count, state[:count][::-1] + state[count:]

    def is_goal(self, state):
        return state == self.stack


class Mirrored(Flips):
    def state_key(self, state):
        return min(state, state[::-1])


@dataclass
class Tolls(Problem):
    """One-way roads, some of them free."""

    towns: int
    tolls: tuple

    def initial_state(self):
        return 0

    def successors(self, town):
        for road in range(len(self.tolls)):
            yield road, (town * (road + 1) + 1) % self.towns

    def step_cost(self, town, road, other):
        return self.tolls[(town + road) % len(self.tolls)]

    def is_goal(self, town):
        return town == 1


class Side(enum.Enum):
    LEFT = "left"
    RIGHT = "right"


class Boat(NamedTuple):
    side: Side
    load: frozenset


@dataclass(frozen=True)
class Crossing:
    boat: Boat
    note: object = None


class Ferry(Problem):
    def initial_state(self):
        return Crossing(Boat(Side.LEFT, frozenset()))

    def successors(self, state):
        side, load = state.boat
        other = Side.LEFT if side is Side.RIGHT else Side.RIGHT
        yield "row", Crossing(Boat(other, load), state.note)
        for thing in "goat", "chou \N{LEAFY GREEN}", b"wolf", 1.5:
            yield thing, Crossing(Boat(side, load ^ {thing}), state.note)

    def is_goal(self, state):
        return len(state.boat.load) == 4


TABLES = {
    "digits": (Tiles((0, 1, 2), 7), {"backward": True}),
    "distinct": (Flips((0, 1, 2, 3, 4, 5)), {}),
    "repeated": (Flips((0, 1, 9, 9, 9, 2, 2)), {}),
    "keyed": (Mirrored((0, 1, 2, 3, 4)), {"max_depth": 2}),
    "wide": (Tolls(101, (300, 0, 70_000)), {"starts": [5, 9]}),
    "floats": (Tolls(53, (0.1, 2, 0.0)), {"max_states": 40}),
    "strings": (Flips('ab"\n\N{LEAFY GREEN}'), {}),
    "records": (Ferry(), {"starts": [Crossing(Boat(Side.RIGHT, frozenset()), (None, True))]}),
}
"""Each file's problem, and the options of ``distances``."""
