"""The ways in which running code reads the objects around it.

Each is a function of an object and a name, and gives ``MISSING`` where there is nothing. None
changes anything, so a list of reads can be made again to see whether the answers still hold.
"""

from __future__ import annotations

import builtins
import collections
import contextlib
import dataclasses
import logging
import sys
import types
import zlib
from collections.abc import Callable
from types import FunctionType, MappingProxyType, MemberDescriptorType
from typing import Any, TypeVar

import attrs

from statesearch._core import without_forks
from statesearch._inspect.equality import equality_key
from statesearch._inspect.records import MISSING, attribute_names, fields, is_generated, lookup
from statesearch._inspect.sharing import shares_parts

T = TypeVar("T")

_MOST_FLAGS = 14
_LAZY_IMPORT = getattr(types, "LazyImportType", None)

STAND_INS: dict[type, Callable[[Any], object]] = {}

_AS_BASE: dict[type, Callable[[Any], object]] = {
    int: int.__index__,
    float: float.__float__,
    str: str.__str__,
    tuple: lambda value: tuple(tuple.__iter__(value)),
    list: list.copy,
    collections.OrderedDict: lambda value: dict(collections.OrderedDict.items(value)),
    dict: lambda value: dict(value if type(value).__iter__ is dict.__iter__ else dict.items(value)),
    MappingProxyType: lambda value: {key: value[key] for key in value},
}


def compiled_as(cls: type[T], stand_in: Callable[[T], object]) -> None:
    """Have the compiler read ``stand_in(instance)`` in place of each instance of just ``cls``."""
    STAND_INS[cls] = stand_in


def builtin_base(cls: type) -> type | None:
    """The built-in class whose contents an instance has, if there is one."""
    base = next((base for base in cls.__mro__ if base in _AS_BASE), None)
    return dict if base in (collections.OrderedDict, MappingProxyType) else base


def _contents(value: object, _: str) -> object:
    return _AS_BASE[next(base for base in type(value).__mro__ if base in _AS_BASE)](value)


def is_lazy_import(value: object) -> bool:
    """Whether this stands, from Python 3.15 on, for an import that has not been made yet."""
    return type(value) is _LAZY_IMPORT


def _resolved(value: Any) -> object:
    """What a lazy import stands for, unless finding out would run a module of the user's."""
    if not is_lazy_import(value):
        return value
    name = repr(value).split("'")[1]
    is_harmless = name.partition(".")[0] in sys.stdlib_module_names
    module, _, attribute = name.rpartition(".")
    is_loaded = name in sys.modules or attribute in getattr(sys.modules.get(module), "__dict__", ())
    with contextlib.suppress(ImportError), without_forks:
        return value.resolve() if is_harmless or is_loaded else value
    return value


def _global(function: Any, name: str) -> object:
    found = function.__globals__.get(name, MISSING)
    return function.__builtins__.get(name, MISSING) if found is MISSING else _resolved(found)


def _cell(function: FunctionType, name: str) -> object:
    try:
        return (function.__closure__ or ())[function.__code__.co_freevars.index(name)].cell_contents
    except ValueError:
        return MISSING


def _default(function: FunctionType, name: str) -> object:
    code = function.__code__
    names = code.co_varnames[: code.co_argcount]
    defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))
    return (defaults | (function.__kwdefaults__ or {})).get(name, MISSING)


def _declared(cls: Any, name: str) -> Any:
    own = attrs.fields(cls) if attrs.has(cls) else dataclasses.fields(cls)
    return next(field for field in own if field.name == name)


def _field_default(cls: type, name: str) -> object:
    """It is read from the constructor, whose defaults can be patched, and not from the field."""
    if issubclass(cls, tuple):
        maker = lookup(cls, "__new__")
        return _default(getattr(maker, "__func__", maker), name)
    field, maker = _declared(cls, name), lookup(cls, "__init__")
    if field.init:
        found = _default(maker, getattr(field, "alias", name))
        is_made = found is attrs.NOTHING or type(found).__name__ == "_HAS_DEFAULT_FACTORY_CLASS"
        return MISSING if is_made else found
    if attrs.has(cls):
        is_made = field.default is attrs.NOTHING or hasattr(field.default, "takes_self")
        return MISSING if is_made else field.default
    if field.default_factory is not dataclasses.MISSING:
        return MISSING
    found = lookup(cls, name)  # With no slots, it is left to the class.
    return _held_by(maker, name) if isinstance(found, MemberDescriptorType) else found


def _held_by(maker: FunctionType, name: str) -> object:
    """The default, or its factory, that a dataclass's ``__init__`` has in its closure."""
    cells = f"_dflt_{name}", f"__dataclass_dflt_{name}__"
    return next((_cell(maker, x) for x in cells if x in maker.__code__.co_freevars), MISSING)


def _field_factory(cls: type, name: str) -> object:
    """It gives ``None`` for one that takes the instance."""
    if issubclass(cls, tuple):
        return MISSING
    field = _declared(cls, name)
    if not attrs.has(cls):
        has_one = field.default_factory is not dataclasses.MISSING
        return _held_by(lookup(cls, "__init__"), name) if has_one else MISSING
    made = field.default
    if getattr(made, "takes_self", False):
        return None
    return getattr(made, "factory", MISSING)


def _shows_every_field(cls: type, _: str) -> bool:
    """Whether ``repr`` of an instance is that of ``dataclasses``, with no field hidden."""
    owner = next(base for base in cls.__mro__ if "__repr__" in vars(base))
    is_standard = is_generated(getattr(vars(owner)["__repr__"], "__wrapped__", None))
    if not (is_standard and dataclasses.is_dataclass(owner)) or fields(owner) != fields(cls):
        return False
    return all(field.repr for field in dataclasses.fields(owner))


def _stored(instance: object, name: str) -> object:
    try:
        if isinstance(slot := lookup(type(instance), name), MemberDescriptorType):
            return slot.__get__(instance)
        if slot is MISSING:  # Asking for `__dict__` would slow Python's use of the instance.
            return object.__getattribute__(instance, name)
        return object.__getattribute__(instance, "__dict__").get(name, MISSING)
    except AttributeError:
        return MISSING


def _inherited(cls: type, place: str) -> object:
    start, name = place.split(":")
    bases = cls.__mro__[int(start) :]
    return next((vars(base)[name] for base in bases if name in vars(base)), MISSING)


def _or_missing(read: Callable[[Any, str], object]) -> Callable[[Any, str], object]:
    def attempt(value: object, name: str) -> object:
        try:
            return read(value, name)
        except Exception:
            return MISSING

    return attempt


def _flags(cls: Any, _: str) -> list[object]:
    """Each combination of an ``enum.Flag``'s members, by its value."""
    widest = max((member.value.bit_length() for member in cls.__members__.values()), default=0)
    make = _or_missing(lambda value, _: cls(value))
    return [make(value, "") for value in range(2 ** min(widest, _MOST_FLAGS))]


def _imported(_: object, name: str) -> Any:
    module, _, attribute = name.partition(":")
    found = sys.modules.get(module) or MISSING
    return getattr(found, attribute, MISSING) if attribute and found is not MISSING else found


def _root_acts_at(_: object, level: str) -> bool:
    """Whether a function such as ``logging.debug`` would log, or else set up the first handler."""
    return not logging.root.handlers or logging.root.isEnabledFor(int(level))


READS: dict[str, Callable[[Any, str], object]] = {
    "itself": lambda value, _: value,
    "text": lambda _, text: text,
    "imported": _imported,
    "logger": lambda _, name: logging.getLogger(name),
    "logs at": lambda logger, level: bool(logger.isEnabledFor(int(level))),
    "root acts at": _root_acts_at,
    "global": _global,
    "cell": _cell,
    "default": _default,
    "field default": _field_default,
    "field factory": _field_factory,
    "layout": lambda cls, _: zlib.crc32(repr(attribute_names(cls)).encode()),
    "has only its layout": lambda x, _: (
        {*getattr(x, "__dict__", ())} <= {*attribute_names(type(x))}
    ),
    "shows every field": _shows_every_field,
    "equality key": lambda cls, use: equality_key(cls, by_eq_alone=use == "table") or MISSING,
    "converter": lambda cls, name: _declared(cls, name).converter if attrs.has(cls) else None,
    "shares parts": lambda value, _: shares_parts(value),
    "class attribute": lookup,
    "inherited": _inherited,
    "stored": _stored,
    "contents": _contents,
    "attribute": _or_missing(getattr),
    "members": lambda cls, _: dict(cls.__members__),
    "values": lambda cls, _: [member.value for member in cls],
    "flags": _flags,
    "accepts": lambda abstract, name: issubclass(_imported(None, name), abstract),
    "characters": lambda text, _: list(text),
    "within": lambda piece, text: piece in text,
    "argument": lambda partial, index: partial.args[int(index)],
    "keyword": lambda partial, name: partial.keywords[name],
    "method": _or_missing(lambda value, name: getattr(value, name)()),
    "built-in": _or_missing(lambda value, name: getattr(builtins, name)(value)),
}
