"""Klotski: a char board and a dict of mutable tile objects copied by pickle, a key of sorted f-strings."""

import pickle

from statesearch import Problem

STEP = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
LAYOUT = ["......", ".BAAC.", ".BAAC.", ".DEEH.", ".DFGH.", ".I  J.", "......"]


class Block:
    def __init__(self, name, r, c, h, w):
        self.name, self.r, self.c, self.h, self.w = name, r, c, h, w

    def outline(self):
        return f"{self.r}.{self.c}.{self.h}.{self.w}"


def fits(cells, b, way):
    dr, dc = STEP[way]
    if dc != 0:
        for r in range(b.r, b.r + b.h):
            if cells[r][b.c + b.w if dc == 1 else b.c - 1] != " ":
                return False
    else:
        for c in range(b.c, b.c + b.w):
            if cells[b.r + b.h if dr == 1 else b.r - 1][c] != " ":
                return False
    return True


def slide(cells, b, way):
    for r in range(b.r, b.r + b.h):
        for c in range(b.c, b.c + b.w):
            cells[r][c] = " "
    b.r += STEP[way][0]
    b.c += STEP[way][1]
    for r in range(b.r, b.r + b.h):
        for c in range(b.c, b.c + b.w):
            cells[r][c] = b.name


class Klotski(Problem):
    def initial_state(self):
        blocks = {}
        for name in "ABCDEFGHIJ":
            own = [(r, c) for r, row in enumerate(LAYOUT) for c, x in enumerate(row) if x == name]
            (r, c), (r2, c2) = own[0], own[-1]
            blocks[name] = Block(name, r, c, r2 - r + 1, c2 - c + 1)
        return [list(row) for row in LAYOUT], blocks

    def successors(self, state):
        for name, block in state[1].items():
            for way in ("U", "D", "L", "R"):
                if fits(state[0], block, way):
                    cells, blocks = pickle.loads(pickle.dumps(state))
                    slide(cells, blocks[name], way)
                    yield (name, way), (cells, blocks)

    def state_key(self, state):
        return "|".join(sorted(b.outline() for b in state[1].values()))

    def is_goal(self, state):
        big = state[1]["A"]
        return (big.r, big.c) == (4, 2)


def make():
    return Klotski()


KIND = "solve"
EXPECTED = 116
