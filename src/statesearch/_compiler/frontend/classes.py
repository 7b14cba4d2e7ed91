"""Telling exact built-ins, which the table of primitives serves, from everything else."""

from __future__ import annotations

import array
import collections
import enum
from fractions import Fraction
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    MappingProxyType,
    MethodDescriptorType,
    MethodType,
    NoneType,
    WrapperDescriptorType,
)
from typing import Any

from statesearch._compiler.ir import (
    Form,
    Known,
    Object,
    Record,
    Refusal,
    Seq,
    Symbol,
    Type,
    Value,
    class_of,
    describe,
    is_constant,
)
from statesearch._compiler.primitives import Builder, dicts, known, objects
from statesearch._inspect import MISSING, builtin_base, lookup
from statesearch._state import AnyTuple

BOUND = Form("method", MethodType)
"""The form of a function and its first argument."""
SLOTS = WrapperDescriptorType, MethodDescriptorType, BuiltinFunctionType
"""The classes of the methods that are written in C."""
BASES = int, float, str, tuple, list, dict, collections.OrderedDict, MappingProxyType
"""The classes whose methods can be run on the contents of a subclass's instance."""

_NATIVE = {
    *(int, bool, float, str, NoneType, tuple, AnyTuple, list, dict, set, frozenset, range, slice),
    *(bytes, complex, collections.deque, array.array, dicts.KEYS, dicts.VALUES, dicts.ITEMS),
    Fraction,
}


def is_native(type_: Type) -> bool:
    """Whether values of this type, which is no union, have only their built-in meaning."""
    match type_:
        case Known(value=value):
            if isinstance(value, type):
                return objects.is_plain_metaclass(type(value))
            return (
                type(value) in _NATIVE or is_constant(value) or type(value).__module__ == "typing"
            )
        case Record(cls) | Seq(cls):
            return cls in _NATIVE or isinstance(cls, Form)
        case Symbol(cls):
            return cls is str
        case Object():
            return False
    return True


def class_attribute(b: Builder, cls: type, name: str) -> Value:
    """What a class or one of its bases holds under a name. It may be absent."""
    found = lookup(cls, name)
    is_in_digest = name.startswith("__") and (found is MISSING or isinstance(found, SLOTS))
    if is_in_digest:
        return known(found)
    return b.read(b.environment.constant("class attribute", cls, name))


def bind(b: Builder, found: Value, instance: Value | None, cls: Value) -> Value:
    """What Python makes of something that it found in a class, by the descriptor protocol."""
    kind = class_of(found.type)
    if not isinstance(kind, type) or (getter := lookup(kind, "__get__")) is MISSING:
        return found
    if not isinstance(getter, WrapperDescriptorType):
        return b.call(class_attribute(b, kind, "__get__"), found, instance or known(None), cls)
    if issubclass(kind, staticmethod | classmethod):
        function = b.read_of(found, "attribute", "__func__")
        return function if issubclass(kind, staticmethod) else b.pack(BOUND, [function, cls])
    if kind is ClassMethodDescriptorType:
        return b.pack(BOUND, [found, cls])
    if instance is None or kind is MethodType:
        return found
    if issubclass(kind, property):
        return b.call(b.read_of(found, "attribute", "fget"), instance)
    if isinstance(found.type, Known) and callable(found.type.value):
        return b.pack(BOUND, [found, instance])
    raise Refusal(f"this attribute of {describe(instance.type)}")


def call_special(b: Builder, owner: Value, name: str, *arguments: Value) -> Value:
    """Call a special method, which Python looks for in the class alone."""
    cls = class_of(owner.type)
    return b.call(bind(b, class_attribute(b, cls, name), owner, known(cls)), *arguments)


def slot_owner(cls: type, name: str) -> Any:
    """The built-in class whose method of this name ``cls`` has, if that is where it comes from."""
    method = lookup(cls, name)
    is_slot = isinstance(method, SLOTS) and method.__name__ == name
    return getattr(method, "__objclass__", None) if is_slot else None


def contents(b: Builder, value: Value) -> Value:
    """An instance of a subclass of a built-in, as an instance of just that."""
    type_ = value.type
    if is_native(type_):
        return value
    if builtin_base(class_of(type_)) is None:
        raise Refusal(f"{describe(type_)} here")
    if isinstance(type_, Record):
        return b.recast(Record(tuple, type_.parts), value)
    if isinstance(type_, Seq):
        return b.recast(Seq(tuple, type_.item), value)
    return b.read_of(value, "contents", is_constant=issubclass(class_of(type_), enum.Enum))
