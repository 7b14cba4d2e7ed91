import io
import json
import pickle

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statesearch import Grid, ParseError

ROWS = ["#a #", " A.é", "#  #"]
TEXT = "\n".join(ROWS)
CELLS = [list(row) for row in ROWS]


def test_cells_are_numbered_row_by_row_and_keep_their_case():
    grid = Grid.parse(ROWS)
    assert (grid.height, grid.width) == (3, 4)
    assert [grid.find(char) for char in "aAé z"] == [(1,), (5,), (7,), (2, 4, 9, 10), ()]
    assert [cell for cell in range(-20, 20) if grid.is_floor(cell)] == [1, 2, 4, 5, 6, 7, 9, 10]


@given(naive.boards(""))
def test_neighbours_are_the_floor_beside_a_cell(rows):
    grid = Grid.parse(rows)
    (floor,) = naive.read(rows)
    size = grid.height * grid.width
    for cell in range(size):
        around = [naive.beside(divmod(cell, grid.width), letter) for letter in "UDLR"]
        assert grid.neighbours(cell) == tuple(
            r * grid.width + c for r, c in around if (r, c) in floor
        )
    assert grid.neighbours(-1) == grid.neighbours(size) == ()


@pytest.mark.parametrize(
    "board",
    [
        TEXT,
        "\ufeff\r\n" + TEXT.replace("\n", "\r\n").replace(" ", "\xa0") + "\r\n\r\n",
        "\n" + "".join(f"        {row}\n" for row in ROWS) + "    ",
        "".join(f"\t\t{row}\n" for row in ROWS) + "\t",
        "#a #  \n A.é\n#  # ",
        tuple(row + "\n" for row in ROWS),
        CELLS,
        np.array(CELLS),
        np.array(ROWS),
        json.dumps(CELLS),
        f"Example 1:\nInput: grid = {ROWS}",
        TEXT.encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
    ],
)
def test_every_form_gives_the_same_grid(board):
    assert Grid.parse(board) == Grid.parse(ROWS)


def test_files_are_read_by_path_or_open(tmp_path):
    path = tmp_path / "grid.txt"
    path.write_text(TEXT, encoding="utf-8")
    for board in (path, io.StringIO(TEXT), io.BytesIO(TEXT.encode())):
        assert Grid.parse(board) == Grid.parse(ROWS)


@pytest.mark.parametrize(
    "rows",
    [["   ", " # ", "   "], [" a", " b"], ["a ", "b "], ["  "], ["1 2", "a,b"], ["[a]", "(b)"]],
)
def test_spaces_and_punctuation_are_cells(rows):
    for board in (rows, "\n".join(rows), "\n".join(rows) + "\n"):
        grid = Grid.parse(board)
        assert (grid.height, grid.width) == (len(rows), len(rows[0]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a#b \n.#. \n", "line 1, column 4: every row ends in a space"),
        ("a#b\n.#.\n   \n", "line 3, column 1: a line of only spaces"),
        ("   \na#b\n.#.\n", "line 1, column 1: a line of only spaces"),
    ],
)
def test_unseen_spaces_in_a_file_open_no_way_round_a_wall(text, message):
    with pytest.raises(ParseError, match=message):
        Grid.parse(io.BytesIO(text.encode()))
    assert Grid.parse(io.StringIO(json.dumps(text.splitlines()))) == Grid.parse(text)


def test_space_outside_a_closed_wall_is_layout_in_text_only():
    rows = [" ### ", " #.# ", " ### "]
    assert Grid.parse("\n".join(rows)).width == 3
    assert Grid.parse(rows).width == 5


@pytest.mark.parametrize(
    ("board", "cause", "line", "column"),
    [
        ("", "no board", None, None),
        ([[], []], "no board", None, None),
        ("\n  ...\n  ..\n  ...", "unequal length", 3, 5),
        ("...\n\n...", "unequal length", 2, 1),
        ("#\t#\n.\t.", r"unknown character '\\t'", 1, 2),
        ([[0, 1], [1, 0]], "a cell is a character", 1, 1),
        ('###\n["..."]', "outside the list", 1, 1),
        ([" " * 4001] * 4000, "16 million", None, None),
    ],
    ids=range(8),
)
def test_a_bad_grid_is_refused_with_its_place(board, cause, line, column):
    with pytest.raises(ParseError, match=cause) as caught:
        Grid.parse(board)
    assert (caught.value.line, caught.value.column) == (line, column)


def test_the_largest_grid_is_read():
    assert Grid.parse(["." * 4000] * 4000).is_floor(15_999_999)


@pytest.mark.parametrize("char", ["", "ab", 1])
def test_find_takes_one_character(char):
    with pytest.raises(ValueError, match="one character"):
        Grid.parse("ab").find(char)


@given(st.lists(st.text("#. aA1,é", min_size=3, max_size=3), min_size=1, max_size=4))
def test_a_rectangle_of_rows_is_never_altered(rows):
    grid = Grid.parse(rows)
    assert grid.find(" ") == tuple(i for i, char in enumerate("".join(rows)) if char == " ")
    assert (grid.height, grid.width) == (len(rows), 3)


def test_a_grid_pickles_and_hashes():
    grid = Grid.parse(ROWS)
    copy = pickle.loads(pickle.dumps(grid))
    assert len({grid, copy, Grid.parse("a")}) == 2
    assert copy.neighbours(5) == (1, 9, 4, 6)
