"""``re``: its functions, compiled patterns and matches, for strings.

A pattern in the data is read as its text and its flags. One that compiled code makes is a record of
those, whose form has its number of groups if that is known.
"""

from __future__ import annotations

import contextlib
import operator
import re
from functools import partial
from typing import Any

from statesearch._compiler import callees
from statesearch._compiler.ir import (
    TEXT,
    Form,
    Known,
    Record,
    Refusal,
    Type,
    Value,
    class_of,
    describe,
)
from statesearch._compiler.primitives import cpython
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, constant_of, known
from statesearch._compiler.primitives.strings import as_index
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import regexes

_MATCH = Form("match", re.Match)
_TEXT = "s = 'ab aab,b1 Ab'[n:];"


def _pattern(type_: Type) -> bool:
    return class_of(type_) is re.Pattern


def _match(type_: Type) -> bool:
    return isinstance(type_, Record) and type_.cls == _MATCH


@expands(regexes.checked, p.anything)
def _checked(b: Builder, string: Value) -> Value:
    if not p.text(string.type):
        raise Refusal(f"{describe(string.type)} in a regular expression", "Use plain strings.")
    return b.convert(string, TEXT)


@expands(regexes.regex_of, _pattern)
def _regex_of(b: Builder, pattern: Value) -> Value:
    if isinstance(pattern.type, Record):
        return b.pack(tuple, b.parts(pattern))
    text, flags = (b.read_of(pattern, "attribute", name) for name in ("pattern", "flags"))
    return b.pack(tuple, [b.call(regexes.checked, text), flags])


@expands(regexes.may_have, _pattern, p.constant, p.constant)
def _may_have(b: Builder, pattern: Value, fewest: Value, most: Value) -> Value:
    count = pattern.type.cls.detail if isinstance(pattern.type, Record) else None
    if isinstance(pattern.type, Known):
        count = constant_of(b.read_of(pattern, "attribute", "groups", is_constant=True))
    return known(count is None or constant_of(fewest) <= count <= constant_of(most))


def _count_of_groups(text: Type, flags: Type) -> int | None:
    """The number, if the pattern is a constant."""
    if not (isinstance(text, Known) and isinstance(flags, Known)):
        return None
    if "(" not in text.value:
        return 0
    with contextlib.suppress(re.error, ValueError, OverflowError, Warning):
        return callees.pattern_facts(text.value, flags.value)[1]
    return None


def _unchecked(b: Builder, pattern: Value, flags: Value | None) -> Value:
    """A compiled pattern, which may yet prove to be wrong."""

    def of_option(pattern: Value) -> Value:
        if _pattern(pattern.type):
            if flags is not None:
                raise Refusal("flags beside a compiled pattern")
            return pattern
        bits = as_index(b, flags or known(0))
        text = b.call(regexes.checked, pattern)
        form = Form("pattern", re.Pattern, _count_of_groups(pattern.type, bits.type))
        return b.pack(form, [text, b.general(bits)])

    return b.split(pattern, of_option)


@expands(re.compile, None, ..., example=f"{_TEXT} return re.compile('A' + s[:1], re.I).findall(s)")
def _compile(b: Builder, pattern: Value, flags: Value | None = None) -> Value:
    compiled = _unchecked(b, pattern, flags)
    _facts(b, compiled)
    return compiled


def _facts(b: Builder, pattern: Value) -> Value:
    return cpython.call(callees.pattern_facts, b, *b.parts(b.call(regexes.regex_of, pattern)))


def attribute(b: Builder, owner: Value, name: str) -> Value | None:
    """That of a pattern or a match, if it is one of those that hold data."""
    if _match(owner.type) and name == "string":
        return b.part(owner, 1)
    if _pattern(owner.type) and name == "pattern":
        return b.part(b.call(regexes.regex_of, owner), 0)
    if _pattern(owner.type) and name in ("flags", "groups"):
        return b.part(_facts(b, owner), int(name == "groups"))
    return None


def _function(
    method: Any, count: int, b: Builder, pattern: Value, /, *arguments: Value, **keywords: Value
) -> Value:
    """A function of the module. Its flags come after ``count`` of the method's arguments."""
    flags = [*arguments[count:], *filter(None, [keywords.pop("flags", None)])]
    if len(flags) > 1 or not keywords.keys().isdisjoint({"pos", "endpos"}):
        raise Refusal(f"re.{method.__name__}() with these arguments")
    compiled = _unchecked(b, pattern, next(iter(flags), None))
    return b.call(method, compiled, *arguments[:count], **keywords)


for _name, _count, _use in (
    ("match", 1, "bool({}'a+b', s)), bool({}'B', s, re.I))"),
    ("fullmatch", 1, "bool({}r'\\w+ Ab', s))"),
    ("search", 1, "{}'a+b', s + 'ab').span()"),
    ("finditer", 1, "[m.span() for m in {}'ab', s)], [m[0] for m in {}'a*', s)]"),
    ("findall", 1, "{}'(a)|(b)', s), {}'(a+)b', s), {}'b', s)"),
    ("split", 2, "{}'[ ,]', s, maxsplit=n), {}'( )|,', s)"),
    ("sub", 3, "{}'(a+)b', r'<\\1>', s), {}'a+', lambda m: str(m.end()), s, count=n)"),
    ("subn", 3, "{}'ab', '-', s, count=n), {}'b*', '-', s)"),
):
    _method, _example = getattr(re.Pattern, _name), _use.replace("{}", f"re.{_name}(")
    _example = f"{_TEXT} return {_example}"
    runs(_method, _pattern, ..., body=getattr(regexes, _name), example=_example)
    expands(getattr(re, _name), None, ..., example=_example)(partial(_function, _method, _count))


@expands(regexes.as_match, None, None, None)
def _as_match(b: Builder, *parts: Value) -> Value:
    return b.pack(_MATCH, parts)


_MATCHED = f"{_TEXT} m = re.search('(?P<x>a+)(c)?b', s + 'ab'); return"
for _name in "span", "start", "end":
    _example = f"{_MATCHED} m.{_name}(), m.{_name}('x'), m.{_name}(n)"
    runs(getattr(re.Match, _name), _match, ..., body=getattr(regexes, _name), example=_example)
_example = f"{_MATCHED} m.groups(), m.groups(''), list(m.groupdict().items())"
runs(re.Match.groups, _match, ..., body=regexes.groups, example=_example)
runs(re.Match.groupdict, _match, ..., body=regexes.groupdict, example=_example)
expands(bool, _match)(lambda *_: known(True))


@expands(operator.getitem, _match, None)
@expands(re.Match.group, _match, ..., example=f"{_MATCHED} m.group(), m.group(n, 'x'), m[2]")
def _group(b: Builder, match: Value, /, *groups: Value) -> Value:
    texts = [
        b.call(regexes.whole, match) if x.type == Known(0) else b.call(regexes.group, match, x)
        for x in groups or [known(0)]
    ]
    return b.pack(tuple, texts) if len(texts) > 1 else texts[0]
