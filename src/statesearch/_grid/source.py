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
from statesearch._grid.list_text import ListText, find_list
from statesearch._grid.sheet import (
    BYTE_ORDER_MARK,
    MAX_CELLS,
    NotABoardError,
    Place,
    Sheet,
    check_size,
    count_from_one,
)

Board: TypeAlias = str | bytes | os.PathLike[str] | IO[str] | IO[bytes] | Iterable[Iterable[str]]

# Room for the largest board as a list of quoted cells in UTF-16.
_BYTES_A_CELL = 12
_FILE_NAME = re.compile(r"[^#\n]{0,1000}\w\.(?:[a-z]{2,4}|[A-Z]{3})")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")


def read_sheet(board: object, symbols: str = "") -> Sheet:
    """The rows of ``board``. Only a file that cannot be read raises anything but ParseError.

    A puzzle gives its ``symbols``. They tell its board from the other values of a JSON object, and
    a row of just two numbers is then kept as a size line and not taken for two cells.
    """
    if isinstance(board := load(board), str):
        found = find_list(board, symbols)
        if isinstance(found, ListText):
            return _from_rows(found.rows, bool(symbols), found.place, found.preamble)
        text = board if found is None else plain_text(found)
        check_size(_count_roughly(text), roughly=True)
        return Sheet(text.split("\n"), "text")
    if not _is_ordered(board):
        raise NotABoardError(
            "a board is text, a list of rows, a list of rows of cells, a path or an open file, "
            f"not the {type(board).__name__} {brief(board)}"
        )
    return _from_rows(board, bool(symbols))


def load(board: object, encoding: str | None = None) -> Any:
    """Text, bytes, a path or an open file as plain text; an array as lists; the rest as it is.

    ``encoding`` is that of any bytes. Without it, it is guessed.
    """
    if isinstance(board, os.PathLike):
        with open(board, "rb") as file:
            return load(file, encoding)
    board = _read_file(board) if callable(getattr(board, "read", None)) else _as_lists(board)
    if isinstance(board, bytes | bytearray):
        board = decode(_unzip(board) if board.startswith(b"\x1f\x8b") else bytes(board), encoding)
    return plain_text(board) if isinstance(board, str) else board


def refuse_file_name(board: object, symbols: str) -> None:
    """Raise ParseError for a file's name. A row of ``symbols``, such as ``s.bt``, is not one."""
    if isinstance(board, str) and _FILE_NAME.fullmatch(board) and len({*board} - {*symbols}) > 1:
        raise ParseError(f"no board in {board!r}. To read a file, pass a pathlib.Path")


def plain_text(text: str) -> str:
    """``text`` with bare line feeds, ordinary spaces and no byte-order mark."""
    # DOS programs end a file with Ctrl-Z.
    text = text.lstrip(BYTE_ORDER_MARK).removesuffix("\x1a")
    for line_end in ("\r\r\n", "\r\n", "\r", "\x85", "\u2028", "\u2029"):
        text = text.replace(line_end, "\n")
    return _ODD_SPACE.sub(" ", text)


def _read_file(file: Any) -> str | bytes:
    chunks = []
    size = 0
    try:
        while chunk := file.read(2**20):
            chunks.append(chunk)
            size += len(chunk)
            check_size(size // _BYTES_A_CELL)
    except UnicodeError as error:
        raise ParseError(
            f"the file is not in the encoding that it was opened with ({error}). "
            'Open it in "rb" mode, or pass its pathlib.Path'
        ) from None
    return "".join(chunks) if chunks and isinstance(chunks[0], str) else b"".join(chunks)


def _unzip(data: bytes | bytearray) -> bytes:
    # Real files shrink to about a tenth, so only a bomb comes near this.
    limit = min(2**22 + 50 * len(data), _BYTES_A_CELL * MAX_CELLS)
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
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    if not hasattr(value, "tolist"):
        return value
    check_size(getattr(value, "size", 0))
    return value.tolist()


def _is_ordered(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, Set | Mapping)


def _count_roughly(text: str) -> int:
    """No more than the number of cells in ``text``, a title aside."""
    return len(text) - sum(map(text.count, " \t\n,;"))


def _from_rows(board: Any, sized: bool, place: Place = count_from_one, preamble: int = 0) -> Sheet:
    check_size(len(board) if isinstance(board, Sized) else 0)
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
            if sized and len(cells) == 2 and all(map(_is_count, cells)):
                row = f"{cells[0]} {cells[1]}"
            else:
                # To a puzzle, the empty cells that end a row are spaces, and still show its width.
                width = len(cells) if sized else 0
                row = _join(cells, number, place, text_of).ljust(width)
            form = "cells"
        row = _ODD_SPACE.sub(" ", row).rstrip("\r\n")
        size += _count_roughly(row) or 1
        check_size(size, roughly=True)
        rows.append(row if rows else row.lstrip(BYTE_ORDER_MARK))
    return Sheet(rows, form, place, preamble)


def _join(cells: list[Any], row: int, place: Place, text_of: Callable[[bytes], str]) -> str:
    """A row of cells as a string with one character for each."""
    check_size(len(cells))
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


def _is_count(cell: object) -> bool:
    return cell.isdigit() if isinstance(cell, str) else type(cell) is int and 0 <= cell <= MAX_CELLS
