"""A saved table is checked in full where its problem's identity leaves any doubt."""

import dataclasses
import json
import math
import pickle
from dataclasses import dataclass
from fractions import Fraction

import pytest
from formats.tables_1 import Tiles

from statesearch import Distances, Problem, SearchError, distances
from statesearch._engines.distances import observer, saved
from statesearch.puzzles import PushBox


@pytest.fixture
def path(tmp_path):
    observer._budget.cache_clear()
    return tmp_path / "table"


class Roads(Problem):
    """A ring of towns. A file has the tolls of a few roads, and perhaps one more road."""

    def __init__(self, file):
        self.file = file
        self.edit()

    def edit(self, tolls=(), extra=None):
        self.file.write_text(json.dumps({"tolls": tolls, "extra": extra}))

    def initial_state(self):
        return 0

    def is_goal(self, town):
        return False

    def successors(self, town):
        yield "on", (town + 1) % 100
        if (extra := json.loads(self.file.read_text())["extra"]) and extra[0] == town:
            yield "off", extra[1]

    def step_cost(self, town, road, other):
        return dict(json.loads(self.file.read_text())["tolls"]).get(other, 1)


@pytest.mark.parametrize("limit", [{}, {"max_cost": Fraction(121, 2)}, {"max_states": 61}])
@pytest.mark.parametrize(
    "edit",
    [
        {"tolls": [(41, 2)]},
        {"tolls": [(41, 1 + 1e-9)]},
        {"tolls": [(41, math.inf)]},
        {"extra": (41, 43)},
        {"extra": (41, 500), "tolls": [(1, 1)]},
    ],
)
def test_an_edit_to_one_move(edit, limit, path):
    problem = Roads(path.with_name("roads"))
    (table := distances(problem, **limit)).save(path)
    problem.edit(**edit)
    with pytest.raises(SearchError, match="the states or their costs; the field file, which uses"):
        Distances.load(path, problem)
    problem.edit()
    assert Distances.load(path, problem) == table


def test_a_state_that_comes_within_the_bound_is_missed_by_no_table(path):
    problem = Roads(path.with_name("roads"))
    problem.edit(tolls=[(41, 30)])
    distances(problem, max_cost=60).save(path)
    problem.edit(tolls=[(41, 20)])
    with pytest.raises(SearchError, match="the states or their costs"):
        Distances.load(path, problem)


@pytest.mark.parametrize("limit", [{}, {"max_states": 3000}, {"max_depth": 4}])
def test_a_compiled_table_passes_its_check(limit, path, monkeypatch):
    problem = Tiles((0, 1, 2, 3), 11)
    (table := distances(problem, backward=True, engine="compiled", **limit)).save(path)
    monkeypatch.setattr(saved.Sampler, "confirms", lambda *_: False)
    assert Distances.load(path, problem) == table


@dataclass(frozen=True)
class Cell:
    row: int


@dataclass
class Field(Problem):
    rock: Cell

    def initial_state(self):
        return 0

    def is_goal(self, row):
        return False

    def successors(self, row):
        return [("on", row + 1)] * (Cell(row) != self.rock)


@dataclass
class ComparesItself(Problem):
    last: int

    def initial_state(self):
        return 0

    def is_goal(self, row):
        return False

    def successors(self, row):
        return [("on", row + 1)] * (ComparesItself(row) != self)


@pytest.mark.parametrize("make", [lambda row: Field(Cell(row)), ComparesItself])
def test_fields_that_are_only_compared_count(make, path, monkeypatch):
    monkeypatch.setattr(saved.Sampler, "add", lambda *_: None)
    distances(make(20)).save(path)
    assert len(Distances.load(path, make(20))) == 21
    with pytest.raises(SearchError, match="another problem"):
        Distances.load(path, make(30))


def test_the_board_of_a_subclass_counts_though_its_own_code_never_names_it(path, monkeypatch):
    class Mine(PushBox):
        pass

    monkeypatch.setattr(saved.Sampler, "add", lambda *_: None)
    distances(Mine.parse("SB....T."), engine="python").save(path)
    with pytest.raises(SearchError, match="another problem"):
        Distances.load(path, Mine.parse("SB....T#"))


@pytest.mark.parametrize("is_pickled", [False, True])
def test_an_unobserved_problem_that_changed_before_the_save(is_pickled, path, monkeypatch):
    monkeypatch.setattr(observer, "_LEAST_MEMORY", 2**60)
    table = distances(problem := Tiles((0, 1), 5), max_memory=2**40)
    problem.cells = 6
    (pickle.loads(pickle.dumps(table)) if is_pickled else table).save(path)
    assert Distances.load(path, Tiles((0, 1), 5)) == table
    with pytest.raises(SearchError, match="the states or their costs"):
        Distances.load(path, problem)


@pytest.mark.parametrize("starts", [None, [20]])
def test_the_goals_of_a_backward_table_must_still_be_goals(starts, path):
    def ring(goal):
        return Problem.from_functions(
            0,
            lambda n: [("+", (n + 1) % 40), ("-", (n - 1) % 40)],
            lambda n: n == goal,
            goal_states=lambda: [20],
            is_reversible=lambda: True,
        )

    distances(ring(20), backward=True, starts=starts).save(path)
    assert Distances.load(path, ring(20))[0] == 20
    with pytest.raises(SearchError, match="the method is_goal"):
        Distances.load(path, ring(30))


def test_reading_a_dataclasss_docstring_changes_nothing(path):
    """From Python 3.15 it is made when it is first read."""
    place = dataclasses.make_dataclass("Place", ["x"], frozen=True)
    problem = Problem.from_functions(place(0), lambda at: [(0, place((at.x + 1) % 9))], bool)
    distances(problem, engine="python").save(path)
    assert place.__doc__
    assert len(Distances.load(path, problem)) == 9
