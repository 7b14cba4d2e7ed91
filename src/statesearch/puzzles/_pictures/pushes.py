"""The picture of a player who pushes boxes."""

from __future__ import annotations

from collections.abc import Sequence

from statesearch._core import counted
from statesearch.puzzles._pictures.canvas import Picture, find, page
from statesearch.puzzles._pictures.motion import STEPS, Clock, Track

_SECONDS_A_STEP = 0.22
_LOOSE = "#e5a13f"
_HOME = "#4fae74"

_GOAL = f'r=".2" fill="{_HOME}" fill-opacity=".25" stroke="{_HOME}" stroke-width=".07"'
_CRATE = (
    '<rect x="-.39" y="-.39" width=".78" height=".78" rx=".1"/>'
    '<path d="M-.25-.25h.5v.5h-.5zl.5.5m0-.5l-.5.5" fill="none" stroke="#000" '
    'stroke-opacity=".28" stroke-width=".06"/>'
)
_PLAYER = (
    '<circle r=".36" fill="#3b7ddd"/>'
    '<path d="M-.12-.11v.05M.12-.11v.05M-.13.11q.13.12.26 0" fill="none" stroke="#fff" '
    'stroke-width=".07" stroke-linecap="round"/>'
)


def push_picture(rows: Sequence[str], lurd: str, title: str | None) -> Picture:
    """Animate the legal moves ``lurd`` on a board in XSB symbols, whose rows may be ragged."""
    goals = set(find(rows, ".*+"))
    player = Track(next(find(rows, "@+")))
    boxes = {place: Track(place) for place in find(rows, "$*")}
    colours = {box: [(0, _HOME if place in goals else _LOOSE)] for place, box in boxes.items()}

    pushes = 0
    for tick, letter in enumerate(lurd.lower()):
        player.move(tick, STEPS[letter])
        if box := boxes.pop(player.place, None):
            pushes += 1
            box.move(tick, STEPS[letter])
            boxes[box.place] = box
            colour = _HOME if box.place in goals else _LOOSE
            if colour != colours[box][-1][1]:
                colours[box].append((tick + 1, colour))

    clock = Clock(len(lurd), _SECONDS_A_STEP)
    pieces = [f'<circle cx="{x}" cy="{y}" {_GOAL}/>' for x, y in sorted(goals)]
    for box, frames in colours.items():
        change = clock.animate("fill", frames, smooth=False)
        pieces.append(box.carry(f'<g fill="{frames[0][1]}">{change}{_CRATE}</g>', clock))
    pieces.append(player.carry(_PLAYER, clock))
    caption = f"{counted(pushes, 'push', 'pushes')} in {counted(len(lurd), 'step', 'steps')}"
    return page(rows, pieces, clock, title, caption)
