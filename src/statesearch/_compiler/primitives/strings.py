"""Strings.

Compiled code makes no strings. One that the problem holds is a number, and what Python says of it
is looked up in a column. One that would be built is only *text*: it can be an action, so all that
matters is whether Python would raise while building it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.ir import (
    INT,
    LABEL,
    NONE,
    STR,
    TEXT,
    Failure,
    Int,
    Known,
    Record,
    Refusal,
    Seq,
    Symbol,
    Type,
    Value,
    class_of,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.numbers import COMPARISONS
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import iteration, sequences
from statesearch._inspect import own_method

_RAISES = raising(ValueError, "an operation on a string that raises an exception")
_CANNOT_BUILD = "this way of building a string", "Use a tuple, in a state or as an action."
_SHOWING = "__format__", "__str__", "__repr__"
_SAFE_MODULES = "enum", "collections", "dataclasses", "reprlib"
_WORD = "('', 'a', 'Ab', 'bab', '7')[n]"


def _any_text(type_: Type) -> bool:
    return p.text(type_) or type_ == LABEL


def _looked_up(how: str, name: str, b: Builder, text: Value) -> Value:
    return b.present(b.read_of(text, how, name), _RAISES)


@expands(runtime.characters, TEXT.__eq__)
@expands(runtime.iterable, TEXT.__eq__)
def _spelling(b: Builder, text: Value) -> Value:
    return b.recast(Seq(tuple, STR), text)


@expands(runtime.characters, p.string)
@expands(runtime.iterable, p.string, example=f"tuple({_WORD})")
def _characters(b: Builder, text: Value) -> Value:
    if isinstance(text.type, Known) and len(text.type.value) <= 32:
        return b.pack(tuple, list(map(known, text.type.value)))
    return b.read_of(text, "characters")


for _function in len, ord, int:
    expands(_function, p.string, example=f"{_function.__name__}({_WORD})")(
        partial(_looked_up, "built-in", _function.__name__)
    )
for _name in "lower", "upper", "swapcase", *(name for name in dir(str) if name.startswith("is")):
    expands(getattr(str, _name), p.string, example=f"{_WORD}.{_name}()")(
        partial(_looked_up, "method", _name)
    )


@expands(operator.getitem, p.string, p.integer, example=f"{_WORD}[1], 'abc'[n]")
def _character(b: Builder, text: Value, index: Value) -> Value:
    return b.call(operator.getitem, _characters(b, text), index)


@expands(operator.contains, p.string, p.string, example=f"{_WORD} in 'Abc', 'b' in {_WORD}")
def _contains(b: Builder, text: Value, piece: Value) -> Value:
    if isinstance(text.type, Known):
        return b.read_of(piece, "within", text.type.value)
    return b.call(sequences.contains_text, text, piece)


def _compare(test: Callable[[Any, Any], Any], b: Builder, x: Value, y: Value) -> Value:
    if test in (operator.eq, operator.ne):
        return b.call(test, *(b.recast(INT, b.general(each)) for each in (x, y)))
    return b.call(sequences.compare_text, known(test), x, y)


for _test, _name in COMPARISONS.items():
    _example = f"operator.{_name}({_WORD}, 'a')"
    expands(_test, p.string, p.string, example=_example)(partial(_compare, _test))
_method: Any
for _method, _body in (
    (str.find, sequences.find_text),
    (str.index, sequences.index_text),
    (str.count, sequences.count_text),
    (str.startswith, sequences.starts_with),
    (str.endswith, sequences.ends_with),
):
    runs(_method, p.string, ..., body=_body, example=f"{_WORD}.{_method.__name__}('b')")


def _text(*_: object) -> Value:
    return Value(LABEL)


expands(operator.add, _any_text, _any_text)(_text)
expands(operator.mul, _any_text, p.plain_integer)(_text)
expands(operator.mul, p.plain_integer, _any_text)(_text)
for _method in str.lower, str.upper, str.swapcase, str.title, str.capitalize, str.strip:
    expands(_method, _any_text, example=f"str(n).{_method.__name__}() is None")(_text)


@expands(operator.getitem, _any_text, p.a_slice, example="'abcd'[:0:-1][n], str(n)[::n] is None")
def _slice(b: Builder, text: Value, cut: Value) -> Value:
    types = [b.pinned(text).type, *cut.type.inner]
    constants: list[Any] = [getattr(type_, "value", ...) for type_ in types]
    whole, *ends = constants
    if (
        isinstance(whole, str)
        and all(end is None or type(end) is int for end in ends)
        and ends[2] != 0
    ):
        return known(whole[slice(*ends)])
    b.call(operator.getitem, b.pack(tuple, []), cut)
    return Value(LABEL)


for _to_text in bin, hex, oct:
    expands(_to_text, p.index, example=f"{_to_text.__name__}(n) is None")(_text)


@expands(runtime.as_width, None)
def _as_width(b: Builder, value: Value) -> Value:
    if p.string(value.type) or p.constant(value.type):
        return b.call(format, b.pinned(value), known(""))
    if value.type != INT:
        raise Refusal(*_CANNOT_BUILD)
    b.check(b.call(operator.contains, b.call(range, known(2**16)), value), _RAISES)
    return known("1")


@expands(chr, p.integer, example="chr(n) is None")
def _chr(b: Builder, point: Value) -> Value:
    b.check(b.call(operator.contains, b.call(range, known(0x110000)), point), _RAISES)
    return Value(LABEL)


@expands(str.join, _any_text, None, example="'-'.join(('a', None, 'b')[:n]) is None")
def _join(b: Builder, separator: Value, pieces: Value) -> Value:
    b.call(iteration.join_text, separator, pieces)
    return Value(LABEL)


def _users_method(type_: Type, names: Sequence[str]) -> str | None:
    """The first of these methods that would run, if it is the user's."""
    cls = class_of(type_)
    for name in names if isinstance(cls, type) else ():
        if method := own_method(cls, name):
            is_safe = method.__globals__.get("__name__") in _SAFE_MODULES
            if not is_safe:
                return name
    return None


def _show(b: Builder, value: Value, names: Sequence[str], spec: Value) -> Value:
    """Run whichever of the user's methods Python would, to show the value."""

    def show(value: Value) -> Value:
        if (name := _users_method(value.type, names)) is not None:
            method = b.call(getattr, b.call(type, value), known(name))
            result = b.call(method, value, *([spec] if name == "__format__" else []))
            b.call(operator.add, result, Value(LABEL))
        elif any(_users_method(inner, _SHOWING[2:]) for inner in value.type.walk()):
            if isinstance(value.type, Record):
                for part in b.parts(value):
                    b.call(repr, part)
            else:
                b.call(iteration.show_all, value)
        return Value(LABEL)

    return b.split(value, show)


@expands(repr, None, example="repr(t) is None")
@expands(ascii, None, example="f'{t!a}' is None")
def _repr(b: Builder, value: Value) -> Value:
    return _show(b, value, _SHOWING[2:], known(""))


@expands(str, p.string, example=f"str({_WORD})")
def _itself(_: Builder, text: Value) -> Value:
    return text


@expands(str, None, example="str(n) is None")
def _str(b: Builder, value: Value) -> Value:
    return _show(b, value, _SHOWING[1:], known(""))


@expands(format, None, ..., example="f'{n:+3d} {t} {(1, None)[n % 2]:d}' is None")
def _format(b: Builder, value: Value, spec: Value | None = None, /) -> Value:
    def show(value: Value) -> Value:
        if spec is None or spec.type == Known("") or _users_method(value.type, _SHOWING[:1]):
            return _show(b, value, _SHOWING, spec or known(""))
        if not isinstance(spec.type, Known) or str(spec.type.value).endswith("c"):
            raise Refusal(*_CANNOT_BUILD)
        return _tried(b, partial(_formatted, spec.type.value), [value])

    return b.split(value, show)


def _formatted(spec: str, value: object) -> str:
    return format(value, spec)


def _tried(b: Builder, build: Callable[..., Any], values: Sequence[Value], *samples: Any) -> Value:
    """Text, if ``build`` works on stand-ins for these values."""
    if values:

        def with_first(first: Value) -> Value:
            if _users_method(first.type, _SHOWING[:1]):
                raise Refusal(*_CANNOT_BUILD)
            for names in _SHOWING[1:], _SHOWING[2:]:
                _show(b, first, names, known(""))
            return _tried(b, build, values[1:], *samples, _sample(b, first.type))

        return b.split(values[0], with_first)
    try:
        build(*samples)
    except Exception:
        raise Failure(_RAISES) if None in samples else Refusal(*_CANNOT_BUILD) from None
    return Value(LABEL)


def _sample(b: Builder, type_: Type) -> Any:
    """The value of this type that is the hardest to format."""
    if _any_text(type_):
        return ""
    if p.real(type_):
        return float("inf")
    if isinstance(type_, Int):
        return min(type_.kinds, key=lambda kind: kind.__name__)(1)
    if isinstance(type_, Known) and type(type_.value) in (int, bool):
        return type_.value
    if hasattr(cls := class_of(type_), "__members__") and isinstance(type_, Known | Symbol):
        return next(iter(cls))
    return None if type_ == NONE else object()


def _template(value: Value) -> str:
    if not isinstance(value.type, Known) or "c}" in value.type.value or "%c" in value.type.value:
        raise Refusal(*_CANNOT_BUILD)
    return str(value.type.value)


@expands(operator.mod, _any_text, None, example="'%d to %s' % ((1, None)[n % 2], t) is None")
def _percent(b: Builder, template: Value, values: Value) -> Value:
    def fill(values: Value) -> Value:
        cls, text = class_of(values.type), _template(b.pinned(template))
        is_tuple = isinstance(cls, type) and issubclass(cls, tuple)
        if is_tuple and not isinstance(values.type, Record):
            raise Refusal(*_CANNOT_BUILD)
        return _tried(b, lambda *each: text % each, b.parts(values) if is_tuple else [values])

    return b.split(values, fill)


@expands(str.format, _any_text, ..., example="'{} {x:2d}'.format(t, x=n) is None")
def _fill(b: Builder, template: Value, /, *values: Value, **named: Value) -> Value:
    text, count = _template(b.pinned(template)), len(values)

    def build(*each: Any) -> str:
        return text.format(*each[:count], **dict(zip(named, each[count:], strict=True)))

    return _tried(b, build, [*values, *named.values()])
