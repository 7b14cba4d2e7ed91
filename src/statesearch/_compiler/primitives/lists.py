"""Making and changing lists, and making tuples of any iterable."""

from __future__ import annotations

import copy
import operator

from statesearch._compiler import backend, runtime
from statesearch._compiler.backend import HEADER, Code, Operand, Word
from statesearch._compiler.ir import (
    NONE,
    SIDE_EFFECTS,
    List,
    Refusal,
    Seq,
    Value,
    class_of,
)
from statesearch._compiler.operations import LANES
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.sequences import (
    concatenate,
    place_in,
    slice_arguments,
    view,
)
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import iteration, sequences

_ITEMS, _COUNT, _ROOM = range(3)
_SPARE = 16
"""The room that a new list has beyond its items. Memory that is never touched costs nothing."""


@instruction
def _new_list(code: Code, items: Operand) -> Word:
    items, type_ = backend.view(code, items), code.result.inner[0]
    count = backend.length(items)
    room = code.op("add", count, _SPARE)
    header = code.allocate(room, type_.width, 3 + LANES)
    address = code.offset(header, 3)
    for field, word in enumerate((address, count, room)):
        code.store(header, field, word, HEADER)
    backend.copy_items(code, address, items, type_)
    return header


def _set_length(code: Code, target: Operand, count: Word) -> Word:
    """Gives the address of the items, which have moved if there was no room."""
    header, width = target.word, target.type.inner[0].width
    address, room = (code.load(header, field, HEADER) for field in (_ITEMS, _ROOM))

    def grow() -> list[Word]:
        larger = code.op("mul", count, 2)
        moved = code.allocate(larger, width, LANES)
        size = code.op("mul", room, 8 * width)
        code.module.declare("void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")
        places = f"ptr {code.pointer(moved)}, ptr {code.pointer(address)}"
        access = code.module.access(backend.ITEMS)
        code.lines.append(f"call void @llvm.memcpy.p0.p0.i64({places}, i64 {size}, i1 0){access}")
        code.store(header, _ITEMS, moved, HEADER)
        code.store(header, _ROOM, larger, HEADER)
        return [moved]

    [items] = code.rarely(code.compare("sgt", count, room), grow, [address])
    code.store(header, _COUNT, count, HEADER)
    return items


@instruction
def _extend(code: Code, target: Operand, items: Operand) -> None:
    items, type_ = backend.view(code, items), target.type.inner[0]
    before = code.load(target.word, _COUNT, HEADER)
    address = _set_length(code, target, code.op("add", before, backend.length(items)))
    backend.copy_items(
        code, code.offset(address, code.op("mul", before, type_.width)), items, type_
    )


@instruction
def _resize(code: Code, target: Operand, count: Operand) -> None:
    _set_length(code, target, count.word)


@instruction
def _set_item(code: Code, target: Operand, index: Operand, item: Operand, is_checked: bool) -> None:
    words = backend.convert(code, item, target.type.inner[0])
    address, count = backend.view(code, target).words
    code.store_item(address, place_in(code, index.word, count, is_checked), words)


@expands(runtime.changeable, p.a_list)
def changeable(_: Builder, items: Value) -> Value:
    """The list, unless it belongs to the data."""
    if not isinstance(items.type, List):
        raise Refusal(*SIDE_EFFECTS)
    return items


@expands(runtime.resize, p.local_list, p.integer)
def _resize_list(b: Builder, items: Value, count: Value) -> Value:
    return b.apply(_resize, NONE, items, count)


@expands(list, example="len([])")
def _empty(b: Builder) -> Value:
    return _list_of(b, b.pack(tuple, []))


@expands(list, p.sequence, example="a = list(t); a[0] = 9; return tuple(a), t")
@expands(list.copy, p.a_list, example="a = [n]; c = a.copy(); a[0] = 9; return tuple(c)")
@expands(copy.copy, p.a_list, example="tuple(copy.copy([n]))")
def _list_of(b: Builder, items: Value) -> Value:
    type_ = List(b.site())
    b.allow(type_, b.item_type(items.type))
    return b.apply(_new_list, type_, items)


@expands(copy.copy, p.any_of(p.generator, p.iterator))
def _copy_of_iterator(*_: object) -> Value:
    raise Refusal("a copy of an iterator", "Keep its items with tuple(...).")


@expands(list, None, example="tuple(list(range(n)))")
def _list_of_any(b: Builder, items: Value) -> Value:
    made = _empty(b)
    b.call(list.extend, made, items)
    return made


@expands(tuple, example="tuple()")
def _empty_tuple(b: Builder) -> Value:
    return b.pack(tuple, [])


@expands(tuple, None, example="tuple(x for x in t if x > n)")
@expands(runtime.spread, None, example="(*t[:n], n, *range(n))")
def _tuple_of(b: Builder, items: Value) -> Value:
    def of_option(items: Value) -> Value:
        if isinstance(items.type, Seq) and p.span(items.type):
            return b.recast(Seq(tuple, items.type.item), items)
        if p.sequence(items.type):
            return items if class_of(items.type) is tuple else concatenate(b, items)
        return view(b, _list_of_any(b, items))

    return b.split(b.call(runtime.iterable, items), of_option)


@expands(list.append, p.a_list, None, example="a = [n]; a.append(None); return tuple(a)")
def _append(b: Builder, target: Value, item: Value) -> Value:
    return _extend_list(b, target, b.pack(tuple, [b.shared(item)]))


@expands(list.extend, p.a_list, p.sequence, example="a = list(t); a.extend(a); return tuple(a)")
def _extend_list(b: Builder, target: Value, items: Value) -> Value:
    b.allow(changeable(b, target).type, b.item_type(items.type))
    return b.apply(_extend, NONE, target, items)


@expands(list.extend, p.a_list, p.buffer, example="a = [n]; a.extend(b'xyz'); return tuple(a)")
def _extend_by_buffer(b: Builder, target: Value, items: Value) -> Value:
    return b.call(sequences.extend_by_index, changeable(b, target), items)


@expands(list.extend, p.a_list, None, example="a = [1]; a.extend(range(n * 9)); return tuple(a)")
def _extend_any(b: Builder, target: Value, items: Value) -> Value:
    return b.call(iteration.append_all, changeable(b, target), items)


@expands(operator.iadd, p.a_list, None, example="a = c = [n]; a += t; return tuple(c)")
def _add_in_place(b: Builder, target: Value, items: Value) -> Value:
    if p.any_ndarray(items.type):
        raise Refusal("`+=` between a list and a NumPy array")
    b.call(list.extend, target, items)
    return target


@expands(operator.imul, p.a_list, p.plain_integer, example="a = c = [1]; a *= n; return tuple(c)")
def _repeat_in_place(b: Builder, target: Value, times: Value) -> Value:
    whole = b.pack(slice, [Value(NONE)] * 3)
    b.call(operator.setitem, target, whole, b.call(operator.mul, target, times))
    return target


@expands(operator.add, p.a_list, p.a_list, example="tuple([n] + list(t))")
def _add(b: Builder, first: Value, second: Value) -> Value:
    made = _list_of(b, first)
    _extend_list(b, made, second)
    return made


@expands(operator.setitem, p.a_list, p.index, None, example="a = [1, 2]; a[n] = 5; return tuple(a)")
def _store(b: Builder, target: Value, index: Value, item: Value) -> Value:
    item = b.shared(item)
    b.allow(changeable(b, target).type, item.type)
    return b.apply(_set_item, NONE, target, index, item, is_checked=b.is_checked)


@expands(
    operator.setitem,
    p.a_list,
    p.a_slice,
    None,
    example="a = list(t); a[1:n] = a; a[::-4] = 7, 8; return tuple(a)",
)
def _store_slice(b: Builder, target: Value, cut: Value, items: Value) -> Value:
    ends = slice_arguments(b, cut)
    return b.call(sequences.set_slice, changeable(b, target), *ends, b.call(tuple, items))


@expands(operator.delitem, p.a_list, p.a_slice, example="a = list(t); del a[3::n]; return tuple(a)")
def _delete_slice(b: Builder, target: Value, cut: Value) -> Value:
    return b.call(sequences.delete_slice, changeable(b, target), *slice_arguments(b, cut))


@expands(operator.delitem, p.a_list, p.index, example="a = [1, 2]; del a[n]; return tuple(a)")
@expands(list.pop, p.a_list, ..., example="a = list(t); return a.pop(), a.pop(n * 2), tuple(a)")
def _pop(b: Builder, target: Value, index: Value | None = None, /) -> Value:
    place = b.call(operator.index, index or known(-1))
    return b.call(sequences.pop, changeable(b, target), place)


@expands(list.insert, p.a_list, None, None, example="a = [1, 2]; a.insert(n, 9); return tuple(a)")
def _insert(b: Builder, target: Value, index: Value, item: Value) -> Value:
    place = b.call(operator.index, index)
    return b.call(sequences.insert, changeable(b, target), place, b.shared(item))


for _method, _body, _call in (
    (list.remove, sequences.remove, "remove(n)"),
    (list.reverse, sequences.reverse, "reverse()"),
    (list.clear, sequences.clear, "clear()"),
    (list.sort, sequences.sort, "sort(key=abs, reverse=n > 0)"),
):
    runs(_method, p.a_list, ..., body=_body, example=f"a = list(t); a.{_call}; return tuple(a)")
runs(
    sorted,
    ...,
    body=sequences.sorted_,
    example="tuple(sorted(t)), tuple(sorted(range(70), key=lambda x: x * n % 7, reverse=True))",
)
