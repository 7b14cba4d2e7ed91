"""Compiled IDA* against the Python engine's, on any number of threads."""

import itertools
import math
import random
import signal
import threading
from dataclasses import dataclass

import pytest

from statesearch import CompileError, Problem, Solution, Unsolvable, solve
from statesearch._engines.native.algorithms.idastar import rounds as idastar

THREADS = 1, 2, 5


@pytest.fixture(autouse=True)
def shared_rounds(monkeypatch):
    """Even a small round is shared among the threads."""
    monkeypatch.setattr(idastar, "_ALONE", 2)
    monkeypatch.setattr(idastar, "_LEAST_TOP", 2)


def outcome(problem, **options):
    try:
        result = solve(problem, strategy="idastar", **options)
    except ZeroDivisionError as error:
        return error.__notes__
    if isinstance(result, Solution):
        return result.actions, result.states, repr(result.cost)
    return None if isinstance(result, Unsolvable) else (result.reason, result.lower_bound)


def agreed(problem, **options):
    expected = outcome(problem, engine="python", **options)
    for threads in THREADS:
        assert outcome(problem, engine="compiled", threads=threads, **options) == expected
    return expected


@dataclass
class Graph(Problem):
    """A state is a node and a mark, which its key leaves out. Expanding the trap raises."""

    edges: list
    estimates: list
    goals: list
    trap: int = -1

    def initial_state(self):
        return 0, 0

    def successors(self, state):
        for number, (target, _) in enumerate(self.edges[state[0]]):
            yield number, (target, number + 0 // (state[0] - self.trap))

    def step_cost(self, state, action, next_state):
        return self.edges[state[0]][action][1]

    def heuristic(self, state):
        return self.estimates[state[0]]

    def state_key(self, state):
        return state[0]

    def is_goal(self, state):
        return state[0] in self.goals


def random_graph(chance, costs):
    """Its heuristic may overestimate. The last node, which is out of reach, fixes the types."""
    size = chance.randint(2, 60)
    edges = [
        [(chance.randrange(size), chance.choice(costs)) for _ in range(chance.randint(1, 4))]
        for _ in range(size)
    ]
    estimates = [chance.choice([0, 0, -1, *costs]) for _ in range(size)]
    return Graph(
        [*edges, [(0, 1), (0, 0.5)]],
        [*estimates, 1, 0.5],
        [chance.choice([size, chance.randrange(size)]) for _ in range(2)],
        chance.choice([-1, -1, chance.randrange(size)]),
    )


COSTS = {
    "unit": [1],
    "whole": [0, 1, 1, 2, 3, 5, math.inf],
    "rounded": [0.1, 0.2, 0.3, 0.7],
    "mixed": [0, 0.0, 1, 0.5, 2.0, 3, math.inf],
}


@pytest.mark.filterwarnings("ignore:heuristic")
@pytest.mark.parametrize("kind", COSTS)
def test_random_graphs(kind):
    kinds = set()
    for seed in range(40):
        chance = random.Random(seed)
        problem = random_graph(chance, COSTS[kind])
        starts = [(chance.randrange(len(problem.edges) - 1), n) for n in range(1 + seed % 3)]
        kinds.add(type(agreed(problem, starts=starts)))
        agreed(problem, starts=starts, max_cost=chance.choice([1, 2.5]))
        agreed(problem, starts=starts, max_states=chance.randint(1, 20))
    assert kinds == {tuple, list, type(None)}


@dataclass
class Pancakes(Problem):
    stack: tuple

    def initial_state(self):
        return self.stack

    def successors(self, state):
        for count in range(2, len(state) + 1):
            yield count, state[:count][::-1] + state[count:]

    def is_goal(self, state):
        return all(size == place for place, size in enumerate(state))

    def heuristic(self, state):
        return sum(abs(a - b) > 2 for a, b in itertools.pairwise(state))


def shuffled(size, seed):
    return Pancakes(tuple(random.Random(seed).sample(range(size), size)))


def test_more_states_than_are_remembered():
    for seed in range(3):
        assert len(agreed(shuffled(7, seed))[0]) == solve(shuffled(7, seed)).depth
    options = {"strategy": "idastar", "max_states": 5000}
    stops = [solve(shuffled(9, 0), engine=each, **options) for each in ("python", "compiled")]
    assert len({(x.lower_bound, x.stats.states, x.stats.expanded) for x in stops}) == 1


def test_long_rounds_are_shared(monkeypatch):
    monkeypatch.undo()
    entered, walk = set(), idastar.IDAStar._take_part

    def take_part(self, walker, outcomes):
        entered.add(walker.address)
        walk(self, walker, outcomes)

    monkeypatch.setattr(idastar.IDAStar, "_take_part", take_part)
    found = {outcome(shuffled(10, 1), engine="compiled", threads=n) for n in THREADS}
    assert len(found) == 1
    assert len(entered) >= max(THREADS)


def test_subtrees_and_specialized_code_change_no_solution(monkeypatch):
    problem, options = shuffled(10, 1), {"strategy": "idastar", "engine": "compiled"}
    plain = solve(problem, max_states=10**9, **options)
    monkeypatch.setattr(idastar, "_PATIENCE", 1e-9)
    assert solve(problem, threads=1, **options).stats.expanded < plain.stats.expanded
    for thread in threading.enumerate():
        if thread.name == "statesearch-llvm":
            thread.join()
    attempts, search = [], idastar.IDAStar.search
    monkeypatch.setattr(idastar.IDAStar, "search", lambda x: attempts.append(x) or search(x))
    assert {solve(problem, threads=n, **options).states for n in THREADS} == {plain.states}
    assert attempts[-1]._code.is_done


def test_progress_then_ctrl_c_then_a_timeout():
    problem, reports = shuffled(30, 0), []

    def interrupt(stats):
        reports.append(stats)
        if stats.states:
            signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            solve(problem, strategy="idastar", engine="compiled", threads=3, progress=interrupt)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert reports[-1].depth >= problem.heuristic(problem.stack)
    stopped = solve(problem, strategy="idastar", engine="compiled", timeout=0.3, max_memory=2**25)
    assert stopped.reason == "timeout"
    assert stopped.lower_bound >= problem.heuristic(problem.stack)


@dataclass
class Words(Problem):
    """States grow, and have many moves. Those after ``(1,)`` never get their successors."""

    letters: int
    goal: tuple
    hangs: bool

    def initial_state(self):
        return ()

    def successors(self, state):
        while self.hangs and len(state) == 2 and state[0]:
            pass
        for letter in range(self.letters):
            yield letter, (*state, letter)

    def is_goal(self, state):
        return state == self.goal

    def heuristic(self, state):
        return max(len(self.goal) - len(state), 0)


def test_states_that_grow_and_have_many_moves():
    assert agreed(Words(2, (1, 0, 1, 1, 0, 1, 1), False))[0] == (1, 0, 1, 1, 0, 1, 1)
    assert agreed(Words(300, (0, 0, 0, 1, 299), False))[0] == (0, 0, 0, 1, 299)
    assert agreed(Words(2**62, (0, 0, 0, 0, 0), False))[0] == (0, 0, 0, 0, 0)


def test_a_later_subtree_that_never_ends_is_called_off(monkeypatch):
    monkeypatch.setattr(idastar.IDAStar, "_choose_split", lambda self, leader: 2)
    goal = (0, *[1] * 12)
    assert agreed(Words(2, goal, True))[0] == goal


def test_costs_past_64_bits_are_never_wrapped():
    problem = Graph([[(1, 2**62)], [(2, 2**62)], [(0, 1), (0, 0.5)]], [0, 0, 0, 0.5], [2])
    with pytest.raises(CompileError, match="64 bits"):
        solve(problem, strategy="idastar", engine="compiled")
