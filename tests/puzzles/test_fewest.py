import functools
import io
import os
import pickle
import random

import naive
import pytest

from statesearch import (
    Distances,
    ProblemError,
    SearchError,
    Unsolvable,
    check_problem,
    distances,
    solve,
)
from statesearch.puzzles import PushBox, Sokoban, read_levels
from statesearch.puzzles._sokoban import tables

LEVEL = "#######|##-.--#|#--$--#|#@.$--#|#######"
BOARD = ["T...#", ".#B..", "..S.."]
MEANINGS = "pushes", "steps", "pushes-then-steps"

each_meaning = pytest.mark.parametrize("fewest", MEANINGS[1:])
each_puzzle = pytest.mark.parametrize(("cls", "board"), [(PushBox, BOARD), (Sokoban, LEVEL)])


def cost_of(fewest, pushes, steps):
    return steps if fewest == "steps" else pushes * 10**9 + steps


@functools.cache
def best_cost(pieces, fewest):
    best = naive.best_by_single_steps(*pieces, fewest)
    return best and cost_of(fewest, *best)


def frozen(floor, player, boxes, goals):
    return frozenset(floor), player, frozenset(boxes), frozenset(goals)


def check(puzzle, pieces, fewest, **options):
    result, best = solve(puzzle, **options), best_cost(frozen(*pieces), fewest)
    if best is None:
        assert isinstance(result, Unsolvable)
        return False
    pushes, steps = naive.replay_steps(*pieces, puzzle.moves(result))
    assert (result.depth, result.cost, cost_of(fewest, pushes, steps)) == (pushes, best, best)
    return True


def random_rows(seed, pieces, floor, height, width):
    chance = random.Random(seed)
    cells = chance.choices("#" + floor, [1, 7], k=height * width)
    inner = [r * width + c for r in range(1, height - 1) for c in range(1, width - 1)]
    for piece in pieces:
        pool = inner if piece in "B$" else range(len(cells))
        cells[chance.choice([x for x in pool if cells[x] not in pieces])] = piece
    return ["".join(cells[at : at + width]) for at in range(0, len(cells), width)]


def random_level(seed):
    return ["#" * 7, *(f"#{row}#" for row in random_rows(seed, "$$..@", " ", 4, 5)), "#" * 7]


@each_meaning
def test_random_boards_match_a_search_of_single_steps(engine, fewest):
    solved = 0
    for seed in range(150):
        rows = random_rows(seed, "BST", ".", 6, 7)
        floor, player, box, target = naive.read(rows, "SBT")
        pieces = floor, player, [box], [target]
        solved += check(PushBox.parse(rows, fewest=fewest), pieces, fewest, engine=engine)
    assert 50 < solved < 150


@each_meaning
def test_random_levels_match_it_with_the_finest_tables(engine, fewest, monkeypatch):
    monkeypatch.setattr(tables, "_EASY", 0)
    solved = sum(
        check(Sokoban.parse(rows, fewest=fewest), naive.read_level(rows), fewest, engine=engine)
        for rows in map(random_level, range(40))
    )
    assert 5 < solved < 40


@each_meaning
def test_microban_matches_it(engine, fewest, shared):
    """STATESEARCH_ALL_LEVELS=1 takes every level of up to three boxes."""
    levels = read_levels(shared / "cases/sokoban/microban.txt")
    small = [level for level in levels if len(naive.read_level(level.rows)[2]) <= 3]
    for level in small if os.environ.get("STATESEARCH_ALL_LEVELS") else small[:30:3]:
        puzzle = level.puzzle(fewest=fewest)
        assert check(puzzle, naive.read_level(level.rows), fewest, engine=engine)


@pytest.mark.parametrize(
    ("fewest", "expected"), [("pushes-then-steps", (2, 9, 2_000_000_009)), ("steps", (4, 8, 8))]
)
def test_the_fewest_steps_can_take_more_pushes(engine, fewest, expected):
    [level] = read_levels(io.StringIO(LEVEL))
    puzzle = pickle.loads(pickle.dumps(level.puzzle(fewest=fewest)))
    solution = solve(puzzle, engine=engine)
    assert (solution.depth, len(puzzle.moves(solution)), solution.cost) == expected


@each_meaning
def test_the_other_strategies_and_the_backward_search(fewest):
    for rows in map(random_level, range(12)):
        puzzle, pieces = Sokoban.parse(rows, fewest=fewest), naive.read_level(rows)
        for strategy in "bidirectional", "anytime":
            check(puzzle, pieces, fewest, strategy=strategy, engine="python")
        table = distances(puzzle, backward=True, engine="python")
        assert table.get(puzzle.initial_state()) == best_cost(frozen(*pieces), fewest)
    assert check_problem(Sokoban.parse(LEVEL, fewest=fewest)) == []


@each_puzzle
def test_the_default_has_no_costs(cls, board):
    assert solve(cls.parse(board, fewest="pushes"), strategy="bfs", max_depth=3)
    with pytest.raises(ValueError, match="counts moves"):
        solve(cls.parse(board, fewest="steps"), max_depth=3)


@each_puzzle
@pytest.mark.parametrize("wrong", ["moves", "Steps", None, ["steps"]])
def test_another_value_is_refused(cls, board, wrong):
    with pytest.raises(ValueError, match='fewest must be "pushes", "steps" or "pushes-then-steps"'):
        cls.parse(board, fewest=wrong)


@each_puzzle
def test_each_meaning_is_another_problem(cls, board, tmp_path):
    pushes, steps, both = (cls.parse(board, fewest=fewest) for fewest in MEANINGS)
    assert len({pushes, steps, both}) == 3
    table = distances(steps, engine="python")
    table.save(tmp_path / "table")
    assert Distances.load(tmp_path / "table", cls.parse(board, fewest="steps")) == table
    for other in pushes, both:
        with pytest.raises(SearchError, match="board"):
            Distances.load(tmp_path / "table", other)


class Teleport:
    def __init__(self, grid):
        self.size = grid.height * grid.width

    def region(self, start, blocked):
        return range(self.size)


@pytest.mark.parametrize(
    ("cls", "open_board", "split_board"),
    [(PushBox, ["S..", "TB.", "..."], "S#.BT"), (Sokoban, "5#|#@--#|#.$-#|5#", "7#|#@#-$.#|7#")],
)
def test_a_plug_ins_steps_are_those_of_ordinary_walks(cls, open_board, split_board):
    assert solve(cls.parse(open_board, Teleport, fewest="steps"), engine="python").cost == 4
    with pytest.raises(ProblemError, match="no ordinary walk"):
        solve(cls.parse(split_board, Teleport, fewest="steps"), engine="python")
