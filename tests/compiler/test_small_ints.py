"""Copying long columns of ints in bulk."""

import enum
import random

import pytest

from statesearch._compiler.data.small_ints import marshalled, widened


@pytest.mark.parametrize("bits", [1, 8, 17, 31])
@pytest.mark.parametrize("is_signed", [False, True])
def test_ints_keep_their_values(bits, is_signed):
    rng, least = random.Random(bits), -(2**bits) * is_signed
    values = [least, 2**bits - 1, *(rng.randrange(least, 2**bits) for _ in range(600))]
    assert (
        widened(marshalled(values)).tolist() == widened(marshalled((*values,))).tolist() == values
    )


@pytest.mark.parametrize(
    "other", [True, 2**31, -(2**31) - 1, 1.0, None, "", b"", (), enum.IntEnum("Size", "A").A]
)
@pytest.mark.parametrize("place", [0, 1, 599])
def test_any_other_value_is_noticed(other, place):
    values = [ord("i")] * 600
    values[place] = other
    assert marshalled(values) is None
