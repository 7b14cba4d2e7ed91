"""Snakes and ladders on a long board (Baekjoon 16928): int states, two global dicts tested through saved keys() views."""

import random

from statesearch import Problem

SIZE = 2500146
SEED = 1

up = dict()
down = dict()

_rng = random.Random(SEED)
for _foot in _rng.sample(range(50, SIZE - 50, 2), SIZE // 6):
    _length = 2 * _rng.randrange(2, 22) + 1
    if _rng.random() < 0.5:
        up[_foot] = _foot + _length
    else:
        down[_foot] = _foot - _length

feet = up.keys()
heads = down.keys()


def roll(square):
    for pips in range(1, 7):
        landed = square + pips
        if landed <= SIZE:
            if landed in feet:
                landed = up[landed]
            elif landed in heads:
                landed = down[landed]
            yield pips, landed


def make():
    return Problem.from_functions(1, roll, lambda square: square == SIZE)


KIND = "solve"
EXPECTED = 143777
