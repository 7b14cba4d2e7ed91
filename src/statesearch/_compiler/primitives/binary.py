"""``bytes`` and ``bytearray``.

``bytes`` that are built have a word for each. A ``bytearray`` that is made holds a list.
"""

from __future__ import annotations

import copy
import operator
from functools import partial

from statesearch._compiler import runtime
from statesearch._compiler.ir import (
    BYTES,
    NONE,
    SIDE_EFFECTS,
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
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.strings import (
    NUMBERS,
    SEARCHES,
    add_method,
    as_end,
    as_index,
    end_to_end,
    has_affix,
    numbers,
)
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import binary, strings

_BYTEARRAY = Form("bytearray", bytearray)
_ENCODINGS = "ascii", "utf-8", "utf8", "latin-1", "latin1"
_DATA = "d = bytes((97, 98, n + 3, 97))[n % 2 :]; return"
_ARRAY = "a = c = bytearray(b'abc');"

_bytes, _any_bytes = p.of_class(bytes), p.of_class(bytes, bytearray)


def _array(type_: Type) -> bool:
    return isinstance(type_, Record) and type_.cls == _BYTEARRAY


_made = p.any_of(BYTES.__eq__, _array)


@expands(runtime.iterable, _made)
def _items(b: Builder, data: Value) -> Value:
    """What reads go to: a tuple, a ``bytearray``'s own list, or a buffer."""
    if p.buffer(data.type):
        return data
    return b.part(data, 0) if _array(data.type) else b.recast(NUMBERS, data)


def _as_bytes(b: Builder, items: Value) -> Value:
    return b.recast(BYTES, b.convert(items, NUMBERS))


@expands(bytes, _any_bytes)
@expands(binary.built, _any_bytes)
def _built(b: Builder, data: Value) -> Value:
    return data if data.type == BYTES else _as_bytes(b, b.call(tuple, _items(b, data)))


def _as_array(b: Builder, data: Value) -> Value:
    return b.pack(_BYTEARRAY, [b.call(list, numbers(b, data))])


def _like(b: Builder, model: Value, data: Value) -> Value:
    return data if class_of(model.type) is bytes else _as_array(b, data)


@expands(bytes, example="bytes(), bytes(n), bytes(range(n)), bytes(b'ab'), bytes('a', 'ascii')")
def _empty(b: Builder) -> Value:
    return _as_bytes(b, b.pack(tuple, []))


@expands(bytes, p.plain_integer)
def _zeros(b: Builder, count: Value) -> Value:
    return _as_bytes(b, b.call(binary.zeros, b.call(int, count)))


@expands(
    bytes, p.any_of(p.sequence, p.a_range, p.generator, p.iterator, p.table), example="bytes(t[:2])"
)
def _from_items(b: Builder, items: Value) -> Value:
    return _as_bytes(b, b.call(binary.checked, items))


def _check_ascii(b: Builder, data: Value, encoding: Value | None) -> Value:
    name = b.pinned(encoding).type if encoding else Known("ascii")
    if not isinstance(name, Known) or str(name.value).lower() not in _ENCODINGS:
        raise Refusal("this encoding", 'Write "ascii" or "utf-8".')
    b.call(binary.only_ascii, points := numbers(b, data))
    return points


@expands(bytes, p.text, p.string)
@expands(str.encode, p.text, ..., example="str(n).encode(), str(n).encode('utf-8').decode()")
def _encode(b: Builder, text: Value, /, encoding: Value | None = None) -> Value:
    return b.recast(BYTES, _check_ascii(b, text, encoding))


@expands(str, _any_bytes, p.string)
def _decode(b: Builder, data: Value, /, encoding: Value | None = None) -> Value:
    return b.recast(TEXT, _check_ascii(b, data, encoding))


@expands(bytearray, ..., example=f"{_ARRAY} a[n] = 7; a[:1] = b'xy'; return bytes(c), bytes(a[n:])")
def _new_array(b: Builder, /, *arguments: Value) -> Value:
    return _as_array(b, b.call(bytes, *arguments))


for _function in len, bool, reversed:
    expands(_function, _made, example=f"{_DATA} len(d), bool(d), tuple(reversed(d)), d[n], d[::n]")(
        partial(lambda function, b, data: b.call(function, _items(b, data)), _function)
    )


@expands(operator.getitem, _made, p.index)
def _item(b: Builder, data: Value, index: Value) -> Value:
    return b.call(operator.getitem, _items(b, data), index)


def _has_step(type_: Type) -> bool:
    return p.a_slice(type_) and type_.inner[2] not in (NONE, Known(1))


@expands(operator.getitem, _made, p.a_slice)
@expands(operator.getitem, _any_bytes, _has_step)
def _slice(b: Builder, data: Value, cut: Value) -> Value:
    if _array(data.type):
        return b.pack(_BYTEARRAY, [b.call(operator.getitem, _items(b, data), cut)])
    return _like(b, data, _as_bytes(b, b.call(operator.getitem, numbers(b, data), cut)))


@expands(operator.add, _any_bytes, _any_bytes, example=f"{_DATA} b'x' + d + d, d * n, 2 * b'a'")
def _add(b: Builder, first: Value, second: Value) -> Value:
    return _like(b, first, b.apply(end_to_end, BYTES, _built(b, first), _built(b, second)))


@expands(operator.mul, _any_bytes, p.plain_integer)
def _repeat(b: Builder, data: Value, times: Value) -> Value:
    return _like(b, data, b.call(strings.repeat, _built(b, data), b.call(int, times)))


@expands(operator.mul, p.plain_integer, _any_bytes)
def _repeated(b: Builder, times: Value, data: Value) -> Value:
    return _repeat(b, data, times)


def _piece(b: Builder, wanted: Value) -> Value:
    """What is looked for, which may be one byte's number."""

    def of_option(wanted: Value) -> Value:
        if not p.plain_integer(wanted.type):
            return b.call(binary.built, wanted)
        return _as_bytes(b, b.pack(tuple, [b.call(binary.byte, wanted)]))

    return b.split(wanted, of_option)


@expands(operator.contains, _any_bytes, p.index, example=f"{_DATA} n * 60 in b'xyz', b'ab' in d")
def _has_byte(b: Builder, data: Value, wanted: Value) -> Value:
    return b.call(runtime.iteration.contains, _items(b, data), b.call(binary.byte, wanted))


@expands(operator.contains, _any_bytes, _any_bytes)
def _contains(b: Builder, data: Value, piece: Value) -> Value:
    return b.call(strings.contains, _built(b, data), _built(b, piece))


def _hex(b: Builder, data: Value) -> Value:
    return b.call(binary.hexadecimal, _built(b, data))


def _replace(
    b: Builder, data: Value, old: Value, new: Value, most: Value | None = None, /
) -> Value:
    pieces = [b.call(binary.built, each) for each in (data, old, new)]
    return _like(b, data, b.call(strings.replace, *pieces, as_index(b, most or known(-1))))


def _join(b: Builder, separator: Value, pieces: Value) -> Value:
    return _like(b, separator, b.call(strings.join, _built(b, separator), pieces))


for _cls in bytes, bytearray:
    _own = p.of_class(_cls)
    _start = f"d = {_cls.__name__}((97, 98, n + 3, 97)); return"
    _example = f"{_start} " + ", ".join(f"d.{name}(97), d.{name}(b'a', n)" for name in SEARCHES)
    for _name in SEARCHES:
        _body = getattr(strings, _name)
        add_method(getattr(_cls, _name), _own, _body, (_piece, as_end, as_end), _example)
    _example = (
        f"{_start} d.hex(), d.decode(), d.startswith(b'b', n), d.endswith((b'a', d)), "
        "bytes(d.replace(b'a', d, n)), bytes(d.join((b'x', d)))"
    )
    expands(_cls.hex, _own, example=_example)(_hex)
    expands(_cls.decode, _own, ..., example=_example)(_decode)
    expands(_cls.replace, _own, ..., example=_example)(_replace)
    expands(_cls.join, _own, None, example=_example)(_join)
    expands(_cls.startswith, _own, None, ..., example=_example)(partial(has_affix, False))
    expands(_cls.endswith, _own, None, ..., example=_example)(partial(has_affix, True))


def _new_items(b: Builder, items: Value) -> Value:
    def of_option(items: Value) -> Value:
        if p.integer(items.type):
            raise Refusal(f"{describe(items.type)} in place of bytes")
        return numbers(b, b.call(bytes, items))

    return b.split(items, of_option)


_CHANGES = (
    f"{_ARRAY} a.append(n + 3); a.extend(t[:2]); a += b'z'; a.insert(n, 9); a.reverse(); "
    "del a[n]; a.remove(9); a *= 2; e = a.copy(); x = a.pop(); a.clear(); return x, bytes(c + e)"
)


@expands(operator.setitem, _array, p.index, None)
def _store(b: Builder, data: Value, index: Value, value: Value) -> Value:
    return b.call(operator.setitem, _items(b, data), index, b.call(binary.byte, value))


@expands(operator.setitem, _array, p.a_slice, None)
def _store_slice(b: Builder, data: Value, cut: Value, items: Value) -> Value:
    if _has_step(cut.type):
        raise Refusal("setting a slice of a bytearray with a step", "Loop over a range(...).")
    return b.call(operator.setitem, _items(b, data), cut, _new_items(b, items))


@expands(bytearray.append, _array, None, example=_CHANGES)
def _append(b: Builder, data: Value, value: Value) -> Value:
    return b.call(list.append, _items(b, data), b.call(binary.byte, value))


@expands(bytearray.insert, _array, p.index, None, example=_CHANGES)
def _insert(b: Builder, data: Value, index: Value, value: Value) -> Value:
    return b.call(list.insert, _items(b, data), index, b.call(binary.byte, value))


@expands(bytearray.remove, _array, None, example=_CHANGES)
def _remove(b: Builder, data: Value, value: Value) -> Value:
    return b.call(list.remove, _items(b, data), b.call(binary.byte, value))


@expands(bytearray.extend, _array, None, example=_CHANGES)
def _extend(b: Builder, data: Value, items: Value) -> Value:
    return b.call(list.extend, _items(b, data), _new_items(b, items))


@expands(operator.iadd, _array, _any_bytes)
def _add_in_place(b: Builder, data: Value, more: Value) -> Value:
    _extend(b, data, more)
    return data


@expands(operator.imul, _array, p.plain_integer)
def _repeat_in_place(b: Builder, data: Value, times: Value) -> Value:
    b.call(operator.imul, _items(b, data), times)
    return data


@expands(operator.iadd, p.of_class(bytearray), None)
@expands(operator.imul, p.of_class(bytearray), None)
def _change_shared(*_: object) -> Value:
    raise Refusal(*SIDE_EFFECTS)


@expands(bytearray.copy, p.of_class(bytearray), example=_CHANGES)
@expands(copy.copy, p.of_class(bytearray))
def _copy(b: Builder, data: Value) -> Value:
    return _as_array(b, data)


def _on_list(function: object, b: Builder, data: Value, /, *arguments: Value) -> Value:
    return b.call(function, _items(b, data), *arguments)


expands(operator.delitem, _array, None)(partial(_on_list, operator.delitem))
for _name in "pop", "reverse", "clear":
    expands(getattr(bytearray, _name), _array, ..., example=_CHANGES)(
        partial(_on_list, getattr(list, _name))
    )
