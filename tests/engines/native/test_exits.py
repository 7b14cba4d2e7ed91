"""A call that machine code cannot finish is made in Python, and the search goes on."""

import itertools
import math
import random
import signal
import threading
from dataclasses import dataclass

import pytest

from statesearch import CompileError, Problem, census, distances, explore, shortest_solutions, solve
from statesearch._engines.native import chunk, driver, errands, exits

SIZE = 400


@dataclass
class Hops(Problem):
    """Each method overflows, midway, on the nodes that its own table names."""

    large: tuple
    steps: tuple

    def through(self, method, node):
        return node * self.large[method][node] * self.large[method][node] % 2**40 * 0 + node

    def initial_state(self):
        return 0, ()

    def successors(self, state):
        node, _ = state
        yield "stay", state
        for step in self.steps[node]:
            yield step, ((self.through(0, node) + step) % SIZE, (step,) * (node // 150))

    def is_goal(self, state):
        return self.through(1, state[0]) == SIZE - 1


class Keyed(Hops):
    def state_key(self, state):
        return self.through(2, state[0]), len(state[1])


class Priced(Keyed):
    def step_cost(self, state, step, after):
        cost = 1 + self.through(3, after[0]) % 3
        return cost + 0.5 if after[0] > 250 else cost

    def heuristic(self, state):
        return math.inf if self.through(4, state[0]) % 97 == 96 else (SIZE - 1 - state[0]) // 30


def hops(kind, seed):
    rng = random.Random(seed)
    large = [[rng.choice([1] * 19 + [2**40]) for _ in range(SIZE)] for _ in range(5)]
    steps = [rng.sample(range(1, 30), rng.choice([2, 3, 4, 20])) for _ in range(SIZE)]
    return kind(tuple(map(tuple, large)), tuple(map(tuple, steps)))


def path(problem, **options):
    found = solve(problem, **options)
    return found.states, found.cost, found.stats.states


CALLS = {
    "solve": path,
    "anytime": lambda problem, **options: solve(problem, strategy="anytime", **options).states,
    "census": lambda problem, **options: census(problem, **options).sizes,
    "distances": lambda problem, **options: dict(distances(problem, **options)),
    "explore": lambda problem, **options: dict(explore(problem, **options).to_goal),
    "ways": lambda problem, **options: shortest_solutions(problem, **options).count,
}


@pytest.fixture
def taken(monkeypatch):
    """The thread of each exit. No search may begin again."""

    def answer(*arguments, original=exits.SideExits.answer):
        threads.append(threading.current_thread())
        return original(*arguments)

    threads = []
    monkeypatch.setattr(exits.SideExits, "answer", answer)
    monkeypatch.setattr(driver.NativeSearch, "_widen", lambda *_: pytest.fail("began again"))
    return threads


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        *itertools.product([Hops, Keyed], ["solve", "census"]),
        *((Priced, name) for name in CALLS if name != "census"),
    ],
)
def test_exits_at_random_leave_pythons_result(kind, name, taken, batches, monkeypatch):
    monkeypatch.setattr(errands, "_FREE_ERRANDS", 10**6)
    for seed in range(6):
        monkeypatch.setattr(chunk, "MOST_SUCCESSORS", 16 if seed % 2 else 2**16)
        problem = hops(kind, seed)
        compiled = CALLS[name](problem, engine="compiled", threads=1 + seed % 3)
        assert compiled == CALLS[name](problem, engine="python"), seed
    assert set(taken) == {threading.current_thread()}


def scrambled(n):
    yield 0, (n * 2**2046 + 1) % 1_000_003


def test_a_search_of_nothing_but_exits_is_refused_and_runs_in_python():
    problem = Problem.from_functions(2, scrambled, lambda n: False)
    with pytest.raises(CompileError, match="64 bits"):
        census(problem, engine="compiled")
    count = census(problem, max_states=200_000)
    assert (count.total, count.stats.engine) == (
        census(problem, engine="python", max_states=200_000).total,
        "python",
    )


def test_an_exception_after_an_overflow_is_pythons_own():
    def moves(n):
        yield 0, n + (n * 2**62 + 1) // (n * 2**62 + 1) + 0 // (5 - n)

    with pytest.raises(ZeroDivisionError):
        census(Problem.from_functions(0, moves, bool), engine="compiled")


def test_sorting_keeps_no_program_from_its_exits():
    def moves(n):
        last = sorted([n % 3, n % 5, 1], key=abs)[-1]
        yield "step", n + last + (math.inf * (n % 50) > 0)

    problem = Problem.from_functions(0, moves, lambda n: n > 300)
    assert path(problem, engine="compiled") == path(problem, engine="python")


def test_a_program_that_may_change_its_data_takes_no_exit():
    def moves(n):
        size = n * 2**62 % 7
        (log if size == 1 else [0]).append(n)
        yield 0, min(n + 1, 9)

    log = [0]
    with pytest.raises(CompileError):
        census(Problem.from_functions(3, moves, bool), engine="compiled")


def test_ctrl_c_ends_an_exit_that_would_never_return():
    def moves(n):
        while n * 2**62 > 2**62:
            pass
        yield 0, n + 1

    problem = Problem.from_functions(0, moves, lambda n: False)
    census(problem, engine="compiled", max_depth=1)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        census(problem, engine="compiled")


def test_python_makes_no_call_that_its_own_search_would_not(monkeypatch):
    def moves(n):
        if n == 0:
            yield from (("down", k) for k in (1, 2))
        yield "on", n + 10 + (math.inf * (n != 2) > 0)

    monkeypatch.setattr(exits.SideExits, "answer", lambda *_: pytest.fail("An exit was taken."))
    assert solve(Problem.from_functions(0, moves, lambda n: n == 12), engine="compiled").depth == 2


def test_no_exit_is_given_a_state_that_has_lost_its_sign():
    def moves(point):
        yield "turn", (-1.0, point[1] * -1.0)

    problem = Problem.from_functions((1.0, 0.0), moves, lambda p: math.atan2(p[1], p[0]) < 0)
    assert solve(problem, engine="python")
    with pytest.raises(CompileError, match="sign of a zero"):
        solve(problem, engine="compiled")


def test_a_stop_iteration_from_a_plain_method_stays_one(engine):
    def moves(n):
        return [("on", n + next(x for x in (1, 2) if x + n < 90))]

    with pytest.raises(StopIteration):
        census(Problem.from_functions(0, moves, lambda n: False), engine=engine)
