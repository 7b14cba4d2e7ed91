"""The exceptions that the library raises, and what words their messages."""

from __future__ import annotations

import importlib
import re
import reprlib
from collections.abc import Sequence
from typing import Any, cast


class SearchError(Exception):
    """The base of every error that is the library's own."""

    def __init_subclass__(cls, **options: Any) -> None:
        """A private error of ours shows in a traceback as the public one that catches it."""
        super().__init_subclass__(**options)
        if cls.__module__.startswith("statesearch.") and cls.__module__ != __name__:
            _PRIVATE[cls] = cls.__module__, cls.__name__
            public = next(base for base in cls.__bases__ if issubclass(base, SearchError))
            cls.__module__ = "statesearch"
            cls.__name__ = cls.__qualname__ = public.__name__

    def __reduce__(self) -> tuple[Any, ...]:
        cls, arguments, *state = cast("tuple[Any, ...]", super().__reduce__())
        if type(self) in _PRIVATE:
            return _private_error, (*_PRIVATE[type(self)], *arguments), *state
        return cls, arguments, *state


_PRIVATE: dict[type, tuple[str, str]] = {}
"""The module and the name under which each private error is defined."""


def _private_error(module: str, name: str, *arguments: object) -> Any:
    return getattr(importlib.import_module(module), name)(*arguments)


class ProblemError(SearchError, TypeError):
    """The problem breaks the contract of :class:`Problem`. The message says what to write."""


class CompileError(SearchError):
    """The compiled engine cannot give Python's answer for this problem.

    The message names the line and a way to write it. It may be raised in the middle of a search,
    for instance when an integer outgrows 64 bits.
    """


class NoSolutionError(SearchError):
    """``unwrap()`` was called on a result that is not a :class:`Solution`."""


class ParseError(SearchError, ValueError):
    """A board or a file cannot be read."""

    line: int | None
    """The line at fault, counted from 1, if there is one."""
    column: int | None
    """The column at fault, counted from 1, if there is one."""

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        if line is not None:
            place = f"line {line}" if column is None else f"line {line}, column {column}"
            message = f"{place}: {message}"
        super().__init__(message)
        self.line = line
        self.column = column


def missing_extra(extra: str, feature: str) -> ImportError:
    """The error for a feature whose optional dependencies are not installed."""
    return ImportError(
        f"{feature} needs the '{extra}' extra. Install statesearch[{extra}]: "
        f'in a checkout, pip install ".[{extra}]"'
    )


_LONGEST_CHAIN = 24
_BRIEF = reprlib.Repr()
_BRIEF.maxtuple = _BRIEF.maxlist = _BRIEF.maxfrozenset = 40
_BRIEF.maxstring = _BRIEF.maxother = _BRIEF.maxlong = 200


def brief(value: object) -> str:
    """A ``repr`` that is short enough for a message and never raises."""
    try:
        return _BRIEF.repr(value)
    except Exception:
        return f"<{type(value).__name__}>"


class StateNote(str):
    """The note that names the state at which an exception came. It is pickled as a plain one."""

    state: Any

    @classmethod
    def of(cls, state: object) -> StateNote:
        note = cls(f"statesearch was working on the state {brief(state)}")
        note.state = state
        return note

    @classmethod
    def on(cls, error: BaseException) -> StateNote | None:
        """The last that an exception has."""
        return next((x for x in reversed(getattr(error, "__notes__", ())) if type(x) is cls), None)

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def chain_of(states: Sequence[object]) -> str:
    """Some states with arrows between them. The middle of a long chain is left out."""
    if len(states) <= _LONGEST_CHAIN:
        return " -> ".join(map(brief, states))
    ends = _LONGEST_CHAIN // 2
    left_out = f"({len(states) - 2 * ends:,} more)"
    return f"{chain_of(states[:ends])} -> {left_out} -> {chain_of(states[-ends:])}"


def counted(number: float, one: str, many: str) -> str:
    """A number with its noun."""
    return f"{number} {one if number == 1 else many}"


def counted_states(number: int) -> str:
    """A number of states, with its thousands marked."""
    return "1 state" if number == 1 else f"{number:,} states"


_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
# Controls, the marks that reverse the text after them, and what XML forbids.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    r"""``text`` with nothing that a terminal would obey or an XML parser would refuse.

    >>> from statesearch._core import one_line
    >>> ascii(one_line("two\nlines\x1b[2J"))
    "'two lines\\ufffd[2J'"
    """
    return _NOT_TEXT.sub("\ufffd", _BREAKS.sub(" ", text))
