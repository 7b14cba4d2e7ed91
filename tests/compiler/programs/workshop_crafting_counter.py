"""Craft two lanterns in the least time with a small bag."""

from collections import Counter

from statesearch import Problem

BOOK = """
chop 2: -> 1 log
dig 3: -> 1 ore
scoop 1: -> 1 sand
char 2: 1 log -> 2 coal
saw 1: 1 log -> 2 stick
smelt 4: 2 ore, 1 coal -> 1 iron
blow 3: 2 sand, 1 coal -> 1 glass
assemble 5: 1 iron, 2 glass, 1 stick -> 1 lantern
"""


def items(text):
    return Counter({p.split()[1]: int(p.split()[0]) for p in text.split(",") if p.strip()})


class Workshop(Problem):
    bag = 7

    def __init__(self):
        self.recipes = {}
        for line in BOOK.strip().splitlines():
            head, body = line.split(":")
            name, minutes = head.split()
            needs, gives = map(items, body.split("->"))
            self.recipes[name] = dict(needs=needs, gives=gives, time=int(minutes))

    def initial_state(self):
        return Counter()

    def state_key(self, inv):
        return frozenset(inv.items())

    def successors(self, inv):
        for name, r in self.recipes.items():
            if not r["needs"] - inv:
                after = inv - r["needs"] + r["gives"]
                if sum(after.values()) <= self.bag:
                    yield name, after

    def step_cost(self, inv, action, after):
        return self.recipes[action]["time"]

    def is_goal(self, inv):
        return inv["lantern"] >= 2


def make():
    return Workshop()


KIND = "solve"
EXPECTED = 65
