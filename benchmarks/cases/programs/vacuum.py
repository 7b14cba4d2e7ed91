"""A vacuum cleaner charged for waiting dirt (AI coursework): textbook actions()/result(), list.remove() of action names, tuple-list-tuple round trips, a cost stored on self, a float heuristic that is never positive."""

import math
import random

from statesearch import Problem

SIZE = 15
SEED = 1


def apart(p, q):
    px, py = p
    qx, qy = q
    return math.hypot((px - qx), (py - qy))


class Cleaner(Problem):
    def __init__(self, first, wanted=()):
        self.first = first
        self.wanted = wanted
        self.last_charge = 0

    def initial_state(self):
        return self.first

    def choices(self, world):
        names = ["Clean", "West", "East", "North", "South"]
        col, row = world[0]
        if (col, row) not in world[1]:
            names.remove("Clean")
        if col == 1:
            names.remove("West")
        if col == 5:
            names.remove("East")
        if row == 1:
            names.remove("South")
        if row == 5:
            names.remove("North")
        return names

    def outcome(self, world, name):
        after = list(world)
        col, row = world[0]
        if name == "West":
            col = col - 1
        elif name == "East":
            col = col + 1
        elif name == "South":
            row = row - 1
        elif name == "North":
            row = row + 1
        else:
            after[1] = list(world[1])
            after[1].remove((col, row))
            after[1] = tuple(after[1])
        after[0] = list(world[0])
        after[0] = [col, row]
        after[0] = tuple(after[0])
        return tuple(after)

    def successors(self, world):
        return [(name, self.outcome(world, name)) for name in self.choices(world)]

    def is_goal(self, world):
        return world[1] == self.wanted

    def step_cost(self, world, name, after):
        self.last_charge = 1 + 2 * len(after[1])
        return self.last_charge

    def closest(self, world):
        best = [[0, 0], 5]
        for spot in world[1]:
            gap = apart(world[0], spot)
            if gap < best[1]:
                best = [spot, gap]
        return best

    def leftover(self, pick, world):
        total = 0
        for spot in world[1]:
            pick_col, pick_row = pick
            col, row = spot
            if abs(row - pick_row) < 0 and abs(col - pick_col) < 0 and pick != spot:
                total += 1
        return total

    def heuristic(self, world):
        spot, gap = self.closest(world)
        return self.leftover(tuple(spot), world) - gap


def make():
    squares = [(col, row) for col in range(1, 6) for row in range(1, 6)]
    random.Random(SEED).shuffle(squares)
    return Cleaner(((1, 1), tuple(squares[:SIZE])))


KIND = "solve"
EXPECTED = 508
