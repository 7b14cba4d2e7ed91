"""search_guide: the anytime search's first solution, from a space of larger moves."""

import contextlib
import itertools
import threading
from dataclasses import dataclass

import pytest

from statesearch import Problem, ProblemError, Unsolvable, solve
from statesearch._engines.native.algorithms.anytime.feature_space import NativeFeatureSearch
from statesearch._engines.python import base


@dataclass(frozen=True)
class Leaps:
    """A state is 1 if it was reached backward, and a point."""

    start: tuple[int, int]
    goal: tuple[int, int]
    has_ends: bool = False
    weight: float = 1
    kept: tuple[int | None, ...] = (None,)

    def starts(self):
        return [(0, self.start)]

    def ends(self):
        return [(1, self.goal)] * self.has_ends

    def successors(self, state):
        back, (x, y) = state
        for size in 1, 7, 30:
            step = -size if back else size
            for point in (x + step, y), (x, y + step):
                if 0 <= point[0] <= self.goal[0] and 0 <= point[1] <= self.goal[1]:
                    yield self.weight - size, (back, point)

    def is_goal(self, state):
        return state[1] == self.goal and not self.has_ends

    def state_key(self, state):
        return state[1]

    def features(self, state):
        return state[0], (state[1][0] + state[1][1]) // 20

    def unfold(self, path):
        points = [path[0][1]]
        for _, (x, y) in path:
            points += [(each + 1, y) for each in range(points[-1][0], x)]
            points += [(x, each + 1) for each in range(points[-1][1], y)]
        return points[slice(*self.kept)]


class Field(Problem):
    def __init__(self, goal=(200, 150), **options):
        self.goal, self.options = goal, options

    def initial_state(self):
        return 0, 0

    def successors(self, point):
        x, y = point
        yield "east", (x + 1, y)
        yield "north", (x, y + 1)

    def is_goal(self, point):
        return point == self.goal

    def search_guide(self, start, check):
        return Leaps(start, self.goal, **self.options)


def stopped(problem, engine="python", **options):
    return solve(problem, strategy="anytime", max_states=8000, engine=engine, **options)


@pytest.mark.parametrize("has_ends", [False, True])
def test_each_engine_finds_the_same_solution_where_the_beams_have_none(has_ends):
    field = Field(has_ends=has_ends)
    python, compiled = stopped(field), stopped(field, "compiled")
    assert python.best.states == compiled.best.states
    assert python.best.cost == 350 > python.lower_bound == compiled.lower_bound
    assert (python.stats.states, python.best.states[-1]) == (compiled.stats.states, (200, 150))
    field.search_guide = lambda start, check: None
    assert stopped(field).best is None


@dataclass(frozen=True)
class Wander(Leaps):
    """It never ends, and finds nothing."""

    def successors(self, state):
        yield 1, (0, (state[1][0] - 1, 0))


def with_guides(*makers, goal=(200, 150)):
    field = Field(goal)
    field.search_guide = lambda start, check: [make(start, goal) for make in makers]
    return field


def dead_end(start, goal):
    return Leaps(start, (-1, -1))


@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize("makers", [(Wander, Leaps), (Leaps, Wander), (dead_end, Leaps)])
def test_one_guide_that_finds_a_solution_is_enough(makers, engine):
    assert stopped(with_guides(*makers), engine).best.cost == 350


def test_with_an_empty_list_there_is_no_guide():
    assert stopped(with_guides()).best is None


def test_a_star_ends_a_search_whose_guide_never_does():
    assert solve(with_guides(Wander, goal=(4, 3)), strategy="anytime").unwrap().depth == 7


def test_guides_on_two_threads_give_the_solution_that_python_does():
    def slow(start, goal):
        return Leaps(start, goal, has_ends=True, weight=1000)

    field = with_guides(Wander, slow, dead_end, goal=(150, 100))
    field.heuristic = lambda point: 250 - sum(point) if point == (0, 0) else 0
    solutions = [
        solve(field, strategy="anytime", engine=engine, threads=threads).unwrap().states
        for engine, threads in (("python", 1), ("compiled", 1), ("compiled", 2))
    ]
    assert solutions[0] == solutions[1] == solutions[2]


@pytest.mark.parametrize("threads", [1, 2])
def test_an_exception_in_a_compiled_guide_reaches_the_caller(threads):
    class Failing(Wander):
        def features(self, state):
            return (1 // (state[1][0] + 20_000) * 0,)

    with pytest.raises(ZeroDivisionError):
        solve(with_guides(Wander, Failing), strategy="anytime", engine="compiled", threads=threads)


def test_it_is_given_the_first_start():
    assert stopped(Field(), starts=[(50, 0), (0, 0)]).best.cost == 300


def test_a_solution_beyond_max_cost_is_not_offered():
    assert stopped(Field(), max_cost=349).best is None


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_guide_that_runs_out_proves_nothing(engine):
    field = Field((4, 3))
    field.search_guide = lambda start, check: Leaps(start, (-1, -1))
    assert solve(field, strategy="anytime", engine=engine).unwrap().depth == 7


def test_only_a_star_says_unsolvable():
    walled = Problem.from_functions(
        (0, 0), lambda _: [], lambda _: False, search_guide=lambda at, _: Leaps(at, (-1, -1))
    )
    assert isinstance(solve(walled, strategy="anytime"), Unsolvable)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kept": (1, None)}, "began with"),
        ({"kept": (-1,)}, "ended with"),
        ({"kept": (None, None, 2)}, "one move from the last"),
        ({"weight": 0.5}, "weights that are ints"),
    ],
)
def test_a_faulty_guide_is_named(options, message):
    with pytest.raises(ProblemError, match=message):
        stopped(Field(**options))


def test_a_missing_method_is_named():
    field = Field()
    field.search_guide = lambda start, check: object()
    with pytest.raises(ProblemError, match=r"no starts\(\) method"):
        stopped(field)


def test_only_the_anytime_search_makes_the_guide_and_within_its_limits():
    def endless(start, check):
        while True:
            check()

    field = Field((4, 3))
    field.search_guide = endless
    assert solve(field).unwrap().depth == 7
    assert solve(field, strategy="anytime", timeout=0.01).reason == "timeout"


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_unfolding_is_within_the_timeout(engine):
    class Endless(Leaps):
        def unfold(self, path):
            return itertools.repeat(path[0])

    field = Field()
    field.search_guide = lambda start, check: Endless(start, field.goal)
    assert solve(field, strategy="anytime", engine=engine, timeout=0.3).reason == "timeout"


def test_ctrl_c_ends_the_unfolding_on_another_thread():
    has_begun, steps = threading.Event(), itertools.count()

    class Long(Leaps):
        def unfold(self, path):
            has_begun.set()
            while next(steps) < 3000:
                threading.Event().wait(0.001)
                yield path[0][1]

    def interrupt(stats):
        if has_begun.is_set():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(with_guides(Long), strategy="anytime", engine="compiled", progress=interrupt)
    assert next(steps) < 3000


def test_an_exception_that_a_guide_meets_by_running_ahead_waits_for_its_turn(monkeypatch):
    advance = NativeFeatureSearch.advance

    def run_ahead(search, pause):
        with contextlib.suppress(ProblemError):
            advance(search, 10**6)
        advance(search, pause)

    monkeypatch.setattr(NativeFeatureSearch, "advance", run_ahead)
    field = Field((1, 1))
    field.search_guide = lambda start, check: Leaps(start, (200, 150), kept=(1, None))
    for engine in "python", "compiled":
        assert solve(field, strategy="anytime", engine=engine).unwrap().depth == 2


def test_the_beams_improve_on_a_guides_fractional_cost():
    class Tolls(Field):
        """Only the guide's way round has a fraction. The heuristic keeps the others from it."""

        def step_cost(self, point, action, after):
            return 1.5 if point == (0, 150) else 1

        def heuristic(self, point):
            x, y = point
            return 0 if point == (0, 0) else 350 - x - y if x <= 200 and y <= 150 else 999

    class NorthFirst(Leaps):
        def unfold(self, path):
            return [(0, y) for y in range(150)] + [(x, 150) for x in range(201)]

    field = Tolls()
    field.search_guide = lambda start, check: NorthFirst(start, field.goal)
    python, compiled = (stopped(field, engine).unwrap() for engine in ("python", "compiled"))
    assert (python.states, python.stats.states) == (compiled.states, compiled.stats.states)


def test_a_timeout_does_not_wait_for_the_queued_moves_to_be_freed(monkeypatch):
    freers, is_freed = [], threading.Event()

    class Last:
        def __del__(self):
            freers.append(threading.current_thread())
            is_freed.set()

    class Endless(Leaps):
        def successors(self, state):
            yield 1, Last()
            yield from itertools.repeat((1, state))

    monkeypatch.setattr(base, "_SLOW_TO_FREE", 10)
    result = solve(with_guides(Endless), strategy="anytime", engine="python", timeout=0.2)
    assert result.reason == "timeout"
    assert is_freed.wait(30)
    assert freers != [threading.current_thread()]


def test_a_star_may_use_the_states_that_the_other_thread_has_left():
    class Fan(Field):
        def successors(self, point):
            for y in range(70_000 if point[0] == 2000 else 1):
                yield y, (point[0] + 1, y)

    class Dawdle(Leaps):
        def successors(self, state):
            for _ in range(1000):
                yield 1, (0, (max(state[1][0] - 1, -1000), 0))

    fan = Fan((2001, 0))
    fan.search_guide = lambda start, check: Dawdle(start, fan.goal)
    result = solve(fan, strategy="anytime", engine="compiled", threads=2, max_states=100_000)
    assert result.unwrap().depth == 2001
