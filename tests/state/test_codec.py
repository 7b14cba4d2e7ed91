"""Values, rows and packed words, against a packer written another way."""

import enum
import struct
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from statesearch._state import (
    HIGHEST,
    LOWEST,
    AnyTuple,
    Array,
    Choice,
    Codec,
    DoesNotFit,
    Integer,
    Nothing,
    Packing,
    Ranges,
    Record,
    Symbol,
    Symbols,
    flatten,
    grown,
    is_exact,
    peers,
)

INT, BOOL = Integer(frozenset({int})), Integer(frozenset({bool}))


class Side(enum.Enum):
    LEFT, RIGHT = 1, 2


class Spot(NamedTuple):
    side: Side
    is_lit: bool


SPOT = Record(Spot, (Symbol(Side), BOOL))
SHAPE = Record(tuple, (Array(tuple, Array(tuple, INT)), Choice((Nothing(), INT, SPOT))))
WORDS = st.integers(-9, 9) | st.integers(LOWEST, HIGHEST)
VALUES = st.tuples(
    st.lists(st.lists(WORDS, max_size=3).map(tuple), max_size=3).map(tuple),
    st.none() | WORDS | st.builds(Spot, st.sampled_from(Side), st.booleans()),
)


def symbols():
    found = Symbols()
    found[Side].add(Side)
    return found


def pack(row, packing):
    words = [0] * packing.words
    for leaf, (value, (low, mask, shift)) in enumerate(zip(row, packing.table, strict=True)):
        assert (value - low) & ~mask == 0
        words[sum(leaf >= end for end in packing.ends)] |= (value - low) % 2**64 << shift
    return struct.pack(f"={len(words)}Q", *words)


@given(st.lists(VALUES, min_size=1, max_size=5), st.sampled_from([0, 2]), st.sampled_from([0, 28]))
def test_values_come_back_as_they_were(values, headroom, small_bits):
    shape = grown(SHAPE, values)
    rows = [flatten(value, shape, symbols()) for value in values]
    assert len(set(map(tuple, rows))) == len(set(values))
    packing = Packing.fit(Ranges.of_rows(rows).shared(peers(shape)), headroom, small_bits)
    codec = Codec(shape, symbols(), packing)
    assert repr(list(codec.decode(b"".join(pack(row, packing) for row in rows)))) == repr(values)


def test_an_array_varies_once_it_has_had_two_lengths():
    one = grown(Array(tuple, INT), [(1, 2)])
    assert (one.capacity, one.varies) == (2, False)
    assert flatten((7,), grown(one, [(7,)]), Symbols()) == [1, 7, 0]


@pytest.mark.parametrize("value", [(1,), (1, 2, 3), [1, 2], (1, 2**63), (1, "2"), (1, 2.5), None])
def test_a_value_that_equals_none_of_the_shapes_does_not_fit(value):
    with pytest.raises(DoesNotFit):
        flatten(value, Array(tuple, INT, 2), Symbols())


def test_equal_values_have_one_row():
    assert flatten((1.0, True), Array(tuple, INT, 2), Symbols()) == [1, 1]


def test_which_shapes_are_exact():
    mixed = Array(tuple, Integer(frozenset({int, bool})))
    assert list(map(is_exact, (SHAPE, mixed, Record(AnyTuple, ())))) == [True, False, False]


@pytest.mark.parametrize(
    ("own", "stored", "fits"),
    [
        (Array(tuple, INT), Record(tuple, (INT, INT)), True),
        (Record(tuple, (INT, INT)), Array(tuple, INT, 2), True),
        (Record(tuple, (INT, INT)), Array(tuple, INT, 2, varies=True), False),
        (Array(tuple, INT), Record(tuple, (INT, BOOL)), False),
        (Record(tuple, (INT,)), Record(tuple, (INT, INT)), False),
    ],
)
def test_a_stored_layout_is_taken_on_only_if_its_rows_are_the_same(own, stored, fits):
    packing = Packing.fit(Ranges.of_rows([[0] * stored.width]))
    adopted = Codec(own, Symbols(), packing).laid_out_as(Codec(stored, Symbols(), packing))
    assert (adopted and adopted.flatten((4, 5))) == ([4, 5] if fits else None)
