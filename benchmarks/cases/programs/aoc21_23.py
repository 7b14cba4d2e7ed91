"""AoC 2021 day 23: a list of strings of mixed length, str.count, += and join on strings, None for an empty room."""

from statesearch import Problem

HOME = {"A": 2, "B": 4, "C": 6, "D": 8}
EFFORT = {"A": 1, "B": 10, "C": 100, "D": 1000}
DOORS = set(HOME.values())


def top(cell):
    for c in cell:
        if c != ".":
            return c


def passable(burrow, a, b):
    for i in range(min(a, b), max(a, b) + 1):
        if i != a and i not in DOORS and burrow[i] != ".":
            return False
    return True


def pure(room, pod):
    return room.count(".") + room.count(pod) == len(room)


def targets(burrow, at):
    pod = top(burrow[at])
    home = HOME[pod]
    if at not in DOORS:
        return [home] if passable(burrow, at, home) and pure(burrow[home], pod) else []
    if at == home and pure(burrow[at], pod):
        return []
    found = []
    for to in range(len(burrow)):
        if to == at or (to in DOORS and not (to == home and pure(burrow[to], pod))):
            continue
        if passable(burrow, at, to):
            found.append(to)
    return found


def shift(burrow, at, to):
    after, pod, steps = burrow.copy(), top(burrow[at]), abs(at - to)
    if len(burrow[at]) == 1:
        after[at] = "."
    else:
        rest, taken = "", False
        for c in burrow[at]:
            if taken:
                rest += c
            else:
                rest += "."
                steps += 1
                taken = c != "."
        after[at] = rest
    if len(burrow[to]) == 1:
        after[to] = pod
    else:
        room = list(burrow[to])
        gaps = room.count(".")
        room[gaps - 1] = pod
        after[to] = "".join(room)
        steps += gaps
    return after, steps * EFFORT[pod]


class Burrow(Problem):
    def __init__(self, a, b, c, d):
        self.start = [".", ".", a, ".", b, ".", c, ".", d, ".", "."]
        n = len(a)
        self.end = [".", ".", "A" * n, ".", "B" * n, ".", "C" * n, ".", "D" * n, ".", "."]

    def initial_state(self):
        return self.start

    def state_key(self, burrow):
        return tuple(burrow)

    def successors(self, burrow):
        for at, cell in enumerate(burrow):
            if top(cell) is None:
                continue
            for to in targets(burrow, at):
                after, energy = shift(burrow, at, to)
                yield energy, after

    def step_cost(self, burrow, energy, after):
        return energy

    def is_goal(self, burrow):
        return burrow == self.end


def make():
    return Burrow("BDDA", "CCBD", "BBAC", "DACA")


KIND = "solve"
EXPECTED = 44169
