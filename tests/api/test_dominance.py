"""search_dominance: what it drops, what it never changes, and what check_problem finds."""

import math

import pytest
from roads import Roads, assert_replays, least_cost

from statesearch import (
    Disk,
    Problem,
    ProblemError,
    SearchError,
    census,
    check_problem,
    distances,
    solve,
)


@pytest.mark.parametrize("unit", [1, 0.1])
def test_a_valid_dominance_saves_work_and_never_changes_a_cost(unit):
    saved = 0
    for seed in range(40):
        problem = Roads(seed, unit=unit)
        result, compiled = (solve(problem, engine=name) for name in ("python", "compiled"))
        assert getattr(result, "cost", math.inf) == pytest.approx(least_cost(problem))
        assert type(compiled) is type(result)
        assert compiled.stats.expanded == result.stats.expanded
        assert compiled.stats.states == result.stats.states
        if result:
            assert compiled.states == result.states
            assert_replays(problem, result)
        without = solve(Roads(seed, "search_dominance", unit=unit), engine="python")
        saved += result.stats.states < without.stats.states
    assert saved > 30


def wander(state):
    place, clock = state
    yield "on", ((place + 1) % 3000, clock + 1)
    yield "leap", ((place + 2) % 3000, clock + 5)


def by_place(state):
    place, clock = state
    return (frozenset({place, -1}), "ab"[place % 2]), (clock / 2 - 9, *[-place] * (place % 3))


def test_it_alone_makes_auto_a_star_with_groups_and_measures_of_any_kind(engine):
    ring = Problem.from_functions((0, 0), wander, lambda s: s[0] < 0, search_dominance=by_place)
    # A leap saves a move and loses time, so only what follows the later start is dominated.
    result = solve(ring, engine=engine, starts=[(0, 0), (0, 7)], max_depth=60)
    assert (result.reason, result.lower_bound) == ("max_depth", 61)
    assert result.stats.states == sum(moves + 1 for moves in range(62))


def test_it_works_beside_state_key(engine):
    def moves(state):
        place, clock, steps = state
        yield "slow", ((place + 1) % 50, clock + 3, steps + 1)
        yield "fast", ((place + 1) % 50, clock + 1, steps + 1)

    problem = Problem.from_functions(
        (0, 0, 0),
        moves,
        lambda state: state[0] < 0,
        state_key=lambda state: state[:2],
        search_dominance=lambda state: (state[0], (state[1],)),
    )
    assert solve(problem, engine=engine).stats.expanded == 50


def count_up(hook):
    return Problem.from_functions(
        0, lambda n: [(1, n + 1)] * (n < 9), lambda n: n == 9, search_dominance=hook
    )


def test_no_other_strategy_or_call_uses_it():
    problem = count_up(lambda n: (0, ()))
    assert not solve(problem)
    for strategy in "bfs", "idastar":
        assert solve(problem, strategy=strategy).depth == 9
    assert census(problem).total == len(distances(problem)) == 10


def test_disk_names_the_hook(tmp_path):
    with pytest.raises(SearchError, match=r'with search_dominance\(\) gets.*strategy="bfs"'):
        solve(count_up(lambda n: (n, ())), engine=Disk(tmp_path))


BADLY_SHAPED = {
    "must give a pair": lambda n: n,
    "must be a tuple, even of one": lambda n: (n, n),
    "not NaN": lambda n: (n, (math.nan if n == 3 else 1.0,)),
    "group must be hashable": lambda n: ([n], (n,)),
    "as many measures": lambda n: (n // 2, (-n,) * n),
}


@pytest.mark.parametrize("fault", BADLY_SHAPED)
def test_a_badly_shaped_result_is_named(engine, fault):
    with pytest.raises(ProblemError, match=rf"search_dominance\(\) gave .*{fault}"):
        solve(count_up(BADLY_SHAPED[fault]), engine=engine)


@pytest.mark.parametrize("fault", BADLY_SHAPED)
def test_check_problem_finds_a_badly_shaped_result(fault):
    [finding] = check_problem(count_up(BADLY_SHAPED[fault]))
    assert finding.kind == "search_dominance"
    assert fault in finding.message


class Unhurried(Roads):
    def search_dominance(self, state):
        return state[0], (-state[1], state[2])


def test_check_problem_passes_every_kept_promise_and_finds_each_that_costs_a_solution():
    wrong = 0
    for seed in range(25):
        for most in 30, 10_000:
            assert check_problem(Roads(seed, towns=16), max_states=most) == []
        broken = Unhurried(seed, towns=16)
        if getattr(solve(broken, engine="python"), "cost", math.inf) != least_cost(broken):
            wrong += 1
            assert [finding.kind for finding in check_problem(broken)] == ["search_dominance"]
    assert wrong >= 3


def test_check_problem_finds_a_state_that_dominates_its_own_way_to_the_goal():
    waiting = Problem.from_functions(
        0,
        lambda clock: [("wait", clock + 1)] * (clock < 3),
        lambda clock: clock == 3,
        step_cost=lambda *_: 0,
        search_dominance=lambda clock: (clock == 3, (clock,)),
    )
    [finding] = check_problem(waiting)
    assert finding.kind == "search_dominance"
    assert "passing through" in finding.message
