"""What is built before a search's first move is built within its limits."""

import itertools

import pytest

from statesearch import (
    Disk,
    Problem,
    census,
    check_problem,
    distances,
    explore,
    layers,
    shortest_solutions,
    solve,
)
from statesearch._core import LimitReached, Limits, Rules, Watch, limits, memory
from statesearch._engines import NOTHING_YET
from statesearch._engines.native import BatchExpander
from statesearch.puzzles import Sokoban

LIMITED = [solve, census, distances, explore, shortest_solutions]


class Table(Problem):
    def __init__(self, rounds=1, size=0):
        self.rounds, self.size, self.done = rounds, size, 0

    def search_prepare(self, check):
        check(self.size)
        for self.done in range(self.rounds):  # noqa: B020
            check()
        self.after = [1, 2, 2]

    def initial_state(self):
        return 0

    def successors(self, n):
        yield "on", self.after[n]

    def is_goal(self, n):
        return n == self.after[-1]


@pytest.fixture
def clock(monkeypatch):
    """A second passes at each look."""
    monkeypatch.setattr(limits, "perf_counter", itertools.count().__next__)


def test_every_call_prepares_first(engine):
    assert solve(Table(), engine=engine).depth == 2
    assert census(Table()).total == len(distances(Table())) == len(list(layers(Table()))) == 3
    assert shortest_solutions(Table()).count == 1
    assert check_problem(Table()) == []


@pytest.mark.parametrize("call", LIMITED)
def test_the_limits_end_it(call, engine, clock):
    slow = Table(rounds=10**6)
    assert call(slow, engine=engine, timeout=100).reason == "timeout"
    assert 0 < slow.done < 100
    assert call(Table(size=2**21), engine=engine, max_memory=2**20).reason == "max_memory"


@pytest.mark.parametrize("call", [layers, check_problem])
def test_a_call_with_no_limits_raises_when_the_machine_is_full(call):
    with pytest.raises(MemoryError, match="search_prepare"):
        call(Table(size=2**60))


def test_to_a_disk_max_memory_is_no_reason_to_stop(tmp_path, clock):
    slow = Table(rounds=10**6, size=2**21)
    count = census(slow, engine=Disk(tmp_path), timeout=100, max_memory=2**20)
    assert (count.reason, count.stats.engine) == ("timeout", "disk")


def room(side):
    rows = ["#" * side, *["#" + " " * (side - 2) + "#"] * (side - 2), "#" * side]
    rows[side // 2] = "#" + ".$$. @ .$$.".center(side - 2) + "#"
    return Sokoban.parse(rows)


def test_sokoban_checks_in_step_with_its_size_and_builds_once():
    counts = []
    for side in 51, 101:
        puzzle, checks = room(side), []
        for _ in range(2):
            puzzle.search_prepare(lambda size=0, checks=checks: checks.append(size))
            counts.append(len(checks))
    small, again, large, _ = counts
    assert small == again
    assert large > 2.5 * small


def test_a_sokoban_whose_tables_were_cut_short_can_be_searched_again(monkeypatch):
    puzzle = Sokoban.parse(["########", "#.$@$ .#", "########"])
    with monkeypatch.context() as patch:
        patch.setattr(limits, "perf_counter", itertools.count().__next__)
        patch.setattr(memory, "resident_memory", itertools.count(0, 2**20).__next__)
        stopped = solve(puzzle, max_memory=2**19)
    assert (stopped.reason, stopped.lower_bound, stopped.stats.states) == ("max_memory", 0, 0)
    assert "_level" not in vars(puzzle)
    assert solve(puzzle).depth == 3


def test_learning_from_examples_is_timed_and_is_not_compiling(monkeypatch):
    now = [0]
    monkeypatch.setattr(limits, "perf_counter", lambda: now[0])
    watch = Watch(Limits(timeout=10))
    problem = Problem.from_functions(0, lambda n: [(0, n + 1)], bool)
    expander = BatchExpander(Rules.read(problem, None, goals=False), watch, NOTHING_YET)

    def examples():
        for now[0] in range(1000):
            yield now[0]

    with pytest.raises(LimitReached, match="timeout"):
        expander.cover(examples())
    assert (now[0], watch.setup_seconds) == (10, 0)
