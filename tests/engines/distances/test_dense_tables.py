"""Arrays and hash tables give the same results."""

import enum
import random
from dataclasses import dataclass

import pytest
from formats.tables_1 import Flips, Tiles

from statesearch import Problem, distances, solve
from statesearch._engines.distances import mapping
from statesearch._engines.native.storage import index
from statesearch._engines.tables import DenseCosts, ListedRows, dense_costs


@dataclass
class Roads(Problem):
    """A grid with its corner anywhere, and a few roads to places far away."""

    corner: int
    size: int
    tolls: list
    far: int

    def initial_state(self):
        return self.corner + self.size // 2, 0

    def successors(self, state):
        x, y = state
        for a, b in (x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1):
            if 0 <= a - self.corner < self.size and 0 <= b < self.size:
                yield None, (a, b)
        if y < self.size and (x * 7 + y) % 301 == 0:
            yield None, (x, y + self.far)

    def step_cost(self, state, action, other):
        return self.tolls[(state[0] * 31 + other[1] * 17 + other[0]) % len(self.tolls)]

    def is_goal(self, state):
        return state == (self.corner, self.size - 1)

    def heuristic(self, state):
        return min(self.tolls[0], 1) * (state[0] % 2) * (state[0] != self.corner)


def roads(seed):
    rng = random.Random(seed)
    dearest = rng.choice([1, 9, 1000, 2**33])
    tolls = [rng.randint(seed % 2, dearest) for _ in range(rng.choice([5, 600]))]
    return Roads(rng.choice([0, -20, 10**6]), rng.randint(8, 40), tolls, rng.choice([0, 50, 10**5]))


@pytest.mark.parametrize("seed", range(12))
def test_dense_and_hashed_storage_give_the_same_result(seed, monkeypatch):
    def results(engine):
        found, table = solve(problem, engine=engine), distances(problem, engine=engine)
        paths = [table.path(state).states for state in sorted(table)[:: len(table) // 4]]
        assert all(table[state] == cost for state, cost in table.items())
        return found.states, found.stats.expanded, found.stats.states, dict(table.items()), paths

    problem = roads(seed)
    monkeypatch.setattr(index, "_FIRST_SLOTS", 16)
    monkeypatch.setattr(mapping, "LARGE", 0 if seed % 3 else 2**18)
    assert results("compiled") == results("python")


@pytest.mark.parametrize("large", [0, 2**18])
@pytest.mark.parametrize(
    "stack", [(3, 4, 5, 6, 7, 8), (0, 1, 9, 9, 9, -2, -2), (0, 10**9, 5, 7, -(10**12))]
)
def test_moves_that_cost_1_give_pythons_table(stack, large, monkeypatch):
    monkeypatch.setattr(mapping, "LARGE", large)
    for limits in {}, {"max_depth": 3}, {"max_states": 100}, {"max_states": 0}, {"max_cost": 0.5}:
        found, expected = (
            distances(Flips(stack), engine=engine, threads=2, **limits)
            for engine in ("compiled", "python")
        )
        assert (found, found.reason) == (expected, expected.reason)
        assert found.stats.states == expected.stats.states
        for state in list(expected)[::50]:
            assert (found[state], found.path(state).actions) == (
                expected[state],
                expected.path(state).actions,
            )
        is_dense = isinstance(found._table, DenseCosts)
        assert limits or is_dense == (not large and max(stack) < 10)


def test_a_wrong_guess_is_put_right():
    keys = [*distances(Tiles((0, 1, 2, 3, 4), 9), engine="python")]
    for stray in (0, 0, 0, 0, 0), (0, 1, 2, 3, 9):
        costs = {key: n % 200 for n, key in enumerate([*keys[:1], stray, *keys[1:]])}
        table = dense_costs(ListedRows.of(list(costs), list(costs.values())))
        assert dict(zip(table.keys(), table.values(), strict=True)) == costs
        assert (table.cost(stray), table.cost((1, 1, 1, 1, 1))) == (1, None)


@dataclass
class Listed(Problem):
    """Leads from its first state to each other, at a cost."""

    costs: dict

    def initial_state(self):
        return next(iter(self.costs))

    def successors(self, state):
        return [(None, x) for x in self.costs] if state == self.initial_state() else []

    def step_cost(self, state, action, other):
        return self.costs[other]

    def is_goal(self, state):
        return False


class Floor(enum.IntEnum):
    GROUND, ROOF = 0, 7


class Wing(enum.StrEnum):
    EAST, WEST = "east", "west"


def test_an_enum_member_is_looked_up_by_the_value_that_it_equals():
    problem = Listed({(Floor.GROUND, Wing.EAST): 0, (Floor.ROOF, Wing.WEST): 3})
    keys = (7, "west"), (0.0, Wing.EAST), (1, "west"), (7, "WEST"), (None, 7)
    for engine in "python", "compiled":
        table = distances(problem, engine=engine)
        assert list(map(table.get, keys)) == [3, 0, None, None, None]


@dataclass
class Asks(Problem):
    """Its one state's successors are what the tables say of each question."""

    tables: list
    rows: list

    def initial_state(self):
        return -1, 0, 0.0

    def successors(self, state):
        for n, row in enumerate(self.rows if state[0] < 0 else []):
            pair = row[0], row[1]
            for number, table in enumerate(self.tables):
                halves = (row[0] % 8 / 2, row[1]) if number < 2 else None
                for kind, cost in enumerate(
                    [
                        table.get(key, -1)
                        for key in (row, row[0], pair, halves, (pair, row[2]), None)
                    ]
                ):
                    yield None, (n, 8 * number + kind, float(cost))

    def is_goal(self, state):
        return False


def test_compiled_methods_read_every_kind_of_table_as_python_does():
    def listed(keys, scale=1):
        costs = {key: scale * (n % 100) for n, key in enumerate(keys)}
        return distances(Listed(costs), engine="python")

    pairs = [(a, b) for a in range(-1, 4) for b in range(3)]
    tables = [
        listed(range(-1, 5)),
        listed(pairs[1:], 1000),
        listed(pairs, 0.5),
        listed([(pair, 2) for pair in pairs]),
        listed([*pairs, (2**62, -(2**63))]),
        distances(Flips((0, 1, 2, 3, 4, 6)), max_depth=6, engine="python"),
        distances(Flips((0, 1, 2, 2, 9, 9)), engine="python"),
    ]
    assert len({type(table._stand_in.costs) for table in tables}) == 6
    rng = random.Random(1)
    rows = [tuple(rng.choice([-1, 0, 1, 2, 3, 6, 9, 64]) for _ in range(6)) for _ in range(40)]
    rows += [*list(tables[-1])[::9], *list(tables[-2])[::20], (2**62, -(2**63), 0), (0, 1, 2)]
    found, expected = (distances(Asks(tables, rows), engine=x) for x in ("compiled", "python"))
    assert found == expected
    assert {code // 8 for _, code, cost in found if cost > 0} == {*range(len(tables))}
