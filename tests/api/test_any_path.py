"""Greedy, depth-first and weighted search: any solution, and no claim that is not proved."""

import math
import random
from collections import Counter

import networkx as nx
import pytest
from random_graphs import KINDS, assert_replays

from statesearch import Disk, Problem, ProblemError, SearchError, Stopped, Unsolvable, solve

WAYS = [{"strategy": "dfs"}, {"strategy": "greedy"}, {"weight": 1.5}, {"weight": 4}]


def guided(kind):
    class Guided(kind):
        def heuristic(self, state):
            return self.estimates[state[0]]

    return Guided


GUIDED = [guided(kind) for kind in KINDS]


def with_estimates(kind, seed, *, may_be_high):
    """A problem, and its least cost in whole units. Its estimates are not consistent."""
    problem, rng = kind(seed), random.Random(seed)
    graph = problem.reference()
    goals = [node for node in graph if problem.is_end[node]]
    left = nx.multi_source_dijkstra_path_length(graph.reverse(), goals) if goals else {}
    problem.estimates = [
        rng.randint(0, 9 if may_be_high else left.get(node, 9)) * problem.unit
        for node in range(len(problem.is_end))
    ]
    return problem, min((left.get(node, math.inf) for node, _ in problem.starts))


@pytest.mark.parametrize("way", WAYS, ids=str)
@pytest.mark.parametrize("kind", GUIDED, ids=[kind.__name__ for kind in KINDS])
def test_random_graphs_within_random_limits(kind, way):
    outcomes = Counter()
    for seed in range(120):
        problem, least = with_estimates(kind, seed, may_be_high="strategy" in way)
        reach, options = math.inf, {"starts": problem.starts, **way}
        if seed % 3 == 1:
            reach = random.Random(seed).randint(0, 3)
            name = "max_depth" if kind in GUIDED[:2] else "max_cost"
            options[name] = reach * problem.unit
        elif seed % 10 == 2:
            options["max_states"] = 2
        result, other = (solve(problem, engine=x, **options) for x in ("python", "compiled"))
        outcomes[type(result).__name__] += 1
        assert type(other) is type(result)
        assert other.stats.states == result.stats.states
        if isinstance(result, Unsolvable):
            assert least == math.inf
        elif isinstance(result, Stopped):
            assert result.reason == "max_states" or least > reach
            assert result.lower_bound == other.lower_bound <= least * problem.unit + 1e-12
        else:
            assert_replays(problem, result)
            assert (other.actions, other.is_best) == (result.actions, result.is_best)
            units = round(result.cost / problem.unit)
            assert units <= min(reach, way.get("weight", math.inf) * least if least else math.inf)
            assert units == least or not result.is_best
            assert units == least or least or "weight" not in way
    assert min(outcomes[name] for name in ("Solution", "Unsolvable", "Stopped")) > 2


def by_recursion(problem):
    def visit(state):
        if state[0] in seen:
            return None
        seen.add(state[0])
        if problem.is_goal(state):
            return [state[0]]
        rest = next(filter(None, (visit(child) for _, child in problem.successors(state))), None)
        return rest and [state[0], *rest]

    seen = set()
    return next(filter(None, map(visit, problem.starts)), None)


@pytest.mark.parametrize("kind", KINDS[:2])
def test_depth_first_is_the_recursion_that_people_write(kind, engine):
    for seed in range(300):
        problem = kind(seed)
        result = solve(problem, starts=problem.starts, strategy="dfs", engine=engine)
        assert ([node for node, _ in result.states] if result else None) == by_recursion(problem)


def branches(n):
    return [("left", 2 * n), ("right", 2 * n + 1)]


def test_a_limit_on_depth_lets_it_leave_an_endless_branch(engine):
    problem = Problem.from_functions(1, branches, lambda n: n == 13)
    result = solve(problem, strategy="dfs", max_depth=5, engine=engine)
    assert (result.actions, result.is_best) == (("right", "left", "right"), False)
    stopped = solve(problem, strategy="dfs", max_depth=2, engine=engine)
    assert (stopped.reason, stopped.lower_bound) == ("max_depth", 3)


def test_what_a_weight_proves(engine):
    def line(share):
        return Problem.from_functions(
            0, lambda n: [("on", n + 1)], lambda n: n == 8, heuristic=lambda n: (8 - n) // share
        )

    assert solve(line(1), weight=3, engine=engine).is_best
    assert not solve(line(2), weight=3, engine=engine).is_best
    assert solve(line(2), weight=1, engine=engine).is_best


def test_a_solution_that_shows_the_heuristic_too_high_claims_nothing():
    problem = Problem.from_functions(
        1, branches, lambda n: n == 2, heuristic=lambda n: 5 * (n == 1)
    )
    with pytest.warns(UserWarning, match="may not be the best"):
        assert not solve(problem).is_best


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"strategy": "greedy"}, ProblemError, r"needs heuristic\(\)"),
        *(({"weight": x}, ValueError, "1 or more") for x in (0.5, math.inf, math.nan, True, "2")),
        ({"weight": 2, "strategy": "idastar"}, ValueError, r"weight is for A\*"),
        ({"strategy": "dfs", "engine": Disk("unused")}, SearchError, 'strategy="dfs" needs'),
    ],
)
def test_arguments_that_make_no_sense(options, error, message):
    with pytest.raises(error, match=message):
        solve(Problem.from_functions(1, branches, lambda n: n == 2), **options)
