"""A beam falling through splitters (Advent of Code 2025 day 7): (row, col) tuples, a global list of lists of characters, the same cell indexed again in each test."""

import random

from statesearch import Problem

SIZE = 3094
SEED = 1

_rng = random.Random(SEED)
_mid = SIZE // 2 + 1
sheet = [["."] * (2 * _mid + 1) for _ in range(SIZE)]
sheet[0][_mid] = "S"
for _k in range(1, (SIZE - 1) // 2):
    for _c in range(_mid - _k + 1, _mid + _k, 2):
        if _c in (_mid - _k + 1, _mid + _k - 1) or _rng.random() < 0.7:
            sheet[2 * _k][_c] = "^"


def fall(spot):
    y, x = spot
    if sheet[y][x] == "." or sheet[y][x] == "S":
        if y == len(sheet) - 1:
            return
        yield "down", (y + 1, x)
    elif sheet[y][x] == "^":
        yield "right", (y, x + 1)
        yield "left", (y, x - 1)


def make():
    return Problem.from_functions((0, sheet[0].index("S")), fall, lambda spot: False)


KIND = "census"
EXPECTED = 3691931
