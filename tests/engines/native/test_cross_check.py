"""Machine code that does not do what Python does is found out."""

import itertools
from functools import partial

import attrs
import pytest

from statesearch import (
    CompileError,
    Disk,
    Problem,
    census,
    distances,
    explore,
    shortest_solutions,
    solve,
)
from statesearch._engines.native import cross_check, problem
from statesearch._engines.native.history import History


def moves(n):
    if n < 20:
        yield "one", n + 1
        yield "two", n + 2


def no_moves(n):
    return [("none", n)][:0]


def other_moves(n):
    if n < 20:
        yield "two", n + 2
        yield "one", n + 1


def is_last(n):
    return n == 21


def never(n):
    return False


@pytest.fixture
def miscompile(monkeypatch):
    """Has other functions compiled in place of the problem's."""
    monkeypatch.setattr(cross_check.CrossCheck, "is_affordable", lambda _: True)
    monkeypatch.setattr(cross_check, "_LONGEST_COMPILED_CALL", 60)
    real = problem.Methods

    def swap(**wrong):
        monkeypatch.setattr(problem, "Methods", lambda *given: attrs.evolve(real(*given), **wrong))

    return swap


@pytest.mark.parametrize(
    ("method", "wrong"),
    [
        ("successors", no_moves),
        ("successors", other_moves),
        ("step_cost", lambda state, action, child: 2),
        ("heuristic", lambda n: 1),
        ("state_key", lambda n: n // 2),
    ],
)
def test_each_method_is_compared(miscompile, method, wrong):
    hooks = {
        "step_cost": lambda state, action, child: 1,
        "heuristic": lambda n: 0,
        "state_key": lambda n: n,
    }
    miscompile(**{method: wrong})
    with pytest.raises(CompileError, match=f"disagree on {method}"):
        solve(Problem.from_functions(0, moves, is_last, **hooks), engine="compiled")


def idastar(problem, engine):
    return solve(problem, engine=engine, strategy="idastar")


def test_a_goal_that_is_passed_over(miscompile):
    miscompile(is_goal=never)
    with pytest.raises(CompileError, match="disagree on is_goal"):
        solve(Problem.from_functions(0, moves, is_last), engine="compiled")


@pytest.mark.parametrize("call", [solve, census, distances, shortest_solutions, idastar, "disk"])
def test_the_end_of_a_space_is_checked_even_with_no_time_to_spare(
    miscompile, monkeypatch, call, tmp_path
):
    monkeypatch.setattr(cross_check.CrossCheck, "is_affordable", lambda _: False)
    miscompile(successors=no_moves)
    call, engine = (census, Disk(tmp_path)) if call == "disk" else (call, "compiled")
    with pytest.raises(CompileError, match="disagree"):
        call(Problem.from_functions(0, moves, is_last), engine=engine)


def branches(n):
    if n < 40:
        yield "left", 2 * n + 1
        yield "right", 2 * n + 2


def loses_the_first_move(n):
    if 0 < n < 40:
        yield "left", 2 * n + 1
    if n < 40:
        yield "right", 2 * n + 2


@pytest.mark.parametrize(
    "call",
    [
        *(partial(solve, strategy=name) for name in ("bfs", "astar", "idastar", "anytime")),
        partial(solve, max_depth=2),
        partial(solve, max_states=3),
        partial(solve, strategy="astar", max_states=3),
        census,
        distances,
        explore,
        shortest_solutions,
    ],
)
def test_every_search_checks_its_own_first_states(monkeypatch, call):
    real = problem.Methods
    wrong = {"successors": loses_the_first_move}
    monkeypatch.setattr(problem, "Methods", lambda *given: attrs.evolve(real(*given), **wrong))
    monkeypatch.setattr(cross_check, "_LONGEST_COMPILED_CALL", 60)
    monkeypatch.setattr(problem, "history_of", lambda code: History(checking_debt=60))
    tree = Problem.from_functions(0, branches, lambda n: n in (7, 30), heuristic=lambda n: 0)
    with pytest.raises(CompileError, match=r"disagree on successors\(\) for the state 0"):
        call(tree, engine="compiled")


def test_only_the_first_moves_of_a_state_are_compared():
    endless = Problem.from_functions(0, lambda n: ((0, i) for i in itertools.count()), is_last)
    assert solve(endless, engine="compiled").states == (0, 21)
