"""The compiled engine on whole problems: answers, packing, staleness and the cache."""

import importlib.util
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

import pytest
from compiler.everyday import PROBLEMS, HanoiPegs, HanoiStacks, Jugs, Pancakes, SlidingTiles
from helpers import define, outcome, run_python
from naive import PUBLISHED

from statesearch import CompileError, Problem, census, layers, solve
from statesearch._compiler import Monitor
from statesearch._engines.native import chunk, expansion
from statesearch.puzzles import MarbleTilt, PushBox


def never(state):
    return False


@pytest.fixture
def small_batches(monkeypatch):
    """Makes a small search use every thread, and overflow its chunks."""
    monkeypatch.setattr(expansion, "_WORTH_A_THREAD", 1e-9)
    monkeypatch.setattr(chunk, "MOST_SUCCESSORS", 64)


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.usefixtures("small_batches")
def test_everyday_problems_give_the_same_answer_in_the_same_types(name):
    expected = outcome(PROBLEMS[name], "python")
    assert expected[0][2], "the census is complete"
    for threads in 1, 2, 5:
        found = outcome(PROBLEMS[name], "compiled", threads=threads)
        assert found == expected
        assert repr(found) == repr(expected)


def test_known_answers():
    def depth(problem):
        result = solve(problem, engine="compiled")
        return result.depth if result else None

    assert depth(HanoiStacks(9)) == 2**9 - 1
    assert depth(HanoiPegs(9)) == PUBLISHED["hanoi_4peg_optimal_moves"]["layers"][9]
    names = "river crossing", "peg solitaire", "peterson"
    assert [depth(PROBLEMS[name]) for name in names] == [7, 13, None]


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_published_layers_of_large_searches(threads):
    pancakes = census(Pancakes(tuple(range(10))), engine="compiled", threads=threads)
    assert list(pancakes.sizes) == PUBLISHED["pancake_10"]["layers"]
    fifteen = census(SlidingTiles(4, 4), max_depth=19, engine="compiled", threads=threads)
    assert list(fifteen.sizes) == PUBLISHED["sliding_4x4"]["layers"][:20]


@pytest.mark.parametrize("threads", [1, 3])
def test_states_wider_than_a_word(threads):
    problem = SlidingTiles(5, 5)
    expected = outcome(problem, "python", max_depth=13)
    assert outcome(problem, "compiled", max_depth=13, threads=threads) == expected


class Late(NamedTuple):
    count: int
    extra: object


@pytest.mark.parametrize("extra", [-(2**63), 2**63 - 1, -77, None, True])
def test_a_value_that_outgrows_the_packing_or_the_shape_late(extra):
    def successors(state):
        yield "on", Late(state.count + 1, state.extra)
        if state.count == 60_000:
            yield "change", Late(0, extra)

    problem = Problem.from_functions(Late(0, 0), successors, lambda s: s == (3, extra))
    assert outcome(problem, "compiled", max_depth=60_009) == outcome(
        problem, "python", max_depth=60_009
    )


def test_layers_go_on_unbroken_when_the_packing_widens():
    problem = Problem.from_functions((1, -1, 0), lambda s: [(0, (s[0] * 3, s[1] * 2, 0))], never)
    found = [
        list(layer) for layer, _ in zip(layers(problem, engine="compiled"), range(39), strict=False)
    ]
    assert found == [[(3**n, -(2**n), 0)] for n in range(39)]


@pytest.mark.parametrize("start", [(), None, (0,) * 70, ((), None), "only"])
def test_states_with_little_in_them(start):
    problem = Problem.from_functions(start, lambda state: [(0, state)], never)
    assert census(problem, engine="compiled").farthest == (start,)


def test_a_doubling_state_is_never_called_unsolvable():
    problem = Problem.from_functions(1, lambda n: [("double", n * 2)], lambda n: n % 7 == 0)
    assert solve(problem, max_depth=2000, engine="compiled").reason == "max_depth"
    with pytest.raises(CompileError, match=r'test_compiled.py", line \d+(.|\n)*64 bits'):
        solve(problem, max_depth=2100, engine="compiled")


@dataclass(frozen=True)
class Labelled:
    n: int
    label: int = field(compare=False, hash=True)


@pytest.mark.parametrize(
    ("state", "why"),
    [(2**2047, "more than 2,048 bits"), (Labelled(0, 0), "equality is not that of")],
)
def test_states_that_cannot_be_held(state, why):
    with pytest.raises(CompileError, match=why):
        solve(Problem.from_functions(state, lambda _: [], never), engine="compiled")


def test_one_state_with_more_successors_than_a_batch_holds(small_batches):
    def successors(n):
        for i in range(1000 if n % 400 == 1 else 0):
            yield i, (n + i * i) % 5000

    problem = Problem.from_functions(1, successors, lambda n: n == 4010)
    assert outcome(problem, "compiled") == outcome(problem, "python")


def test_a_method_that_needs_much_scratch_memory():
    def weigh(n):
        return sum([i % 3 for i in range(n * 30_000)]) // 30_000

    problem = Problem.from_functions(
        0,
        lambda n: [(0, weigh(n) + 1)],
        lambda n: weigh(4 * n) == 12,
        state_key=lambda n: weigh(2 * n),
    )
    assert solve(problem, engine="compiled").states == (0, 1, 2, 3)


STEPPER = """
    from statesearch import Problem
    STEP, STEPS = 1, [0]

    def extra():
        return 0

    class Stepper(Problem):
        bonus = 0
        def __init__(self):
            self.step, self.steps = 0, {"only": [0]}
        def initial_state(self):
            return 0
        def successors(self, n):
            yield 0, n + STEP + STEPS[n] + self.step + self.steps["only"][n] + self.more()
        def more(self):
            return extra() + self.bonus
        def is_goal(self, n):
            return False
"""


@pytest.mark.parametrize(
    "change",
    [
        "STEP = 2",
        "STEPS[0] = 1",
        "problem.step = 1",
        "problem.steps['only'][0] = 1",
        "problem.bonus = 1",
        "Stepper.bonus = 1",
        "extra = one",
        "extra.__code__ = one.__code__",
        "problem.more = one",
        "Stepper.more = staticmethod(one)",
        "problem.step = True",
        "STEPS = (1,)",
        "problem.steps['only'] = STEPS; STEP = 2",
        "problem.__class__ = type('Other', (Stepper,), {'bonus': 1})",
    ],
)
def test_a_change_is_never_served_from_stale_code(change):
    names = define(STEPPER + "    def one(): return 1\n    problem = Stepper()")
    for _ in range(3):  # The third call finds its code by a shortcut.
        assert census(names["problem"], max_depth=1, engine="compiled").farthest == (1,)
    exec(change, names)
    assert census(names["problem"], max_depth=1, engine="compiled").farthest == (2,)


def test_source_edited_since_it_was_imported_is_refused(tmp_path):
    path = tmp_path / "edited.py"
    path.write_text("def successors(n):\n    yield 0, n + 1\n")
    spec = importlib.util.spec_from_file_location("edited", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    path.write_text("def successors(n):\n    yield 0, n - 1\n")
    with pytest.raises(CompileError, match="does not match the code that is running"):
        solve(Problem.from_functions(0, module.successors, never), engine="compiled")


def test_a_function_with_no_source():
    with pytest.raises(CompileError, match="in a file or a notebook cell"):
        solve(Problem.from_functions(0, eval("lambda n: []"), never), engine="compiled")


def test_lambdas_on_one_line_are_told_apart():
    up, down, make = lambda n: [(0, n + 1)], lambda n: [(0, n - 1)], lambda k: lambda n: [(0, k)]
    problems = [Problem.from_functions(0, each, never) for each in (up, down, make(5))]
    found = [census(each, max_depth=1, engine="compiled").farthest for each in problems]
    assert found == [(1,), (-1,), (5,)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Jugs(3, 5, 4), Jugs(70, 110, 40)),
        (SlidingTiles(2, 3), SlidingTiles(3, 2, (1, 0, 2, 3, 4, 5))),
        (
            PushBox.parse(["SB.T"]),
            PushBox.parse(["S.#..", ".B...", "....T"]),
        ),
        (MarbleTilt.parse(["B#.", "R.O"]), MarbleTilt.parse(["B#...", ".#...", "R...O"])),
    ],
)
def test_a_second_instance_compiles_nothing(first, second, monkeypatch):
    solve(first, engine="compiled")
    monkeypatch.setattr(Monitor, "before_translating", lambda _: pytest.fail("It compiled again."))
    assert solve(second, engine="compiled").states == solve(second, engine="python").states


COUNT_COMPILATIONS = """
import statesearch
from statesearch._compiler import Monitor
saved = []
Monitor.before_translating = lambda _: saved.append(1)
names = {"a": 1, "b": 2}
problem = statesearch.Problem.from_functions(
    0, lambda n: [(name, n + names[name]) for name in names], lambda n: n == 9
)
print(statesearch.solve(problem, engine="compiled").depth, len(saved))
"""


def test_the_disk_cache(tmp_path):
    def run(folder=tmp_path / "cache"):
        env = os.environ | {"STATESEARCH_CACHE": str(folder)}
        depth, compilations = map(int, run_python(COUNT_COMPILATIONS, env=env).split())
        assert depth == 5
        return compilations

    with ThreadPoolExecutor(2) as pool:
        assert max(pool.map(lambda _: run(), range(2))) > 0
    assert run() == 0
    files = sorted(path for path in (tmp_path / "cache").rglob("*") if path.is_file())
    for damage in (lambda whole: whole[:100]), (lambda whole: whole[:-1] + bytes([whole[-1] ^ 1])):
        for path in files:
            path.write_bytes(damage(path.read_bytes()))
        assert run() == len(files) > 0
    assert run() == 0
    assert run(folder=files[0] / "cannot be made") > 0


def test_a_method_that_builds_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(chunk, "_MOST_ARENA", 2**20)

    def hoard(n):
        yield 0, len([i for i in range(10**6 + n)])  # noqa: C416

    with pytest.raises(CompileError, match="builds over 1 MiB"):
        solve(Problem.from_functions(0, hoard, never), engine="compiled")


def test_tuples_that_grow_inside_tuples_that_grow():
    def successors(rows):
        if len(rows) < 4:
            yield "new row", (*rows, ())
        if rows and len(rows[-1]) < 3:
            yield "longer", (*rows[:-1], (*rows[-1], len(rows)))

    problem = Problem.from_functions((), successors, lambda rows: len(rows) == 4 and all(rows))
    assert outcome(problem, "compiled") == outcome(problem, "python")


SEARCH_ANYWHERE = """
import atexit, os, threading
from statesearch import Problem, layers, solve

problem = Problem.from_functions(0, lambda n: [(0, n + 1)], lambda n: n == 3)
report = lambda where: print(where, solve(problem, engine="compiled").depth, flush=True)
report("first")
walk = layers(problem, engine="compiled")
next(walk)
if not os.fork():
    report(f"child {list(next(walk))}")
    os._exit(0)
os.wait()
threading.Thread(target=lambda: (threading.main_thread().join(), report("late"))).start()
atexit.register(report, "exit")
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It needs fork.")
def test_a_search_runs_in_a_forked_child_and_at_exit():
    assert run_python(SEARCH_ANYWHERE).split("\n") == ["first 3", "child [1] 3", "late 3", "exit 3"]
