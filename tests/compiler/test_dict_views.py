"""Saved views of a dict, in the data."""

import collections

import pytest
from helpers import define, outcome

from statesearch import CompileError, Problem, SearchError, census, layers

SQUARES = {n: n * n % 31 for n in range(0, 30, 2)}


class Doubling(dict):
    """A view takes no notice of these methods."""

    def __getitem__(self, key):
        return 2 * super().__getitem__(key)

    def __contains__(self, key):
        return False

    def __iter__(self):
        return iter(())


def problem(expression, table):
    views = {"keys": table.keys(), "values": table.values(), "items": table.items()}
    source = f"def moves(s):\n    if (n := s[0]) < 20:\n        yield 0, (n + 1, {expression})"
    names = define(source, every=list(views.values()), named=views, **views)
    return Problem.from_functions((0, None), names["moves"], lambda state: state[0] == 20)


TABLES = [SQUARES, {4: 5}, collections.defaultdict(int, SQUARES), Doubling(SQUARES)]


@pytest.mark.parametrize("table", TABLES, ids=["dict", "small", "defaultdict", "subclass"])
@pytest.mark.parametrize(
    "expression",
    [
        "n in keys, n in values, (n, n * n) in items, len(keys), not values",
        "tuple(keys), sum(values), max(items), tuple(reversed(items)), len(every[n % 3])",
        "len(keys & {n, 2}), keys == {4}, keys.isdisjoint([n]), n in named['keys']",
    ],
)
def test_a_view_gives_what_python_gives(expression, table):
    puzzle = problem(expression, table)
    assert outcome(puzzle, "compiled") == outcome(puzzle, "python")


def test_a_view_shows_its_dict_as_it_is_now():
    table = {}
    puzzle = problem("n in keys", table)
    for key in 3, 4, 5:
        assert outcome(puzzle, "compiled") == outcome(puzzle, "python")
        table[key] = 0


def test_a_change_between_layers_is_noticed():
    table = dict(SQUARES)
    found = layers(problem("n in values", table), engine="compiled")
    next(found), next(found)
    table[0] = 7
    with pytest.raises(SearchError):
        list(found)


def test_a_dict_may_hold_its_own_views():
    table = Doubling(SQUARES)
    table.update({1: table.keys(), 3: table.values()})
    puzzle = problem("n in keys", table)
    assert outcome(puzzle, "compiled") == outcome(puzzle, "python")


def test_a_view_of_an_ordered_dict_is_refused():
    with pytest.raises(CompileError, match="odict_keys"):
        census(problem("n in keys", collections.OrderedDict(SQUARES)), engine="compiled")
