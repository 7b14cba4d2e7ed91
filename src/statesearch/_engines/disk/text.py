"""States as lines of JSON that are the same in every process.

A value has two forms. Its *exact* form keeps its types, and can be read back. Its *key* form is the
same for values that Python calls equal, such as ``1`` and ``True``, or a tuple and a named tuple.
Reading calls no constructor and imports nothing: it only fills in classes that are loaded already.
"""

from __future__ import annotations

import dataclasses
import enum
import functools
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from json.encoder import encode_basestring as _quoted
from typing import Any

import attrs

from statesearch._core import ProblemError, SearchError, brief, missing_extra
from statesearch._inspect import fields, is_generated, is_value, lookup, own_method, parts, rebuild

# Python refuses to write or read very long ints in decimal.
_LONG = 2**256
NUMPY_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


class Classes:
    """The enums and record classes in states, by the names that stand for them on disk.

    A name leaves out the module, so that a script's classes are the same when it is imported.
    """

    def __init__(self, known: Iterable[type]) -> None:
        self._named: dict[str, type] = {}
        self.know(known)

    def know(self, classes: Iterable[type]) -> None:
        """Look among these first, for the names that are not yet taken."""
        for cls in classes:
            self._named.setdefault(cls.__qualname__, cls)

    def name(self, cls: type) -> str:
        """The name for a class."""
        if self._named.setdefault(name := cls.__qualname__, cls) is not cls:
            raise ProblemError(
                f"The problem uses two classes called {name}, which Disk cannot tell apart. Rename "
                "one. If the class was defined again, make the problem and its starts again too."
            )
        return name

    def find(self, name: str) -> Any:
        """The class for a name."""
        if name not in self._named:
            found = {cls for cls in _loaded() if cls.__qualname__ == name and is_storable(cls)}
            if len(found) != 1:
                raise SearchError(
                    f"The stored states have the class {name}, but {len(found)} classes of that "
                    "name are loaded. Import it at the top of the problem's module."
                )
            self._named[name] = found.pop()
        return self._named[name]


def is_storable(cls: type) -> bool:
    """Whether this is an enum or a record class."""
    return issubclass(cls, enum.Enum) or fields(cls) is not None


def classes_in(values: Iterable[Any]) -> list[type]:
    """The enums and record classes in some values."""
    found: dict[type, None] = {}
    for value in values:
        waiting = [value]
        for each in waiting:
            if is_storable(cls := type(each)):
                found[cls] = None
            if cls in (tuple, list, frozenset, set):
                waiting += [item for item in each if type(item) not in (int, str)]
            elif fields(cls) is not None:
                waiting += parts(each)
    return list(found)


def _loaded() -> Iterable[type]:
    found: dict[int, type] = {}
    waiting: list[type] = [object]
    while waiting:
        if id(cls := waiting.pop()) not in found:
            found[id(cls)] = cls
            waiting += type.__subclasses__(cls)
    return found.values()


@attrs.frozen
class Text:
    """Writes and reads the values of one problem."""

    classes: Classes
    _compared: dict[type, list[bool]] = attrs.field(factory=dict, init=False)
    _ordinary_enums: set[type] = attrs.field(factory=set, init=False)

    def exact(self, value: Any) -> str:
        """The form that can be read back. With no ``{`` in it, it is the key form too."""
        try:
            return self._exact(value)
        except RecursionError:
            raise _too_deep() from None

    def key(self, value: Any) -> str:
        """The form that tells unequal values apart."""
        try:
            return self._key(value)
        except RecursionError:
            raise _too_deep() from None

    def read(self, texts: Iterable[str]) -> Iterator[Any]:
        """The values that have these exact forms."""
        try:
            yield from map(self._value, json.loads(f"[{','.join(texts)}]"))
        except RecursionError:
            raise _too_deep() from None

    def _exact(self, value: Any) -> str:
        cls, exact = type(value), self._exact
        if cls is tuple:
            items = [str(x) if type(x) is int and -_LONG < x < _LONG else exact(x) for x in value]
            return f"[{','.join(items)}]"
        if cls is str:
            return _quoted(value)
        if cls is int:
            return str(value) if -_LONG < value < _LONG else f'{{"int":"{value:x}"}}'
        if value is None:
            return "null"
        if cls is bool:
            return f'{{"bool":{value:d}}}'
        if cls is bytes or (_is_float(cls) and value == value):
            return f'{{"{"bytes" if cls is bytes else "float"}":"{value.hex()}"}}'
        if cls is complex:
            return _tagged("complex", map(exact, (value.real, value.imag)))
        if cls in (frozenset, set):
            return _tagged(cls.__name__, sorted(map(exact, value)))
        if cls in (list, dict):
            return _tagged(cls.__name__, map(exact, value if cls is list else value.items()))
        if isinstance(value, _numpy("integer")):
            return _tagged("numpy", [_quoted(value.dtype.name), str(value)])
        if cls in _numpy("bool_", "str_"):
            return exact(value.item())
        if isinstance(value, enum.Enum):
            member = value._value_ if isinstance(value, enum.Flag) else value._name_
            return _tagged("enum", map(exact, (self.classes.name(cls), member)))
        if fields(cls) is not None:
            if hasattr(value, "__dict__"):
                _check_extras(value)
            return _tagged("record", map(exact, (self.classes.name(cls), *parts(value))))
        raise _unstorable(value)

    def _key(self, value: Any) -> str:
        cls, key = type(value), self._key
        if cls is tuple:
            items = [str(x) if type(x) is int and -_LONG < x < _LONG else key(x) for x in value]
            return f"[{','.join(items)}]"
        if cls is str or value is None:
            return self._exact(value)
        if cls is frozenset:
            return _tagged("frozenset", sorted(map(key, value)))
        if cls is complex:
            return (
                _tagged("complex", map(key, (value.real, value.imag)))
                if value.imag
                else key(value.real)
            )
        if cls in (list, set, dict):
            raise _unstorable(value)
        if isinstance(value, enum.Enum):
            if cls not in self._ordinary_enums:
                _check_equality(cls, value)
                self._ordinary_enums.add(cls)
            if isinstance(value, int | str | float | bytes | tuple):
                return key(value._value_)
        if cls is bool or isinstance(value, _numpy("bool_", "integer")):
            return str(int(value))
        if _is_float(cls) and value.is_integer():
            return self._exact(int(value))
        if cls in (int, bytes) or fields(cls) is None:
            return self._exact(value)
        if cls not in self._compared:
            self._compared[cls] = _compared_fields(cls, value)
        pairs = zip(parts(value), self._compared[cls], strict=True)
        compared = tuple(part for part, is_compared in pairs if is_compared)
        if isinstance(value, tuple):
            return key(compared)
        return _tagged("record", map(key, (self.classes.name(cls), *compared)))

    def _value(self, item: Any) -> Any:
        if type(item) is list:
            return tuple([x if type(x) is int else self._value(x) for x in item])
        if type(item) is not dict:
            return item
        [(tag, content)] = item.items()
        content = self._value(content)
        if tag in _READERS:
            return _READERS[tag](content)
        if tag not in ("record", "enum"):
            raise unknown("kind of value", tag)
        cls, parts = self.classes.find(content[0]), content[1:]
        if tag == "record":
            return rebuild(cls, parts)
        return cls(parts[0]) if issubclass(cls, enum.Flag) else cls[parts[0]]


_READERS: dict[str, Callable[[Any], Any]] = {
    **{cls.__name__: cls for cls in (bool, frozenset, set, list, dict)},
    "int": lambda digits: int(digits, 16),
    "bytes": bytes.fromhex,
    "float": float.fromhex,
    "complex": lambda pair: complex(*pair),
    "numpy": lambda pair: numpy_integer(pair[0])(pair[1]),
}


def _numpy(*names: str) -> tuple[Any, ...]:
    """Some of NumPy's classes. If it has not been imported, no value is of any."""
    numpy = sys.modules.get("numpy")
    return tuple([getattr(numpy, name) for name in names]) if numpy else ()


def _is_float(cls: type) -> bool:
    return cls is float or cls in _numpy("float64")


def numpy_integer(name: str) -> Any:
    """The class for one of ``NUMPY_INTEGERS``."""
    if name not in NUMPY_INTEGERS:
        raise unknown("kind of integer", name)
    try:
        import numpy
    except ImportError as error:
        raise missing_extra("fast", "Reading NumPy's integers") from error
    return numpy.dtype(name).type


def _tagged(tag: str, items: Iterable[str]) -> str:
    return f'{{"{tag}":[{",".join(items)}]}}'


def _compared_fields(cls: Any, example: object) -> list[bool]:
    names, equals = fields(cls) or (), lookup(cls, "__eq__")
    if is_value(cls):
        return [True] * len(names)
    owner = next(base for base in cls.__mro__ if "__eq__" in vars(base))
    if is_generated(equals) and fields(owner) == names:
        if not attrs.has(cls):
            return [field.compare for field in dataclasses.fields(cls)]
        if all(field.eq_key is None for field in attrs.fields(cls)):
            return [bool(field.eq) for field in attrs.fields(cls)]
    raise ProblemError(
        f"Disk cannot tell when two {cls.__name__}s such as {brief(example)} are equal, because "
        "they do not just compare their fields. Define state_key(), and return a tuple."
    )


def _check_equality(cls: Any, member: object) -> None:
    """Refuse an enum that compares neither by identity nor as the values that it derives from."""
    is_inherited = lookup(cls, "__eq__") is lookup(cls._member_type_, "__eq__")
    if not is_inherited or own_method(cls, "__eq__"):
        raise ProblemError(
            f"Disk cannot tell when two {cls.__name__}s such as {brief(member)} are equal, because "
            "the enum has its own __eq__. Define state_key(), and return names or values."
        )


def _check_extras(record: object) -> None:
    cls = type(record)
    for name in vars(record).keys() - {
        "_attrs_cached_hash",
        "__orig_class__",
        *(fields(cls) or ()),
    }:
        if not isinstance(lookup(cls, name), functools.cached_property):
            raise ProblemError(
                f"Disk stores only the fields of {brief(record)}, and would lose its attribute "
                f"{name}. Declare that as a field, or make it a property."
            )


def _unstorable(value: object) -> ProblemError:
    return ProblemError(
        f"Disk cannot store the {type(value).__name__} {brief(value)} in a state or a key. Build "
        "them of None, numbers, strs, bytes, tuples, frozensets, enums, named tuples, and frozen "
        "dataclasses or attrs classes."
    )


def _too_deep() -> ProblemError:
    return ProblemError(
        "Disk cannot store a state or a key that is nested this deeply. Use one flat tuple in "
        "place of a chain of tuples, or raise sys.setrecursionlimit()."
    )


def unknown(what: str, found: object) -> SearchError:
    """The error for something stored that this release has no meaning for."""
    return SearchError(
        f"The folder uses the {what} {brief(found)}, which this release of statesearch does not "
        "know. Upgrade to the release that wrote it."
    )
