"""strategy="anytime": its proofs, and what it hands back when it is stopped."""

import _thread
import math
import pickle
import random

import pytest
from roads import Roads, assert_replays, least_cost

from statesearch import Disk, NoSolutionError, Problem, SearchError, Stopped, Unsolvable, solve

KINDS = {
    "every hook": {},
    "floats": {"unit": 0.1},
    "no dominance": {"ignored": ["search_dominance"]},
    "no hook": {"ignored": ["search_dominance", "heuristic", "step_cost"]},
}


def some_roads(seeds, ignored=(), **options):
    return [Roads(seed, *ignored, **options) for seed in range(seeds)]


@pytest.mark.parametrize("kind", KINDS)
def test_with_no_limit_it_proves_the_least_cost_alike_on_every_engine(kind):
    outcomes = set()
    for problem in some_roads(30, **KINDS[kind]):
        least, result = least_cost(problem), solve(problem, strategy="anytime", engine="python")
        outcomes.add(type(result))
        if result:
            assert result.cost == result.stats.best_cost == pytest.approx(least)
            assert_replays(problem, result)
        else:
            assert isinstance(result, Unsolvable)
            assert least == math.inf
            assert result.stats.states == solve(problem, engine="python").stats.states
        for threads in 1, 3:
            compiled = solve(problem, strategy="anytime", engine="compiled", threads=threads)
            assert type(compiled) is type(result)
            if not result:
                assert compiled.stats.states == result.stats.states
            else:
                assert (compiled.states, compiled.cost) == (result.states, result.cost)
                assert threads > 1 or compiled.stats.expanded == result.stats.expanded
    assert len(outcomes) == 2


@pytest.mark.parametrize("kind", KINDS)
def test_with_any_limit_the_least_cost_lies_between_the_bound_and_the_best(engine, kind):
    rng, unproved = random.Random(1), 0
    for problem in some_roads(20, **KINDS[kind]):
        least = least_cost(problem)
        total = solve(problem, strategy="anytime", engine=engine).stats.states
        limits = [
            {"max_states": int(total * share)} for share in (0.02, rng.random(), 0.7, 0.9, 0.99)
        ]
        for limit in [*limits, {"max_cost": rng.randrange(40)}, {"timeout": 0}]:
            result = solve(problem, strategy="anytime", engine=engine, **limit)
            assert result.stats.states <= limit.get("max_states", math.inf)
            if not isinstance(result, Stopped):
                assert getattr(result, "cost", math.inf) == pytest.approx(least)
                continue
            assert [result.reason] == list(limit)
            assert result.lower_bound <= least + 1e-9
            assert result.stats.best_cost == (result.best and result.best.cost)
            if result.best:
                unproved += 1
                assert result.lower_bound <= result.best.cost >= least - 1e-9
                assert_replays(problem, result.best)
    assert unproved >= 5


class Errands(Problem):
    """Call at every place once. With no heuristic a proof is out of reach, and a route is easy."""

    ignored = ()

    def __init__(self, places=40):
        rng = random.Random(places)
        self.costs = [[rng.randrange(50, 99) for _ in range(places)] for _ in range(places)]

    def initial_state(self):
        return 1, 0

    def successors(self, state):
        for to in range(len(self.costs)):
            if not state[0] >> to & 1:
                yield to, (state[0] | 1 << to, to)

    def is_goal(self, state):
        return state[0] == (1 << len(self.costs)) - 1

    def step_cost(self, state, to, after):
        return self.costs[state[1]][to]


@pytest.mark.parametrize("limit", [{"timeout": 0.3}, {"max_memory": 2**23}, {"max_states": 9000}])
def test_the_best_solution_survives_each_limit(engine, limit):
    result = solve(Errands(), strategy="anytime", engine=engine, **limit)
    assert [result.reason] == list(limit)
    assert 0 < result.lower_bound < result.best.cost
    assert_replays(Errands(), result.best)
    assert pickle.loads(pickle.dumps(result)) == result
    with pytest.raises(NoSolutionError, match=f"best is a solution of cost {result.best.cost}"):
        result.unwrap()


def test_threads_side_by_side_give_the_solution_that_one_does():
    results = [
        solve(Errands(11), strategy="anytime", engine=engine, threads=threads)
        for engine, threads in [("python", 1), ("compiled", 1), ("compiled", 2)]
    ]
    assert len({result.states for result in results}) == 1
    assert results[0].cost == least_cost(Errands(11))


def test_the_gap_only_closes_and_ctrl_c_hands_it_back(engine):
    assert_ctrl_c_hands_back(engine, lambda reports: len(reports) >= 3 and reports[-1].best_cost)


def test_the_best_solution_survives_the_move_to_machine_code():
    solve(Errands(), strategy="anytime", engine="compiled", max_states=1)
    assert_ctrl_c_hands_back("auto", lambda reports: reports[-1].engine == "compiled")


def test_ctrl_c_before_the_search_begins_hands_back_nothing(monkeypatch):
    def press(*_):
        raise KeyboardInterrupt

    class Unprepared(Errands):
        search_prepare = press

    monkeypatch.setattr("statesearch._engines.native.NativeAnytime.compile", press)
    for problem, engine in (Unprepared(), "python"), (Errands(), "compiled"):
        with pytest.raises(KeyboardInterrupt) as caught:
            solve(problem, strategy="anytime", engine=engine)
        assert (caught.value.best, caught.value.lower_bound) == (None, 0)


def assert_ctrl_c_hands_back(engine, is_enough):
    reports, pressed = [], []

    def watch(stats):
        reports.append(stats)
        if is_enough(reports) and not pressed:
            pressed.append(_thread.interrupt_main())

    with pytest.raises(KeyboardInterrupt) as caught:
        solve(Errands(), strategy="anytime", engine=engine, progress=watch, timeout=30)
    bounds, costs = [x.depth for x in reports], [x.best_cost or math.inf for x in reports]
    assert bounds == sorted(bounds)
    assert costs == sorted(costs, reverse=True)
    best = caught.value.best
    assert 0 < bounds[-1] <= caught.value.lower_bound < best.cost <= costs[-1]
    assert f"cost {best.cost}" in caught.value.__notes__[-1]
    assert_replays(Errands(), best)


def test_the_bar_shows_the_gap(capsys):
    result = solve(Errands(), strategy="anytime", engine="python", max_states=9000, progress=True)
    assert f"cost {result.lower_bound} to {result.best.cost}" in capsys.readouterr().err


def trail_moves(trail):
    """The first move leads to a dear goal at once. The others make ever longer states."""
    if trail == ():
        yield 0, (0,)
    if trail != (0,):
        yield from ((step, (*trail, step)) for step in (1, 2))


def test_the_best_solution_survives_repacking_for_longer_states(engine):
    problem = Problem.from_functions(
        (),
        trail_moves,
        lambda trail: trail == (0,),
        step_cost=lambda trail, step, after: step or 1000,
    )
    for most in 5, 40, 300, 3000:
        result = solve(problem, strategy="anytime", engine=engine, max_states=most)
        assert (result.best.actions, result.best.cost) == ((0,), 1000)


def test_a_beam_that_runs_off_in_an_endless_space_does_not_hold_up_the_proof():
    line = Problem.from_functions(0, lambda n: [(1, n + 1), (-1, n - 1)], lambda n: n == -700)
    assert solve(line, strategy="anytime", engine="python").depth == 700


def test_a_solution_that_meets_the_estimate_is_proved_at_once():
    def moves(cell):
        return [("right", (cell[0] + 1, cell[1])), ("down", (cell[0], cell[1] + 1))]

    field = Problem.from_functions(
        (0, 0), moves, lambda cell: cell == (9, 0), heuristic=lambda cell: 9 * (cell == (0, 0))
    )
    result = solve(field, strategy="anytime", engine="python")
    assert result.depth == 9
    assert result.stats.expanded < solve(field).stats.expanded


def test_other_strategies_have_no_best():
    result = solve(Errands(), engine="python", max_states=500)
    assert result.best is None
    assert result.stats.best_cost is None


def test_disk_refuses_it(tmp_path):
    with pytest.raises(SearchError, match='strategy="anytime" needs'):
        solve(Errands(), strategy="anytime", engine=Disk(tmp_path))
