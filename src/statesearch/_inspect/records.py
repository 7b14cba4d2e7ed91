"""Record classes: named tuples, dataclasses and attrs classes, which are no more than fields."""

from __future__ import annotations

import abc
import dataclasses
import dis
import functools
import itertools
import weakref
from collections import Counter
from collections.abc import Sequence
from types import CodeType, FunctionType, MemberDescriptorType
from typing import Any

import attrs

MISSING: Any = object()
HEAP_TYPE = 1 << 9
"""The flag of a class that was not written in C."""
_CONTAINERS = str, bytes, set, frozenset, dict, Counter
_field_names: weakref.WeakKeyDictionary[type, tuple[str, ...]] = weakref.WeakKeyDictionary()


def lookup(cls: type, name: str) -> Any:
    """What ``cls`` or one of its bases defines as ``name``, or ``MISSING``."""
    for base in cls.__mro__:
        if name in (defined := vars(base)):
            return defined[name]
    return MISSING


def is_generated(method: object) -> bool:
    """Whether attrs or dataclasses wrote this method."""
    code = getattr(method, "__code__", None)
    return code is not None and (
        code.co_filename.startswith("<attrs generated")
        or code.co_qualname.startswith("__create_fn__.")
    )


def own_method(cls: type, name: str) -> FunctionType | None:
    """The method of that name, if somebody wrote it in Python."""
    method = lookup(cls, name)
    return method if isinstance(method, FunctionType) and not is_generated(method) else None


def fields(cls: type) -> tuple[str, ...] | None:
    """The names of the fields, or ``None`` if this is not a record class."""
    if issubclass(cls, tuple):
        return getattr(cls, "_fields", None)
    if cls not in _field_names and (attrs.has(cls) or dataclasses.is_dataclass(cls)):
        declared = attrs.fields(cls) if attrs.has(cls) else _dataclass_fields(cls)
        _field_names[cls] = tuple(field.name for field in declared)
    return _field_names.get(cls)


def is_plain_class(cls: object) -> bool:
    """Whether an instance is no more than its attributes."""
    return (
        isinstance(cls, type)
        and type(cls) in (type, abc.ABCMeta)
        and all(base.__flags__ & HEAP_TYPE for base in cls.__mro__[:-1])
        and lookup(cls, "__new__") is object.__new__
        and lookup(cls, "__del__") is MISSING
        and not getattr(cls, "__abstractmethods__", ())
    )


def attribute_names(cls: type) -> tuple[str, ...]:
    """A record's fields, or else the attributes that a class has slots for or its methods set."""
    if (names := fields(cls)) is not None:
        return names
    found, computed = set(), set()
    for base in cls.__mro__[:-1]:
        for name, held in vars(base).items():
            if type(held) is property:
                computed.add(name)
                held = held.fset
            if type(held) is MemberDescriptorType:
                found.add(name)
            elif type(held) is FunctionType:
                found.update(_attributes_set(held.__code__))
    return tuple(sorted(found - computed))


@functools.lru_cache(maxsize=1024)
def _attributes_set(code: CodeType) -> list[str]:
    """Those of a method's first parameter."""
    steps = (each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG")
    own = code.co_varnames[: min(code.co_argcount, 1)]
    return [
        step.argval
        for before, step in itertools.pairwise(steps)
        # From 3.13, one instruction may load two variables.
        if step.opname == "STORE_ATTR"
        and (before.argval[-1:] if type(before.argval) is tuple else (before.argval,)) == own
    ]


def uses_every_field(cls: type, name: str) -> bool:
    """Whether a comparison such as ``__eq__`` is the standard one, over all the fields."""
    if issubclass(cls, tuple | list):
        return own_method(cls, name) is None
    return (names := compared_fields(cls, name)) is not None and names == fields(cls)


def compared_fields(cls: type, name: str) -> tuple[str, ...] | None:
    """Those of a comparison that attrs or dataclasses wrote, if it takes them as they are."""
    owner = next(base for base in cls.__mro__ if name in vars(base))
    if not is_generated(vars(owner)[name]) or fields(owner) != fields(cls):
        return None
    if not attrs.has(cls):
        return tuple(field.name for field in _dataclass_fields(cls) if field.compare)
    has_keys = any(field.eq_key for field in attrs.fields(cls))
    return None if has_keys else tuple(field.name for field in attrs.fields(cls) if field.eq)


def key_fields(cls: type) -> tuple[str, ...] | None:
    """Those that decide ``==`` and ``hash``, for a record that leaves out some others."""
    if issubclass(cls, tuple) or fields(cls) is None or is_value(cls):
        return None
    names = compared_fields(cls, "__eq__")
    declared: Any = attrs.fields(cls) if attrs.has(cls) else _dataclass_fields(cls)
    hashes_more = any(field.hash and field.name not in (names or ()) for field in declared)
    owners = (next(x for x in cls.__mro__ if name in vars(x)) for name in ("__eq__", "__hash__"))
    is_usual = is_generated(lookup(cls, "__hash__")) and len(set(owners)) == 1
    return names if is_usual and not hashes_more else None


def _dataclass_fields(cls: Any) -> tuple[dataclasses.Field[Any], ...]:
    return dataclasses.fields(cls)


def is_value(cls: type) -> bool:
    """Whether an instance is wholly described by its fields, so that a copy will do."""
    return fields(cls) is not None and uses_every_field(cls, "__eq__")


def parts(record: Any) -> list[Any]:
    """The items of a container, or the values of an object's fields. A dict's items are pairs."""
    if isinstance(record, tuple):
        return list(tuple.__iter__(record))
    if isinstance(record, list):
        return record
    if (cls := type(record)) in _CONTAINERS:
        return list(record.items() if issubclass(cls, dict) else record)
    if cls is complex:
        return [record.real, record.imag]
    return [getattr(record, name, MISSING) for name in attribute_names(cls)]


def record_parts(state: object) -> list[Any]:
    """The :func:`parts` of a tuple or of a plain object. Anything else has none."""
    return parts(state) if isinstance(state, tuple) or is_plain_class(type(state)) else []


def rebuild(cls: type, values: Sequence[Any]) -> object:
    """An instance with these parts. No converter or validator sees them a second time."""
    if cls is list or cls in _CONTAINERS:
        if cls is Counter:
            return Counter(dict(values))
        return "".join(map(str, values)) if cls is str else cls(values)
    if cls is complex:
        return complex(*values)
    if issubclass(cls, tuple):
        return tuple.__new__(cls, values)
    record: object = object.__new__(cls)
    for name, value in zip(attribute_names(cls), values, strict=True):
        object.__setattr__(record, name, value)
    if attrs.has(cls) and "_attrs_cached_hash" in lookup(cls, "__init__").__code__.co_consts:
        object.__setattr__(record, "_attrs_cached_hash", None)
    return record


def parameters(cls: type) -> dict[str, str] | None:
    """The constructor's parameter for each field, or ``None`` if it does more than store them.

    Converters, a post-init method and the fields that have no parameter are left to the caller.
    """
    names = fields(cls)
    if names is None or own_method(type(cls), "__call__"):
        return None
    if issubclass(cls, tuple):
        maker = next(base for base in cls.__mro__ if "__new__" in vars(base))
        is_plain = "_fields" in vars(maker) and not own_method(cls, "__init__")
        return dict(zip(names, names, strict=True)) if is_plain else None
    maker = next(base for base in cls.__mro__ if "__init__" in vars(base))
    if not is_generated(vars(maker)["__init__"]) or fields(maker) != names:
        return None
    if cls.__new__ is not object.__new__ or hasattr(cls, "__attrs_pre_init__"):
        return None
    if attrs.has(cls):
        own = attrs.fields(cls)
        is_plain = all(field.validator is None for field in own)
        return {field.name: field.alias for field in own if field.init} if is_plain else None
    setter = lookup(cls, "__setattr__")
    is_plain = setter is object.__setattr__ or is_generated(setter)
    return {f.name: f.name for f in _dataclass_fields(cls) if f.init} if is_plain else None
