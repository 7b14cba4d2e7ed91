"""The picture of two marbles on a board that tilts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from statesearch._core import counted
from statesearch.puzzles._pictures.canvas import Picture, find, page
from statesearch.puzzles._pictures.motion import STEPS, Clock, Track

_SECONDS_A_CELL = 0.1
_TICKS_BETWEEN_TILTS = 4
_TICKS_TO_FALL = 4
_MOST_LETTERS = 12

_HOLE = 'r=".39" fill="#1d2230" stroke="#c9c0aa" stroke-width=".07"'
_MARBLE = (
    '<circle r=".33" fill="{}"/><circle cx="-.11" cy="-.12" r=".09" fill="#fff" fill-opacity=".6"/>'
)


def tilt_picture(
    rows: Sequence[str], tilts: Iterable[tuple[str, int, int]], title: str | None
) -> Picture:
    """Animate ``tilts``, each a letter and how many cells red and blue roll. The last drops red."""
    red, blue = Track(next(find(rows, "R"))), Track(next(find(rows, "B")))
    letters = ""
    tick = stopped = landed = 0
    for letter, red_cells, blue_cells in tilts:
        letters += letter
        for marble, cells in (red, red_cells), (blue, blue_cells):
            if cells:
                marble.move(tick, STEPS[letter.lower()], cells)
        landed, stopped = tick + red_cells, tick + max(red_cells, blue_cells)
        tick = stopped + _TICKS_BETWEEN_TILTS

    fallen = landed + _TICKS_TO_FALL
    clock = Clock(max(stopped, fallen), _SECONDS_A_CELL)
    fall = clock.animate("scale", [(landed, "1"), (fallen, "0")])
    pieces = [
        f'<circle cx="{red.place[0]}" cy="{red.place[1]}" {_HOLE}/>',
        red.carry(f"<g>{fall}{_MARBLE.format('#e0483e')}</g>", clock),
        blue.carry(_MARBLE.format("#3b7ddd"), clock),
    ]
    caption = counted(len(letters), "tilt", "tilts")
    if len(letters) <= _MOST_LETTERS:
        caption += f": {' '.join(letters)}"
    return page(rows, pieces, clock, title, caption)
