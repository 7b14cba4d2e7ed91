"""A move that costs ``math.inf`` is as good as absent, in every call that uses costs."""

import math
import random
from decimal import Decimal

import numpy as np
import pytest

from statesearch import (
    Problem,
    ProblemError,
    Unsolvable,
    census,
    check_problem,
    distances,
    solve,
)

STRATEGIES = ["astar", "idastar", "bidirectional"]
INF = math.inf


class Roads(Problem):
    """A road is ``(start, end, cost)``, and an action is a road's number."""

    def __init__(self, roads, goal):
        self.roads, self.goal = roads, goal

    def initial_state(self):
        return 0

    def successors(self, town):
        return ((n, end) for n, (start, end, _) in enumerate(self.roads) if start == town)

    def predecessors(self, town):
        return ((n, start) for n, (start, end, _) in enumerate(self.roads) if end == town)

    def is_goal(self, town):
        return town == self.goal

    def goal_states(self):
        return [self.goal]

    def step_cost(self, town, road, other):
        return self.roads[road][2]


def least_costs(roads, source):
    """Bellman and Ford's way."""
    costs = {source: 0}
    for start, end, cost in roads * len(roads):
        if costs.get(start, INF) + cost < costs.get(end, INF):
            costs[end] = costs[start] + cost
    return costs


@pytest.mark.parametrize("costs", [(0, 1, 3), (1, 0.5, 2.25)], ids=["ints", "floats"])
def test_random_roads(engine, costs):
    solved = set()
    for seed in range(25):
        rng = random.Random(seed)
        prices = [*costs * 4, *[INF] * 10]
        rng.shuffle(prices)
        roads = [(rng.randrange(7), rng.randrange(7), price) for price in prices]
        problem, ahead = Roads(roads, 6), least_costs(roads, 0)
        behind = least_costs([(end, start, cost) for start, end, cost in roads], 6)
        for backward, expected in (False, ahead), (True, behind):
            table = distances(problem, backward, engine=engine)
            assert table.complete
            assert dict(table.items()) == expected
            assert {town: table.path(town).cost for town in range(7) if town in table} == expected
            assert 0.5 in costs or {type(cost) for cost in table.values()} == {int}
        for strategy in STRATEGIES if engine == "python" else ["astar"]:
            for most in None, 100:
                result = solve(problem, engine=engine, strategy=strategy, max_cost=most)
                if 6 in ahead:
                    assert result.cost == sum(roads[n][2] for n in result.actions) == ahead[6]
                    assert 0.5 in costs or type(result.cost) is int
                else:
                    assert isinstance(result, Unsolvable)
        solved.add(6 in ahead)
    assert solved == {False, True}


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("closed", [INF, np.float64(INF), np.float32(INF), Decimal("Infinity")])
def test_every_infinity_closes_a_move(strategy, closed):
    roads = [(0, 1, closed), (0, 1, 10**400), (1, 2, closed)]
    assert solve(Roads(roads, 1), strategy=strategy).actions == (1,)
    assert isinstance(solve(Roads(roads, 2), strategy=strategy), Unsolvable)
    assert check_problem(Roads(roads, 2)) == []


@pytest.mark.parametrize("cost", [-INF, Decimal("-Infinity"), Decimal("sNaN"), Decimal(1)])
def test_what_is_no_cost(cost):
    with pytest.raises(ProblemError, match="A cost must be an int or a float"):
        solve(Roads([(0, 1, cost)], 1))


def test_a_move_may_be_closed_one_way():
    problem = Problem.from_functions(
        0,
        lambda n: [(step, (n + step) % 5) for step in (-1, 1)],
        lambda n: n == 4,
        step_cost=lambda n, step, _: 1 if step > 0 else INF,
        goal_states=lambda: [4],
        is_reversible=lambda: True,
    )
    assert solve(problem, strategy="bidirectional").states == (0, 1, 2, 3, 4)
    assert dict(distances(problem, backward=True).items()) == {n: 4 - n for n in range(5)}
    assert check_problem(problem) == []
    assert census(problem).sizes == (1, 2, 2)


def test_closed_moves_among_more_than_fit_at_once_and_before_longer_states(engine):
    def moves(trail):
        if len(trail) < 3:
            for n in range(1 if len(trail) > 1 else 150_000):
                yield n, (*trail, n)

    problem = Problem.from_functions(
        (0,), moves, bool, step_cost=lambda trail, n, _: INF if len(trail) == 1 and n % 2 < 1 else 2
    )
    table = distances(problem, engine=engine, max_cost=2)
    assert len(table) == 75_001
    assert (table[0, 149_999], table.get((0, 149_998))) == (2, None)


def test_check_problem_stays_on_the_open_side():
    estimates = [2, 1, 0]
    problem = Problem.from_functions(
        0,
        lambda n: [(step, n + step) for step in (1, 2)],
        lambda n: n == 2,
        step_cost=lambda n, step, to: 1 if step == 1 and to < 3 else INF,
        heuristic=estimates.__getitem__,
    )
    assert check_problem(problem) == []
    estimates[0] = 3
    assert [finding.kind for finding in check_problem(problem)] == ["heuristic"]
