"""A predicate whose result cannot be meant as a truth value never passes."""

import functools

import numpy as np
import pytest

from statesearch import (
    Counterexample,
    Disk,
    Problem,
    ProblemError,
    Verified,
    explore,
    shortest_solutions,
    solve,
    verify,
)

ROW = np.arange(9)


def moves(state):
    if state[0] < 5:
        yield "on", (state[0] + 1, state[1])


def line(is_goal=lambda state: False):
    return Problem.from_functions((0, 0), moves, is_goal)


# Each goes wrong only at the fourth state.
SLIPS = {
    "generator": (lambda s: s[0] == 3 and (x == 0 for x in s), "all"),
    "map": (lambda s: s[0] == 3 and map(bool, s), "iterator"),
    "list": (lambda s: s[0] == 3 and [x == 0 for x in s], "list or tuple of bools"),
    "NumPy bools": (lambda s: s[0] == 3 and [ROW[x] == 0 for x in s], "list or tuple of bools"),
    "rows": (lambda s: s[0] == 3 and [[x == y for x in s] for y in s], "of bools"),
    "set": (lambda s: s[0] == 3 and {x == 0 for x in s}, "of bools"),
    "dict": (lambda s: s[0] == 3 and {x: x == 0 for x in s}, "of bools"),
    "values": (lambda s: s[0] == 3 and {x: x == 0 for x in s}.values(), "of bools"),
    "message": (lambda s: s[0] == 3 and (s[1] == 1, "too far"), "a bool and a message"),
    "comma": (lambda s: s[0] == 3 and (s[0] == 0,), "stray comma"),
    "method": (lambda s: s[0] == 3 and s.count, "function"),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_goal_test_with_a_slip(name, engine):
    slip, remedy = SLIPS[name]
    with pytest.raises(ProblemError, match=rf"is_goal\(\) gave .*{remedy}") as caught:
        solve(line(slip), engine=engine)
    assert caught.value.__notes__ == ["statesearch was working on the state (3, 0)"]


@pytest.mark.parametrize(
    "call",
    [
        *(functools.partial(solve, strategy=name) for name in ("astar", "idastar")),
        explore,
        shortest_solutions,
        lambda problem, engine: verify(problem, eventually={"x": problem.is_goal}, engine=engine),
    ],
)
def test_every_call_tests_for_one(call, engine):
    with pytest.raises(ProblemError, match="generator"):
        call(line(SLIPS["generator"][0]), engine=engine)


def test_an_invariant_with_a_late_slip(engine, tmp_path):
    invariants = {"fine": lambda s: True, "off": lambda s: s[0] != 3 or [x == 0 for x in s]}
    for each in engine, Disk(tmp_path):
        with pytest.raises(ProblemError, match=r"invariants\['off'\] gave a list"):
            verify(line(), invariants=invariants, engine=each)


def test_a_goal_test_that_excuses_a_deadlock(engine):
    with pytest.raises(ProblemError, match="generator"):
        verify(line(lambda s: (x == 0 for x in s)), deadlock=True, engine=engine)


@pytest.mark.parametrize(
    "is_goal",
    [
        lambda s: s[0] & 2 and s[0] == 3,
        lambda s: s[0] == 3 or None,
        lambda s: [x for x in s if x == 3],
        lambda s: {s[0]} & {3},
        lambda s: ROW[s[0]] == 3 and s[1] == 0,
        lambda s: {3: "found"}.get(s[0]),
    ],
)
def test_other_results_count_as_python_counts_them(is_goal, engine):
    assert solve(line(is_goal), engine=engine).depth == 3


def test_a_goal_test_that_forgets_to_return(engine):
    def forgets(state):
        state[0] == 3  # noqa: B015

    with pytest.raises(ProblemError, match=r"is_goal\(\) returns nothing"):
        solve(line(forgets), engine=engine)
    assert not solve(line(lambda state: None), engine=engine)


def asserts(state, most=9):
    for part in state:
        assert part < most


class Asserts:
    def __call__(self, state):
        assert state


def sometimes_returns(state):
    assert state
    if state[0] < 3:
        return True


@pytest.mark.parametrize(
    "predicate", [asserts, functools.partial(asserts, most=0), Asserts(), Asserts().__call__]
)
@pytest.mark.parametrize("kind", ["invariants", "eventually"])
def test_a_predicate_that_only_asserts(predicate, kind):
    with pytest.raises(ProblemError, match="returns nothing"):
        verify(line(), **{kind: {"x": predicate}})


@pytest.mark.parametrize("predicate", [sometimes_returns, lambda s: s[0] < 3 or None])
def test_one_that_sometimes_gives_none_fails_there(predicate):
    assert verify(line(), invariants={"x": predicate}).states[-1] == (3, 0)


def lamps(state):
    return [(i, (*state[:i], 1, *state[i + 1 :])) for i in range(2) if not state[i]]


def mirrored(**hooks):
    return Problem.from_functions(
        (0, 0), lamps, lambda s: False, state_key=lambda s: tuple(sorted(s)), **hooks
    )


def test_an_invariant_is_tested_on_a_state_that_the_key_merges_away(engine, tmp_path):
    for each in engine, Disk(tmp_path):
        found = verify(mirrored(), invariants={"x": lambda s: s != (0, 1)}, engine=each)
        assert (type(found), found.states) == (Counterexample, ((0, 0), (0, 1)))
    options = {"starts": [(1, 0), (0, 1)], "engine": engine}
    found = verify(mirrored(), invariants={"x": lambda s: s != (0, 1)}, **options)
    assert found.states == ((0, 1),)


def test_so_is_a_predicate_that_must_hold_eventually(engine):
    found = verify(mirrored(), eventually={"x": lambda s: s == (1, 0)}, engine=engine)
    assert (type(found), found.states) == (Counterexample, ((0, 0), (0, 1), (1, 1)))


def test_predicates_that_agree_with_the_key_leave_its_count(engine):
    properties = {"invariants": {"x": lambda s: sum(s) < 3}, "eventually": {"y": all}}
    result = verify(mirrored(), **properties, engine=engine)
    assert (type(result), result.stats.states) == (Verified, 3)
