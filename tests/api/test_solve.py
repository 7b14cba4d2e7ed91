import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import pytest
from compiler.everyday import Jugs, Pancakes, SlidingTiles
from hypothesis import given, settings
from hypothesis import strategies as st
from naive import PUBLISHED

from statesearch import (
    NoSolutionError,
    Problem,
    Solution,
    Stopped,
    Unsolvable,
    census,
    layers,
    solve,
)


@dataclass
class Graph(Problem):
    edges: list
    goals: list

    def initial_state(self):
        return 0

    def successors(self, state):
        return enumerate(self.edges[state])

    def is_goal(self, state):
        return state in self.goals


def count_to(goal):
    return Problem.from_functions(0, lambda n: [("up", n + 1)], lambda n: n == goal)


def test_jugs(engine):
    result = solve(Jugs(3, 5, 1), engine=engine)
    assert result.actions == ("fill small", "pour") * 2 + ("empty large", "pour")
    assert result.states == ((0, 0), (3, 0), (0, 3), (3, 3), (1, 5), (1, 0), (0, 1))
    assert (result.depth, result.cost, result.stats.depth) == (6, 6, 6)
    assert result.stats.engine == engine
    assert result.unwrap() is result


def test_the_start_is_the_goal(engine):
    result = solve(count_to(0), engine=engine)
    assert result
    assert (result.actions, result.states, result.depth) == ((), (0,), 0)


def test_a_proof_and_a_stop_are_both_false_and_differ(engine):
    proof = solve(Jugs(2, 4, 1), engine=engine)
    stop = solve(count_to(9), max_depth=3, engine=engine)
    assert (type(proof), type(stop)) == (Unsolvable, Stopped)
    assert not proof
    assert not stop
    assert (proof.stats.states, proof.stats.expanded) == (6, 6)
    with pytest.raises(NoSolutionError, match="none of the 6 reachable states"):
        proof.unwrap()
    with pytest.raises(NoSolutionError, match=r"stopped by max_depth.* cost 4 or more"):
        stop.unwrap()


def test_results_pickle(engine):
    jugs = Jugs(3, 5, 4)
    for result in (
        solve(jugs, engine=engine),
        solve(jugs, engine=engine, max_depth=1),
        solve(Jugs(2, 4, 1), engine=engine),
        census(jugs, engine=engine),
    ):
        assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("chain", [[0, (), None, ""], [None, 1, "1", (1,), frozenset(), b""]])
def test_false_states_and_mixed_types(chain):
    def successors(state):
        return [("next", later) for later in chain[: chain.index(state) + 2]]

    problem = Problem.from_functions(chain[0], successors, lambda state: state == chain[-1])
    assert solve(problem).states == tuple(chain)


def test_a_very_long_path(engine):
    assert solve(count_to(200_000), engine=engine).states == tuple(range(200_001))


def test_actions_are_any_objects(engine):
    action = [object()]
    problem = Problem.from_functions(0, lambda n: [(action, n + 1)], lambda n: n == 1)
    assert solve(problem, engine=engine).actions[0] is action


def test_starts(engine):
    problem = count_to(10)
    assert solve(problem, starts=iter([0, 7, 7, 3]), engine=engine).states == (7, 8, 9, 10)
    assert census(problem, starts=[0, 7, 7], max_depth=1, engine=engine).sizes == (2, 2)
    assert census(problem, starts=range(70_000), max_depth=1, engine=engine).sizes == (70_000, 1)
    assert solve(problem, starts=range(70_000), engine=engine).states == (10,)


class Counters(Problem):
    """Three interchangeable counters, in a list."""

    def initial_state(self):
        return [0, 0, 0]

    def successors(self, state):
        for index in reversed(range(3)):
            if state[index] < 3:
                yield index, [n + (i == index) for i, n in enumerate(state)]

    def is_goal(self, state):
        return sorted(state) == [0, 1, 2]

    def state_key(self, state):
        return tuple(sorted(state))


def test_state_key_merges_states_and_keeps_real_ones(engine):
    assert census(Counters(), engine=engine).total == 20  # multisets of three from four
    result = solve(Counters(), engine=engine)
    assert result.states == ([0, 0, 0], [0, 0, 1], [0, 0, 2], [0, 1, 2])
    assert result.actions == (2, 2, 1)


def test_state_key_from_functions(engine):
    ring = Problem.from_functions(0, lambda n: [(0, n + 1)], bool, state_key=lambda n: n % 7)
    assert census(ring, engine=engine).sizes == (1,) * 7


class Plain:
    def initial_state(self):
        return 0

    def successors(self, state):
        return [("up", state + 1)] if state < 4 else []

    def state_key(self, state):
        return 0


def test_a_plain_object_has_no_hooks_and_needs_no_goal_to_be_counted(engine):
    assert census(Plain(), engine=engine).total == 5
    assert [list(layer) for layer in layers(Plain(), engine=engine)] == [[0], [1], [2], [3], [4]]


def test_layers_are_lazy_and_stay_valid(engine):
    doubling = Problem.from_functions(1, lambda n: [(0, 2 * n), (1, 2 * n + 1)], bool)
    first = list(islice(layers(doubling, engine=engine), 20))
    assert [(layer.depth, len(layer)) for layer in first] == [(d, 2**d) for d in range(20)]
    assert sorted(first[3]) == list(range(8, 16))
    assert sorted(first[18]) == list(range(2**18, 2**19))


def test_census_fields(engine):
    """OEIS A092113, row 5."""
    whole = census(Pancakes((0, 1, 2, 3, 4)), engine=engine)
    assert whole.sizes == (1, 4, 12, 35, 48, 20)
    assert (whole.total, len(whole.farthest), whole.complete, whole.reason) == (120, 20, True, None)
    part = census(Pancakes(tuple(range(8))), max_depth=5, engine=engine)
    assert (len(part.sizes), part.complete, part.reason) == (6, False, "max_depth")
    assert len(set(part.farthest)) == 1000


@pytest.mark.parametrize(("rows", "columns"), [(3, 3), (2, 5)])
def test_published_sliding_puzzle_layers(engine, rows, columns):
    count = census(SlidingTiles(rows, columns), engine=engine)
    assert list(count.sizes) == PUBLISHED[f"sliding_{rows}x{columns}"]["layers"]


def first_shortest(graph):
    """By deepening a depth-first search, which keeps no table of states."""

    def paths(state, moves):
        if not moves:
            yield from [()] if graph.is_goal(state) else []
            return
        for action, child in graph.successors(state):
            yield from ((action, *rest) for rest in paths(child, moves - 1))

    return next((path for moves in range(len(graph.edges)) for path in paths(0, moves)), None)


@st.composite
def graphs(draw):
    node = st.integers(0, draw(st.integers(0, 7)))
    edges = draw(st.lists(st.lists(node, max_size=3), min_size=8, max_size=8))
    return Graph(edges, draw(st.lists(node, max_size=2)))


@settings(max_examples=100)
@given(graphs())
def test_the_first_shortest_solution_on_random_graphs(engine, graph):
    result = solve(graph, engine=engine)
    assert isinstance(result, Solution | Unsolvable)
    assert (result.actions if result else None) == first_shortest(graph)


def test_from_several_threads_at_once(engine):
    problem = Pancakes((3, 6, 0, 5, 1, 4, 2))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: solve(problem, engine=engine).states, range(8)))
    assert results == [solve(problem, engine="python").states] * 8


def test_from_inside_another_search(engine):
    def successors(n):
        yield "leap", n + solve(count_to(3), engine=engine).depth

    assert solve(Problem.from_functions(0, successors, lambda n: n == 9)).states == (0, 3, 6, 9)
