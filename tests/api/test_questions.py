"""`shortest_solutions`, `distances`, reversible counts and the plot."""

import gc
import math
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise
from typing import NamedTuple

import matplotlib
import numpy as np
import pytest
from compiler.everyday import PROBLEMS, Bank, HanoiStacks, Pancakes, SlidingTiles
from naive import PUBLISHED
from test_strategies import HARDEST, Eight, Graph, Mirror, Weighted

from statesearch import (
    NoSolutionError,
    Problem,
    ProblemError,
    census,
    distances,
    layers,
    shortest_solutions,
    solve,
)
from statesearch._engines.native import chunk
from statesearch._engines.native.algorithms.breadth_first import search as breadth_first
from statesearch._engines.native.storage import visited_set


def never(state):
    return False


def always():
    return True


def test_the_hardest_eight_puzzle_has_forty_solutions(engine):
    ways = shortest_solutions(Eight(), engine=engine).unwrap()
    assert (ways.count, ways.depth, ways.stats.engine) == (40, 31, engine)
    assert len({solution.actions for solution in ways}) == 40
    assert {solution.states[-1] for solution in ways} == {Eight().goal}


def test_a_long_chain_has_one(engine):
    chain = Problem.from_functions(0, lambda n: [("up", n + 1)], lambda n: n == 70_000)
    ways = shortest_solutions(chain, engine=engine)
    assert (ways.count, [solution.depth for solution in ways]) == (1, [70_000])


def test_a_lattice_is_counted_exactly_and_listed_lazily(engine):
    def steps(at):
        return [("x", (at[0] + 1, at[1])), ("y", (at[0], at[1] + 1))]

    lattice = Problem.from_functions((0, 0), steps, lambda at: at == (40, 40))
    ways = shortest_solutions(lattice, engine=engine)
    assert ways.count == math.comb(80, 40)
    first, second = ("".join(solution.actions) for solution in islice(ways, 2))
    assert (first, second) == ("x" * 40 + "y" * 40, "x" * 39 + "yx" + "y" * 39)


def test_moves_that_a_key_makes_alike_are_counted_apart(engine):
    ways = shortest_solutions(Mirror(), starts=[0, 0], engine=engine)
    assert (ways.count, [solution.states[-1] for solution in ways]) == (2, [9, -9])
    assert shortest_solutions(Mirror(), starts=[3, -3, 1], engine=engine).count == 2


def test_starts_that_are_not_hashable_count_once_each():
    problem = Problem.from_functions(
        None, lambda a: [(0, a + 1)], lambda a: a[0] == 2, state_key=bytes
    )
    starts = [np.array([0, 1]), np.array([0, 5]), np.array([0, 1])]
    assert shortest_solutions(problem, starts=starts).count == 2


def test_a_plain_tuple_finds_a_named_one_in_a_packed_table():
    class Spot(NamedTuple):
        x: int
        y: int

    row = Problem.from_functions(Spot(5, 1), lambda s: [(0, Spot(max(s.x - 1, 0), 1))], never)
    table = distances(row, engine="compiled")
    problem = Problem.from_functions(
        0,
        lambda n: [(0, n + 1), (1, n - 1)],
        lambda n: n == 5,
        heuristic=lambda n: table.get((n, 1), 9),
    )
    assert solve(problem, engine="compiled").stats.expanded == 5


def test_a_start_that_is_a_goal_is_one_solution(engine):
    ways = shortest_solutions(Mirror(), starts=[9], max_depth=0, engine=engine)
    assert (bool(ways), ways.count, [solution.actions for solution in ways]) == (True, 1, [()])
    with pytest.raises(NoSolutionError):
        shortest_solutions(Mirror(), max_depth=0, engine=engine).unwrap()


@pytest.mark.parametrize("name", ["hanoi stacks", "river crossing", "knight", "bridge", "peterson"])
def test_the_engines_agree_on_everyday_problems(name, monkeypatch):
    monkeypatch.setattr(chunk, "MOST_SUCCESSORS", 2)

    def answers(engine):
        problem = PROBLEMS[name]
        table, ways = distances(problem, engine=engine), shortest_solutions(problem, engine=engine)
        paths = [table.path(state).actions for state in islice(table, 0, None, 20)]
        return [(state, table[state]) for state in table], paths, (ways and ways.count) or 0

    assert repr(answers("compiled")) == repr(answers("python"))


def test_a_state_with_more_successors_than_a_chunk_holds(engine, monkeypatch):
    monkeypatch.setattr(chunk, "MOST_SUCCESSORS", 16)
    problem = Problem.from_functions(
        0, lambda n: ((i, n + i) for i in range(1, 101) if n < 300), lambda n: n == 290
    )
    assert shortest_solutions(problem, engine=engine).count == math.comb(12, 2)
    assert distances(problem, engine=engine) == {n: -(-n // 100) for n in range(400)}


def test_distances_give_the_hardest_starts_and_hints(engine):
    table = distances(Eight(), backward=True, engine=engine)
    assert (len(table), table.complete, table.reason) == (181_440, True, None)
    assert {state for state, cost in table.items() if cost == 31} == {
        HARDEST,
        (6, 4, 7, 8, 5, 0, 3, 2, 1),
    }
    assert [table[state] for state in table.path(HARDEST).states] == list(range(31, -1, -1))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(table.get, islice(table, 500))) == list(islice(table.values(), 500))


def test_distances_are_looked_up_as_in_a_dict(engine):
    table = distances(Pancakes((0, 1, 2)), engine=engine)
    gc.collect()
    assert table[1.0, False, 2] == 1
    strangers = (
        (1, 0),
        (1, 0, 2, 3),
        (1.5, 0, 2),
        ("1", 0, 2),
        (2**70, 0, 0),
        (0, 0, 0),
        None,
        "abc",
    )
    for stranger in strangers:
        assert stranger not in table
        assert table.get(stranger, "none") == "none"
        with pytest.raises(KeyError):
            table[stranger]
        with pytest.raises(KeyError):
            table.path(stranger)
    with pytest.raises(TypeError):
        table[[0, 1, 2]]
    assert repr(table) == "<Distances of 6 states>"
    banks = distances(PROBLEMS["river crossing"], engine=engine)
    assert (banks[(Bank.FAR,) * 4], ("far",) * 4 in banks) == (7, False)
    stacks = distances(HanoiStacks(2), engine=engine)
    assert (stacks[(), (), (2, 1)], ((), (), (2, 1, 0)) in stacks) == (3, False)


def test_distances_within_a_depth(engine):
    table = distances(Eight(), max_depth=3, engine=engine)
    assert (sorted(table.values()), table.reason) == (
        [0, *[1] * 3, *[2] * 5, *[3] * 10],
        "max_depth",
    )
    assert len(distances(Eight(), timeout=0, engine=engine)) <= 1


def test_backward_starts_stand_for_the_goals(engine):
    problem = Graph([(0, 1, 1), (1, 2, 1)], 0, [1, 2])
    assert distances(problem, backward=True, starts=[2], engine=engine) == {2: 0, 1: 1, 0: 2}
    with pytest.raises(ProblemError, match="is false"):
        distances(problem, backward=True, starts=[0], engine=engine)


@pytest.mark.parametrize("made_by", ["python", "compiled"])
def test_a_heuristic_may_look_things_up_in_distances(engine, made_by):
    def blurred(state, tiles):
        return tuple(tile if tile in tiles else 9 for tile in state)

    class Guided(Eight):
        def heuristic(self, state):
            pairs = zip(self.patterns, self.tables, strict=True)
            return max(table.get(blurred(state, tiles), math.inf) for tiles, table in pairs)

    problem = Guided()
    problem.patterns = (0, 1, 2, 3, 4), (0, 5, 6, 7, 8)
    problem.tables = [
        distances(problem, starts=[blurred(problem.goal, tiles)], engine=made_by)
        for tiles in problem.patterns
    ]
    result = solve(problem, engine=engine)
    assert (result.depth, result.stats.expanded < 10_000) == (31, True)


def test_a_heuristic_may_look_up_strings(engine):
    edges = [("a", "b", 2), ("b", "c", 3), ("a", "c", 9), ("a", "lost", 0)]
    graph = Weighted(edges, "a", ["c"])
    left = distances(graph, backward=True, engine=engine)
    problem = Problem.from_functions(
        "a",
        graph.successors,
        graph.is_goal,
        step_cost=graph.step_cost,
        heuristic=lambda state: left[state] if state in left else math.inf,  # noqa: SIM401
    )
    result = solve(problem, engine=engine)
    assert (result.cost, result.stats.expanded) == (5, 2)


class Reversible(SlidingTiles):
    def is_reversible(self):
        return True


class Sideways(Reversible):
    def state_key(self, state):
        return (*state, *state, state[0] * 2**40)


def test_a_reversible_census_matches_the_published_layers(engine):
    size, name = ((2, 5), "sliding_2x5") if engine == "compiled" else ((3, 3), "sliding_3x3")
    count = census(Reversible(*size), engine=engine)
    assert (list(count.sizes), count.stats.states) == (PUBLISHED[name]["layers"], count.total)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("cls", [Reversible, Sideways])
def test_reversible_layers_hold_the_same_states(engine, cls, threads, monkeypatch):
    monkeypatch.setattr(breadth_first, "_FEW_KEYS", 8)
    monkeypatch.setattr(chunk, "MOST_SUCCESSORS", 64)
    monkeypatch.setattr(visited_set, "BITMAP_BITS", 9)
    found = [list(layer) for layer in layers(cls(2, 4), engine=engine, threads=threads)]
    assert found == [list(layer) for layer in layers(SlidingTiles(2, 4))]
    assert census(cls(2, 4), engine=engine, max_states=15_000).stats.states == 15_000


def test_a_false_claim_is_caught(engine):
    problem = Problem.from_functions(
        0, lambda n: [("on", (n + 1) % 9)], never, is_reversible=always
    )
    with pytest.raises(ProblemError, match="no move undoes 'on', which leads from 0 to 1"):
        census(problem, engine=engine)
    with pytest.raises(ProblemError, match="no move undoes"):
        list(layers(problem, engine=engine))


def test_one_hidden_one_way_move_does_not_make_a_census_endless(engine):
    def moves(n):
        step = n - 2**40
        yield from ((0, n + d) for d in (1, -1) if 0 <= step + d <= 20_011)
        if step == 20_010:
            yield "home", 2**40

    problem = Problem.from_functions(2**40, moves, never, is_reversible=always)
    with pytest.raises(ProblemError, match=r"is_reversible\(\) is true, but"):
        census(problem, engine=engine, max_states=10**8)


def test_the_plot():
    matplotlib.use("agg")
    from matplotlib import pyplot

    count = census(Pancakes((0, 1, 2, 3, 4)))
    ax = count.plot()
    assert [bar.get_height() for bar in ax.patches] == [1, 4, 12, 35, 48, 20]
    assert ax.get_title() == "120 states, to depth 5"
    chain = census(Problem.from_functions(0, lambda n: [(0, n + 1)], never), max_depth=1000)
    assert chain.plot(ax) is ax
    assert ax.get_title().endswith("stopped by max_depth")
    assert all(a == b for a, b in pairwise(ax.lines[0].get_ydata()))
    pyplot.close("all")


def test_the_plot_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "statesearch._core.plot", raising=False)
    with pytest.raises(ImportError, match=r"statesearch\[plot\]"):
        census(Pancakes((0, 1))).plot()
