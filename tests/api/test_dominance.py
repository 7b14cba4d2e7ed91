"""search_dominance: what it drops, what it never changes, and what check_problem finds."""

import math
import random
from operator import le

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
from statesearch._engines.python import dominance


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


class NaiveFronts:
    """The definition: each label is compared with every other of its group."""

    def dominates(self, group, cost, measures, is_no_dearer):
        return any(
            is_no_dearer(its_cost, cost) and all(map(le, its_measures, measures))
            for its_cost, its_measures, _ in self.groups.get(group, {}).values()
        )

    def add(self, group, cost, measures, node, is_no_dearer):
        front = self.groups.setdefault(group, {})
        beaten = [
            front.pop(key)[2]
            for key, (its_cost, its_measures, _) in list(front.items())
            if is_no_dearer(cost, its_cost) and all(map(le, measures, its_measures))
        ]
        front[id(node)] = cost, measures, node
        return beaten

    def unlike(self, group, measures):
        return None


class Offers(Problem):
    """The start leads to some depots, and each of those to its share of the labels, in order.

    A label is a dead end, which is expanded unless it is dominated.
    """

    def __init__(self, labels, unit):
        self.groups = [group for group, _, _ in labels]
        self.measures = [measures for _, _, measures in labels]
        self.fares = [depot * unit for depot in range(1, 5)]
        self.share = len(labels) // len(self.fares)
        # Equal totals are made of different parts, so floats tie only within rounding.
        self.costs = [
            (cost + 4 - number // self.share) * unit for number, (_, cost, _) in enumerate(labels)
        ]

    def initial_state(self):
        return -5

    def successors(self, state):
        if state == -5:
            for depot in range(-4, 0):
                yield 0, depot
        elif state < 0:
            for number in range((state + 4) * self.share, (state + 5) * self.share):
                yield 0, number

    def step_cost(self, state, action, after):
        return self.fares[after + 4] if after < 0 else self.costs[after]

    def is_goal(self, state):
        return False

    def search_dominance(self, state):
        return (
            (state, self.measures[0]) if state < 0 else (self.groups[state], self.measures[state])
        )


SCALES = [
    float,
    lambda n: n - 40.5,
    lambda n: n + 2.0**50,
    lambda n: -(2.0 ** (-3 * n)),
    lambda n: -math.inf if n < 3 else math.inf if n > 90 else n / 7,
    lambda n: float(n // 30),
]
"""Each keeps the order of the numbers from 0 to 99."""
ARRIVALS = {
    "random": lambda label: 0,
    "cheapest first": lambda label: label[1],
    "dearest first": lambda label: -label[1],
    "by a measure": lambda label: label[2],
    "by a measure, reversed": lambda label: [-each for each in label[2]],
}


def random_labels(rng, count, arrival):
    """Most lie near a plane, so fronts grow large. A few lie well below it, and clear a part."""
    scales, noise, labels = rng.choices(SCALES, k=count), rng.choice([1, 3, 12]), []
    grain = rng.choice([1, 1, 5])
    for _ in range(400):
        numbers = [rng.randrange(100) for _ in range(count)]
        bargain = rng.randrange(40) if rng.random() < 0.03 else 0
        cost = (100 * count + 40 - sum(numbers) - bargain + rng.randrange(noise)) // grain
        measures = tuple(scale(number) for scale, number in zip(scales, numbers, strict=True))
        labels.append((int(rng.random() < 0.1), cost, measures))
    return sorted(labels, key=ARRIVALS[arrival])


def counts(problem, engine):
    stats = solve(problem, engine=engine).stats
    return stats.states, stats.expanded


@pytest.mark.parametrize("unit", [1, 0.1])
@pytest.mark.parametrize("count", [0, 1, 2, 4])
def test_large_fronts_drop_what_a_naive_front_drops(count, unit, monkeypatch):
    problems = [
        Offers(random_labels(random.Random(f"{seed}{arrival}"), count, arrival), unit)
        for arrival in ARRIVALS
        for seed in range(2)
    ]
    with monkeypatch.context() as patch:
        for name in "unlike", "dominates", "add":
            patch.setattr(dominance.ParetoFronts, name, getattr(NaiveFronts, name))
        expected = [counts(problem, "python") for problem in problems]
    assert any(expanded < states < 405 for states, expanded in expected)
    assert [counts(problem, "compiled") for problem in problems] == expected
    assert [counts(problem, "python") for problem in problems] == expected
    monkeypatch.setattr(dominance, "_LONGEST_LIST", 3)
    monkeypatch.setattr(dominance, "_LONGEST_STAIRCASE", 3)
    assert [counts(problem, "python") for problem in problems] == expected


def test_unlike_measures_are_found_in_a_large_front(engine):
    labels = [(0, 0, (float(n), float(-n))) for n in range(99)] + [(0, 0, (0.0,))]
    with pytest.raises(ProblemError, match=r"\(0\.0,\) for the state 99.*as many measures"):
        solve(Offers(labels, 1), engine=engine)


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
