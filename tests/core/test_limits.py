"""Limits end every kind of search. How promptly is measured in the benchmarks."""

import itertools
import signal
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
from compiler.everyday import Jugs, Pancakes
from helpers import run_python

from statesearch import (
    Problem,
    Stats,
    Stopped,
    Unsolvable,
    census,
    distances,
    explore,
    layers,
    shortest_solutions,
    solve,
)
from statesearch._core import Limits, Watch, memory
from statesearch._engines import NOTHING_YET

TESTS = Path(__file__).parents[1]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def endless(successors):
    """Its goal cannot be reached, and lies beyond an endless space backward too."""
    return Problem.from_functions(
        1,
        successors,
        lambda n: n == -1,
        goal_states=lambda: [-1],
        predecessors=lambda n: [(0, -2 + 7 * n % -PRIME), (0, -2 + 11 * n % -PRIME), (0, n - 1)],
    )


PRIME = 2**40 - 87
ENDLESS = {
    "chain": endless(lambda n: [(0, n + 1)]),
    "tree": endless(lambda n: [(0, 3 * n % PRIME), (1, (5 * n + 1) % PRIME)]),
    "huge layer": endless(lambda n: ((0, n * 10**5 + i) for i in range(10**5))),
    "endless successors": endless(lambda n: ((0, i) for i in itertools.count())),
}


@pytest.mark.parametrize("name", ENDLESS)
@pytest.mark.parametrize("limit", [{"max_states": 150_000}, {"timeout": 0.1}])
def test_a_limit_ends_an_endless_search(engine, name, limit):
    result = solve(ENDLESS[name], engine=engine, **limit)
    assert isinstance(result, Stopped)
    assert [result.reason] == list(limit)
    assert result.stats.states == limit.get("max_states", result.stats.states)
    count = census(ENDLESS[name], engine=engine, **limit)
    assert (count.complete, [count.reason]) == (False, list(limit))
    assert count.total <= count.stats.states


CALLS = {
    "bfs": solve,
    "astar": partial(solve, strategy="astar"),
    "bidirectional": partial(solve, strategy="bidirectional"),
    "idastar": partial(solve, strategy="idastar"),
    "shortest_solutions": shortest_solutions,
    "distances": distances,
    "explore": explore,
}


@pytest.mark.parametrize("name", ENDLESS)
@pytest.mark.parametrize("limit", [{"max_states": 600}, {"timeout": 0.05}])
def test_a_limit_ends_every_other_call(engine, name, limit):
    for call in CALLS.keys() - {"bfs"}:
        result = CALLS[call](ENDLESS[name], engine=engine, **limit)
        assert [result.reason] == list(limit)
        assert result.stats.states == limit.get("max_states", result.stats.states)


@pytest.mark.parametrize("limit", [{"max_states": 3000}, {"timeout": 0.05}])
def test_a_limit_ends_endless_goal_states(engine, limit):
    problem = Problem.from_functions(
        0, lambda n: [], bool, goal_states=lambda: itertools.count(1), predecessors=lambda n: []
    )
    assert [solve(problem, strategy="bidirectional", engine=engine, **limit).reason] == list(limit)
    assert [distances(problem, backward=True, engine=engine, **limit).reason] == list(limit)


def test_a_timeout_ends_successors_that_are_never_new(engine):
    same = endless(lambda n: ((0, n) for _ in itertools.count()))
    for call in CALLS:
        assert CALLS[call](same, timeout=0.1, engine=engine).reason == "timeout"


def test_a_timeout_ends_a_compiled_method_that_never_returns():
    def spin(n):
        while n:
            n = n * 3 % 7
        return []

    assert solve(endless(spin), timeout=0.1, engine="compiled").reason == "timeout"


@pytest.mark.parametrize("name", ["max_depth", "max_states"])
def test_every_value_of_a_limit_gives_a_true_answer(engine, name):
    problem = Jugs(3, 5, 4)
    best = solve(problem, engine=engine)
    needed = best.depth if name == "max_depth" else best.stats.states
    for limit in range(needed):
        result = solve(problem, engine=engine, **{name: limit})
        assert result.reason == name
        assert result.lower_bound <= best.depth
        assert name != "max_depth" or result.lower_bound == limit + 1
    assert solve(problem, engine=engine, **{name: needed}).states == best.states


def test_a_space_that_just_fits_is_proved_unsolvable(engine):
    assert isinstance(solve(Jugs(2, 4, 1), max_states=6, engine=engine), Unsolvable)
    assert isinstance(solve(Jugs(2, 4, 1), max_states=5, engine=engine), Stopped)


def test_a_stopped_census_keeps_whole_layers_only(engine):
    count = census(Pancakes((0, 1, 2, 3, 4)), max_states=60, engine=engine)
    assert (count.sizes, len(count.farthest)) == ((1, 4, 12, 35), 35)


def test_a_timeout_of_zero(engine):
    assert solve(ENDLESS["chain"], timeout=0, engine=engine).reason == "timeout"


MEASURE = """
    import psutil, sys
    from core.test_limits import CALLS, ENDLESS

    solve, ballast = CALLS[sys.argv[2]], []

    def read(field):
        if sys.platform == "win32":
            memory = psutil.Process().memory_info()
            return memory.peak_wset if field == "VmHWM" else memory.rss
        return next(int(x.split()[1]) * 1024 for x in open("/proc/self/status") if field in x)

    for problem in ENDLESS.values():
        solve(problem, engine=sys.argv[1], max_states=10, max_memory=2**30)  # Imports are done.
"""


@pytest.mark.skipif(sys.platform not in ("linux", "win32"), reason="reads the peak of memory")
@pytest.mark.parametrize(
    ("call", "limit"),
    [("bfs", 50 * 2**20), *((call, 8 * 2**20) for call in CALLS if call != "idastar")],
)
def test_max_memory_is_kept(engine, call, limit):
    script = """
        if sys.platform == "win32":  # The peak cannot be reset, so rise to it.
            ballast.append(b"1" * (read("VmHWM") - read("VmRSS")))
        else:
            open("/proc/self/clear_refs", "w").write("5")
        before = read("VmRSS")
        result = solve(problem, engine=sys.argv[1], max_memory=int(sys.argv[3]))
        print(result.reason, read("VmHWM") - before, result.stats.states)
    """
    output = run_python(MEASURE + script, engine, call, limit, cwd=TESTS)
    for line in output.split("\n"):
        reason, added, states = line.split()
        assert reason == "max_memory"
        assert int(added) <= 1.25 * limit
        assert int(states) > limit // 1000


@linux_only
def test_with_no_limit_a_search_stops_before_memory_runs_out(engine):
    script = """
    import resource
    size = read("VmSize") + 300 * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (size, size))
    print(solve(ENDLESS["tree"], engine=sys.argv[1]).reason)
    """
    assert run_python(MEASURE + script, engine, "bfs", cwd=TESTS) == "max_memory"


def test_layers_raise_where_solve_would_stop(engine, monkeypatch):
    found = layers(ENDLESS["tree"], engine=engine)
    assert len(next(found)) == 1
    monkeypatch.setattr(memory, "spare_memory", lambda: -1)
    with pytest.raises(MemoryError, match="no memory left for the layer at depth"):
        list(found)


def test_ctrl_c_and_then_another_search(engine):
    solve(ENDLESS["chain"], engine=engine, max_depth=1)
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        solve(ENDLESS["chain"], engine=engine)
    assert census(ENDLESS["chain"], engine=engine, max_depth=2).sizes == (1, 1, 1)


def test_progress_is_reported_during_the_search_and_at_its_end(engine):
    class Enough(Exception):
        pass

    reports = []

    def watch(stats):
        reports.append(stats)
        if len(reports) == 3:
            raise Enough

    with pytest.raises(Enough):
        solve(ENDLESS["chain"], progress=watch, engine=engine)
    assert all(isinstance(stats, Stats) and stats.engine == engine for stats in reports)
    assert reports[0].states < reports[2].states
    assert solve(Jugs(3, 5, 4), progress=reports.append, engine=engine).stats == reports[-1]


def test_the_progress_bar(engine, capsys):
    census(Pancakes((0, 1, 2, 3, 4)), progress=True, engine=engine)
    assert "depth 5: 120 states" in capsys.readouterr().err


def test_compiling_counts_once_as_setup_and_not_as_search(monkeypatch):
    now = [100.0]
    monkeypatch.setattr("statesearch._core.limits.perf_counter", lambda: now[0])
    watch = Watch(Limits(timeout=4))
    now[0] += 1
    with watch.compiling():
        now[0] += 10
        with watch.compiling():
            now[0] += 20
    now[0] += 2
    stats = watch.stats(NOTHING_YET)
    assert (stats.seconds, stats.setup_seconds, watch.is_late()) == (3, 30, False)
