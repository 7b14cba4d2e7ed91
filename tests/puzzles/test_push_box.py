import functools
import pickle

import naive
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statesearch import ProblemError, SearchError, Unsolvable, census, solve
from statesearch.puzzles import MarbleTilt, PushBox, _push_box, min_pushes
from statesearch.reachability import BitFlood, CutVertices, FloodFill

each_reachability = pytest.mark.parametrize("reachability", [CutVertices, FloodFill, BitFlood])


def pushes(rows, engine, reachability=CutVertices):
    """The library's answer, once its moves have replayed."""
    puzzle = PushBox.parse(rows, reachability=reachability)
    result = solve(puzzle, engine=engine)
    assert result.stats.engine == engine
    if isinstance(result, Unsolvable):
        return -1
    assert naive.replay_pushes(rows, puzzle.moves(result)) == result.depth
    return result.depth


@each_reachability
def test_generated_cases(engine, reachability):
    for case in naive.generated_cases("push_box"):
        assert pushes(case["rows"], engine, reachability) == case["answer"], case["name"]


@each_reachability
def test_published_cases(engine, reachability, shared):
    for case in naive.published_cases(shared, "push_box"):
        assert pushes(case["rows"], engine, reachability) == case["answer"], case["name"]


def test_min_pushes_gives_the_judges_answer():
    cases = naive.generated_cases("push_box")
    assert [min_pushes(case["rows"]) for case in cases] == [case["answer"] for case in cases]


@each_reachability
@given(rows=naive.boards("SBT", largest=8))
def test_random_boards_match_a_search_of_single_steps(engine, reachability, rows):
    assert pushes(rows, engine, reachability) == naive.fewest_pushes(rows)


def test_both_engines_give_the_same_moves(engine):
    puzzle = PushBox.parse(["S....", ".B...", ".....", "...T.", "....."])
    assert solve(puzzle, engine=engine).actions == ("D", "D", "R", "R")


def test_an_open_board_has_a_state_for_each_push_that_fits(engine):
    side = 30
    rows = ["S" + "." * (side - 1), ".B" + "." * (side - 2), *["." * side] * (side - 2)]
    rows += ["#" * side, "T" + "#" * (side - 1)]
    assert census(PushBox.parse(rows), engine=engine).total == 1 + 4 * side * (side - 2)


class StepLimit:
    def __init__(self, grid, steps):
        self.grid, self.steps = grid, steps

    def region(self, start, blocked):
        reached = {start}
        for _ in range(self.steps):
            reached |= {n for cell in reached for n in self.grid.neighbours(cell)} - set(blocked)
        return reached


class Teleport:
    def __init__(self, grid):
        self.size = grid.height * grid.width

    def region(self, start, blocked):
        return range(self.size)


@given(naive.boards("SBT"), st.integers(0, 4))
def test_a_step_limit_decides_where_the_player_may_push(rows, steps):
    result = solve(PushBox.parse(rows, reachability=functools.partial(StepLimit, steps=steps)))
    assert (result.depth if result else -1) == naive.fewest_pushes_walking_at_most(rows, steps)


@given(naive.boards("SBT"))
def test_a_teleport_decides_where_the_player_may_push(rows):
    result = solve(PushBox.parse(rows, reachability=Teleport))
    assert (result.depth if result else -1) == naive.fewest_pushes_walking_at_most(rows, None)


def test_moves_refuses_a_push_that_no_walk_leads_to():
    puzzle = PushBox.parse("S#.BT", reachability=Teleport)
    with pytest.raises(SearchError, match=r"no ordinary walk .* \(0, 0\) to \(0, 2\) for push 1"):
        puzzle.moves(solve(puzzle).unwrap())


def test_the_plug_in_is_made_once_and_asked_about_the_true_cells():
    made, asked = [], []

    class Watched(FloodFill):
        def __init__(self, grid):
            super().__init__(grid)
            made.append(grid.width)

        def region(self, start, blocked):
            asked.append((*blocked, start))
            return super().region(start, blocked)

    assert not solve(PushBox.parse("TS.B..", reachability=Watched))
    assert (made, set(asked)) == ([6], {(3, 1), (4, 3), (5, 4)})


@pytest.mark.parametrize("kind", [BitFlood, CutVertices, FloodFill])
def test_it_compiles_with_each_shipped_reachability(kind):
    puzzle = PushBox.parse(["T...#", ".#B..", "..S.."], reachability=kind)
    slow, fast = (solve(puzzle, engine=engine) for engine in ("python", "compiled"))
    assert (fast.depth, fast.states, fast.stats.engine) == (3, slow.states, "compiled")


@pytest.mark.parametrize("wrong", [None, "FloodFill", lambda grid: None, lambda grid: FloodFill])
def test_a_wrong_reachability_says_what_to_pass(wrong):
    with pytest.raises(ProblemError, match="Pass a class such as FloodFill"):
        PushBox.parse("SBT", reachability=wrong)


@pytest.mark.parametrize(
    "other",
    [
        PushBox.parse("SB.T"),
        PushBox.parse("S.BT"),
        PushBox.parse("....SBT"),
        MarbleTilt.parse("ROB"),
    ],
)
def test_moves_refuses_another_puzzles_solution(other):
    with pytest.raises(ValueError, match="not a solution of this puzzle"):
        PushBox.parse("SB..T").moves(solve(other).unwrap())


def test_moves_refuses_a_result_that_is_no_solution():
    puzzle = PushBox.parse("BST")
    with pytest.raises(TypeError, match="unwrap"):
        puzzle.moves(solve(puzzle))


def test_moves_follows_a_search_from_another_start():
    puzzle = PushBox.parse("SB..T")
    assert puzzle.moves(solve(puzzle, starts=[(3, 0)]).unwrap()) == "rrR"


def test_running_out_of_memory_is_not_reported_as_no_way(monkeypatch):
    monkeypatch.setattr(_push_box, "solve", functools.partial(solve, max_memory=1))
    with pytest.raises(MemoryError, match="unknown"):
        min_pushes("SB" + "." * 20_000 + "T")


@each_reachability
def test_a_puzzle_pickles(reachability):
    puzzle = PushBox.parse("S.B.T", reachability=reachability)
    copy = pickle.loads(pickle.dumps(puzzle))
    assert len({puzzle, copy, PushBox.parse("S.B.T", reachability=Teleport)}) == 2
    assert solve(copy).depth == 2
