"""Describing types, and the objects in them, in terms that mean the same in another process."""

from __future__ import annotations

import functools
import sys
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import attrs

from statesearch._compiler.ir import (
    BAGGAGE_CLASSES,
    FLOAT,
    NEVER,
    NONE,
    SCALARS,
    Baggage,
    Buffer,
    Int,
    Known,
    NumpyFloat,
    Record,
    Seq,
    Symbol,
    Type,
    Union,
    class_of,
    compared,
    is_compared_parts,
)
from statesearch._compiler.memory import RowType
from statesearch._inspect import MISSING, class_digest, code_digest, qualified_name
from statesearch._state import Shape

Description = Any
"""Strings and numbers, in tuples."""


def _release(module: str) -> str:
    """NumPy's version, for a module of its own, since it decides the types of results."""
    return f" {sys.modules['numpy'].__version__}" if module.partition(".")[0] == "numpy" else ""


def details(thing: Any) -> str:
    """What, besides its class, compiled code may depend on in an object that is not a class."""
    if isinstance(thing, FunctionType):
        return f" {thing.__globals__.get('__name__')} {code_digest(thing.__code__)}"
    if isinstance(thing, ModuleType):
        return f" {thing.__name__}{_release(thing.__name__)}"
    if isinstance(thing, functools.partial):
        return f" {len(thing.args)} {list(thing.keywords)}"
    if isinstance(thing, BuiltinFunctionType) or hasattr(type(thing), "__objclass__"):
        return f" {qualified_name(thing)}"
    if callable(thing) and type(thing).__module__.partition(".")[0] == "numpy":
        names = (getattr(thing, name, "") for name in ("__module__", "__name__"))
        return f" {list(names)}{_release('numpy')}"
    return ""


class Objects:
    """Objects, numbered as they were met, each with a digest.

    Two runs that meet objects with equal digests, in the same pattern, give them the same numbers.
    """

    def __init__(self) -> None:
        self.all: list[Any] = []
        self.digests: list[str] = []
        self.numbers: dict[int, int] = {}
        """By ``id``."""

    def note(self, thing: object) -> int:
        """The object's number, which it gets now if it has none."""
        if (number := self.numbers.get(id(thing))) is None:
            digest = self._digest(thing)
            number = self.numbers[id(thing)] = len(self.all)
            self.all.append(thing)
            self.digests.append(digest)
        return number

    def _digest(self, thing: Any) -> str:
        if isinstance(thing, type):
            return f"{[self.note(base) for base in thing.__bases__]}{class_digest(thing)}"
        return f"{self.note(type(thing))}{details(thing)}"

    def describe(self, type_: Type) -> Description:
        """The type, in terms of the objects' numbers."""
        match type_:
            case Known(value=value):
                return "known", self._constant(value)
            case Int(kinds):
                return "int", *sorted(map(qualified_name, kinds))
            case Symbol(cls):
                return "symbol", self.note(cls)
            case Record(cls) | Seq(cls):
                kind = type(type_).__name__
                return kind, self.note(cls), *map(self.describe, type_.inner)
            case Union(options):
                return "union", *map(self.describe, options)
            case Buffer():
                return "buffer", repr(type_) + _release(type_.cls.__module__)
        return "other", repr(type_)

    def _constant(self, value: Any) -> Description:
        if type(value) in SCALARS:
            return hex(value) if type(value) is int else repr(value)
        if isinstance(value, Shape | RowType):
            return type(value).__name__, *map(self._constant, attrs.astuple(value, recurse=False))
        if type(value) is frozenset:
            return tuple(sorted(map(qualified_name, value)))
        if type(value) is tuple:
            return tuple(map(self._constant, value))
        if value is MISSING or value is ... or value is NotImplemented:
            return "missing" if value is MISSING else repr(value)
        return self.note(value)

    def describe_row(self, type_: Type) -> Description:
        """A row's type, for :meth:`row_type`. Classes that have no number go by their names."""
        if isinstance(type_, Baggage):
            return "Baggage", BAGGAGE_CLASSES.index(type_.holds), type_.place
        classes = list(type_.kinds) if isinstance(type_, Int) else [getattr(type_, "cls", None)]
        classes = [class_of(type_)] if is_compared_parts(type_) else classes
        references = [self.numbers.get(id(cls), qualified_name(cls)) for cls in classes if cls]
        kind = (
            "None"
            if type_ == NONE
            else "Compared"
            if is_compared_parts(type_)
            else type(type_).__name__
        )
        return kind, tuple(references), tuple(map(self.describe_row, type_.inner))

    def row_type(self, description: Description) -> Type:
        """The type that :meth:`describe_row` described."""
        kind, references, described = description
        if kind == "Baggage":
            return Baggage(described, BAGGAGE_CLASSES[references])
        classes = [self.all[r] if isinstance(r, int) else _named(r) for r in references]
        inner = tuple(map(self.row_type, described))
        match kind:
            case "Int":
                return Int(frozenset(classes))
            case "NumpyFloat":
                return NumpyFloat(classes[0])
            case "Symbol":
                return Symbol(classes[0])
            case "Record":
                return Record(classes[0], inner)
            case "Compared":
                return compared(classes[0], inner)
            case "Seq":
                return Seq(classes[0], inner[0])
            case "Union":
                return Union(inner)
        return {"None": NONE, "Empty": NEVER, "Float": FLOAT}[kind]


def _named(name: str) -> Any:
    module, _, path = name.partition(":")
    return functools.reduce(getattr, path.split("."), sys.modules[module])
