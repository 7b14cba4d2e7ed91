"""Rankings, in Python and as kernels, against enumerations by itertools."""

import math
import random
from itertools import permutations, product

import pytest

from statesearch._compiler import Words, compile_program
from statesearch._engines.native.storage import Ranker, rank, ranker_for, unrank
from statesearch._state import Ranges, Ranking

SPACES = {
    "ranges": list(product(range(-2, 3), [7], range(100, 104))),
    "permutations": list(permutations(range(5))),
    "scattered items": list(permutations([-9, 3, 4, 30, 54])),
    "some of the cells": list(permutations(range(7), 3)),
    "a whole word of cells": list(permutations(range(64), 2)),
    "repeated items": sorted(set(permutations(b"..AABx"))),
    "walls": [(*row[:2], 9, *row[2:]) for row in sorted(set(permutations([0, 0, 1, 2, 2])))],
    "parts": [
        (turn, *a, *b)
        for turn, a, b in product(range(2), permutations(range(4)), permutations(range(4, 7)))
    ],
}


def ranked(ranker: Ranker, row: Words) -> int:
    return rank(ranker, row)


def unranked(ranker: Ranker, number: int, row: Words) -> int:
    unrank(ranker, number, row)
    return 0


@pytest.mark.parametrize("rows", SPACES.values(), ids=SPACES)
def test_a_whole_space_is_numbered_in_order(rows):
    ranking = Ranking.guess(rows)
    assert ranking.size == len(rows)
    assert list(map(ranking.rank, rows)) == list(range(len(rows)))
    assert [tuple(ranking.unrank(number)) for number in range(len(rows))] == rows


@pytest.mark.parametrize("rows", SPACES.values(), ids=SPACES)
def test_kernels_agree_and_other_rows_have_no_rank(rows):
    pytest.importorskip("llvmlite")
    kernels, rng = compile_program([ranked, unranked]).functions, random.Random(0)
    ranking, numbers = Ranking.guess(rows), {row: number for number, row in enumerate(rows)}
    ranker, written = ranker_for(ranking), Words.of(rows[0])
    for row in rng.choices(rows, k=200):
        kernels["unranked"](ranker, numbers[row], written)
        assert tuple(written.read(len(row))) == row
        other = list(row)
        other[rng.randrange(len(row))] = rng.choice([*row, row[0] + 64, -1, 2**63 - 1, -(2**63)])
        expected = numbers.get(tuple(other), -1)
        assert kernels["ranked"](ranker, Words.of(other)) == ranking.rank(other) == expected


def test_a_few_rows_show_a_large_space():
    rng = random.Random(0)
    assert Ranking.guess([rng.sample(range(16), 6) for _ in range(40)]).size == math.perm(16, 6)
    unmoved = [[*rng.sample(range(10), 10), 10, 11] for _ in range(40)]
    assert Ranking.guess(unmoved).size == math.factorial(12)
    assert Ranking.guess([(1, 500), (1, 600)], Ranges((0, 0), (1, 999))).size == 2000
    assert Ranking.guess([rng.sample(range(30), 30) for _ in range(40)]) is None


def test_a_guess_covers_its_rows():
    rng = random.Random(1)
    for _ in range(300):
        width, most = rng.randrange(8), rng.choice([2, 4, 9, 300])
        rows = [rng.choices(range(most), k=width) for _ in range(rng.randint(1, 4))]
        ranking = Ranking.guess(rows)
        assert [ranking.unrank(ranking.rank(row)) for row in rows] == rows
