"""A Snakebird-like level: a tuple body, a frozenset of fruit, gravity, an exception for death, debug logging."""

import logging

from statesearch import Problem

SIZE = 6
log = logging.getLogger(__name__)
LEVEL = """\
..............
......F.....E.
..F.......#...
.....#..F.....
.F.#.......F..
......F.#.....
....F.....F.#.
321....#.F..F.
#####.####^###
..............""".splitlines()
DIRS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


class Dead(Exception):
    pass


def find(chars):
    return [
        (r, c) for ch in chars for r, row in enumerate(LEVEL) for c, x in enumerate(row) if x == ch
    ]


class Snakebird(Problem):
    def __init__(self):
        self.walls = set(find("#"))
        self.spikes = set(find("^"))
        (self.exit,) = find("E")

    def initial_state(self):
        return tuple(find("123")), frozenset(find("F")[-SIZE:])

    def fall(self, body, fruit):
        while not any((r + 1, c) in self.walls or (r + 1, c) in fruit for r, c in body):
            body = tuple((r + 1, c) for r, c in body)
            if any(p in self.spikes or p[0] >= len(LEVEL) for p in body):
                raise Dead
        return body

    def successors(self, state):
        body, fruit = state
        for name, (dr, dc) in DIRS.items():
            head = (body[0][0] + dr, body[0][1] + dc)
            if head in self.walls or head in self.spikes or head in body:
                continue
            if head in fruit:
                new_body, left = (head,) + body, fruit - {head}
            else:
                new_body, left = (head,) + body[:-1], fruit
            try:
                yield name, (self.fall(new_body, left), left)
            except Dead:
                log.debug("died going %s from %s", name, body[0])

    def is_goal(self, state):
        body, fruit = state
        return not fruit and body[0] == self.exit


def make():
    return Snakebird()


KIND = "census"
EXPECTED = 714101
