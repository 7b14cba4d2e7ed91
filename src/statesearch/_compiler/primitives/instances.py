"""Instances of plain classes that compiled code makes, and may change."""

from __future__ import annotations

from collections.abc import Sequence

from statesearch._compiler import backend
from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.ir import (
    NEVER,
    NONE,
    Known,
    Object,
    Reason,
    Record,
    Symbol,
    Value,
    class_of,
)
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._inspect import attribute_names, fields

_OTHER_ATTRIBUTES = Reason(
    "a copy of an object with attributes that its class does not set", "Set them in __init__."
)


def names_of(b: Builder, cls: type) -> tuple[str, ...]:
    """The attributes that an instance has room for."""
    if fields(cls) is None:  # Cached code must not outlive a change to them.
        b.read_of(known(cls), "layout", is_constant=True)
    return attribute_names(cls)


def is_changed(cls: type) -> tuple[str, type]:
    """The fact that the program sets a field of some record of this class."""
    return "changes", cls


def _offset(instance: Operand, index: int) -> int:
    return sum(part.width for part in instance.type.inner[0].inner[:index])


@instruction
def _new_object(code: Code, values: Operand) -> Word:
    words = backend.convert(code, values, code.result.inner[0])
    code.store_item(address := code.allocate(max(len(words), 1)), 0, words)
    return address


@instruction
def _get_attribute(code: Code, instance: Operand, index: int) -> list[Word]:
    return code.load_item(code.offset(instance.word, _offset(instance, index)), 0, code.result)


@instruction
def _set_attribute(code: Code, instance: Operand, value: Operand, index: int) -> None:
    words = backend.convert(code, value, instance.type.inner[0].inner[index])
    code.store_item(code.offset(instance.word, _offset(instance, index)), 0, words)


def new(b: Builder, cls: type, values: Sequence[Value]) -> Value:
    """An instance with a value, which may be absent, for each of :func:`names_of`."""
    held, type_ = b.pack(tuple, list(map(b.shared, values))), Object(b.site(), cls)
    b.allow(type_, held.type)
    return b.apply(_new_object, type_, held)


def get(b: Builder, instance: Value, index: int) -> Value:
    """One attribute, which may be absent."""
    return b.apply(_get_attribute, b.item_type(instance.type).inner[index], instance, index=index)


def put(b: Builder, instance: Value, index: int, value: Value) -> Value:
    """Set one."""
    value, count = b.shared(value), len(b.item_type(instance.type).inner)
    b.allow(
        instance.type,
        Record(tuple, tuple(value.type if n == index else NEVER for n in range(count))),
    )
    return b.apply(_set_attribute, NONE, instance, value, index=index)


def fields_of(b: Builder, instance: Value) -> list[Value]:
    """All the attributes of an instance, whether it was made, is a record, or is in the data."""
    if isinstance(instance.type, Record):
        return b.parts(instance)
    names = names_of(b, class_of(instance.type))
    if isinstance(instance.type, Known | Symbol):
        b.check(b.read_of(instance, "has only its layout"), _OTHER_ATTRIBUTES)
        return [b.read_of(instance, "stored", name) for name in names]
    return [get(b, instance, index) for index in range(len(names))]
