"""F-strings, ``format``, ``%`` and ``str.format``, and reading ints from strings.

What cannot be spelt gives a ``LABEL``, once all that could raise in Python has been run or tried.
"""

from __future__ import annotations

import enum
import operator
import re
import string
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from statesearch._compiler import memory, operations
from statesearch._compiler.ir import (
    LABEL,
    NONE,
    SCALARS,
    TEXT,
    Failure,
    Int,
    Known,
    Reason,
    Record,
    Refusal,
    Type,
    Value,
    class_of,
    is_tuple_class,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.showing import (
    SPELLS_FLOATS,
    call_users,
    is_member,
    is_number,
    is_users,
    method_of,
)
from statesearch._compiler.primitives.strings import any_text, constant, joined, spelt, spelt_number
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import cpython, formatting, strings, wide

_CANNOT_BUILD = "this way of building a string", "Write an f-string, with a constant format."
_BAD_FORMAT = "a format that does not suit its value"
_BITS = {"b": 1, "o": 3, "x": 4, "X": 4}
_ALIGNS = {"<": 0, "^": 1, ">": 2, "=": formatting.AFTER_SIGN}
_SPEC = re.compile(
    r"(?:(?P<fill>.)?(?P<align>[<>^=]))?(?P<sign>[-+ ]?)(?P<prefix>#?)(?P<zero>0?)"
    r"(?P<width>[0-9]{0,9})(?:\.(?P<most>[0-9]{1,9}))?(?P<kind>[bdosxX]?)",
    re.DOTALL,
)
_PERCENT = re.compile(r"%([-+ #0]*)([0-9]*)(\.[0-9]+)?(.?)", re.DOTALL)
_CONVERSIONS: dict[str | None, object] = {"s": str, "r": repr, "a": ascii}


@expands(formatting.text_at, p.machine(memory.Words), p.integer)
def _text_at(b: Builder, words: Value, count: Value) -> Value:
    return b.recast(TEXT, words, b.general(count))


@expands(int, p.string, example="int(('7', '-12', 'a')[n])")
def _held_as_int(b: Builder, text: Value) -> Value:
    reason = raising(ValueError, "int() of a string that is no number")
    return b.present(b.read_of(text, "built-in", "int"), reason)


@expands(int, p.text, ..., example="s = ' -1_01 '[n:]; return int(s), int(s, n + 4), int('f', 16)")
def _as_int(b: Builder, text: Value, /, base: Value | None = None) -> Value:
    return b.call(formatting.parse, spelt(b, text), b.call(operator.index, base or known(10)))


def _in_base(kind: str, b: Builder, number: Value) -> Value:
    return _field(
        b, number if p.wide(number.type) else b.call(operator.index, number), known(f"#{kind}")
    )


runs(bin, p.plain_integer, body=formatting.bin_of)
for _function, _kind in (bin, "b"), (oct, "o"), (hex, "x"):
    expands(_function, p.index, example="bin(n), oct(n * 9), hex(n * 77)")(partial(_in_base, _kind))
    expands(_function, p.wide)(partial(_in_base, _kind))


@expands(format, None, example="format(n), format(n, '03b'), f'{n:+3d} {t} {n:*^{n + 4}x}'")
@expands(
    format, None, any_text, example="f'{(1, None)[n % 2]:d} {str(n):>3}', format(5, f'0{n + 4}b')"
)
@expands(formatting.field, None, ...)
def _field(b: Builder, value: Value, *spec: Value) -> Value:
    def of_option(value: Value) -> Value:
        if is_users(value.type, "__format__"):
            whole = joined(b, *(_field(b, piece) for piece in spec))
            return call_users(b, value, "__format__", whole)
        pieces = [each for piece in spec for each in _taken_apart(b, piece)]
        pieces = [_field(b, piece) if p.constant(piece.type) else piece for piece in pieces]
        pieces = [piece for piece in pieces if piece.type != Known("")]
        return _by_spec(b, value, pieces) if pieces else b.call(str, value)

    return b.split(value, of_option)


def _taken_apart(b: Builder, spec: Value) -> list[Value]:
    """The strings and ints that a specification was just made of, as in ``f"0{width}b"``."""
    if spec.type != TEXT:
        return [b.pinned(spec) if p.string(spec.type) else spec]
    if spec.parts:
        return [each for piece in spec.parts for each in _taken_apart(b, piece)]
    return [spelt_number(b, spec, formatting.decimal) or spec]


def _by_spec(b: Builder, value: Value, pieces: Sequence[Value]) -> Value:
    """Each piece of the specification is a known string, or else an int."""
    varying = [piece for piece in pieces if not p.constant(piece.type)]
    if not all(is_number(piece.type) for piece in varying):
        raise Refusal(*_CANNOT_BUILD)
    for piece in varying:
        is_fair = b.call(operations.is_below, piece, known(2**16))
        b.check(is_fair, Reason("a width in a format that is negative, or 65,536 or more"))
    texts = [constant(piece) if p.constant(piece.type) else "1" for piece in pieces]
    spec, value = "".join(texts), _as_formatted(b, value)
    if not varying and p.constant(value.type) and type(constant(value)) in SCALARS:
        return b.call(format, value, known(spec))
    if spec == "c" and is_number(value.type):
        is_point = b.call(operations.is_below, value, known(0x110000))
        b.check(is_point, raising(OverflowError, "an int that is no code point"))
        return b.call(chr, value)
    if spec.endswith("c"):
        raise Refusal(*_CANNOT_BUILD)
    _tried(b, lambda sample: format(sample, spec), [value])
    if not (match := _SPEC.fullmatch(spec)):
        return _by_cpython(b, format, value, pieces)
    width = known(int(match["width"] or 0))
    if varying:
        start = len("".join(texts[: pieces.index(varying[0])]))
        if varying[1:] or match.span("width") != (start, start + 1):
            return _by_cpython(b, format, value, pieces)
        width = b.call(int, varying[0])
    if p.text(value.type):
        return _aligned_text(b, value, match, width)
    if is_number(value.type) or p.plain_integer(value.type) or p.wide(value.type):
        return _aligned_number(b, b.call(int, value), match, width)
    return _by_cpython(b, format, value, pieces)


def _by_cpython(b: Builder, function: object, value: Value, pieces: Sequence[Value]) -> Value:
    """``format`` or ``%`` of a number, or a label if the program can do without its text."""
    is_float = p.real(value.type) or p.numpy_double(value.type)
    if not ((is_float or p.plain_integer(value.type)) and b.holds(SPELLS_FLOATS)):
        return Value(LABEL)
    number = b.call(float, value) if is_float else value
    spec = joined(b, *(_field(b, piece) for piece in pieces))
    operands = (number, spec) if function is format else (spec, number)
    return b.call(cpython.spelt_by, known(function), *operands)


def _as_formatted(b: Builder, value: Value) -> Value:
    """What an enum's member is formatted as, if there is a specification."""
    if not is_member(value.type):
        return value
    method = method_of(value.type, "__format__")
    if method in (int.__format__, str.__format__):
        return b.read_of(value, "contents", is_constant=True)
    return b.call(str, value) if method is enum.Enum.__format__ else value


def _fill_of(b: Builder, match: re.Match[str]) -> Value:
    return spelt(b, known(match["fill"] or match["zero"] or " "))


def _aligned_text(b: Builder, text: Value, match: re.Match[str], width: Value) -> Value:
    if match["most"]:
        text = b.call(
            operator.getitem, text, b.pack(slice, [*map(known, (0, int(match["most"]), 1))])
        )
    if width.type == Known(0):
        return text
    align = known(_ALIGNS[match["align"] or "<"])
    return b.call(strings.padded, spelt(b, text), width, _fill_of(b, match), align)


def _aligned_number(b: Builder, number: Value, match: re.Match[str], width: Value) -> Value:
    kind, plus = match["kind"], match["sign"].strip("-")
    spelling = wide if p.wide(number.type) else formatting
    if kind in _BITS:
        ten = known(ord("A" if kind == "X" else "a"))
        digits = b.call(spelling.binary, number, known(_BITS[kind]), ten)
    else:
        digits = b.call(spelling.decimal, number)
        if not plus and width.type == Known(0):
            return digits
    prefix = f"0{kind}" if match["prefix"] and kind in _BITS else ""
    heads = [spelt(b, known(each)) for each in (plus, prefix)]
    align = known(_ALIGNS[match["align"] or ("=" if match["zero"] else ">")])
    return b.call(formatting.signed, digits, number, *heads, width, _fill_of(b, match), align)


def _tried(b: Builder, build: Callable[..., Any], values: Sequence[Value], *samples: Any) -> Value:
    """A label, if ``build`` works on stand-ins for these values."""
    if values:

        def with_first(first: Value) -> Value:
            if is_users(first.type, "__format__"):
                raise Refusal(*_CANNOT_BUILD)
            if any(is_users(t, n) for t in first.type.walk() for n in ("__str__", "__repr__")):
                b.call(str, first)
                b.call(repr, first)
            return _tried(b, build, values[1:], *samples, _sample(first.type))

        return b.split(values[0], with_first)
    try:
        build(*samples)
    except Exception as error:
        if None not in samples:
            raise Refusal(*_CANNOT_BUILD) from None
        # With several values, the exception may be that of a stand-in alone.
        reason = Reason(_BAD_FORMAT) if samples[1:] else raising(type(error), _BAD_FORMAT)
        raise Failure(reason) from None
    return Value(LABEL)


def _sample(type_: Type) -> Any:
    """The value of this type that is the hardest to format."""
    if any_text(type_):
        return ""
    if p.real(type_) or p.numpy_float(type_):
        return class_of(type_)("inf")
    if isinstance(type_, Int):
        return min(type_.kinds, key=lambda kind: kind.__name__)(1)
    if isinstance(type_, Known) and type(type_.value) in (int, bool):
        return type_.value
    if p.wide(type_):
        return 2**64
    if is_member(type_):
        return next(iter(class_of(type_)))
    return None if type_ == NONE else object()


def _template(b: Builder, value: Value) -> str:
    if not isinstance(type_ := b.pinned(value).type, Known):
        raise Refusal(*_CANNOT_BUILD)
    return str(type_.value)


@expands(
    operator.mod,
    any_text,
    None,
    example="'%03d%% to %-4s|%#x %r' % ((1, None)[n % 2], n, n, t), '%d,%d' % t[:n]",
)
def _percent(b: Builder, template: Value, values: Value) -> Value:
    text = _template(b, template)
    matches = [match for match in _PERCENT.finditer(text) if match[0] != "%%"]
    is_plain = all(match[4] and match[4] in "adefgiorsuxEFGX" for match in matches)
    if any(match[4] == "c" for match in matches):
        raise Refusal(*_CANNOT_BUILD)

    def of_option(values: Value) -> Value:
        if not is_tuple_class(class_of(values.type)):
            parts = [values]
        elif isinstance(values.type, Record):
            parts = b.parts(values)
        elif is_plain and p.a_tuple(values.type):
            is_right = b.call(operator.eq, b.call(len, values), known(len(matches)))
            b.check(is_right, Reason("a format with too few values, or too many"))
            parts = [b.call(operator.getitem, values, known(n)) for n in range(len(matches))]
        else:
            raise Refusal(*_CANNOT_BUILD)
        if not is_plain or len(parts) != len(matches):
            return _tried(b, lambda *each: text % each, parts)
        pieces, done = [], 0
        for match, part in zip(matches, parts, strict=True):
            pieces.append(known(text[done : match.start()] % ()))
            pieces.append(b.split(part, partial(_percent_field, b, match)))
            done = match.end()
        return joined(b, *pieces, known(text[done:] % ()))

    return b.split(values, of_option)


def _percent_field(b: Builder, match: re.Match[str], value: Value) -> Value:
    flags, width, most, kind = match.groups("")
    if kind in _CONVERSIONS:
        spec = f"{'<' if '-' in flags else '>'}{width}{most}" if width or most else ""
        return _field(b, b.call(_CONVERSIONS[kind], value), known(spec))
    if is_member(value.type) and method_of(value.type, "__format__") is int.__format__:
        value = _as_formatted(b, value)
    if most or kind not in "diouxX" or not (is_number(value.type) or p.plain_integer(value.type)):
        _tried(b, lambda sample: match[0] % (sample,), [value])
        return _by_cpython(b, str.__mod__, value, [known(match[0])])
    sign = "+" if "+" in flags else " " * (" " in flags)
    align, zero = ("<", "") if "-" in flags else ("", "0" * ("0" in flags))
    spec = f"{align}{sign}{'#' * ('#' in flags)}{zero}{width}{kind if kind in _BITS else 'd'}"
    return _field(b, b.call(int, value), known(spec))


Field = tuple[Value, str | None, list["str | Field"]]
"""A value, its conversion, and the pieces of its specification."""


def _parsed(text: str, take: Callable[[str], Value]) -> list[str | Field]:
    pieces: list[str | Field] = []
    for literal, name, spec, conversion in string.Formatter().parse(text):
        pieces.append(literal)
        if name is not None:
            pieces.append((take(name), conversion, _parsed(spec or "", take)))
    return pieces


def _filled(b: Builder, piece: str | Field, is_nested: bool = False) -> Value:
    if isinstance(piece, str):
        return known(piece)
    value, conversion, spec = piece
    if conversion:
        value = b.call(_CONVERSIONS[conversion], value)
    if is_nested and not spec:
        return value
    return _field(b, value, *(_filled(b, each, is_nested=True) for each in spec))


class _Anything:
    """Suits every specification, so that only a template's own mistakes show."""

    def __format__(self, _: str) -> str:
        return ""


@expands(str.format, any_text, ..., example="'{} {x:0{}d} {!r:>5}'.format(t, 3, 'a', x=n)")
def _format(b: Builder, template: Value, /, *values: Value, **named: Value) -> Value:
    text, count, automatic = _template(b, template), len(values), iter(values)
    given: Mapping[str, Value] = {**named, **{str(n): value for n, value in enumerate(values)}}

    def build(*each: Any) -> str:
        return text.format(*each[:count], **dict(zip(named, each[count:], strict=True)))

    try:
        # Without conversions, a field's value is not a string that could reject its specification.
        re.sub(r"![ars](?=[:}])", "", text).format(
            *[_Anything()] * count, **dict.fromkeys(named, _Anything())
        )
        pieces = _parsed(text, lambda name: given[name] if name else next(automatic))
    except (ValueError, LookupError, AttributeError, TypeError):
        if "c}" in text:
            raise Refusal(*_CANNOT_BUILD) from None
        return _tried(b, build, [*values, *named.values()])
    return joined(b, *(_filled(b, piece) for piece in pieces))
