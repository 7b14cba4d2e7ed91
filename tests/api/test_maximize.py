"""``maximize=True``: the greatest reward, or the cycle that leaves none the greatest."""

import ast
import math
import pickle
import random
import re
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest
from random_graphs import Plain, assert_replays

from statesearch import (
    Disk,
    Problem,
    ProblemError,
    SearchError,
    Stopped,
    Unsolvable,
    check_problem,
    solve,
)

SHUT = 99


class Rewarded(Plain):
    """Half of the graphs have no cycle. ``left`` is what can be gained from each node."""

    def __init__(self, seed):
        super().__init__(seed)
        rng = random.Random(seed)
        if seed % 2:
            self.edges = [(min(a, b), max(a, b)) for a, b in self.edges if a != b] or [(99, 99)]
        self.gains = rng.choices([SHUT, -7, -3, -2, -1, 0, 1, 2, 3], k=len(self.edges))
        self.left = by_bellman_and_ford(self)
        self.bounds = [x + rng.randrange(4) if x > -math.inf else 5 for x in self.left]

    def step_cost(self, state, action, next_state):
        return -math.inf if self.gains[action] == SHUT else self.gains[action]


class Bounded(Rewarded):
    def heuristic(self, state):
        return self.bounds[state[0]]


class KeyedTenths(Rewarded):
    """Some of its cycles gain nothing but rounding."""

    tags, unit = 3, 0.1

    def state_key(self, state):
        return state[0]

    def step_cost(self, state, action, next_state):
        return -math.inf if self.gains[action] == SHUT else self.gains[action] / 10


def by_bellman_and_ford(problem):
    left = [0 if is_end else -math.inf for is_end in problem.is_end]
    for turn in range(2 * len(left) + 2):
        for (source, target), gain in zip(problem.edges, problem.gains, strict=True):
            if gain != SHUT and source < len(left) and gain + left[target] > left[source]:
                left[source] = gain + left[target] if turn <= len(left) else math.inf
    return left


def assert_shows_a_cycle_that_gains(problem, message):
    chain = re.search(r"the cycle (.*), which gains", message)[1]
    nodes = [ast.literal_eval(each)[0] for each in chain.split(" -> ")]
    moves = [
        (edge, gain)
        for edge, gain in zip(problem.edges, problem.gains, strict=True)
        if gain != SHUT
    ]
    assert sum(max(gain for edge, gain in moves if edge == x) for x in pairwise(nodes)) > 0
    assert nodes[0] == nodes[-1]
    assert problem.left[nodes[0]] == math.inf


@pytest.mark.parametrize("strategy", ["astar", "anytime"])
@pytest.mark.parametrize("kind", [Rewarded, Bounded, KeyedTenths])
def test_random_graphs_agree_with_bellman_and_ford(kind, strategy):
    outcomes = Counter()
    for seed in range(250):
        problem = kind(seed)
        most, results = max(problem.left[node] for node, _ in problem.starts), []
        options = {"starts": problem.starts, "strategy": strategy, "maximize": True}
        if seed % 7 == 0 and most < math.inf:
            options["max_states"] = 1 + seed % 5
        for engine in "python", "compiled":
            if most < math.inf:
                results.append(solve(problem, engine=engine, **options))
                continue
            with pytest.raises(SearchError, match="No solution gains most") as caught:
                solve(problem, engine=engine, **options)
            assert_shows_a_cycle_that_gains(problem, str(caught.value))
            outcomes["cycle"] += 1
        for result in results:
            outcomes[type(result).__name__] += 1
            assert type(result) is type(results[0])
            if isinstance(result, Unsolvable):
                assert most == -math.inf
            elif isinstance(result, Stopped):
                assert result.upper_bound == results[0].upper_bound >= most * problem.unit
                assert result.best is None or not result.best.is_best
            else:
                assert_replays(problem, result)
                assert result.cost == pytest.approx(most * problem.unit, abs=1e-12)
                assert (result.actions, result.is_best) == (results[0].actions, True)
    assert min(outcomes[name] for name in ("Solution", "Unsolvable", "Stopped", "cycle")) > 4


def graph(edges, goals, **hooks):
    """From 0, by ``(source, target, reward)``."""

    def moves(n):
        return [(reward, target) for source, target, reward in edges if source == n]

    return Problem.from_functions(
        0, moves, lambda n: n in goals, step_cost=lambda n, reward, to: reward, **hooks
    )


@pytest.mark.parametrize("ring", [(0.1, 0.2, -0.3), (1e6 + 0.1, -1e6, -0.1), (0.7,) * 10 + (-7.0,)])
def test_a_cycle_that_gains_only_rounding_is_none(ring, engine):
    edges = [(n, (n + 1) % len(ring), reward) for n, reward in enumerate(ring)]
    result = solve(graph([*edges, (0, 50, 0.0)], [50]), maximize=True, engine=engine)
    assert (result.states, result.cost) == ((0, 50), 0)


def test_a_cycle_that_gains_very_little_still_gains(engine):
    problem = graph([(0, 1, 0.3 + 1e-13), (1, 0, -0.3)], [1])
    with pytest.raises(SearchError, match=r"the cycle [01] -> [01] -> [01], which gains"):
        solve(problem, maximize=True, engine=engine)


@pytest.mark.parametrize("bound", [100, math.inf])
def test_many_cycles_that_gain_and_lead_to_no_goal(bound, engine):
    def moves(n):
        return [(0, to) for to in range(-1, 300) if to] if n == 0 else [(1, n)] * (n > 0)

    problem = Problem.from_functions(
        0, moves, lambda n: n < 0, step_cost=lambda n, gain, to: gain, heuristic=lambda n: bound
    )
    assert solve(problem, maximize=True, engine=engine, max_states=1000).states == (0, -1)


def test_with_no_rewards_it_is_the_longest_path_and_takes_each_move_twice(engine):
    problem = Problem.from_functions(
        0, lambda n: [(x, n + x) for x in (2, 1) if n + x <= 20_000], lambda n: n == 20_000
    )
    result = solve(problem, maximize=True, engine=engine)
    assert (result.cost, result.depth, result.stats.expanded) == (20_000, 20_000, 20_001)


@pytest.mark.parametrize("reward", [2**60 + 1, 2**80, Fraction(1, 3), 1e300, 1e-200])
@pytest.mark.parametrize("hooks", [{}, {"heuristic": lambda n: math.inf}])
def test_rewards_of_any_size_are_exact(reward, hooks):
    problem = graph([(0, 1, reward), (0, 2, reward), (1, 2, reward)], [2], **hooks)
    assert solve(problem, maximize=True).cost == 2 * reward


class Knapsack(Problem):
    def __init__(self, seed):
        rng = random.Random(seed)
        self.items = [(rng.randint(1, 60), rng.randint(-5, 90)) for _ in range(25)]

    def initial_state(self):
        return 0, 300

    def successors(self, state):
        place, room = state
        if place < len(self.items):
            if self.items[place][0] <= room:
                yield self.items[place][1], (place + 1, room - self.items[place][0])
            yield 0, (place + 1, room)

    def step_cost(self, state, value, after):
        return value

    def is_goal(self, state):
        return True

    def search_dominance(self, state):
        return state[0], (-state[1],)

    def by_table(self):
        best = [0] * 301
        for weight, value in self.items:
            best[weight:] = map(max, best[weight:], [x + value for x in best[:-weight]])
        return best[-1]


class BoundedKnapsack(Knapsack):
    def heuristic(self, state):
        return sum(max(value, 0) for _, value in self.items[state[0] :])


@pytest.mark.parametrize("strategy", ["auto", "anytime"])
@pytest.mark.parametrize("kind", [Knapsack, BoundedKnapsack])
def test_knapsacks_agree_with_their_tables(kind, strategy, engine):
    for problem in map(kind, range(4)):
        options = {"maximize": True, "strategy": strategy, "engine": engine}
        assert solve(problem, **options).cost == problem.by_table()
        stopped = pickle.loads(pickle.dumps(solve(problem, max_states=300, **options)))
        assert stopped.best.cost == stopped.stats.best_cost <= problem.by_table()
        assert stopped.upper_bound >= problem.by_table()
        assert (stopped.lower_bound, stopped.best.is_best) == (-math.inf, False)


def test_ctrl_c_hands_back_the_best_and_the_bound(engine):
    def interrupt(stats):
        if stats.best_cost:
            raise KeyboardInterrupt

    endless = Problem.from_functions(
        0, lambda n: [(1, n + 1)], lambda n: n < 9, heuristic=lambda n: 10**12 - n
    )
    with pytest.raises(KeyboardInterrupt) as caught:
        solve(endless, maximize=True, progress=interrupt, engine=engine)
    assert (caught.value.best.cost, caught.value.upper_bound) == (8, 10**12)


def test_a_bound_that_is_too_low_is_found():
    problem = graph([(0, 1, 5), (1, 2, 5)], [2], heuristic=lambda n: 7 - n)
    with pytest.warns(UserWarning, match="gives 7 for 0, from which 10 can still be gained"):
        assert not solve(problem, maximize=True).is_best
    [finding] = check_problem(problem, maximize=True)
    assert (finding.kind, finding.state) == ("heuristic", 0)


def test_check_problem_agrees_on_which_bounds_hold():
    outcomes = Counter()
    for seed in range(200):
        problem = Bounded(seed)
        assert check_problem(problem, maximize=True) == [] or math.inf in problem.left
        if math.isfinite(problem.left[0]):
            problem.bounds[0] = problem.left[0] - 1
            outcomes.update(each.kind for each in check_problem(problem, maximize=True))
            outcomes["lowered"] += 1
    assert outcomes["heuristic"] == outcomes["lowered"] > 20


def test_check_problem_tests_dominance_by_rewards():
    class Backward(Knapsack):
        def search_dominance(self, state):
            return state[0], (state[1],)

    assert check_problem(BoundedKnapsack(0), maximize=True) == []
    assert [x.kind for x in check_problem(Backward(0), maximize=True)] == ["search_dominance"]


@pytest.mark.parametrize("hooks", [{}, {"heuristic": lambda n: 9}])
@pytest.mark.parametrize("reward", [math.inf, math.nan, "1", None])
def test_a_reward_that_is_none(reward, hooks):
    with pytest.raises(ProblemError, match=r"-math\.inf closes a move"):
        solve(graph([(0, 1, reward)], [1], **hooks), maximize=True)


def test_a_negative_cost_points_to_it(engine):
    with pytest.raises(ProblemError, match="maximize=True"):
        solve(graph([(0, 1, -1)], [1]), engine=engine)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_cost": 5}, "max_cost does not go"),
        ({"max_depth": 5}, "max_depth does not go"),
        ({"weight": 2}, "weight does not go"),
        ({"strategy": "idastar"}, 'and not "idastar"'),
        ({"engine": Disk("unused")}, "maximize=True needs"),
    ],
)
def test_arguments_that_do_not_go_with_it(options, message):
    with pytest.raises(ValueError, match=message):
        solve(graph([], []), maximize=True, **options)
