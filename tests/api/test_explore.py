"""``explore`` and ``StateGraph``, against NetworkX and published figures."""

import gc
import itertools
import pickle
import weakref
from fractions import Fraction

import networkx as nx
import pytest
from random_graphs import KINDS, KeyedFloats, Weighted

from statesearch import (
    Disk,
    Problem,
    ProblemError,
    SearchError,
    census,
    explore,
    shortest_solutions,
)


@pytest.mark.parametrize("kind", KINDS)
def test_random_graphs_agree_with_networkx(kind, engine):
    for seed in range(60):
        problem = kind(seed)
        expected, graph = (
            problem.reference(),
            explore(problem, starts=problem.starts, engine=engine),
        )
        starts = {node for node, _ in problem.starts}
        depths = nx.multi_source_dijkstra_path_length(expected, starts, weight=lambda *_: 1)
        assert (graph.complete, graph.reason, graph.stats.engine) == (True, None, engine)
        assert sorted(node for node, _ in graph) == sorted(expected)
        assert [depths[node] for node, _ in graph] == sorted(depths.values())
        assert (len(graph), graph.edge_count) == (len(expected), expected.number_of_edges())
        edges = [(a[0], b[0], action) for a in graph for action, b in graph.moves(a)]
        assert sorted(edges) == sorted(expected.edges)

        goals = {node for node in expected if problem.is_end[node]}
        least = nx.multi_source_dijkstra_path_length(expected.reverse(), goals) if goals else {}
        costs = {node: pytest.approx(cost * kind.unit) for node, cost in least.items()}
        assert {node: cost for (node, _), cost in graph.to_goal.items()} == costs
        assert {node for node, _ in graph.goals} == goals
        assert {node for node, _ in graph.dead_ends} == set(expected) - set(least)
        assert len(graph.dead_ends) + len(graph.to_goal) == len(graph)
        for state in itertools.product(range(13), range(kind.tags)):
            node = state[0]
            assert (state in graph, state in graph.goals) == (node in expected, node in goals)
            assert (state in graph.dead_ends) == (node in expected and node not in least)
            assert graph.to_goal.get(state) == costs.get(node)

        exported = graph.to_networkx()
        assert {node: about for (node, _), about in exported.nodes(data=True)} == {
            node: {"depth": depths[node], "goal": node in goals} for node in expected
        }
        found = [(a[0], b[0], x["action"], x["cost"]) for a, b, x in exported.edges(data=True)]
        assert sorted(found) == [
            (*edge, pytest.approx(problem.weight(edge[2]) * kind.unit)) for edge in sorted(edges)
        ]


@pytest.mark.parametrize("limit", ["max_depth", "max_cost", "max_states"])
def test_a_limit_leaves_the_whole_layers_that_a_census_counts(limit, engine):
    for seed, most in itertools.product(range(15), range(5)):
        problem = KINDS[seed % 2](seed)
        options = {"starts": problem.starts, limit: most}
        count = census(problem, engine="python", **options)
        graph, whole = (
            explore(problem, engine=engine, **options),
            explore(problem, starts=problem.starts),
        )
        assert (len(graph), graph.complete, graph.reason) == (
            count.total,
            count.complete,
            count.reason,
        )
        assert graph.stats.depth == count.stats.depth
        assert list(graph) == list(whole)[: len(graph)] == [x for x in whole if x in graph]
        assert all(graph.moves(state) == whole.moves(state) for state in graph)
        assert set(graph.goals) == {state for state in whole.goals if state in graph}
        if not graph.complete:
            inner = list(graph)[: sum(count.sizes[:-1])]
            assert graph.edge_count == sum(len(graph.moves(state)) for state in inner)
            assert graph.to_networkx().graph == {"complete": False, "reason": limit}
            assert repr(graph).endswith(f"stopped by {limit}>")
            for name in "dead_ends", "to_goal":
                with pytest.raises(SearchError, match=f"{name} needs the whole graph, but {limit}"):
                    getattr(graph, name)


class Fan(Problem):
    """Each state has more moves than the compiled engine gathers at once."""

    def __init__(self, width, scale):
        self.width, self.scale = width, scale

    def initial_state(self):
        return 0, 0

    def successors(self, state):
        if state[1] == 0 and state[0] < 2:
            for place in range(self.width):
                yield place, (state[0] + 1, place)

    def step_cost(self, state, action, next_state):
        return (action + 1) * self.scale

    def is_goal(self, state):
        return state[0] == 2


def test_a_state_with_very_many_moves(engine):
    graph = explore(Fan(70_000, 1), engine=engine)
    assert (len(graph), graph.edge_count) == (140_001, 140_000)
    assert (len(graph.goals), len(graph.dead_ends), graph.to_goal[0, 0]) == (70_000, 69_999, 2)


def test_cheapest_solutions_through_very_many_moves():
    ways = shortest_solutions(Fan(70_000, 0), engine="compiled")
    assert (ways.count, len(ways.states)) == (70_000, 70_002)


def test_costs_to_a_goal_may_outgrow_64_bits(engine):
    assert explore(Fan(1, 2**62 + 1), engine=engine).to_goal[0, 0] == 2**63 + 2


@pytest.mark.parametrize("scale", [Fraction(1, 3), 10**30, 0.25])
def test_python_keeps_any_cost_exactly(scale):
    cost = explore(Fan(2, scale), engine="python").to_goal[0, 0]
    assert (cost, type(cost)) == (2 * scale, type(scale))


class RushHour(Problem):
    def __init__(self, board):
        self.lanes, self.start = [], ()
        for name in sorted(set(board) - {"."}):
            first, length = board.index(name), board.count(name)
            stride, place = (1, first % 6) if board[first + 1] == name else (6, first // 6)
            car = sum(1 << first + (part - place) * stride for part in range(length))
            self.lanes.append([car << at * stride for at in range(7 - length)])
            self.start += (place,)

    def initial_state(self):
        return self.start

    def successors(self, state):
        taken = sum(self.lanes[car][at] for car, at in enumerate(state))
        for car, lane in enumerate(self.lanes):
            for step in -1, 1:
                at = state[car] + step
                while 0 <= at < len(lane) and not lane[at] & taken - lane[state[car]]:
                    yield (car, at), (*state[:car], at, *state[car + 1 :])
                    at += step

    def is_goal(self, state):
        return state[0] == 4


def test_the_hardest_rush_hour_board(engine):
    puzzle = RushHour("BCDDE.BCF.EGB.FAAGHHHI.G..JIKKLLJMM.")
    graph = explore(puzzle, engine=engine)
    assert (len(graph), max(graph.to_goal.values()), len(graph.dead_ends)) == (4780, 51, 0)
    assert graph.to_goal[puzzle.start] == 51
    with pytest.raises(SearchError, match=r"4,780 states.*max_depth=(\d+)") as error:
        graph.to_graphviz()
    depth = int(error.value.args[0].split("=")[1].split()[0])
    sizes = [len(explore(puzzle, max_depth=d, engine=engine)) for d in (depth, depth + 1)]
    assert sizes[0] <= 2000 < sizes[1]


def branches(n):
    if n < 0:
        raise LookupError("below zero")
    yield "left", 2 * n + 1
    yield "right", 2 * n + 2


ENDLESS = Problem.from_functions(0, branches, lambda n: n == 5)


@pytest.mark.parametrize(("limit", "value"), [("timeout", 0.15), ("max_memory", 2**23)])
def test_time_and_memory_end_an_endless_graph(limit, value, engine):
    reports = []
    graph = explore(ENDLESS, engine=engine, progress=reports.append, **{limit: value})
    assert (graph.complete, graph.reason, reports[-1]) == (False, limit, graph.stats)
    assert len(graph) in (0, 2 ** (graph.stats.depth + 1) - 1)
    assert graph.edge_count == max(len(graph) - 1, 0)
    assert len(graph) not in graph


def test_searching_back_leaves_the_machine_its_memory(engine, monkeypatch):
    graph = explore(Fan(70_000, 1), engine=engine)
    with monkeypatch.context() as patch:
        patch.setattr("statesearch._core.memory.spare_memory", lambda: 2**20)
        for name in "dead_ends", "to_goal":
            with pytest.raises(MemoryError, match="no memory left to search back"):
                getattr(graph, name)
    assert graph.to_goal[0, 0] == 2


def test_a_users_exception_names_its_state(engine):
    with pytest.raises(LookupError, match="below zero") as error:
        explore(ENDLESS, starts=[0, -3], engine=engine)
    assert "state -3" in error.value.__notes__[-1]


def test_what_is_not_in_the_graph(engine):
    graph = explore(Fan(2, 1), engine=engine)
    for stranger in "text", None, (9, 9), (0, 0, 0), (2**70, 0):
        assert stranger not in graph
        for look_up in graph.moves, graph.to_goal.__getitem__:
            with pytest.raises(KeyError):
                look_up(stranger)
    assert graph.dead_ends == {(1, 1)} == set(graph) - graph.to_goal.keys()
    assert graph.goals | graph.dead_ends == {(2, 0), (2, 1), (1, 1)}


@pytest.mark.parametrize("kind", [Weighted, KeyedFloats])
def test_it_pickles(kind, engine):
    problem = kind(11)
    graph = explore(problem, starts=problem.starts, engine=engine)
    copy = pickle.loads(pickle.dumps(graph))
    assert (list(copy), copy.edge_count, copy.stats) == (list(graph), graph.edge_count, graph.stats)
    assert copy.to_goal == graph.to_goal != {}
    members = graph.goals, graph.dead_ends, graph.to_goal
    assert pickle.loads(pickle.dumps(members)) == members


def test_a_view_outlasts_its_graph_which_is_freed_at_once(engine):
    graph = explore(Fan(3, 1), engine=engine)
    to_goal, reference = graph.to_goal, weakref.ref(graph)
    del graph
    assert reference() is None
    gc.collect()
    assert dict(to_goal) == {(0, 0): 2, (1, 0): 1, (2, 0): 0, (2, 1): 0, (2, 2): 0}


def test_it_takes_all_of_successors_after_search_prepare():
    class Pruned(Problem):
        def search_prepare(self, check):
            check()
            self.steps = 1, 2

        def initial_state(self):
            return 0

        def successors(self, n):
            return [(step, n + step) for step in self.steps if n < 2]

        def search_successors(self, n):
            return []

        def is_goal(self, n):
            return n == 0

    assert list(explore(Pruned())) == [0, 1, 2, 3]
    stopped = explore(Pruned(), timeout=0)
    assert (list(stopped), stopped.edge_count, stopped.reason) == ([], 0, "timeout")


def test_clear_errors(tmp_path):
    with pytest.raises(SearchError, match=r'explore\(\) needs engine="python" or "compiled"'):
        explore(ENDLESS, engine=Disk(tmp_path))
    with pytest.raises(ProblemError, match="must be hashable"):
        explore(Problem.from_functions(0, lambda n: [("wrap", [n])], bool))
    with pytest.raises(ProblemError, match=r"step_cost\(\) gave -1"):
        explore(Fan(1, -1))
