"""States that hold dicts, or tuples of several classes, against the Python engine."""

import contextlib

import pytest
from helpers import define

from statesearch import CompileError, Disk, Problem, ProblemError, census, distances, layers, solve


def described(value):
    """A value with all that ``==`` ignores: its classes, and the order of its dicts."""
    if isinstance(value, dict):
        factory = getattr(value, "default_factory", None)
        return type(value), factory, [described(pair) for pair in value.items()]
    if isinstance(value, set | frozenset):
        return type(value), sorted(map(repr, value))
    if isinstance(value, tuple | list):
        return type(value), list(map(described, value))
    return (type(value), described(vars(value))) if hasattr(value, "__dict__") else repr(value)


def all_layers(problem, engine):
    return [list(map(described, layer)) for layer in layers(problem, engine=engine)]


def assert_same_layers(problem):
    expected = all_layers(problem, "python")
    assert len(expected) > 2
    assert all_layers(problem, "compiled") == expected


SHELF = """
import collections, dataclasses
from statesearch import Problem

{decorator}
class Shelf:
    held: dict
    def __init__(self, held):
        self.held = held
    {equals}
    def __hash__(self):
        return {hashes}

def moves(shelf):
    for name in "abc":
        held = shelf.held.copy()
        count = held.pop(name, 0)
        if count < 1:
            held[name] = count + 1
            yield name, {child}
        elif name == "a":
            yield name, {child}
        else:
            held[name] = -2 if name == "b" else 0
            yield name, {child}

start = {start}
problem = Problem.from_functions(Shelf(start), moves, lambda shelf: len(shelf.held) == 3)
"""
EQUALS = "def __eq__(self, other): return self.held == other.held"
ANY_ORDER, IN_ORDER = "hash(frozenset(self.held.items()))", "hash(tuple(self.held.values()))"


def shelf(hashes, start="{}", child="Shelf(held)", decorator=""):
    equals = "" if decorator else EQUALS
    return define(SHELF.format(**locals()))["problem"]


@pytest.mark.parametrize(
    "hashes",
    [
        ANY_ORDER,
        "hash(tuple(sorted(self.held.items())))",
        "len(self.held)",
        "hash(tuple(self.held))",
        "hash(str(self.held))",
        IN_ORDER,  # -1 and -2 have one hash.
    ],
)
def test_dicts_are_equal_in_any_order_unless_the_hash_tells_them_apart(hashes):
    assert_same_layers(shelf(hashes))


def test_a_hash_that_sees_the_order_makes_more_states():
    counts = [sum(census(shelf(x), engine="compiled").sizes) for x in (ANY_ORDER, IN_ORDER)]
    assert counts[0] < counts[1]


@pytest.mark.parametrize("hashes", ["1", ANY_ORDER])
def test_a_counters_zeros_count_only_if_they_are_hashed(hashes):
    assert_same_layers(shelf(hashes, "collections.Counter()"))


@pytest.mark.parametrize("hashes", [ANY_ORDER, IN_ORDER])
def test_a_dataclass_with_its_own_hash_may_hold_a_dict(hashes):
    assert_same_layers(shelf(hashes, decorator="@dataclasses.dataclass(init=True)"))


def test_a_record_with_its_own_hash_may_hold_an_object_that_compares_dicts():
    source = SHELF.format(
        decorator="", equals=EQUALS, hashes=IN_ORDER, start="{}", child="Shelf(held)"
    )
    source += """
@dataclasses.dataclass(frozen=True)
class Room:
    shelf: Shelf
    def __hash__(self):
        return hash(self.shelf)

def room_moves(room):
    return [(name, Room(shelf)) for name, shelf in moves(room.shelf)]

problem = Problem.from_functions(Room(Shelf({})), room_moves, lambda room: False)
"""
    assert_same_layers(define(source)["problem"])


def test_a_counter_in_place_of_a_dict_is_refused():
    with pytest.raises(CompileError, match="sometimes"):
        census(shelf("1", child="Shelf(collections.Counter(held))"), engine="compiled")


def test_distances_are_found_for_a_dict_in_another_order():
    problem = shelf(ANY_ORDER)
    table = distances(problem, engine="compiled")
    for state, cost in distances(problem, engine="python").items():
        assert table[type(state)(dict(reversed(state.held.items())))] == cost


NESTED = """
from statesearch import Problem

class Rooms:
    def __init__(self, rooms):
        self.rooms = rooms
    def __eq__(self, other):
        return self.rooms == other.rooms
    def __hash__(self):
        return {hashes}

def moves(state):
    for room in range(2):
        for name in "ab":
            rooms = [dict(each) for each in state.rooms]
            rooms[room][name] = [room]
            yield name, Rooms(rooms)

problem = Problem.from_functions(Rooms([{{}}, {{}}]), moves, lambda state: False)
"""


@pytest.mark.parametrize(
    "hashes", ["1", "hash(str(self.rooms))", "hash(tuple(tuple(x) for x in self.rooms))"]
)
def test_dicts_within_lists(hashes):
    assert_same_layers(define(NESTED.format(hashes=hashes))["problem"])


def test_an_object_in_a_set_is_refused_if_its_hash_sees_the_order():
    child = "Shelf(held if len({Shelf(held), Shelf(dict(reversed(held.items())))}) == 1 else {})"
    assert_same_layers(shelf(ANY_ORDER, child=child))
    with pytest.raises(CompileError, match="__hash__ may differ for equal dicts"):
        census(shelf(IN_ORDER, child=child), engine="compiled")


def test_disk_refuses_objects_that_compare_dicts(tmp_path):
    with pytest.raises(ProblemError, match="Disk cannot store the Shelf"):
        census(shelf(ANY_ORDER), engine=Disk(tmp_path))


FLEET = """
from typing import NamedTuple
from statesearch import Problem

class Piece(NamedTuple):
    at: int
    cargo: tuple
    def moved(self):
        return type(self)((self.at + self.step) % 4, self.cargo)

class Boat(Piece):
    step = 1

class Raft(Piece):
    @property
    def step(self):
        return 2
    {extra}

def moves(pieces):
    for piece in {ordered}:
        others = [each for each in {ordered} if each != piece]
        yield "move", {holder}([*others, piece.moved()])
        if isinstance(piece, Boat):
            yield "wreck", {holder}([*others, Raft(piece.at, (1,) * (piece.at % 2))])

problem = Problem.from_functions({holder}({start}), moves, lambda x: sum(p.at for p in x) == 7)
"""


def fleet(start, holder="tuple", extra=""):
    ordered = "pieces" if holder == "tuple" else "sorted(pieces)"
    return define(FLEET.format(**locals()))["problem"]


STARTS = "[Boat(0, ()), Boat(1, ())]", "[Boat(0, ()), Raft(1, (5, 6)), Boat(2, (3,))]"


@pytest.mark.parametrize("holder", ["tuple", "frozenset"])
@pytest.mark.parametrize("start", STARTS)
def test_tuples_keep_their_classes_and_are_equal_without_them(start, holder):
    problem = fleet(start, holder)
    assert_same_layers(problem)
    compiled, python = (distances(problem, engine=each) for each in ("compiled", "python"))
    assert all(compiled[state] == cost for state, cost in python.items())


def test_a_class_with_its_own_hash_among_others_is_refused():
    with pytest.raises(CompileError, match="own __hash__"):
        census(fleet(STARTS[0], extra="def __hash__(self): return 1"), engine="compiled")


def test_disk_keeps_the_classes_of_tuples(tmp_path):
    problem = fleet(STARTS[1])
    found = solve(problem, engine=Disk(tmp_path)).unwrap()
    assert found.depth == solve(problem, engine="python").depth
    assert {type(piece).__name__ for state in found.states for piece in state} == {"Boat", "Raft"}


@pytest.mark.parametrize(
    "body", ["pass", "def __add__(self, other): return Spot(self.x + other[0], self.y)"]
)
def test_a_plain_tuple_and_a_named_one_come_back_as_they_were(body):
    source = f"""
from typing import NamedTuple
from statesearch import Problem

class Spot(NamedTuple):
    x: int
    y: int
    {body}

def moves(at):
    yield "across", Spot((at[0] + 1) % 3, at[1])
    yield "down", (at[0], (at[1] + 1) % 3)

problem = Problem.from_functions((0, 0), moves, lambda at: False)
"""
    assert_same_layers(define(source)["problem"])


RECORDS = """
import copy
from statesearch import Problem

PRESET = {{"owner": (7, 8), "term": 2}}

def moves(state):
    if state["term"] < 3:
        for name in "ab":
            new = copy.deepcopy(state)
            new["term"] += 1
            {change}
            yield name, new

def key(state):
    return state["term"], state["owner"], tuple(state["log"]), frozenset(state["votes"])

start = {{"term": 0, "owner": None, "log": [], "votes": set()}}
problem = Problem.from_functions(start, moves, lambda state: False, state_key=key)
"""


@pytest.mark.parametrize(
    "change",
    [
        "new.update(owner=name, votes={name})",
        "new['votes'].add(name); new['log'].append(name)",
        "new['log'].append((state['term'], state.get('owner'))); new['owner'] = name",
        "new = {**state, 'term': new['term'], 'log': state['log'] + [state['term']]}",
        "new['owner' if name == 'a' else 'other'] = (1, name)",
        "new.update(dict.fromkeys(['owner'], 1.5 if name == 'a' else b'x'))",
        "new.update({'owner': len(name)} if name == 'a' else PRESET)",
        "new = {k: name if k == 'owner' else v for k, v in new.items()}",
    ],
)
def test_a_dict_may_serve_as_a_record(change):
    assert_same_layers(define(RECORDS.format(change=change))["problem"])


def test_a_key_that_turns_out_to_hold_a_list_raises_as_in_python():
    change = "new['owner'] = [1] if new['term'] == 2 else name"
    problem = define(RECORDS.format(change=change))["problem"]
    for engine in "python", "compiled":
        with pytest.raises(ProblemError, match="hashable"):
            census(problem, engine=engine)


def test_a_wrong_guess_at_a_field_never_changes_the_answer():
    def moves(state):
        if state["a"] is None:
            yield "fill", {name: [1] for name in state}

    def key(state):
        return state["a"] is None, len(state["b"])

    problem = Problem.from_functions({"a": None, "b": []}, moves, lambda s: s["b"], state_key=key)
    assert solve(problem).depth == 1
    with contextlib.suppress(CompileError):
        assert solve(problem, engine="compiled").depth == 1


STOCK = """
import collections, copy
from collections import defaultdict
from statesearch import Problem

def moves(state):
    turn, stock = state
    for name in "ab" if turn < 3 else "":
        new = {copy}
        {change}
        yield name, (turn + 1, new)

def key(state):
    return state[0], tuple((name, {frozen}) for name, x in state[1].items())

problem = Problem.from_functions((0, {start}), moves, lambda state: False, state_key=key)
"""


def stock(start, change, copy="copy.deepcopy(stock)", frozen="x"):
    return define(STOCK.format(**locals()))["problem"]


@pytest.mark.parametrize(
    "arguments",
    [
        ("defaultdict(int)", "new[name] += 1", "stock.copy()"),
        ("defaultdict(int, a=1)", "new[name] += stock['a']"),
        ("defaultdict(bool)", "new[name] = not new[name]", "defaultdict(bool, stock)"),
        ("defaultdict(str)", "new[name] += name"),
        ("defaultdict(list)", "new[name].append(turn)", "copy.deepcopy(stock)", "tuple(x)"),
        ("defaultdict(set)", "new[name].add(turn)", "copy.deepcopy(stock)", "frozenset(x)"),
        ("defaultdict(dict)", "new[name][turn] = 1", "copy.deepcopy(stock)", "tuple(x)"),
        ("{}", "new[name] = turn", "defaultdict(float if name == 'a' else None, stock)"),
        ("{}", "new[name] = turn", "defaultdict(tuple, stock) if turn % 2 else dict(stock)"),
    ],
)
def test_a_defaultdict_keeps_its_factory(arguments):
    assert_same_layers(stock(*arguments))


def test_an_object_may_compare_defaultdicts():
    assert_same_layers(shelf(ANY_ORDER, "collections.defaultdict(int)"))


@pytest.mark.parametrize(
    ("start", "change", "message"),
    [
        ("defaultdict(lambda: 1)", "new[name] += 1", "not a built-in class"),
        ("defaultdict(int)", "new[name] += turn and stock['c']", "missing key"),
    ],
)
def test_a_defaultdict_that_a_row_would_change_is_refused(start, change, message):
    with pytest.raises(CompileError, match=message):
        census(stock(start, change), engine="compiled")


def test_disk_refuses_a_defaultdict(tmp_path):
    with pytest.raises(ProblemError, match="Disk cannot store the defaultdict"):
        census(stock("defaultdict(int)", "new[name] += 1"), engine=Disk(tmp_path))
