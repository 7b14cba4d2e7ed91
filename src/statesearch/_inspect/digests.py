"""Text that is the same in every process for functions, and classes, that behave the same."""

from __future__ import annotations

import hashlib
import operator
import weakref
from types import CodeType, FunctionType
from typing import Any

from statesearch._inspect.records import (
    HEAP_TYPE,
    compared_fields,
    fields,
    is_generated,
    key_fields,
    lookup,
    parameters,
    uses_every_field,
)

_COMPARISONS = "__eq__", "__lt__", "__le__", "__gt__", "__ge__"
# Python adds these to a class when they are first asked for, or when an instance is copied.
_LAZY = {"__annotations__", "__annotations_cache__", "__annotate_func__", "__slotnames__"}

_code_digests: dict[int, tuple[str, object]] = {}
"""By ``id``, since code from different files can be equal."""


def qualified_name(thing: Any) -> str:
    """The module and the name of a class or a function."""
    return f"{getattr(thing, '__module__', '')}:{getattr(thing, '__qualname__', '')}"


def is_library(function: FunctionType) -> bool:
    """Whether this is one of our private functions. The shipped puzzles' count as a user's."""
    return str(function.__globals__.get("__name__")).startswith("statesearch._")


def code_digest(code: CodeType) -> str:
    """A digest of what the code does, and of where its lines are."""
    if (known := _code_digests.get(key := id(code))) is None:
        digest = hashlib.blake2b(repr(_plain(code)).encode(), digest_size=16).hexdigest()
        forget = _code_digests.pop
        known = _code_digests[key] = digest, weakref.ref(code, lambda _: forget(key, None))
    return known[0]


def _plain(constant: object) -> object:
    if isinstance(constant, CodeType):
        code = constant
        names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
        signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
        place = code.co_filename, code.co_qualname, code.co_firstlineno, code.co_linetable
        return code.co_code, code.co_exceptiontable, _plain(code.co_consts), names, signature, place
    if isinstance(constant, frozenset):
        return sorted(repr(_plain(member)) for member in constant)
    if isinstance(constant, tuple):
        return tuple(map(_plain, constant))
    return hex(constant) if type(constant) is int else repr(constant)


def class_digest(cls: type) -> str:
    """A class's bases, its fields and who defines each special method, but not the methods."""
    if not cls.__flags__ & HEAP_TYPE:
        return qualified_name(cls)
    facts: list[object] = [qualified_name(type(cls))]
    for base in cls.__mro__:
        facts.append(qualified_name(base))
        if base.__flags__ & HEAP_TYPE:
            facts += sorted(
                (name, type(value).__name__, _origin(value), is_generated(value))
                for name, value in vars(base).items()
                if name.startswith("__") and name not in _LAZY
            )
    if (names := fields(cls)) is not None:
        if code := getattr(lookup(cls, "__init__"), "__code__", None):
            facts.append(code.co_varnames[: code.co_argcount])
        facts += names, parameters(cls), key_fields(cls)
        facts += [(uses_every_field(cls, x), compared_fields(cls, x)) for x in _COMPARISONS]
    return hashlib.blake2b(repr(facts).encode(), digest_size=16).hexdigest()


def _origin(value: object) -> str:
    """A function's own name can change: attrs shares one among classes, and renames it for each."""
    return value.__code__.co_qualname if isinstance(value, FunctionType) else qualified_name(value)


class _Version:
    """Equal to another that was made of the very same objects. It keeps them alive."""

    __slots__ = ("_held",)

    def __init__(self, held: tuple[object, ...]) -> None:
        self._held = held

    def __eq__(self, other: object) -> bool:
        held = self._held
        is_alike = isinstance(other, _Version) and len(held) == len(other._held)
        return is_alike and all(map(operator.is_, held, other._held))  # type: ignore[attr-defined]


def class_version(cls: type) -> object:
    """While this stays equal for a class and each of its bases, so does its digest."""
    if not cls.__flags__ & HEAP_TYPE:
        return None
    return _Version((type(cls), *cls.__bases__, *vars(cls), *vars(cls).values()))
