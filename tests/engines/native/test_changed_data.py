"""Machine code has a copy of the data, so ``layers`` looks for a change before each layer."""

import pytest
from helpers import define

from statesearch import CompileError, layers

SOURCE = """
import array, collections, dataclasses, enum, functools
import numpy
from statesearch import Problem

@dataclasses.dataclass
class Tile:
    cost: int

class Node:
    def __init__(self):
        self.cost, self.note = 1, ""

def helper(extra=1):
    return extra

class Rules(Problem):
    LIMIT = 1

    def __init__(self):
        self.size, self.rows, self.pair, self.names = 1, [[1], [1]], (1, [1]), {{"a": 1}}
        self.cells, self.tiles, self.nodes = {{1}}, [Tile(1)], [Node(), Node()]
        self.counts, self.queue = collections.defaultdict(int, a=1), collections.deque([1])
        self.grid, self.words = numpy.ones((2, 2), int), array.array("i", [1])
        self.flags, self.unread = bytearray([1]), []

    def initial_state(self):
        return 0

    def is_goal(self, n):
        return False

    def successors(self, n):
        if n < 4:
            yield 0, n + int({read})

STEP, problem = 1, Rules()

def edit(self=problem):
    global STEP
    {edit}
"""
CHANGES = {
    "STEP": "STEP = 2",
    "self.size": "self.size = 2",
    "self.LIMIT": "Rules.LIMIT = 2",
    "helper()": "helper.__defaults__ = (2,)",
    "helper(1)": "helper.__code__ = (lambda extra: 2).__code__",
    "self.rows[n % 2][0]": "self.rows[1][0] = 2",
    "self.pair[1][0]": "self.pair[1][0] = 2",
    "self.names['a']": "self.names['a'] = 2",
    "len(self.cells)": "self.cells.add(2)",
    "self.tiles[0].cost": "self.tiles[0].cost = 2",
    "self.nodes[n % 2].cost": "self.nodes[1].cost = 2",
    "self.counts.get('a', 0)": "self.counts['a'] = 2",
    "self.queue[0]": "self.queue.appendleft(2)",
    "self.grid[0, 1]": "self.grid[0, 1] = 2",
    "self.words[0]": "self.words[0] = 2",
    "self.flags[0]": "self.flags[0] = 2",
}


def sizes(read, edit):
    names, found = define(SOURCE.format(read=read, edit=edit)), []
    for layer in layers(names["problem"], engine="compiled"):
        found.append(len(layer))
        if layer.depth == 2:
            names["edit"]()
    return found


@pytest.mark.parametrize("read", CHANGES)
def test_a_change_to_what_the_methods_read_is_an_error(read):
    with pytest.raises(CompileError, match="changed between two layers"):
        sizes(read, CHANGES[read])


def test_a_change_to_anything_else_is_none():
    edit = "self.unread.append(1); self.nodes[0].note = 'seen'; self.rows[0] = [1]"
    assert sizes(f"min({', '.join(CHANGES)})", edit) == [1] * 5
