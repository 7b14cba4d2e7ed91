"""What one object or class holds, put in ways that do not depend on the version of Python.

``losses`` says what these leave out. Nothing here runs the user's code, unless an installed class
can be seen into in no other way.
"""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import functools
import gc
import hashlib
import io
import itertools
import numbers
import os
import re
import struct
import sys
import types
import typing
import warnings
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, MappingView, Set
from typing import Any

import attrs

from statesearch._inspect.reads import READS, builtin_base
from statesearch._inspect.records import HEAP_TYPE, MISSING, fields, is_generated, lookup
from statesearch._inspect.syntax import names_in
from statesearch._inspect.walk.origins import (
    LIBRARY,
    is_installed,
    is_mixin,
    is_stable,
    is_standard,
    package,
    peek,
    public_name,
)

_BYTES_AT_ONCE = 2**18
_MOST_CACHED = 2**14
_BOOKKEEPING = (
    *("__dict__", "__weakref__", "__orig_class__", "_attrs_cached_hash", "__networkx_cache__"),
    *functools.WRAPPER_ASSIGNMENTS,
    *("__annotations__", "__annotate__", "__type_params__"),
)
_LOCKS = "thread.lock", "thread.RLock"
_COMPARISONS = "__eq__", "__lt__", "__setattr__"


class Opaque(Exception):
    """The object cannot be seen into."""


def attributes(value: object) -> dict[str, Any]:
    """An object's own attributes, in their order, unless its :func:`contents` stand for them.

    The library's classes say what they stand for, in place of fields that a release may change.
    """
    cls: Any = type(value)
    if (is_stable(cls) and package(cls) != LIBRARY and not is_namespace(value)) or _has_state(cls):
        return {}
    hidden, slots, stand_ins = _layout(cls)
    found = {}
    for name, slot in slots:
        with contextlib.suppress(AttributeError):
            found[name] = slot.__get__(value)
    with contextlib.suppress(AttributeError):
        found |= object.__getattribute__(value, "__dict__")
    found = {name: held for name, held in found.items() if name not in hidden}
    for stand_in in stand_ins:
        found["board"] = [found.get("board"), stand_in(value)]
    return found


@functools.lru_cache(maxsize=256)
def _layout(cls: type) -> tuple[set[str], list[tuple[str, Any]], list[Callable[[Any], object]]]:
    """The attributes that do not count, the slots, and the library's stand-ins."""
    hidden, slots, stand_ins = set(_BOOKKEEPING), [], []
    for base in cls.__mro__:
        is_ours = package(base) == LIBRARY
        for name, held in vars(base).items():
            if type(held) is types.MemberDescriptorType and (is_ours or not is_stable(base)):
                slots.append((name, held))
            elif type(held) is functools.cached_property and (is_ours or is_installed(base)):
                hidden.add(name)
        if is_ours and "_identity" in vars(base):
            hidden |= _private_names(base)
            stand_ins.append(vars(base)["_identity"])
    return hidden, slots, stand_ins


@functools.lru_cache(maxsize=256)
def _has_state(cls: type) -> bool:
    """Whether an installed class says what to pickle, which leaves out its caches."""
    methods = (lookup(cls, name) for name in ("__getstate__", "__reduce__"))
    is_own = any(isinstance(x, types.FunctionType) and not is_stable(x) for x in methods)
    return is_own and is_installed(cls) and not is_stable(cls)


@functools.cache
def _private_names(cls: type) -> set[str]:
    """The attributes that one of the library's classes keeps for itself."""
    methods = (each for each in vars(cls).values() if isinstance(each, types.FunctionType))
    names = {name for method in methods for name in names_in(method) if name[:1] == "_"}
    return names.union(fields(cls) or ())


def is_special(name: str) -> bool:
    """Whether the name has two underscores at each end."""
    return name[:2] == "__" == name[-2:]


def is_namespace(value: object) -> bool:
    """Whether it is one of Python's bags of attributes."""
    return public_name(type(value)) in ("types.SimpleNamespace", "argparse.Namespace")


def contents(value: Any, tick: Callable[[], None]) -> Any:
    """What an object holds beside its attributes, as other values. It may raise ``Opaque``."""
    cls: Any = type(value)
    if _has_state(cls):
        return peek(value, "py_func") or _recipe(value)  # numba's has a random name.
    if _is_only_attributes(cls):
        return None
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.ndarray | numpy.generic):
        whole = numpy.asarray(value)
        if whole.dtype.names:  # What lies between the fields is arbitrary.
            return {name: value[name] for name in whole.dtype.names}
        items = whole.tolist() if whole.dtype.hasobject else _digest_of(whole, tick)
        return repr(whole.dtype), whole.shape, items, peek(value, "mask")
    if builtin_base(cls) is not None:
        held = READS["contents"](value, "")
        return (held, value.default_factory) if isinstance(value, defaultdict) else held
    if isinstance(value, set | frozenset):
        return set(value)
    with contextlib.suppress(TypeError, ValueError), memoryview(value) as view:
        if not callable(value):  # A foreign function's bytes are its address.
            whole = view if view.c_contiguous else view.tobytes()
            return view.format, view.shape, hashlib.sha256(whole).hexdigest()
    known = _of_known_class(value)
    return _recipe(value) if known is MISSING else known


@functools.lru_cache(maxsize=256)
def _is_only_attributes(cls: type) -> bool:
    """Whether it and its bases are written in Python, other than as part of Python."""
    return all(
        base.__flags__ & HEAP_TYPE
        and not isinstance(vars(base).get("__new__"), types.BuiltinFunctionType)
        and (not is_standard(base) or is_mixin(base))
        for base in cls.__mro__[:-1]
    ) and not (package(cls) == "numpy" or is_standard(cls))


def _of_known_class(value: Any) -> Any:
    match value:
        case types.MethodType():
            return value.__func__, value.__self__
        case types.BuiltinMethodType() | types.MethodWrapperType():
            return value.__name__, value.__self__
        case types.MethodDescriptorType() | types.WrapperDescriptorType():
            return value.__name__, value.__objclass__
        case property():
            return value.fget, value.fset
        case functools.cached_property():
            return value.func
        case functools.partial() | functools.partialmethod():
            return value.func, value.args, value.keywords
        case functools.singledispatchmethod():
            return value.dispatcher
        case staticmethod() | classmethod():
            return value.__func__
        case deque():
            return list(deque.__iter__(value)), value.maxlen
        case Mapping():
            return dict(value.items())
        case MappingView():
            return list(value)  # type: ignore[call-overload]
        case Set():
            return set(value)
        case os.PathLike():
            return os.fspath(value)
        case re.Pattern():
            return value.pattern, value.flags
        case struct.Struct():
            return value.format
        case weakref.ref():
            return value()
        case numbers.Rational():
            return value.numerator, value.denominator
        case numbers.Number():
            return str(value)
    cls = type(value)
    if cls is object or is_namespace(value) or public_name(cls) in _LOCKS:
        return None
    if package(cls) == "typing" or cls in (types.GenericAlias, types.UnionType):
        return getattr(value, "__name__", ""), typing.get_args(value)
    if cls is itertools.count or (package(cls) == "numpy" and hasattr(cls, "itemsize")):
        return repr(value)
    return value.__wrapped__ if is_cache(value) else MISSING


def is_cache(value: object) -> bool:
    """Whether ``functools.cache`` or ``lru_cache`` made it."""
    return type(value) is functools._lru_cache_wrapper


def cached_items(cache: Any) -> dict[Any, Any]:
    """What such a cache holds, which it shows only to the collector. It may raise ``Opaque``."""
    info, held = cache.cache_info(), gc.get_referents(cache)
    if info.currsize <= _MOST_CACHED:
        # A bounded cache lists a key, a result and a link's class for each entry, and then a dict.
        first = 1 + 3 * info.currsize * (info.maxsize is not None)
        if type(table := held[first]) is dict and len(table) == info.currsize:
            return table if first == 1 else dict(zip(held[1:first:3], held[2:first:3], strict=True))
    raise Opaque


def is_written_in_c(cls: type) -> bool:
    """Whether the class has methods of its own with no Python code."""
    kinds = types.MethodDescriptorType, types.WrapperDescriptorType
    return any(isinstance(x, kinds) and x.__objclass__ is cls for x in vars(cls).values())


def is_output(value: object) -> bool:
    """Whether it is there to be written to."""
    if any(base.__module__ == "logging" for base in type(value).__mro__):
        return True
    if value is sys.stdout or value is sys.stderr:
        return True
    return isinstance(value, io.IOBase) and not value.closed and not value.readable()


def _digest_of(array: Any, tick: Callable[[], None]) -> str:
    hasher = hashlib.sha256()
    flat = array.reshape(-1) if array.flags.c_contiguous else array.flat
    step = _BYTES_AT_ONCE // max(array.itemsize, 1) + 1
    for start in range(0, array.size, step):
        tick()
        hasher.update(flat[start : start + step].tobytes())
    return hasher.hexdigest()


def _recipe(value: Any) -> Any:
    """What ``copy`` would make the object from."""
    try:
        with warnings.catch_warnings(action="ignore"):
            recipe = value.__reduce_ex__(4)
            if isinstance(recipe, str):
                return recipe
            _, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
            return arguments, state, list(items or ()), list(pairs or ())
    except Exception:
        raise Opaque from None


def definition(cls: Any) -> Any:
    """What a class declares: an enum's members, or how a record fills and compares its fields."""
    if issubclass(cls, enum.Enum):
        return [
            (name, member._value_, {k: v for k, v in vars(member).items() if k[0] + k[-1] != "__"})
            for name, member in cls.__members__.items()
        ]
    if issubclass(cls, tuple):
        return fields(cls), getattr(cls, "_field_defaults", None)
    if fields(cls) is None:
        return None
    made = [is_generated(lookup(cls, name)) for name in _COMPARISONS], cls.__hash__ is None
    if attrs.has(cls):
        return made, [_attrs_field(field) for field in attrs.fields(cls)]
    declared = cls.__dataclass_fields__.values()  # Unlike fields(), it has each InitVar.
    return made, [
        (f.name, f.compare, f.init, f.kw_only is True, f.repr, dict(f.metadata), _defaults(f))
        for f in declared
        if "ClassVar" not in str(f.type)
    ]


def constructor_defaults(cls: type) -> list[object]:
    """Those of a record class. They can be patched, and then differ from what it declares."""
    maker = lookup(cls, "__new__" if issubclass(cls, tuple) else "__init__")
    maker = getattr(maker, "__func__", maker)
    if fields(cls) is None or not isinstance(maker, types.FunctionType):
        return []
    return [*(maker.__defaults__ or ()), *(maker.__kwdefaults__ or {}).items()]


def _attrs_field(f: Any) -> object:
    converter = getattr(f.converter, "converter", f.converter)
    compared = bool(f.eq), f.eq_key, bool(f.order), f.order_key
    filled = f.alias, f.init, f.kw_only, _defaults(f), converter, f.validator
    return f.name, filled, compared, bool(f.repr), dict(f.metadata)


def _defaults(f: Any) -> list[object]:
    is_made = type(f.default) is type(attrs.Factory(int))
    given = (
        f.default.factory if is_made else f.default,
        getattr(f, "default_factory", attrs.NOTHING),
    )
    kept = (x for x in given if x is not dataclasses.MISSING and x is not attrs.NOTHING)
    return [x for x in kept if type(x).__name__ != "_MISSING_TYPE"]  # Pickling copies that one.
