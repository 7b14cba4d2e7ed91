"""Sums of floats that differ only by rounding tie, and a real difference still counts."""

import math
import pickle
import random
from fractions import Fraction

import pytest

from statesearch import Problem, Stopped, check_problem, distances, shortest_solutions, solve

ROOT_2 = math.sqrt(2)
ONE_WAY = "astar", "idastar", "anytime"


class Network(Problem):
    """An edge is (source, target, cost), and an action is its number. The start is node 0."""

    def __init__(self, edges, estimates=None):
        self.goal = max(target for _, target, _ in edges)
        self.costs = [cost for *_, cost in edges]
        self.estimates = estimates or [0] * (self.goal + 1)
        self.out, self.into = ([[] for _ in range(self.goal + 1)] for _ in range(2))
        for number, (source, target, _) in enumerate(edges):
            self.out[source].append((number, target))
            self.into[target].append((number, source))

    def initial_state(self):
        return 0

    def successors(self, node):
        return self.out[node]

    def predecessors(self, node):
        return self.into[node]

    def is_goal(self, node):
        return node == self.goal

    def goal_states(self):
        return [self.goal]

    def step_cost(self, node, number, target):
        return self.costs[number]

    def heuristic(self, node):
        return self.estimates[node]


class Field(Problem):
    """An open square with diagonal moves, and the exact octile heuristic."""

    def __init__(self, size, straight, slant):
        self.size, self.straight, self.slant = size, straight, slant
        self.goal = size - 1, size // 2

    def initial_state(self):
        return 0, 0

    def successors(self, cell):
        for dx in -1, 0, 1:
            for dy in -1, 0, 1:
                x, y = cell[0] + dx, cell[1] + dy
                if (dx or dy) and 0 <= x < self.size and 0 <= y < self.size:
                    yield dx * dy, (x, y)

    def is_goal(self, cell):
        return cell == self.goal

    def step_cost(self, cell, is_slant, after):
        return self.slant if is_slant else self.straight

    def heuristic(self, cell):
        a, b = abs(self.goal[0] - cell[0]), abs(self.goal[1] - cell[1])
        return (a + b) * self.straight + (self.slant - 2 * self.straight) * min(a, b)


def results(problem, engine, **options):
    strategies = (*ONE_WAY, "bidirectional") if engine == "python" else ONE_WAY
    return [solve(problem, strategy=x, engine=engine, **options) for x in strategies]


def line(first, moves, cost):
    return [(node, node + 1, cost) for node in range(first, first + moves)]


def random_network(rng, weights):
    """Edges with exact costs above 0, and each node's least cost to the last, by relaxation."""
    size = rng.randint(3, 14)
    pairs = [(n, n + 1) for n in range(size - 1)]
    pairs += [(a, min(max(a + rng.randint(-2, 3), 0), size - 1)) for a, _ in 3 * pairs]
    edges = [(a, b, rng.choice(weights)) for a, b in rng.sample(pairs, len(pairs))]
    left = [math.inf] * (size - 1) + [0]
    for _ in range(size):
        for a, b, cost in edges:
            left[a] = min(left[a], cost + left[b])
    return edges, left


def count_ways(edges, left, node=0):
    onward = [b for a, b, cost in edges if a == node and cost + left[b] == left[a]]
    return sum(count_ways(edges, left, b) for b in onward) if left[node] else 1


TENTHS = [Fraction(n, 10) for n in (1, 2, 3, 4, 7)]
KINDS = {
    "tenths": (TENTHS, float),
    "tiny": (TENTHS, lambda x: float(x) * 1e-15),
    "huge": (TENTHS, lambda x: float(x) * ROOT_2 * 1e20),
    "roots": ([1, 2, 3, 5], lambda x: math.sqrt(2 * x * x)),
    "near": ([*TENTHS[:3], *(x + Fraction(1, 10**12) for x in TENTHS[:3])], float),
    "whole": ([10**14 + n for n in range(3)], float),
    "mixed": ([*TENTHS[2:], Fraction(6, 10), 1], lambda x: int(x) if x % 1 == 0 else float(x)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_random_networks_agree_with_exact_arithmetic(kind):
    (weights, rounded), several = KINDS[kind], 0
    for seed in range(30):
        rng = random.Random(seed)
        edges, left = random_network(rng, weights)
        estimates = [rounded(x * (rng.random() < seed % 3 / 2)) for x in left]
        problem = Network([(a, b, rounded(cost)) for a, b, cost in edges], estimates)
        seen, most = [], rounded(left[0])
        for engine in "python", "compiled":
            found = results(problem, engine, max_cost=most, threads=1)
            ways = shortest_solutions(problem, engine=engine, max_cost=most)
            listed = list(ways)
            assert ways.count == len(listed) == count_ways(edges, left)
            for solution in *found, *listed:
                assert sum(edges[number][2] for number in solution.actions) == left[0]
            for stopped in results(problem, engine, max_cost=most * (1 - 1e-13)):
                assert stopped.reason == "max_cost"
                assert most * (1 - 1e-13) < stopped.lower_bound <= most * (1 + 1e-15)
            work = [(x.cost, x.stats.expanded, x.stats.states) for x in (*found[:3], ways)]
            seen.append(([x.actions for x in (*found[:3], *listed)], work))
        assert seen[0] == seen[1]
        several += ways.count > 1
    assert several > 1


@pytest.mark.parametrize("strategy", ONE_WAY)
@pytest.mark.parametrize("unit", [1.0, 0.1, 1e-15, 1e9])
def test_an_exact_heuristic_leads_straight_there(unit, strategy, engine):
    options = {"strategy": strategy, "engine": engine, "threads": 1, "max_states": 20_000}
    floats = solve(Field(300, unit, unit * ROOT_2), **options).unwrap()
    ints = solve(Field(300, 1000, 1414), **options)
    assert (floats.states, floats.stats.expanded) == (ints.states, ints.stats.expanded)


@pytest.mark.parametrize("strategy", ONE_WAY)
def test_so_does_a_heuristic_of_plain_sums(strategy, engine):
    """Two rails, with a move from each node to the next of both."""
    moves, edges, left = 2000, [], [0.0]
    for _ in range(moves):
        left += [left[-1] + 0.1] * 2
    for node in range(2 * moves):
        edges += [(node, min(node // 2 * 2 + 2 + rail, 2 * moves), 0.1) for rail in (0, 1)]
    whole = [(a, b, 1) for a, b, _ in edges], [round(10 * x) for x in left[::-1]]
    options = {"strategy": strategy, "engine": engine, "threads": 1, "max_states": 10**5}
    floats, ints = (solve(Network(*x), **options) for x in [(edges, left[::-1]), whole])
    assert floats.unwrap().stats.expanded <= 1.2 * ints.stats.expanded


@pytest.mark.parametrize("step", [0.1, ROOT_2])
@pytest.mark.parametrize(("share", "count"), [(1, 2), (1 + 1e-13, 1), (1 - 1e-13, 1)])
def test_a_long_path_against_one_move(step, share, count, engine):
    moves = 5000 if engine == "python" else 20_000
    problem = Network([*line(0, moves, step), (0, moves, moves * step * share)])
    ways = shortest_solutions(problem, engine=engine)
    assert (ways.count, ways.depth) == (count, moves if share > 1 else 1)
    assert count == 2 or solve(problem, engine=engine).depth == ways.depth


def test_max_cost_may_be_the_true_sum_or_the_plain_one(engine):
    for moves in 1000, 3000:  # The plain sum falls short, and then overshoots.
        estimates = [0.1 * n for n in range(moves, -1, -1)]
        problem = Network(line(0, moves, 0.1), estimates)
        plain = solve(problem, engine=engine).cost
        assert plain == distances(problem, engine=engine)[moves] != moves / 10
        for most in plain, moves / 10:
            assert [x.cost for x in results(problem, engine, max_cost=most)[:3]] == [plain] * 3
            assert shortest_solutions(problem, engine=engine, max_cost=most).cost == plain
            assert moves in distances(problem, engine=engine, max_cost=most)
        less = {"engine": engine, "max_cost": plain * (1 - 1e-11)}
        assert all(isinstance(x, Stopped) for x in results(problem, **less))
        assert isinstance(shortest_solutions(problem, **less), Stopped)
        assert moves not in distances(problem, **less)


@pytest.mark.parametrize("is_guided", [False, True])
def test_near_ties_do_not_add_up(is_guided, engine):
    """Beside each move lies one that is dearer by less than the rounding of the whole cost."""
    moves = 1000
    edges = [(n, n + 1, cost) for n in range(moves) for cost in (1 + 1e-12, 1.0)]
    problem = Network(edges, [float(moves - n) * is_guided for n in range(moves + 1)])
    assert shortest_solutions(problem, engine=engine).count == 1
    for strategy in ONE_WAY if is_guided else ["astar"]:
        assert solve(problem, strategy=strategy, engine=engine).cost == moves


@pytest.mark.parametrize("is_guided", [False, True])
def test_nor_do_they_along_detours(is_guided, engine):
    edges, estimates, forks = [], [], 500
    for n in range(0, 3 * forks, 3):
        edges += [(n, n + 1, 1 + 1e-12), (n, n + 2, 1.0), (n + 1, n + 3, 1.0), (n + 2, n + 3, 1.0)]
        estimates += [2.0 * (forks - n // 3) - done for done in (0, 1, 1)]
    problem = Network(edges, [*estimates, 0.0] if is_guided else None)
    assert shortest_solutions(problem, engine=engine).count == 1
    for strategy in ONE_WAY if is_guided else ["astar"]:
        found = solve(problem, strategy=strategy, engine=engine)
        assert sum(number % 4 == 0 for number in found.actions) <= 2


def test_a_gain_that_is_only_rounding_reopens_nothing(engine):
    def work(tenth):
        edges = [(0, 1, tenth(1)), (1, 3, tenth(2)), (0, 2, tenth(0)), (2, 3, tenth(3))]
        estimates = [tenth(0), tenth(0), tenth(50), *[tenth(0)] * 61]
        problem = Network([*edges, *line(3, 60, tenth(1))], estimates)
        return solve(problem, engine=engine).stats.expanded

    assert work(lambda n: n / 10) == work(int) == 63


def test_dominance_drops_a_state_whose_cost_ties(engine):
    class Rivals(Network):
        def search_dominance(self, node):
            return 2 if node == 3 else node, (node,)

    edges = [(0, 1, 0.1), (1, 2, 0.2), (0, 3, 0.3), (2, 4, 1.0), (3, 4, 1.0)]
    assert solve(Rivals(edges), engine=engine).stats.expanded == 3
    edges[2] = 0, 3, 0.3 - 1e-13
    assert solve(Rivals(edges), engine=engine).states == (0, 3, 4)


@pytest.mark.parametrize("large", [2**60, Fraction(10**30, 7)])
def test_ints_and_fractions_are_exact_at_any_size(large):
    problem = Network([(0, 2, large + 2), (0, 1, large), (1, 2, 1)])
    assert [x.cost for x in results(problem, "python")] == [large + 1] * 4
    assert shortest_solutions(problem).count == 1
    assert not any(results(problem, "python", max_cost=int(large)))


def test_only_a_real_overestimate_is_reported():
    def walk(share):
        return Network(line(0, 300, 0.1), [(30.0 - 0.1 * n) * share for n in range(300)] + [0])

    assert solve(walk(1)).depth == 300
    assert not check_problem(walk(1))
    assert check_problem(walk(1 + 1e-11))
    with pytest.warns(UserWarning, match="may not be the best"):
        solve(walk(1 + 1e-11))


def test_counted_ties_survive_a_pickle():
    ways = shortest_solutions(Network([*line(0, 3, 0.1), (0, 3, 0.3), (0, 3, 0.3 + 1e-13)]))
    for protocol in 0, pickle.HIGHEST_PROTOCOL:
        copy = pickle.loads(pickle.dumps(ways, protocol))
        assert [solution.actions for solution in copy] == [(0, 1, 2), (3,)]


@pytest.mark.parametrize("strategy", ["astar", "idastar"])
def test_a_fraction_as_max_cost_is_exact(strategy, engine):
    def line(cost):
        return Problem.from_functions(
            0, lambda n: [(0, n + 1)], lambda n: n == 4, step_cost=lambda *move: cost
        )

    thirds, most = line(Fraction(1, 3)), Fraction(4, 3)
    assert solve(thirds, strategy=strategy, max_cost=most).cost == most
    assert not solve(thirds, strategy=strategy, max_cost=most - Fraction(1, 10**20))
    for cost, reach in (1, Fraction(9, 2)), (0.1, Fraction(2, 5)):
        assert solve(line(cost), strategy=strategy, max_cost=reach, engine=engine)
        assert not solve(line(cost), strategy=strategy, max_cost=reach * 8 / 10, engine=engine)
