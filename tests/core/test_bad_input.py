import math
import sys
from dataclasses import dataclass

import pytest
from compiler.everyday import Jugs

from statesearch import Problem, ProblemError, SearchError, census, layers, solve

JUGS = Jugs(3, 5, 4)


def never(state):
    return False


def test_problem_error_is_a_type_error():
    assert issubclass(ProblemError, TypeError)
    assert issubclass(ProblemError, SearchError)


def test_a_class_in_place_of_an_instance(engine):
    for call in solve, census, layers:
        with pytest.raises(ProblemError, match=r"Jugs is a class.* Write Jugs\(\.\.\.\)"):
            call(Jugs, engine=engine)


@pytest.mark.parametrize("missing", ["initial_state", "successors", "is_goal"])
def test_a_missing_method(engine, missing):
    names = {"initial_state", "successors", "is_goal"} - {missing}
    problem = type("Mine", (), {name: staticmethod(getattr(JUGS, name)) for name in names})()
    with pytest.raises(ProblemError, match=rf"Mine has no {missing}\(\) method. Write def"):
        solve(problem, engine=engine)


def test_a_method_with_the_wrong_arguments(engine):
    with pytest.raises(ProblemError, match=r"is_goal\(\) takes the wrong arguments"):
        solve(Problem.from_functions(0, lambda n: [], lambda: True), engine=engine)


@dataclass(frozen=True)
class Holder:
    items: list


@pytest.mark.parametrize("state", [[1, 2], (1, [2]), Holder([1])])
def test_an_unhashable_state(engine, state):
    with pytest.raises(ProblemError, match=r"The start state is .* must be hashable"):
        solve(Problem.from_functions(state, lambda _: [], never), engine=engine)
    with pytest.raises(ProblemError, match=r"successors\(\) gave .* define state_key"):
        solve(Problem.from_functions((0, 0), lambda _: [("a", state)], never), engine=engine)


def test_an_unhashable_key(engine):
    with pytest.raises(ProblemError, match=r"state_key\(\) gave the list \[0\]"):
        solve(
            Problem.from_functions(0, lambda _: [], never, state_key=lambda n: [n]), engine=engine
        )


@pytest.mark.parametrize("options", [{}, {"timeout": 100}])
@pytest.mark.parametrize(
    ("start", "successors", "message"),
    [
        (0, lambda n: [n + 1], r"gave 1, which is not an \(action, next_state\) pair"),
        ((0, 0, 0), lambda s: [(1, 0, 0)], r"gave \(1, 0, 0\), which is not"),
        (0, lambda n: None, "returned None. Yield"),
        (0, lambda n: n + 1, "returned 1. Yield"),
        (0, lambda n: ("up", n + 1), "gave '?1?.*which is not|must be hashable"),
        ((0, 0), lambda s: [(s[0] + 1, s[1])], "look like .* pairs because they have two parts"),
    ],
)
def test_bare_states_in_place_of_pairs(engine, start, successors, message, options):
    with pytest.raises(ProblemError, match=message):
        solve(Problem.from_functions(start, successors, never), engine=engine, **options)


def test_bare_pairs_that_fail_quietly_give_a_warning():
    graph = {(0, 0): [(0, 1)], (0, 1): [(1, 1)]}
    problem = Problem.from_functions((0, 0), lambda s: graph.get(s, []), lambda s: s == (1, 1))
    with pytest.warns(UserWarning, match="bare states"):
        assert not solve(problem)


def test_states_that_compare_by_identity():
    class Node:
        def __init__(self, n):
            self.n = n

    problem = Problem.from_functions(Node(0), lambda s: [(0, Node(s.n + 1))], lambda s: s.n == 2)
    with pytest.raises(ProblemError, match="equal states must compare equal"):
        solve(problem)


class Mine(Exception):
    pass


def raise_at_three(n):
    if n == 3:
        raise Mine
    return n


@pytest.mark.parametrize(
    "problem",
    [
        Problem.from_functions(0, lambda n: [(0, raise_at_three(n) + 1)], never),
        Problem.from_functions(0, lambda n: [(0, n + 1)], lambda n: raise_at_three(n) < 0),
        Problem.from_functions(0, lambda n: [(0, n + 1)], never, state_key=raise_at_three),
    ],
)
def test_the_users_exception_arrives_as_itself_and_names_the_state(engine, problem):
    with pytest.raises(Mine) as caught:
        solve(problem, engine=engine)
    assert caught.value.__notes__ == ["statesearch was working on the state 3"]


def test_a_goal_found_first_wins_over_a_later_exception(engine):
    def successors(n):
        yield "first", 1
        yield "second", 1 // n

    assert solve(Problem.from_functions(0, successors, bool), engine=engine).actions == ("first",)


@pytest.mark.parametrize("name", ["max_depth", "max_states", "timeout", "max_memory", "threads"])
@pytest.mark.parametrize("value", [-1, -math.inf, math.nan, "10", True, [1], 1j])
def test_nonsense_limits(name, value):
    for call in solve, census:
        with pytest.raises(ValueError, match=name):
            call(JUGS, **{name: value})


@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 1.5},
        {"max_states": 1.5},
        {"threads": 0},
        {"engine": "fast"},
        {"progress": "yes"},
        {"starts": []},
        {"starts": "cold"},
        {"starts": 5},
    ],
)
def test_other_nonsense(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        solve(JUGS, **options)


def test_limits_may_be_written_as_floats():
    assert solve(JUGS, max_states=1e6, max_depth=math.inf, max_memory=1e9, timeout=10**400)


@pytest.mark.parametrize(
    ("module", "options", "extra"),
    [("llvmlite", {"engine": "compiled"}, "fast"), ("tqdm.auto", {"progress": True}, "progress")],
)
def test_a_missing_extra_is_named(monkeypatch, module, options, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"statesearch\[{extra}\]"):
        solve(JUGS, **options)
