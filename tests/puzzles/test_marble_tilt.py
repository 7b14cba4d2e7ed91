import pickle

import attrs
import naive
import pytest
from hypothesis import given, settings

from statesearch import Unsolvable, census, solve
from statesearch.puzzles import MarbleTilt, _marble_tilt, min_tilts


def tilts(rows, engine):
    """The library's answer, once its moves have replayed."""
    puzzle = MarbleTilt.parse(rows)
    result = solve(puzzle, engine=engine)
    assert result.stats.engine == engine
    if isinstance(result, Unsolvable):
        return -1
    assert naive.replay_tilts(rows, puzzle.moves(result)) == result.depth
    return result.depth


def check(case, engine):
    assert tilts(case["rows"], engine) == case["answer"], case["name"]
    assert min_tilts(case["rows"], limit=None) == case["answer"], case["name"]
    assert min_tilts(case["rows"]) == case["within_10"], case["name"]


def test_generated_cases(engine):
    for case in naive.generated_cases("marble_tilt"):
        check(case, engine)


def test_published_cases(engine, shared):
    for case in naive.published_cases(shared, "marble_tilt"):
        check(case, engine)


@settings(max_examples=300)
@given(rows=naive.boards("RBO", largest=8))
def test_random_boards_match_a_cell_by_cell_simulation(engine, rows):
    assert tilts(rows, engine) == naive.fewest_tilts(rows)


@pytest.mark.parametrize(("row", "answer"), [("BRO", -1), ("RBO", -1), ("ROB", 1), ("B#R.O.", 1)])
def test_blue_must_not_fall_even_after_red(engine, row, answer):
    assert tilts([row], engine) == tilts(list(row), engine) == answer


def test_nothing_moves_once_red_has_fallen(engine):
    assert census(MarbleTilt.parse("RO#B."), engine=engine).sizes == (1, 1)


def test_the_limit_includes_its_last_tilt():
    case = max(naive.generated_cases("marble_tilt"), key=lambda case: case["answer"])
    rows, answer = case["rows"], case["answer"]
    assert answer > 10
    assert [min_tilts(rows, limit) for limit in (0, answer - 1, answer)] == [-1, -1, answer]


@pytest.mark.parametrize("limit", [-1, 2.5, "10", True, float("nan")])
def test_a_nonsense_limit_is_refused(limit):
    with pytest.raises(ValueError, match="limit must be"):
        min_tilts("ROB", limit=limit)


def test_running_out_of_memory_is_not_reported_as_no_way(monkeypatch):
    def out_of_memory(puzzle, max_depth):
        return attrs.evolve(solve(puzzle, max_depth=0), reason="max_memory")

    monkeypatch.setattr(_marble_tilt, "solve", out_of_memory)
    with pytest.raises(MemoryError, match="unknown"):
        min_tilts("ROB")


def test_moves_refuses_another_puzzles_solution():
    with pytest.raises(ValueError, match="move 1, 'R', is not legal"):
        MarbleTilt.parse("ROB.").moves(solve(MarbleTilt.parse("ROB")).unwrap())


def test_a_puzzle_pickles():
    puzzle = MarbleTilt.parse(["R..", "B#O"])
    copy = pickle.loads(pickle.dumps(puzzle))
    assert len({puzzle, copy}) == 1
    assert solve(copy).actions == ("R", "D")
