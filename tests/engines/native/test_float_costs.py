"""With floats for costs or estimates, the compiled engine does just what Python's does."""

import math
import random

import pytest

from statesearch import CompileError, Problem, ProblemError, Stopped, distances, solve

SIZE = 12
COSTS = {
    "floats": [0.1, 0.2, 0.3, math.sqrt(2)],
    "ints": [1, 2, 3],
    "both": [0, 0.0, 1, 1.0, 0.1, 2, math.inf],
}


class Terrain(Problem):
    def __init__(self, costs, seed=0, slope=0.0):
        rng = random.Random(seed)
        self.costs, self.slope = [rng.choice(costs) for _ in range(SIZE * SIZE)], slope

    def initial_state(self):
        return 0, 0

    def successors(self, cell):
        for dx, dy in (0, 1), (1, 0), (0, -1), (-1, 0):
            if 0 <= cell[0] + dx < SIZE and 0 <= cell[1] + dy < SIZE:
                yield (dx, dy), (cell[0] + dx, cell[1] + dy)

    def is_goal(self, cell):
        return cell == (SIZE - 1, SIZE - 1)

    def goal_states(self):
        return [(SIZE - 1, SIZE - 1)]

    def predecessors(self, cell):
        return (((-dx, -dy), other) for (dx, dy), other in self.successors(cell))

    def step_cost(self, cell, move, other):
        return self.costs[other[0] * SIZE + other[1]]

    def heuristic(self, cell):
        return self.slope * math.dist(cell, (SIZE - 1, SIZE - 1))


class Informed(Terrain):
    def __init__(self, costs, engine):
        super().__init__(costs)
        self.left = distances(Terrain(costs), backward=True, engine=engine)

    def heuristic(self, cell):
        return self.left[cell]


def summary(problem, engine, **limits):
    result = solve(problem, engine=engine, **limits)
    found = (result.states, result.cost) if result else (None, math.inf)
    if isinstance(result, Stopped):
        found = result.reason, result.lower_bound
    return found, result.stats.expanded, result.stats.states


@pytest.mark.filterwarnings("ignore:heuristic")  # One that is too high has states opened again.
@pytest.mark.parametrize("kind", COSTS)
def test_the_same_states_are_taken_in_the_same_order(kind):
    for seed, slope in enumerate([0.0, 0.1, 0.1, 1.0, 1.0, 3.0, -1.0]):
        problem = Terrain(COSTS[kind], seed, slope)
        assert repr(summary(problem, "compiled")) == repr(summary(problem, "python"))
        (_, cost), *_ = summary(problem, "python")
        for most in 0, 0.6, 3, cost * (1 - 1e-12), cost:
            found, expected = (summary(problem, x, max_cost=most) for x in ("compiled", "python"))
            assert found == expected


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("most", [None, 0.6, 2])
def test_distances_keep_their_bits_and_their_classes(backward, most):
    problem = Terrain(COSTS["both"])
    found, expected = (
        distances(problem, backward, max_cost=most, engine=x) for x in ("compiled", "python")
    )
    assert repr(sorted(found.items())) == repr(sorted(expected.items()))
    assert repr([found[cell] for cell in expected]) == repr(list(expected.values()))


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_heuristic_reads_distances(engine):
    problem = Informed(COSTS["both"], engine)
    assert summary(problem, "compiled") == summary(problem, "python")


def test_costs_that_cannot_be_used():
    with pytest.raises(ProblemError, match="negative"):
        solve(Terrain([0.5, -0.5]), engine="compiled")
    with pytest.raises(CompileError, match="53 bits"):
        solve(Terrain([2**52 + 1], slope=1.0), engine="compiled")
