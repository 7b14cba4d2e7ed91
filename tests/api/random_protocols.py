"""Small seeded models, and naive answers for them. They share one compilation."""

import random
from itertools import combinations, pairwise

from statesearch import Problem


class Model(Problem):
    """A state is a node, and an action is an edge's number. A group of 0 stands for none."""

    def __init__(self, seed):
        rng = random.Random(seed)
        size = rng.randint(1, 7)
        self.edges = [
            (rng.randrange(size), rng.randrange(size)) for _ in range(rng.randint(size, 3 * size))
        ]
        self.edges += [(n, (n + 1) % size) for n in range(size) if seed % 3]
        self.weak_groups = rng.choices(range(4), k=len(self.edges))
        self.strong_groups = rng.choices(range(5), [3, 1, 1, 1, 1], k=len(self.edges))
        self.is_sound = [rng.random() < 0.93 for _ in self.edges]
        shares = 0.5, 0.3, 0.85, 0.93, 0.3
        self.marks = [[rng.random() < share for _ in range(size)] for share in shares]
        self.starts = rng.choices(range(size), k=1 + seed % 2)

    def initial_state(self):
        return 0

    def successors(self, state):
        for number, (source, target) in enumerate(self.edges):
            if source == state:
                yield number, target

    def p(self, state):
        return self.marks[0][state]

    def q(self, state):
        return self.marks[1][state]

    def is_inside(self, state):
        return self.marks[2][state]

    def is_safe(self, state):
        return self.marks[3][state]

    def is_goal(self, state):
        return self.marks[4][state]

    def is_sound_step(self, state, action, child):
        return self.is_sound[action] and self.edges[action] == (state, child)

    def weak(self, action):
        return self.weak_groups[action] or None

    def strong(self, action):
        return self.strong_groups[action] or None

    def depths(self, roots, allows):
        """Of the states that the roots lead to, by way of allowed states alone."""
        depths = dict.fromkeys(filter(allows, roots), 0)
        for state in (queue := list(depths)):
            for _, child in self.successors(state):
                if allows(child) and child not in depths:
                    depths[child] = depths[state] + 1
                    queue.append(child)
        return depths

    def is_fair(self, states, actions, asked):
        """Whether it is fair to visit these states, and take these actions, for ever."""
        for argument, combine in (
            ("weak_fairness", set.intersection),
            ("strong_fairness", set.union),
        ):
            if group_of := asked.get(argument):
                enabled = [{group_of(x) for x, _ in self.successors(state)} for state in states]
                if combine(*enabled) - {None, *map(group_of, actions)}:
                    return False
        return True

    def can_avoid_q(self, roots, asked):
        """Whether some fair run from a root does. Every subset of the states is tried as a loop."""
        is_inside = asked.get("constraint", lambda state: True)
        states = self.depths(roots, lambda state: is_inside(state) and not self.q(state))
        if any(not list(self.successors(state)) for state in states):
            return True
        for loop in (set(x) for n in range(len(states)) for x in combinations(states, n + 1)):
            actions = [number for number, edge in enumerate(self.edges) if loop >= set(edge)]
            is_connected = all(self.depths([x], loop.__contains__).keys() == loop for x in loop)
            if actions and is_connected and self.is_fair(loop, actions, asked):
                return True
        return False

    def assert_replays(self, run):
        assert run.states[0] in self.starts
        assert [self.edges[action] for action in run.actions] == list(pairwise(run.states))


def trace(result):
    """All of a result that is the same on each engine."""
    if hasattr(result, "states"):
        return result.name, result.states, result.actions, result.loop_start, str(result)
    return type(result), result.stats.states, getattr(result, "coverage", None)
