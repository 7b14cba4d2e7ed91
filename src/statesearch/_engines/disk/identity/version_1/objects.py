"""What an object or a class holds, put in ways that do not depend on any package's version."""

from __future__ import annotations

import array
import contextlib
import dataclasses
import enum
import functools
import hashlib
import numbers
import os
import re
import sys
import warnings
from collections import OrderedDict, defaultdict, deque
from collections.abc import Mapping, Set, ValuesView
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

import attrs
import numpy as np

from statesearch._inspect import LIBRARY, fields, lookup, private_names

_BYTES_AT_ONCE = 2**18
_OWNERS_OF_KNOWN = sys.stdlib_module_names | {LIBRARY, "numpy"}
_KNOWN = (
    *(np.ndarray, Mapping, Set, ValuesView, os.PathLike, numbers.Number),
    *(functools.cached_property, functools.partial, staticmethod, classmethod),
)
"""Classes with attributes that add nothing to their :func:`contents`."""


def package(definition: Any) -> str:
    """A function's is that of its globals, since a decorator copies another's ``__module__``."""
    definition = getattr(definition, "__func__", definition)
    if isinstance(definition, FunctionType):
        name = definition.__globals__.get("__name__")
    else:
        is_module = isinstance(definition, ModuleType)
        name = getattr(definition, "__name__" if is_module else "__module__", "")
    return str(name).partition(".")[0]


def attributes(value: object) -> dict[str, Any]:
    """An object's own attributes, but for those that it works out when first asked.

    The library's classes say what they stand for, in place of fields that a release may change.
    """
    cls = type(value)
    if isinstance(value, _KNOWN) and package(cls) in _OWNERS_OF_KNOWN:
        return {}
    found = dict(getattr(value, "__dict__", ()))
    for base in cls.__mro__:
        for name, slot in vars(base).items():
            if isinstance(slot, MemberDescriptorType) and not name.startswith("__"):
                with contextlib.suppress(AttributeError):
                    found[name] = slot.__get__(value)
    if isinstance(value, tuple):
        found |= zip(fields(cls) or (), value, strict=False)
    hidden = {"_attrs_cached_hash", *(x for x in found if x[:2] == "__" and x != "__wrapped__")}
    for base in cls.__mro__:
        if package(base) == LIBRARY and "_identity" in vars(base):
            hidden |= private_names(base)
            found["board"] = [found.get("board"), vars(base)["_identity"](value)]
    return {
        name: found[name]
        for name in sorted(found.keys() - hidden)
        if not isinstance(lookup(cls, name), functools.cached_property)
    }


def contents(value: Any) -> Any:
    """What an object holds beside its attributes, as plain values or as other objects."""
    match value:
        case np.ndarray() | np.generic():
            items = value.tolist() if value.dtype.hasobject else _bytes_of(value)
            return value.dtype.str, value.shape, items
        case array.array() | bytearray() | memoryview():
            return _bytes_of(np.asarray(memoryview(value)))
        case defaultdict() if value.default_factory in (list, set, dict, tuple, int, bool, str):
            # Only looking at a missing key adds it.
            default: object = value.default_factory()
            kept = {k: v for k, v in value.items() if type(v) is not type(default) or v != default}
            return value.default_factory, kept
        case defaultdict():
            return value.default_factory, dict(value)
        case OrderedDict():
            return list(value.items())
        case Mapping():
            return dict(value.items())
        case Set():
            return dict.fromkeys(value)
        case tuple() | list() | deque() | ValuesView():
            return list(value)
        case os.PathLike():
            return os.fspath(value)
        case re.Pattern():
            return value.pattern, value.flags
        case numbers.Number() | str():
            return str(value)
        case property():
            return value.fget
        case functools.cached_property():
            return value.func
        case functools.partial():
            return value.func, value.args, value.keywords
        case staticmethod() | classmethod():
            return value.__func__
    is_plain = lookup(type(value), "__new__") is vars(object)["__new__"]
    return None if is_plain else _recipe(value)


def _bytes_of(values: Any) -> str:
    whole, hasher = np.asarray(values), hashlib.sha256()
    flat = whole.reshape(-1) if whole.flags.c_contiguous else whole.flat
    step = _BYTES_AT_ONCE // max(whole.itemsize, 1) + 1
    for start in range(0, whole.size, step):
        hasher.update(flat[start : start + step].tobytes())
    return hasher.hexdigest()


def _recipe(value: Any) -> Any:
    """What ``copy`` would make the object from. A lock or an open file has nothing to give."""
    try:
        with warnings.catch_warnings(action="ignore"):
            recipe = value.__reduce_ex__(4)
    except Exception:
        return None
    if isinstance(recipe, str):
        return recipe
    return recipe[1:2] if getattr(value, "__dict__", None) else recipe[1:3]


def definition(cls: Any) -> Any:
    """What a class declares: an enum's members, or how a record fills and compares its fields."""
    if issubclass(cls, enum.Enum):
        return [(name, member._value_) for name, member in cls.__members__.items()]
    if attrs.has(cls):
        return [
            (f.name, bool(f.eq), f.eq_key, getattr(f.converter, "converter", f.converter))
            + (
                (getattr(f.default, "factory", f.default),)
                if f.default is not attrs.NOTHING
                else ()
            )
            for f in attrs.fields(cls)
        ]
    if dataclasses.is_dataclass(cls):
        return [
            (
                f.name,
                f.compare,
                [x for x in (f.default, f.default_factory) if x is not dataclasses.MISSING],
            )
            for f in dataclasses.fields(cls)
        ]
    return getattr(cls, "_field_defaults", None) if issubclass(cls, tuple) else None
