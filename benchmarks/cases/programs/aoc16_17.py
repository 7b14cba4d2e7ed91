"""AoC 2016 day 17, all paths: a growing path string in the state, hashlib.md5, map over a digest."""

import hashlib

from statesearch import Problem


def unlocked(c):
    return c > "a"


def walk(room, way):
    x, y = room
    if way == "U":
        return x, y - 1
    elif way == "D":
        return x, y + 1
    elif way == "L":
        return x - 1, y
    elif way == "R":
        return x + 1, y
    assert False, "no such way: " + way


class Vault(Problem):
    def __init__(self, code):
        self.code = code

    def initial_state(self):
        return (0, 0), ""

    def successors(self, state):
        (x, y), trail = state
        if (x, y) == (3, 3):
            return
        doors = list(map(unlocked, hashlib.md5((self.code + trail).encode()).hexdigest()[:4]))
        ways = ""
        if doors[0] and y > 0:
            ways += "U"
        if doors[1] and y < 3:
            ways += "D"
        if doors[2] and x > 0:
            ways += "L"
        if doors[3] and x < 3:
            ways += "R"
        for way in ways:
            yield way, (walk((x, y), way), trail + way)

    def is_goal(self, state):
        return state[0] == (3, 3)


def make():
    return Vault("ulqzkmiv")


KIND = "census"
EXPECTED = 50761
