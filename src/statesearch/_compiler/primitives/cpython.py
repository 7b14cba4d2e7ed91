"""Pure functions that machine code has CPython call. ``runtime.cpython`` explains how."""

from __future__ import annotations

import math
import operator
import re
import typing
from functools import partial, reduce
from typing import Any

from statesearch._compiler import callees, runtime
from statesearch._compiler.backend import Code, Word
from statesearch._compiler.ir import (
    INT,
    NONE,
    Form,
    Machine,
    Record,
    Refusal,
    Value,
    describe,
)
from statesearch._compiler.memory import Bytes
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, constant_of, known
from statesearch._compiler.primitives.strings import NUMBERS, spelt
from statesearch._compiler.primitives.table import emits, expands, runs
from statesearch._compiler.runtime import cpython, floats, marshalling

_NUMBER_OF = {function: number for number, function in enumerate(callees.RESULTS)}
_LARGEST_SCALAR = 17
_READERS = {
    bool: marshalling.read_bool,
    int: marshalling.read_int,
    float: marshalling.read_float,
    int | float: marshalling.read_number,
    complex: marshalling.read_complex,
    str: marshalling.read_text,
    bytes: marshalling.read_bytes,
}
_bytes = p.of_class(bytes)
_scalar = p.any_of(NONE.__eq__, p.plain_integer, p.real, p.of_class(complex))


class _Kind:
    """Stands for the class of a value with no parts, whose form holds the type of a result."""


def _kind(b: Builder, annotation: object) -> Value:
    return b.pack(Form("kind", _Kind, annotation), [])


def call(function: object, b: Builder, /, *arguments: Value, **keywords: Value) -> Value:
    """Call one of ``callees.RESULTS``."""
    for argument in arguments if function in callees.SIGNED else ():
        b.call(floats.check_sign, argument)
    pairs = b.pack(tuple, [b.pack(tuple, [known(name), x]) for name, x in keywords.items()])
    number = known(_NUMBER_OF[function])
    request = b.call(marshalling.call_as_words, number, b.pack(tuple, arguments), pairs)
    return _read(b, b.call(cpython.result_of, request), _kind(b, callees.RESULTS[function]))


@expands(cpython.call, p.constant, ...)
def _call(b: Builder, function: Value, /, *arguments: Value, **keywords: Value) -> Value:
    return call(constant_of(function), b, *arguments, **keywords)


@emits(cpython.linked_api, result=Machine(callees.Api))
def _linked_api(code: Code) -> Word:
    return code.emit(f"add i64 {code.module.external(callees.API_SYMBOL)}, 0")


@expands(marshalling.as_tuple, None, None)
def _as_tuple(b: Builder, words: Value, count: Value) -> Value:
    return b.recast(NUMBERS, words, b.general(count))


@expands(marshalling.start_of, NUMBERS.__eq__)
def _start_of(b: Builder, words: Value) -> Value:
    return b.part(b.recast(Record(tuple, (Machine(Bytes), INT)), words), 0)


expands(marshalling.room, _scalar)(lambda *_: known(_LARGEST_SCALAR))
runs(marshalling.room, p.any_of(p.text, _bytes), body=marshalling.room_for_text)
runs(marshalling.room, p.span, body=marshalling.room_for_items)


@expands(marshalling.room, p.fixed)
def _room_for_parts(b: Builder, parts: Value) -> Value:
    sizes = [b.call(marshalling.room, part) for part in b.parts(parts)]
    return reduce(partial(b.call, operator.add), sizes, known(_LARGEST_SCALAR))


@expands(marshalling.room, p.anything)
def _refuse(_: Builder, value: Value) -> Value:
    raise Refusal(
        f"{describe(value.type)} as an argument of a function that is written in C",
        "Pass a plain number, string or bytes.",
    )


runs(marshalling.write, None, NONE.__eq__, body=marshalling.write_none)
runs(marshalling.write, None, p.real, body=marshalling.write_float)
runs(marshalling.write, None, p.of_class(complex), body=marshalling.write_complex)
runs(marshalling.write, None, _bytes, body=marshalling.write_bytes)
runs(marshalling.write, None, p.span, body=marshalling.write_items)


@expands(marshalling.write, None, p.plain_integer)
def _write_int(b: Builder, place: Value, number: Value) -> Value:
    """No callee tells a bool from the equal int."""
    return b.call(marshalling.write_int, place, b.call(int, number))


@expands(marshalling.write, None, p.text)
def _write_text(b: Builder, place: Value, text: Value) -> Value:
    return b.call(marshalling.write_text, place, spelt(b, text))


@expands(marshalling.write, None, p.fixed)
def _write_parts(b: Builder, place: Value, parts: Value) -> Value:
    place = b.call(marshalling.start_tuple, place, known(len(parts.type.inner)))
    return reduce(partial(b.call, marshalling.write), b.parts(parts), place)


@expands(marshalling.read, None, None)
def _read(b: Builder, cursor: Value, kind: Value) -> Value:
    assert isinstance(kind.type, Record)
    if (annotation := kind.type.cls.detail) in _READERS:
        return b.call(_READERS[annotation], cursor)
    cls, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if cls is list or inner[-1] is ...:
        items = b.call(marshalling.read_list, cursor, _kind(b, inner[0]))
        return items if cls is list else b.call(runtime.view, items)
    b.call(marshalling.expect_length, cursor, known(len(inner)))
    return b.pack(tuple, [_read(b, cursor, _kind(b, part)) for part in inner])


def _example(function: Any) -> str:
    """One that passes what most of the functions of its class or module take."""
    name, owner = function.__name__, getattr(function, "__objclass__", None)
    if owner is not None:
        return f"{_INSTANCES[owner]}.{name}({_ARGUMENTS.get(name, '')})"
    module = function.__module__.lstrip("_")
    usual = {"math": "n / 3", "cmath": "n - 0.5j"}.get(module, "b'a1' * n")
    return f"{module}.{name}({_ARGUMENTS.get(name, usual)})"


_INSTANCES = {str: "'A\\tb c'[n:]", bytes: "b' A\\tb,1'[n:]", int: "n", float: "(n / 8)"}
_ARGUMENTS = {
    **dict.fromkeys(("center", "ljust", "rjust", "zfill"), "6"),
    **dict.fromkeys(("partition", "rpartition", "removeprefix", "removesuffix"), "b','"),
    **dict.fromkeys(("ldexp", "nextafter", "rect", "remainder"), "7.5, n"),
    "pack": "'<Bh?d', n + 3, -n, n > 0, n / 2",
    "to_bytes": "2, 'little', signed=n < -2",
    "translate": "None, delete=b'b'",
}
_OWNERS: dict[object, p.Pattern] = {str: p.text, bytes: _bytes, int: p.plain_integer, float: p.real}

for _function in callees.PUBLIC:
    _first = _OWNERS.get(getattr(_function, "__objclass__", None))
    expands(_function, _first, ..., example=_example(_function))(partial(call, _function))
for _function, _entry, _first, _text in (
    (float, float, p.text, "float('-1.5e3_0'[n:]), float(('7', 'inf', '.5')[n % 3])"),
    (re.escape, re.escape, p.text, "re.escape('a.b*c'[n:])"),
    (bytes.fromhex, vars(bytes)["fromhex"], p.text, "bytes.fromhex('0aff 10'[n:])"),
    (int.from_bytes, vars(int)["from_bytes"], _bytes, "int.from_bytes(b'abcdefg'[n:], 'little')"),
):
    expands(_entry, _first, ..., example=_text)(partial(call, _function))


def _of_items(function: object, b: Builder, numbers: Value) -> Value:
    return call(function, b, b.call(tuple, numbers))


for _function in callees.SUMMARIES:
    _name = f"{_function.__module__}.{_function.__name__}"
    _text = f"{_name}(x / 10 for x in t), {_name}([1e100, n, -1e100]), {_name}(t[n:])"
    expands(_function, None, example=_text)(partial(_of_items, _function))


def _of_ints(function: object, b: Builder, /, *numbers: Value) -> Value:
    return call(function, b, *(b.call(operator.index, number) for number in numbers))


_COUNTS = "math.comb(60, n + 30), math.perm(3, n), math.perm(n + 9), math.factorial(n * 5)"
for _function in math.comb, math.factorial, math.perm:
    expands(_function, p.index, example=_COUNTS)(partial(_of_ints, _function))
    expands(_function, p.index, p.index)(partial(_of_ints, _function))
