"""Keys in a bitmap by rank give just what hashed keys give, even where the ranking is wrong."""

import math
import random
import time
from itertools import pairwise

import attrs
import pytest

from statesearch import Problem, census, layers, solve
from statesearch._compiler import LANES, Words, compile_program
from statesearch._engines import ReversibilityChecks
from statesearch._engines.native import expansion, specializing
from statesearch._engines.native.algorithms.breadth_first import density
from statesearch._engines.native.algorithms.breadth_first import search as breadth_first
from statesearch._engines.native.algorithms.breadth_first import steps as layer_steps
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.storage import Encoder, KeyRanker, VisitedSet, rank_keys
from statesearch._state import Codec, Nothing, Packing, Ranges, Ranking, Symbols

pytest.importorskip("llvmlite")


@attrs.frozen
class Shuffles(Problem):
    """Moves that rearrange a tuple, and others that change an item when it is in some place."""

    start: tuple
    orders: tuple
    changes: tuple
    goal: tuple
    reversible: bool = False

    def initial_state(self):
        return self.start

    def successors(self, state):
        for number, order in enumerate(self.orders):
            yield number, tuple([state[place] for place in order])
        for place, old, new, first in self.changes:
            if state[place] == old and (first < 0 or state[0] == first):
                items = list(state)
                items[place] = new
                yield -1 - place, tuple(items)

    def is_goal(self, state):
        return state == self.goal

    def is_reversible(self):
        return self.reversible


class KeyedShuffles(Shuffles):
    def state_key(self, state):
        return min(state, state[::-1])


def shuffles(seed):
    rng = random.Random(seed)
    scale, low = rng.choice([(1, 0), (1, -3), (7, 100), (1, 2**40)])
    items = rng.choice([range(6), range(6), [0, 0, 0, 1, 1, 2, 3], [0, 1, 1, 0, 1]])
    start = tuple(low + scale * item for item in items)
    orders = [rng.sample(range(len(start)), len(start)) for _ in range(rng.randint(2, 3))]
    changes = [(0, 2**50, 0, -1)]
    if is_reversible := seed % 3 == 0:
        orders += [sorted(range(len(start)), key=order.__getitem__) for order in orders]
    for _ in range(rng.randrange(3)):
        place, old = rng.randrange(1, len(start)), rng.choice(start)
        new, first = rng.choice([0, start[0], start[-1] + 1]), rng.choice([-1, start[-1]])
        changes += [(place, old, new, first), (place, new, old, first)][: 1 + is_reversible]
    goal = tuple(rng.sample(start, len(start)))
    cls = KeyedShuffles if seed % 3 == 1 else Shuffles
    return cls(start, tuple(map(tuple, orders)), tuple(changes), goal, is_reversible)


def outcomes(problem, **options):
    count = census(problem, max_states=2000, **options)
    result = solve(problem, max_states=2000, **options)
    found = [list(x) for _, x in zip(range(6), layers(problem, **options), strict=False)]
    path = getattr(result, "states", None), getattr(result, "actions", None)
    return count.sizes, count.farthest, count.reason, type(result), path, found


@pytest.fixture
def ranked(monkeypatch):
    """The set of keys, each time that one has taken a ranking."""
    sets, start_ranking = [], VisitedSet.start_ranking

    def spy(visited, ranker):
        sets.append(visited)
        return start_ranking(visited, ranker)

    monkeypatch.setattr(VisitedSet, "start_ranking", spy)
    return sets


def test_dense_and_hashed_storage_give_the_same_result(monkeypatch, ranked):
    monkeypatch.setattr(density, "_CACHED_BITS", 0)
    monkeypatch.setattr(density, "_BYTES_A_KEY", 2**12)
    for seed in range(36):
        problem, rng = shuffles(seed), random.Random(seed)
        options = {"engine": "compiled", "threads": rng.choice([1, 2, 3, 5])}
        monkeypatch.setattr(expansion, "_WORTH_A_THREAD", rng.choice([1e-7, 1e-5]))
        monkeypatch.setattr(breadth_first, "SAMPLES", rng.choice([2, 5, 48]))
        monkeypatch.setattr(layer_steps, "_CACHED_BITS", rng.choice([0, 2**25]))
        monkeypatch.setattr(density, "_FIRST_LOOK", math.inf)
        hashed = outcomes(problem, **options)
        monkeypatch.setattr(density, "_FIRST_LOOK", rng.choice([1, 10, 50]))
        assert outcomes(problem, **options) == hashed == outcomes(problem, engine="python"), seed
    wrong = sum(visited.hashed > 0 for visited in ranked)
    assert wrong > 10
    assert len(ranked) - wrong > 10
    rankers = filter(None, (visited.ranker for visited in ranked))
    assert {bool(ranker.encoder.tree) for ranker in rankers} == {
        False,
        True,
    }


def pancakes(count):
    stack = tuple(range(count))
    flips = tuple(stack[:n][::-1] + stack[n:] for n in range(2, count + 1))
    return Shuffles(stack, flips, ((0, -1, 0, -1),), stack)


def test_nine_pancakes_are_ranked_and_match_the_published_layers(ranked):
    """OEIS A092113, row 9."""
    sizes = census(pancakes(9), engine="compiled").sizes
    assert sizes == (1, 8, 56, 391, 2278, 10666, 38015, 93585, 132697, 79379, 5804)
    assert [(x.bitmap_size, x.hashed) for x in ranked] == [(math.factorial(9), 0)]


def test_specialized_code_gives_the_same_and_hands_faults_to_python(monkeypatch):
    def flips(stack):
        for count in range(2, len(stack) + 1):
            yield count // (stack != trap[0]), stack[:count][::-1] + stack[count:]

    def spend(code, *arguments, is_settled):
        if arguments[2].tail > 150_000:
            while not code.is_done:
                unpatched(code, 1, *arguments[1:])
                time.sleep(0.01)
        used.append(code.is_done)

    used, trap, unpatched = [], [(0,) * 9], specializing.Specializer.spend
    problem = Problem.from_functions(tuple(range(9)), flips, bool)
    plain = census(problem, engine="compiled")
    monkeypatch.setattr(specializing.Specializer, "spend", spend)
    monkeypatch.setattr(specializing, "_SPARE_BYTES", 0)
    count = census(problem, engine="compiled")
    assert (count.sizes, count.farthest) == (plain.sizes, plain.farthest)
    assert used[-1]
    trap[0] = plain.farthest[0]
    with pytest.raises(ZeroDivisionError):
        census(problem, engine="compiled")


def test_a_false_is_reversible_gives_no_false_count(monkeypatch, ranked):
    """A rotation is not undone by any one move. Forgotten states would be counted again."""
    monkeypatch.setattr(breadth_first, "_FEW_KEYS", 16)
    monkeypatch.setattr(ReversibilityChecks, "grow", lambda self, depth: self._search.grow(depth))
    stack = tuple(range(9))
    orders = (*stack[1:], 0), (1, 0, *stack[2:])
    problem = Shuffles(stack, orders, ((0, -1, 0, -1),), stack, reversible=True)
    assert census(problem, engine="compiled", max_states=10**6).total == math.factorial(9)
    assert ranked


def test_a_small_search_takes_no_large_bitmap(ranked):
    assert census(pancakes(13), max_depth=5, engine="compiled").total > 100_000
    assert not ranked


def test_a_bitmap_never_ends_a_search_that_hashing_would_finish(monkeypatch, ranked):
    monkeypatch.setattr(density, "_HASHED_BYTES_A_KEY", 2**20)
    assert census(pancakes(13), max_depth=4, max_memory=2**26, engine="compiled").total > 10_000
    assert not ranked


def test_a_search_begins_with_the_packing_that_its_code_came_to(monkeypatch):
    def widen(problem, *arguments):
        repackings.append(problem)
        unpatched(problem, *arguments)

    def farthest(start, place):
        changes = ((place, start[place], 2**20, -1),)
        problem = Shuffles(start, ((0, 1, 2),), changes, start)
        return census(problem, engine="compiled").farthest

    repackings, unpatched = [], CompiledProblem.widen_codecs
    monkeypatch.setattr(CompiledProblem, "widen_codecs", widen)
    for expected in 1, 1:
        assert (farthest((0, 1, 2), 1), len(repackings)) == (((0, 2**20, 2),), expected)
    assert farthest((0, 1, 2), 2) == ((0, 1, 2**20),)
    assert farthest((-(2**30), 1, 2), 2) == ((-(2**30), 1, 2**20),)


def ranked_keys(ranker: KeyRanker, keys: Words, count: int, ranks: Words, row: Words) -> int:
    rank_keys(ranker, keys, count, ranks, row)
    return 0


def test_packed_keys_have_their_rows_ranks():
    kernels, rng = compile_program([ranked_keys]), random.Random(0)
    for cells in range(-2, 3), range(7), range(64), [3, 9, 20, 21]:
        rows = [[rng.randrange(5), *rng.sample(cells, 4), rng.randrange(900, 999)] for _ in cells]
        ranking = Ranking.guess(rows := rows * 2)
        for row in map(list, rows * 9):
            row[rng.randrange(6)] = rng.choice([*row[:5], row[2] + 64, -3])
            rows.append(row)
        packing = Packing.fit(Ranges.of_rows(rows))
        keys = []
        for row in rows:
            fields = [x - low << at for x, (low, _, at) in zip(row, packing.table, strict=True)]
            keys += (sum(fields[a:b]) for a, b in pairwise((0, *packing.ends)))
        ranks, ranker = (
            Words.of(rows[0] * len(rows)),
            KeyRanker(
                ranking, Encoder(Codec(Nothing(), Symbols(), packing), kernels, compresses=False)
            ),
        )
        kernels[ranked_keys](
            ranker, Words.of(keys, LANES), len(rows), ranks, Words.of(rows[0], LANES)
        )
        assert ranks.read(len(rows)) == list(map(ranking.rank, rows))
