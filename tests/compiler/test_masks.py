"""Frozensets as bit masks: who gets them, and that nothing but the speed shows it."""

import copy
import functools
import os
import pickle
import random

import pytest
from helpers import CASES, define

from statesearch import CompileError, Problem, census, distances, explore, layers, solve
from statesearch._compiler import MOST_MEMBERS
from statesearch._engines.auto import compilation
from statesearch._engines.native import problem as native
from statesearch._state import Mask, inner_shapes

SEEDS = int(os.environ.get("STATESEARCH_SEEDS", "6"))
PRELUDE = """
import copy, enum, functools, itertools
from dataclasses import dataclass
from typing import NamedTuple
from statesearch import Problem

NAMES = [f"name {n * 7 % 1000}" for n in range(1000)]

class Kind(enum.Enum):
    ASK = 1
    TELL = 2

class Cell(NamedTuple):
    row: int
    column: int

@dataclass(frozen=True)
class Message:
    kind: Kind
    number: int | None

@functools.cache
def weight(members):
    return len(members) + sum(weight(members - {x}) for x in members if len(members) < 4)
"""
MEMBERS = [
    "n",
    "(n - 9) * 2**54",
    "NAMES[n]",
    "('odd' if n % 2 else 'even', n // 2)",
    "Cell(n // 5, -(n % 5))",
    "Message(Kind.ASK if n % 2 else Kind.TELL, n // 2 if n > 1 else None)",
    "n if n % 3 else (n, None)",
]


@pytest.fixture
def compiled(monkeypatch):
    """The ``CompiledProblem`` of each search so far."""
    made, make = [], native.CompiledProblem.__init__

    def make_and_note(problem, *arguments, **keywords):
        make(problem, *arguments, **keywords)
        made.append(problem)

    monkeypatch.setattr(native.CompiledProblem, "__init__", make_and_note)
    return made


@pytest.fixture
def however_sparse(monkeypatch):
    """Keeps masks until they overflow, which lets a search with few states fill them."""
    monkeypatch.setattr(native, "are_sparse", lambda shape, values: False)


def words(problem):
    """Those of each mask in a state."""
    return [x.capacity for x in inner_shapes(problem.states.shape) if isinstance(x, Mask)]


def in_order(problem, **options):
    return [list(layer) for layer in layers(problem, **options)]


def as_sets(problem, **options):
    return list(map(set, in_order(problem, **options)))


OPERATIONS = """
class Case(Problem):
    def __init__(self):
        self.few, self.loose = frozenset(map(member, (1, 4, 70))), set(map(member, (2, 4)))
        self.many = frozenset(map(member, range(3, 900, 2)))
        self.table = {{frozenset(map(member, range(n))): n for n in range(12)}}
    def initial_state(self):
        return frozenset(), frozenset({{member(0), member(1), member(4)}}), 0, None
    def successors(self, state):
        s, t, n, _ = state
        x, y = member(n), member(n + 3)
        if n < 6:
            yield 0, (s | {{x}}, t, n + 1, ({0}))
            yield 1, (t, s ^ {{y, x}}, n + 1, None)
    def is_goal(self, state):
        return False

def member(n):
    return {1}
"""
WITH_ITS_KIND = """
    s | t, s & t, s - t, s ^ t, s == t, s != t, s <= t, s < t, s >= t, s > t, len(s), not s, x in t,
    s.isdisjoint(t), s.issubset(t), s.issuperset(t), s.copy(), copy.deepcopy(t), weight(s | t),
    s - {x, y}, t & {x}, s.union(t, [y], (x, x)), t.difference(z for z in s), t.intersection((x, y))
"""
WITH_THE_DATA = """
    s | self.few, self.few | s, s & self.few, self.few - s, s - self.loose, s ^ self.loose,
    self.few <= t | s, self.loose <= s, s <= self.loose, s == self.loose, self.few > t & s,
    s & self.many, s - self.many, self.many <= s, s <= self.many, self.many.isdisjoint(s),
    self.table.get(s), len(self.many - t)
"""
WITH_TABLES = """
    frozenset({x} | s), frozenset([y]) | s, s - set(t), s & set(map(member, range(2, 40))),
    s == set(s), {x} <= t, s.issubset([x, y]), frozenset({s, t, frozenset()}), s in {t: 1},
    sum(1 for z in s if z in t), len(s if n % 2 else self.few), s.symmetric_difference([x, x]),
    None in s, 1.0 in s, True in s, (0, 0) in s, f"name {n}" in s, len(s | {2.5}), s - {1.0}
"""


@pytest.mark.usefixtures("however_sparse")
@pytest.mark.parametrize(
    ("operations", "member"),
    [
        *((WITH_ITS_KIND, member) for member in MEMBERS[::3]),
        *((WITH_THE_DATA, member) for member in MEMBERS[2::3]),
        *((WITH_TABLES, member) for member in MEMBERS[::2]),
    ],
)
def test_each_operation_gives_pythons_answer(operations, member, compiled):
    problem = define(PRELUDE + OPERATIONS.format(operations, member))["Case"]()
    assert as_sets(problem, engine="compiled") == as_sets(problem, engine="python")
    assert words(compiled[-1])


RANDOM = """
class Case(Problem):
    def __init__(self, size):
        self.size = size
        self.rules = [frozenset(map(member, range(n, size, size // 2 + 1))) for n in range(4)]
    def initial_state(self):
        return 0, frozenset({{member(0)}}), frozenset()
    def successors(self, state):
        n, s, t = state
        if n < self.size:
            x, rule = member(n), self.rules[n % 4]
            yield 0, (n + 1, frozenset({{x, member(n // 2)}}), t & s if n else s)
            if n % 8 == 0:
                yield 1, (n + 1, {0}, {1})
            for z in {2}:
                yield 2, (n + 2, s - {{z}}, frozenset([z]))
    def is_goal(self, state):
        return state[0] >= self.size and member(self.size - 1) in state[1]
    def heuristic(self, state):
        return (self.size - state[0]) // 2

def member(n):
    return {3}
"""


def random_problem(seed):
    """The class of a problem whose members appear one by one, all through the search."""
    rng = random.Random(seed)

    def a_set(depth):
        if not depth:
            return rng.choice("st")
        right = rng.choice(["{x}", "{x, member(n // 3)}", "rule", a_set(depth - 1)])
        return f"({a_set(depth - 1)} {rng.choice('||&-^')} {right})"

    looped = rng.choice(["s", "s - t", "s - rule", "s & t"])
    source = RANDOM.format(a_set(2), a_set(1), looped, MEMBERS[seed % len(MEMBERS)])
    return define(PRELUDE + source)["Case"]


@pytest.mark.usefixtures("however_sparse")
@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_universe_may_grow_and_overflow_in_mid_search(seed, compiled, monkeypatch):
    make, seen = random_problem(seed), []
    for size, expected in (30, [1, 1]), (150, [3, 3]), (MOST_MEMBERS + 20, []):
        seen.append(found := in_order(make(size), engine="compiled", threads=1))
        assert words(compiled[-1]) == expected
        assert list(map(set, found)) == as_sets(make(size), engine="python")
        assert found == in_order(make(size), engine="compiled", threads=2)
    monkeypatch.setattr(native, "may_suit_masks", lambda state: False)
    assert in_order(make(150), engine="compiled") == seen[1]
    assert not words(compiled[-1])


@pytest.mark.parametrize("size", [100, MOST_MEMBERS + 20])
@pytest.mark.parametrize("strategy", ["bfs", "astar", "idastar", "anytime"])
def test_each_strategy_outlasts_a_change_of_representation(strategy, size, compiled):
    def moves(state):
        at, last = state
        yield 1, (at + 1, last - {at - 20} | {at})

    problem = Problem.from_functions(
        (0, frozenset()), moves, lambda state: size in state[1], heuristic=lambda x: size - x[0]
    )
    found = solve(problem, strategy=strategy, engine="compiled").unwrap()
    assert found.states[-1] == (size + 1, set(range(size - 19, size + 1)))
    assert bool(words(compiled[-1])) == (size < MOST_MEMBERS)


@pytest.mark.parametrize(("kept", "expected"), [(3, []), (9, [2])])
def test_a_few_members_out_of_many_are_listed(kept, expected, compiled):
    def moves(held):
        if (new := max(held, default=0) + 1) < 100:
            yield 0, held - {new - kept} | {new}

    problem = Problem.from_functions(frozenset(), moves, lambda held: False)
    assert as_sets(problem, engine="compiled") == as_sets(problem, engine="python")
    assert words(compiled[-1]) == expected


@pytest.mark.parametrize("size", [150, MOST_MEMBERS + 20])
def test_both_sides_of_a_search_share_a_universe(size, compiled):
    class Window(Problem):
        def initial_state(self):
            return frozenset(range(20))

        def goal_states(self):
            return [frozenset(range(size - 20, size))]

        def is_goal(self, held):
            return min(held) == size - 20

        def successors(self, held):
            yield 1, held ^ {min(held), max(held) + 1}

        def predecessors(self, held):
            yield 1, held ^ {min(held) - 1, max(held)}

    assert solve(Window(), strategy="bidirectional", engine="compiled").unwrap().depth == size - 20
    assert words(compiled[-1]) == ([3] if size < MOST_MEMBERS else [])


def toggles(state):
    for n in range(15):
        yield n, state ^ {(len(state) % 3, n) if len(state) > 7 else (0, n)}


def test_threads_that_meet_new_members_at_once_agree(compiled):
    problem = Problem.from_functions(frozenset(), toggles, lambda state: False)
    one, many = (census(problem, engine="compiled", threads=n, max_depth=10) for n in (1, 4))
    assert (one.sizes, one.farthest) == (many.sizes, many.farthest)
    assert one.sizes[:9] == (1, 15, 105, 455, 1365, 3003, 5005, 6435, 6435)
    assert words(compiled[-1]) == [1]


def test_moves_from_a_union_keep_a_tables_order(compiled):
    def moves(held):
        for x in held | {2}:
            yield x, frozenset({x + 5, x + 6}) if x < 30 else held

    problem = Problem.from_functions(frozenset({9}), moves, lambda held: False)
    assert list(map(min, in_order(problem, engine="compiled")[1])) == [14, 7]
    assert not words(compiled[-1])


def test_members_that_no_state_holds_may_overflow_too(compiled):
    def moves(held):
        if len(held) < 3:
            yield 0, held | {sum(len(held | {n}) for n in range(1000))}

    problem = Problem.from_functions(frozenset(), moves, lambda held: False)
    assert as_sets(problem, engine="compiled") == as_sets(problem, engine="python")
    assert not words(compiled[-1])


@pytest.mark.parametrize("count", [MOST_MEMBERS, MOST_MEMBERS + 1])
def test_the_starts_may_fill_a_universe(count, compiled):
    start = frozenset(range(100)), frozenset(range(100, count))
    problem = Problem.from_functions(start, lambda x: [(0, (x[1], x[0] - {63}))], lambda x: False)
    assert as_sets(problem, engine="compiled") == as_sets(problem, engine="python")
    assert words(compiled[-1]) == ([4, 4] if count == MOST_MEMBERS else [])


@functools.cache
def spread(held):
    return sum(x * y for x in held for y in held) % 5


@pytest.mark.usefixtures("however_sparse")
def test_what_was_cached_for_masks_is_not_read_as_tables(compiled):
    def moves(state):
        at, held, _ = state
        for step in range(1, 30 * (at < MOST_MEMBERS + 20)):
            yield step, (at + 1, frozenset({at, max(at - step, 0)}), spread(held))

    problem = Problem.from_functions((0, frozenset(), 0), moves, lambda state: False)
    assert census(problem, engine="compiled").sizes == census(problem, engine="python").sizes
    assert not words(compiled[-1])


def test_faults_are_pythons_exceptions_or_refusals():
    def searching(moves):
        census(Problem.from_functions(frozenset({1}), moves, bool), engine="compiled")

    with pytest.raises(TypeError, match="unhashable"):
        searching(lambda held: [(0, held | {2})] if [1] not in held else [])
    with pytest.raises(CompileError, match="64 bits"):
        searching(lambda held: [(0, held | {max(held) * 2**20})])


def test_a_key_shares_the_bits_of_its_state(compiled):
    def moves(state):
        held, steps = state
        for n in range(8):
            yield n, (held ^ {n, (n + steps % 2 + 1) % 8}, steps + 1)

    def key(state):
        return frozenset(7 - n for n in state[0]), state[1] % 2

    problem = Problem.from_functions((frozenset(), 0), moves, lambda state: False, state_key=key)
    assert in_order(problem, engine="compiled") == in_order(problem, engine="python")
    assert isinstance(compiled[-1].keys.shape.parts[0], Mask)


def lamps(lit):
    for n in range(6):
        yield n, lit ^ {n, (n + 1) % 7}


def test_tables_and_graphs_take_and_give_frozensets(compiled, tmp_path):
    problem = Problem.from_functions(frozenset(), lamps, bool)
    table, expected = (distances(problem, engine=each) for each in ("compiled", "python"))
    assert words(compiled[-1]) == [1]
    assert dict(table) == dict(expected)
    assert {type(state) for state in table} == {frozenset}
    assert table[frozenset({0.0, True})] == 1
    assert all(x not in table for x in (frozenset({0, 99}), frozenset("ab"), (0, 1), None))
    table.save(tmp_path / "lamps")
    assert dict(type(table).load(tmp_path / "lamps", problem)) == dict(expected)
    assert dict(pickle.loads(pickle.dumps(table))) == dict(expected)
    assert set(explore(problem, engine="compiled")) == set(expected)
    [*_, last] = layers(problem, engine="compiled")
    assert list(pickle.loads(pickle.dumps(last))) == list(copy.deepcopy(last)) == list(last)

    guided = Problem.from_functions(
        frozenset(range(1, 7)), lamps, lambda lit: not lit, heuristic=lambda lit: table[lit]
    )
    found = solve(guided, engine="compiled").unwrap()
    assert (found.cost, found.stats.expanded) == (3, solve(guided, engine="python").stats.expanded)
    assert words(compiled[-1]) == [1]


@pytest.mark.skipif(compilation._is_traced(), reason="A traced search stays in Python.")
def test_the_plain_call_stays_in_machine_code_after_an_overflow(compiled):
    def moves(state):
        at, held = state
        if at < 600_000:
            yield 0, (at + 1, held - {at // 2000 - 1} | {at // 2000})

    problem = Problem.from_functions((0, frozenset()), moves, lambda state: False)
    census(problem, engine="compiled", max_depth=3)
    count = census(problem)
    assert (count.total, count.stats.engine) == (600_001, "compiled")
    assert not words(compiled[-1])


@pytest.mark.parametrize(
    ("module", "make", "expected"),
    [
        ("protocols", "TwoPhase(4)", [1, 1]),
        ("models/strips_blocks", "Blocks('abcdefghi')", [2]),
        ("models/german", "German(2)", [1, 1]),
        ("programs/aoc23_23", "make()", [1]),
    ],
)
def test_these_programs_get_masks(module, make, expected, compiled):
    problem = eval(make, define((CASES / f"{module}.py").read_text()))
    ours, pythons = (census(problem, engine=x, max_depth=4) for x in ("compiled", "python"))
    assert ours.sizes == pythons.sizes
    assert words(compiled[-1]) == expected
