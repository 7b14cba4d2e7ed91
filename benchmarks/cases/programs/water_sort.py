"""Water sort: nested mutable objects, deepcopy per pour, __eq__ and __hash__ through __str__, a heuristic."""

import copy
import random

from statesearch import Problem


class Layer:
    def __init__(self, colour, amount):
        self.colour, self.amount = colour, amount


class Tube:
    def __init__(self):
        self.layers, self.space = [], 4

    def surface(self):
        return self.layers[-1] if self.layers else None

    def fill(self, colour, amount):
        if amount > self.space:
            raise Exception(f"{amount} does not fit in {self.space}")
        if self.layers and self.layers[-1].colour == colour:
            self.layers[-1].amount += amount
        else:
            self.layers.append(Layer(colour, amount))
        self.space -= amount

    def drain(self, amount):
        self.layers[-1].amount -= amount
        self.space += amount
        if self.layers[-1].amount == 0:
            self.layers.pop()


class Rack:
    def __init__(self, tubes):
        self.tubes = tubes

    def __str__(self):
        return "/".join(" ".join(f"{x.colour}x{x.amount}" for x in t.layers) for t in self.tubes)

    def __eq__(self, other):
        return str(self) == str(other)

    def __hash__(self):
        return hash(str(self))


class Sorting(Problem):
    def __init__(self, rack):
        self.rack = rack

    def initial_state(self):
        return self.rack

    def successors(self, rack):
        for i, a in enumerate(rack.tubes):
            if not a.layers or (len(a.layers) == 1 and a.space == 0):
                continue
            for j, b in enumerate(rack.tubes):
                if (
                    i != j
                    and b.space
                    and (not b.layers or a.surface().colour == b.surface().colour)
                ):
                    amount = min(b.space, a.surface().amount)
                    after = copy.deepcopy(rack)
                    after.tubes[j].fill(a.surface().colour, amount)
                    after.tubes[i].drain(amount)
                    yield (i, j, amount), after

    def heuristic(self, rack):
        return sum(max(len(t.layers) - 1, 0) for t in rack.tubes)

    def is_goal(self, rack):
        return all(not t.layers or (len(t.layers) == 1 and t.space == 0) for t in rack.tubes)


def make():
    rng, tubes = random.Random(7), [Tube() for _ in range(7)]
    for i, colour in enumerate(rng.sample(list(range(5)) * 4, 20)):
        tubes[i // 4].fill(colour, 1)
    return Sorting(Rack(tubes))


KIND = "solve"
EXPECTED = 16
