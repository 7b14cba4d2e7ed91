"""Going through a sequence or a range by position, and unpacking."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Iterator

from statesearch._compiler import runtime
from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.ir import NONE, Form, Known, Record, Type, Value, options_of, raising
from statesearch._compiler.primitives import Builder, instruction, known, sequences
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.runtime import iteration

_CURSOR = Form("cursor", object)
_SHORT_RANGE = 64


@contextlib.contextmanager
def _unchecked(b: Builder) -> Iterator[None]:
    outer, b.is_checked = b.is_checked, False
    try:
        yield
    finally:
        b.is_checked = outer


def _may_be_endless(items: Value) -> bool:
    """Whether a loop needs to poll at each item. Otherwise once will do, for memory bounds it."""
    return any(p.a_range(option) or p.local_list(option) for option in options_of(items.type))


@instruction
def _poll_unless_short(code: Code, a_range: Operand) -> None:
    """LLVM may find that a range is a constant where types do not say so."""
    start, stop = (code.op("ashr", end.word, 1) for end in a_range.parts()[:2])
    span = code.op("add", code.op("sub", stop, start), _SHORT_RANGE // 2)
    code.module.declare("i1 @llvm.is.constant.i64(i64)")
    is_constant = code.word(code.emit(f"call i1 @llvm.is.constant.i64(i64 {span})"))

    def poll() -> list[Word]:
        code.poll()
        return []

    code.cases(code.op("and", is_constant, code.compare("ule", span, _SHORT_RANGE)), [poll, list])


def open_cursor(b: Builder, items: Value, *, may_unroll: bool) -> Value:
    """A sequence or a range, and the position of its first item."""
    items = b.split(items, lambda each: sequences.in_memory(b, each))
    if b.is_checked and not p.fixed(items.type) and not p.local_list(items.type):
        b.call(runtime.poll)
    first = b.split(items, lambda each: b.part(each, 0) if p.a_range(each.type) else known(0))
    return b.pack(
        _CURSOR, [items, first if may_unroll and p.fixed(items.type) else b.general(first)]
    )


def unrolled_position(cursor: Type) -> int | None:
    """How far a loop over a short tuple has got, if its body is written out for each item."""
    if isinstance(cursor, Record) and p.fixed(cursor.parts[0]):
        return getattr(cursor.parts[1], "value", None)
    return None


def has_item(b: Builder, cursor: Value) -> Value:
    """Whether the cursor is before the end."""
    items, position = b.parts(cursor)

    def of_option(items: Value) -> Value:
        if not p.a_range(items.type):
            return b.call(operator.lt, position, b.call(len, items))
        _, stop, step = b.parts(items)
        return b.choose(
            b.call(operator.gt, step, known(0)),
            lambda: b.call(operator.lt, position, stop),
            lambda: b.call(operator.gt, position, stop),
        )

    return b.split(items, of_option)


def advance(b: Builder, cursor: Value) -> tuple[Value, Value]:
    """The item at the cursor, and the cursor after it."""
    items, position = b.parts(cursor)
    if b.is_checked and p.a_range(items.type):
        b.apply(_poll_unless_short, NONE, items)
    elif b.is_checked and _may_be_endless(items):
        b.call(runtime.poll)
    step = b.split(items, lambda each: b.part(each, 2) if p.a_range(each.type) else known(1))
    with _unchecked(b):
        item = b.split(
            items,
            lambda each: (
                position if p.a_range(each.type) else b.call(operator.getitem, each, position)
            ),
        )
    with _unchecked(b) if step.type in (Known(1), Known(-1)) else contextlib.nullcontext():
        return item, b.pack(_CURSOR, [items, b.call(operator.add, position, step)])


def unpack(b: Builder, value: Value, count: int, star: int | None) -> Value:
    """A tuple with a part for each of some targets, one of which may be starred."""

    def of_option(items: Value) -> Value:
        if not p.indexable(items.type):
            listed = b.call(list)
            b.call(iteration.first_few, items, known(count + 1), listed)
            items = listed
        return b.pack(tuple, sequences.unpack(b, items, count))

    if star is None:
        is_tuple = isinstance(value.type, Record) and value.type.cls is tuple
        if is_tuple and len(value.type.inner) == count:
            return value
        return b.split(b.call(runtime.iterable, value), of_option)
    items, after = b.call(tuple, value), count - star - 1
    is_enough = b.call(operator.ge, b.call(len, items), known(count - 1))
    b.check(is_enough, raising(ValueError, "unpacking too few values"))
    middle = b.call(slice, known(star), known(-after or None), known(None))
    parts = [b.call(operator.getitem, items, known(n)) for n in (*range(star), *range(-after, 0))]
    parts.insert(star, b.call(list, b.call(operator.getitem, items, middle)))
    return b.pack(tuple, parts)
