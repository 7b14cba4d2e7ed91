"""``shortest_solutions`` with costs, and its ``cost`` and ``states``."""

import math
import pickle
from collections import Counter
from fractions import Fraction

import networkx as nx
import pytest
from random_graphs import KINDS, Weighted

from statesearch import Problem, SearchError, Stopped, Unsolvable, shortest_solutions, solve


def cheapest_part(problem):
    """The least cost, and the graph of all that lies on a walk of that cost to a first goal."""
    graph, starts = problem.reference(), {node for node, _ in problem.starts}
    goals = {node for node in graph if problem.is_end[node]}
    if not goals:
        return None, graph
    graph.remove_edges_from(list(graph.out_edges(goals, keys=True)))
    before = nx.multi_source_dijkstra_path_length(graph, starts)
    after = nx.multi_source_dijkstra_path_length(graph.reverse(), goals)
    cost = min(before.get(goal, math.inf) for goal in goals)

    def is_best(a, b, weight):
        return before.get(a, math.inf) + weight + after.get(b, math.inf) == cost

    part = nx.MultiDiGraph(
        [(*x[:3], {}) for x in graph.edges(keys=True, data="weight") if is_best(*x[:2], x[3])]
    )
    part.add_nodes_from(node for node in graph if is_best(node, node, 0))
    return cost, part


@pytest.mark.parametrize("kind", KINDS)
def test_random_graphs_agree_with_networkx(kind, engine):
    outcomes = Counter()
    for seed in range(150):
        problem = kind(seed)
        (cost, part), options = cheapest_part(problem), {"starts": problem.starts, "engine": engine}
        if not (cost is None or nx.is_directed_acyclic_graph(part)):
            with pytest.raises(SearchError, match="cycle of moves that cost nothing") as error:
                shortest_solutions(problem, **options)
            cycles = nx.simple_cycles(part)
            assert any(f"state ({node}, " in str(error.value) for each in cycles for node in each)
            outcomes["endless"] += 1
            continue
        ways = shortest_solutions(problem, **options)
        if cost is None:
            assert isinstance(ways, Unsolvable)
            continue
        goals = [node for node in part if problem.is_end[node]]
        expected = [
            (start, tuple(number for *_, number in path))
            for start in set(problem.starts)
            if start[0] in part
            for path in (
                [[]] if start[0] in goals else nx.all_simple_edge_paths(part, start[0], goals)
            )
        ]
        listed = list(ways)
        assert sorted((each.states[0], each.actions) for each in listed) == sorted(expected)
        assert (ways.count, ways.depth) == (len(expected), min(each.depth for each in listed))
        for each in ways, *listed:
            assert each.cost == pytest.approx(cost * kind.unit)
        for each in listed:
            steps = zip(each.states, each.actions, each.states[1:], strict=False)
            assert all((action, b) in problem.successors(a) for a, action, b in steps)
        assert sorted(node for node, _ in ways.states) == sorted(part)
        assert set(ways.states) <= {state for each in listed for state in each.states}
        assert [node for node in range(13) if (node, 0) in ways.states] == sorted(part)
        assert len(ways.states) == len(part)
        assert shortest_solutions(problem, max_cost=ways.cost, **options).count == ways.count
        if cost:
            short = shortest_solutions(problem, max_cost=(cost - 0.5) * kind.unit, **options)
            assert (short.reason, short.lower_bound) == ("max_cost", ways.cost)
        if isinstance(early := shortest_solutions(problem, max_states=3, **options), Stopped):
            assert early.lower_bound <= ways.cost
        outcomes["several"] += ways.count > 1
    assert outcomes["several"] > 10
    assert (outcomes["endless"] > 0) == issubclass(kind, Weighted)


class Field(Problem):
    def __init__(self, width, height, straight, diagonal):
        self.corner, self.straight, self.diagonal = (width, height), straight, diagonal

    def initial_state(self):
        return 0, 0

    def successors(self, cell):
        for dx, dy in (1, 0), (0, 1), (1, 1):
            if cell[0] + dx <= self.corner[0] and cell[1] + dy <= self.corner[1]:
                yield dx + dy, (cell[0] + dx, cell[1] + dy)

    def step_cost(self, cell, action, next_cell):
        return self.straight if action == 1 else self.diagonal

    def is_goal(self, cell):
        return cell == self.corner


def test_the_same_floats_in_any_order_tie(engine):
    problem = Field(90, 40, 1.0, math.sqrt(2))
    ways = shortest_solutions(problem, engine=engine)
    assert (ways.count, ways.depth, len(ways.states)) == (math.comb(90, 40), 90, 51 * 41)
    assert ways.cost == solve(problem, engine="python").cost


@pytest.mark.parametrize(
    ("straight", "diagonal", "count"),
    [(1.0, 2.0, 13), (0.0, 0.0, 13), (1.0, 2 + 1e-10, 6), (1e14, 2e14 + 1, 6), (1e-20, 3e-20, 6)],
)
def test_costs_that_are_only_close_do_not_tie(straight, diagonal, count, engine):
    assert shortest_solutions(Field(2, 2, straight, diagonal), engine=engine).count == count


def test_only_a_limit_that_was_given_and_passed_stops_it(engine):
    assert shortest_solutions(Field(2, 0, 1e308, 1.0), engine=engine).cost == math.inf
    assert shortest_solutions(Field(2, 0, 0.0, 1.0), engine=engine, max_cost=-0.0).count == 1


def test_fractions_are_exact():
    ways = shortest_solutions(Field(2, 2, Fraction(1, 3), Fraction(2, 3)))
    assert (ways.count, ways.cost, ways.depth) == (13, Fraction(4, 3), 2)


def test_a_cycle_that_costs_very_little_is_not_free():
    roads = {"start": {"a": 1.0}, "a": {"b": 1e-14, "end": 1.0}, "b": {"a": 1e-14}, "end": {}}
    problem = Problem.from_functions(
        "start",
        lambda town: [(cost, to) for to, cost in roads[town].items()],
        lambda town: town == "end",
        step_cost=lambda town, cost, to: cost,
    )
    assert list(shortest_solutions(problem).states) == ["start", "a", "end"]


def test_it_pickles():
    ways = pickle.loads(pickle.dumps(shortest_solutions(Field(1, 1, 2, 3))))
    assert (ways.cost, ways.states, len(list(ways))) == (3, {(0, 0), (1, 1)}, 1)
    assert pickle.loads(pickle.dumps(ways.states)) == {(0, 0), (1, 1)}
