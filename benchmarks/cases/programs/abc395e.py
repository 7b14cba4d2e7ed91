"""Cheapest walk when all edges may be reversed for a fee (AtCoder ABC395 E): vertex and orientation packed in one int, `^ 1`, adjacency lists in a closure, a `>=` goal."""

import random

from statesearch import Problem

SIZE = 540860
SEED = 1


def arcs(count):
    rng = random.Random(SEED)
    for b in range(1, count):
        for _ in range(2):
            a = max(0, b - 1 - int(rng.random() * 60))
            yield (a, b) if rng.random() < 0.5 else (b, a)


def make():
    count, fee = SIZE, 7
    out = [[] for _ in range(2 * count)]
    for a, b in arcs(count):
        a, b = 2 * a, 2 * b
        out[a].append(b)
        out[b + 1].append(a + 1)
    last = 2 * (count - 1)

    def moves(code):
        for to in out[code]:
            yield 1, to
        yield fee, code ^ 1

    return Problem.from_functions(
        0, moves, lambda code: code >= last, step_cost=lambda code, price, to: price
    )


KIND = "solve"
EXPECTED = 16821
