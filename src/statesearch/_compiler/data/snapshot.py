"""Telling whether the data that some machine code was given has changed since."""

from __future__ import annotations

import collections
import hashlib
import pickle
from fractions import Fraction
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

from statesearch._compiler.data.columns import VIEWS
from statesearch._compiler.data.environment import Environment
from statesearch._compiler.ir import Known, Opaque, Symbol, Type, class_of
from statesearch._inspect import READS, fields, is_frozen, parts

_UNCHANGING = int, float, complex, Fraction, str, bytes, range, tuple, frozenset


class Snapshot:
    """A digest of what each of an environment's reads gives. Making one goes through the data."""

    def __init__(self, environment: Environment) -> None:
        known = environment.objects.all
        self._reads = [
            (READS[how], known[owner] if owner >= 0 else None, name, read.type)
            for (how, owner, name, _), read in environment.reads.items()
            if not isinstance(read.type, Opaque)
        ]
        self._columns = [(x, environment.symbols[x.cls].values[:]) for x in environment.columns]
        self._first = [read(owner, name) for read, owner, name, _ in self._reads]
        self._is_fixed = [all(map(_is_fixed, type_.walk())) for *_, type_ in self._reads]
        pools = (pool.values for cls, pool in environment.symbols.items() if cls is not str)
        self._objects = {id(each): each for some in (known, *pools) for each in some}
        self._digest = self._take()

    def has_changed(self) -> bool:
        """Whether some read now gives another value."""
        return self._take() != self._digest

    def _take(self) -> bytes:
        now = (read(owner, name) for read, owner, name, _ in self._reads)
        cases = zip(now, self._first, self._is_fixed, strict=True)
        values = [
            () if is_fixed and value is first else [value] for value, first, is_fixed in cases
        ]
        for column, symbols in self._columns:
            values.append([READS[column.how](symbol, column.name) for symbol in symbols])
        functions = [each.__code__ for each in self._objects.values() if type(each) is FunctionType]
        digest = hashlib.sha1(usedforsecurity=False)
        _Pickler(digest, self._objects).dump((values, functions))
        return digest.digest()


class _Pickler(pickle.Pickler):
    """Goes through built-in containers at the speed of C. Its output is not for loading."""

    def __init__(self, digest: Any, objects: dict[int, object]) -> None:
        super().__init__(SimpleNamespace(write=digest.update))
        self._objects = objects

    def reducer_override(self, value: Any) -> Any:
        return NotImplemented if value is tuple else (tuple, (self._contents(value),))

    def _contents(self, value: Any) -> object:
        """An object that is known by its identity has reads of its own for its attributes."""
        if id(value) not in self._objects:
            if isinstance(value, tuple) or fields(type(value)) is not None:
                return id(type(value)), parts(value)
            if isinstance(value, collections.deque) or type(value) in VIEWS:
                return list(value)
            if isinstance(value, MethodType):
                return value.__func__, value.__self__
            if isinstance(value, complex | Fraction | range):
                return repr(value)
            if hasattr(type(value), "tobytes"):
                return value.tobytes()
        return id(value)


def _is_fixed(type_: Type) -> bool:
    """Whether only a read of another value could show a change, but for the type's parts."""
    if isinstance(type_, Known | Symbol) or not isinstance(cls := class_of(type_), type):
        return True
    return issubclass(cls, _UNCHANGING) or is_frozen(cls)
