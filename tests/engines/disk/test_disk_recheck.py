"""Which stored work is trusted, and what the check in full finds in the rest."""

import functools
import json
import sys

import pytest
from disk_problems import PANCAKES, Pancakes
from formats import problems_1, subclasses_1
from helpers import define
from test_disk_resume import contents, expansions

from statesearch import (
    Disk,
    Distances,
    Problem,
    SearchError,
    census,
    distances,
    layers,
    solve,
    verify,
)
from statesearch._engines.disk import guard
from statesearch._engines.disk.journal import Journal
from statesearch._engines.distances import saved

pytestmark = pytest.mark.usefixtures("no_fsync")

SEEN_WHOLE = """
import collections, dataclasses, enum, functools, itertools, logging, math, re, sys, threading
from fractions import Fraction
import numpy as np
from statesearch import Problem
STEPS, CALLS, LOCK, log = np.array([[1, 2], [3, 5]]), [0], threading.Lock(), logging.getLogger()
WORDS, NEAR = {"a", "b"}, {n: {n + 1, n + 9} for n in range(60)}
class Kind(enum.Enum):
    ODD, EVEN = 1, 0
class Point:
    def __init__(self, x): self.x = x
    def __hash__(self): return hash(self.x)
@functools.lru_cache(8)
def is_open(n):
    return math.gcd(n, 7) == 1 or Kind(n % 2) is Kind.ODD
class Walk(Problem):
    def __init__(self):
        self.memo, self.spare = {}, (x for x in [1])
    def initial_state(self):
        return 0
    def is_goal(self, n):
        return n == 57
    def successors(self, n):
        from math import isqrt
        CALLS[0] += 1
        with LOCK:
            log.debug("at {}".format(n))
        if n < 0:
            print(n, file=sys.stderr), open("log", "a"), {Point(n)}
        for row, step in itertools.product(range(2), NEAR[n]):
            far = self.memo.setdefault((n, row), int(np.sum(STEPS[row]) + np.abs(isqrt(n))))
            if is_open(to := step + far) and to < Fraction(60) and str(n) not in WORDS:
                yield collections.Counter(re.findall("1", str(n))), to
"""

SHIPPED = {
    **{name: problems_1.PROBLEMS[name] for name in ("push_box", "marble_tilt", "sokoban")},
    **subclasses_1.SUBCLASSES,
}


@pytest.fixture
def never_rechecked(monkeypatch):
    def recheck(*_):
        pytest.fail("The stored work was checked in full.")

    monkeypatch.setattr("statesearch._engines.disk.search.Recheck", recheck)
    monkeypatch.setattr(saved, "rechecked", recheck)


@pytest.mark.usefixtures("never_rechecked")
@pytest.mark.parametrize("name", ["own", *SHIPPED])
def test_a_problem_that_is_seen_whole_is_answered_at_once(name, tmp_path):
    def fresh():
        return SHIPPED.get(name) or define(SEEN_WHOLE)["Walk"]()

    problem, disk, path = fresh(), Disk(tmp_path / "folder"), tmp_path / "table"
    (table := distances(other := fresh(), engine="python")).save(path)
    for same in other, other, fresh():
        assert Distances.load(path, same) == table
    answers = [
        (
            [len(layer) for layer in layers(same, engine=disk)],
            census(same, engine=disk).sizes,
            solve(same, engine=disk, strategy="bfs").stats.depth,
        )
        for same in (problem, problem, fresh())
    ]
    assert answers[0] == answers[1] == answers[2]


class Outside(Problem):
    """A ring with shortcuts, some of whose rules are in a file."""

    def __init__(self, path, size=300, is_declared=False):
        self.path, self.size, self.is_declared = path, size, is_declared
        self.edit()

    def edit(self, shut=None, goal=None, label="a"):
        self.path.write_text(json.dumps({"shut": shut, "goal": goal, "label": label}))
        self.rule.cache_clear()

    @functools.cache  # noqa: B019
    def rule(self, name):
        return json.loads(self.path.read_text())[name]

    def initial_state(self):
        return 0

    def successors(self, n):
        for step in 1, -1, 17, -17:
            if not self.is_shut(n) and not self.is_shut(to := (n + step) % self.size):
                yield step, to

    def is_shut(self, n):
        return 70 < n < 230 and n == self.rule("shut")

    def is_goal(self, n):
        return 70 < n < 230 and n == self.rule("goal")

    def is_reversible(self):
        return self.is_declared


@pytest.mark.parametrize("is_declared", [False, True])
def test_an_edit_to_one_state_deep_inside(is_declared, tmp_path):
    problem, disk = Outside(tmp_path / "rules", 300, is_declared), Disk(tmp_path / "folder")
    sizes = census(problem, engine=disk).sizes
    for shut in 143, 150, 161:
        problem.edit(shut=shut)
        assert census(problem, engine=disk, max_depth=3).sizes == sizes[:4]
        before = contents(disk.folder)
        with pytest.raises(SearchError, match=r"the states at depth \d+ .look at the field path"):
            census(problem, engine=disk)
        assert contents(disk.folder) == before
    problem.edit()
    assert census(problem, engine=disk).sizes == sizes


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ({}, {"goal": 150}, "the goals at depth"),
        ({"goal": 150}, {"goal": 85}, "the goals at depth 5"),
        ({"goal": 150}, {}, "the stored solution"),
        ({"goal": 85}, {"goal": 85, "shut": 85}, "the stored solution"),
    ],
)
def test_goals_and_solutions_are_checked(first, second, reason, tmp_path):
    problem, disk = Outside(tmp_path / "rules"), Disk(tmp_path / "folder")
    problem.edit(**first)
    results = [solve(problem, engine=engine).stats.depth for engine in (disk, disk, "python")]
    assert len(set(results)) == 1
    problem.edit(**second)
    with pytest.raises(SearchError, match=reason):
        solve(problem, engine=disk)


def test_an_invariant_is_checked(tmp_path):
    problem, disk = Outside(tmp_path / "rules"), Disk(tmp_path / "folder")
    asked = {"invariants": {"no goal": lambda n: not problem.is_goal(n)}, "engine": disk}
    assert verify(problem, **asked)
    assert verify(problem, **asked)
    problem.edit(goal=150)
    with pytest.raises(SearchError, match="the goals at depth"):
        verify(problem, **asked)


class Labelled(Outside):
    def initial_state(self):
        return 0, ""

    def successors(self, state):
        for step, to in super().successors(state[0]):
            yield step, (to, self.rule("label"))

    def state_key(self, state):
        return state[0]


def test_states_are_replaced_where_only_their_keys_are_the_same(tmp_path):
    problem, disk = Labelled(tmp_path / "rules", 60), Disk(tmp_path / "folder")
    for label in "aba":
        problem.edit(label=label)
        found = [set(layer) for layer in layers(problem, engine=disk)]
        assert found == [set(layer) for layer in layers(problem, engine="python")]


@pytest.mark.parametrize("is_declared", [False, True])
@pytest.mark.parametrize("stack", [tuple(range(7)), "abcdefg"])
def test_a_check_keeps_to_the_limits_and_the_search_goes_on(
    stack, is_declared, tmp_path, monkeypatch
):
    monkeypatch.setattr(guard.FolderGuard, "trusts", lambda *_: False)
    problem, disk, counts = Pancakes(stack, is_declared), Disk(tmp_path), expansions(monkeypatch)
    for limits, depth in [
        ({"max_depth": 5}, 5),
        ({"max_depth": 4}, 4),
        ({"max_states": 800}, 4),
        ({"max_depth": 2}, 2),
        ({"max_memory": 2**20}, 8),
        ({}, 8),
    ]:
        counts.clear()
        count = census(problem, engine=disk, **limits)
        assert (count.sizes, bool(count.farthest)) == (PANCAKES[7][: depth + 1], True)
    assert sum(counts) == 5040


def test_samples_catch_what_the_fingerprint_misses(tmp_path, monkeypatch):
    monkeypatch.setattr("statesearch._inspect.walk.parts.is_pure", lambda _: True)
    (name := tmp_path / "last").write_text("40")
    problem = Problem.from_functions(
        0, lambda n: [(0, n + 1)] * (n < 12 or n < int(name.read_text())), bool
    )
    census(problem, engine=(disk := Disk(tmp_path / "folder")))
    distances(problem, engine="python").save(path := tmp_path / "table")
    name.write_text("30")
    with pytest.raises(SearchError, match="the states at depth 31"):
        census(problem, engine=disk)
    with pytest.raises(SearchError, match="the states or their costs"):
        Distances.load(path, problem)


CORRIDOR = """
import numpy as np
from statesearch import Problem
SHUT = 99
class Corridor(Problem):
    last = 39
    def __init__(self):
        self.shut, self.open, self.doors = {99}, np.ones(50, bool), [[0], [99]]
    def initial_state(self):
        return 0
    def is_goal(self, n):
        return False
    def successors(self, n):
        if n < self.last and n + 1 not in self.shut and self.open[n + 1]:
            if n + 1 != SHUT and n + 1 != self.doors[1][0]:
                yield "on", n + 1
problem = Corridor()
"""
CHANGES = [
    ("problem.shut.add(20)", "problem.shut.remove(20)"),
    ("problem.open[20] = False", "problem.open[20] = True"),
    ("problem.doors[1][0] = 20", "problem.doors[1][0] = 99"),
    ("SHUT = 20", "SHUT = 99"),
    ("Corridor.last = 19", "Corridor.last = 39"),
]


def sizes_changing(names, change, disk):
    for layer in layers(names["problem"], engine=disk):
        if layer.depth == 10:
            exec(change, names)
        yield len(layer)


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize(("change", "undo"), CHANGES)
def test_a_change_between_layers_counts_even_if_it_is_undone(
    change, undo, is_compiled, tmp_path, monkeypatch
):
    if not is_compiled:
        monkeypatch.setitem(sys.modules, "statesearch._engines.disk.compiled", None)
    names = define(CORRIDOR)
    steps = sizes_changing(names, change, Disk(tmp_path))
    assert sum(steps) == 20
    exec(undo, names)
    with pytest.raises(SearchError, match="the states at depth 20"):
        census(names["problem"], engine=Disk(tmp_path))


def test_stored_layers_are_not_given_to_a_problem_that_changed_between_two(tmp_path, monkeypatch):
    assert census(define(CORRIDOR)["problem"], engine=Disk(tmp_path)).total == 40
    with pytest.raises(SearchError, match="the states at depth 20"):
        sum(sizes_changing(define(CORRIDOR), CHANGES[0][0], Disk(tmp_path)))
    counts = expansions(monkeypatch)
    assert (census(define(CORRIDOR)["problem"], engine=Disk(tmp_path)).total, counts) == (40, [])


def test_a_change_by_the_progress_callback_is_not_taken_for_a_memo(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "statesearch._engines.disk.compiled", None)
    problem = define(CORRIDOR)["problem"]
    census(problem, engine=Disk(tmp_path), progress=lambda _: problem.shut.add(20), max_depth=45)
    assert json.loads((tmp_path / "statesearch.json").read_text())["identity"]["certificates"] == {}


def test_a_change_in_mid_search_to_what_the_methods_only_read(tmp_path, monkeypatch):
    def record(journal, real=Journal.record, **entry):
        problem.shut.update([20] if len(journal.sizes) == 30 else [])
        real(journal, **entry)

    monkeypatch.setattr(Journal, "record", record)
    monkeypatch.setattr(guard.FolderGuard, "sample", lambda *_: None)
    problem = define(CORRIDOR)["problem"]
    assert census(problem, engine=Disk(tmp_path)).total == 40
    with pytest.raises(SearchError, match="the states at depth 20"):
        census(problem, engine=Disk(tmp_path))


@pytest.mark.parametrize("cache", [functools.cache, functools.lru_cache(64)])
def test_a_stale_cache_is_not_stored_as_the_truth(cache, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "statesearch._engines.disk.compiled", None)
    is_open, wall = cache(lambda n: n != wall), 20
    problem = Problem.from_functions(0, lambda n: [(0, n + 1)] * is_open(n), bool)
    census(problem, engine="python")
    wall, disk = 30, Disk(tmp_path / "folder")
    assert census(problem, engine=disk).total == 21
    distances(problem, engine="python").save(path := tmp_path / "table")
    is_open.cache_clear()
    with pytest.raises(SearchError, match="the states at depth 21"):
        census(problem, engine=disk)
    with pytest.raises(SearchError, match="the states or their costs"):
        Distances.load(path, problem)
