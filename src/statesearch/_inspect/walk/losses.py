"""What the descriptions of objects and classes leave out. Code that can read it sees the unseen."""

from __future__ import annotations

import abc
import gc
import numbers
import types
import typing
from collections import Counter, UserDict, defaultdict, deque
from collections.abc import Container, Iterator, Mapping, MappingView, Set
from fractions import Fraction
from typing import Any

import attrs

from statesearch._inspect.records import fields, lookup
from statesearch._inspect.walk.origins import LIBRARY, is_mixin, is_stable, package, public_name
from statesearch._inspect.walk.plain import ATOMS, digest, plain_texts

_SUMMARISED = Mapping, MappingView, Set, numbers.Number
"""Instances of these are described by what they give, which need not be all that they hold."""
_SUMMARISED_WHOLE = {
    *(dict, set, frozenset, int, float, Fraction, UserDict, types.MappingProxyType),
    *map(type, ({}.keys(), {}.values(), {}.items())),
}
_LEFT_OUT = {
    "numpy.ndarray": ("base", "flags", "strides", "metadata"),
    "numpy.dtype": ("metadata",),
    "builtins.dict_keys": ("mapping",),
    "builtins.dict_values": ("mapping",),
    "builtins.property": ("fdel",),
    "thread.lock": ("locked", "acquire"),
    "thread.RLock": ("locked", "acquire"),
    "functools._lru_cache_wrapper": ("cache_info", "cache_parameters"),
    "typing.NewType": ("__supertype__",),
    "typing.TypeVar": ("__bound__", "__constraints__"),
    "typing.TypeAliasType": ("__value__",),
}
_TALLIES = list, set, dict, deque, Counter, defaultdict
_BLANKS = list, set, dict, deque, Counter, int, float


def is_summary(value: Any) -> bool:
    """Whether its description leaves out something that any use of it may show."""
    cls = type(value)
    if cls is types.MappingProxyType:
        return any(type(each) is not dict for each in gc.get_referents(value))
    if cls is types.GenericAlias or package(cls) == "typing":
        return not is_stable(typing.get_origin(value) or cls)
    if not issubclass(cls, _SUMMARISED) or package(cls) == "numpy":
        return False
    if not _SUMMARISED_WHOLE.isdisjoint(cls.__mro__):
        return False
    # The user's own classes are described by their attributes.
    return any(is_stable(x) and not is_mixin(x) and package(x) != LIBRARY for x in cls.__mro__)


def left_out(cls: type) -> list[str]:
    """The attributes of an instance that its description does not hold."""
    return [name for base in cls.__mro__ for name in _LEFT_OUT.get(public_name(base), ())]


def further_definition(cls: Any) -> list[object]:
    """What a record class declares beyond its ``definition``. Most declare nothing."""
    if issubclass(cls, tuple) or fields(cls) is None:
        return []
    if not attrs.has(cls):
        return [(x, f.hash) for x, f in cls.__dataclass_fields__.items() if f.hash is not None]
    found: list[object] = []
    for f in attrs.fields(cls):
        if callable(f.repr) or f.hash is not None:
            found.append((f.name, f.repr, f.hash))
        if f.validator and attrs.validators.get_disabled():
            found.append("unvalidated")
    setter = lookup(cls, "__setattr__")
    if type(setter) is types.FunctionType and package(setter) == "attr":
        # Only its closure has the hooks, of the class and of each field.
        for cell in setter.__closure__ or ():
            if type(hooks := cell.cell_contents) is dict:
                found += [(name, hook[1:]) for name, hook in hooks.items()]
    return found


def has_registered(cls: type, classes: Container[type]) -> bool:
    """Whether ``register`` has changed what counts as an instance, for it or for those classes."""
    return any(not is_stable(cls) or each in classes for each in _registered(cls, set()))


def _registered(cls: type, seen: set[type]) -> Iterator[type]:
    if isinstance(cls, abc.ABCMeta) and cls not in seen:
        seen.add(cls)
        found = [x for ref in vars(abc)["_get_dump"](cls)[0] if (x := ref()) is not None]
        yield from (x for x in found if not (is_stable(cls) and is_stable(x)))
        below: list[type] = type.__subclasses__(cls)  # type: ignore[arg-type]
        for each in found + below:
            yield from _registered(each, seen)


def shape_of_tally(value: Any, depth: int) -> str | None:
    """All that can make a write fail, up to ``depth`` keys deep: the types, keys and lengths.

    It is ``None`` unless they are built-in, since the write would run code that can read the value.
    """
    cls = type(value)
    factory = value.default_factory if cls is defaultdict else int if cls is Counter else None
    if (cls not in ATOMS and cls not in _TALLIES) or (factory and factory not in _BLANKS):
        return None
    if not depth or cls in ATOMS or cls is set:
        return cls.__name__
    blank = factory and shape_of_tally(factory(), depth - 1)
    lines = []
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if (shape := shape_of_tally(item, depth - 1)) is None:
            return None
        if shape != blank:
            if plain_texts([key]) is None:
                return None
            lines.append(f"{key!a} {shape}")
    return digest([cls.__name__, str(blank), *sorted(lines)])
