"""0/1 knapsack, 100 strongly correlated items. The library only minimises, so a move pays for the value left out.

EXPECTED = total value - best value. The best value is from the textbook table (`by_table`), and
DIDPPy and OR-Tools agree.
"""

import random

from statesearch import Problem


class Knapsack(Problem[tuple[int, int], str]):
    def __init__(self, n=100, seed=1):
        rng = random.Random(seed)
        weights = sorted(rng.randint(1, 1000) for _ in range(n))  # so best ratio first
        self.items = [(weight, weight + 100) for weight in weights]
        self.capacity = sum(weights) // 2
        self.value_from = [sum(value for _, value in self.items[i:]) for i in range(n + 1)]

    def initial_state(self):
        return 0, self.capacity

    def successors(self, state):
        i, room = state
        if i < len(self.items):
            if self.items[i][0] <= room:
                yield "take", (i + 1, room - self.items[i][0])
            yield "skip", (i + 1, room)

    def step_cost(self, state, action, after):
        return self.items[state[0]][1] if action == "skip" else 0

    def heuristic(self, state):
        i, room = state
        if i == len(self.items):
            return 0
        weight, value = self.items[i]
        return max(0, self.value_from[i] - room * value // weight)

    def search_dominance(self, state):
        return state[0], (-state[1],)

    def is_goal(self, state):
        return state[0] == len(self.items)

    def by_table(self):
        best = [0] * (self.capacity + 1)
        for weight, value in self.items:
            best[weight:] = map(max, best[weight:], [x + value for x in best[:-weight]])
        return best[-1]


def make():
    return Knapsack()


KIND = "solve"
EXPECTED = 30000
