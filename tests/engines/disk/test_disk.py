"""The disk engine's answers, beside the Python engine's."""

import itertools
import json
import logging
import sys

import pytest
from compiler import everyday
from disk_problems import (
    PANCAKES,
    Graph,
    KeyedGraph,
    NamedGraph,
    Pancakes,
    WideGraph,
    random_graph,
)
from helpers import run_python

from statesearch import (
    Disk,
    Problem,
    ProblemError,
    SearchError,
    Unsolvable,
    census,
    distances,
    layers,
    shortest_solutions,
    solve,
)
from statesearch._engines.disk import encodings, planner
from statesearch.puzzles import MarbleTilt, PushBox, Sokoban

pytestmark = pytest.mark.usefixtures("no_fsync")

GRAPHS = [Graph, WideGraph, KeyedGraph, NamedGraph]
STACKS = [tuple(range(7)), "abcdefg"]


def kind(folder, question):
    """The encoding that a search ended in."""
    entries = [json.loads(x[9:]) for x in (folder / question / "journal").read_text().splitlines()]
    return [entry["encoding"]["kind"] for entry in entries if "encoding" in entry][-1]


def agree(problem, folder, **options):
    disk = {"engine": Disk(folder), **options}
    count, expected = census(problem, **disk), census(problem, engine="python")
    assert (count.sizes, count.complete, count.stats.engine) == (expected.sizes, True, "disk")
    key = getattr(problem, "state_key", lambda state: state)
    assert set(map(key, count.farthest)) == set(map(key, expected.farthest))
    result, best = solve(problem, strategy="bfs", **disk), solve(problem, engine="python")
    assert type(result) is type(best)
    if best:
        assert result.depth == best.depth
        assert result.states[0] == problem.initial_state()
        assert problem.is_goal(result.states[-1])
        for before, *move in zip(result.states, result.actions, result.states[1:], strict=False):
            assert tuple(move) in problem.successors(before)


@pytest.fixture
def cramped(monkeypatch):
    """Small searches get many shards, and merges of several levels."""
    monkeypatch.setattr(planner, "_SMALLEST_BATCH", 1024)
    monkeypatch.setattr(planner, "FAN_IN", 3)
    monkeypatch.setattr("statesearch._engines.disk.shards._SMALLEST_BLOCK", 64)


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize("cls", GRAPHS)
def test_random_directed_graphs(cls, tmp_path):
    for seed in range(12):
        problem, folder = random_graph(cls, seed, [6, 40, 900][seed % 3]), tmp_path / str(seed)
        agree(problem, folder, max_memory=1, threads=1 + seed % 4)
        assert kind(folder, "layers") == ("text" if cls is NamedGraph else "packed")


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize("cls", [WideGraph, NamedGraph])
def test_a_hash_never_stands_in_for_a_key(cls, tmp_path, monkeypatch):
    def weakened(function):
        return lambda keys: function(keys) >> (0 if len(getattr(keys, "T", "..")) == 1 else 60)

    for name in "hash_texts", "hash_words":
        monkeypatch.setattr(encodings, name, weakened(getattr(encodings, name)))
    for seed in range(4):
        agree(random_graph(cls, seed, 400), tmp_path / str(seed), max_memory=1)


@pytest.mark.parametrize("name", everyday.PROBLEMS)
def test_everyday_problems_run_compiled(name, tmp_path):
    problem = everyday.PROBLEMS[name]
    census(problem, engine=Disk(tmp_path), max_depth=3)
    agree(problem, tmp_path)
    assert kind(tmp_path, "solve") == "packed"


@pytest.mark.parametrize("name", ["hanoi stacks", "river crossing", "knight", "peterson", "bridge"])
def test_without_llvmlite_they_run_in_python(name, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    agree(everyday.PROBLEMS[name], tmp_path)
    assert kind(tmp_path, "solve") == "text"


@pytest.mark.parametrize(
    "puzzle",
    [
        PushBox.parse(["....", "S.B.", "#..T"]),
        MarbleTilt.parse(["R..", "B#O"]),
        Sokoban.parse("#######|#-----#|#@$-$.#|#--.--#|#######"),
    ],
    ids=lambda puzzle: type(puzzle).__name__,
)
def test_the_shipped_puzzles(puzzle, tmp_path):
    agree(puzzle, tmp_path)
    assert kind(tmp_path, "solve") == "packed"


def test_states_that_outgrow_the_compiler_go_on_in_python(tmp_path, caplog):
    def moves(n):
        return [("more", n * 16), ("back", 1)]

    with caplog.at_level(logging.INFO, "statesearch"):
        solution = solve(
            Problem.from_functions(1, moves, lambda n: n < 0), engine=Disk(tmp_path), max_depth=40
        )
    assert (solution.reason, solution.lower_bound, solution.stats.states) == ("max_depth", 41, 41)
    assert "64 bits" in caplog.text


def test_states_that_change_shape_late(tmp_path):
    def moves(state):
        count, stack = state
        if count < 30:
            yield "count", (count + 1, stack)
        elif len(stack) < 9:
            yield from [(item, (count, (*stack, item))) for item in (0, 1000)]

    agree(Problem.from_functions((0, ()), moves, lambda s: s[1] == (1000,) * 9), tmp_path)
    assert kind(tmp_path, "solve") == "packed"


def test_a_deep_search_opens_few_tables_and_sees_far_back(tmp_path):
    def moves(n):
        return [("on", (n + 1) % 150), ("back", n // 3)]

    agree(Problem.from_functions(0, moves, lambda n: n == 149), tmp_path)
    assert '"start":64,"stop":128' in (tmp_path / "layers/journal").read_text()


def test_odd_states_and_several_starts(tmp_path):
    chain = {0: (), (): None, None: "", "": b"", 5: 5, b"": frozenset()}
    problem = Problem.from_functions(0, lambda s: [("on", chain[s])], lambda s: s == frozenset())
    assert solve(problem, engine=Disk(tmp_path / "a")).states == (0, (), None, "", b"", frozenset())
    assert solve(problem, engine=Disk(tmp_path / "b"), starts=[5, 0, "", 5]).depth == 2
    assert solve(problem, engine=Disk(tmp_path / "c"), starts=[5, frozenset()]).depth == 0
    assert isinstance(solve(problem, engine=Disk(tmp_path / "d"), starts=[5]), Unsolvable)


@pytest.mark.parametrize("stack", STACKS)
def test_the_solution_is_the_same_with_any_threads_or_memory(stack, tmp_path):
    found = {
        solve(Pancakes(stack), engine=Disk(tmp_path / str(n)), threads=n, max_memory=size).actions
        for n, size in ((1, None), (2, 1), (5, 10**6))
    }
    assert len(found) == 1


@pytest.mark.parametrize("stack", STACKS)
def test_a_reversible_census_deletes_old_layers(stack, tmp_path):
    problem, disk = Pancakes(stack, is_declared=True), Disk(tmp_path)
    assert census(problem, engine=disk).sizes == PANCAKES[7]
    assert len(list(tmp_path.rglob("*.shard"))) == 2
    # What was deleted is found again when it is asked for.
    assert len(census(problem, engine=disk, max_depth=2).farthest) == 30
    assert census(problem, engine=disk, max_states=200).sizes == PANCAKES[7][:4]
    kept = list(layers(problem, engine=disk))
    assert [set(layer) for layer in kept] == [set(layer) for layer in layers(problem)]


def test_a_false_claim_to_be_reversible(tmp_path):
    ring = Problem.from_functions(0, lambda n: [(1, (n + 1) % 9)], bool, is_reversible=lambda: True)
    for _ in range(2):
        with pytest.raises(ProblemError, match="no move undoes"):
            census(ring, engine=Disk(tmp_path))


@pytest.mark.parametrize("stack", STACKS)
def test_limits_hold_for_stored_layers_too(stack, tmp_path):
    problem, disk = Pancakes(stack), Disk(tmp_path)
    best = solve(problem).depth
    for _ in range(2):
        stopped = solve(problem, engine=disk, max_depth=best - 1)
        assert (stopped.reason, stopped.lower_bound) == ("max_depth", best)
        stopped = solve(problem, engine=disk, max_states=100)
        assert (stopped.reason, stopped.lower_bound, stopped.stats.states) == ("max_states", 3, 37)
        assert solve(problem, engine=disk, timeout=0).reason == "timeout"
        assert solve(problem, engine=disk, max_depth=best).depth == best


@pytest.mark.parametrize("limit", [{"max_states": 50_000}, {"timeout": 0.3}], ids=str)
@pytest.mark.parametrize("start", [0, "0"])
def test_one_state_with_endless_successors(start, limit, tmp_path):
    def numbers(state):
        for n in itertools.count():
            yield n, n

    def texts(state):
        return ((n, str(n)) for n in itertools.count())

    problem = Problem.from_functions(start, texts if start else numbers, lambda s: s == -1)
    assert [solve(problem, engine=Disk(tmp_path), **limit).reason] == list(limit)
    assert len(list(tmp_path.rglob("*.shard"))) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("stack", "depth"), [(tuple(range(11)), 8), ("abcdefghi", 8)])
def test_a_layer_larger_than_max_memory(stack, depth, tmp_path):
    script = f"""
        import sys
        sys.path[:] = {sys.path}
        from pathlib import Path
        from disk_problems import Pancakes
        from statesearch import Disk, census
        def size(name):
            return int(Path("/proc/self/status").read_text().split(name)[1].split()[0]) * 1024
        problem, disk = Pancakes({stack!r}, True), Disk(sys.argv[1])
        census(problem, engine=disk, max_depth=4)
        Path("/proc/self/clear_refs").write_text("5")
        before = size("VmRSS:")
        count = census(problem, engine=disk, max_depth={depth}, max_memory=8 * 2**20)
        print(count.sizes[-1], size("VmHWM:") - before <= 10 * 2**20)
    """
    assert run_python(script, tmp_path) == f"{132697 if len(stack) == 9 else 4126515} True"


@pytest.mark.parametrize("start", [0, 0.5])
def test_the_users_exception_arrives_as_itself(start, tmp_path):
    problem = Problem.from_functions(
        start, lambda n: [(1 // (20 - int(n)), n + 1)], lambda n: n < 0
    )
    with pytest.raises(ZeroDivisionError) as caught:
        solve(problem, engine=Disk(tmp_path))
    assert f"the state {20 + start}" in caught.value.__notes__[-1]


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        (lambda n: [n + 1], "not an .action, next_state. pair"),
        (lambda n: [("on", [n])], "must be hashable"),
        (lambda n: [("on", object())], "cannot store the object"),
    ],
)
def test_a_broken_problem(moves, message, tmp_path):
    with pytest.raises(ProblemError, match=message):
        solve(Problem.from_functions(0, moves, lambda n: n == 9), engine=Disk(tmp_path))


def test_other_strategies_are_refused_before_anything_is_written(tmp_path):
    disk, plain = Disk(tmp_path / "new"), (0, lambda n: [("on", n + 1)], bool)
    for call, options in (
        *((solve, {"strategy": name}) for name in ("astar", "idastar", "bidirectional")),
        (distances, {}),
        (shortest_solutions, {}),
    ):
        with pytest.raises(SearchError, match="Disk only searches breadth-first"):
            call(Problem.from_functions(*plain), engine=disk, **options)
    with pytest.raises(SearchError, match=r'with heuristic.*pass strategy="bfs"'):
        solve(Problem.from_functions(*plain, heuristic=lambda n: 0), engine=disk)
    assert not disk.folder.exists()


def test_bad_arguments(tmp_path, monkeypatch):
    for folder in None, "", 3, b"bytes":
        with pytest.raises(ValueError, match="path of a folder"):
            Disk(folder)
    with pytest.raises(ValueError, match=r"Disk\(folder\)"):
        census(Pancakes("ab"), engine="disk")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ImportError, match="'cluster'"):
        Disk(tmp_path, client=object())
    monkeypatch.setitem(sys.modules, "statesearch._engines.disk.search", None)
    with pytest.raises(ImportError, match="'fast'"):
        census(Pancakes("ab"), engine=Disk(tmp_path))
