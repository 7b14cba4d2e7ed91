"""Every change of a store's encoding, forced in mid-search, leaves Python's result."""

import gc
import random
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import islice

import pytest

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
from statesearch._core import LimitReached
from statesearch._engines.native import driver, frontier, store
from statesearch._engines.native.algorithms.breadth_first import density
from statesearch._engines.native.algorithms.breadth_first import search as breadth_first
from statesearch._engines.native.storage import VisitedSet, index, recoder, state_log
from statesearch._state import Packing, Ranges

SIDE = 14


@dataclass
class Field(Problem):
    """A walk on a grid. Each cell has a fixed load, and a few loads far from the start are odd."""

    loads: tuple
    goal: tuple

    def at(self, x, y):
        return x, y, *self.loads[x * SIDE + y]

    def initial_state(self):
        return self.at(0, 0)

    def successors(self, state):
        x, y = state[0], state[1]
        for way, (dx, dy) in enumerate(((1, 0), (0, 1), (-1, 0), (0, -1))):
            if 0 <= x + dx < SIDE and 0 <= y + dy < SIDE:
                yield way, self.at(x + dx, y + dy)

    def is_goal(self, state):
        return state[:2] == self.goal

    def goal_states(self):
        return [self.at(*self.goal)]

    def is_reversible(self):
        return self.goal[0] % 2 == 0

    def predecessors(self, state):
        return self.successors(state)


class Keyed(Field):
    def state_key(self, state):
        return state[0], state[1], state[3], state[5]


class Hilly(Keyed):
    def step_cost(self, state, way, after):
        return 1 + (after[0] * 7 + after[1] * 3) % 4

    def heuristic(self, state):
        return abs(state[0] - self.goal[0]) + abs(state[1] - self.goal[1])


class Slippery(Hilly):
    """Far from the start, some costs and estimates are floats."""

    def step_cost(self, state, way, after):
        cost = super().step_cost(state, way, after)
        return cost + 0.1 if after[0] + after[1] > 9 and after[0] % 3 else cost

    def heuristic(self, state):
        return super().heuristic(state) * (0.9 if state[1] > 10 else 1)


class Crowded(Field):
    """Each row has other members for its set, so masks fill up or prove sparse."""

    def at(self, x, y):
        return *super().at(x, y), frozenset(range(30 * x, 30 * x + 30))


def field(kind, seed):
    """A load is two numbers, a tuple of tuples, and a tuple that may be ``None``."""
    rng = random.Random(seed)

    def number():
        return rng.choice([-1, 1]) * rng.getrandbits(rng.choice([3, 9, 20, 40, 63]))

    def items():
        return tuple(rng.randrange(3) for _ in range(rng.choice([0, 1, 2, 3, 9, 40])))

    loads = [[0, 1, ((1, 2), (0, 1)), None if n % 3 else (1, 2)] for n in range(SIDE**2)]
    for _ in range(rng.randint(2, 7)):
        cell = rng.randrange(4, SIDE) * SIDE + rng.randrange(SIDE)
        part = rng.randrange(2 if seed % 3 == 0 else 4)
        nested = tuple(items() for _ in range(rng.randrange(5)))
        loads[cell][part] = [number(), number(), nested, items()][part]
    # So that every seed's data has the same types, and shares its machine code.
    loads[-1][2:] = ((), (1,), (1, 2, 3)), (1,)
    return kind(tuple(map(tuple, loads)), (SIDE - 1 - seed % 2, SIDE - 2))


def path(strategy, problem, **options):
    found = solve(problem, strategy=strategy, **options)
    return found.states, found.stats.states


def table(problem, **options):
    found = distances(problem, **options)
    states = list(found)[::17]
    return list(found.items()), [(found[state], found.path(state).states) for state in states]


def graph(problem, **options):
    found = explore(problem, **options)
    return list(found), found.edge_count, [found.to_goal[state] for state in list(found)[::9]]


def ways(problem, **options):
    found = shortest_solutions(problem, **options)
    return found.count, [way.states for way in islice(found, 3)]


CALLS = {
    **{name: partial(path, name) for name in ("bfs", "astar", "bidirectional", "anytime")},
    "census": lambda problem, **options: (x := census(problem, **options)).sizes + x.farthest,
    "layers": lambda problem, **options: [list(layer) for layer in layers(problem, **options)],
    "distances": table,
    "explore": graph,
    "shortest_solutions": ways,
}


@pytest.fixture
def events(monkeypatch, batches):
    """Makes every table small, and counts what the stores do."""
    seen = Counter()

    def count(owner, name, label):
        original = getattr(owner, name)

        def counted(*arguments):
            seen[label(*arguments)] += 1
            return original(*arguments)

        monkeypatch.setattr(owner, name, counted)

    def of_recoding(job, codec, relayout):
        is_longer = codec.shape != job.old.codec.shape
        return "longer" if is_longer else "tree" if job.old.tree else "word"

    monkeypatch.setattr(index, "_FIRST_SLOTS", 8)
    monkeypatch.setattr(recoder, "_LEAVES_AT_ONCE", 500)
    monkeypatch.setattr(store.StateStore, "_remember_packing", lambda _: None)
    count(recoder.Recoder, "recode", of_recoding)
    count(VisitedSet, "drain", lambda visited, _: "ranks" if visited.ranker else "keys")
    count(frontier.Frontier, "_use_floats", lambda side: "floats" * (side.expanded > 9))
    count(driver.NativeSearch, "_widen", lambda *_: "restart")
    return seen


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (kind, name)
        for kind in (Field, Keyed, Hilly, Slippery)
        for name in CALLS
        if (issubclass(kind, Hilly) and name not in ("bfs", "bidirectional", "census", "layers"))
        or (not issubclass(kind, Hilly) and name != "anytime")
    ],
)
def test_the_search_goes_on_where_it_was(kind, name, events):
    for seed in range(12):
        problem = field(kind, seed)
        compiled = CALLS[name](problem, engine="compiled", threads=1 + seed % 3)
        assert compiled == CALLS[name](problem, engine="python"), seed
    assert {"word", "tree", "longer"} <= events.keys()
    assert ("floats" in events) == (kind is Slippery)
    assert "restart" not in events


@pytest.mark.parametrize("name", sorted(set(CALLS) - {"anytime"}))
def test_masks_give_way_to_lists_in_mid_search(name, events):
    for seed in range(3):
        problem = field(Crowded, seed)
        compiled = CALLS[name](problem, engine="compiled", threads=1 + seed)
        assert compiled == CALLS[name](problem, engine="python"), seed
    assert events["restart"] == 3


@pytest.mark.parametrize("kind", [Field, Slippery, Crowded])
def test_idastar_begins_again_with_wider_rows(kind, events):
    for seed in 1, 2, 4:
        problem = field(kind, seed)
        problem.goal = 11, 1 + seed
        found = [solve(problem, strategy="idastar", engine=x) for x in ("compiled", "python")]
        assert found[0].states == found[1].states, seed
    assert events["restart"]


def test_floats_cannot_join_ints_that_they_would_round():
    def cost(state, action, after):
        return 2**60 if after == 1 else 0.5

    class Steep(Problem):
        initial_state, is_goal = staticmethod(lambda: 0), staticmethod(lambda n: n == 2)
        successors, step_cost = staticmethod(lambda n: [(0, n + 1)]), staticmethod(cost)

    for call in solve, partial(explore, max_depth=2):
        with pytest.raises(CompileError, match="53 bits"):
            call(Steep(), engine="compiled")


@pytest.mark.parametrize("kind", [Field, Keyed])
def test_keys_are_repacked_when_the_log_has_forgotten_them(kind, events, monkeypatch):
    def forget(log, states, parents):
        (log.states + log.first).write([-1] * max(states - log.first, 0))
        log.first = max(log.first, states)

    monkeypatch.setattr(state_log.StateLog, "forget", forget)
    monkeypatch.setattr(breadth_first, "_SMALL_LOG", 0)
    monkeypatch.setattr(density, "_CACHED_BITS", 0)
    monkeypatch.setattr(
        density, "_with_room", lambda x: x | Ranges(x.least, (13, 13, *x.least[2:]))
    )
    for seed in range(30):
        monkeypatch.setattr(density, "_FIRST_LOOK", [3, 6, 10**9][seed // 3 % 3])
        problem = field(kind, seed)
        compiled = CALLS["layers"](problem, engine="compiled", threads=1 + seed % 2)
        assert compiled == CALLS["layers"](problem, engine="python"), seed
    assert {"keys", "ranks"} <= events.keys()
    assert "restart" not in events


def test_a_table_is_whole_after_a_stop_in_the_middle_of_repacking(events, monkeypatch):
    def reserve(owner, size, original=store.StateStore.reserve):
        if not (left := calls.pop()):
            raise LimitReached("max_memory")
        calls.append(left - 1)
        original(owner, size)

    monkeypatch.setattr(store.StateStore, "reserve", reserve)
    problem, sizes = field(Hilly, 1), set()
    whole = distances(problem, engine="python")
    for allowed in range(3, 150, 2):
        calls = [allowed]
        part = distances(problem, engine="compiled")
        assert all(part[state] == whole[state] == cost for state, cost in part.items())
        sizes.add(len(part))
    assert len(sizes) > 3


def test_threads_agree_on_the_parts_that_they_add_together(events):
    def moves(state):
        low, high = state
        for step in 1, 2, 3, 4:
            yield step, ((low + (step << 40)) % (499 << 40), high)
            yield step, (low, (high + (step << 40)) % (401 << 40))

    torus = Problem.from_functions((0, 0), moves, lambda state: False)
    assert census(torus, engine="compiled", threads=4).total == 499 * 401


@pytest.mark.parametrize("seed", range(40))
def test_a_packing_for_a_tree_covers_its_ranges_in_even_words(seed):
    rng = random.Random(seed)
    rows = [[rng.getrandbits(rng.choice([1, 4, 8])) - 3 for _ in range(5 * seed + 2)] for _ in "ab"]
    packing = Packing.fit(ranges := Ranges.of_rows(rows), for_tree=True)
    assert packing.covers(ranges)
    assert packing.words.bit_count() == 1
    assert packing.words < 4 * Packing.fit(ranges).words


def test_values_far_from_zero_are_packed_into_one_word_if_they_can_be():
    ranges = Ranges((1000,) * 20, (1005,) * 20)
    assert (Packing.fit(ranges).words, Packing.fit(ranges, for_tree=True).words) == (4, 1)


@dataclass
class Rivals(Problem):
    """From 2, a move is skipped for 1's sake, the next makes 1 stale, and the last is wide."""

    load: int

    def initial_state(self):
        return 0, 0, 0

    def successors(self, state):
        if state[0] == 0:
            yield from ((5, (1, 2, 0)), (1, (2, 0, 0)))
        if state[0] == 2:
            yield from ((4, (1, 0, 0)), (4, (3, 1, 0)), (9, (4, 0, self.load)))
        if state[0] in (1, 3):
            yield 1, (5, 0, 0)

    def step_cost(self, state, cost, after):
        return cost

    def is_goal(self, state):
        return state[0] == 5

    def state_key(self, state):
        return state[0]

    def search_dominance(self, state):
        return 1 if state[0] == 3 else state[0], (state[1],)


def test_a_repacking_gives_no_move_a_second_chance_under_dominance(events):
    assert path("astar", Rivals(2**40), engine="compiled") == path(
        "astar", Rivals(2**40), engine="python"
    )
    assert events["word"]


def test_a_lookup_gets_the_memory_that_the_search_was_refused(events, monkeypatch):
    def pages(size, dense=False, original=index.Pages):
        if size > 400 and dense and not refused:
            refused.append(size)
            raise LimitReached("max_memory")
        return original(size, dense=dense)

    refused, problem = [], field(Field, 0)
    monkeypatch.setattr(index, "Pages", pages)
    found = explore(problem, engine="compiled")
    assert found.reason == "max_memory"
    assert all(state in found for state in found)


@pytest.mark.parametrize(
    ("strategy", "maximize"),
    [("bfs", False), ("astar", False), ("dfs", False), ("astar", True), ("anytime", True)],
)
def test_a_search_is_freed_without_the_collector(strategy, maximize):
    def moves(state):
        count, _ = state
        yield 0, (count + 1, frozenset({count % (3 if count < 2000 else 5000)}))

    bound = (lambda state: 5) if maximize else None
    endless = Problem.from_functions((0, frozenset()), moves, lambda state: False, heuristic=bound)
    options = {"strategy": strategy, "maximize": maximize, "engine": "compiled"}
    solve(endless, max_states=9000, **options)
    gc.collect()
    gc.disable()
    try:
        assert solve(endless, timeout=0.3, **options).reason == "timeout"
        assert not any(issubclass(type(each), driver.Algorithm) for each in gc.get_objects())
    finally:
        gc.enable()


def test_a_thread_touches_one_arena_however_many_chunks_it_takes():
    def moves(cell):
        row, column = cell
        step = 1 if (row * 31 + column * 17) % 97 else ([1] * 3_000_000)[row]
        yield from ((0, (min(row + step, 99), column)), (1, (row, min(column + 1, 99))))

    square = Problem.from_functions((0, 0), moves, bool)
    assert census(square, engine="compiled", threads=2, max_memory=150 * 2**20).total == 10_000
