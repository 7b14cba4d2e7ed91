"""The problems whose searches are stored in ``2_identity_2``. Change nothing."""

import collections
import dataclasses
import enum
import fractions
import functools
import math
import re
import types
from typing import NamedTuple

import attrs
import numpy as np
from formats import problems_1, subclasses_1

from statesearch import Problem


class Ground(enum.Enum):
    FIRM, MUD = 1, 2


@dataclasses.dataclass
class Terrain:
    ground: Ground = Ground.FIRM


@attrs.define(eq=False)
class Cell:
    terrain: Terrain
    beside: set = attrs.Factory(set)


class Place(NamedTuple):
    at: int

    def ahead(self, step):
        return self._replace(at=self.at + step)


SETTINGS = types.SimpleNamespace(reach=fractions.Fraction(7, 2), unused=0)
STRIDES = {"long": 3, "short": 1}
COUNTS = {"calls": 0}
is_closed = {5, 11}.__contains__


@functools.cache
def is_unlucky(at, pattern=re.compile("13")):
    return bool(pattern.fullmatch(str(at)))


class Low:
    def top(self):
        return 30


class High:
    def top(self):
        return 40


@dataclasses.dataclass
class Wade(Low, High, Problem):
    """Its rules read data of many kinds, and it has a memo and a counter."""

    last: int = dataclasses.field(default=25, init=False)

    def __post_init__(self):
        self.cells = [Cell(Terrain(Ground(1 + (at % 7 == 6)))) for at in range(40)]
        for cell, after in zip(self.cells, self.cells[1:], strict=False):
            cell.beside.add(after)
        self.depths = np.arange(40, dtype=np.int16) % 9
        self.notes = collections.defaultdict(list, {2: [b"wet", frozenset("ab")]})
        self.memo = {"deepest": 7}

    def initial_state(self):
        return Place(0)

    def is_open(self, at):
        if at not in self.memo:
            is_firm = self.cells[at].terrain.ground is Ground.FIRM
            self.memo[at] = is_firm and bool(self.depths[at] <= self.memo["deepest"])
        return self.memo[at] and not (is_closed(at) or is_unlucky(at) or self.notes[at])

    def successors(self, place):
        COUNTS["calls"] += 1
        for name, step in STRIDES.items():
            is_near = step <= math.floor(SETTINGS.reach) and place.at + step < self.top()
            if is_near and self.is_open(place.at + step):
                yield name, place.ahead(step)

    def is_goal(self, place):
        return place.at == self.last


PROBLEMS = {
    "nested": Wade(),
    **{x: problems_1.PROBLEMS[x] for x in ("packed", "text", "push_box", "marble_tilt", "sokoban")},
    **{
        x: subclasses_1.SUBCLASSES[x]
        for x in (
            "sokoban_other_rules",
            "sokoban_plug_in",
            "push_box_subclass",
            "marble_tilt_subclass",
        )
    },
}
