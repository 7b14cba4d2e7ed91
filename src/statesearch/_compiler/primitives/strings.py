"""Strings.

One that the problem holds is a number, and what Python says of it is looked up in a column. One
that is built is spelt out, as ``TEXT``. One that only Python can spell is a ``LABEL``: it can be an
action, so all that matters is whether Python would raise while building it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from statesearch._compiler import backend, runtime
from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.data import Read
from statesearch._compiler.ir import (
    BYTES,
    INT,
    LABEL,
    NONE,
    STR,
    TEXT,
    Call,
    Known,
    Reason,
    Refusal,
    Seq,
    Type,
    Value,
    class_of,
    describe,
    raising,
)
from statesearch._compiler.operations import LANES
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.numbers import COMPARISONS
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import cpython, formatting, sequences, strings
from statesearch._state import CHARACTERS

NUMBERS = Seq(tuple, INT)
HELD = "s = ('', 'a', 'Ab', 'bab', '7')[n]; return"
BUILT = "s = ' ab, é-Ab ab,7 '[n:][:9]; return"
"""How examples begin, to have a string ``s`` of each kind."""

_MOST_PIECES = 8
_LONGEST_UNROLLED = 32
_label, _spelt_out = LABEL.__eq__, TEXT.__eq__


def any_text(type_: Type) -> bool:
    """A string, even one that cannot be read."""
    return p.text(type_) or type_ == LABEL


@expands(runtime.characters, p.text)
def _characters(b: Builder, text: Value) -> Value:
    return b.recast(Seq(tuple, STR), b.convert(text, TEXT))


@expands(strings.spelt, None, ...)
def spelt(b: Builder, piece: Value, like: Value | None = None) -> Value:
    """A string or a subclass's instance as ``TEXT`` or, beside ``bytes``, some as ``BYTES``."""
    if like is not None and class_of(like.type) is not str:
        return b.call(runtime.binary.built, piece)
    if p.text(piece.type):
        return b.convert(piece, TEXT)
    return b.recast(TEXT, b.call(runtime.characters, piece))


@expands(strings.made_of, p.sequence, ...)
def _made_of(b: Builder, items: Value, like: Value | None = None) -> Value:
    is_text = like is None or class_of(like.type) is str
    return b.recast(TEXT if is_text else BYTES, b.call(runtime.view, items))


@expands(strings.numbers, None)
def numbers(b: Builder, text: Value) -> Value:
    """The numbers of a string's characters, or the items of ``bytes``, as a tuple."""
    return b.recast(NUMBERS, spelt(b, text, text))


@expands(strings.is_label, p.anything)
def _is_label(_: Builder, value: Value) -> Value:
    return known(value.type == LABEL)


@expands(runtime.iterable, p.text, example=f"{BUILT} tuple(s), sorted(s), list('ab')")
def _iterable(b: Builder, text: Value) -> Value:
    if isinstance(text.type, Known) and len(text.type.value) <= _LONGEST_UNROLLED:
        return b.pack(tuple, list(map(known, text.type.value)))
    return _characters(b, text)


@expands(reversed, p.text, example=f"{BUILT} tuple(reversed(s))")
def _reversed(b: Builder, text: Value) -> Value:
    return b.call(reversed, _characters(b, text))


@expands(len, p.text, example=f"{BUILT} len(s), bool(s[4:]), len(('', 'ab')[n])")
def _length(b: Builder, text: Value) -> Value:
    if p.string(text.type):
        return b.read_of(text, "built-in", "len")
    return b.call(len, _characters(b, text))


@expands(bool, _spelt_out)
def _is_not_empty(b: Builder, text: Value) -> Value:
    return b.call(bool, _characters(b, text))


_NO_CHARACTER = raising(TypeError, "ord() of a string that is not one character")


@expands(ord, p.text, example=f"{BUILT} ord(s[3:4]), ord(s[1])")
def _code_point(b: Builder, text: Value) -> Value:
    if text.type == TEXT:
        b.check(b.call(operator.eq, _length(b, text), known(1)), _NO_CHARACTER)
        text = _character(b, text, known(0))
    return b.present(b.read_of(text, "built-in", "ord"), _NO_CHARACTER)


@expands(strings.held_count)
def _held_count(b: Builder) -> Value:
    return b.read(Read(INT, b.environment.spellings() + 1))


@expands(chr, p.index, example="chr(n * 30), chr(ord('éa€'[n % 3]))")
def _chr(b: Builder, point: Value) -> Value:
    def check(points: range, reason: Reason) -> None:
        b.check(b.call(operator.ge, point, known(points.start)), reason)
        b.check(b.call(operator.lt, point, known(points.stop)), reason)

    point = b.call(operator.index, point)
    # Beyond this, the class of the exception depends on the version of Python.
    check(range(-(2**31), 2**31), Reason("chr() of an int of more than 32 bits"))
    check(range(0x110000), raising(ValueError, "chr() of an int that is no code point"))
    return b.call(strings.character, point)


@expands(operator.getitem, p.text, p.index, example=f"{HELD} s[1], 'abc'[n], (s + 'é')[n]")
def _character(b: Builder, text: Value, index: Value) -> Value:
    return b.call(operator.getitem, _iterable(b, text), index)


@expands(operator.getitem, any_text, p.a_slice, example=f"{BUILT} s[1:n], s[::n], 'abcd'[:0:-1]")
def _slice(b: Builder, text: Value, cut: Value) -> Value:
    if text.type == LABEL:
        b.call(operator.getitem, b.pack(tuple, []), cut)
        return text
    constants: list[Any] = [getattr(type_, "value", ...) for type_ in (text.type, *cut.type.inner)]
    whole, *ends = constants
    if whole is not ... and all(end is None or type(end) is int for end in ends) and ends[2] != 0:
        return known(whole[slice(*ends)])
    return b.recast(TEXT, b.call(operator.getitem, _characters(b, text), cut))


@instruction
def end_to_end(code: Code, *pieces: Operand, may_extend: bool = False) -> tuple[Word, Word]:
    """With ``may_extend``, a first piece that ends at the arena's top stays where it is."""
    spellings = [backend.convert(code, piece, code.result) for piece in pieces]
    starts: list[Word] = [0]
    for _, count in spellings:
        starts.append(code.op("add", starts[-1], count))
    kept: Word = 0
    if may_extend:
        first, count = spellings[0]
        kept = code.select(code.compare("eq", code.offset(first, count), code.get("top")), count, 0)
        spellings[0] = first, code.op("sub", count, kept)
    back = code.op("mul", kept, -1)
    address = code.offset(code.allocate(code.op("add", starts[-1], back)), back)
    for piece, (source, count), start in zip(pieces, spellings, starts, strict=False):
        target, text = code.offset(address, start), getattr(piece.type, "value", None)
        if text is not None and text.isascii() and len(text) <= LANES:
            code.store_item(target, 0, text.encode())
        else:
            code.copy(target, source, count)
    return address, starts[-1]


@expands(strings.joined, ...)
@expands(operator.add, any_text, any_text, example=f"{BUILT} s[:n] + 'é' + s[1] + '-' + s[n:]")
def joined(b: Builder, *texts: Value) -> Value:
    """The strings, end to end. One that was itself just joined is copied from its own pieces."""
    pieces: list[Value] = []
    for text in texts:
        for piece in text.parts if 0 < len(text.parts) < _MOST_PIECES else [text]:
            if pieces and p.constant(piece.type) and p.constant(pieces[-1].type):
                pieces[-1] = known(constant(pieces[-1]) + constant(piece))
            elif piece.type != Known(""):
                pieces.append(piece)
    if any(piece.type == LABEL for piece in pieces):
        return Value(LABEL)
    if len(pieces) <= 1:
        return pieces[0] if pieces else known("")
    result = b.apply(end_to_end, TEXT, *pieces)
    result.parts = pieces
    return result


def constant(value: Value) -> Any:
    """What a known value is."""
    assert isinstance(value.type, Known)
    return value.type.value


@expands(operator.iadd, _spelt_out, p.text, example="s = c = str(n) + 'a'; s += s; return s, c")
def _extend(b: Builder, text: Value, more: Value) -> Value:
    return b.apply(end_to_end, TEXT, text, more, may_extend=True)


@expands(operator.mul, any_text, p.plain_integer, example=f"{HELD} s * n, n * 'ab'")
def _repeat(b: Builder, text: Value, times: Value) -> Value:
    if text.type == LABEL:
        return text
    return b.call(strings.repeat, spelt(b, text), b.call(int, times))


@expands(operator.mul, p.plain_integer, any_text)
def _repeated(b: Builder, times: Value, text: Value) -> Value:
    return _repeat(b, text, times)


@expands(
    operator.contains, p.text, p.text, example=f"{BUILT} s[1] in 'Abc', s[:2] in 'ab', 'b,' in s"
)
def _contains(b: Builder, text: Value, piece: Value) -> Value:
    if isinstance(text.type, Known) and p.string(piece.type):
        return b.read_of(piece, "within", text.type.value)
    return b.call(strings.contains, spelt(b, text), spelt(b, piece))


def _compare(test: Callable[[Any, Any], Any], b: Builder, x: Value, y: Value) -> Value:
    def by_characters() -> Value:
        return b.call(strings.compare, known(test), spelt(b, x), spelt(b, y))

    is_equality = test in (operator.eq, operator.ne)
    if p.string(x.type) and p.string(y.type):
        held = [b.recast(INT, b.general(each)) for each in (x, y)]
        if is_equality:
            return b.call(test, *held)
        are_ascii = b.call(operator.lt, b.call(operator.or_, *held), known(CHARACTERS))
        return b.choose(are_ascii, lambda: b.call(test, *held), by_characters)
    if not is_equality:
        return by_characters()
    is_equal = b.call(sequences.equal, numbers(b, x), numbers(b, y))
    return is_equal if test is operator.eq else b.call(operator.not_, is_equal)


for _test, _name in COMPARISONS.items():
    _example = f"{BUILT} operator.{_name}(s[1:3], 'ab'), operator.{_name}(s[0], 'b')"
    expands(_test, p.text, p.text, example=_example)(partial(_compare, _test))


@expands(
    str.join, any_text, None, example=f"{BUILT} '-'.join(('a', s, None)[:n]), ''.join(list(s))"
)
def _join(b: Builder, separator: Value, pieces: Value) -> Value:
    if p.sequence(pieces.type) and p.text(item := b.item_type(pieces.type)):
        if p.string(item) and separator.type == Known(""):
            return b.call(strings.join_held, b.call(runtime.view, b.call(tuple, pieces)))
        return b.call(strings.join_strings, separator, b.call(runtime.view, pieces))
    return b.call(strings.join, separator, pieces)


def as_index(b: Builder, value: Value) -> Value:
    """An argument that must be an integer."""
    return b.call(operator.index, value)


def _or_none(convert: Callable[[Builder, Value], Value], b: Builder, value: Value) -> Value:
    return b.split(value, lambda each: each if each.type == NONE else convert(b, each))


Converter = Callable[[Builder, Value], Value]
as_end, _maybe_text = partial(_or_none, as_index), partial(_or_none, spelt)
_KEYWORDS: dict[str, Converter] = {"sep": _maybe_text, "maxsplit": as_index, "keepends": as_index}


def add_method(
    method: Any, owner: p.Pattern, body: object, converters: Sequence[Converter], example: str
) -> None:
    """Add an entry for a function of the runtime, which gets each argument in just one form.

    With no ``body``, CPython's own method gets them.
    """
    callee, first = (body, []) if body else (cpython.call, [known(method)])

    @expands(method, owner, ..., example=example)
    def lower(b: Builder, text: Value, /, *arguments: Value, **keywords: Value) -> Value:
        if text.type == LABEL or not keywords.keys() <= _KEYWORDS.keys():
            raise Refusal(f"{method.__name__}() of {describe(text.type)}, with these arguments")
        given = [convert(b, each) for convert, each in zip(converters, arguments, strict=False)]
        named = {name: _KEYWORDS[name](b, value) for name, value in keywords.items()}
        return b.call(
            callee, *first, spelt(b, text, text), *given, *arguments[len(given) :], **named
        )


def has_affix(is_suffix: bool, b: Builder, text: Value, affix: Value, /, *ends: Value) -> Value:
    """``endswith``, or else ``startswith``."""

    def of_option(affix: Value) -> Value:
        pieces = affix if p.a_tuple(affix.type) else b.pack(tuple, [affix])
        return b.call(strings.has_affix, whole, pieces, known(is_suffix), *places)

    whole, places = spelt(b, text, text), [as_end(b, end) for end in ends]
    return b.split(affix, of_option)


def _looked_up(name: str, b: Builder, text: Value) -> Value:
    return b.read_of(text, "method", name)


def _titled(method: object, b: Builder, text: Value) -> Value:
    for name in "title", "lower":  # So that the characters of the result are held.
        b.environment.column(str, "method", name)
    return b.call(cpython.spelt_by, known(method), text)


def _spelling_out(body: object, method: object, b: Builder, text: Value) -> Value:
    return b.call(body, known(method), text)


_CASES: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(("lower", "upper", "swapcase"), partial(_spelling_out, strings.recased)),
    "capitalize": _titled,
    "title": _titled,
    "strip": lambda _, b, text: b.call(strings.strip, text),
}
_TESTS: dict[str, Callable[..., Value]] = {
    **{name: partial(_spelling_out, strings.all_are) for name in dir(str) if name.startswith("is")},
    **dict.fromkeys(("islower", "isupper"), partial(_spelling_out, strings.has_one_case)),
    **dict.fromkeys(("istitle", "isidentifier"), partial(_spelling_out, cpython.call)),
}
for _group in _CASES, _TESTS:
    _calls = ", ".join(f"s.{name}(), s[1].{name}(), s[:2].{name}()" for name in _group)
    for _name, _lower in _group.items():
        _method = getattr(str, _name)
        expands(_method, p.string)(partial(_looked_up, _name))
        expands(_method, _spelt_out, example=f"{BUILT} {_calls}")(partial(_lower, _method))
for _name in _CASES:
    expands(getattr(str, _name), _label)(lambda _, label: label)


def spelt_number(b: Builder, text: Value, speller: Callable[[int], str]) -> Value | None:
    """The int of which this function of the runtime has just made the text, if it has."""
    for each in b.block.operations:
        if each.result is text and isinstance(each, Call) and each.function.is_library:
            return each.operands[0] if each.function.name == speller.__name__ else None
    return None


@expands(
    str.count,
    _spelt_out,
    lambda type_: type_ == Known("1"),
    example="bin(n * 77).count('1'), str(n * 101).count('1')",
)
def _count_ones(b: Builder, text: Value, one: Value) -> Value:
    """``bin(n).count("1")`` is how most programs count bits, and needs no string."""
    if (number := spelt_number(b, text, formatting.bin_of)) is not None:
        return b.call(int.bit_count, number)
    return b.call(strings.count, text, spelt(b, one))


SEARCHES = "find", "rfind", "index", "rindex", "count"
_METHODS: list[tuple[Sequence[str], Sequence[Converter], Sequence[str]]] = [
    (SEARCHES, (spelt, as_end, as_end), ["'b'", "'', n", "'a', None, n * 9 + 7"]),
    (["replace"], (spelt, spelt, as_index), ["'ab', 'é'", "'', '-', n"]),
    (["removeprefix", "removesuffix", "partition", "rpartition"], (spelt,), ["' '", "'ab'"]),
    (["split", "rsplit"], (_maybe_text, as_index), ["','", "maxsplit=n"]),
    (["splitlines"], (as_index,), [""]),
    (["strip", "lstrip", "rstrip"], (_maybe_text,), ["None", "'a ,'"]),
    (["ljust", "rjust", "center"], (as_index, spelt), ["7", "n + 8, '*'"]),
    (["zfill"], (as_index,), ["7"]),
]
for _names, _converters, _arguments in _METHODS:
    _calls = ", ".join(f"s.{name}({each})" for name in _names for each in _arguments)
    for _name in _names:
        _body = getattr(strings, _name, None)
        add_method(getattr(str, _name), any_text, _body, _converters, f"{BUILT} {_calls}")
for _method in str.startswith, str.endswith:
    _example = f"{BUILT} s.startswith((' ', 'ab')), s.endswith('b', 0, n), s.startswith('', n * 3)"
    expands(_method, p.text, None, ..., example=_example)(
        partial(has_affix, _method is str.endswith)
    )


@expands(
    str.translate, p.text, p.a_dict, example=f"{BUILT} s.translate({{97: 'xy', 98: 65, 32: None}})"
)
def _translate(b: Builder, text: Value, table: Value) -> Value:
    return b.call(strings.translate, spelt(b, text), table)
