"""``engine="auto"`` gives the Python engine's result, whenever and whether it moves."""

import logging
import math
import sys
import threading
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from time import perf_counter

import attrs
import pytest
from compiler.everyday import SlidingTiles
from helpers import outcome, run_python

from statesearch import (
    Problem,
    SearchError,
    Stats,
    census,
    distances,
    evaluate,
    explore,
    layers,
    shortest_solutions,
    simulate,
    solve,
    verify,
)
from statesearch._compiler import Monitor, Program
from statesearch._core import LimitReached, Limits, Watch, limits, memory
from statesearch._engines.auto import compilation, handover, room, searches, supervisor
from statesearch._engines.auto import layers as auto_layers
from statesearch._engines.auto.handover import Handover
from statesearch._engines.auto.history import History, history_of
from statesearch._engines.native import (
    Background,
    NativeSearch,
    NotReady,
    cross_check,
    problem,
)
from statesearch._engines.python import PythonBase

pytestmark = pytest.mark.skipif(compilation._is_traced(), reason="A traced search stays in Python.")


@pytest.fixture(autouse=True)
def move_after(monkeypatch):
    """Makes the timer go off once Python has this many states, and the compiler finish at once."""
    history_of.cache_clear()
    for module, names in {
        compilation: ["TO_COMPILE", "CALL_SECONDS", "_TIME_TO_COMPILE"],
        handover: ["TO_LOAD", "CALL_SECONDS"],
        searches: ["CALL_SECONDS"],
    }.items():
        for name in names:
            monkeypatch.setattr(module, name, 0)
    monkeypatch.setattr(supervisor, "_SUPERVISION_SECONDS", 3600)
    monkeypatch.setattr(limits, "_MACHINE_SECONDS", 0)
    monkeypatch.setattr(Background, "wait", Monitor.wait)
    on_timer, states = Handover._on_timer, [5]

    def on_timer_late(search):
        return on_timer(search) if search.states >= states[0] else search._set_timer()

    monkeypatch.setattr(Handover, "_on_timer", on_timer_late)
    monkeypatch.setattr(Handover, "_set_timer", set_timer_for_now)
    yield partial(states.__setitem__, 0)
    history_of.cache_clear()


def set_timer_for_now(search, set_timer=Handover._set_timer):
    set_timer(search)
    if not search._compilation.stays:
        search._watch.set_alarm(0, search._on_timer)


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
    "dfs": (partial(solve, strategy="dfs"), lambda result: result.states),
    "census": (census, lambda count: (count.sizes, count.farthest)),
    "distances": (distances, dict),
    "shortest_solutions": (shortest_solutions, lambda ways: [way.actions for way in ways]),
    "explore": (explore, lambda graph: (list(graph.to_goal.items()), graph.edge_count)),
    "invariants": (partial(verify, invariants={"not 50": lambda n: n != 50}, deadlock=True), str),
    "eventually": (partial(verify, eventually={"50": lambda n: n == 50}), str),
    "leads_to": (
        partial(verify, leads_to={"50": (bool, lambda n: n == 50)}, weak_fairness=lambda x: x),
        str,
    ),
    "coverage": (partial(verify, coverage=lambda x: x), lambda proof: proof.coverage),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("states", [1, 30])
def test_every_call_moves_and_gives_the_same(name, states, move_after):
    move_after(states)
    (call, summary), puzzle = CALLS[name], ring_of(100, **TWO_WAYS)
    result = call(puzzle)
    assert result.stats.engine == "compiled"
    assert summary(result) == summary(call(puzzle, engine="python"))


@pytest.mark.parametrize("states", [1, 30])
def test_walks_move_and_give_the_same(states, move_after):
    move_after(states)
    walk = partial(simulate, ring_of(100, **TWO_WAYS), invariants={"not 50": lambda n: n != 50})
    result = walk()
    assert (result.stats.engine, result.states) == ("compiled", walk(engine="python").states)


def stairs(n):
    return [(size, n + size) for size in (1, 2) if n + size <= 100]


def ways(n, moves):
    return sum(value for _, _, value in moves) if moves else 1


@pytest.mark.parametrize(
    "options",
    [
        {"strategy": "greedy"},
        {"weight": 2},
        {"maximize": True},
        {"maximize": True, "strategy": "anytime"},
    ],
    ids=str,
)
def test_other_orders_move_and_give_the_same(options, move_after):
    move_after(30)
    scale = 1 if "maximize" in options else 0.5
    puzzle = Problem.from_functions(
        0, stairs, lambda n: n == 100, heuristic=lambda n: (100 - n) * scale
    )
    found, expected = solve(puzzle, **options), solve(puzzle, engine="python", **options)
    assert (found.stats.engine, found.states) == ("compiled", expected.states)
    assert found.is_best == expected.is_best


def test_values_move_and_are_the_same(move_after):
    move_after(30)
    puzzle = Problem.from_functions(0, stairs, never)
    values = evaluate(puzzle, ways)
    assert (values.stats.engine, values) == ("compiled", evaluate(puzzle, ways, engine="python"))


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
    monkeypatch.setattr(supervisor, "_TO_OPTIMIZE", 0)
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
    def moves(n):
        return [("double 11 times", n << 11)]

    return Problem.from_functions(1, moves, lambda n: n.bit_length() > 11 * goal)


@pytest.mark.parametrize("name", ["bfs", "astar", "shortest_solutions"])
def test_python_carries_on_where_machine_code_stops_fitting(name, monkeypatch, reasons):
    monkeypatch.setattr(limits, "_REPORT_SECONDS", 0)
    reports = []
    result = CALLS[name][0](doubling(200), progress=reports.append)
    assert (result.depth, result.stats.engine) == (200, "python")
    assert "compiled" in {report.engine for report in reports}
    assert all(a.states <= b.states and a.expanded <= b.expanded for a, b in pairwise(reports))
    assert "64 bits" in reasons.text


def test_layers_go_back_to_python():
    assert list(map(list, islice(layers(doubling(0)), 70))) == [[2048**n] for n in range(70)]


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
    monkeypatch.setattr(supervisor, "_SUPERVISION_SECONDS", 0.01)
    assert solve(ring_of(100)).depth == 50
    assert "slower than Python" in reasons.text


def test_machine_code_that_reopens_states_is_not_taken_for_slow():
    history = history_of("reopening")
    history.seconds_a_state = history.seconds_an_expansion = 0.001
    assert history.in_python(Stats(100, 5000, 0, 0, "compiled")) == 5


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


@pytest.mark.parametrize("limit", [{}, {"max_states": 90_000}])
def test_code_whose_searches_keep_being_large_goes_straight_to_machine_code(limit, move_after):
    for _ in range(handover.CLEAR_LEAD):
        assert census(ring_of(100_000), **limit).stats.engine == "compiled"
    move_after(10**9)
    assert census(ring_of(100_000), **limit).stats.engine == "compiled"


def test_a_slow_setup_is_tried_again_once_short_searches_have_added_up_and_ever_less_often():
    history, waited = History(is_loaded=True), []
    for _ in range(3):
        history.note_setup(0.95)
        history.seconds = 0
        while history.seconds_to_wait(0) > 0.125:
            history.seconds += 0.125
        waited.append(round(history.seconds))
    assert waited == [1, 4, 15]


def test_many_strings_are_not_gone_through_for_a_short_search():
    words = [f"word {number}" for number in range(400_000)]
    long_words = Problem.from_functions(0, lambda n: [(0, n + len(words[n]))], lambda n: n > 999)
    result = solve(long_words)
    assert result.stats.engine == "python"
    assert result.states == solve(long_words, engine="compiled").states


MIB = 2**20


@pytest.fixture
def fake_memory(monkeypatch):
    """A process whose size is what a test sets, in MiB, for each of its parts."""
    used = {"program": 100}
    monkeypatch.setattr(memory, "resident_memory", lambda: sum(used.values()) * MIB)
    monkeypatch.setattr(limits, "_MAX_MEMORY_SECONDS", 0)
    return used


@pytest.fixture
def greedy_machine_code(fake_memory, monkeypatch):
    """Each native search holds a gigabyte, from its first work until it is closed."""
    work, close = Handover._run_native, NativeSearch.close

    def take_and_work(search, native):
        fake_memory["native"] = 1024
        return work(search, native)

    def free_and_close(native):
        fake_memory["native"] = 0
        close(native)

    monkeypatch.setattr(Handover, "_run_native", take_and_work)
    monkeypatch.setattr(NativeSearch, "close", free_and_close)


@pytest.mark.parametrize("name", CALLS)
def test_python_goes_on_when_machine_code_runs_out_of_memory(name, greedy_machine_code, reasons):
    (call, summary), puzzle = CALLS[name], ring_of(100, **TWO_WAYS)
    result = call(puzzle, max_memory=300 * MIB)
    assert (result.stats.engine, "ran out of memory" in reasons.text) == ("python", True)
    assert summary(result) == summary(call(puzzle, engine="python"))


@pytest.mark.parametrize(
    ("strategy", "goes_on"), [("bfs", False), ("astar", False), ("idastar", True)]
)
def test_python_does_not_go_on_where_it_could_not_hold_those_states(strategy, goes_on, monkeypatch):
    def run_out(native, work):
        native.states = 10**8
        raise LimitReached("max_memory")

    monkeypatch.setattr(NativeSearch, "_run", run_out)
    result = solve(ring_of(100), strategy=strategy, max_memory=300 * MIB)
    assert (bool(result), result.stats.states) == (goes_on, 10**8)


@pytest.mark.parametrize(("python_takes", "is_solved"), [(250, True), (350, False)])
def test_a_refused_compiler_is_not_charged_to_python(
    python_takes, is_solved, fake_memory, monkeypatch
):
    def grow_and_refuse(native, monitor):
        fake_memory["compiler"] = 400
        monitor.reserve(0)

    def step(n):
        fake_memory["python"] = python_takes * n // 100
        yield "on", n + 1

    monkeypatch.setattr(NativeSearch, "compile", grow_and_refuse)
    result = solve(Problem.from_functions(0, step, lambda n: n == 100), max_memory=300 * MIB)
    assert (bool(result), "compiler" in fake_memory) == (is_solved, True)


def test_half_of_the_machines_margin_makes_up_for_the_compiler(monkeypatch):
    watch = Watch(Limits())
    monkeypatch.setattr(memory, "_pools", lambda: [(40 * MIB, 500 * MIB)])
    with pytest.raises(LimitReached):
        watch.reserve(8 * MIB)
    watch.excused = 0
    watch.reserve(8 * MIB)
    with pytest.raises(LimitReached):
        watch.reserve(20 * MIB)


@pytest.mark.parametrize(
    ("spare", "addresses", "options", "expected"),
    [
        (20_000, math.inf, {}, "NOW"),
        (100, math.inf, {}, "NEVER"),
        (300, math.inf, {}, "AFTER_PYTHON"),
        (300, 300, {}, "NEVER"),
        (900, 900, {}, "AFTER_PYTHON"),
        (900, 900, {"max_memory": 500 * MIB}, "NOW"),
        (4000, 4000, {}, "NOW"),
    ],
)
def test_when_there_is_room_for_the_compiler(spare, addresses, options, expected, monkeypatch):
    monkeypatch.delitem(sys.modules, "llvmlite.binding", raising=False)
    monkeypatch.setattr(room, "spare_memory", lambda: spare * MIB)
    monkeypatch.setattr(room, "spare_address_space", lambda: addresses * MIB)
    assert room.RoomForCompiler(Watch(Limits(**options))).look().name == expected


def test_there_is_room_if_python_could_not_fill_it_before_the_timeout(monkeypatch):
    now, spare = 0, 900
    monkeypatch.delitem(sys.modules, "llvmlite.binding", raising=False)
    monkeypatch.setattr(room, "perf_counter", lambda: now)
    for name in "spare_memory", "spare_address_space":
        monkeypatch.setattr(room, name, lambda: spare * MIB)
    short, long = (room.RoomForCompiler(Watch(Limits(timeout=x))) for x in (10, 100))
    assert short.look() == long.look() == room.Room.AFTER_PYTHON
    now, spare = 1, 890
    assert (short.look(), long.look()) == (room.Room.NOW, room.Room.AFTER_PYTHON)


@pytest.fixture
def room_for_40_states(monkeypatch):
    """In Python, where the compiler has to wait until that has run out."""
    make_room = PythonBase._make_room

    def run_out(search, table):
        if search.states >= 40:
            raise LimitReached("max_memory")
        return make_room(search, table)

    monkeypatch.setattr(PythonBase, "_make_room", run_out)
    monkeypatch.setattr(room.RoomForCompiler, "look", lambda _: room.Room.AFTER_PYTHON)


@pytest.mark.parametrize("name", CALLS)
def test_machine_code_has_its_turn_when_python_has_run_out(name, room_for_40_states):
    (call, summary), puzzle = CALLS[name], ring_of(100, **TWO_WAYS)
    result = call(puzzle)
    assert result.stats.engine == "compiled"
    assert summary(result) == summary(call(puzzle, engine="compiled"))
    assert solve(ring_of(20)).stats.engine == "python"


def test_layers_go_on_when_python_has_run_out(room_for_40_states):
    found = [list(layer) for layer in layers(ring_of(100))]
    assert found == [[0], *([n, 100 - n] for n in range(1, 50)), [50]]


def test_if_that_is_refused_the_result_is_pythons(room_for_40_states):
    huge = Problem.from_functions(2**2700, lambda n: [("on", n + 1)], never)
    assert outcome(huge, "auto") == outcome(huge, "python")
    assert dict(distances(huge)) == dict(distances(huge, engine="python")) != {}


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_the_compiler_is_not_loaded_into_address_space_that_python_may_need():
    script = """
        import resource, sys
        from compiler.everyday import Pancakes
        from statesearch import census

        resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
        print(census(Pancakes(tuple(range(8)))).total, "llvmlite.binding" in sys.modules)
    """
    assert run_python(script, cwd=Path(__file__).parents[1]) == "40320 False"


def test_many_starts_are_not_set_up_for_a_search_that_takes_less(monkeypatch):
    monkeypatch.setattr(compilation, "_SECONDS_A_START", 1)
    result = solve(ring_of(1000), starts=range(100))
    assert (result.depth, result.stats.engine, result.stats.setup_seconds) == (401, "python", 0)
    monkeypatch.setattr(compilation, "_SECONDS_A_START", 0)
    assert solve(ring_of(1000), starts=range(100)).stats.engine == "compiled"


def test_setting_up_leaves_python_half_of_the_timeout(monkeypatch, reasons):
    now = 0

    def endless(native, monitor):
        nonlocal now
        while True:
            now += 1
            monitor.poll()

    for module in limits, compilation, handover:
        monkeypatch.setattr(module, "perf_counter", lambda: now + perf_counter())
    monkeypatch.setattr(NativeSearch, "compile", endless)
    assert solve(ring_of(100), timeout=100).depth == 50
    assert (now, "too little time" in reasons.text) == (50, True)
