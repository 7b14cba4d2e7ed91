"""STRIPS blocks world: a frozenset of fact strings, operator objects with <=, - and |."""

from itertools import permutations

from statesearch import Problem


class Rule:
    def __init__(self, name, needs, gives, takes):
        self.name, self.needs, self.gives, self.takes = (
            name,
            frozenset(needs),
            frozenset(gives),
            frozenset(takes),
        )

    def fires(self, facts):
        return self.needs <= facts

    def fire(self, facts):
        assert self.fires(facts)
        return (facts - self.takes) | self.gives


class Plan(Problem):
    def __init__(self, facts, wanted, rules):
        self.facts, self.wanted, self.rules = frozenset(facts), frozenset(wanted), rules

    def initial_state(self):
        return self.facts

    def successors(self, facts):
        return [(rule, rule.fire(facts)) for rule in self.rules if rule.fires(facts)]

    def is_goal(self, facts):
        return self.wanted <= facts


def make():
    blocks, rules = "abcdefg", []
    for x in blocks:
        down, up = [f"clear {x}", f"table {x}", "idle"], [f"hold {x}"]
        rules += [Rule(f"lift {x}", down, up, down), Rule(f"drop {x}", up, down, up)]
    for x, y in permutations(blocks, 2):
        down, up = [f"clear {x}", f"on {x} {y}", "idle"], [f"hold {x}", f"clear {y}"]
        rules += [Rule(f"unstack {x} {y}", down, up, down), Rule(f"stack {x} {y}", up, down, up)]
    tower = lambda order: [f"on {x} {y}" for x, y in zip(order, order[1:])]
    return Plan(tower("cfagbed") + ["clear c", "table d", "idle"], tower(blocks), rules)


KIND = "solve"
EXPECTED = 22
