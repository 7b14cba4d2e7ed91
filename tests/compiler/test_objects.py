"""Plain objects that the search makes, changes and copies, and states that are such objects."""

import textwrap
from copy import deepcopy

import pytest
from helpers import define, outcome

from statesearch import (
    CompileError,
    Problem,
    census,
    distances,
    explore,
    layers,
    shortest_solutions,
    solve,
)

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


SHARING = """
import copy, collections, dataclasses
from statesearch import Problem

@dataclasses.dataclass
class Box:
    size: int = 0

class Bag:
    def __init__(self):
        self.size = 0

OWN, NESTED = {make}, [{make}]
FIRST = NESTED[0]

def size(x):
    return {size}

def moves(state):
    [turn], left, right, many = state
    if turn < 2:
        yield "place", ([turn + 1], *({first} if turn == 0 else {second}), many)
    elif turn == 2:
        after = copy.deepcopy(state)
        after[0][0], x = 3, after[1]
        {grow}
        yield "grow", after

def key(state):
    return state[0][0], size(state[1]), size(state[2]), size(state[3][0])

start = [0], {make}, {make}, [{make}, {make}]
ONE = sum(key(start)) + 4
problem = Problem.from_functions(start, moves, lambda s: sum(key(s)) > ONE, state_key=key)
"""
KINDS = {
    "[]": "x.append(1)",
    "[None]": "x.append(None)",
    "[5]": "x.append(1)",
    "set()": "x.add(1)",
    "{}": "x[1] = 1",
    "collections.Counter()": "x[1] += 1",
    "Box()": "x.size += 1",
    "Bag()": "x.size += 1",
}


def sharing(make, first, second):
    size = "x.size" if make[0] == "B" else "len(x)"
    source = SHARING.format(make=make, grow=KINDS[make], size=size, first=first, second=second)
    return define(source)["problem"]


@pytest.mark.parametrize(
    ("make", "first", "second"),
    [
        *((make, "(left, right)", "(left, left)") for make in KINDS),
        *((make, "(left, right)", "(many[0], right)") for make in ("[]", "{}", "Box()")),
        *((make, "(OWN, right)", "(left, OWN)") for make in ("[]", "[5]", "set()", "Box()")),
        ("[5]", "(left, right)", "copy.deepcopy((FIRST, NESTED[0]))"),
    ],
)
def test_a_part_in_two_places_of_a_state_is_never_taken_for_two(make, first, second):
    problem = sharing(make, first, second)
    assert solve(problem, engine="python").depth == 3
    with pytest.raises(CompileError, match="deepcopy"):
        solve(problem, engine="compiled")


@pytest.mark.parametrize("make", [make for make in KINDS if make[0] != "B"])
def test_equal_parts_of_a_state_are_not_taken_for_one(make):
    problem = sharing(make, "(right, left)", "(left, right)")
    assert outcome(problem, "compiled") == outcome(problem, "python")
    assert not solve(problem, engine="compiled")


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


@pytest.mark.parametrize("key", [{}, {"state_key": lambda state: (state[0] + 1, state[1])}])
@pytest.mark.parametrize("start", [0.0, 0j])
def test_a_zero_keeps_its_sign_in_the_states_that_are_handed_back(start, key):
    def moves(state):
        count, speed = state
        if count < 3:
            yield "bounce", (count + 1, -speed)
            yield "roll", (count + 1, speed)

    problem = Problem.from_functions((0, start), moves, lambda state: state[0] == 3, **key)

    def states(engine):
        found = [list(layer) for layer in layers(problem, engine=engine)]
        found += census(problem, engine=engine).farthest, list(distances(problem, engine=engine))
        found.append(list(shortest_solutions(problem, engine=engine).states))
        return repr([*found, list(explore(problem, engine=engine).to_goal)])

    assert "-0" in states("python")
    assert states("compiled") == states("python")


DEFAULTS = """
import attrs, dataclasses
from statesearch import Problem

@{decorator}
class Jump:
    source: int
    target: int = {default}

problem = Problem.from_functions(0, lambda n: [(0, Jump(n).target)], lambda n: n > 0)
"""


@pytest.mark.parametrize(
    ("decorator", "default", "patch"),
    [
        ("dataclasses.dataclass(frozen=True)", "1", "Jump.__init__.__defaults__ = (2,)"),
        ("dataclasses.dataclass", "1", "dataclasses.fields(Jump)[1].default = 2"),
        ("dataclasses.dataclass", "dataclasses.field(default=1, init=False)", "Jump.target = 2"),
        ("dataclasses.dataclass(slots=True)", "dataclasses.field(default=1, init=False)", ""),
        ("attrs.frozen", "1", "Jump.__init__.__defaults__ = (2,)"),
        ("attrs.frozen", "attrs.Factory(lambda: 1)", "Jump.__init__.__defaults__ = (2,)"),
        *(
            ("dataclasses.dataclass", "dataclasses.field(default_factory=lambda: 1)", patch)
            for patch in (
                "Jump.__init__.__defaults__ = (2,)",
                "dataclasses.fields(Jump)[1].default_factory = lambda: 2",
            )
        ),
    ],
)
def test_a_records_default_is_the_one_that_python_uses(decorator, default, patch):
    names = define(DEFAULTS.format(decorator=decorator, default=default))
    for change in "", patch:
        exec(change, names)
        assert outcome(names["problem"], "compiled") == outcome(names["problem"], "python")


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
