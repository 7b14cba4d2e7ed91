"""The command line's input and output."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TextIO, TypeVar

from statesearch._core import ParseError, one_line
from statesearch._grid import load

_T = TypeVar("_T")


class BadInput(Exception):
    """An argument, or a file that one names, is of no use."""


class OutputError(Exception):
    """Standard output cannot be written, though it is not a closed pipe."""


def source_name(name: str) -> str:
    """What messages call the input ``name``."""
    return "standard input" if name == "-" else name


def read(name: str, encoding: str | None, parse: Callable[[TextIO], _T]) -> _T:
    """What ``parse`` makes of a file, or of standard input for ``-``."""
    if name == "-" and sys.stdin is None:
        raise BadInput("standard input is closed: name a file")
    try:
        return parse(io.StringIO(load(sys.stdin.buffer if name == "-" else Path(name), encoding)))
    except OSError as error:
        raise BadInput(f"cannot read {source_name(name)}: {error.strerror or error}") from None
    except ParseError as error:
        raise BadInput(f"{source_name(name)}: {error}") from None


def save(name: str, picture: str) -> None:
    """Write a picture to a file."""
    try:
        with open(name, "w", encoding="utf-8") as file:
            file.write(picture)
    except OSError as error:
        raise BadInput(f"cannot write {name}: {error.strerror or error}") from None


def say(line: str) -> None:
    """Print one line on standard output, at once."""
    write(one_line(line) + "\n")


def write(text: str) -> None:
    """Put trusted text on standard output, at once."""
    try:
        _send(sys.stdout, text)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write standard output: {error.strerror or error}") from None


def complain(line: str) -> None:
    """Print one line on standard error."""
    write_aside(f"statesearch: {one_line(line)}\n")


def write_aside(text: str) -> None:
    """Put trusted text on standard error, if that is still there."""
    with suppress(OSError):
        _send(sys.stderr, text)


def _send(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "replace").decode(encoding))
        stream.flush()
    except OSError:
        # Python flushes again as it exits, and would report the same failure itself.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise
