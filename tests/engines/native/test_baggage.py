"""A field that decides nothing is left out of rows, and the replay in Python restores it."""

import copy
import dataclasses
import enum
import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import attrs
import pytest

from statesearch import CompileError, Problem, census, layers, solve
from statesearch._engines.native import driver

SIZE = 701


class Turn(enum.Enum):
    ADD = 1
    DOUBLE = 2


def after(n):
    return [(Turn.ADD, (n + 1) % SIZE), (Turn.DOUBLE, 2 * n % SIZE)]


@dataclass
class Node:
    n: int
    parent: Any = None
    move: Any = None


class Link(NamedTuple):
    n: int
    parent: Any = None


class Compared:
    def __init__(self, n):
        self.n, self.parent, self.path = n, None, []

    def __eq__(self, other):
        return self.n == other.n

    def __hash__(self):
        return hash(self.n)

    def __repr__(self):
        return f"{self.n} {self.path} {self.parent}"


def nodes(node):
    return [(move, Node(n, node, move)) for move, n in after(node.n)]


def replaced(node):
    return [(m, dataclasses.replace(node, n=n, parent=node)) for m, n in after(node.n)]


def links(link):
    return [(move, Link(n, link)) for move, n in after(link.n)]


def linked_afterwards(node):
    for move, n in after(node.n):
        child = Compared(n)
        child.parent, child.path = node, node.path + [move]  # noqa: RUF005
        yield move, child


def added(state):
    return [(move, (n, state[1] + [n])) for move, n in after(state[0])]


def spelt(state):
    for move, n in after(state[0]):
        path = state[1]
        path += f"{move.name} {n / 3:.2f}, "
        yield move, (n, path)


def appended(state):
    for move, n in after(state[0]):
        path = state[1][:] if n % 2 else list(state[1].copy())
        path.append(move)
        yield move, (n, copy.copy(path))


def first(state):
    return state[0]


def number(node):
    return node.n


def problem_of(start, successors, key):
    read = key or number
    return Problem.from_functions(start, successors, lambda s: read(s) == 555, state_key=key)


@pytest.fixture
def programs(monkeypatch):
    found, close = [], driver.NativeSearch.close

    def noting(search):
        found.extend([search._problem.program] if search._problem else [])
        close(search)

    monkeypatch.setattr(driver.NativeSearch, "close", noting)
    return found


def outcome(problem, **options):
    found = solve(problem, **options).unwrap()
    return repr(found.states), found.actions


@pytest.mark.parametrize("strategy", ["bfs", "astar"])
@pytest.mark.parametrize(
    "given",
    [
        (Node(1), nodes, number),
        (Node(1), replaced, number),
        (Link(1), links, number),
        (Compared(1), linked_afterwards, None),
        ((1, [1]), added, first),
        ((1, ""), spelt, first),
        ((1, []), appended, first),
    ],
    ids=lambda given: given[1].__name__,
)
def test_baggage_is_left_out_and_comes_back(given, strategy, programs):
    problem = problem_of(*given)
    expected = outcome(problem, strategy=strategy, engine="python")
    assert outcome(problem, strategy=strategy, engine="compiled") == expected
    assert programs[-1].has_baggage


def by_identity(node):
    return [
        (m, Node(n, node, m)) for m, n in after(node.n) if node.move is not Turn.DOUBLE or n % 2
    ]


def by_none(node):
    return [(m, Node(n, node, m)) for m, n in after(node.n) if node.move is None or n != 2]


def by_match(node):
    match node.move:
        case Turn.DOUBLE:
            return [(Turn.ADD, Node((node.n + 3) % SIZE, node, Turn.ADD))]
    return nodes(node)


def by_tuple(node):
    return [(m, Node(n, node, m)) for m, n in after(node.n) if (node.move, 0) != (m, n % 7)]


def by_lookup(node):
    return nodes(node)[{Turn.DOUBLE: node.n % 5 == 0}.get(node.move, 0) :]


@pytest.mark.parametrize("moves", [by_identity, by_none, by_match, by_tuple, by_lookup])
def test_a_field_that_decides_is_kept_beside_one_that_does_not(moves, programs):
    problem = problem_of(Node(1), moves, number)
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")
    assert programs[-1].has_baggage


def test_a_start_that_the_problem_holds_hides_no_use(programs):
    def moves(node):
        return list(linked_afterwards(node))[len(node.path) % 4 == 3 :]

    problem = problem_of(Compared(1), moves, None)
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")
    assert programs[-1].has_baggage


def by_length(state):
    return added(state)[len(state[1]) % 4 == 3 :]


def by_member(state):
    return [(move, child) for move, child in added(state) if child[0] - 1 not in state[1][:-1]]


def by_truth(state):
    return added(state) if state[1] else [(Turn.ADD, (7, [7]))]


@pytest.mark.parametrize("moves", [by_length, by_member, by_truth])
def test_a_path_that_decides_is_kept(moves, programs):
    problem = problem_of((1, []), moves, first)
    assert outcome(problem, engine="compiled") == outcome(problem, engine="python")
    assert not programs[-1].has_baggage


def test_code_for_a_path_of_one_class_does_not_serve_another():
    assert solve(problem_of((1, []), added, first), engine="compiled")
    with pytest.raises(CompileError, match="between a tuple and a list"):
        solve(problem_of((1, ()), added, first), engine="compiled")


def test_an_exception_quotes_the_whole_path():
    def moves(state):
        if state[0] == 12:
            raise ValueError(f"lost after {state[1]}")
        return added(state)

    with pytest.raises(ValueError, match=r"lost after \[2, 3, 6, 12\]"):
        solve(problem_of((1, []), moves, first), engine="compiled")


def test_states_that_are_handed_back_are_whole():
    problem = problem_of((1, ()), lambda s: [(m, (n, s[1] + (n,))) for m, n in after(s[0])], first)
    found, expected = (list(map(list, layers(problem, engine=e))) for e in ("compiled", "python"))
    assert found == expected
    with pytest.raises(CompileError, match="nest"):
        list(layers(problem_of(Link(1), links, number), engine="compiled"))


def test_the_replay_takes_no_blank_path_for_the_stored_one():
    def moves(state):
        return [("walk", (state[0] + 1, state[1] + "w")), ("rest", (state[0] + 1, ""))]

    assert set(solve(problem_of((550, ""), moves, first), engine="compiled").actions) == {"walk"}


def test_a_fault_is_not_blamed_on_the_link():
    def moves(link):
        return links(link)[: 2 + 1 // (link.n - 12)]

    with pytest.raises(CompileError, match="division by zero"):
        solve(problem_of(Link(1), moves, number), engine="compiled")


class Walker:
    """Every state holds the map, as coursework often has it."""

    def __init__(self, cells, row, column):
        self.cells, self.row, self.column = cells, row, column

    def __eq__(self, other):
        return self.row == other.row and self.column == other.column

    def __hash__(self):
        return hash((self.row, self.column))


def walks(at):
    for row, column in (at.row + 1, at.column), (at.row, at.column + 1):
        if row < len(at.cells) and column < len(at.cells[0]) and not at.cells[row][column]:
            yield None, Walker(at.cells, row, column)


@pytest.mark.parametrize("wall", [7, 11])
def test_a_large_map_in_every_state_is_not_stored(wall):
    cells = [[(r * c + r) % wall == 3 for c in range(300)] for r in range(300)]
    problem = Problem.from_functions(Walker(cells, 0, 0), walks, lambda at: False)
    count = census(problem, engine="compiled", max_depth=60)
    assert count.sizes == census(problem, engine="python", max_depth=60).sizes
    *_, last = itertools.islice(layers(problem, engine="compiled"), 5)
    assert all(at.cells is cells for at in last)


def test_the_plain_call_leaves_huge_states_to_python(caplog):
    def moves(state):
        yield None, (state[0], state[1] + 1)

    problem = Problem.from_functions(((0,) * 40_000, 0), moves, bool, state_key=lambda x: x[1])
    with caplog.at_level("INFO", "statesearch"):
        assert census(problem, max_states=1_500_000).stats.engine == "python"
    assert "40,001 parts" in caplog.text


@dataclass(frozen=True, order=True)
class Visit:
    place: int
    spent: int = dataclasses.field(compare=False)
    parent: Any = dataclasses.field(default=None, compare=False)


@attrs.frozen
class Step:
    place: int
    spent: int = attrs.field(eq=False)
    parent: Any = attrs.field(default=None, eq=False)


@pytest.mark.parametrize("cls", [Visit, Step])
def test_a_record_with_fields_that_it_does_not_compare(cls):
    def moves(node):
        for place in (node.place + 1) % SIZE, node.place * 3 % SIZE:
            if (child := cls(place, node.spent + 1, node)) not in closed and (
                cls is Step or child < end
            ):
                yield place, child

    closed, end = {cls(5, 99), cls(27, 0)}, cls(SIZE - 9, -1)
    problem = Problem.from_functions(cls(0, 0), moves, lambda node: node == cls(444, -5))
    found, wanted = (solve(problem, engine=engine) for engine in ("compiled", "python"))
    assert (repr(found.states), found.stats.states) == (repr(wanted.states), wanted.stats.states)
