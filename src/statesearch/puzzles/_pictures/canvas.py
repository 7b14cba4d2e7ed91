"""The parts that every picture has: walls, floor, a title and a caption.

On the board a cell is one unit wide, and its centre is at ``(column, row)``.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from statesearch._core import brief, one_line
from statesearch.puzzles._pictures.motion import STEPS, Clock, Point

_PAPER = "#fbfaf7"
_FLOOR = "#ece6d8"
_WALL = "#56637a"
_SHADOW = "#39435a"
_OUTSIDE = "~"

# In pixels.
_CELL = 40
_LONGEST_SIDE = 880
_NARROWEST_PAGE = 240
_MARGIN = 20
_TITLE_HEIGHT = 28
_CAPTION_HEIGHT = 38
_LETTER = 9


class Picture(str):
    """The text of an SVG file, all in ASCII, which a notebook shows as a picture."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


def find(rows: Sequence[str], symbols: str) -> Iterator[Point]:
    """Each cell that holds one of ``symbols``."""
    pattern = re.compile(f"[{re.escape(symbols)}]")
    for y, row in enumerate(rows):
        yield from ((found.start(), y) for found in pattern.finditer(row))


def page(
    rows: Sequence[str], pieces: Iterable[str], clock: Clock, title: str | None, caption: str
) -> Picture:
    """A whole picture: ``pieces`` on a board where ``#`` is wall and a space is empty."""
    if title is not None and not isinstance(title, str):
        raise TypeError(f"title must be a str or None, not {brief(title)}")
    title = one_line(title or "").strip()
    columns = max(map(len, rows))
    cell = min(_CELL, _LONGEST_SIDE // max(columns, len(rows)))
    scale = cell or _LONGEST_SIDE / max(columns, len(rows))
    width = max(round(columns * scale) + 2 * _MARGIN, _NARROWEST_PAGE)
    inner = width - 2 * _MARGIN
    top = _MARGIN + (_TITLE_HEIGHT if title else 0)
    bottom = top + round(len(rows) * scale)
    height = bottom + _CAPTION_HEIGHT + _MARGIN
    origin = f"{(width - (columns - 1) * scale) / 2:g} {top + scale / 2:g}"
    bar = f'x="{_MARGIN}" y="{bottom + 16}" height="4" rx="2"'
    played = [(0, "0"), (clock.ticks, str(inner))] if clock.ticks else []

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" text-anchor="middle" '
        'font-family="system-ui, Helvetica, Arial, sans-serif">',
        f"<title>{_as_xml(title or caption)}</title>",
        f'<rect width="{width}" height="{height}" rx="12" fill="{_PAPER}"/>',
        f'<g transform="translate({origin}) scale({scale:g})" stroke-linejoin="round">',
        *_board(rows, columns, lines=cell >= 6),
        *pieces,
        "</g>",
        f'<rect {bar} width="{inner}" fill="{_FLOOR}"/>',
        f'<rect {bar} width="0" fill="{_WALL}">{clock.animate("width", played)}</rect>',
        f'<text x="{width / 2:g}" y="{bottom + 41}" font-size="13" fill="{_WALL}">{caption}</text>',
    ]
    if title:
        parts.append(
            f'<text x="{width / 2:g}" y="{_MARGIN + 12}" font-size="15" font-weight="600" '
            f'fill="{_SHADOW}">{_as_xml(_shortened(title, inner // _LETTER))}</text>'
        )
    return Picture("\n".join([*parts, "</svg>\n"]))


def _board(rows: Sequence[str], columns: int, *, lines: bool) -> Iterator[str]:
    rows = _mark_outside(rows, columns)
    yield f'<path fill="{_FLOOR}" d="{_runs(rows, f"[^{_OUTSIDE}]+")}"/>'
    across = "".join(f"M-.5 {y}.5h{columns}" for y in range(len(rows) - 1) if lines)
    down = "".join(f"M{x}.5 -.5v{len(rows)}" for x in range(columns - 1) if lines)
    joints = f'stroke="{_PAPER}" stroke-width=".04" d="{across}{down}"'
    yield f"<path {joints}/>"
    walls = _runs(rows, "#+")
    for colour, drop in (_SHADOW, ".04"), (_WALL, "-.05"):
        yield (
            f'<path fill="{colour}" stroke="{colour}" stroke-width=".08" '
            f'transform="translate(0 {drop})" d="{walls}"/>'
        )
    yield f'<path stroke-opacity=".14" {joints}/>'


def _mark_outside(rows: Sequence[str], columns: int) -> list[str]:
    """The rows at full width, with the empty cells that open onto the edge marked."""
    cells = [list(row.ljust(columns)) for row in rows]
    pending = [(x, y) for x in range(columns) for y in (0, len(rows) - 1)]
    pending += [(x, y) for x in (0, columns - 1) for y in range(len(rows))]
    while pending:
        x, y = pending.pop()
        if 0 <= x < columns and 0 <= y < len(rows) and cells[y][x] in " -_":
            cells[y][x] = _OUTSIDE
            pending += [(x + dx, y + dy) for dx, dy in STEPS.values()]
    return ["".join(row) for row in cells]


def _runs(rows: Sequence[str], pattern: str) -> str:
    """A path with one rectangle for each match in each row."""
    return "".join(
        f"M{run.start() - 0.5} {y - 0.5}h{len(run[0])}v1h-{len(run[0])}z"
        for y, row in enumerate(rows)
        for run in re.finditer(pattern, row)
    )


def _shortened(title: str, room: int) -> str:
    """As much of ``title`` as fits in the width of ``room`` ordinary letters."""
    used = 0.0
    for index, letter in enumerate(title):
        is_wide = letter in "MWmw@" or unicodedata.east_asian_width(letter) in "WF"
        used += 1.8 if is_wide else 1.2 if letter.isupper() else 1
        if used > room:
            return title[:index].rstrip() + "\u2026"
    return title


def _as_xml(text: str) -> str:
    # In ASCII, the picture survives being saved in whatever encoding is the default.
    return escape(text, quote=False).encode("ascii", "xmlcharrefreplace").decode()
