import random

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statesearch import Grid
from statesearch.reachability import BitFlood, CutVertices, FloodFill, Reachability


@pytest.fixture(params=[FloodFill, BitFlood, CutVertices], scope="module")
def kind(request):
    return request.param


def members(grid, region):
    size = grid.height * grid.width
    return {cell for cell in range(-size - 2, 2 * size + 2) if cell in region}


def expected(rows, start, blocked):
    width = len(rows[0])
    floor = naive.read(rows)[0] - {divmod(cell, width) for cell in blocked}
    return {r * width + c for r, c in naive.walk_lengths(floor, divmod(start, width))}


@given(rows=naive.boards("S"))
def test_each_single_blocked_cell_matches_a_naive_flood(kind, rows):
    grid = Grid.parse(rows)
    reachability = kind(grid)
    (start,) = grid.find("S")
    for cell in range(-1, grid.height * grid.width + 1):
        assert members(grid, reachability.region(start, (cell,))) == expected(rows, start, [cell])


@given(
    rows=naive.boards("S"),
    blocked=st.lists(st.integers(-3, 30), max_size=6),
    collection=st.sampled_from([list, tuple, set, frozenset, dict.fromkeys, np.array]),
)
def test_any_collection_of_blocked_cells_matches_a_naive_flood(kind, rows, blocked, collection):
    grid = Grid.parse(rows)
    (start,) = grid.find("S")
    region = kind(grid).region(start, collection(blocked))
    assert members(grid, region) == expected(rows, start, blocked)


def test_a_blocked_start_still_walks_out_on_every_side(kind):
    grid = Grid.parse(".....")
    assert members(grid, kind(grid).region(2, [2])) == {0, 1, 2, 3, 4}
    assert members(grid, kind(grid).region(2, [1, 2, 3])) == {2}


@pytest.mark.parametrize("start", [-1, 1, 3])
def test_a_start_that_is_not_floor_is_refused(kind, start):
    with pytest.raises(ValueError, match="floor cell"):
        kind(Grid.parse(".#.")).region(start, ())


def test_a_region_outlives_later_questions_and_changes_to_blocked(kind):
    grid = Grid.parse(".....")
    reachability, blocked = kind(grid), [2]
    region = reachability.region(0, blocked)
    blocked[0] = 1
    reachability.region(4, blocked)
    assert members(grid, region) == {0, 1}


def test_a_long_corridor_needs_no_recursion_and_takes_numpy_cells(kind):
    region = kind(Grid.parse("." * 5000)).region(np.int64(100), [np.int64(4000)])
    assert [np.int64(cell) in region for cell in (0, 3999, 4000, 4999)] == [
        True,
        True,
        False,
        False,
    ]


def test_each_fits_the_protocol(kind):
    assert isinstance(kind(Grid.parse(".")), Reachability)


@given(rows=naive.boards("S"), blocked=st.lists(st.integers(-3, 30), max_size=6))
def test_marks_and_the_first_cell_match_a_naive_flood(rows, blocked):
    grid = Grid.parse(rows)
    (start,) = grid.find("S")
    region = expected(rows, start, blocked)

    def mark(cell):
        if cell in region:
            return FloodFill.REACHED
        if not grid.is_floor(cell):
            return FloodFill.WALL
        return FloodFill.BLOCKED if cell in blocked else FloodFill.CUT_OFF

    cells = range((grid.height + 1) * grid.width)
    assert FloodFill(grid).marks(start, blocked) == list(map(mark, cells))
    assert BitFlood(grid).first_cell(start, blocked) == min(region)


@pytest.mark.parametrize("width", [61, 62, 63, 123, 124, 125, 200])
def test_rows_of_about_a_whole_number_of_words(kind, width):
    chance = random.Random(width)
    for walls in 0, 0.02, 0.1, 0.1, 0.3:
        rows = ["".join(chance.choices("#.", [walls, 1 - walls], k=width)) for _ in range(4)]
        grid = Grid.parse(rows)
        start = chance.choice(grid.find("."))
        blocked = range(chance.randrange(width), 4 * width, width)
        region = expected(rows, start, set(blocked) - {start})
        assert members(grid, kind(grid).region(start, blocked)) == region
        assert BitFlood(grid).first_cell(start, blocked) == min(region)
