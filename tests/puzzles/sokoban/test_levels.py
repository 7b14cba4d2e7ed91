"""Reading Sokoban levels, collections and saved solutions."""

import contextlib
import gzip
import io
import itertools
import json
import pickle
import re
import textwrap
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from statesearch import ParseError, solve
from statesearch.puzzles._sokoban.formats.layout import layout_of, read_layout
from statesearch.puzzles._sokoban.formats.lurd import read_moves
from statesearch.puzzles._sokoban.levels import Level, read_levels
from statesearch.reachability import FloodFill

NUDGE = ("#####", "#@$.#", "#####")
YARD = ("  #####", "###   #", "#+$ * #", "# $ .##", "######")
A, B = "\n".join(NUDGE), "\n".join(YARD)


def levels(content):
    return read_levels(io.BytesIO(content) if isinstance(content, bytes) else io.StringIO(content))


def boards(content):
    return [level.rows for level in levels(content)]


def slc(*bodies, head='<?xml version="1.0"?>'):
    inner = "".join(f'<Level Id="{n}">\n{body}</Level>\n' for n, body in enumerate(bodies, 1))
    return f"{head}\n<SokobanLevels><LevelCollection>\n{inner}</LevelCollection></SokobanLevels>"


def tags(rows):
    return "".join(f"<L>{row}</L>\n" for row in rows)


def encode(row):
    return re.sub(r"(.)\1+", lambda run: f"{len(run[0])}{run[1]}", row.replace(" ", "-"))


@contextlib.contextmanager
def quickly():
    start = time.process_time()
    yield
    assert time.process_time() - start < 2


# One level


def test_a_layout():
    layout = read_layout(B)
    assert (layout.rows, layout.height, layout.width) == (YARD, 5, 7)
    assert layout.cells == "".join(["#######", "###...#", "#.....#", "#....##", "#######"])
    assert (layout.player, layout.boxes, layout.goals) == (15, (16, 18, 23), (15, 18, 25))


FORMS = {
    "list": list(YARD),
    "lines": [row + "\r\n" for row in YARD],
    "cells": [list(row) for row in YARD],
    "array": np.array([list(row.ljust(7)) for row in YARD]),
    "json": "[\n" + ",\n".join(f'  "{row}"' for row in YARD) + "\n]",
    "python": f"level = {[list(row) for row in YARD]}",
    "bytes": B.encode("utf-16"),
    "letters": B.translate(str.maketrans("#$*@+ ", "WbBpP_")),
    "hyphens": B.replace(" ", "-"),
    "padded": "\n".join(row.ljust(9).replace(" ", "-") for row in YARD),
    "indented": "\n" + textwrap.indent(B, "    ") + "\n    ",
    "tabs": textwrap.indent(B, "\t"),
    "non-breaking": "\ufeff" + B.replace(" ", "\xa0"),
    "joined": "|".join(YARD),
    "encoded": "|".join(map(encode, YARD)) + "|",
    "encoded rows": "\n".join(map(encode, YARD)),
    "encoded lines": "2-5#|3#3-#|\n#+$-*-#|#-$-.2#\n6#",
    "encoded, indented": "\n    " + "|".join(map(encode, YARD)) + "\n",
    "groups": "--#2(2(#))|3#3-#|#+$-*-#|#-$-.##|2(3#)",
    "titled": f"; Yard #1\n{B}\nTitle: Yard\nSolution\nrRdl",
    "bracketed title": f'("Wow")\n{B}',
    "fenced": f"```\n{B}\n```",
    "slc": slc(tags(YARD)),
    "gzip": gzip.compress(B.encode()),
    "json object": json.dumps({"tags": ["easy"], "rows": YARD, "name": "#1"}, indent=1),
    "json string": json.dumps({"id": "12", "level": B, "size": [5, 7]}),
    "braces": "String[] level = {" + ", ".join(f'"{row}"' for row in YARD) + "};",
    "csv": "\n".join(map(",".join, YARD)),
    "csv, quoted": "\n".join(",".join(f'"{cell}"' for cell in row) for row in YARD),
    "spreadsheet": "Yard;;\n;;\n" + "\n".join(";".join(r.ljust(7)).replace(" ", "") for r in YARD),
    "tsv": "\r\n".join(map("\t".join, YARD)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_level(form):
    assert read_layout(FORMS[form]) == layout_of(YARD)
    if isinstance(FORMS[form], str | bytes):
        assert boards(FORMS[form]) == [YARD]


@pytest.mark.parametrize("form", ["csv", "json", "slc"])
def test_a_pickled_level_still_places_its_error(form):
    [level] = levels(FORMS[form].replace("*", "x"))
    for each in level, pickle.loads(pickle.dumps(level)):
        with pytest.raises(ParseError, match="unknown character 'x'") as caught:
            each.puzzle()
        places = {"csv": (3, 9), "json": (4, 8), "slc": (6, None)}
        assert (caught.value.line, caught.value.column) == places[form]


def test_paths_and_open_files(tmp_path):
    path = tmp_path / "no-extension"
    path.write_text(B)
    with path.open() as text, path.open("rb") as binary:
        assert read_layout(path) == read_layout(text) == read_layout(binary) == layout_of(YARD)
    with path.open() as text:
        assert read_levels(path) == read_levels(str(path)) == read_levels(text)
    with pytest.raises(FileNotFoundError):
        read_levels(tmp_path / "absent.xsb")


@pytest.mark.parametrize("text", ["    5#|#@$.#|5#", "    #####|#@ $.#|######"])
def test_indentation_before_joined_rows_is_not_floor(text):
    assert read_layout(text).rows[0] == "#####"


@pytest.mark.parametrize("empty", ["-", "_", "---"])
def test_an_empty_row_inside_a_board(empty):
    [level] = levels(f"{A}\n{empty}\n#*#")
    assert level.rows == (*NUDGE, "", "#*#")
    assert read_layout(level.rows) == layout_of(level.rows)


def test_a_row_in_run_lengths_is_no_numbered_title():
    [level] = levels("### 1 ###\n5#\n#3 #\n#@$.#\n5#")
    assert level == Level("### 1 ###", None, ("#####", "#   #", "#@$.#", "#####"))


def test_boxes_on_goals_out_of_reach_are_decoration():
    layout = read_layout("#######|#@$.#*#|#######|*-*")
    assert (layout.boxes, layout.goals) == ((9,), (10,))


@pytest.mark.parametrize("text", ["#######|#@$.#$#|#.#####|###", "########|#@$$.#.#|########"])
def test_other_pieces_out_of_reach_make_a_level_unsolvable(text):
    layout = read_layout(text)
    assert [layout.cells[cell] for cell in layout.boxes + layout.goals].count("#") == 1
    assert not solve(levels(text)[0].puzzle())


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("##*##|#@$.#|#####", "##.##|#...#|#####"),
        ("######|-*@$.#|######", "######|#....#|######"),
        ("##-##|##*##|#@$.#|#####", "#####|##.##|#...#|#####"),
        ("-***|*@$.*|-***", "#...#|.....|#...#"),
    ],
)
def test_a_box_on_a_goal_may_be_part_of_the_boundary(text, cells):
    assert read_layout(text).cells == cells.replace("|", "")
    assert boards(text.replace("|", "\n")) == [read_layout(text).rows]


@pytest.mark.parametrize(
    ("text", "pushes"),
    [
        ("######|#--$.#|#----#|##@###", 1),
        ("##@##|##$##|##-##|##.##|#####", 2),
        ("#####|@$-.#|#####", 2),
        ("--#####|--@-$.#|#######", 1),
        ("-#####|-@$-.#|-#####|###", 2),
        ("#####|#.$-@|######", 1),
        ("##+###|#----#|#-$--#|#----#|######", 2),
    ],
)
def test_a_player_in_a_doorway_is_inside(text, pushes, engine):
    for form in text, text.replace("|", "\n").replace("-", " "):
        [level] = levels(form)
        result = solve(puzzle := level.puzzle(), engine=engine).unwrap()
        assert result.depth == puzzle.replay(puzzle.moves(result)) == pushes


@pytest.mark.parametrize("text", ["####|#@*#|####", "###|#@#|###"])
def test_a_level_that_starts_solved_takes_no_pushes(text):
    assert solve(levels(text)[0].puzzle()).depth == 0


@pytest.mark.parametrize(
    ("board", "message"),
    [
        ("######|#$@$.#|######", "line 1: the level has 2 boxes, 1 goal"),
        ("\n#####\n# $.#\n#####", "line 2: the level has no player"),
        ("\n ######\n #@$.@#\n ######", "line 3, column 6: a second player"),
        ("## ##\n#@$.#\n#####", "line 1, column 3: the player can walk off the board"),
        ("#####\n#@$.\n#####", "line 2, column 5: the player can walk off"),
        ("#####\n#@$.#", "line 2, column 2: the player can walk off"),
        ("#####\n$@ .#\n#####", "line 2, column 1: the player can walk off"),
        ("#####\n @$.#\n#####", "line 2, column 1: the player can walk off"),
        ("#####\n#$ .#\n#@ ##", "line 3, column 3: the player can walk off"),
        ("######\n#.$@ #\n#### #", "line 3, column 5: the player can walk off"),
        ("#######\n#$ ####\n   @ .#\n#  ####\n#######", "the player can walk off"),
        ("## ##\n#$ .#\n##@##", "line 1, column 3: the player can walk off"),
        ("@$.", "line 1, column 1: the player can walk off"),
        ("Title\n  #####\n  #@x.#\n  #####", "line 3, column 5: unknown character 'x'"),
        ("##x##\n#@$.#\n#####", "line 1, column 3: unknown character 'x'"),
        ("#####\n#@$.#\n##?##", "line 3, column 3: unknown character '?'"),
        ("#####\n#@\t$.#\n#####", "line 2, column 3: unknown character '\\t'"),
        ('["#####",\n "#@x.#", "#####"]', "line 2, column 5: unknown character 'x'"),
        ("#,#,#,#,#\n#,@,x,.,#\n#,#,#,#,#", "line 2, column 5: unknown character 'x'"),
        ("5#|#@$.#|2(5#", "line 1, column 10: this group is never closed"),
        ("5#|#@$.#)|5#", "line 1, column 9: this ')' closes no group"),
        ("5#|#@$.#|5#3", "line 1, column 12: a count with nothing after it"),
        ("5#|#@0-$.#|5#", "line 1, column 6: a count of 0"),
        (f"{A}\n\n{B}", "line 5: a second level: the input has 2. Use read_levels()"),
        (f"{A}\n\n{B}".split("\n"), "read_levels()"),
        (slc(tags(NUDGE), tags(YARD)), "read_levels()"),
        ("levels/first.xsb", "pass a pathlib.Path"),
        (" \n", "no level"),
        ([], "no level"),
        (7, "a board is text"),
    ],
)
def test_errors_name_the_cause_and_the_place(board, message):
    with pytest.raises(ParseError, match=re.escape(message)):
        read_layout(board)


def room(height, width):
    return f"{width}#|#@{width - 3}-#|{height - 3}(#{width - 2}-#|){width}#"


def test_the_largest_level():
    assert read_layout(room(255, 255)).cells.count(".") == 253 * 253
    for board in room(256, 9), room(9, 256), ["#" * 256, "#@#", "###"], ["#@#"] + ["###"] * 255:
        with pytest.raises(ParseError, match="larger than 255 by 255"):
            read_layout(board)


@given(st.lists(st.text("#  ", min_size=5, max_size=5), min_size=3, max_size=5), st.integers(0, 4))
def test_the_floor_is_what_a_plain_search_reaches(rows, column):
    rows[1] = rows[1][:column] + "@" + rows[1][column + 1 :]
    rows = ["#" * 7, *(f"#{row}#" for row in rows[:-1]), f"#{rows[-1]}#"]
    reached = [(2, column + 1)]
    for y, x in reached:
        if y == len(rows) - 1:
            assume("#@#" not in rows[2])  # That may be a doorway.
            with pytest.raises(ParseError, match="walk off"):
                layout_of(rows)
            return
        around = (y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)
        reached += [(v, u) for v, u in around if rows[v][u] != "#" and (v, u) not in reached]
    cells = layout_of(rows).cells
    assert {divmod(cell, 7) for cell in range(len(cells)) if cells[cell] == "."} == set(reached)


# Collections


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        (f"{A}\n\n{B}", [(None, None), (None, None)]),
        (f"; One\n{A}\nTwo\n{B}", [("One", None), ("Two", None)]),
        (f"Set\nby me\n\n;One\n\n{A}", [("One", None)]),
        (f"; Set\n; by me\n;\n; One\n{A}", [("One", None)]),
        (f"Set\nby me\n{A}", [(None, None)]),
        (f";\n{A}", [(None, None)]),
        (f":: note\nOne\n:: note\n{A}", [("One", None)]),
        (
            f"; 1\n{A}\n\nauthor : Ada\nTITLE: One: #1\n\n; 2\n{B}",
            [("One: #1", "Ada"), ("2", None)],
        ),
        (f"{A}\nTitle: One\n\n{B}", [("One", None), (None, None)]),
        (f"{A}\nAuthor: Ada\n{B}", [(None, "Ada"), (None, None)]),
        (f"; 1\n{A}\nTitle:\nAuthor:", [("1", None)]),
        (f"Title: Set\nAuthor: Ada\n\n; 1\n{A}", [("1", "Ada")]),
        (f"{A}\nComment:\nTitle: No\n\nComment-End:\n\n{B}", [(None, None), (None, None)]),
        (f"Title: One\nAuthor: Ada\n{A}\n\nTitle: Two\n{B}", [("One", "Ada"), ("Two", None)]),
    ],
)
def test_titles_and_authors(text, notes):
    assert [(level.title, level.author) for level in levels(text)] == notes


# "|" ends a line, "@" is a board, and an expected level is "title/author", with "-" for None.
@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        # Titles below
        ("@|One||@|Two", "One Two"),
        ("@|; One|@|; Two|", "One Two"),
        ("Set||@|One||@|Two||@|Three||", "One Two Three"),
        ("; Set||; Prose|; more||@|; 1||@|; 2", "1 2"),
        ("Set||@|One||@||@|Three", "One - Three"),
        ("Set||@|One|a remark||@|Two||@|Three|Author: Ada", "One Two Three/Ada"),
        ("Set|Author: Ada||@|; One|;|@|; Two|; Author: Bo", "One/Ada Two/Bo"),
        ("Set||@|; One", "One"),
        ("Set||@|One|a remark||@|Two|a remark", "One Two"),
        ("Set||@|; One||Solution|R|Author: Bot||@|; Two", "One Two"),
        ("Set||@|; One||@|Title: Two||@|; Three", "One Two Three"),
        ("@|; 1|; 'One'||@|; 2", "1_'One' 2"),
        ("@||One||@||Two", "One Two"),
        ("Set|Author: Ada||@||; 1|||@||; 2|Author: Bo", "1/Ada 2/Bo"),
        ("@|||One||@||Two", "One Two"),
        ("@||; 1||Solution|R||@||; 2||Solution|R", "1 2"),
        ("Set||@|Author: Ada|One||@|Author: Bo|Two", "One/Ada Two/Bo"),
        ("; Set||@|; One|@|; Two|@|; Three", "One Two Three"),
        # Titles above
        ("Author: Ada|One||@||Author: Bo|Two||@", "One/Ada Two/Bo"),
        ("One||@|Author: Ada|a remark||Two||@|Author: Bo|a remark", "One/Ada Two/Bo"),
        ("One|||@||Two||@||The end|||", "One Two"),
        ("One||@|Two||@||The end", "One Two"),
        ("One|Date: 2001||@||Two|Date: 2002||@", "One Two"),
        ("One||@||Two||@||The end", "One Two"),
        ("c|@||d|@||DUD|@", "c d DUD"),
        ("Maze: 1|Size X: 5||@||Maze: 2|Size X: 5||@", "Maze:_1 Maze:_2"),
        ("Set||; One|; a remark||@||; Two|; a remark||@", "One Two"),
        ("One|a remark|@||Two|a remark|@", "One Two"),
        ("One|@|a remark||Two|@", "One Two"),
        ("One|@|a remark", "One"),
        ("Collection: Set||One|@|a remark|more||@|a remark|more", "One -"),
        ("@|a remark|more||Two|@|a remark|more", "- Two"),
        ("One||@|a remark|more||Two||@|a remark|more||@|a remark|more", "One Two -"),
        ("One|@|Two|@|The end", "One Two"),
        ("One||@|Two||@", "One Two"),
        ("One|@|Rating: 5||Two|@|Rating: 3|", "One Two"),
        ("One|-----|@||=====|Two|-----|@", "One Two"),
        ("One|@|Author: Ada|Two|@|Author: Bo", "One/Ada Two/Bo"),
        ("One|Author: Ada||@||Two|Author: Bo||@||Three||@", "One/Ada Two/Bo Three"),
        ("; 1|; a remark|@||; Two|; a remark|@", "1 Two"),
        ("Dull||@||D||@||Rudd||@", "Dull D Rudd"),
        ("; 1|@|'One'||; 2|@||Level 3||'Three'||@", "1_'One' 2 Level_3_'Three'"),
        # Headers
        ("Set||@||@", "- -"),
        ("Set||@||; Two|@", "- Two"),
        ("Set|One|@|Two|@", "One Two"),
        ("Set|; One|@", "One"),
        ("```text|@|```", "-"),
        ("Collection: Set||@", "-"),
        ("Title: Set|Author: Ada||@||@", "-/Ada -/Ada"),
        ("Title: Set|Author: Ada|; 1|@|; 2|@", "1/Ada 2/Ada"),
        ("; Set|; Author: Ada||; 1|@||; 2|@|Author: Bo||; 3|@", "1/Ada 2/Bo 3/Ada"),
        (
            "Title: Set|Author: Ada||@|Title: One|Author: Bo||@|Title: Two||@",
            "One/Bo Two/Ada -/Ada",
        ),
        ("Title: Set|Author: Ada||Title: One||@||Author: Bo|Title: Two||@", "One/Ada Two/Bo"),
        ("Author: Ada||@|Author: Bo||@", "-/Bo -/Ada"),
        # One level
        ("; 1||@|a remark", "1"),
        ("One|Author: Ada||@", "One/Ada"),
        ("Author: Ada|One||@", "One/Ada"),
        ("Title: One|Author: Ada||@|a remark", "One/Ada"),
        ("; Set||; Copyright: Ada|; E-Mail: none|;|@", "-"),
        ("Author: Ada|Blog: none|Free to copy.||@", "-/Ada"),
        ("Title: Set|Author: Ada||@|Author: Bo", "-/Bo"),
        ("@||The end", "-"),
        # Fields
        ("@|Author: Ada|Rating: 5||@|Author: Bo|Rating: 3", "-/Ada -/Bo"),
        ("@|Author: Ada|Made by hand.||@|Author: Bo|Made by a program.", "-/Ada -/Bo"),
        ("@||Title: One|Author: Ada|@||Title: Two|Author: Bo", "One/Ada Two/Bo"),
        ("Title: One|@|Title: Two|@", "One Two"),
        ("Title: One|@|Author: Ada|Title: Two|@|Author: Bo", "One/Ada Two/Bo"),
        ("Author: Ada|Title: One|@|Author: Bo|Title: Two|@", "One/Ada Two/Bo"),
        ("Title: One||@|Author: Ada||Title: Two||@", "One/Ada Two"),
        ("Title: One||prose||@||Title: Two||prose||@", "One Two"),
        ("Title: One||@||@||Title: Three||@", "One - Three"),
        ("; 1|; Title: One|@||; 2|@", "One 2"),
        ("Author: Ada||@||Author: Bo||@", "-/Ada -/Bo"),
        ("@||Title: One||@||Title: Two", "One Two"),
        # Saved solutions
        ("One||@||Solution|R|Author: Bot|Title: Best||Two||@", "One Two"),
        ("One|@|Solution (1/1)|R|by a bot||Two|@|Solution|R", "One Two"),
        ("@|Best so far|rR*lr||@|Snapshot||2r||Author: Bot", "- -"),
        ("Author: Ada||; 1|@|Solution: R|Author: Bot|; 2|@", "1/Ada 2/Ada"),
        ("Title: One||@||Solution|R|Title: Best||Title: Two||@|rR|Title: Best", "One Two"),
        ("@|Title: One|Solution|R|Title: Best||@", "One -"),
    ],
)
def test_each_title_and_author_goes_to_its_own_level(layout, expected):
    found = levels(layout.replace("|", "\n").replace("@", A))
    names = ["/".join(filter(None, [level.title or "-", level.author])) for level in found]
    assert " ".join(name.replace(" ", "_") for name in names) == expected


def test_gzip_is_recognised_by_content():
    data = gzip.compress(f"; Café\n{A}\n\n{B}".encode("utf-16"))
    assert levels(data) == [Level("Café", None, NUDGE), Level(None, None, YARD)]
    for damaged in data[:-9], data[:12] + bytes(20) + data[32:], data[:-1] + b"x":
        with pytest.raises(ParseError, match="gzip file is damaged"):
            levels(damaged)
    with pytest.raises(ParseError, match="expands to more than"):
        levels(gzip.compress(b"#" * 2**20) * 20)


PROSE = [
    *("#1", "# 12", "## 3", "Level #2", "# Level 2", "### Level 3 ###", "Written in C#", "No. 1"),
    *("WWW", "BB", "B", "pop", "bp", "P.B.", "W. B.", "2B", "1.", "12", "(3)", "1-2", "..."),
    *("Bob", "Web", "Wow", "WOW", "* new *", "a@b.c", "A | B", "1 | 2", "#1 (2)", "100 (B)"),
    *("# 1 #", "### 2 ###"),
    *("*** 1 ***", "*** #12 ***", "* 1. *", "***1***", "2 * 2", "2*2", "3 *", "5*", "$*$", ".#."),
]


@pytest.mark.parametrize("line", PROSE)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_prose_is_a_title_and_never_a_row(line, gap):
    found = levels(gap.join([line, A, line, B, line]))
    assert [(level.title, level.rows) for level in found] == [(line, NUDGE), (line, YARD)]


@pytest.mark.parametrize(
    "clutter",
    [
        f"Comment:\n{B}\n\nComment-End:",
        f"comment: a smaller one\n{B}\ncomment_end",
        "Comment: never ended",
        textwrap.indent(B, ":: "),
        textwrap.indent(B, "; "),
        "Solution (12/3)\nuulLdd\n3(rU)2l",
        "\n" + "#" * 40 + "\n",
        "\n*********\n* A set *\n*********\n",
        "\n#########\n# A set #\n#########\n",
        "\n#########\n#       #\n# A set #\n#       #\n#########\n",
        "\nWWW\nBBB\n",
        "--------",
    ],
)
def test_comments_solutions_and_ornaments_are_not_boards(clutter):
    assert boards(f"{clutter}\n{A}\n{clutter}\n{B}\n{clutter}") == [NUDGE, YARD]


BROKEN = [
    ("######\n#$@$.#\n######", 5),
    ("#####\n# $.#\n#####", 5),
    ("####\n#  #\n####", 5),
    ("#####\n#@$.#", 6),
    ("#####\n#@$.@#\n#####", 6),
    ("#####\n#@$x.#\n#####", 6),
    ("#####\n#@ oops $.#\n#####", 6),
    ("#####\n#   #\n#@$ #\n# oops #\n# . #\n#   #\n#####", 8),
    ("#####\n#   #\n#@$ #\n $ .\n# . #\n#####", 8),
    ("#x###\n#@$.#\n#####", 5),
    ("5#|#@x$.#|5#", 5),
    ("5#\n#@$.#\n5(#", 7),
    ("999999999(999999999(#))", 5),
    ("5#|#@$.#|" + "9" * 5000 + "#", 5),
    ("5#|#@$.#|" + "(" * 5000 + "#" + ")" * 5000, 5),
]


@pytest.mark.parametrize(("broken", "line"), BROKEN, ids=range(len(BROKEN)))
def test_a_broken_level_keeps_its_place(broken, line):
    first, second, third = levels(f"{A}\n\n{broken}\nTitle: Broken\n\n{B}")
    assert (first.rows, second.title, third.rows) == (NUDGE, "Broken", YARD)
    for level in second, second, pickle.loads(pickle.dumps(second)):
        with pytest.raises(ParseError, match=f"^line {line}[:,]") as caught:
            level.puzzle()
        assert caught.value.line == line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, line_end):
    data = f"; L\u2019entrepôt\n{A}\n\n{B}\n".replace("\n", line_end).encode(encoding)
    assert levels(data) == [Level("L\u2019entrepôt", None, NUDGE), Level(None, None, YARD)]


@pytest.mark.parametrize("text", [f"; Женя\n{A}", slc(tags(NUDGE)).replace('"1"', '"Женя"')])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_named_encoding_is_obeyed(tmp_path, text, pack):
    (path := tmp_path / "levels").write_bytes(data := pack(text.encode("koi8-r")))
    for file in path, str(path), io.BytesIO(data), io.StringIO(text):
        assert read_levels(file, encoding="koi8-r") == [Level("Женя", None, NUDGE)]


def test_a_level_gives_a_puzzle():
    [level] = levels(A)
    assert solve(level.puzzle()).depth == solve(level.puzzle(FloodFill)).depth == 1
    assert {level} == {Level(None, None, NUDGE)}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (io.StringIO(""), "no levels"),
        (io.StringIO("Dear Bob,\nsee #4."), "no levels"),
        (io.StringIO(slc()), "no levels"),
        (A, "io.StringIO"),
        (None, "a path or an open file"),
    ],
)
def test_inputs_that_are_no_collection(source, message):
    with pytest.raises(ParseError, match=message):
        read_levels(source)


def test_a_file_of_levels_that_each_expand_as_far_as_they_may():
    with quickly(), pytest.raises(ParseError, match="expand to far more"):
        levels("255(255#|)\n\n" * 20_000)


@pytest.mark.parametrize(
    "piece",
    ["#", "# ", " ", "1", "(", "#|", "-\n", "#\n", "#a\n", "Comment:\n", "<", "<L>", "<a '", "&#9"],
)
@pytest.mark.parametrize("head", ["#", '<?xml?><Level Id="1"><L>'])
def test_long_repetitive_input_is_read_quickly(head, piece):
    for read in levels, read_layout, read_moves:
        with quickly(), contextlib.suppress(ParseError):
            read(head + piece * 20_000 + "x")


# XML


@pytest.mark.parametrize(
    ("declared", "encoding", "name"),
    [
        ("ISO-8859-1", "latin-1", "Zoë"),
        ("ISO-8859-1", "utf-8", "Zoë"),
        ("UTF-16", "utf-16", "Zoë"),
        ("windows-1251", "cp1251", "Женя"),
        ("windows-1251", "utf-8", "Женя"),
        ("ISO-8859-2", "iso8859-2", "Łukasz"),
        ("ISO-8859-15", "iso8859-15", "Œil"),
        ("Shift_JIS", "shift_jis", "倉庫番"),
        ("GB2312", "gb2312", "推箱子"),
        ("Big5", "big5", "倉庫"),
        ("EUC-KR", "euc-kr", "창고"),
        ("ISO-8859-99", "latin-1", "Zoë"),
        ("ISO-8859-1", "cp1252", "Zoë\u2019s"),
        ("hex", "utf-8", "Zoë"),
    ],
)
def test_slc_encodings(declared, encoding, name):
    text = slc(tags(YARD), head=f'<?xml version="1.0" encoding="{declared}"?>')
    data = text.replace('Id="1"', f"Id='&lt;1&#62;' Copyright=\"{name}\"").encode(encoding)
    assert levels(data) == [Level("<1>", name, YARD)]


def test_slc_markup():
    body = "<L>5#</L><!-- <L>#</L> --><L><![CDATA[#@$]]>&#46;#</L><L>#####</L><L/><L>*</L>"
    text = slc(body).replace("<LevelCollection>", 'R & D <LevelCollection Copyright="Ada">')
    assert levels(text) == [Level("1", "Ada", (*NUDGE, "", "*"))]


@pytest.mark.parametrize("broken", ["", "<L>#@x#</L>\n", "<L>###\n<L>#</L>", "<L>99999(9#)</L>"])
def test_a_broken_slc_level_keeps_its_place(broken):
    _, second, third = levels(slc(tags(NUDGE), broken, tags(YARD)))
    assert (second.title, third.rows) == ("2", YARD)
    with pytest.raises(ParseError, match=f"^line {9 if broken else 8}: "):
        second.puzzle()


def test_a_truncated_slc_file_keeps_its_whole_levels():
    text = slc(tags(NUDGE), tags(YARD))
    first, second = levels(text[: text.rindex("<L>")])
    assert first.rows == NUDGE
    with pytest.raises(ParseError, match="line 8: this level is never closed"):
        second.puzzle()


def test_a_doctype_is_not_read(tmp_path):
    dtd = tmp_path / "levels.dtd"
    dtd.write_text('<!ATTLIST Level Copyright CDATA "from the DTD">')
    head = f'<!DOCTYPE SokobanLevels SYSTEM "{dtd.as_uri()}">'
    assert levels(slc(tags(NUDGE), head=head)) == [Level("1", None, NUDGE)]


def test_an_entity_bomb_is_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    text = slc("<L>&e12;</L>", head=f'<!DOCTYPE SokobanLevels [<!ENTITY e0 "#">{entities}]>')
    with quickly(), pytest.raises(ParseError, match="line 1: the file declares XML entities"):
        levels(text)


# Saved solutions


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("", ""),
        ("uuLrd", "uuLrd"),
        ("\ufeff uu\r\n\tL r\n", "uuLr"),
        ("3r2(u2(Ld))U", "rrruLdLduLdLdU"),
        ("rr*UU", "rrUU"),
        ("*2r\n3U*", "rrUUU"),
        ("1\n2r(u)", "r" * 12 + "u"),
    ],
)
def test_moves(text, moves):
    assert read_moves(text) == moves


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("uu\nlx", "line 2, column 2: unknown character 'x'"),
        ("uu\n 2(l", "line 2, column 2: this group is never closed"),
        ("u)", "closes no group"),
        ("u3", "nothing after it"),
        ("0u", "a count of 0"),
        ("9999(9999(9999(u)))", "more than 10,000,000 moves"),
        ("9999999u" * 99, "more than 10,000,000 moves"),
        ("(" * 999, "nested more than"),
        (None, "a string"),
    ],
    ids=itertools.count(),
)
def test_bad_moves(text, message):
    with quickly(), pytest.raises(ParseError, match=re.escape(message)):
        read_moves(text)


# Fuzzing

PIECES = [
    *"#W -_.$b*B@p+P|()0239;\t\r\nxlU&<>\"'[],\x00\x0c\x1c\xa0\u0663\ufeff",
    *("\n", "\n\n", "####", A, B, "::", "Title:", "Author:", "Comment:", "Comment-End:", '["#'),
    *("<?xml ", '<Level Id="', "<Level>", "</Level>", "<L>", "</L>", "<L/>", "<!--", "&#99999999;"),
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
SAMPLES = st.sampled_from([form for form in FORMS.values() if isinstance(form, str)])


@st.composite
def damaged(draw):
    text = draw(SAMPLES)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        text = (
            text[:start] + draw(st.sampled_from(PIECES)) + text[start + draw(st.integers(0, 3)) :]
        )
    return text


def read_every_way(content):
    with contextlib.suppress(ParseError):
        layout = read_layout(content)
        assert layout_of(layout.rows) == layout
    with contextlib.suppress(ParseError):
        for level in levels(content):
            with contextlib.suppress(ParseError):
                level.puzzle()


@settings(max_examples=400)
@given(SOUP | damaged() | st.text(max_size=20))
def test_only_parse_errors_come_from_text(text):
    read_every_way(text)
    rows = text.split("\n")
    for read, given_ in (read_layout, rows), (layout_of, rows), (read_moves, text):
        with contextlib.suppress(ParseError):
            read(given_)


@given(damaged(), st.sampled_from(["utf-8", "utf-16", "utf-32"]), st.binary(max_size=4))
def test_only_parse_errors_come_from_bytes(text, encoding, noise):
    read_every_way(text.encode(encoding) + noise)
    read_every_way(noise + text.encode(encoding))


@given(st.text("lurdLURD()0129 \n", max_size=20))
def test_moves_come_out_plain_or_not_at_all(text):
    with contextlib.suppress(ParseError):
        assert not read_moves(text).strip("lurdLURD")


def test_no_one_wrong_character_changes_the_number_of_levels():
    for index, wrong in itertools.product(range(len(B)), "x?;1(|@#-W\t"):
        if B[index] != "\n":
            found = boards(f"{A}\n\n{B[:index]}{wrong}{B[index + 1 :]}\n\n{A}")
            assert (len(found), found[0], found[-1]) == (3, NUDGE, NUDGE), (index, wrong)


# Real files


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("microban.txt", 155),
        ("microban2.txt", 135),
        ("boxoban_hard_000.txt", 1000),
        ("Grigr2002_40.xsb", 40),
    ],
)
def test_real_collections_are_sound_and_survive_encoding(shared, name, count):
    found = read_levels(shared / "cases/sokoban" / name)
    rows = [layout_of(level.rows).rows for level in found]
    assert len(rows) == count
    assert all(level.title for level in found)
    assert boards("\n\n".join("|".join(map(encode, board)) for board in rows)) == rows
    assert [read_layout("|".join(board)).rows for board in rows] == rows
    assert (
        boards("\n\n".join(map("\n".join, rows)).translate(str.maketrans("#$*@+", "WbBpP"))) == rows
    )


def test_microban_is_the_same_in_xml_and_in_text(shared):
    xml, text = (shared / "cases/sokoban" / name for name in ("microban.slc", "microban.txt"))
    assert [level.rows for level in read_levels(xml)] == [level.rows for level in read_levels(text)]
    ids = [level.get("Id") for level in ElementTree.parse(xml).iter("Level")]
    assert [level.title for level in read_levels(xml)] == ids


def test_titles_and_authors_of_a_real_collection(shared):
    path = shared / "cases/sokoban/Grigr2002_40.xsb"
    titles = re.findall(r"(?m)^Title: (.*\S)", path.read_text())
    assert len(titles) == 40
    assert [(level.title, level.author) for level in read_levels(path)] == [
        (title, "GRIGoRusha") for title in titles
    ]
