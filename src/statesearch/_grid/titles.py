"""Telling a title above a board from a first row that was damaged.

To take a row for a title would solve a different board in silence, while to take a title for a row
is an error that shows the line. So every doubt is settled in favour of the row.
"""

from __future__ import annotations

import re

_NUMBERED = re.compile(r"#?[0-9]+\.?")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_WORDS = re.compile(r"[^ \t,;]+")


def is_title(line: str, symbols: str, width: int) -> bool:
    """Whether ``line`` is clearly no row of a board with these ``symbols`` and this ``width``."""
    known = set(symbols)
    words = _WORDS.findall(line)
    text = "".join(words)
    if not any(character.isalnum() for character in set(text) - known):
        return False
    if _NUMBERED.fullmatch(text) and len(text) != width:
        return True

    fits = abs(len(text) - width) <= 1
    has_prose = any(len(set(run)) > 1 and set(run) - known for run in _LETTERS.findall(line))
    terrain = _count_terrain(text)
    if not terrain:
        # A run of one letter is a wall drawn with the wrong symbol.
        return has_prose or not (fits or (len(text) > 2 and len(set(text)) == 1))
    if not has_prose or 2 * terrain > len(text):
        return False
    if len(words) == 1 and (fits or 3 * terrain >= len(text)):
        return False
    if (
        text[0] in "#."
        and text[-1] in "#."
        and (fits or len(words) == 1 or len(line.strip()) == width)
    ):
        return False
    # A whole row with a remark before or after it.
    return width < 2 or not any(
        set(end) <= known and 2 * _count_terrain(end) > width
        for end in (text[:width], text[-width:])
    )


def _count_terrain(text: str) -> int:
    return text.count("#") + text.count(".")
