"""Rows of text that can point back at the input they came from."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

import attrs

from statesearch._core import ParseError, counted

MAX_CELLS = 16_000_000
BYTE_ORDER_MARK = "\ufeff"

Place: TypeAlias = Callable[[int, int], tuple[int, int | None]]
"""From a row and an index into it, to a line of the input, and a column if it has such."""


class NotABoardError(ParseError, TypeError):
    """The input, or a part of it, is of a type that holds no board."""


def check_size(cells: int, roughly: bool = False) -> None:
    """Refuse too many cells. A rough count, made before parsing, may include a title."""
    if cells > MAX_CELLS + 10_000 * roughly:
        raise ParseError(f"the board has more than 16 million cells; the most is {MAX_CELLS:,}")


def no_board() -> ParseError:
    return ParseError("no board: the input has no rows of cells")


def count_from_one(row: int, index: int) -> tuple[int, int]:
    return row + 1, index + 1


def place_in(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


@attrs.frozen
class Sheet:
    """The rows of an input, without their line ends and with nothing else taken out."""

    rows: list[str]
    form: Literal["text", "rows", "cells"]
    """The finest division that the input made itself. The finer, the less is left to guess."""
    place: Place = count_from_one
    preamble: int = 0
    """How many of the rows are lines that came before the text of a list."""

    def error(self, message: str, row: int, index: int = 0) -> ParseError:
        return ParseError(message, *self.place(row, index))


def usual_length(rows: Iterable[str]) -> int:
    """The commonest length, or the earliest of several; 0 without rows."""
    lengths = Counter(map(len, rows))
    return max(lengths, key=lengths.__getitem__, default=0)


def unequal_rows(length: int, width: int) -> str:
    cells, wanted = counted(length, "cell", "cells"), counted(width, "was", "were")
    return f"rows of unequal length: this one has {cells}, where {wanted} expected"


def describe(character: str) -> str:
    """A character for a message, with its name if it could be mistaken for another."""
    name = "" if character.isascii() else unicodedata.name(character, "")
    return f"{character!r} ({name.lower()})" if name else repr(character)
