"""Long columns of data, which machine code goes through, are read as Python reads them."""

import enum
import logging
import random
import sys
from collections import namedtuple

import numpy as np
import pytest
from helpers import define

from statesearch import CompileError, Problem, census, layers
from statesearch._compiler import Monitor, compile_program, prebuilt
from statesearch._compiler.data import columns, reuse, scanner
from statesearch._compiler.data.columns import Columns
from statesearch._compiler.data.encoding import Encoder
from statesearch._compiler.data.inference import TypeFinder
from statesearch._engines.auto import compilation, handover
from statesearch._engines.auto.history import history_of
from statesearch._engines.native import monitor

Colour = enum.Enum("Colour", "RED GREEN BLUE")
Size = enum.IntEnum("Size", "SMALL")
Edge = namedtuple("Edge", "to length")
MANY = scanner.MOST_DISTINCT + 500


class Loading(Monitor):
    def load(self, kernels):
        return compile_program(kernels).functions


@pytest.fixture
def scan():
    return scanner.Scanner(Loading().load(scanner.SCANNER_KERNELS), Monitor())


@pytest.fixture
def short_is_long(monkeypatch):
    monkeypatch.setattr(columns, "LONG", MANY)


def test_this_python_has_the_known_layout():
    assert scanner.has_known_layout() or "free-threading" in sys.version


@pytest.mark.parametrize("sizes", [[100] * 700, [0, 0, 70_000, 1, 0], [0] * 70_000 + [3], [2**15]])
def test_ints_keep_their_values_and_their_order(sizes, scan):
    rng, edges = random.Random(0), [0, -1, 2**30, -(2**30), 2**63 - 1, -(2**63)]

    def number():
        return rng.choice([rng.choice(edges), rng.randrange(-(2**63), 2**63) >> rng.randrange(64)])

    rows = [rng.choice([list, tuple])(number() for _ in range(size)) for size in sizes]
    assert scan.numbers(rows, sum(sizes), int).tolist() == [x for row in rows for x in row]
    assert scan.lengths([rows], len(rows)).tolist() == sizes


@pytest.mark.parametrize(
    "other", [True, 2**63, -(2**63) - 1, None, "", (), Size.SMALL, np.int64(1)]
)
def test_any_other_value_among_numbers_is_noticed(other, scan):
    for cls in int, float:
        assert scan.are_numbers([[cls(7)] * 40_000], cls)
        assert not scan.are_numbers([[cls(7)] * 40_000, (other,)], cls)
        assert not scan.are_numbers([[other, cls(7)]], cls)


def test_floats_may_be_infinite_but_not_nan(scan):
    assert scan.are_numbers([[float("inf"), float("-inf"), -0.0]], float)
    for other in float("nan"), -float("nan"), np.float64(1):
        assert not scan.are_numbers([[1.0, other]], float)


def test_a_subclass_of_list_or_tuple_is_not_looked_into(scan):
    assert scan.distinct([[1], Edge(1, 2)]) is None
    assert scan.lengths([[[1], Edge(1, 2)]], 2) is None


def test_distinct_objects_come_in_order_and_keep_their_references(scan):
    things = [object() for _ in range(scanner.MOST_DISTINCT)]
    before = sys.getrefcount(things[5])
    assert scan.distinct([things, things[::-1]]) == things
    assert scan.distinct([things, [None]]) is None
    assert scan.classes([things, [None, 1, None]]) == [object, type(None), int]
    assert scan.translated([things[::-1]], len(things), things, range(len(things))).tolist() == [
        *reversed(range(len(things)))
    ]
    after = sys.getrefcount(things[5])
    assert after == before


@pytest.mark.parametrize("change", [list.clear, lambda x: x.extend(x[:9]), lambda x: x.append("")])
def test_a_column_that_changes_between_two_calls_gives_no_words(change):
    numbers, polls = list(range(100_000)), []

    class Changing(Monitor):
        def poll(self):
            polls.append(None)
            if len(polls) == 2:
                change(numbers)

    scan = scanner.Scanner(Loading().load(scanner.SCANNER_KERNELS), Changing())
    assert scan.numbers([numbers], 100_000, int) is None


@pytest.mark.parametrize(
    "rows", [[["."] * 1000] * 1000, [list(range(1_000_000))], [[]] * 1_000_000]
)
def test_the_monitor_is_polled_throughout(rows):
    class Interrupting(Monitor):
        polls = 0

        def poll(self):
            self.polls += 1
            if self.polls == 20:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scanner.Scanner(Loading().load(scanner.SCANNER_KERNELS), Interrupting()).classes(rows)


ITEMS = {
    "characters": lambda rng: rng.choice(".#é"),
    "words": lambda rng: f"w{rng.randrange(10**6)}",
    "members": lambda rng: rng.choice(list(Colour)),
    "flags": lambda rng: rng.random() < 0.5,
    "ints": lambda rng: rng.randrange(-(2**63), 2**63),
    "ints and bools": lambda rng: rng.randrange(2**40) if rng.random() < 0.99 else True,
    "floats": lambda rng: rng.uniform(-9, 9),
    "few of many kinds": lambda rng: rng.choice([None, 3, "a", (1, 2), (3,), 0.5]),
    "ints or None": lambda rng: rng.randrange(2**40) if rng.random() < 0.99 else None,
    "pairs": lambda rng: (rng.randrange(10**6), rng.choice("ab")),
    "ragged": lambda rng: tuple(rng.randrange(10**6) for _ in range(rng.randrange(1, 4))),
    "records": lambda rng: Edge(rng.randrange(10**6), rng.random()),
    "shared sets": lambda rng, sets=(frozenset(range(20)), frozenset([3])): rng.choice(sets),
}


@pytest.mark.usefixtures("short_is_long")
@pytest.mark.parametrize("kind", ITEMS)
def test_every_item_of_a_table_is_read_back(kind):
    rng = random.Random(kind)
    table = [[ITEMS[kind](rng) for _ in range(rng.randrange(3))] for _ in range(MANY + 900)]

    def moves(state):
        if state is None:
            for place, row in enumerate(table):
                for item in row:
                    yield 0, (place, item)

    _, found = map(list, layers(Problem.from_functions(None, moves, bool), engine="compiled"))
    assert set(found) == {(place, item) for place, row in enumerate(table) for item in row}
    types = [TypeFinder(columns.Columns(each)).of([table]) for each in (Monitor(), Loading())]
    assert types[0] == types[1]


@pytest.mark.usefixtures("short_is_long")
@pytest.mark.parametrize(("last", "message"), [(2**3000, "2,048 bits"), (float("nan"), "NaN")])
def test_a_last_number_that_has_no_word_is_refused(last, message):
    table = [*map(type(last), range(MANY)), last]
    names = define("def moves(n):\n    yield 0, int(table[-1] > n)", table=table)
    with pytest.raises(CompileError, match=message):
        census(Problem.from_functions(0, names["moves"], bool), engine="compiled")


@pytest.mark.skipif(compilation._is_traced(), reason="A traced search stays in Python.")
def test_the_log_says_when_large_data_keeps_a_search_in_python(monkeypatch, caplog):
    history_of.cache_clear()
    for module, name in (
        (compilation, "TO_COMPILE"),
        (handover, "TO_LOAD"),
        (handover, "CALL_SECONDS"),
    ):
        monkeypatch.setattr(module, name, 0)
    waits = iter([0])
    monkeypatch.setattr(
        compilation.Compilation, "seconds_to_next_step", lambda *_: next(waits, 3600)
    )
    monkeypatch.setattr(monitor, "_FREE_SECONDS", -3600)
    caplog.set_level(logging.INFO, "statesearch")
    names = define("def moves(n):\n    yield 'log', after[n]", after=[*range(1, 50_000), 0])
    count = census(Problem.from_functions(0, names["moves"], bool), max_depth=200)
    assert count.stats.engine == "python"
    assert "Its data is large" in caplog.text
    history_of.cache_clear()


def test_data_is_converted_again_only_if_it_has_changed(monkeypatch):
    def moves(n):
        if (n, 0) not in walls:
            yield "on", n + rows[n % 60][0]

    def total():
        problem = Problem.from_functions(0, moves, bool)
        found = census(problem, engine="compiled", max_states=9000).total
        assert found == census(problem, engine="python", max_states=9000).total
        return found

    def words(self, value, type_, original=Encoder.words):
        converted.append(value)
        return original(self, value, type_)

    walls, rows, converted = {(n, 0) for n in range(600, 4000)}, [[1] * 60 for _ in range(60)], []
    monkeypatch.setattr(Encoder, "words", words)
    assert total() == total() == total() == 601
    converted.clear()
    assert (total(), converted) == (601, [])
    walls ^= {(300, 0), (3000, 0)}
    assert (total(), converted) == (301, [walls])
    rows[5][0] = 2
    assert total() == 296
    rows[5][0] = 1.0
    with pytest.raises(TypeError):
        total()


@pytest.mark.parametrize(
    "make",
    [
        lambda row: dict.fromkeys(range(3000), row),
        lambda row: [[row] * 60] * 60,
        lambda row: [(0, row)] * 3000,
    ],
)
def test_a_row_that_is_shared_counts_each_time_before_data_is_copied_to_compare(make):
    def contents(length):
        value = make(tuple(range(length)))
        return reuse.contents_of(value, TypeFinder(Columns(Monitor())).of_one(value))

    assert contents(40)
    assert not contents(4000)


def test_a_set_is_read_again_for_an_equal_member_and_is_not_kept():
    walls = {(n, 1) for n in range(3000)}
    type_ = TypeFinder(Columns(Monitor())).of_one(walls)
    before, key = reuse.contents_of(walls, type_), id(walls)
    assert before
    assert reuse.contents_of(walls, type_) is before
    walls.remove((7, 1))
    walls.add((7, 1.0))
    assert reuse.contents_of(walls, type_) != before
    del walls
    assert key not in reuse._sets


def test_only_the_last_searchs_sets_have_their_members_kept():
    def search(walls):
        problem = Problem.from_functions(0, lambda n: [(0, n + 1)] * (n not in walls), bool)
        assert census(problem, engine="compiled").total == min(walls) + 1

    many = [set(range(first, 4000)) for first in range(10, 15)]
    for walls in many:
        search(walls)
    assert [*reuse._sets] == [id(many[-1])]


def test_kernels_that_were_built_for_another_layout_of_objects_are_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(prebuilt, "FOLDER", tmp_path)
    prebuilt.prebuild(scanner.SCANNER_KERNELS, tmp_path, with_code=False)
    assert prebuilt.load_prebuilt(scanner.SCANNER_KERNELS)
    monkeypatch.setattr(scanner, "_TUPLE_ITEMS", scanner._TUPLE_ITEMS + 1)
    assert not prebuilt.load_prebuilt(scanner.SCANNER_KERNELS)
