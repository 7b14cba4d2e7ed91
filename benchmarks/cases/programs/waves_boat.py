"""Sail a boat between sliding waves (hobby solver): nested NamedTuples with subclasses, properties and __add__, an Enum with methods, a deque of pushes, set intersection, chain and zip(*...)."""

from __future__ import annotations

import random
from collections import deque
from enum import Enum
from itertools import chain
from typing import Iterable, NamedTuple, Tuple

from statesearch import Problem

SIZE = 8
SEED = 2

ROWS, COLS = SIZE, 9
HARBOUR_COL = 4


class Shift(NamedTuple):
    down: int
    across: int


class Spot(NamedTuple):
    down: int
    across: int

    def __add__(self, by: Shift) -> Spot:
        return Spot(self.down + by.down, self.across + by.across)


HARBOUR = (Spot(0, HARBOUR_COL), Spot(1, HARBOUR_COL))


class Way(Enum):
    def carry(self, spots: Tuple[Spot, ...]) -> Tuple[Spot, ...]:
        raise NotImplementedError()


class Compass(Way):
    NORTH = "N"
    SOUTH = "S"
    WEST = "W"
    EAST = "E"

    def carry(self, spots: Tuple[Spot, ...]) -> Tuple[Spot, ...]:
        return tuple(spot + self.SHIFTS[self] for spot in spots)


Compass.SHIFTS = {
    Compass.NORTH: Shift(-1, 0),
    Compass.SOUTH: Shift(1, 0),
    Compass.WEST: Shift(0, -1),
    Compass.EAST: Shift(0, 1),
}


class Spin(Way):
    LEFTWARD = 0


class Part(NamedTuple):
    tag: str
    spots: Tuple[Spot, ...]

    @property
    def ways(self) -> Tuple[Way, ...]:
        raise NotImplementedError()

    def shifted(self, way: Way) -> Part:
        if isinstance(way, Spin):
            raise ValueError("turning is not written")
        if way not in self.ways:
            raise ValueError(self.__class__.__name__ + " cannot go " + way.name)
        return self.__class__(self.tag, way.carry(self.spots))

    def bumps(self, other: Part) -> bool:
        return type(self) != type(other) and len(set(self.spots).intersection(other.spots)) > 0


class Ship(Part):
    OURS = "R"

    @property
    def ways(self) -> Tuple[Way, ...]:
        return tuple(Compass)


class Swell(Part):
    @property
    def ways(self) -> Tuple[Way, ...]:
        return Compass.WEST, Compass.EAST


class Sea(NamedTuple):
    parts: Tuple[Part, ...]

    @property
    def covered(self) -> Iterable[Spot]:
        return chain.from_iterable(part.spots for part in self.parts)

    def overlaps(self) -> bool:
        spots = list(self.covered)
        return len(spots) != len(set(spots))

    def spills(self) -> bool:
        downs, acrosses = zip(*((spot.down, spot.across) for spot in self.covered))
        return min(downs) < 0 or max(downs) >= ROWS or min(acrosses) < 0 or max(acrosses) >= COLS

    def legal(self) -> bool:
        return not self.overlaps() and not self.spills()

    def lookup(self, tag: str) -> Part:
        return next(part for part in self.parts if part.tag == tag)

    def docked(self) -> bool:
        return self.lookup(Ship.OURS).spots == HARBOUR

    def after(self, part: Part, way: Way) -> Sea:
        if way in (Compass.NORTH, Compass.SOUTH, Spin.LEFTWARD):
            return Sea(self._alone(part, way))
        else:
            return Sea(self._shove(part, way))

    def _alone(self, part: Part, way: Way) -> Tuple[Part, ...]:
        moved = part.shifted(way)
        return tuple(moved if each.tag == moved.tag else each for each in self.parts)

    def _shove(self, part: Part, way: Way) -> Tuple[Part, ...]:
        parts = list(self.parts)
        waiting = deque([part])
        while waiting:
            was = waiting.popleft()
            now = was.shifted(way)
            parts[parts.index(was)] = now
            for each in parts:
                if each not in waiting and now.bumps(each):
                    waiting.append(each)
        return tuple(parts)


class Voyage(Problem):
    def __init__(self, first: Sea):
        self.first = first

    def initial_state(self) -> Sea:
        return self.first

    def successors(self, sea: Sea):
        for part in list(sea.parts):
            for way in part.ways:
                then = sea.after(part, way)
                if then.legal():
                    yield (part.tag, way), then

    def is_goal(self, sea: Sea) -> bool:
        return sea.docked()


def make():
    rng = random.Random(SEED)
    berth = rng.randrange(3, 6)
    parts = []
    for down in range(ROWS):
        left = rng.randrange(3)
        holes = set(rng.sample(range(left + 1, left + 6), 2))
        if down >= ROWS - 2:
            holes = {berth, min(holes)}
        parts.append(
            Swell(
                str(down + 1), tuple(Spot(down, a) for a in range(left, left + 7) if a not in holes)
            )
        )
    parts.append(Ship(Ship.OURS, (Spot(ROWS - 2, berth), Spot(ROWS - 1, berth))))
    return Voyage(Sea(tuple(parts)))


KIND = "solve"
EXPECTED = 11
