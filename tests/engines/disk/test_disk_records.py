"""How states are written, and sorted in bulk."""

import dataclasses
import enum
import os
from typing import NamedTuple

import attrs
import numpy as np
import pytest
from helpers import run_python
from hypothesis import given
from hypothesis import strategies as st

from statesearch import Disk, Problem, ProblemError, SearchError, census
from statesearch._core import Limits, Rules, Watch
from statesearch._engines import NOTHING_YET
from statesearch._engines.disk.encodings import described
from statesearch._engines.disk.text import Classes, Text
from statesearch._engines.native import BatchExpander


class Pair(NamedTuple):
    left: object
    right: object


@attrs.frozen(cache_hash=True)
class Box:
    content: object


@dataclasses.dataclass(frozen=True)
class Tagged:
    content: object
    tag: object = dataclasses.field(compare=False)


class Side(enum.Enum):
    LEFT, RIGHT = 0, 1


class Level(enum.IntEnum):
    LOW, HIGH = 0, 1


class Word(enum.StrEnum):
    A = "a"


class Keys(enum.Flag):
    RED, BLUE = 1, 2


ALIKE = [0, 1, True, False, 1.0, -0.0, 0.5, "a", b"a", "", None, 2**300, float(2**300), -(2**256)]
ALIKE += [np.int8(1), *Side, *Level, *Word, Keys(0), Keys(3), "\U0001f600", "\ud83d\ude00", "{\n"]


def values(leaves):
    return st.recursive(
        leaves,
        lambda inner: (
            st.lists(inner, max_size=2).map(tuple)
            | st.frozensets(inner, max_size=2)
            | st.builds(Pair, inner, inner)
            | st.builds(Box, inner)
            | st.builds(Tagged, inner, inner)
        ),
        max_leaves=4,
    )


some_values = values(st.sampled_from(range(len(ALIKE))).map(ALIKE.__getitem__))


def types(value):
    if isinstance(value, frozenset):
        return frozenset(map(types, value))
    parts = (
        value
        if isinstance(value, tuple)
        else [getattr(value, "content", 0)] * isinstance(value, Box | Tagged)
    )
    return type(value), *map(types, parts)


@given(some_values | values(st.text() | st.binary() | st.integers() | st.floats(allow_nan=False)))
def test_a_value_comes_back_with_its_types(value):
    line = Text(Classes([])).exact(value)
    [back] = Text(Classes([Pair, Box, Tagged, Side, Level, Word, Keys])).read([line])
    assert "\n" not in line
    assert {back} == {value}
    assert types(back) == types(value)


@given(st.lists(some_values, min_size=8, max_size=30))
def test_keys_are_the_same_just_when_python_says_so(listed):
    text = Text(Classes([]))
    keys = [text.key(value).encode(errors="surrogatepass") for value in listed]
    first, first_key = {}, {}
    for place, (value, key) in enumerate(zip(listed, keys, strict=True)):
        assert first.setdefault(value, place) == first_key.setdefault(key, place)
        assert "{" in text.exact(value) or text.exact(value) == text.key(value)


def test_an_int_too_long_for_decimal():
    text = Text(Classes([]))
    assert next(text.read([text.exact((-(10**5000),))]))[0] + 10**5000 == 0


def test_the_text_does_not_depend_on_the_hash_seed():
    script = """
        from statesearch._engines.disk.text import Classes, Text
        print(Text(Classes([])).key((frozenset("cab"), None, b"x", True)))
    """
    for seed in "1", "2":
        line = run_python(script, env=os.environ | {"PYTHONHASHSEED": seed})
        assert line == '[{"frozenset":["a","b","c"]},null,{"bytes":"78"},1]'


def test_what_cannot_be_stored():
    @attrs.frozen(eq=False)
    class Loose:
        content: int

    text, extended = Text(Classes([Box])), Tagged(1, 2)
    object.__setattr__(extended, "size", 3)
    with pytest.raises(ProblemError, match="would lose its attribute size"):
        text.exact(extended)
    for value, message in (
        (float("nan"), "cannot store the float"),
        (Loose(1), "cannot tell when two Looses"),
        (attrs.make_class("Box", ["content"], frozen=True)(1), "two classes called Box"),
    ):
        with pytest.raises(ProblemError, match=message):
            text.key((value,))


def test_reading_finds_only_record_classes_that_are_loaded():
    text = Text(Classes([]))
    assert list(text.read(['{"record":["Tagged",1,2]}'])) == [Tagged(1, 2)]
    with pytest.raises(SearchError, match="0 classes"):
        list(text.read(['{"record":["Popen","true"]}']))


@pytest.mark.parametrize("bits", [0, 5, 20, 40, 64, "clumps"])
def test_the_sorting_kernels(bits):
    rules = Rules.read(Problem.from_functions(0, lambda n: [], bool), None, goals=False)
    sorter = BatchExpander(rules, Watch(Limits()), NOTHING_YET)
    words = np.random.default_rng(0).integers(0, 2**64, 50_000, np.uint64)
    words = words & 2**63 + 2**30 - 1 if bits == "clumps" else (words & 2**bits - 1) + 2**63 - 9
    expected = sorted(words.tolist())
    sorter.sort(words)
    assert words.tolist() == expected
    for many in words[1000:-1001], words[::7].copy(), words[:3]:
        few = words[::3].copy()
        assert (sorter.rank(few, many) == many.searchsorted(few)).all()


@pytest.mark.parametrize("base", [enum.Enum, enum.IntEnum])
def test_an_enum_with_its_own_equality_is_refused_as_a_key(base, tmp_path):
    class Tile(base):
        LEFT, RIGHT = 1, 2

        def __eq__(self, other):
            return isinstance(other, Tile)

        def __hash__(self):
            return 1

    problem = Problem.from_functions(Tile.LEFT, lambda _: [("flip", Tile.RIGHT)], bool)
    with pytest.raises(ProblemError, match="the enum has its own __eq__"):
        census(problem, engine=Disk(tmp_path))


def test_a_state_nested_too_deeply_is_refused(tmp_path):
    state = ()
    for _ in range(2000):
        state = (state,)
    with pytest.raises(ProblemError, match="nested this deeply"):
        census(Problem.from_functions(state, lambda _: [], bool), engine=Disk(tmp_path))
    with pytest.raises(ProblemError, match="nested this deeply"):
        list(Text(Classes([])).read(["[" * 2000 + "]" * 2000]))


def test_what_a_later_release_may_store_is_refused():
    text = Text(Classes([]))
    packing = {"least": [0], "greatest": [1], "table": [[0, 0, 1]], "ends": [1]}
    state = {"shape": ["record", "<tuple>", ["quaternion"]], **packing}
    with pytest.raises(SearchError, match=r"the shape \['quaternion'\], which this release"):
        described({"kind": "packed", "state": state, "key": None, "symbols": {}}, text)
    with pytest.raises(SearchError, match="the encoding 'ranked'"):
        described({"kind": "ranked"}, text)
    with pytest.raises(SearchError, match="the kind of value 'decimal'"):
        list(text.read(['{"decimal":["1.5"]}']))
