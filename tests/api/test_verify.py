"""``verify``, beside NetworkX on random graphs and beside what is known of some protocols."""

import dataclasses
import math
import pickle
import random
from itertools import pairwise, product

import attrs
import networkx as nx
import pytest
from protocol_models import Philosophers, TokenRing, TwoPhase

from statesearch import (
    Counterexample,
    Disk,
    Problem,
    ProblemError,
    SearchError,
    Stats,
    Stopped,
    Verified,
    verify,
)


@attrs.frozen
class Twins(Problem):
    """A graph with two states for each node, which share a key. A move may swap or be closed."""

    edges: list[list[tuple[int, int, int]]]
    marks: list[int]

    def initial_state(self):
        return 0, 0

    def successors(self, state):
        for number, (target, swaps, _) in enumerate(self.edges[state[0]]):
            yield number, (target, state[1] ^ swaps)

    def search_successors(self, state):
        return []

    def step_cost(self, state, action, child):
        return math.inf if self.edges[state[0]][action][2] else 2.5

    def state_key(self, state):
        return state[0]

    def is_goal(self, state):
        return self.marks[state[0]] % 3 == 0

    def is_low(self, state):
        return self.marks[state[0]] < 28

    def is_even(self, state):
        return self.marks[state[0]] % 2 == 0


def random_case(seed):
    """A problem, its starts, its open moves as a graph, and the depth of each reachable node."""
    rng = random.Random(seed)
    size = rng.randint(2, 14)

    def edge(node):
        target = rng.randrange(node if seed % 2 else 0, size)
        return target, rng.randrange(2), int(rng.random() < 0.15)

    edges = [[edge(n) for _ in range(rng.choice([0, 1, 2, 2, 3]) or n == 0)] for n in range(size)]
    problem = Twins(edges, [rng.randrange(30) for _ in range(size)])
    starts = [(rng.randrange(size), rng.randrange(2)) for _ in range(rng.randint(1, 3))]
    graph = nx.MultiDiGraph((n, x[0]) for n in range(size) for x in edges[n] if not x[2])
    graph.add_nodes_from(range(size))
    depths = nx.multi_source_dijkstra_path_length(graph, {node for node, _ in starts})
    return problem, starts, graph, depths


def assert_replays(run, problem, starts):
    assert run.states[0] in starts
    for action, (state, child) in zip(run.actions, pairwise(run.states), strict=True):
        assert (action, child) in problem.successors(state)
        assert problem.step_cost(state, action, child) < math.inf


def trace(result):
    return result or (result.name, result.states, result.actions, result.loop_start)


@pytest.mark.parametrize("where", ["python", "compiled", "auto", "disk"])
def test_invariants_and_deadlock_agree_with_networkx(where, tmp_path, no_fsync):
    verdicts = set()
    for seed in range(20 if where == "disk" else 150):
        problem, starts, graph, depths = random_case(seed)
        broken = {n: "deadlock" for n in depths if not graph[n] and not problem.is_goal((n, 0))}
        broken |= {n: "low" for n in depths if not problem.is_low((n, 0))}
        asked = {"invariants": {"low": problem.is_low}, "deadlock": True, "starts": starts}
        engine = Disk(tmp_path / str(seed)) if where == "disk" else where
        result = verify(problem, engine=engine, **asked)
        verdicts.add(getattr(result, "name", None))
        if not broken:
            assert (type(result), result.stats.states) == (Verified, len(depths))
            continue
        assert_replays(result, problem, starts)
        assert (result.name, result.loop_start) == (broken[result.states[-1][0]], None)
        assert len(result.actions) == min(depths[node] for node in broken)
        if where != "disk":
            assert trace(result) == trace(verify(problem, engine="python", **asked))
    assert verdicts == {None, "low", "deadlock"}


@pytest.mark.parametrize("engine", ["python", "compiled", "auto"])
def test_eventually_agrees_with_networkx(engine):
    kinds = set()
    for seed in range(200):
        problem, starts, graph, _ = random_case(seed)
        odd = graph.subgraph(n for n in graph if not problem.is_even((n, 0)))
        met = {x for n, _ in starts if n in odd for x in {n, *nx.descendants(odd, n)}}
        holds = all(graph[n] for n in met) and nx.is_directed_acyclic_graph(odd.subgraph(met))
        asked = {"eventually": {"even": problem.is_even}, "starts": starts}
        result = verify(problem, engine=engine, **asked)
        assert type(result) is (Verified if holds else Counterexample)
        bounded = verify(problem, engine=engine, max_depth=seed % 3, **asked)
        assert type(bounded) in (type(result), Stopped)
        if holds:
            reached = {n for n, _ in starts}.union(*(graph[n] for n in met))
            assert result.stats.states == len(reached)
            kinds.add("holds")
            continue
        for run in result, bounded:
            if isinstance(run, Stopped):
                assert run.lower_bound <= len(result.actions)
                continue
            assert_replays(run, problem, starts)
            assert not any(map(problem.is_even, run.states))
            if run.loop_start is None:
                assert not graph[run.states[-1][0]]
            else:
                assert run.states[:-1][run.loop_start] == run.states[-1]
        kinds.add("ends" if result.loop_start is None else "loops")
        assert trace(result) == trace(verify(problem, engine="python", **asked))
    assert kinds == {"holds", "ends", "loops"}


def test_two_phase_commit(engine):
    """The counts are those of the TLA+ examples."""
    for model, states in (TwoPhase(3), 288), (TwoPhase(5), 8832), (TwoPhase(3, hasty=True), None):
        result = verify(model, invariants={"consistent": model.is_consistent}, engine=engine)
        assert (result.stats.states if result else None) == states
    assert (result.name, len(result.actions)) == ("consistent", 7)
    assert "rms[0]: 'working' -> 'prepared', msgs: +('Prepared', 0)" in str(result)


def test_the_philosophers_each_take_one_fork(engine):
    result = verify(Philosophers(5), deadlock=True, engine=engine)
    assert (result.name, len(result.actions), result.states[-1]) == ("deadlock", 5, (1,) * 5)


def test_a_token_ring_settles_if_it_has_enough_values(engine):
    """Dijkstra's ring of n machines needs n - 1 values."""
    for values, settles in (4, True), (3, False):
        ring, starts = TokenRing(5, values), product(range(values), repeat=5)
        result = verify(ring, eventually={"one token": ring.is_goal}, starts=starts, engine=engine)
        assert type(result) is (Verified if settles else Counterexample)


def counter(moves=lambda n: [("up", n + 1)], **hooks):
    return Problem.from_functions(0, moves, lambda n: n == 1, **hooks)


def is_natural(n):
    return n >= 0


def test_predicates_of_each_kind_and_the_first_to_fail_is_named(engine):
    invariants = {"natural": is_natural, "truthy": lambda n: (n,)}
    invariants |= {f"not {k}": (lambda n, k=k: n != k) for k in (9, 4, 7)}
    invariants["small"] = lambda n: n < 4
    result = verify(counter(), invariants=invariants, engine=engine)
    assert trace(result) == ("not 4", (0, 1, 2, 3, 4), ("up",) * 4, None)
    assert result.stats.engine == engine


@pytest.mark.parametrize(
    "limit", [{"max_depth": 5}, {"max_cost": 5}, {"max_states": 6}, {"timeout": 0.01}], ids=str
)
@pytest.mark.parametrize(
    "asked",
    [
        {"invariants": {"natural": is_natural}, "eventually": {"at once": is_natural}},
        {"deadlock": True},
        {"eventually": {"at once": is_natural, "negative": lambda n: n < 0}},
    ],
)
def test_a_stop_is_never_a_pass(limit, asked):
    reports = []
    result = verify(counter(), engine="python", progress=reports.append, **asked, **limit)
    assert (type(result), result.reason, bool(result)) == (Stopped, *limit, False)
    assert reports[-1] == result.stats


def test_a_loop_within_the_limit_is_found_in_an_endless_space():
    problem = counter(lambda n: [("up", n + 1), ("reset", 0)])
    asked = {"invariants": {"natural": is_natural}, "eventually": {"negative": lambda n: n < 0}}
    assert trace(verify(problem, max_states=50, **asked)) == ("negative", (0, 0), ("reset",), 0)


def test_a_loop_whose_real_states_never_repeat_is_shown_once():
    result = verify(counter(state_key=lambda n: n % 2), eventually={"never": lambda n: False})
    assert (result.states, result.loop_start) == ((0, 1, 2), 0)


def test_a_plain_object_needs_no_goal():
    class Plain:
        def initial_state(self):
            return None

        def successors(self, state):
            return []

    assert trace(verify(Plain(), deadlock=True)) == ("deadlock", (None,), (), None)


def test_tables_are_prepared_first_and_within_the_limits():
    table = []
    problem = counter(lambda n: table, search_prepare=lambda check: table.append(("stay", 0)))
    assert verify(problem, deadlock=True)
    greedy = counter(search_prepare=lambda check: check(2**40))
    assert verify(greedy, deadlock=True, max_memory=2**30).reason == "max_memory"


@pytest.mark.parametrize("argument", ["invariants", "eventually"])
def test_an_exception_in_a_predicate_names_the_state(argument):
    with pytest.raises(ZeroDivisionError) as caught:
        verify(
            counter(), **{argument: {"odd": lambda n: (1 // (3 - n) < 9) == (argument[0] == "i")}}
        )
    state, run = caught.value.__notes__
    assert state == "statesearch was working on the state 3"
    assert run.splitlines()[::4] == ["A run of 3 steps leads to that state:", "Step 3: up  2 -> 3"]


@pytest.mark.parametrize("asked", [{"deadlock": True}, {"eventually": {"a": bool}}])
@pytest.mark.parametrize(("moves", "message"), [(None, "returned None"), ([1], "not an .action")])
def test_bad_moves_get_the_usual_errors(asked, moves, message):
    with pytest.raises(ProblemError, match=message):
        verify(counter(lambda n: moves, step_cost=lambda *move: 1), **asked)


@attrs.frozen
class Tolls(Problem):
    costs: list

    def initial_state(self):
        return 0

    def successors(self, n):
        return [("on", n + 1)] if n < len(self.costs) else []

    def step_cost(self, n, action, child):
        return self.costs[n]

    def is_goal(self, n):
        return False


@pytest.mark.parametrize(
    ("cost", "engine"),
    [*product([-1, -math.inf, math.nan, None], ["python"]), (-1, "compiled"), (None, "compiled")],
)
def test_a_bad_cost_is_not_taken_for_an_open_move(cost, engine):
    assert len(verify(Tolls([0.0, math.inf, cost]), deadlock=True, engine=engine).actions) == 1
    with pytest.raises(ProblemError, match=rf"step_cost\(\) gave {cost} for the move 'on'"):
        verify(Tolls([0.0, cost, 1.0]), deadlock=True, engine=engine)


def test_a_predicate_that_changes_its_mind_is_an_error():
    answers = iter([True, False, True])
    with pytest.raises(ProblemError, match="same answer each time"):
        verify(counter(), invariants={"fickle": lambda n: next(answers)})


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "nothing to verify"),
        ({"invariants": is_natural}, "must map names to predicates"),
        ({"eventually": [is_natural]}, "eventually must map"),
        ({"invariants": {1: is_natural}}, "must be strings"),
        ({"invariants": {"a": True}}, r"invariants\['a'\] must be a function of one state"),
        ({"invariants": {"a": Twins.is_low}}, "a method of an instance"),
        ({"invariants": {"a": lambda n: (yield n)}}, "always true"),
        ({"deadlock": "no"}, "True or False"),
    ],
)
def test_bad_arguments(asked, message):
    with pytest.raises(ValueError, match=message):
        verify(counter(), **asked)


def test_eventually_is_refused_on_disk(tmp_path):
    with pytest.raises(SearchError, match='eventually needs engine="python"'):
        verify(counter(), eventually={"a": is_natural}, engine=Disk(tmp_path / "unmade"))
    assert not list(tmp_path.iterdir())


def test_results_pickle_and_a_loop_is_drawn():
    problem = counter(lambda n: [("flip", n % 2 + 1)], render=lambda n: "." * n + "x")
    proof, run = (
        verify(problem, deadlock=True),
        verify(problem, eventually={"far": lambda n: n > 2}),
    )
    copies = pickle.loads(pickle.dumps((proof, run)))
    assert (copies, str(copies[1])) == ((proof, run), str(run))
    assert run.render(problem).split("\n\n") == [
        "'far' never holds on this run.",
        "Start\nx",
        "Step 1: flip\n.x",
        "Loop:",
        "Step 2: flip\n..x",
        "Step 3: flip\n.x",
        "Steps 2 to 3 repeat for ever.",
    ]
    assert run.render(counter()) == str(run)


@dataclasses.dataclass
class Box:
    inside: object


@attrs.frozen
class Crate:
    inside: object


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        ((1, 2), (1, 2), "no change"),
        ((1, (2, 3)), (0, (2, 4)), "[0]: 1 -> 0, [1][1]: 3 -> 4"),
        (Box(Crate({"a": 1})), Box(Crate({"a": 2})), "inside.inside['a']: 1 -> 2"),
        (Box({1, 2}), Box({2, 3}), "inside: +3 -1"),
        (Box(()), Box((1,)), "inside: () -> (1,)"),
        ("a\n", None, r"'a\n' -> None"),
    ],
)
def test_a_step_shows_what_it_changed(before, after, change):
    run = Counterexample("name", (before, after), ("go",), None, Stats(2, 1, 1, 0, "python"))
    assert str(run).splitlines()[2] == f"Step 1: go  {change}"
