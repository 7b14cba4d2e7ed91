"""Plain objects that the search makes, changes and copies, and states that are such objects."""

import textwrap
from copy import deepcopy

import pytest
from helpers import define, outcome

from statesearch import CompileError, Problem, census, distances, layers, solve

LOCALS = """
import copy, dataclasses
from collections import Counter, deque
from statesearch import Problem

class Tube:
    depth = 4
    def __init__(self, *items):
        self.items, self._mark = list(items), None
    @property
    def mark(self):
        return self._mark
    @mark.setter
    def mark(self, value):
        self._mark = value * 2

class Link:
    __slots__ = "value", "next"
    def __init__(self, value, next=None):
        self.value, self.next = value, next

@dataclasses.dataclass
class Tally:
    count: int = 0
    seen: list = dataclasses.field(default_factory=list)

class Case(Problem):
    def __init__(self):
        self.tubes, self.tube = [Tube(1), Tube(2, 3)], Tube(5)
        self.shelves, self.queue = {"a": [1], "b": []}, deque([[1], [2]], 2)
    def initial_state(self):
        return None
    def successors(self, state):
        for n in range(4 if state is None else 0):
            yield n, (n, self.value(n))
    def is_goal(self, state):
        return False
    def value(self, n):
"""

SAME = """
a = b = Tube(n); b.mark = n; a.items.append(a.depth); return a.mark, tuple(b.items), a is b
a = Tube(n); b = copy.copy(a); b.mark = 3; b.items.append(1); return a.mark, len(a.items), a == b
a = Tube(n); b = copy.deepcopy(a); b.items.append(1); return len(a.items), len(b.items)
c = copy.deepcopy(self.tubes); c[n % 2].items.pop(); return len(c[1].items), self.tubes[0].items[0]
c = copy.deepcopy(self.tube); c.mark = n; return c.mark, self.tube.mark, c is self.tube
c = copy.deepcopy(self.shelves); c["b"].append(n); return tuple(c["b"]), len(self.shelves["b"])
c = copy.deepcopy(self.queue); c[0].append(n); c.append([n]); return tuple(map(tuple, c))
c = copy.deepcopy((Counter([n, 1]), {n}, deque([n]))); c[0][1] += 1; return c[0][1], c[2].pop()
a = Link(1, Link(n, Link(3))); a.next.value += 1; return a.next.value, a.next.next.next
a, b = Tally(), Tally(n); c = a; c.count += n; a.seen.append(n); return a.count, len(b.seen), a == b
return hasattr(Tube(), "items"), hasattr(self.tube, "x"), getattr(Link(n), "depth", n)
return Tube(n).missing
"""
REFUSED = {
    "self.tubes[n % 2].mark = n": "side effects",
    "Tube().extra = n": "setting the attribute extra",
    "return len(copy.deepcopy([[n]] * 2))": "same list or object twice",
    "e = self.shelves['a']; return len(copy.deepcopy((e, e)))": "same list or object twice",
    "return len(copy.deepcopy({Tube(): n}))": "objects that are keys",
    "a = Link(n); a.next = a; return copy.deepcopy(a).value": "may hold another like it",
}


def case(body):
    return define(LOCALS + textwrap.indent(body, " " * 8))["Case"]()


@pytest.mark.parametrize("body", SAME.strip().splitlines())
def test_objects_behave_as_in_python(body):
    assert outcome(case(body), "compiled") == outcome(case(body), "python")


@pytest.mark.parametrize(("body", "message"), REFUSED.items())
def test_what_would_not_is_refused(body, message):
    with pytest.raises(CompileError, match=message):
        solve(case(body), engine="compiled")


class Lamps(Problem):
    """A deep copy keeps shared rows shared, so one switch may light several lamps."""

    def __init__(self, rows, shares=False):
        self.rows, self.shares = rows, shares

    def initial_state(self):
        return self.rows

    def successors(self, rows):
        for place in range(len(rows)):
            after = deepcopy(rows)
            after[place][0] = 1
            yield place, [after[place]] * len(rows) if self.shares else after

    def state_key(self, rows):
        return tuple(map(tuple, rows))

    def is_goal(self, rows):
        return all(row[0] for row in rows)


def test_rows_that_are_one_list_are_never_taken_for_several():
    assert solve(Lamps([[0], [0], [0]]), engine="compiled").depth == 3
    assert solve(Lamps([[0]] * 3), engine="python").depth == 1
    for problem in Lamps([[0]] * 3), Lamps([[0], [0]], shares=True):
        with pytest.raises(CompileError, match="same list or object twice"):
            solve(problem, engine="compiled")


def test_a_state_that_is_changed_after_it_is_yielded_is_refused():
    def move_and_undo(state):
        board = list(state)
        for place in range(2):
            board[place] += 1
            yield place, board
            board[place] -= 1

    problem = Problem.from_functions([0, 0], move_and_undo, lambda s: s[0] > 1, state_key=tuple)
    with pytest.raises(CompileError, match=r"(?s)yield place, board.*changed after it is yielded"):
        solve(problem, engine="compiled")


OWN_EQUALITY = """
import copy
from statesearch import Problem

class Board:
    def __init__(self, cells, turns=0):
        self.cells, self.turns = cells, turns
    def __str__(self):
        return "-".join(map(str, self.cells))
    def __eq__(self, other):
        {equals}
    def __hash__(self):
        return {hashes}

def moves(board):
    for place in range(3):
        after = copy.deepcopy(board)
        after.cells[place] = (after.cells[place] + place + 1) % 4
        after.turns = (board.turns + 1) % 3
        yield place, after

problem = Problem.from_functions(Board([0, 0, 0]), moves, lambda board: board.cells == [3, 2, 1])
"""


@pytest.mark.parametrize(
    ("equals", "hashes"),
    [
        ("return self.cells == other.cells", "hash(tuple(self.cells))"),
        ("return isinstance(other, Board) and str(other) == str(self)", "hash(str(self))"),
        ("return self.__dict__ == other.__dict__", "self.turns"),
        # Python tells these apart by their hashes alone.
        ("return self.cells == other.cells", "hash((tuple(self.cells), self.turns))"),
        (
            "if not isinstance(other, Board): return NotImplemented\n"
            "        return self.cells[:2] == other.cells[:2] and self.turns == other.turns",
            "self.cells[0]",
        ),
    ],
)
def test_states_with_their_own_eq_are_told_apart_as_python_does(equals, hashes):
    problem = define(OWN_EQUALITY.format(equals=equals, hashes=hashes))["problem"]
    compiled, python = (distances(problem, engine=each) for each in ("compiled", "python"))
    assert len(compiled) == len(python)
    assert all(compiled[board] == cost for board, cost in python.items())


@pytest.mark.parametrize(
    "equals",
    [
        "return self.cells == other.cells or self.turns == other.turns",
        "return self.cells == other.cells[::-1]",
        "return isinstance(other, Problem) and self.cells == other.cells",
        "return abs(self.turns - other.turns) < 2",
    ],
)
def test_any_other_eq_is_refused(equals):
    problem = define(OWN_EQUALITY.format(equals=equals, hashes="1"))["problem"]
    with pytest.raises(CompileError, match="state_key"):
        census(problem, engine="compiled")


def test_equal_numbers_of_different_classes_are_one_state_and_keep_their_class():
    def moves(state):
        place, way = state
        yield "turn", (place, way * 1j)
        if abs(place + way) < 2:
            yield "walk", (place + way, way)
            yield "half", (place + 0.5 if place == 0 else place, way)

    problem = Problem.from_functions((0, 1), moves, lambda state: False)
    compiled, python = (
        [[(x, *map(type, x)) for x in layer] for layer in layers(problem, engine=each)]
        for each in ("compiled", "python")
    )
    assert compiled == python
