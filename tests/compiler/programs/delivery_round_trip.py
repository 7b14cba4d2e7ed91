"""Find the shortest round trip from a depot through every delivery stop."""

import math
import random

from statesearch import Problem


class DeliveryProblem(Problem):
    # A state is (current stop, tuple of stops still to visit). Stop 0 is the depot.

    def __init__(self, locations):
        super().__init__()
        self.locations = locations

    def distance(self, a, b):
        x1, y1 = self.locations[a]
        x2, y2 = self.locations[b]
        return math.ceil(math.sqrt((x1 - x2) ** 2 + (y1 - y2) ** 2))

    def initial_state(self):
        return (0, tuple(range(1, len(self.locations))))

    def actions(self, state):
        current, unvisited = state
        if unvisited:
            return list(unvisited)
        elif current != 0:
            return [0]
        return []

    def result(self, state, action):
        unvisited = list(state[1])
        if action in unvisited:
            unvisited.remove(action)
        return (action, tuple(unvisited))

    def successors(self, state):
        for action in self.actions(state):
            yield action, self.result(state, action)

    def step_cost(self, state, action, next_state):
        return self.distance(state[0], next_state[0])

    def heuristic(self, state):
        # Admissible because we must at least reach the worst stop and then get home.
        current, unvisited = state
        best = self.distance(current, 0)
        for stop in unvisited:
            detour = self.distance(current, stop) + self.distance(stop, 0)
            if detour > best:
                best = detour
        return best

    def is_goal(self, state):
        return state == (0, ())


def make():
    rng = random.Random(42)
    locations = []
    for i in range(14):
        locations.append((rng.randint(0, 100), rng.randint(0, 100)))
    return DeliveryProblem(locations)


KIND = "solve"
EXPECTED = 412
