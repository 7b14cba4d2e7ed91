"""From any kind of input to a sheet of rows."""

from __future__ import annotations

import functools
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Set, Sized
from contextlib import suppress
from itertools import islice
from typing import IO, Any, Literal, TypeAlias

from statesearch._core import ParseError, brief
from statesearch._grid.decoding import decode
from statesearch._grid.list_text import find_list
from statesearch._grid.sheet import (
    BYTE_ORDER_MARK,
    MAX_CELLS,
    MAX_ROUGH_CELLS,
    NotABoardError,
    Place,
    Sheet,
    count_from_one,
    too_large,
)

Board: TypeAlias = str | bytes | os.PathLike[str] | IO[str] | IO[bytes] | Iterable[Iterable[str]]

# Room for the largest board as a list of quoted cells in UTF-16.
_MAX_FILE = 12 * MAX_CELLS
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")


def read_sheet(board: object, symbols: str = "") -> Sheet:
    """The rows of ``board``. Only a file that cannot be read raises anything but ParseError.

    A puzzle gives its ``symbols``. They tell its board from the other values of a JSON object, and
    a row of just two numbers is then kept as a size line and not taken for two cells.
    """
    board = load(board)
    if isinstance(board, bytes):
        board = decode(board)
    if isinstance(board, str):
        return _from_text(plain_text(board), symbols)
    if not _is_ordered(board):
        raise NotABoardError(
            "a board is text, a list of rows, a list of rows of cells, a path or an open file, "
            f"not the {type(board).__name__} {brief(board)}"
        )
    return _from_rows(board, bool(symbols))


def load(board: object) -> Any:
    """A path's or an open file's contents, unzipped; an array as lists; anything else as it is."""
    if isinstance(board, os.PathLike):
        with open(board, "rb") as file:
            return load(file)
    board = _read_file(board) if callable(getattr(board, "read", None)) else _as_lists(board)
    if not isinstance(board, bytes | bytearray):
        return board
    return _unzip(board) if board.startswith(b"\x1f\x8b") else bytes(board)


def plain_text(text: str) -> str:
    """``text`` with bare line feeds, ordinary spaces and no byte-order mark."""
    # DOS programs end a file with Ctrl-Z.
    text = text.lstrip(BYTE_ORDER_MARK).removesuffix("\x1a")
    for line_end in ("\r\r\n", "\r\n", "\r", "\x85", "\u2028", "\u2029"):
        text = text.replace(line_end, "\n")
    return _plain_spaces(text)


def _read_file(file: Any) -> str | bytes:
    chunks = []
    size = 0
    try:
        while chunk := file.read(2**20):
            chunks.append(chunk)
            size += len(chunk)
            if size > _MAX_FILE:
                raise too_large()
    except UnicodeError as error:
        raise ParseError(
            f"the file is not in the encoding that it was opened with ({error}). "
            'Open it in "rb" mode, or pass its pathlib.Path'
        ) from None
    return "".join(chunks) if chunks and isinstance(chunks[0], str) else b"".join(chunks)


def _unzip(data: bytes | bytearray) -> bytes:
    # Real files shrink to about a tenth, so only a bomb comes near this.
    limit = min(2**22 + 50 * len(data), _MAX_FILE)
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ParseError(f"the gzip file is damaged or cut off: {error}") from None
    if len(content) > limit:
        raise ParseError(f"the gzip file is too large: it expands to more than {limit:,} bytes")
    return content


def _as_lists(value: Any) -> Any:
    """An array or a data frame as nested lists; anything else as it is."""
    if isinstance(value, type):
        return value
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if not hasattr(value, "tolist"):
        return value
    if getattr(value, "size", 0) > MAX_CELLS:
        raise too_large()
    return value.tolist()


def _is_ordered(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, Set | Mapping)


def _count_roughly(text: str) -> int:
    """No more than the number of cells in ``text``, a title aside."""
    return len(text) - sum(map(text.count, " \t\n,;"))


def _plain_spaces(text: str) -> str:
    return text if text.isascii() else _ODD_SPACE.sub(" ", text)


def _from_text(text: str, symbols: str) -> Sheet:
    found = find_list(text, symbols)
    if isinstance(found, str):
        text = plain_text(found)
    elif found:
        sheet = _from_rows([*found.preamble, *found.rows], bool(symbols), found.place)
        return Sheet(sheet.rows, sheet.form, found.place, len(found.preamble))
    if _count_roughly(text) > MAX_ROUGH_CELLS:
        raise too_large()
    return Sheet(text.split("\n"), "text")


def _from_rows(board: Any, sized: bool, place: Place = count_from_one) -> Sheet:
    if isinstance(board, Sized) and len(board) > MAX_CELLS:
        raise too_large()
    rows: list[str] = []
    form: Literal["rows", "cells"] = "rows"
    size = 0
    text_of = functools.cache(decode)  # An array of bytes has millions of cells, but few kinds.
    for number, given in enumerate(board):
        row = _as_lists(given)
        if isinstance(row, bytes | bytearray):
            row = text_of(bytes(row))
        elif not isinstance(row, str):
            if not _is_ordered(row):
                message = f"a row is a string or a list of characters, not {brief(row)}"
                raise NotABoardError(message, number + 1)
            cells = list(islice(row, MAX_CELLS + 1))
            if sized and _is_size(cells):
                row = f"{cells[0]} {cells[1]}"
            else:
                # To a puzzle, the empty cells that end a row are spaces, and still show its width.
                width = len(cells) if sized else 0
                row = _join(cells, number, place, text_of).ljust(width)
            form = "cells"
        row = _plain_spaces(row).rstrip("\r\n")
        size += _count_roughly(row) or 1
        if size > MAX_ROUGH_CELLS:
            raise too_large()
        rows.append(row if rows else row.lstrip(BYTE_ORDER_MARK))
    return Sheet(rows, form, place)


def _join(cells: list[Any], row: int, place: Place, text_of: Callable[[bytes], str]) -> str:
    """A row of cells as a string with one character for each."""
    if len(cells) > MAX_CELLS:
        raise too_large()
    with suppress(TypeError):
        text = "".join(cells)
        # Splitting a line that has no separators gives one long "cell", which is the row.
        if len(cells) == 1 or (len(text) == len(cells) and "" not in cells):
            return text

    characters = []
    has_text = any(isinstance(cell, str | bytes) for cell in cells)
    while isinstance(cells[-1], str) and not cells[-1] and len(cells) > 1:
        cells.pop()
    for index, cell in enumerate(cells):
        if isinstance(cell, bytes):
            cell = text_of(cell)
        elif has_text and type(cell) is int and 0 <= cell <= 9:
            cell = str(cell)
        if not isinstance(cell, str):
            message = f"a cell is a character such as '#' or '.', not {brief(cell)}"
            raise NotABoardError(message, *place(row, index))
        character = cell.lstrip(BYTE_ORDER_MARK).strip() or cell[:1]
        if len(character) != 1:
            raise ParseError(f"a cell is one character, not {brief(cell)}", *place(row, index))
        characters.append(character)
    return "".join(characters)


def _is_size(cells: list[Any]) -> bool:
    return len(cells) == 2 and all(
        0 <= cell <= MAX_CELLS
        if isinstance(cell, int)
        else isinstance(cell, str) and cell.isdigit()
        for cell in cells
    )
