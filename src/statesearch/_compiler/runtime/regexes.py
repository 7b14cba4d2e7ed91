"""``re``, for strings. ``matching`` or else CPython finds the matches, and the rest is done here.

A *regex* is the pair of a pattern's text and its flags. A match's parts are its regex, its string,
and the spans of its groups.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator
from operator import index
from typing import Any

from statesearch._compiler import callees
from statesearch._compiler.operations import limit, only_compiled
from statesearch._compiler.runtime import cpython, matching
from statesearch._compiler.runtime.intrinsics import fresh, part, view
from statesearch._compiler.runtime.strings import is_ascii, made_of, numbers

_END = sys.maxsize


def regex_of(pattern: Any) -> Any:
    """The text and the flags of a compiled pattern."""
    only_compiled()


def may_have(pattern: Any, fewest: int, most: int) -> bool:
    """Whether its type allows a compiled pattern a number of groups in this range."""
    only_compiled()


def as_match(regex: Any, string: str, spans: Any) -> Any:
    only_compiled()


@functools.cache
def _program_of(pattern: tuple[int, ...], flags: int) -> Any:
    return cpython.call(callees.matching_program, made_of(pattern), flags)


def _program(regex: Any, string: str, start: int = 0, end: int = _END) -> Any:
    """That for ``matching``. It is empty if CPython must do the work."""
    is_plain = start == 0 and end >= len(string) and is_ascii(string)
    return _program_of(numbers(regex[0]), regex[1]) if is_plain else numbers("")


def _first(method: str, regex: Any, string: str, start: int, end: int) -> Any:
    if program := _program(regex, string, start, end):
        last_start = len(string) if method == "search" else 0
        lowest_end = len(string) if method == "fullmatch" else 0
        spans = matching.first_match(program, numbers(string), last_start, lowest_end)
    else:
        spans = cpython.call(callees.first_match, method, regex[0], regex[1], string, start, end)
    return as_match(regex, string, spans) if spans else None


def _all_spans(regex: Any, string: str, start: int, end: int, most: int = 0) -> Any:
    """Those of the first ``most`` matches, or of all if that is 0."""
    if program := _program(regex, string, start, end):
        found = matching.all_matches(program, numbers(string), most)
    else:
        found = cpython.call(callees.all_matches, regex[0], regex[1], string, start, end, most)
    return found[:0] if most < 0 else found


def _matches(regex: Any, string: str, found: Any) -> Iterator[Any]:
    for spans in found:
        yield as_match(regex, string, spans)


def match(pattern: Any, /, string: str, pos: int = 0, endpos: int = _END) -> Any:
    return _first("match", regex_of(pattern), checked(string), index(pos), index(endpos))


def fullmatch(pattern: Any, /, string: str, pos: int = 0, endpos: int = _END) -> Any:
    return _first("fullmatch", regex_of(pattern), checked(string), index(pos), index(endpos))


def search(pattern: Any, /, string: str, pos: int = 0, endpos: int = _END) -> Any:
    return _first("search", regex_of(pattern), checked(string), index(pos), index(endpos))


def checked(string: Any) -> str:
    """The string, spelt out. An instance of a subclass is refused."""
    only_compiled()


@fresh
def finditer(pattern: Any, /, string: str, pos: int = 0, endpos: int = _END) -> Any:
    regex, text = regex_of(pattern), checked(string)
    return iter(_matches(regex, text, _all_spans(regex, text, index(pos), index(endpos))))


@fresh
def findall(pattern: Any, /, string: str, pos: int = 0, endpos: int = _END) -> list[Any]:
    regex, text = regex_of(pattern), checked(string)
    found = _all_spans(regex, text, index(pos), index(endpos))
    return [_item(pattern, text, spans) for spans in found]


def _item(pattern: Any, text: str, spans: Any) -> Any:
    if may_have(pattern, 2, _END) and (not may_have(pattern, 0, 1) or len(spans) > 2):
        return all_texts(text, spans, text[:0])
    return _text(text, spans[-1], text[:0])


@fresh
def all_texts(text: str, spans: Any, default: Any) -> Any:
    return view([_text(text, span, default) for span in spans[1:]])


def _text(text: str, span: tuple[int, int], default: Any) -> Any:
    return text[span[0] : span[1]] if span[0] >= 0 else default


@fresh
def split(pattern: Any, /, string: str, maxsplit: int = 0) -> list[Any]:
    regex, text = regex_of(pattern), checked(string)
    pieces, done = [], 0
    for spans in _all_spans(regex, text, 0, _END, index(maxsplit)):
        pieces.append(text[done : spans[0][0]])
        if may_have(pattern, 1, _END):
            pieces.extend(all_texts(text, spans, None))
        done = spans[0][1]
    pieces.append(text[done:])
    return pieces


def _is_simple(template: str, groups: int) -> bool:
    """Whether each backslash comes before the number of a group, of one digit."""
    for place, character in enumerate(template):
        if character == "\\":
            is_digit = "1" <= (digit := template[place + 1 : place + 2]) <= "9"
            if not is_digit or ord(digit) - ord("0") > groups:
                return False
            if template[place + 2 : place + 3].isdigit():
                return False
    return True


def _expanded(template: str, text: str, spans: Any) -> Any:
    made: list[int] = []
    is_group = False
    for number in numbers(template):
        if is_group:
            made.extend(numbers(_text(text, spans[number - ord("0")], text[:0])))
        elif number != ord("\\"):
            made.append(number)
        is_group = number == ord("\\")
    return made_of(made)


@fresh
def subn(pattern: Any, /, repl: Any, string: str, count: int = 0) -> Any:
    regex, text, most = regex_of(pattern), checked(string), index(count)
    if not callable(repl):
        program, template = _program(regex, text), checked(repl)
        if not (program and _is_simple(template, program[0])):
            return cpython.call(callees.substituted, regex[0], regex[1], template, text, most)
    made: list[int] = []
    matches, done = _all_spans(regex, text, 0, _END, most), 0
    for spans in matches:
        made.extend(numbers(text[done : spans[0][0]]))
        if not callable(repl):
            made.extend(numbers(_expanded(checked(repl), text, spans)))
        elif (piece := repl(as_match(regex, text, spans))) is not None:
            made.extend(numbers(checked(piece)))
        done = spans[0][1]
    made.extend(numbers(text[done:]))
    return made_of(made), len(matches)


@fresh
def sub(pattern: Any, /, repl: Any, string: str, count: int = 0) -> Any:
    return subn(pattern, repl, string, count)[0]


def _names(found: Any) -> Any:
    return cpython.call(callees.group_names, part(found, 0)[0], part(found, 0)[1])


def span(found: Any, group: Any = 0, /) -> Any:
    spans = part(found, 2)
    if isinstance(group, str):
        for name, number in _names(found):
            if name == checked(group):
                return spans[number]
    elif not isinstance(group, int):
        limit("a group that is named by neither an int nor a string")
    elif 0 <= index(group) < len(spans):
        return spans[index(group)]
    raise IndexError


def start(found: Any, group: Any = 0, /) -> Any:
    return span(found, group)[0]


def end(found: Any, group: Any = 0, /) -> Any:
    return span(found, group)[1]


def whole(found: Any) -> Any:
    return _text(part(found, 1), span(found), part(found, 1))


def group(found: Any, which: Any, /) -> Any:
    return _text(part(found, 1), span(found, which), None)


def groups(found: Any, /, default: Any = None) -> Any:
    return all_texts(part(found, 1), part(found, 2), default)


@fresh
def groupdict(found: Any, /, default: Any = None) -> Any:
    text, spans = part(found, 1), part(found, 2)
    return {name: _text(text, spans[number], default) for name, number in _names(found)}
