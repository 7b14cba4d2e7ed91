"""One Sokoban level, checked against the rules and reduced to the squares that matter."""

from __future__ import annotations

import copy
import re
from collections.abc import Sequence

import attrs

from statesearch._core import ParseError, counted
from statesearch._grid import Board, describe
from statesearch.puzzles._sokoban.formats.enclosure import enclosed_squares
from statesearch.puzzles._sokoban.formats.entries import find_level
from statesearch.puzzles._sokoban.formats.xsb import MAX_SIDE, TOO_LARGE, Origin, dedent

_UNKNOWN = re.compile(r"[^# .$*@+]")
_LEGEND = (
    "A level has '#' wall, ' ' or '-' floor, '.' goal, '$' box, '*' box on a goal, '@' player, "
    "'+' player on a goal"
)
_AS_GIVEN = Origin()


@attrs.frozen
class Layout:
    """A sound level. A cell is ``row * width + column``.

    A box on a goal that the player can never reach is decoration, and only in ``rows``. Any other
    box or goal out of reach is listed although its cell is ``#``: the level cannot be solved.
    """

    rows: tuple[str, ...]
    """The level in XSB symbols, without common indentation or trailing spaces."""
    height: int
    width: int
    cells: str
    """``.`` for each square that the player could reach if there were no boxes, else ``#``."""
    player: int
    boxes: tuple[int, ...]
    """In ascending order."""
    goals: tuple[int, ...]
    """In ascending order, and as many as the boxes."""


def read_layout(board: Board) -> Layout:
    """The one level in ``board``, in any form that a board or a level file comes in.

    >>> read_layout("5#|#@$.#|5#").rows
    ('#####', '#@$.#', '#####')
    """
    entry = find_level(board)
    return layout_of(entry.rows, entry.origin)


def layout_of(rows: Sequence[str], origin: Origin = _AS_GIVEN) -> Layout:
    """The level with these rows of XSB symbols. ``origin`` places the errors in a file.

    >>> layout = layout_of(["#####", "#@$.#", "#####"])
    >>> layout.cells, layout.player, layout.boxes, layout.goals
    ('######...######', 6, (7,), (8,))
    """
    if origin.fault:
        # An exception that is raised again and again would pile up its tracebacks.
        raise copy.copy(origin.fault)
    rows, margin = dedent([row.rstrip(" ") for row in rows])
    height, width = len(rows), max(map(len, rows), default=0)
    if max(height, width) > MAX_SIDE:
        raise origin.error(f"{TOO_LARGE}: it is {height} high and {width} wide")
    squares = "".join([row.ljust(width) for row in rows])

    def error(message: str, cell: int) -> ParseError:
        return origin.error(message, cell // width, margin + cell % width)

    if unknown := _UNKNOWN.search(squares):
        raise error(f"unknown character {describe(unknown[0])}. {_LEGEND}", unknown.start())
    players = _find("@+", squares)
    if not players:
        raise origin.error("the level has no player: mark one square '@', or '+' on a goal")
    if len(players) > 1:
        raise error(f"a second player: the level has {len(players)}, and needs one", players[1])
    cells = enclosed_squares(squares, width, players[0], error)

    boxes, goals = _find("$*", squares), _find(".*+", squares)
    if len(boxes) != len(goals):
        counts = f"{counted(len(boxes), 'box', 'boxes')}, {counted(len(goals), 'goal', 'goals')}"
        raise origin.error(f"the level has {counts}. It needs as many boxes as goals")
    boxes = [cell for cell in boxes if cells[cell] == "." or squares[cell] != "*"]
    goals = [cell for cell in goals if cells[cell] == "." or squares[cell] != "*"]
    return Layout(tuple(rows), height, width, cells, players[0], tuple(boxes), tuple(goals))


def _find(symbols: str, squares: str) -> list[int]:
    return [found.start() for found in re.finditer(f"[{symbols}]", squares)]
