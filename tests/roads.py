"""Seeded random weighted graphs with a clock, and their least costs found another way."""

import math
import random
from collections import defaultdict

from statesearch import Problem


class Roads(Problem):
    """A state is (town, clock, tolls paid). A road has a cost, time, toll and deadline."""

    def __init__(self, seed, *ignored, towns=40, unit=1):
        rng = random.Random(seed)
        self.ignored, self.goal, self.purse = ignored, towns - 1, rng.randrange(2, 8)
        self.roads = [
            [
                (to, rng.randrange(10) * unit, rng.randrange(5), rng.randrange(2), close)
                for _ in range(rng.randrange(2, 5))
                for to in [min(max(town + rng.randrange(-3, 7), 0), towns - 1)]
                for close in [rng.randrange(towns // 3, towns)]
            ]
            for town in range(towns)
        ]
        # A share of the cost with no limits is admissible, and seldom consistent.
        left = [math.inf] * self.goal + [0]
        for _ in range(towns):
            for town, roads in enumerate(self.roads):
                left[town] = min(left[town], *(cost + left[to] for to, cost, *_ in roads))
        self.estimates = [-1 if x == math.inf else int(x * rng.random()) for x in left]

    def initial_state(self):
        return 0, 0, 0

    def successors(self, state):
        town, clock, paid = state
        for number, (to, _, time, toll, closes) in enumerate(self.roads[town]):
            if clock + time <= closes and paid + toll <= self.purse:
                yield number, (to, clock + time, paid + toll)

    def is_goal(self, state):
        return state[0] == self.goal

    def step_cost(self, state, number, after):
        return self.roads[state[0]][number][1]

    def heuristic(self, state):
        estimate = self.estimates[state[0]]
        return math.inf if estimate < 0 else estimate

    def search_dominance(self, state):
        return state[0], (state[1], state[2])

    def search_ignored_hooks(self):
        return self.ignored


def price(problem, state, action, after):
    return 1 if "step_cost" in problem.ignored else problem.step_cost(state, action, after)


def least_cost(problem):
    """By Bellman and Ford's method, over every state."""
    costs = defaultdict(lambda: math.inf, {problem.initial_state(): 0})
    changed = set(costs)
    while changed:
        states, changed = changed, set()
        for state in states:
            for action, after in problem.successors(state):
                if (cost := costs[state] + price(problem, state, action, after)) < costs[after]:
                    costs[after] = cost
                    changed.add(after)
    return min((cost for state, cost in costs.items() if problem.is_goal(state)), default=math.inf)


def assert_replays(problem, solution):
    states, cost = solution.states, 0
    assert states[0] == problem.initial_state()
    assert problem.is_goal(states[-1])
    for state, action, after in zip(states[:-1], solution.actions, states[1:], strict=True):
        assert (action, after) in list(problem.successors(state))
        cost += price(problem, state, action, after)
    assert (solution.cost, solution.depth) == (cost, len(states) - 1)
