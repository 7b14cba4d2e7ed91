"""Expanding nodes before their turn changes no result, no count and no exception."""

import functools
import math
import random
from dataclasses import dataclass
from itertools import islice

import pytest

from statesearch import Problem, SearchError, distances, explore, shortest_solutions, solve
from statesearch._engines.native import chunk, specializing, trials

SIZE = 300


@dataclass
class Network(Problem):
    """A random graph with parallel moves. A state is a node, and the node that it came from."""

    moves: tuple
    back: tuple
    estimates: tuple

    def initial_state(self):
        return 0, 0

    def successors(self, state):
        for place, (node, _) in enumerate(self.moves[state[0]]):
            yield place, (node, state[0] % 3)

    def is_goal(self, state):
        return state[0] >= SIZE - 2


class Keyed(Network):
    def state_key(self, state):
        return state[0]

    def goal_states(self):
        return [(SIZE - 2, 0), (SIZE - 1, 0)]

    def predecessors(self, state):
        for node, place in self.back[state[0]]:
            yield place, (node, 0)


class Weighted(Keyed):
    def step_cost(self, state, place, after):
        return self.moves[state[0]][place][1]


class Guided(Weighted):
    def heuristic(self, state):
        return self.estimates[state[0]]


class Dominated(Network):
    step_cost, heuristic = Weighted.step_cost, Guided.heuristic

    def search_dominance(self, state):
        return state[0], (state[1],)


def network(kind, seed):
    """Odd seeds have floats among the costs, but none near the start. Estimates are uneven."""
    rng, moves = random.Random(seed), []
    for node in range(SIZE):
        costs = [0, 1, 2, 3, 5] + [0.1, 0.2, 0.3, 1.0, math.inf] * (seed % 2 and node > 60)
        near = range(max(node - 25, 0), min(node + 30, SIZE))
        count = rng.choice([0, 2, 3, 4, 5, 40]) if node else 6
        moves.append([(rng.choice(near), rng.choice(costs)) for _ in range(count)])
    moves[-1].append((0, 0.5))  # So that all seeds share their machine code.
    back = [[] for _ in moves]
    for node, listed in enumerate(moves):
        for place, (other, _) in enumerate(listed):
            back[other].append((node, place))
    parts = [tuple(map(tuple, each)) for each in (moves, back)]
    left = distances(Weighted(*parts, ()), backward=True, engine="python")
    estimates = (int(left.get((node, 0), 9) * rng.random()) for node in range(SIZE))
    return kind(*parts, tuple(estimates))


def path(strategy, problem, **options):
    found = solve(problem, strategy=strategy, **options)
    counts = found.stats.states, strategy != "bidirectional" and found.stats.expanded
    return type(found), getattr(found, "states", None), getattr(found, "cost", None), counts


def table(problem, **options):
    return {state: (cost, type(cost)) for state, cost in distances(problem, **options).items()}


def graph(problem, **options):
    found = explore(problem, **options)
    return list(found), found.edge_count, dict(found.to_goal) if not found.reason else None


def ways(problem, **options):
    try:
        found = shortest_solutions(problem, **options)
    except SearchError as error:
        return "no end" in str(error)
    return bool(found) and (found.cost, [way.actions for way in islice(found, 20)])


CALLS = {
    **{name: functools.partial(path, name) for name in ("astar", "bidirectional", "anytime")},
    "distances": table,
    "explore": graph,
    "ways": ways,
}
CASES = [
    *((kind, "astar") for kind in (Network, Guided, Dominated)),
    *((kind, name) for kind in (Keyed, Weighted) for name in ("distances", "explore", "ways")),
    (Keyed, "bidirectional"),
    (Guided, "anytime"),
]


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_any_number_of_threads_gives_pythons_result(kind, name, batches, monkeypatch):
    for seed in range(14):
        monkeypatch.setattr(chunk, "MOST_SUCCESSORS", 16 if seed % 3 == 0 else 2**16)
        problem = network(kind, seed)
        limits = {"max_states": 150} if seed % 5 == 4 and name != "anytime" else {}
        compiled = CALLS[name](problem, engine="compiled", threads=1 + seed % 4, **limits)
        expected = CALLS[name](problem, engine="python", **limits)
        assert compiled[:3] == expected[:3] if name == "anytime" else compiled == expected, seed
    assert max(batches) > 8


@dataclass
class Fan(Problem):
    """Every move costs the same, the goal is the fifth, and a state may raise or never end."""

    failing: int
    endless: int

    def initial_state(self):
        return 0

    def successors(self, state):
        while state == self.endless:
            pass
        for step in range(1, 20 * (state == 0) + 1 // (state != self.failing)):
            yield step, step

    def step_cost(self, state, step, after):
        return 1

    def is_goal(self, state):
        return state == 5


@pytest.mark.parametrize("threads", [1, 3])
def test_a_state_that_the_search_never_expands_can_do_it_no_harm(threads, batches):
    for problem in Fan(6, -1), Fan(5, -1), Fan(-1, 6), Fan(-1, 5):
        assert solve(problem, engine="compiled", threads=threads).states == (0, 5)
    with pytest.raises(ZeroDivisionError):
        solve(Fan(4, 6), engine="compiled", threads=threads)
    assert solve(Fan(-1, 4), engine="compiled", threads=threads, timeout=0.3).reason == "timeout"
    assert max(batches) > 5


def test_specialized_code_is_dropped_when_floats_take_over(batches, monkeypatch):
    def spend(code, seconds, hot, chunk, original=specializing.Specializer.spend):
        while not code.is_done:
            original(code, 1, hot, chunk)
        kinds.add(chunk.is_mixed)

    problem, kinds = network(Guided, 1), set()
    monkeypatch.setattr(specializing.Specializer, "spend", spend)
    monkeypatch.setattr(specializing, "_SPARE_BYTES", 0)
    assert path("astar", problem, engine="compiled") == path("astar", problem, engine="python")
    assert kinds == {0, 1}


@pytest.mark.parametrize("better", [False, True])
def test_trials_keep_to_the_quicker_way_and_notice_a_change(better, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(trials, "perf_counter", lambda: now[0])
    timing, way = trials.Trials(0), False
    for quicker in better, not better:
        chosen = []
        for _ in range(500):
            now[0] += 0.002 if way == quicker else 0.003
            chosen.append(way := timing.choose(100))
        assert 450 < chosen.count(quicker) < 500


@pytest.mark.parametrize(("seconds", "is_tried"), [(0.004, False), (0.4, True)])
def test_the_work_before_the_first_choice_counts(seconds, is_tried, monkeypatch):
    monkeypatch.setattr(trials, "perf_counter", lambda: 100 + seconds)
    timing = trials.Trials(100)
    assert timing.choose(2000) is is_tried
    assert timing.items_to_next_choice() * seconds / 2000 < 0.02
