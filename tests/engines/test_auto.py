"""``engine="auto"`` gives the Python engine's result, whenever and whether it moves."""

import logging
import sys
import threading
from functools import partial
from itertools import islice, pairwise

import attrs
import pytest
from compiler.everyday import SlidingTiles
from helpers import outcome

from statesearch import (
    Problem,
    SearchError,
    census,
    distances,
    explore,
    layers,
    shortest_solutions,
    solve,
    verify,
)
from statesearch._compiler import Monitor, Program
from statesearch._core import Watch, limits
from statesearch._engines import auto, auto_layers
from statesearch._engines.native import Background, NotReady, cross_check, problem

pytestmark = pytest.mark.skipif(auto._is_traced(), reason="A traced search stays in Python.")


@pytest.fixture(autouse=True)
def move_after(monkeypatch):
    """Makes the alarm ring once Python has this many states, and the compiler finish at once."""
    auto._history.cache_clear()
    for name in "_TO_LOAD", "_TO_COMPILE", "_CALL_SECONDS", "_TIME_TO_COMPILE":
        monkeypatch.setattr(auto, name, 0)
    monkeypatch.setattr(auto, "_SUPERVISION_SECONDS", 3600)
    monkeypatch.setattr(limits, "_MACHINE_SECONDS", 0)
    monkeypatch.setattr(Background, "wait", Monitor.wait)
    ring, states = auto._Auto._ring, [5]

    def ring_late(search):
        return ring(search) if search.states >= states[0] else search._set_alarm()

    monkeypatch.setattr(auto._Auto, "_ring", ring_late)
    monkeypatch.setattr(auto._Auto, "_set_alarm", set_alarm_for_now)
    yield partial(states.__setitem__, 0)
    auto._history.cache_clear()


def set_alarm_for_now(search, set_alarm=auto._Auto._set_alarm):
    set_alarm(search)
    if not search._stays:
        search._watch.set_alarm(0, search._ring)


@pytest.fixture
def reasons(caplog):
    caplog.set_level(logging.INFO, "statesearch")
    return caplog


def never(state):
    return False


def ring_of(size, **hooks):
    def turns(n):
        yield "on", (n + 1) % size
        yield "back", (n - 1) % size

    return Problem.from_functions(0, turns, lambda n: n == size // 2, **hooks)


TWO_WAYS = {"is_reversible": lambda: True, "goal_states": lambda: [50]}
CALLS = {
    "bfs": (solve, lambda result: result.states),
    "astar": (partial(solve, strategy="astar"), lambda result: result.states),
    "bidirectional": (partial(solve, strategy="bidirectional"), lambda result: result.states),
    "census": (census, lambda count: (count.sizes, count.farthest)),
    "distances": (distances, dict),
    "shortest_solutions": (shortest_solutions, lambda ways: [way.actions for way in ways]),
    "explore": (explore, lambda graph: (list(graph.to_goal.items()), graph.edge_count)),
    "invariants": (partial(verify, invariants={"not 50": lambda n: n != 50}, deadlock=True), str),
    "eventually": (partial(verify, eventually={"50": lambda n: n == 50}), str),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("states", [1, 30])
def test_every_call_moves_and_gives_the_same(name, states, move_after):
    move_after(states)
    (call, summary), puzzle = CALLS[name], ring_of(100, **TWO_WAYS)
    result = call(puzzle)
    assert result.stats.engine == "compiled"
    assert summary(result) == summary(call(puzzle, engine="python"))


def test_cheapest_solutions_move_and_are_the_same(move_after):
    move_after(30)
    puzzle = ring_of(100, step_cost=lambda n, action, after: 0.1)
    ways, expected = shortest_solutions(puzzle), shortest_solutions(puzzle, engine="python")
    assert (ways.stats.engine, ways.count, ways.cost) == ("compiled", 2, expected.cost)
    assert list(ways.states) == list(expected.states)


def test_layers_go_on_unbroken():
    puzzle = SlidingTiles(2, 3)
    assert list(map(list, layers(puzzle))) == list(map(list, layers(puzzle, engine="python")))


@pytest.mark.parametrize("limit", [{"max_states": 100}, {"max_depth": 9}])
def test_limits_end_it_where_they_end_python(limit):
    puzzle = SlidingTiles(2, 3, (1, 0, 2, 3, 5, 4))
    assert outcome(puzzle, "auto", **limit) == outcome(puzzle, "python", **limit)


def test_a_search_that_ends_before_the_alarm_stays(move_after):
    move_after(1000)
    stats = solve(ring_of(100)).stats
    assert (stats.engine, stats.setup_seconds) == ("python", 0)


def test_python_goes_on_while_llvm_is_at_work(monkeypatch):
    done = threading.Event()

    def compile_later(search, sides, kernels, monitor, *more, **options):
        monitor.pending.append(done)
        raise NotReady

    with monkeypatch.context() as patch:
        patch.setattr(problem.CompiledProblem, "__init__", compile_later)
        assert solve(ring_of(100)).stats.engine == "python"
    assert solve(ring_of(100)).stats.engine == "python"
    done.set()
    assert solve(ring_of(100)).stats.engine == "compiled"


@pytest.mark.parametrize(("timeout", "count"), [(1000, 0), (10_000, 2), (None, 2)])
def test_drafts_are_improved_only_if_there_is_time_to_gain(timeout, count, monkeypatch):
    improved = []
    monkeypatch.setattr(auto, "_TO_OPTIMIZE", 0)
    monkeypatch.setattr(Program, "seconds_to_optimize", 500)
    monkeypatch.setattr(Program, "optimize", lambda program: improved.append(program))
    assert solve(ring_of(100), timeout=timeout).stats.engine == "compiled"
    assert len(improved) == count


def test_a_method_with_a_side_effect_stays_and_runs_once_for_each_state(reasons):
    calls = []

    def step(n):
        calls.append(n)
        yield "+", min(n + 1, 30)

    assert census(Problem.from_functions(0, step, never)).stats.engine == "python"
    assert calls == list(range(31))
    assert [record.levelname for record in reasons.records] == ["INFO"]
    assert "calls.append(n)" in reasons.text


def doubling(goal):
    return Problem.from_functions(1, lambda n: [("double", 2 * n)], lambda n: n.bit_length() > goal)


@pytest.mark.parametrize("name", ["bfs", "astar", "shortest_solutions"])
def test_python_carries_on_where_machine_code_stops_fitting(name, monkeypatch, reasons):
    monkeypatch.setattr(limits, "_REPORT_SECONDS", 0)
    reports = []
    result = CALLS[name][0](doubling(70), progress=reports.append)
    assert (result.depth, result.stats.engine) == (70, "python")
    assert "compiled" in {report.engine for report in reports}
    assert all(a.states <= b.states and a.expanded <= b.expanded for a, b in pairwise(reports))
    assert "64 bits" in reasons.text


def test_layers_go_back_to_python():
    assert [list(layer) for layer in islice(layers(doubling(0)), 70)] == [[2**n] for n in range(70)]


class Escape(Problem):
    def __init__(self, is_reversible):
        self.burning, self.is_reversible = set(), lambda: is_reversible

    def initial_state(self):
        return 0, 0

    def is_goal(self, at):
        return False

    def successors(self, at):
        x, y = at
        for to in (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1):
            if 0 <= to[0] < 12 and 0 <= to[1] < 12 and to not in self.burning:
                yield "step", to


def escape(engine, fires, is_reversible=False):
    """The layers, where a cell catches fire after the layer of each given depth."""
    maze, found = Escape(is_reversible), []
    for layer in layers(maze, engine=engine):
        found.append(list(layer))
        if layer.depth in fires:
            maze.burning.add(fires[layer.depth])
    return found


@pytest.mark.parametrize(
    ("fires", "is_reversible"),
    [
        ({9: (6, 6)}, False),
        ({9: (6, 6)}, True),
        ({1: (0, 1)}, False),
        ({1: (0, 1), 9: (7, 7)}, False),
    ],
    ids=["later", "reversible", "before the move", "both"],
)
def test_layers_follow_data_that_changes_between_them(fires, is_reversible, reasons, move_after):
    move_after(12)
    assert escape("auto", fires, is_reversible) == escape("python", fires, is_reversible)
    assert "changed between two layers" in reasons.text


def test_a_change_that_python_cannot_take_over_at_is_an_error(monkeypatch):
    monkeypatch.setattr(auto_layers, "_MOST_KEPT", 20)
    for engine in "auto", "compiled":
        with pytest.raises(SearchError, match="changed between two layers"):
            escape(engine, {9: (6, 6)})
        assert escape(engine, {}) == escape("python", {})


def test_a_disagreement_is_settled_by_python(monkeypatch, reasons):
    def early(n):
        yield "on", min(n + 1, 20)

    real = problem.Methods
    monkeypatch.setattr(problem, "Methods", lambda *x: attrs.evolve(real(*x), successors=early))
    monkeypatch.setattr(cross_check.CrossCheck, "is_affordable", lambda _: False)
    line = Problem.from_functions(0, lambda n: [("on", min(n + 1, 40))], lambda n: n == 40)
    assert solve(line).depth == 40
    assert "disagree" in reasons.text


def test_the_users_exception_has_one_note():
    table = list(range(1, 30))
    with pytest.raises(IndexError) as caught:
        solve(Problem.from_functions(0, lambda n: [("next", table[n])], never))
    assert caught.value.__notes__ == ["statesearch was working on the state 29"]
    assert caught.value.__context__ is None


def test_an_exception_from_progress_is_not_taken_for_a_refusal(monkeypatch):
    def fail(watch, counts):
        raise ZeroDivisionError

    poll = Background.poll

    def poll_and_fail(monitor):
        with monkeypatch.context() as patch:
            patch.setattr(Watch, "check_when_due", fail)
            poll(monitor)

    monkeypatch.setattr(Background, "poll", poll_and_fail)
    with pytest.raises(ZeroDivisionError):
        solve(ring_of(100))


def test_states_of_mixed_classes_are_handed_back_as_python_made_them(reasons):
    def step(state):
        if state[0] < 30:
            yield "+", (state[0] + 1, state[0] if state[0] % 2 == 0 else state[0] > 0)

    mixed = Problem.from_functions((0, 0), step, lambda state: state[0] == 30)
    assert repr(census(mixed).farthest) == "((30, True),)"
    assert "bool and int" in reasons.text
    result = solve(mixed)
    assert (repr(result.states[-1]), result.stats.engine) == ("(30, True)", "compiled")


def test_machine_code_that_never_returns_is_given_up(monkeypatch, reasons):
    def spin(n):
        while n >= 0:
            n = n * 3 % 7
        yield "on", n

    real = problem.Methods
    monkeypatch.setattr(problem, "Methods", lambda *x: attrs.evolve(real(*x), successors=spin))
    monkeypatch.setattr(auto, "_SUPERVISION_SECONDS", 0.01)
    assert solve(ring_of(100)).depth == 50
    assert "slower than Python" in reasons.text


def test_a_traced_search_stays(reasons):
    sys.settrace(lambda *_: None)
    try:
        assert solve(ring_of(100)).stats.engine == "python"
    finally:
        sys.settrace(None)
    assert "tracer" in reasons.text


def test_little_memory_keeps_it_in_python(reasons):
    assert solve(ring_of(20), max_memory=2**26).stats.engine == "python"
    assert "max_memory" in reasons.text


def test_idastar_moves_too():
    result, expected = (
        solve(ring_of(300), strategy="idastar", engine=x) for x in ("auto", "python")
    )
    assert (result.stats.engine, type(result)) == ("compiled", type(expected))
    assert result.stats.states == expected.stats.states


def test_without_llvmlite_it_stays(monkeypatch, reasons):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    assert solve(ring_of(100)).stats.engine == "python"
    assert "'fast' extra" in reasons.text


def test_code_whose_searches_keep_being_large_goes_straight_to_machine_code(move_after):
    for _ in range(auto._LARGE_IN_A_ROW):
        assert census(ring_of(100_000)).stats.engine == "compiled"
    move_after(10**9)
    assert census(ring_of(100_000)).stats.engine == "compiled"


def test_many_strings_are_not_gone_through_for_a_short_search():
    words = [f"word {number}" for number in range(400_000)]
    long_words = Problem.from_functions(0, lambda n: [(0, n + len(words[n]))], lambda n: n > 999)
    result = solve(long_words)
    assert result.stats.engine == "python"
    assert result.states == solve(long_words, engine="compiled").states
