"""Space-time A* past moving obstacles (robotics library): a total_ordering dataclass node that carries its heuristic, an unhashable point class with __add__ and __sub__, a 3D numpy reservation table."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import total_ordering

import numpy as np

from statesearch import Problem

SIZE = 190


class Point:
    x: int
    y: int

    def __init__(self, x: int, y: int):
        self.x = x
        self.y = y

    def __add__(self, rhs):
        if isinstance(rhs, Point):
            return Point(self.x + rhs.x, self.y + rhs.y)
        raise NotImplementedError(f"cannot add {type(rhs)} to a point")

    def __sub__(self, rhs):
        if isinstance(rhs, Point):
            return Point(self.x - rhs.x, self.y - rhs.y)
        raise NotImplementedError(f"cannot take {type(rhs)} from a point")

    def __eq__(self, rhs):
        if isinstance(rhs, Point):
            return self.x == rhs.x and self.y == rhs.y
        return False


@dataclass()
@total_ordering
class Visit:
    where: Point
    tick: int
    estimate: int

    def __lt__(self, rhs: object):
        if not isinstance(rhs, Visit):
            return NotImplemented
        return (self.tick + self.estimate) < (rhs.tick + rhs.estimate)

    def __eq__(self, rhs: object):
        if not isinstance(rhs, Visit):
            return NotImplemented
        return self.where == rhs.where and self.tick == rhs.tick


class Yard:
    extent: np.ndarray
    booked: np.ndarray
    horizon: int

    def __init__(self, extent: np.ndarray, horizon: int):
        self.extent = extent
        self.horizon = horizon
        self.booked = np.zeros((extent[0], extent[1], horizon))
        wide, deep = int(extent[0]), int(extent[1])
        for y in range(deep):
            x, drift = wide // 2, 1 if y < deep // 2 else -1
            for t in range(horizon):
                self.booked[x, y, t] = y + 1
                if t % 2:
                    if not 0 <= x + drift < wide:
                        drift = -drift
                    x += drift
                    self.booked[x, y, t] = y + 1

    def on_map(self, p: Point) -> bool:
        return p.x >= 0 and p.x < self.extent[0] and p.y >= 0 and p.y < self.extent[1]

    def vacant(self, p: Point, t: int) -> bool:
        if not self.on_map(p):
            return False
        return self.booked[p.x, p.y, t] == 0


class TimedPlanner(Problem):
    def __init__(self, yard: Yard, source: Point, dest: Point, chatty: bool = False):
        self.yard = yard
        self.source = source
        self.dest = dest
        self.chatty = chatty

    def remaining(self, p) -> int:
        gap = self.dest - p
        return abs(gap.x) + abs(gap.y)

    def initial_state(self) -> Visit:
        return Visit(self.source, 0, self.remaining(self.source))

    def successors(self, visit: Visit) -> Generator[tuple[Point, Visit], None, None]:
        if visit.tick + 1 >= self.yard.horizon:
            return
        nudges = [
            Point(0, 0),
            Point(1, 0),
            Point(-1, 0),
            Point(0, 1),
            Point(0, -1),
        ]
        for nudge in nudges:
            p = visit.where + nudge
            if self.yard.vacant(p, visit.tick + 1):
                child = Visit(p, visit.tick + 1, self.remaining(p))
                if self.chatty:
                    print("  child:", child)
                yield nudge, child

    def is_goal(self, visit: Visit) -> bool:
        return visit.where == self.dest

    def heuristic(self, visit: Visit) -> int:
        return visit.estimate

    def state_key(self, visit: Visit):
        return (visit.where.x, visit.where.y, visit.tick)


def make():
    yard = Yard(np.array([SIZE, SIZE]), 4 * SIZE)
    return TimedPlanner(yard, Point(1, SIZE * 3 // 4), Point(SIZE - 2, SIZE - 2))


KIND = "solve"
EXPECTED = 329
