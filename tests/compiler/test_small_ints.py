"""Copying long columns of ints in bulk."""

import enum
import random
from array import array

import pytest

from statesearch._compiler.data.small_ints import joined, marshalled, widened


@pytest.mark.parametrize("bits", [1, 8, 17, 31])
@pytest.mark.parametrize("is_signed", [False, True])
def test_ints_keep_their_values(bits, is_signed):
    rng, least = random.Random(bits), -(2**bits) * is_signed
    values = [least, 2**bits - 1, *(rng.randrange(least, 2**bits) for _ in range(600))]
    for given in values, tuple(values):
        assert array("q", widened(marshalled(given))).tolist() == values


@pytest.mark.parametrize("sizes", [[100] * 300, [0, 0, 30_000, 1, 0], [1] * 9000, [0] * 9 + [600]])
def test_rows_are_joined_in_order(sizes):
    rng = random.Random(0)
    rows = [rng.choice([list, tuple])(rng.randint(-9, 2**20) for _ in range(n)) for n in sizes]
    words = joined(rows, sum(sizes), spare=2)
    assert words.tolist() == [item for row in rows for item in row]
    assert array("q", words.obj).tolist() == [*words, 0, 0]


@pytest.mark.parametrize(
    "other", [True, 2**31, -(2**31) - 1, 1.0, None, "", b"", (), enum.IntEnum("Size", "A").A]
)
@pytest.mark.parametrize("place", [0, 1, 599])
def test_any_other_value_is_noticed(other, place):
    values = [ord("i")] * 600
    values[place] = other
    assert marshalled(values) is None
    assert joined([[1] * 9000, values], 9600, 0) is None
