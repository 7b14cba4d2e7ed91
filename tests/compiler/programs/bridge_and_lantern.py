"""Get a group of hikers over a bridge at night, two at a time, with one lantern."""

import itertools

from statesearch import Problem

# minutes each hiker needs
TIMES = {
    "Ada": 1,
    "Bo": 3,
    "Cy": 4,
    "Dee": 6,
    "Eli": 9,
    "Fay": 11,
    "Gus": 14,
    "Hal": 15,
    "Ivy": 19,
    "Jo": 22,
    "Kit": 27,
}


class State:
    def __init__(self, left, right, lantern):
        self.left = left
        self.right = right
        self.lantern = lantern

    def __eq__(self, other):
        return self.left == other.left and self.lantern == other.lantern

    def __hash__(self):
        return hash((frozenset(self.left), self.lantern))

    def __repr__(self):
        return "State(%s, %s, %s)" % (sorted(self.left), sorted(self.right), self.lantern)


class BridgeProblem(Problem):
    def initial_state(self):
        return State(set(TIMES.keys()), set(), "left")

    def getGroups(self, people):
        groups = []
        for size in [1, 2]:
            for group in itertools.combinations(sorted(people), size):
                groups.append(group)
        return groups

    def successors(self, state):
        children = []
        if state.lantern == "left":
            for group in self.getGroups(state.left):
                child = State(state.left - set(group), state.right | set(group), "right")
                children.append((group, child))
        else:
            for group in self.getGroups(state.right):
                child = State(state.left | set(group), state.right - set(group), "left")
                children.append((group, child))
        return children

    def step_cost(self, state, action, next_state):
        # they walk at the speed of the slower one
        return max([TIMES[name] for name in action])

    def is_goal(self, state):
        return len(state.left) == 0


def make():
    return BridgeProblem()


KIND = "solve"
EXPECTED = 105
