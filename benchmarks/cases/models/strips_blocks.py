"""Four-operator blocksworld as ground STRIPS: a state is a frozenset of fact strings, as pyperplan's is.

Eight blocks and one hand. Ways to stack n labelled blocks (OEIS A000262): 394,353 for 8, 37,633 for 7.
So 394,353 + 8 * 37,633 = 695,417 states.
"""

from dataclasses import dataclass
from itertools import permutations

from statesearch import Problem


@dataclass(frozen=True)
class Operator:
    name: str
    pre: frozenset[str]
    add: frozenset[str]
    delete: frozenset[str]


def both_ways(do, undo, before, after):
    before, after = frozenset(before), frozenset(after)
    return [Operator(do, before, after, before), Operator(undo, after, before, after)]


class Blocks(Problem[frozenset[str], str]):
    def __init__(self, blocks="abcdefgh"):
        self.operators = []
        for x in blocks:
            self.operators += both_ways(
                f"pick-up {x}",
                f"put-down {x}",
                [f"clear {x}", f"table {x}", "empty"],
                [f"holding {x}"],
            )
        for x, y in permutations(blocks, 2):
            self.operators += both_ways(
                f"unstack {x} {y}",
                f"stack {x} {y}",
                [f"clear {x}", f"on {x} {y}", "empty"],
                [f"holding {x}", f"clear {y}"],
            )
        self.start = frozenset(
            ["empty", *(f"{fact} {x}" for x in blocks for fact in ("clear", "table"))]
        )
        self.goal = frozenset(f"on {x} {y}" for x, y in zip(blocks, blocks[1:]))

    def initial_state(self):
        return self.start

    def successors(self, state):
        for op in self.operators:
            if op.pre <= state:
                yield op.name, (state - op.delete) | op.add

    def is_goal(self, state):
        return self.goal <= state


def make():
    return Blocks()


KIND = "census"
EXPECTED = 695_417
