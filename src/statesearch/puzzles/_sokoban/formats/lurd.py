"""Saved Sokoban solutions."""

from __future__ import annotations

import re
from itertools import islice

from statesearch._core import ParseError, brief
from statesearch._grid import describe, load, place_in
from statesearch.puzzles._sokoban.formats.runs import expand

MAX_MOVES = 10_000_000

_UNKNOWN = re.compile(r"[^lurdLURD0-9()]")
_VISIBLE = re.compile(r"[^*\s]")


def read_moves(text: str) -> str:
    r"""A saved solution as plain LURD letters, each in the case that it was written in.

    >>> read_moves("2(u2L)\n 3r")
    'uLLuLLrrr'
    """
    if not isinstance(text, str):
        raise ParseError(f"moves are a string of the letters LURD, not {brief(text)}")
    text = load(text)

    def error(message: str, index: int) -> ParseError:
        found = next(islice(_VISIBLE.finditer(text), index, None))
        return ParseError(message, *place_in(text, found.start()))

    # A line may be wrapped anywhere, even inside a count, and "*" only marks the current move.
    moves = "".join(text.replace("*", "").split())
    if unknown := _UNKNOWN.search(moves):
        message = f"unknown character {describe(unknown[0])}. A move is one of 'lurd' or 'LURD'"
        raise error(message, unknown.start())
    return expand(moves, MAX_MOVES, f"more than {MAX_MOVES:,} moves", error)
