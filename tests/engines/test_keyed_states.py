"""With ``state_key``, the Python engine keeps whole states only until it has expanded them."""

import random
import weakref
from functools import partial

import attrs
import pytest

from statesearch import Problem, ProblemError, census, solve

SIDE = 30
STRATEGIES = ["bfs", "astar", "bidirectional", "anytime"]


@attrs.frozen(eq=False)
class Place:
    x: int
    y: int


@attrs.define
class Field(Problem):
    """A walk across a square, which notes the most states that were alive at once."""

    alive: weakref.WeakSet = attrs.Factory(weakref.WeakSet)
    most: int = 0

    def initial_state(self):
        return Place(0, 0)

    def goal_states(self):
        return [Place(SIDE - 1, SIDE - 1)]

    def is_goal(self, at):
        return at.x == at.y == SIDE - 1

    def state_key(self, at):
        return at.x, at.y

    def successors(self, at, step=1):
        self.most = max(self.most, len(self.alive))
        for to in Place(at.x + step, at.y), Place(at.x, at.y + step):
            if 0 <= to.x < SIDE and 0 <= to.y < SIDE:
                self.alive.add(to)
                yield "step", to

    def predecessors(self, at):
        return self.successors(at, -1)


class TollField(Field):
    def step_cost(self, at, action, to):
        return 1 + (at.x * to.y) % 2


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        (Field, census),
        *((Field, partial(solve, strategy=name)) for name in STRATEGIES),
        *((TollField, partial(solve, strategy=name)) for name in STRATEGIES[1:]),
    ],
)
def test_only_the_frontier_and_the_solution_are_alive(kind, call):
    assert call(field := kind(), engine="python").stats.states > SIDE * SIDE * 0.8
    assert field.most < 10 * SIDE


def marked_graph(seed, *, is_weighted, is_shuffled=False):
    """Several moves lead to each key, and each leaves its own mark on the state."""
    rng = random.Random(seed)
    roads = [[(rng.randrange(12), rng.randrange(1, 4)) for _ in range(5)] for _ in range(12)]

    def moves(state):
        node, marks = state
        found = [((n, cost), (to, (*marks, n))) for n, (to, cost) in enumerate(roads[node])]
        return rng.sample(found, len(found)) if is_shuffled else found

    costs = {"step_cost": lambda state, action, after: action[1]} if is_weighted else {}
    return Problem.from_functions(
        (0, ()), moves, lambda state: state[0] == 11, state_key=lambda state: state[0], **costs
    )


@pytest.mark.parametrize("is_weighted", [False, True])
def test_moves_in_another_order_each_time_still_give_a_best_solution(is_weighted):
    for seed in range(40):
        steady, shuffled = (
            solve(
                marked_graph(seed, is_weighted=is_weighted, is_shuffled=is_shuffled),
                strategy="astar" if is_weighted else "bfs",
                engine="python",
            )
            for is_shuffled in (False, True)
        )
        assert getattr(steady, "cost", None) == getattr(shuffled, "cost", None)


@pytest.mark.parametrize("strategy", ["bfs", "astar", "anytime"])
def test_the_solution_is_the_compiled_engines(strategy):
    """That keeps or replays its states in another way."""
    for seed in range(60):
        rng = random.Random(seed)
        roads = tuple(
            tuple((rng.randrange(20), rng.randrange(1, 4)) for _ in range(4)) for _ in range(20)
        )

        def moves(state, roads=roads):
            for n, (to, cost) in enumerate(roads[state[0]]):
                yield (n, cost), (to, (state[1] * 4 + n) % 1000)

        costs = {} if strategy == "bfs" else {"step_cost": lambda state, action, after: action[1]}
        problem = Problem.from_functions(
            (0, 0), moves, lambda state: state[0] == 19, state_key=lambda state: state[0], **costs
        )
        python, compiled = (
            [getattr(result, name, None) for name in ("states", "actions", "cost")]
            for engine in ("python", "compiled")
            for result in [
                solve(problem, starts=[(0, 0), (1, 0)], strategy=strategy, engine=engine)
            ]
        )
        assert python == compiled


@pytest.mark.parametrize("strategy", ["bfs", "astar"])
def test_the_path_is_replayed_only_once(strategy):
    calls = []
    line = Problem.from_functions(
        0, lambda n: calls.append(n) or [("on", n + 1)], lambda n: n == 9, state_key=str
    )
    assert solve(line, strategy=strategy, engine="python").depth == 9
    assert sorted(calls) == sorted([*range(9)] * 2)


@pytest.mark.parametrize("strategy", ["bfs", "astar", "anytime"])
def test_the_path_goes_through_the_very_states_that_were_searched(strategy):
    """Pruning leaves out the first of two moves to one key."""

    def moves(state):
        return [(side, (state[0] + 1, side)) for side in "LR"]

    class Pruned(Problem):
        def initial_state(self):
            return 0, "R"

        def successors(self, state):
            return moves(state)

        def search_successors(self, state):
            return moves(state)[1:]

        def is_goal(self, state):
            return state[0] == 4

        def state_key(self, state):
            return state[0]

    assert solve(Pruned(), strategy=strategy, engine="python").actions == ("R",) * 4


@pytest.mark.parametrize("strategy", ["bfs", "astar"])
def test_a_move_that_is_not_given_again_is_an_error(strategy):
    expanded = set()

    def once(n):
        if n not in expanded:
            expanded.add(n)
            yield "on", n + 1

    problem = Problem.from_functions(0, once, lambda n: n == 5, state_key=str)
    with pytest.raises(ProblemError, match="did not give a state with the key '1' after 0"):
        solve(problem, strategy=strategy, engine="python")
