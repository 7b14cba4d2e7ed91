"""Run-length encoding, as Sokoban levels and their solutions use it."""

from __future__ import annotations

import re
from collections.abc import Callable

from statesearch._core import ParseError

# Each enclosing group copies what it holds, so the depth bounds the work.
_MAX_DEPTH = 100
_TOKEN = re.compile(r"([0-9]*+)(\(|\)|\Z|(?<=[0-9])[^()]|[^0-9()]++)")


def expand(text: str, limit: int, excess: str, error: Callable[[str, int], ParseError]) -> str:
    """``text`` with each count applied to the symbol or the group after it.

    Nothing longer than ``limit`` is ever built: ``excess`` is the message for that. ``error``
    makes the exception from a message and an index into the text.

    >>> expand("2(3(#-)#)", 100, "too long", ParseError)
    '#-#-#-##-#-#-#'
    """
    parts: list[str] = []
    groups: list[tuple[list[str], int, int]] = []
    size = 0
    for token in _TOKEN.finditer(text):
        digits, piece = token.groups()
        start = token.start()
        if digits and piece in ("", ")"):
            raise error("a count with nothing after it to repeat", start)
        if digits and not (digits := digits.lstrip("0")):
            raise error("a count of 0", start)
        if len(digits) > len(str(limit)):
            raise error(excess, start)
        count = int(digits or 1)

        if piece == "(":
            if len(groups) == _MAX_DEPTH:
                raise error(f"groups nested more than {_MAX_DEPTH} deep", start)
            groups.append((parts, count, start))
            parts = []
            continue
        if piece == ")":
            if not groups:
                raise error("this ')' closes no group", start)
            piece = "".join(parts)
            parts, count, start = groups.pop()
            size -= len(piece)
        size += count * len(piece)
        if size > limit:
            raise error(excess, start)
        parts.append(piece * count)
    if groups:
        raise error("this group is never closed", groups[-1][2])
    return "".join(parts)
