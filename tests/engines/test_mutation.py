"""A method that edits a state is an error, and never a wrong answer, a ``KeyError`` or a hang."""

from functools import partial

import pytest

from statesearch import (
    Problem,
    ProblemError,
    census,
    distances,
    explore,
    shortest_solutions,
    solve,
    verify,
)


def corridor(culprit, by):
    def edit(method, state):
        if method == culprit and state == [3]:
            state[0] += by
        return False

    def moves(state):
        edit("successors", state)
        yield from (("step", [n]) for n in (state[0] + 1, state[0] - 1) if 0 <= n < 9)

    return Problem.from_functions(
        [0],
        moves,
        lambda state: edit("is_goal", state) or state == [8],
        heuristic=lambda state: edit("heuristic", state),
        state_key=tuple,
    )


STRATEGIES = [partial(solve, strategy=name) for name in ("astar", "idastar", "anytime")]
GOAL_TESTERS = [*STRATEGIES, partial(solve, strategy="bfs"), explore, shortest_solutions]


@pytest.mark.parametrize("by", [-1, 1, 50])
@pytest.mark.parametrize(
    ("culprit", "call"),
    [
        *(("successors", call) for call in [*GOAL_TESTERS, census, distances]),
        *(("is_goal", call) for call in GOAL_TESTERS),
        *(("heuristic", call) for call in STRATEGIES),
    ],
)
def test_the_error_names_the_method(culprit, call, by):
    with pytest.raises(ProblemError, match=rf"{culprit}\(\) changed a state"):
        call(corridor(culprit, by))


def test_a_predicate_of_verify():
    problem = corridor("is_goal", -1)
    with pytest.raises(ProblemError, match="A predicate changed a state"):
        verify(problem, invariants={"x": lambda state: not problem.is_goal(state)})


def test_a_state_that_is_yielded_in_the_middle_of_an_edit():
    def move_and_undo(state):
        state[0] += 1
        yield "on", state
        state[0] -= 1

    with pytest.raises(ProblemError, match="changed a state"):
        solve(Problem.from_functions([0], move_and_undo, lambda s: s[0] == 3, state_key=tuple))


def test_a_copy_that_is_changed_after_it_is_yielded():
    def move_and_undo(state):
        board = list(state)
        board[0] += 1
        yield "on", board
        board[0] -= 1

    with pytest.raises(ProblemError, match="changed a state"):
        solve(Problem.from_functions([0], move_and_undo, lambda s: s[0] == 3, state_key=tuple))


def test_a_start_that_cannot_change_before_states_that_can():
    def moves(state):
        if state:
            state[0] += 1
        yield "on", list(state or [0])

    with pytest.raises(ProblemError, match="changed a state"):
        solve(Problem.from_functions(None, moves, lambda s: s == [3], state_key=repr))


def test_a_cost_that_changes_the_next_state():
    def cost(state, action, after):
        after[0] += 1
        return 1

    hooks = {"state_key": tuple, "step_cost": cost}
    with pytest.raises(ProblemError, match="step_cost"):
        solve(Problem.from_functions([0], lambda s: [(0, [s[0] + 1])], lambda s: s == [3], **hooks))


def test_a_list_that_is_used_again_for_each_move():
    scratch = [0]

    def moves(state):
        if state[0] < 5:
            yield "on", [state[0] + 1]
        if state == [1]:
            scratch[0] = 7
            yield "jump", scratch
        if state is scratch:
            yield "home", [9]
        if state == [2]:
            scratch[0] = 8

    with pytest.raises(ProblemError, match="changed a state"):
        solve(Problem.from_functions([0], moves, lambda s: s == [9], state_key=tuple))


def test_an_edit_that_is_undone_or_keeps_the_key_is_none():
    def moves(state):
        state.sort()
        state.append(len(state))
        child = state[:]
        state.pop()
        yield "add", child

    problem = Problem.from_functions([1, 0], moves, lambda s: len(s) == 5, state_key=frozenset)
    assert solve(problem).depth == 3
