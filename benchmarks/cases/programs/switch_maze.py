"""A robot among switches and force fields (hobby solver for a coding game): each move and the goal test run an inner deque search that clone()s an object of lists and a growing route string; the key calls a hand-made __hash__."""

import random
from collections import deque

from statesearch import Problem

SIZE = 7
SEED = 1


class Status:
    def __init__(self, live: list[bool], rocks: list[tuple[int, int]], route: str = ""):
        self.live = live
        self.rocks = rocks
        self.route = route

    def duplicate(self):
        return Status(self.live[:], self.rocks[:], self.route)

    def length(self) -> int:
        return len(self.route)

    def __hash__(self) -> int:
        bits = 0
        for on in self.live:
            bits = bits * 2 + on
        return bits

    def __eq__(self, other):
        return self.route == other.route

    def __lt__(self, other):
        return len(self.route) < len(other.route)


class Floor:
    def __init__(self, walkable, entry, exit_, buttons, fields):
        self.walkable = walkable
        self.entry = entry
        self.exit = exit_
        self.buttons = buttons
        self.fields = fields

    def stops(self, status: Status, y: int, x: int):
        clear = self.walkable[y][x]
        if not clear:
            return True
        for rock in status.rocks:
            if rock == (y, x):
                return True
        for (fy, fx), on in zip(self.fields, status.live):
            if (fy, fx, on) == (y, x, True):
                return True
        return False

    def tread(self, status: Status, y: int, x: int):
        for k, button in enumerate(self.buttons):
            if (y, x) == button:
                status.live[k] = not status.live[k]


def walk(source, dest, floor: Floor, status: Status, skirt: bool = False) -> Status | None:
    todo = deque([(source, status.duplicate())])
    done = set()
    while todo:
        here, now = todo.pop()
        if here == dest:
            return now
        if here in done:
            continue
        done.add(here)
        y, x = here
        for dy, dx, letter in [(-1, 0, "N"), (1, 0, "S"), (0, -1, "W"), (0, 1, "E")]:
            ny, nx = y + dy, x + dx
            if floor.stops(now, ny, nx):
                continue
            if skirt and (ny, nx) != dest and (ny, nx) in floor.buttons:
                continue
            later = now.duplicate()
            later.route += letter
            floor.tread(later, ny, nx)
            todo.append(((ny, nx), later))
    return None


def plan(floor: Floor, status: Status):
    def legs(item):
        here, dest, now = item
        for button in floor.buttons:
            if button == floor.entry:
                continue
            later = walk(here, button, floor, now, skirt=True)
            if later is None:
                continue
            yield button, (button, dest, later)

    def way_out(item):
        here, dest, now = item
        return walk(here, dest, floor, now, skirt=True) is not None

    return Problem.from_functions(
        (floor.entry, floor.exit, status.duplicate()),
        legs,
        way_out,
        step_cost=lambda item, button, after: after[2].length() - item[2].length(),
        state_key=lambda item: (*item[0], hash(item[2])),
    )


def make():
    rng = random.Random(SEED)
    walkable = [
        [
            0 < y < 20 and 0 < x < 20 and (y % 2 == 1 or x % 2 == 1) and (y != 18 or x == 1)
            for x in range(21)
        ]
        for y in range(21)
    ]
    crossings = rng.sample([(y, x) for y in range(3, 16, 2) for x in range(3, 18, 2)], SIZE + 3)
    fields = [(19, 3 + k) for k in range(SIZE)]
    return plan(
        Floor(walkable, (1, 19), (19, 19), crossings[3:], fields),
        Status([True] * SIZE, crossings[:3]),
    )


KIND = "solve"
EXPECTED = 206
