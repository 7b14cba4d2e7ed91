"""Files as people keep them, through the library and the command line."""

import json
from pathlib import Path

import pytest

from statesearch import ParseError, solve
from statesearch._cli import main
from statesearch.puzzles import Sokoban, min_pushes, min_tilts, read_levels

FILES = Path(__file__).parent / "files"
HALLS = ["Short", "Middle", "Long"]


@pytest.mark.parametrize(
    ("name", "titles", "authors"),
    [
        ("title-below.xsb", HALLS, [None] * 3),
        ("title-above-blank.xsb", HALLS, ["Author A", "Author B", "Author C"]),
        ("first-title-under-header.xsb", HALLS[:2], [None] * 2),
        ("number-and-name.xsb", ["1", "2 'Middle'", "Level 3 'Long'"], [None] * 3),
        ("collection-author.sok", HALLS[:2], ["Author A"] * 2),
        ("shift-jis.sok", ["小さな倉庫の入口", "角の部屋と荷物"], ["山田 太郎"] * 2),
        ("windows-1251.sok", ["Маленький склад", "Угловая комната"], ["Иван Петров"] * 2),
        ("starred-titles.xsb", ["*** 1 ***", "*** 2 ***"], [None] * 2),
    ],
)
def test_titles_and_authors(capsys, name, titles, authors):
    levels = read_levels(FILES / name)
    assert [level.title for level in levels] == titles
    assert [level.author for level in levels] == authors
    assert main(["sokoban", str(FILES / name), "--json"]) == 0
    assert [json.loads(line)["title"] for line in capsys.readouterr().out.splitlines()] == titles


def test_a_starred_title_is_no_row():
    assert [len(level.rows) for level in read_levels(FILES / "starred-titles.xsb")] == [3, 4]


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("halls.xsb.gz", "R"),
        ("sokoban-rows.json", "rR"),
        ("sokoban-cells.csv", "rR"),
        ("player-in-doorway.xsb", "uuR"),
    ],
)
def test_one_level(capsys, name, moves):
    [level] = read_levels(FILES / name)
    for puzzle in level.puzzle(), Sokoban.parse(FILES / name):
        assert puzzle.moves(solve(puzzle)) == moves
        assert puzzle.replay(f"{moves[:-1]}*{moves[-1]}") == 1
    assert main(["sokoban", str(FILES / name), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["moves"] == moves


@pytest.mark.parametrize(
    ("name", "command", "function", "answer"),
    [
        ("board-key-first.json", "marbles", min_tilts, 4),
        ("marbles-with-answer.txt", "marbles", min_tilts, -1),
        ("braces.txt", "box", min_pushes, 3),
    ],
)
def test_one_board(capsys, name, command, function, answer):
    assert function(FILES / name) == function((FILES / name).read_text("utf-8")) == answer
    assert main([command, str(FILES / name)]) == 0
    assert capsys.readouterr().out == f"{answer}\n"


def test_empty_last_cells_are_an_error_in_their_own_row(capsys):
    with pytest.raises(ParseError, match=r"^line 2\b.*empty cell"):
        min_pushes(FILES / "empty-last-cells.csv")
    assert main(["box", str(FILES / "empty-last-cells.csv")]) == 2
    assert "line 2," in capsys.readouterr().err
