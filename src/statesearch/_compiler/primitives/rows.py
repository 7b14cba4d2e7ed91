"""Reading and writing rows, and changing values to the plain form that ``ir.rows`` gives them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from statesearch._compiler import memory, operations
from statesearch._compiler.backend import Code, Operand, Rows, Word
from statesearch._compiler.ir import (
    BOOL,
    BYTES,
    FALSE,
    LABEL,
    NEVER,
    NONE,
    STORED_TABLES,
    TEXT,
    Baggage,
    Buffer,
    Form,
    Known,
    Mutable,
    Object,
    Reason,
    Record,
    Seq,
    Site,
    Symbol,
    Type,
    Value,
    class_of,
    compared,
    is_array,
    is_mask,
    join_rows,
    shape_of,
    with_baggage,
)
from statesearch._compiler.memory import RowType
from statesearch._compiler.primitives import (
    arrays,
    copies,
    equality,
    floats,
    instances,
    masks,
    showing,
    tables,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, constant_of, instruction, known
from statesearch._compiler.primitives.sets import unchanging
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import intrinsics, rows, slots_for
from statesearch._state import FACTORIES, Shape

_words = p.machine(memory.Words)
_LOOKED_UP = RowType("looked up", is_read=False)
_LIKE_DICTS = Counter, defaultdict
_UNSET = Reason("an object in a state that lacks one of its attributes", "Set each in __init__.")


class _Kept(NamedTuple):
    """The fact that the values of a site are written as rows, to be read back later."""

    site: Site


def kept_sites(facts: Iterable[object]) -> set[Site]:
    """The sites of which that holds."""
    return {fact.site.root for fact in facts if isinstance(fact, _Kept)}


@instruction
def _read_row(code: Code, row: Operand, sizes: Operand, copies_lists: bool) -> Sequence[Word]:
    return Rows(code, sizes.word, copies_lists=copies_lists).read(code.result, row.word)


@instruction
def _write_row(
    code: Code, row: Operand, sizes: Operand, value: Operand, to: Site | Shape, is_compared: bool
) -> Word:
    shape = shape_of(to.item, is_compared) if isinstance(to, Site) else to
    return Rows(code, sizes.word).write(value, shape, row.word)


@expands(operations.read_row, p.constant, _words, _words)
def _read(b: Builder, kind: Value, row: Value, sizes: Value) -> Value:
    type_ = b.observe(b.row_site(constant_of(kind)), "item")
    if constant_of(kind).is_compared and any(p.real(t) or p.numpy_float(t) for t in type_.walk()):
        b.declare(floats.LOSES_SIGNS)
    return _as_live(
        b, b.apply(_read_row, type_, row, sizes, copies_lists=copies.needs_identities(b))
    )


@expands(operations.write_row, p.constant, _words, _words, None)
def _write(b: Builder, given: Value, row: Value, sizes: Value, value: Value) -> Value:
    b.observe_inside(value.type)
    target = constant_of(given)
    kind = _LOOKED_UP if isinstance(target, Shape) else target
    if kind.drops_baggage and b.baggage:
        value = b.split(value, partial(_without_baggage, b))
    if LABEL in value.type.walk():
        b.declare(showing.USES_A_LABEL)
    is_key = known(not kind.is_read and _has_own_equality(value.type))
    if is_key.type == FALSE and not b.masked:
        join_rows(kind, value.type, value.type)  # It refuses what has no stored form.
    if not kind.is_compared:
        copies.check_row(b, value)
    for inner in value.type.walk() if kind.is_read else ():
        if isinstance(inner, Mutable):
            b.declare(_Kept(inner.site))
    stored = _as_stored(b, value, is_key, known(bool(b.masked) and kind is target))
    if not isinstance(target, Shape):
        target = b.row_site(kind)
        if not b.masked:  # Masks come only once the types of rows are final.
            target.item = join_rows(kind, target.item, stored.type)
        if TEXT in target.item.walk():
            b.environment.spellings()  # So that each character of the samples has a number.
    return b.apply(_write_row, BOOL, row, sizes, stored, to=target, is_compared=kind.is_compared)


def _without_baggage(b: Builder, state: Value) -> Value:
    if isinstance(state.type, Object):
        state = b.pack(
            state.type.cls, [b.present(x, _UNSET) for x in instances.fields_of(b, state)]
        )
    if not isinstance(light := with_baggage(state.type, b.baggage), Record):
        return state
    parts = zip(light.parts, b.parts(state), strict=True)
    return b.pack(light.cls, [Value(x) if isinstance(x, Baggage) else part for x, part in parts])


def _has_own_equality(type_: Type) -> bool:
    return any(map(equality.is_compared, type_.walk()))


def _is_plain(type_: Type, is_key: bool = False) -> bool:
    if is_key and any(equality.is_compared(t) or class_of(t) in _LIKE_DICTS for t in type_.walk()):
        return False
    return not any(
        isinstance(t, Object | Buffer)
        or is_array(t)
        or (class_of(t) in (*STORED_TABLES, defaultdict) and not isinstance(t, Known | Symbol))
        for t in type_.walk()
    )


def _as_class(b: Builder, cls: type, items: Value) -> Value:
    return b.recast(Seq(cls, items.type.inner[0]), items)


def _default_of(b: Builder, factory: Value) -> Value:
    """What stands for a ``defaultdict``'s factory in a row: an empty value of that class."""
    cls = getattr(factory.type, "value", object)
    if cls in (tuple, list, *STORED_TABLES):
        return b.recast(Seq(cls, NEVER), b.call(intrinsics.view, b.pack(tuple, [])))
    return known(cls()) if cls in FACTORIES else factory


def _factory_of(default: Value) -> Value:
    return default if default.type == NONE else known(class_of(default.type))


@expands(intrinsics.as_stored, None, p.constant, p.constant)
def _as_stored(b: Builder, value: Value, is_key: Value, has_masks: Value) -> Value:
    def stored(parts: Sequence[Value]) -> list[Value]:
        return [_as_stored(b, part, is_key, has_masks) for part in parts]

    def of_option(value: Value) -> Value:
        type_, cls = value.type, class_of(value.type)
        if _is_plain(type_, constant_of(is_key)):
            return value
        if constant_of(is_key) and equality.is_compared(type_):
            parts = stored(b.parts(tables.compared_parts(b, value, "row")))
            return b.recast(compared(cls, tuple(part.type for part in parts)), *parts)
        if constant_of(is_key) and cls in _LIKE_DICTS:
            items = rows.counted if cls is Counter else dict.items
            value = b.call(items, tables.as_table(b, value))
            value = b.call(rows.stored_items, value, is_key, has_masks)
            return _as_class(b, Counter if cls is Counter else dict, value)
        if cls is defaultdict:
            *columns, factory, slots = b.parts(value)
            default = b.split(factory, partial(_default_of, b))
            return b.pack(cls, [default, *stored([b.pack(dict, [*columns, slots])])])
        if is_array(type_):
            return arrays.as_stored(b, value)
        if isinstance(type_, Buffer):
            return b.recast(BYTES, b.call(tuple, value)) if cls is bytes else value
        if isinstance(type_, Object):
            return b.pack(
                cls, stored([b.present(x, _UNSET) for x in instances.fields_of(b, value)])
            )
        if cls not in STORED_TABLES and isinstance(type_, Record):
            return b.pack(type_.cls, stored(b.parts(value)))
        if cls is frozenset and constant_of(has_masks) and (mask := masks.as_stored(b, value)):
            return mask
        if cls in STORED_TABLES:
            value = b.call(dict.items, value) if p.a_dict(type_) else masks.in_any_order(b, value)
        if p.a_dict(type_) or not _is_plain(value.type, constant_of(is_key)):
            inside = Value(FALSE) if p.a_set(type_) else has_masks
            value = b.call(rows.stored_items, value, is_key, inside)
        return _as_class(b, cls, value)

    b.observe_inside(value.type)
    return value if _is_plain(value.type, constant_of(is_key)) else b.split(value, of_option)


@expands(intrinsics.as_live, None)
def _as_live(b: Builder, value: Value) -> Value:
    def of_option(value: Value) -> Value:
        type_, cls = value.type, class_of(value.type)
        if _is_plain(type_):
            return value
        if is_array(type_):
            return arrays.as_live(b, value)
        if is_mask(type_):
            return masks.as_read(b, value)
        if cls is defaultdict:
            default, table = b.parts(value)
            *columns, slots = b.parts(_as_live(b, table))
            return b.pack(Form(cls.__name__, cls), [*columns, b.split(default, _factory_of), slots])
        if isinstance(type_, Record):
            return b.pack(cls, [_as_live(b, part) for part in b.parts(value)])
        items = _as_class(b, tuple, value)
        if issubclass(cls, dict):
            keys, values = b.parts(b.call(rows.live_columns, items))
            parts = [tables.frozen(b, part) for part in (keys, values, b.call(slots_for, keys))]
            return b.pack(dict if cls is dict else Form(cls.__name__, cls), parts)
        if not _is_plain(items.type):
            items = b.call(rows.live_items, items)
        if cls in STORED_TABLES:
            return unchanging(b, cls, items, b.call(slots_for, items))
        return _as_class(b, cls, items)

    return value if _is_plain(value.type) else b.split(value, of_option)
