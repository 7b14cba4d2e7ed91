"""The forms in which the two puzzles' boards are pasted, and the errors for damaged ones."""

import contextlib
import gzip
import io
import itertools
import json
import pickle

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from statesearch import Grid, ParseError
from statesearch.puzzles import MarbleTilt, PushBox, min_pushes, min_tilts

ROWS = ["######", "#....#", "#SB.T#", "##...#", "######"]
TEXT = "\n".join(ROWS)
CELLS = [list(row) for row in ROWS]

TITLES = [
    "Level 1",
    "Example 1:",
    "Puzzle",
    "Board",
    "Test",
    "Boss",
    "Robot",
    "# Level 1",
    "Maze #1",
    "### Level 12 ###",
    "Case #1: the box, at last.",
    "[Level 1]",
    'The maze ("easy")',
    "예제 입력 1",
    "Étage 2",
    "; 17",
    "#3",
    "2024-01-31",
]

FORMS = {
    "text": TEXT,
    "rows with line ends": tuple(row + "\r\n" for row in ROWS),
    "cells": CELLS,
    "cells with line ends": [list(row + "\n") for row in ["5 6", *ROWS]],
    "split lines": [["5", "6"], *([row] for row in ROWS)],
    "cells from csv": [[f" {cell}" for cell in row] + [""] for row in ROWS],
    "rows as bytes": [row.encode() for row in ROWS],
    "array": np.array(CELLS),
    "array of bytes": np.array(CELLS, dtype="S1"),
    "array of rows": np.array(ROWS),
    "list of arrays": list(np.array(CELLS)),
    "json": json.dumps(CELLS, indent=2),
    "json object": json.dumps({"grid": ROWS}, indent=2),
    "json object, board first": json.dumps({"b": CELLS, "name": "No. 1", "size": [5, 6]}),
    "json object, board last": json.dumps({"tags": ["best", "#1"], "size": [5, 6], "b": ROWS}),
    "json object, nested": json.dumps({"x": [{"why": "a: ['b']", "map": TEXT}], "out": ["2"]}),
    "java": "char[][] g = new char[][]" + str(CELLS).translate({91: "{", 93: "}"}) + ";",
    "java, rows made": str(CELLS).replace("[", "new char[]{").replace("]", "}").replace("[}", "[]"),
    "example in Hindi": f"इनपुट: grid = {CELLS}\nआउटपुट: 2",
    "c++": "vector<string> grid{\n" + "".join(f'  "{row}", // row\n' for row in ROWS) + "};",
    "example in Chinese": f"示例 1\uff1a\n输入\uff1agrid = {CELLS}\n输出\uff1a2\n解释\uff1a向右。",
    "example in Korean": f"예제 입력 1 \n5 6\n{TEXT}\n예제 출력 1 \n2\nRR",
    "example in French": f"Entrée\n{ROWS}\n\nSortie\n2\n",
    "example in English": f"Input\n{TEXT}\n\nOutput\nCopy\n-1\nNote\nPush it twice.",
    "answer on its heading's line": f"{TEXT}\nOutput: 2",
    "bare answer": f"{TEXT}\n2",
    "gzip": gzip.compress(TEXT.encode()),
    "python": repr([row + "\n" for row in ROWS]),
    "python tuple": repr(tuple(map(tuple, ROWS))),
    "printed array": str(np.array(CELLS)),
    "array's repr": repr(np.array(CELLS)),
    "judge's example": f"Example 1:\n\nInput: grid = {json.dumps(CELLS)}\nOutput: 2\n",
    "label on its own line": f"Input: grid =\n{CELLS};",
    "curly quotes": json.dumps(CELLS).replace('"#"', "\u201c#\u201d"),
    "escapes": json.dumps(ROWS).replace("#", "\\u0023"),
    "quoted csv": "\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS),
    "quoted rows": ",\n".join(map(repr, ROWS)),
    "size": f"5 6\n{TEXT}",
    "size with a cross": f"5 x 6\n{TEXT}",
    "size above a list": f"5 6\n{ROWS}",
    "stripped indentation": "\n    ".join(ROWS),
    "double spacing": "\n\n".join(ROWS),
    "code fence": f"```text\n{TEXT}\n```\n",
    "old line ends": "\r".join(ROWS) + "\r\x1a",
    "utf-16 without a mark": TEXT.encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "windows-1252": f"Étage\n\xa0{TEXT}".encode("cp1252"),
} | {title: f"{title}\n{TEXT}" for title in TITLES}


def refusal(board, parse=PushBox.parse):
    with pytest.raises(ParseError) as caught:
        parse(board)
    return caught.value


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_board(form):
    assert PushBox.parse(FORMS[form]) == PushBox.parse(ROWS)
    assert min_pushes(FORMS[form]) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_are_read_by_path_or_open(tmp_path, encoding):
    path = tmp_path / "board.txt"
    path.write_text("2 3\nR..\nB#O\n", encoding=encoding, newline="\r\n")
    with path.open("rb") as binary, path.open(encoding=encoding) as text:
        assert [min_tilts(board) for board in (path, binary, text)] == [2, 2, 2]


def test_a_file_opened_in_the_wrong_encoding_says_how_to_open_it():
    file = io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16")), encoding="utf-8")
    assert '"rb"' in str(refusal(file))


def test_zero_is_the_hole():
    for board in ("r0b", [["R", 0, "B"]], '[["R", 0, "B"]]'):
        assert MarbleTilt.parse(board) == MarbleTilt.parse("ROB")


@st.composite
def pasted(draw, rows):
    """The rows with several kinds of clutter at once, in some container."""

    def pick(*options):
        return draw(st.sampled_from(options))

    case, hole = pick(str.upper, str.lower), pick("O", "0")
    gap = pick("", " ", "  ", "\t", ",", ", ", "\xa0", ";")
    indent, trail = pick("", "  ", "\t", "\xa0"), pick("", " ", " \t")
    rows = [case(row.replace("O", hole)) for row in rows]
    heading = [*pick([], ["Level 1"], ["Puzzle", ""]), *pick([], [f"{len(rows)} {len(rows[0])}"])]
    lines = [indent + gap.join(row) + trail for row in rows]

    kind = pick("text", "rows", "list text", "list text of cells")
    if kind.startswith("list text"):
        items = lines if kind == "list text" else [list(row) for row in rows]
        written = pick(repr, json.dumps, lambda items: json.dumps(items, indent=1))(items)
        lines = (pick("", "Input: grid = ") + written).split("\n")
    lines = [*pick([], ["", " "]), *heading, *lines, *pick([], [""], ["  ", ""])]
    end = pick("\n", "\r\n")
    if kind == "rows":
        return [line + end for line in lines]
    text = pick("", "\ufeff") + end.join(lines)
    encoding = pick(None, "utf-8", "utf-16")
    return text.encode(encoding) if encoding else text


@pytest.mark.parametrize(("puzzle", "pieces"), [(PushBox, "SBT"), (MarbleTilt, "RBO")])
@settings(max_examples=300)
@given(data=st.data())
def test_forms_combine(puzzle, pieces, data):
    rows = data.draw(naive.boards(pieces))
    assert puzzle.parse(data.draw(pasted(rows))) == puzzle.parse(rows)


@pytest.mark.parametrize(
    ("board", "cause", "line", "column"),
    [
        ("Title\n\n  S . B\n  . ? T", "unknown character '?'", 4, 5),
        ("S.B\n.\u200b.T", "zero width space", 2, 2),
        ("\u017f.B.T", "unknown character", 1, 1),
        ('grid = [["S","B"],\n        ["T","x"]]', "unknown character 'x'", 2, 15),
        ('["S\\u002eBxT"]', "unknown character 'x'", 1, 11),
        ([["S", "B"], ["T", "x"]], "unknown character 'x'", 2, 2),
        ("S.B\n..\n..T", "has 2 cells, where 3", 2, 3),
        ("# # # #\nS . B\n. . T", "has 4 cells, where 3", 1, 7),
        ('[["S","B"],["T"],[".","."]]', "unequal length", 1, 15),
        ('[["S","B"],[],["T","."]]', "blank line", 1, None),
        ("2 3\nS.\nB.T", "has 2 cells, where 3", 2, 3),
        ("3 2\nS.B\n..T", "says 3 by 2 (height by width), but the board is 2 by 3", 1, 1),
        ("S.B\n b.T", "second box 'B'", 2, 2),
        ("S.B", "no target 'T'", None, None),
        ("Board\nS...T", "no box 'B'", None, None),
        ("SxBT\n....", "unknown character 'x'", 1, 2),
        ("S.B\n...\n\n..T", "blank line", 3, None),
        ("S.B\n..T\nThe end", "unknown character 'h'", 3, 2),
        ("#,S,note\nB,T,note", "unknown character 'n'", 1, 5),
        ("S.B\n..T\nLevel 2\nS.B\n..T", "unknown character 'L'", 3, 1),
        ("S.B\n..T\n.x.\nOutput\n2", "unknown character 'x'", 3, 2),
        ("S,B,T\n,.,.\n,.,.", "empty cell", 2, 5),
        ([["S", "B", "T"], [".", ".", ""], [".", ".", ""]], "empty cell", 2, 3),
        ('{"a": ["S.BT"], "b": ["SB.T"]}', "a second board", 1, 22),
        ('{"name": "x",\n "rows": ["S.B", ".xT"]}', "unknown character 'x'", 2, 20),
        ('{"rows": ["S.B", "..T"', "never closed", 1, 23),
        ("", "no board", None, None),
        (" \n\n", "no board", None, None),
        ("3 3\n", "no board", None, None),
        ("grid = [[]]", "no board", None, None),
        ([], "no board", None, None),
        ("Just a title", "no board", 1, 1),
        ("boards/one.txt", "pathlib.Path", None, None),
        ('["S.B",\n "..T"', "never closed", 2, 7),
        ('["S.B", "..T]', "never closed", 1, 9),
        ('["S.B"]\n["..T"]', "after the end of the list", 2, 1),
        ('...\n["SBT"]', "outside the list", 1, 1),
        ([["S", "B.", "T"]], "one character", 1, 2),
        ([["S", "", "B", "T"]], "one character", 1, 2),
        (TEXT.encode("utf-16")[:-1], "not valid UTF-16", 5, 6),
    ],
    ids=itertools.count(),
)
def test_an_error_gives_the_cause_and_the_place_in_the_input(board, cause, line, column):
    error = refusal(board)
    assert cause in str(error)
    assert (error.line, error.column) == (line, column)


@pytest.mark.parametrize(
    "row",
    [
        *["#####", "#######", "##x###", "x#####", "######x", "###x", "#oops#", "##oops###"],
        *["XXXXXX", "------", "111111", "X X X X X X", "# # x # # #", "#xy z#", "\uff03" * 6],
        *["###### the top wall", "row one: ######", "..?...", "ab####", "abcd####", "### ##"],
    ],
)
def test_a_damaged_first_or_last_row_is_never_dropped(row):
    assert refusal([row, *ROWS[1:]]).line == 1
    assert refusal(["Level 1", row, *ROWS[1:]]).line == 2
    assert refusal([*ROWS[:-1], row]).line == 5


@settings(max_examples=300)
@given(naive.boards("SBT"), st.sampled_from("xZ?*7é"), st.data())
def test_any_one_wrong_character_is_found(rows, wrong, data):
    cells = [list(row) for row in rows]
    row = data.draw(st.sampled_from([0, len(rows) - 1]))
    column = data.draw(st.integers(0, len(rows[0]) - 1))
    cells[row][column] = wrong
    error = refusal("\n".join(map("".join, cells)))
    if "missing piece" not in str(error):
        assert (error.line, error.column) == (row + 1, column + 1)


@pytest.mark.parametrize(
    "board",
    [
        "######\n#SB T#\n######",
        "#S B#\n# T.#",
        "SB T",
        "S   B T",
        "S B T\n###",
        " SB\nT# ",
        "  S.B\n.T.  ",
        "S,,B,T\n.,,.,.",
        "S\t\tB\tT",
        "S.B\n   \n..T",
        [["S", " ", "B", " ", "T"]],
    ],
)
def test_spaces_as_floor_never_give_a_different_board(board):
    assert "'.' for floor" in str(refusal(board))


@pytest.mark.parametrize(
    "board", [None, 7, {"SBT"}, {"rows": ROWS}, [1, 2], [["S", None]], np.zeros((2, 3)), np.ndarray]
)
def test_a_wrong_type_is_both_a_parse_error_and_a_type_error(board):
    error = refusal(board)
    assert isinstance(error, TypeError)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize("parse", [PushBox.parse, Grid.parse])
@pytest.mark.parametrize(
    "make",
    [
        lambda: "." * 16_000_001,
        lambda: ("." * 4001 + "\n") * 4000,
        lambda: ".\n" * 17_000_000,
        lambda: str(["." * 5000] * 4000),
        lambda: [["."] * 5000] * 5000,
        lambda: np.broadcast_to(np.array("."), (10**5, 10**5)),
        lambda: itertools.repeat("." * 1000),
    ],
    ids=["row", "text", "column", "list text", "cells", "array", "endless"],
)
def test_more_than_sixteen_million_cells_are_refused(parse, make):
    assert "16 million" in str(refusal(make(), parse))


FRAGMENTS = [*"#.SBTRO0x1 \t,\n\r[]()\"'\\=\ufeff\0\u201c\u201d", '["', '"]', '","', "3 3\n", "SBT"]
scraps = st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join)
nested = st.recursive(
    scraps | st.none() | st.integers() | st.binary(max_size=3), st.lists, max_leaves=8
)


@st.composite
def mangled(draw):
    text = draw(st.sampled_from([form for form in FORMS.values() if isinstance(form, str)]))
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(scraps)[:3] + text[start + draw(st.integers(0, 5)) :]


@settings(max_examples=1000)
@given(scraps | mangled() | st.text() | st.binary() | nested | nested.map(repr))
def test_any_input_gives_a_sound_board_or_a_parse_error(board):
    with contextlib.suppress(ParseError):
        grid = Grid.parse(board)
        assert min(grid.height, grid.width) >= 1
    for puzzle in (PushBox, MarbleTilt):
        with contextlib.suppress(ParseError):
            assert len(set(puzzle.parse(board).initial_state())) == 2
