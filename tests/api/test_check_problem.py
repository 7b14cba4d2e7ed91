import functools
import itertools
import math
import random
from dataclasses import dataclass

import numpy as np
import pytest
from compiler.everyday import PROBLEMS
from test_strategies import DearMirror, Eight

from statesearch import Problem, ProblemError, check_problem
from statesearch.puzzles import MarbleTilt, PushBox


def line(n):
    return [(name, n + d) for name, d in (("up", 1), ("down", -1)) if 0 <= n + d <= 9]


def on_a_line(successors=line, **hooks):
    return Problem.from_functions(0, successors, lambda n: n == 9, **hooks)


def only(problem, **options):
    [finding] = check_problem(problem, **options)
    assert finding.message in str(finding)
    return finding.kind, finding.state


class Station:
    """Made once each, so that identity is the right way to compare them."""

    def __init__(self):
        self.links = []


@dataclass(frozen=True)
class Lazy:
    n: int

    @functools.cached_property
    def later(self):
        return [(None, Lazy(self.n + 1))]


class Memo:
    def __init__(self, n):
        self.n, self._moves = n, None

    def __eq__(self, other):
        return self.n == other.n

    def __hash__(self):
        return self.n

    def moves(self):
        self._moves = self._moves or line(self.n)
        return [(name, Memo(n)) for name, n in self._moves]


CIRCLE = [(math.cos(n * math.pi / 3), math.sin(n * math.pi / 3)) for n in range(6)]
STATIONS = [Station() for _ in range(5)]
for one, other in itertools.permutations(STATIONS, 2):
    one.links.append(("ride", other))

SOUND = {
    **PROBLEMS,
    "push box": PushBox.parse(["S...", ".B..", "...T"]),
    "marbles": MarbleTilt.parse(["B#..", "R..O"]),
    "eight": Eight(),
    "mirror": DearMirror(),
    "stations": Problem.from_functions(STATIONS[0], lambda s: s.links, lambda s: False),
    "cached": Problem.from_functions(Lazy(0), lambda s: s.later, lambda s: False),
    "memo": Problem.from_functions(Memo(0), Memo.moves, lambda s: False),
    "squaring": Problem.from_functions(2, lambda n: [(0, n * n)], lambda n: n == 16),
    "circle": on_a_line(
        lambda n: [(d, (n + d) % 6) for d in (1, -1)],
        state_key=lambda n: min(n, 6 - n),
        step_cost=lambda a, _, b: math.dist(CIRCLE[a], CIRCLE[b]),
    ),
    "inconsistent": on_a_line(heuristic=lambda n: (9 - n) * (n % 2)),
    "rounding": on_a_line(step_cost=lambda *_: 0.1, heuristic=lambda n: 0.1 * (9 - n)),
    "endless": on_a_line(lambda n: ((0, i) for i in itertools.count()), heuristic=lambda n: 0),
    "arrays": Problem.from_functions(
        np.arange(3), lambda a: [(a, np.roll(a, 1))], lambda a: a[0] == 1, state_key=bytes
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_problem_has_no_findings(name):
    assert check_problem(SOUND[name], max_states=200) == []


def test_successors_that_change_their_argument():
    def swap(tiles):
        tiles[0], tiles[1] = tiles[1], tiles[0]
        yield "swap", list(tiles)
        tiles[0], tiles[1] = tiles[1], tiles[0]

    assert only(Problem.from_functions([1, 2], swap, bool, state_key=tuple))[0] == "mutation"
    kinds = [finding.kind for finding in check_problem(Problem.from_functions([1, 2], swap, bool))]
    assert kinds == ["contract", "mutation"]


def test_successors_that_reuse_one_list():
    def moves(state):
        after = list(state)
        for value in 1, 2:
            after[0] = value
            yield value, after

    assert only(Problem.from_functions([0], moves, bool, state_key=tuple))[0] == "mutation"


def test_successors_that_change_between_calls():
    chance, seen = random.Random(1), set()

    def once(n):
        fresh = [move for move in line(n) if move[1] not in seen]
        seen.update(state for _, state in fresh)
        return fresh

    assert only(on_a_line(once)) == ("nondeterminism", 0)
    assert only(on_a_line(lambda n: sorted(line(n), key=lambda _: chance.random())))[0] == (
        "nondeterminism"
    )


def test_states_that_compare_by_identity():
    class Spot:
        def __init__(self, n):
            self.n = n

    def moves(spot):
        return [(name, Spot(n)) for name, n in line(spot.n)]

    kind, state = only(Problem.from_functions(Spot(0), moves, lambda spot: spot.n == 9))
    assert (kind, state.n) == ("identity", 1)
    keyed = Problem.from_functions(Spot(0), moves, lambda s: s.n == 9, state_key=lambda s: s.n)
    assert check_problem(keyed) == []


def test_a_key_that_merges_unlike_states():
    assert only(on_a_line(state_key=lambda n: min(n, 8))) == ("state_key", 9)
    assert only(on_a_line(state_key=lambda n: n % 5)) == ("state_key", 5)

    class Lopsided(DearMirror):
        def step_cost(self, n, action, after):
            return 1 + (action == "left")

    assert only(Lopsided())[0] == "state_key"


@pytest.mark.parametrize(
    ("heuristic", "state"),
    [
        (lambda n: 9 - n + (n == 4), 4),
        (lambda n: 0.5, 9),
        (lambda n: math.inf if n == 2 else 0, 2),
        (lambda n: math.nan, 0),
    ],
)
def test_a_heuristic_that_overestimates(heuristic, state):
    assert only(on_a_line(heuristic=heuristic)) == ("heuristic", state)


def test_one_that_overestimates_far_from_the_goal():
    class Greedy(Eight):
        def heuristic(self, state):
            return 3 * super().heuristic(state)

    assert only(Greedy(), max_states=500)[0] == "heuristic"


@pytest.mark.parametrize("cost", [-1, math.nan, None])
def test_bad_costs(cost):
    problem = on_a_line(step_cost=lambda n, *_: cost if n == 3 else 1, heuristic=lambda n: 0)
    assert only(problem) == ("step_cost", 3)


def before(n):
    return [("down" if name == "up" else "up", earlier) for name, earlier in line(n)]


@pytest.mark.parametrize(
    ("predecessors", "state"),
    [
        (line, 1),
        (lambda n: before(n)[: 1 if n == 4 else 2], 4),
        (lambda n: before(n) + [("up", 0)] * (n == 6), 6),
    ],
)
def test_predecessors_that_disagree(predecessors, state):
    assert check_problem(on_a_line(predecessors=before)) == []
    assert only(on_a_line(predecessors=predecessors)) == ("predecessors", state)


def test_a_false_claim_to_be_reversible():
    problem = on_a_line(lambda n: line(n) + [("jump", 0)] * (n == 7), is_reversible=lambda: True)
    assert only(problem) == ("is_reversible", 7)
    assert check_problem(problem, max_states=7) == []


@pytest.mark.parametrize(("goals", "state"), [([9, 8], 8), ([], 9), (9, 0)])
def test_wrong_goal_states(goals, state):
    assert only(on_a_line(goal_states=lambda: goals)) == ("goal_states", state)


def test_bare_states():
    assert only(on_a_line(lambda n: [n + 1])) == ("contract", 0)


def test_what_is_raised():
    with pytest.raises(ZeroDivisionError):
        check_problem(on_a_line(lambda n: [(0, 1 // n)]))
    with pytest.raises(ProblemError, match="has no initial_state"):
        check_problem(object())
    with pytest.raises(ValueError, match="max_states"):
        check_problem(on_a_line(), max_states=-1)


def test_misnamed_predecessors_are_found_behind_a_key():
    assert only(on_a_line(predecessors=line, state_key=lambda n: n)) == ("predecessors", 0)


def test_pruning_that_makes_up_a_move():
    assert check_problem(on_a_line(search_successors=lambda n: line(n)[:1])) == []
    assert only(on_a_line(search_successors=lambda n: [("up", 9)])) == ("search_successors", 0)
