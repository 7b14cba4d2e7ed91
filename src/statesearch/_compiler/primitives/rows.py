"""Reading and writing rows, and changing values to the plain form that ``ir.rows`` gives them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from statesearch._compiler import memory
from statesearch._compiler.backend import Code, Operand, Rows, Word
from statesearch._compiler.ir import (
    BOOL,
    BYTES,
    TABLES,
    TEXT,
    Buffer,
    Known,
    Object,
    Reason,
    Record,
    Seq,
    Site,
    Type,
    Value,
    class_of,
    join_rows,
    shape_of,
)
from statesearch._compiler.memory import RowType
from statesearch._compiler.primitives import copies, instances, tables
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction
from statesearch._compiler.primitives.sets import unchanging
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import intrinsics, rows, sets, slots_for
from statesearch._state import Shape

_words = p.machine(memory.Words)
_LOOKED_UP = RowType("looked up", is_read=False)
_UNSET = Reason("an object in a state that lacks one of its attributes", "Set each in __init__.")


@instruction
def _read_row(code: Code, row: Operand, sizes: Operand) -> Sequence[Word]:
    return Rows(code, sizes.word).read(code.result, row.word)


@instruction
def _write_row(code: Code, row: Operand, sizes: Operand, value: Operand, to: Site | Shape) -> Word:
    shape = shape_of(to.item) if isinstance(to, Site) else to
    return Rows(code, sizes.word).write(value, shape, row.word)


def _constant(value: Value) -> Any:
    assert isinstance(value.type, Known)
    return value.type.value


@expands(memory.read_row, p.constant, _words, _words)
def _read(b: Builder, kind: Value, row: Value, sizes: Value) -> Value:
    type_ = b.observe(b.row_site(_constant(kind)), "item")
    return _as_live(b, b.apply(_read_row, type_, row, sizes))


@expands(memory.write_row, p.constant, _words, _words, None)
def _write(b: Builder, kind: Value, row: Value, sizes: Value, value: Value) -> Value:
    b.observe_inside(value.type)
    if isinstance(target := _constant(kind), Shape):
        join_rows(_LOOKED_UP, value.type, value.type)
    else:
        target = b.row_site(target)
        target.item = join_rows(_constant(kind), target.item, value.type)
        if not _constant(kind).is_compared:
            copies.check_row(b, value)
        if TEXT in target.item.walk():
            b.environment.spellings()  # So that each character of the samples has a number.
    return b.apply(_write_row, BOOL, row, sizes, _as_stored(b, value), to=target)


def _is_plain(type_: Type) -> bool:
    return not any(isinstance(t, Object | Buffer) or class_of(t) in TABLES for t in type_.walk())


def _as_class(b: Builder, cls: type, items: Value) -> Value:
    return b.recast(Seq(cls, items.type.inner[0]), items)


@expands(intrinsics.as_stored, None)
def _as_stored(b: Builder, value: Value) -> Value:
    def of_option(value: Value) -> Value:
        type_, cls = value.type, class_of(value.type)
        if _is_plain(type_):
            return value
        if isinstance(type_, Buffer):
            return b.recast(BYTES, b.call(tuple, value))
        if isinstance(type_, Object):
            parts = [b.present(part, _UNSET) for part in instances.fields_of(b, value)]
            return b.pack(cls, [_as_stored(b, part) for part in parts])
        if cls not in TABLES and isinstance(type_, Record):
            return b.pack(cls, [_as_stored(b, part) for part in b.parts(value)])
        if cls in TABLES:
            value = b.call(dict.items if cls is dict else sets.members, value)
        if cls is dict or not _is_plain(value.type):
            value = b.call(rows.stored_items, value)
        return _as_class(b, cls, value)

    b.observe_inside(value.type)
    return value if _is_plain(value.type) else b.split(value, of_option)


@expands(intrinsics.as_live, None)
def _as_live(b: Builder, value: Value) -> Value:
    def of_option(value: Value) -> Value:
        type_, cls = value.type, class_of(value.type)
        if _is_plain(type_):
            return value
        if isinstance(type_, Record):
            return b.pack(cls, [_as_live(b, part) for part in b.parts(value)])
        items = _as_class(b, tuple, value)
        if cls is dict:
            keys, values = b.parts(b.call(rows.live_columns, items))
            parts = keys, values, b.call(slots_for, keys)
            return b.pack(dict, [tables.frozen(b, part) for part in parts])
        if not _is_plain(items.type):
            items = b.call(rows.live_items, items)
        if cls in TABLES:
            return unchanging(b, cls, items, b.call(slots_for, items))
        return _as_class(b, cls, items)

    return value if _is_plain(value.type) else b.split(value, of_option)
