"""``evaluate`` gives what the recursion under ``functools.cache`` does."""

import ast
import functools
import math
import pickle
import re
import runpy
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import networkx as nx
import pytest
from helpers import CASES, define
from random_graphs import Keyed, Plain

from statesearch import (
    CompileError,
    Disk,
    Problem,
    SearchError,
    Stopped,
    evaluate,
    shortest_solutions,
    solve,
)


def digest(state, moves):
    """It rests on the state's node, and on every part of every move, in their order."""
    total = state[0]
    for action, child, value in moves:
        total = (total * 31 + action * 7 + child[0] * 3 + value) % 1_000_003
    return total


def by_recursion(problem, function):
    @functools.cache
    def value(state):
        return function(state, [(*move, value(move[1])) for move in problem.successors(state)])

    return value


@pytest.mark.parametrize("kind", [Plain, Keyed])
def test_random_graphs_agree_with_recursion(kind, engine):
    outcomes = Counter()
    for seed in range(200):
        problem = kind(seed)
        if seed % 4:
            problem.edges = [(min(a, b), max(a, b)) for a, b in problem.edges if a != b] or [
                (99, 9)
            ]
        graph, options = problem.reference(), {"starts": problem.starts, "engine": engine}
        if not nx.is_directed_acyclic_graph(graph):
            with pytest.raises(SearchError, match="rest on itself") as caught:
                evaluate(problem, digest, **options)
            chain = re.search(r"the cycle (.*?)\. ", str(caught.value))[1]
            nodes = [ast.literal_eval(each)[0] for each in chain.split(" -> ")]
            assert nodes[0] == nodes[-1]
            assert all(graph.has_edge(*edge) for edge in pairwise(nodes))
            outcomes["cycle"] += 1
            continue
        values = evaluate(problem, digest, max_states=5, **options)
        outcomes[type(values).__name__] += 1
        if isinstance(values, Stopped):
            assert (values.reason, len(graph) > 5) == ("max_states", True)
            values = evaluate(problem, digest, **options)
        expected = by_recursion(problem, digest)
        assert sorted(node for node, _ in values) == sorted(graph)
        assert list(values.items()) == [(state, expected(state)) for state in values]
        assert [values[start] for start in problem.starts] == list(map(expected, problem.starts))
        assert ((-1, 0) in values, values.stats.engine) == (False, engine)
    assert min(outcomes[name] for name in ("cycle", "Values", "Stopped")) > 10


def stairs(top):
    return Problem.from_functions(0, lambda n: [(x, n + x) for x in (1, 2) if n + x <= top], bool)


IN_MACHINE_CODE = [
    "sum(v for _, _, v in moves) if moves else 1",
    "math.prod(v % 1000 + 2**40 for _, _, v in moves)",
    "sum(0.1 * x * v for x, _, v in moves) + 0.3 if moves else -0.0",
    "sum(v / 3 for _, _, v in moves) + (n == 150)",
    "any(not v for _, _, v in moves)",
    "'wins' if any(v == 'loses' for _, _, v in moves) else 'loses'",
    "max(((v[0] + n % 3, x) for x, _, v in moves), default=(0, 0))",
    "None if n % 7 == 0 else [v for _, _, v in moves].count(None)",
    "(n, *moves[0][2])[:n % 20] if moves else ()",
    "frozenset({n % 5}).union(*(v for _, _, v in moves[:n % 2]))",
    "Fraction(1, n % 4 + 1) + (moves[0][2] % 2 if moves else 0)",
]
IN_PYTHON = [
    "sum(v << 40 for _, _, v in moves) + 1",
    "n > 140 or sum(v % 5 for _, _, v in moves)",
    "(n,) * 3 + moves[0][2] if moves else ()",
    "math.inf * abs(n - 7)",
]


@pytest.mark.parametrize("source", IN_MACHINE_CODE + IN_PYTHON)
def test_a_value_is_any_object_and_is_pythons_very_own(source):
    function = define(f"f = lambda n, moves: {source}", math=math, Fraction=Fraction)["f"]
    values, expected = (
        evaluate(stairs(150), function, engine="compiled"),
        by_recursion(stairs(150), function),
    )
    for n, value in values.items():
        assert type(value) is type(values[n]) is type(expected(n))
        assert repr(value) == repr(expected(n)) or (type(value), value) == (frozenset, expected(n))
    assert values.stats.engine == ("python" if source in IN_PYTHON else "compiled")
    assert (values.stats.blocker is None) == (source in IN_MACHINE_CODE)


def test_moves_from_a_set(engine):
    def moves(left):
        return [(x, left - {x}) for x in left]

    def orders(left, moves):
        return sum(value for _, _, value in moves) if left else 1

    start = frozenset(range(7))
    assert (
        evaluate(Problem.from_functions(start, moves, bool), orders, engine=engine)[start] == 5040
    )


def test_a_chain_of_200_000_states(engine):
    chain = Problem.from_functions(0, lambda n: [("on", n + 1)] * (n < 199_999), bool)
    values = evaluate(chain, lambda n, moves: moves[0][2] + 1 if moves else 0, engine=engine)
    assert (len(values), values[0]) == (200_000, 199_999)


@pytest.fixture(scope="module")
def questions():
    return runpy.run_path(str(CASES / "questions.py"))


def test_published_values(questions):
    for name, arguments, method, expected in [
        ("Dice", [21], "wins", (444356092776315, 341960390180808)),
        ("Queens", [12], "count", 14_200),
        ("ConnectFour", [5, 4], "outcome", 0),
    ]:
        problem = questions[name](*arguments)
        values = evaluate(problem, getattr(problem, method), engine="compiled")
        assert values[problem.initial_state()] == expected
    assert len(values) == 3_945_711


def test_depth_first_places_24_queens(questions):
    columns = [x.bit_length() for x in solve(questions["Queens"](24), strategy="dfs").actions]
    assert [len({x + slope * row for row, x in enumerate(columns)}) for slope in (-1, 0, 1)] == [
        24
    ] * 3


def test_an_exception_names_its_state(engine):
    with pytest.raises(ZeroDivisionError) as caught:
        evaluate(stairs(9), lambda n, moves: 1 // (n - 4), engine=engine)
    assert caught.value.__notes__ == ["statesearch was working on the state 4"]


def test_a_function_that_prints_does_so_once_for_each_state(capsys):
    def talk(n, moves):
        if n == 3:
            print("three")
        return n

    assert evaluate(stairs(9), talk)[3] == 3
    with pytest.raises(CompileError, match="print"):
        evaluate(stairs(9), talk, engine="compiled")
    assert capsys.readouterr().out == "three\n"


def test_a_timeout_while_values_are_worked_out(engine):
    def slow(n, moves):
        return sum(x * x % 7 for x in range(200_000 + n))

    stopped = evaluate(stairs(50_000), slow, timeout=0.5, engine=engine)
    assert (stopped.reason, bool(stopped)) == ("timeout", False)


def test_it_is_read_only_and_can_be_pickled(engine):
    problem = Plain(0)
    problem.edges = [(0, 1), (0, 2), (1, 2)]
    values = evaluate(problem, lambda state, moves: len(moves), engine=engine).unwrap()
    assert pickle.loads(pickle.dumps(values)) == values == {(0, 0): 2, (1, 0): 1, (2, 0): 0}
    assert (repr(values), list(values.values())) == ("<Values of 3 states>", [2, 1, 0])
    with pytest.raises(TypeError):
        values[0, 0] = 1


def test_arguments_that_make_no_sense():
    for function in 3, lambda n: n:
        with pytest.raises(ValueError, match="a function of a state and its moves"):
            evaluate(stairs(3), function)
    with pytest.raises(SearchError, match=r"evaluate\(\) needs"):
        evaluate(stairs(3), digest, engine=Disk("unused"))


@pytest.mark.parametrize("cost", [None, 3, 0.1])
def test_machine_code_counts_shortest_solutions_itself(cost, monkeypatch):
    def moves(at):
        x, y = at
        return [("east", (x + 1, y))] * (x < 150) + [("south", (x, y + 1))] * (y < 150)

    monkeypatch.delattr("statesearch._graphs.cheapest._count_within")
    step_cost = cost and (lambda at, action, to: cost)
    grid = Problem.from_functions((0, 0), moves, lambda at: at == (150, 150), step_cost=step_cost)
    ways = shortest_solutions(grid, engine="compiled")
    assert (ways.count, ways.depth, len(ways.states)) == (math.comb(300, 150), 300, 151**2)
    assert "_costs" not in vars(ways._depths)
    assert next(iter(ways)).actions == ("east",) * 150 + ("south",) * 150


def test_a_cycle_is_shown_in_an_endless_space(engine):
    def moves(state):
        side, n = state
        yield "on", (side, n + 1)
        if n == 700:
            yield "over", (1 - side, n)

    endless = Problem.from_functions((0, 0), moves, lambda state: state == (1, 700))
    with pytest.raises(SearchError, match=r"\(0, 700\) -> \(1, 700\) -> \(0, 700\)"):
        evaluate(endless, lambda state, moves: 0, engine=engine, max_states=100_000)
    with pytest.raises(SearchError, match="gains 2 each time round"):
        solve(endless, maximize=True, engine=engine, max_states=100_000)
