"""The carry automaton of several multiplications at a bounded digit sum (number theory script): an (int, tuple of pairs) state, tuple() of a generator over zip() with nested unpacking, // and %."""

import random

from statesearch import Problem

SIZE = 11
SEED = 2


def feed(factor: int, track: tuple[int, int], digit: int) -> tuple[int, int]:
    pending, written = track
    total = factor * digit + pending
    return total // 10, written + total % 10


def automaton(budget: int, checks: list[tuple[int, int, int]]):
    def edges(node):
        used, tracks = node
        for digit in range(10):
            if used + digit > budget:
                continue
            yield (
                digit,
                (
                    used + digit,
                    tuple(
                        feed(factor, track, digit) for (factor, _, _), track in zip(checks, tracks)
                    ),
                ),
            )

    return Problem.from_functions((0, tuple((0, 0) for _ in checks)), edges, lambda node: False)


def make():
    rng = random.Random(SEED)
    factors = [2] + rng.sample(range(11, 100), 3) + rng.sample(range(100, 3000), 3)
    return automaton(SIZE, [(f, f * SIZE, 0) for f in factors])


KIND = "census"
EXPECTED = 469471
