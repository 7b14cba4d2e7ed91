"""A quick test that nothing that some code can read has been touched, for use within one process.

It lists the mutable objects once. A test then asks the collector what they all refer to, which is
hundreds of times as quick as another fingerprint.
"""

from __future__ import annotations

import contextlib
import gc
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping
from itertools import chain, product, repeat
from operator import is_
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from statesearch._core import passes_signal_errors
from statesearch._inspect.bytecode import nested
from statesearch._inspect.records import MISSING
from statesearch._inspect.walk.contents import is_cache, is_output
from statesearch._inspect.walk.fingerprint import Fingerprint
from statesearch._inspect.walk.origins import is_stable, peek
from statesearch._inspect.walk.plain import ATOMS

_SIZED = list, dict, set, deque
_CONTAINERS = {*_SIZED, tuple, frozenset, defaultdict, Counter}


Bindings = list[tuple[Mapping[str, Any], str]]
Follow = Callable[[list[Any]], list[object]]
"""Given the objects that were just met, it gives more that they lead to."""


class _TooLarge(Exception):
    pass


class _Names:
    """Finds the globals and the attributes of classes and modules that some code may name."""

    def __init__(self, most: int) -> None:
        self.bindings: Bindings = []
        self._room, self._names = most, set[str]()
        self._namespaces: dict[int, Mapping[str, Any]] = {}

    def follow(self, met: list[Any]) -> list[object]:
        known, names, owners = len(self.bindings), set[str](), set[Any](map(type, met))
        for value in met:
            self._room -= len(value) if type(value) in _CONTAINERS else 1 + _bytes_in(value) // 128
            if self._room < 0:
                raise _TooLarge
            if isinstance(value, type | ModuleType):
                owners.add(value)
            elif type(value) is FunctionType and not is_stable(value):
                codes = list(nested(value.__code__))
                own = {name for code in codes for name in code.co_names}
                self.bindings += zip(repeat(value.__globals__), own)
                names |= own | {x for code in codes for x in code.co_consts if type(x) is str}
        self.bindings += product(self._namespaces.values(), names - self._names)
        self._names |= names
        for owner in chain.from_iterable(x.__mro__ if isinstance(x, type) else [x] for x in owners):
            if id(owner) not in self._namespaces and not is_stable(owner):
                held = self._namespaces[id(owner)] = vars(owner)
                special = {x for x in held if x[:2] == "__" and type(held[x]) is FunctionType}
                self.bindings += zip(repeat(held), self._names | special)
        return _bound(self.bindings[known:])


class HeapSnapshot:
    """What a problem's objects hold now. Putting an equal object in one's place is a change."""

    @classmethod
    def of_fingerprint(cls, fingerprint: Fingerprint) -> HeapSnapshot:
        """Of all that is under it."""
        roots = [*fingerprint.roots, *_bound(fingerprint.bindings)]
        return cls(roots, fingerprint.bindings, None)

    @classmethod
    @passes_signal_errors
    def of_code(cls, roots: list[object], most: int) -> HeapSnapshot | None:
        """Of all that some functions and objects lead to, but for caches and logs.

        It reads no source, so it is quick. It gives up at ``most`` references, or at an odd object.
        """
        names = _Names(most)
        try:
            return cls(roots, names.bindings, names.follow)
        except Exception:
            return None

    def __init__(self, roots: list[Any], bindings: Bindings, follow: Follow | None) -> None:
        self._bindings = bindings
        self._functions: list[FunctionType] = []
        self._mutable: list[Any] = []
        seen, level = set[int](), roots
        while level:
            met = {id(x): x for x in level if type(x) not in ATOMS and id(x) not in seen}
            seen.update(met)
            level = follow(list(met.values())) if follow else []
            for value in met.values():
                if type(value) in (tuple, frozenset):
                    level += value
                elif type(value) is FunctionType:
                    self._functions.append(value)
                    level += _held_by(value)
                elif follow and type(value) not in _SIZED and (is_cache(value) or is_output(value)):
                    level.append(peek(value, "__wrapped__"))
                elif not isinstance(value, type | ModuleType | CodeType | FrameType):
                    with contextlib.suppress(AttributeError, TypeError):
                        object.__getattribute__(value, "__dict__")  # Python makes it when asked.
                    self._mutable.append(value)
                    level += gc.get_referents(value) + _items_of_array(value)
        self._sized = [x for x in self._mutable if type(x) in _SIZED]
        self._dicts = [x for x in self._mutable if type(x) is dict]
        examples = {type(x): x for x in self._mutable}
        kinds = {cls for cls, x in examples.items() if hasattr(cls, "dtype") or _checksum(x)}
        self._buffers = [x for x in self._mutable if type(x) in kinds]
        self._references, self._numbers = self._read()

    def _read(self) -> tuple[list[object], list[object]]:
        references = _bound(self._bindings) + gc.get_referents(*self._mutable)
        # The collector is not shown keys that are all strings.
        references += chain(*self._dicts, *map(_held_by, self._functions))
        return references, [*map(len, self._sized), *map(_checksum, self._buffers)]

    def is_current(self) -> bool:
        """Whether they still hold just that."""
        references, numbers = self._read()
        is_alike = numbers == self._numbers and len(references) == len(self._references)
        return is_alike and all(map(is_, references, self._references))


def _bound(bindings: Bindings) -> list[object]:
    return [namespace.get(name, MISSING) for namespace, name in bindings]


def _held_by(function: FunctionType) -> list[object]:
    defaults = function.__defaults__, function.__kwdefaults__
    return [function.__code__, *defaults, function.__closure__, vars(function)]


def _items_of_array(value: Any) -> list[object]:
    """NumPy does not show the collector the objects in an array."""
    is_array = hasattr(type(value), "dtype") and hasattr(type(value), "flat")
    return list(value.flat) if is_array and value.dtype == object else []


def _bytes_in(value: Any) -> int:
    with contextlib.suppress(TypeError, ValueError), memoryview(value) as view:
        return view.nbytes
    return 0


def _checksum(value: Any) -> object:
    with contextlib.suppress(TypeError, ValueError), memoryview(value) as view:
        return view.shape, zlib.crc32(view if view.c_contiguous else view.tobytes())
    return None
