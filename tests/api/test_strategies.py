"""A*, bidirectional search and IDA*, and every call against NetworkX."""

import itertools
import math
import random
from dataclasses import dataclass, field
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from compiler.everyday import Jugs, SlidingTiles

from statesearch import (
    CompileError,
    Problem,
    ProblemError,
    Stopped,
    Unsolvable,
    census,
    check_problem,
    distances,
    shortest_solutions,
    solve,
)

STRATEGIES = ["astar", "bidirectional", "idastar"]
HARDEST = (8, 6, 7, 2, 5, 4, 3, 0, 1)


@dataclass
class Graph(Problem):
    """An action is an edge's place in the list of (source, target, cost)."""

    edges: list
    start: object
    goals: list

    def initial_state(self):
        return self.start

    def successors(self, state):
        return [(i, target) for i, (source, target, _) in enumerate(self.edges) if source == state]

    def predecessors(self, state):
        return [(i, source) for i, (source, target, _) in enumerate(self.edges) if target == state]

    def is_goal(self, state):
        return state in self.goals

    def goal_states(self):
        return self.goals


class Weighted(Graph):
    def step_cost(self, state, action, next_state):
        source, target, cost = self.edges[action]
        assert (source, target) == (state, next_state)
        return cost


@dataclass
class Guided(Graph):
    estimates: dict = field(default_factory=dict)

    def heuristic(self, state):
        return self.estimates.get(state, 0)


class GuidedWeighted(Guided, Weighted):
    pass


class Eight(SlidingTiles):
    def __init__(self, start=HARDEST):
        super().__init__(3, 3, start)
        self.goal = (1, 2, 3, 4, 5, 6, 7, 8, 0)

    def goal_states(self):
        return [self.goal]

    def is_reversible(self):
        return True

    def heuristic(self, state):
        return sum(
            abs(cell // 3 - (tile - 1) // 3) + abs(cell % 3 - (tile - 1) % 3)
            for cell, tile in enumerate(state)
            if tile
        )


def replayed(problem, solution, first, lasts):
    """The cost of a solution, after checking that its moves are real."""
    assert solution.states[0] in first
    assert solution.states[-1] in lasts
    assert len(solution.actions) == solution.depth == len(solution.states) - 1
    cost = 0
    for action, (state, child) in zip(
        solution.actions, itertools.pairwise(solution.states), strict=True
    ):
        assert (action, child) in list(problem.successors(state))
        cost += problem.step_cost(state, action, child)
    assert solution.cost == cost
    return cost


def strategies(engine, weighted):
    return ["astar", "idastar"] if weighted and engine == "compiled" else STRATEGIES


def random_case(seed, costs):
    """A graph with loops and parallel edges, and a heuristic that need not be consistent."""
    chance = random.Random(seed)
    size = chance.randint(1, 14)
    edges = [
        (chance.randrange(size), chance.randrange(size), chance.choice(costs))
        for _ in range(chance.randint(1, 3 * size))
    ]
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(size))
    graph.add_weighted_edges_from(edges)
    starts, goals = (chance.sample(range(size), min(chance.choice([1, 1, 2]), size)) for _ in "ab")
    left = nx.multi_source_dijkstra_path_length(graph.reverse(), goals)
    estimates = {node: math.inf for node in graph if node not in left and chance.random() < 0.5}
    estimates |= {node: chance.choice([0, -1, cost // 2, cost]) for node, cost in left.items()}
    cls = Guided if costs == [1] else GuidedWeighted
    return cls(edges, starts[0], goals, estimates | {-1: math.inf, -2: 0}), graph, starts, left


COSTS = {"unit": [1], "whole": [0, 0, 1, 2, 5, 9], "float": [0.0, 0.25, 1.5, 3]}


@pytest.mark.parametrize("kind", COSTS)
def test_random_graphs_agree_with_networkx(engine, kind):
    for seed in range(300 if engine == "python" else 25):
        problem, graph, starts, left = random_case(seed, COSTS[kind])
        best = min((left[start] for start in starts if start in left), default=None)
        options = {"starts": starts, "engine": engine}
        assert check_problem(problem) == []
        for strategy in strategies(engine, kind != "unit"):
            result = solve(problem, strategy=strategy, **options)
            if best is None:
                assert isinstance(result, Unsolvable)
            else:
                assert replayed(problem, result, starts, problem.goals) == best
                in_python = solve(problem, strategy=strategy, starts=starts, engine="python")
                assert result.actions == in_python.actions
            for name, limit in itertools.product(("max_cost", "max_states"), (0, 1, 3, 6)):
                result = solve(problem, strategy=strategy, **{name: limit}, **options)
                if isinstance(result, Stopped):
                    assert result.reason == name
                    assert best is None or result.lower_bound <= best
                    assert name != "max_cost" or result.lower_bound > limit
                else:
                    assert (result.cost if result else None) == best
                    assert not result or name != "max_cost" or best <= limit
        ahead = nx.multi_source_dijkstra_path_length(graph, starts)
        forward, backward = distances(problem, **options), distances(problem, True, engine=engine)
        assert (forward, backward) == (ahead, left)
        for state, cost in ahead.items():
            assert replayed(problem, forward.path(state), starts, [state]) == cost
        for state, cost in left.items():
            assert replayed(problem, backward.path(state), [state], problem.goals) == cost
        near = distances(problem, max_cost=2, **options)
        assert near == {state: cost for state, cost in ahead.items() if cost <= 2}
        assert near.complete == (near == ahead)
        some = distances(problem, max_states=4, **options)
        assert some.items() <= ahead.items()
        assert all(ahead[state] >= max(some.values(), default=0) for state in ahead.keys() - some)
        if kind == "unit":
            check_counts(problem, graph, starts, best, options)


def check_counts(problem, graph, starts, best, options):
    ways = shortest_solutions(problem, **options)
    if best is None:
        assert isinstance(ways, Unsolvable)
        return
    count = sum(
        math.prod(graph.number_of_edges(*edge) for edge in itertools.pairwise(path))
        for start, goal in itertools.product(starts, problem.goals)
        if nx.has_path(graph, start, goal)
        for path in nx.all_shortest_paths(graph, start, goal)
        if len(path) == best + 1
    )
    listed = list(ways)
    assert (ways.count, ways.depth) == (count, best)
    assert len({(each.states, each.actions) for each in listed}) == len(listed) == count
    assert {replayed(problem, each, starts, problem.goals) for each in listed} == {best}
    assert listed[0].actions == solve(problem, strategy="bfs", **options).actions
    assert shortest_solutions(problem, max_depth=best, **options).count == count
    if best:
        assert shortest_solutions(problem, max_depth=best - 1, **options).lower_bound == best
    for limit in 0, 2, 5:
        assert (
            getattr(shortest_solutions(problem, max_states=limit, **options), "lower_bound", 0)
            <= best
        )


def test_an_inconsistent_heuristic(engine):
    edges = [("S", "A", 1), ("S", "B", 3), ("A", "B", 1), ("B", "G", 3)]
    problem = GuidedWeighted(edges, "S", ["G"], {"A": 4})
    assert solve(problem, engine=engine).states == ("S", "A", "B", "G")
    assert [solve(problem, strategy=each).cost for each in STRATEGIES] == [5, 5, 5]


def test_the_first_meeting_is_not_the_best():
    edges = [("s", "v", 6), ("v", "t", 6), ("s", "t", 10)]
    assert solve(Weighted(edges, "s", ["t"]), strategy="bidirectional").cost == 10


class Mirror(Problem):
    """Walk a line to either end. A step outward costs more than one inward."""

    def initial_state(self):
        return -2

    def successors(self, n):
        return [(name, n + d) for name, d in (("right", 1), ("left", -1)) if abs(n + d) <= 9]

    def is_goal(self, n):
        return abs(n) == 9

    def goal_states(self):
        return [9]

    def state_key(self, n):
        return abs(n)

    def is_reversible(self):
        return True


class DearMirror(Mirror):
    def step_cost(self, n, action, after):
        return abs(after - n) * (3 if abs(after) > abs(n) else 1)


def test_halves_that_meet_on_a_key_give_legal_forward_moves(engine):
    result = solve(Mirror(), strategy="bidirectional", engine=engine)
    assert (result.actions, result.states[-1]) == (("left",) * 7, -9)
    assert solve(DearMirror(), strategy="bidirectional").cost == 21
    table = distances(DearMirror(), backward=True, engine=engine)
    assert (len(table), table[-2], table[2], table.path(-7).actions) == (10, 21, 21, ("left",) * 2)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_states_are_never_compared_and_free_cycles_end(strategy):
    edges = [(0, 1, 1), (0, "1", 1), (1, "1", 0), ("1", 1, 0), ("1", None, 1), (None, None, 0)]
    assert solve(Weighted(edges, 0, [None]), strategy=strategy).cost == 2
    assert isinstance(solve(Weighted(edges, 0, [()]), strategy=strategy), Unsolvable)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("cost", [-1, -0.5, math.nan, None, "1"])
def test_a_bad_cost(strategy, cost):
    with pytest.raises(ProblemError, match="not negative or NaN"):
        solve(Weighted([(0, 1, cost)], 0, [1]), strategy=strategy)


def test_a_negative_cost_on_the_compiled_engine():
    with pytest.raises(ProblemError, match=r"step_cost\(\) gave -1"):
        solve(Weighted([(0, 1, 2), (1, 2, -1)], 0, [2]), engine="compiled")


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("cost", "total"),
    [(np.uint8(200), 600), (Fraction(1, 3), 1), (0.1, 0.1 * 3)],
)
def test_kinds_of_cost(strategy, cost, total):
    problem = Weighted([(n, n + 1, cost) for n in range(3)], 0, [3])
    assert solve(problem, strategy=strategy, max_cost=total).cost == total
    assert solve(problem, strategy=strategy, max_cost=total * (1 - 1e-13)).lower_bound == total


def test_costs_past_64_bits_are_never_wrapped():
    problem = Weighted([(0, 1, 2**62), (1, 2, 2**62)], 0, [2])
    assert solve(problem).cost == 2**63
    with pytest.raises(CompileError, match="64 bits"):
        solve(problem, engine="compiled")


@pytest.mark.parametrize("problem", [Jugs(2, 4, 1), SlidingTiles(2, 3, (0, 2, 1, 3, 4, 5))])
def test_idastar_proves_a_finite_problem_unsolvable(engine, problem):
    result = solve(problem, strategy="idastar", engine=engine)
    assert isinstance(result, Unsolvable)
    assert result.stats.states == census(problem).total


def test_the_hardest_eight_puzzle(engine):
    for strategy in ["auto", *strategies(engine, weighted=False)]:
        result = solve(Eight(), strategy=strategy, engine=engine)
        assert replayed(Eight(), result, [HARDEST], [Eight().goal]) == 31
        assert result.stats.engine == engine
        assert result.stats.expanded < 50_000
        assert result.actions == solve(Eight(), strategy=strategy).actions
        stopped = solve(Eight(), strategy=strategy, engine=engine, max_depth=24)
        assert (stopped.reason, stopped.lower_bound) == ("max_depth", 25)


def test_a_perfect_heuristic_goes_straight_there(engine):
    problem = Problem.from_functions(
        (0, 0),
        lambda at: [("x", (at[0] + 1, at[1])), ("y", (at[0], at[1] + 1))],
        lambda at: at == (40_000, 40_000),
        heuristic=lambda at: 80_000 - sum(at) if max(at) <= 40_000 else math.inf,
    )
    for strategy in ["astar", "idastar"]:
        result = solve(problem, engine=engine, strategy=strategy)
        assert result.depth == result.stats.expanded == 80_000


def test_dead_ends_from_a_table_can_be_added_and_compared(engine):
    left = [3, 2, 1, 0, math.inf]
    problem = Problem.from_functions(
        (0, 1),
        lambda s: [(0, (s[0] + 1, s[1])), (1, (s[0], s[1] + 1))],
        lambda s: s == (3, 3),
        heuristic=lambda s: max(sum(left[n] for n in s), min(left[s[0]], 1)),
    )
    assert solve(problem, engine=engine).depth == 5
    assert isinstance(solve(problem, engine=engine, starts=[(4, 0)]), Unsolvable)


def test_auto_follows_the_hooks():
    edges = [(0, 2, 5), (0, 1, 1), (1, 2, 1)]
    assert solve(Graph(edges, 0, [2])).states == (0, 2)
    assert solve(Weighted(edges, 0, [2])).states == (0, 1, 2)
    assert census(Weighted(edges, 0, [2]), max_depth=1).sizes == (1, 2)

    class Plain:
        initial_state, successors, is_goal = Graph.initial_state, Graph.successors, Graph.is_goal
        step_cost = Weighted.step_cost

    plain = Plain()
    plain.edges, plain.start, plain.goals = edges, 0, [2]
    assert solve(plain).cost == 1


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        (solve, {"strategy": "bfs"}, "counts moves"),
        (solve, {"max_depth": 3}, "Use max_cost"),
        (distances, {"max_depth": 3}, "Use max_cost"),
        (shortest_solutions, {"max_depth": 3}, "Use max_cost"),
        (solve, {"strategy": "random"}, "strategy must be one of"),
        (solve, {"max_cost": -1}, "max_cost must be"),
        (solve, {"max_cost": math.nan}, "max_cost must be"),
        (distances, {"backward": [0]}, "backward must be"),
        (solve, {"strategy": "bidirectional", "engine": "compiled"}, "has no bidirectional"),
    ],
)
def test_arguments_that_do_not_fit(call, options, message):
    with pytest.raises(ValueError, match=message):
        call(Weighted([(0, 1, 1)], 0, [1]), **options)


def up(n):
    return [("up", n + 1)]


@pytest.mark.parametrize(
    ("hooks", "message"),
    [
        ({}, "write def goal_states"),
        ({"goal_states": lambda: [3]}, "write def predecessors"),
        ({"goal_states": lambda: 3, "is_reversible": lambda: True}, "even for one goal"),
        ({"goal_states": lambda: [4], "is_reversible": lambda: True}, "is false"),
        ({"goal_states": lambda: [3], "is_reversible": lambda: True}, "no move undoes 'up'"),
        ({"goal_states": lambda: [3], "is_reversible": True}, "not a method"),
        (
            {"goal_states": lambda: [3], "predecessors": lambda n: [n - 1]},
            r"predecessors\(3\) gave",
        ),
        ({"goal_states": lambda: [3], "predecessors": lambda n: [(0, 0)]}, "did not give"),
    ],
)
def test_a_backward_search_says_what_it_lacks(engine, hooks, message):
    problem = Problem.from_functions(0, up, lambda n: n == 3, **hooks)
    with pytest.raises(ProblemError, match=message):
        distances(problem, backward=True, engine=engine).path(0)
    with pytest.raises(ProblemError, match=message):
        solve(problem, starts=[0, -1], strategy="bidirectional", engine=engine)


def test_no_goal_states_is_a_proof(engine):
    problem = Graph([(0, 1, 1)], 0, [])
    assert isinstance(solve(problem, strategy="bidirectional", engine=engine), Unsolvable)
    assert len(distances(problem, backward=True, engine=engine)) == 0


@pytest.mark.parametrize(
    ("hooks", "message"),
    [
        ({"heuristic": lambda n: None}, r"heuristic\(\) gave None"),
        ({"heuristic": lambda: 0}, "takes the wrong arguments"),
        ({"step_cost": lambda a, b: 1}, "takes the wrong arguments"),
    ],
)
def test_bad_hooks(engine, hooks, message):
    with pytest.raises(ProblemError, match=message):
        solve(Problem.from_functions(0, up, lambda n: n == 3, **hooks), engine=engine)


def test_an_exception_in_a_heuristic_names_its_state(engine):
    problem = Problem.from_functions(0, up, lambda n: n == 9, heuristic=lambda n: 0 // (n - 3))
    with pytest.raises(ZeroDivisionError) as caught:
        solve(problem, engine=engine)
    assert caught.value.__notes__ == ["statesearch was working on the state 3"]


def test_a_solution_that_shows_the_heuristic_too_high_comes_with_a_warning():
    with pytest.warns(UserWarning, match="may not be the best"):
        solve(Problem.from_functions(0, up, lambda n: n == 3, heuristic=lambda n: 2 * (3 - n)))


def test_only_solve_tries_fewer_moves(engine):
    def moves(at):
        return [(axis, at + step) for axis, step in (("x", 1), ("y", 4)) if at // step % 4 < 3]

    problem = Problem.from_functions(
        0, moves, lambda at: at == 15, search_successors=lambda at: moves(at)[-1:]
    )
    result = solve(problem, engine=engine)
    assert ("".join(result.actions), result.stats.states) == ("yyyxxx", 7)
    assert shortest_solutions(problem, engine=engine).count == 20
    assert census(problem, engine=engine).total == len(distances(problem, engine=engine)) == 16
