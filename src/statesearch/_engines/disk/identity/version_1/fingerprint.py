"""Digests of all that a problem's rules depend on: its fields, its code, and what that code names.

A digest is the same in every process. Each belongs to a *part* with a name that the user would
know, such as "the field size". Parts are kept small, so that a cache shares one with nothing else.
The code of Python, of other installed packages and of this library counts by name alone.
"""

from __future__ import annotations

import argparse
import ast
import contextlib
import enum
import hashlib
import importlib.util
import logging
import os
import sys
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from itertools import islice
from types import (
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from statesearch._core import Problem, has_hook
from statesearch._engines.disk.identity.version_1 import objects
from statesearch._engines.disk.identity.version_1.objects import package
from statesearch._inspect import (
    LIBRARY,
    NoSource,
    digest,
    fields,
    globals_in,
    is_generated,
    is_value,
    names_in,
    operands,
    source_of,
    text_of,
)

BLANK = "blank "
"""Comes before the digest of what a counter or a new cache would be."""

_NEVER_USERS = sys.stdlib_module_names | {LIBRARY, "attr", "attrs"}
_ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, range, type(...)})
_COLLECTIONS = frozenset({tuple, list, set, frozenset, dict})
_NAMESPACES = ModuleType, SimpleNamespace, argparse.Namespace
# With one of these, code can reach any attribute.
_WILDCARDS = {"getattr", "attrgetter", "methodcaller", "vars", "__dict__"}
_UNUSED_METHODS = {"__repr__", "__annotate__", "__annotate_func__"}
_MAKERS = {"__init__", "__post_init__", "__attrs_post_init__", "__new__"}
_SPLITS = 3
_MOST_KEYS_SPLIT = 8
_ITEMS_AT_ONCE = 4096


class Fingerprint:
    """Everything that the methods of a breadth-first search can reach, as it is now."""

    def __init__(self, problem: object) -> None:
        self._classes: set[type] = set()
        self._problem, self._names = problem, set[str]()
        self._texts: dict[str, set[str]] = defaultdict(set)
        self._waiting: deque[tuple[str, Any, int, str]] = deque()
        self._met: dict[Hashable, object] = {}
        self._owners: dict[int, Any] = {}
        """Classes, modules and namespaces, whose attributes count only if some code names them."""
        self._open: set[int] = set()
        roots = {name: getattr(problem, name, None) for name in ("successors", "is_goal")}
        for name in "state_key", "search_successors":
            roots[name] = getattr(problem, name) if has_hook(problem, name) else None
        self._packages = {package(each) for each in (type(problem), *roots.values()) if each}
        self._packages -= _NEVER_USERS
        for name, method in roots.items():
            self._add(f"the method {name}", method)
        self._class(type(problem))
        if package(type(problem)) != LIBRARY or hasattr(problem, "_identity"):
            for name, value in objects.attributes(problem).items():
                self._add(f"the field {name}", value)
        while self._waiting or self._add_named_attributes():
            self._take(*self._waiting.popleft())
        self.parts = {
            part: BLANK * all(text.startswith(BLANK) for text in texts) + digest(sorted(texts))
            for part, texts in self._texts.items()
        }
        """The digest of each part."""
        self._met.clear()

    def _add(self, part: str, value: object, splits: int = _SPLITS, owner: str = "") -> None:
        self._waiting.append((part, value, splits, owner))

    def _is_first(self, purpose: str, value: object) -> bool:
        is_first = (purpose, id(value)) not in self._met
        self._met[purpose, id(value)] = value
        return is_first

    def _add_named_attributes(self) -> bool:
        for owner in list(self._owners.values()):
            is_class = isinstance(owner, type)
            for name, value in list(vars(owner).items()):
                if self._is_used(owner, name, value) and self._is_first(f".{name}", owner):
                    is_code = callable(value) or hasattr(type(value), "__get__")
                    kind = "method" if is_code else "class attribute"
                    part = f"the {kind if is_class else 'attribute'} {name}"
                    self._add(part, value, owner=owner.__name__ if is_class else "")
        return bool(self._waiting)

    def _is_used(self, owner: Any, name: str, value: Any) -> bool:
        is_class = isinstance(owner, type)
        if name.startswith("__"):
            function = getattr(value, "__func__", value)
            if not (is_class and isinstance(function, FunctionType)) or name in _UNUSED_METHODS:
                return False
            # What made the problem itself shows in its fields.
            is_spent = name in _MAKERS and isinstance(self._problem, owner)
            return self._is_users(function) and not is_generated(function) and not is_spent
        is_plumbing = isinstance(value, MemberDescriptorType | GetSetDescriptorType)
        if is_plumbing or name == "_abc_impl" or name[0] == name[-1] == "_":
            return False
        if is_class and name in (fields(owner) or ()):
            return False
        is_reached = bool(self._names & _WILDCARDS) and not isinstance(owner, ModuleType)
        return name in self._names or (is_reached and not hasattr(Problem, name))

    def _take(self, part: str, value: Any, splits: int, owner: str) -> None:
        mark = BLANK * _is_blank(value) + owner
        if isinstance(value, MethodType) and splits:
            self._add(part, value.__self__, splits, owner)
            value = value.__func__
        try:
            if type(value) is dict and splits and _is_like_a_record(value):
                for key, inner in value.items():
                    self._add(f"{part}[{key!r}]", inner, splits - 1, owner)
                text = ",".join(sorted(value))
            elif self._is_object(value):
                held = objects.attributes(value)
                for name in list(held) if splits else ():
                    self._add(f"{part}.{name}", held.pop(name), splits - 1, owner)
                text = self._object(part, value, held, 1)
            else:
                text = self._text(part, value, 1)
        except RecursionError:
            text = "too deep"
        self._texts[part].add(mark + (text if len(text) < 32 else digest([text])))

    def _is_object(self, value: object) -> bool:
        """Whether it is known only by what it holds."""
        if type(value) in _ATOMS or type(value) in _COLLECTIONS or self._is_outside(value):
            return False
        return not isinstance(value, (type, enum.Enum, FunctionType, MethodType, *_NAMESPACES))

    def _is_outside(self, value: object) -> bool:
        is_log = isinstance(value, logging.Logger | logging.LoggerAdapter)
        return is_log or value is self._problem or value is os.environ

    def _text(self, part: str, value: Any, reach: int) -> str:
        """Objects are opened ``reach`` deep, and are also queued, so cycles end."""
        cls = type(value)
        if cls is bytes:
            return hashlib.sha256(value).hexdigest()
        if cls in _ATOMS:
            return hex(value) if cls is int else ascii(value)
        if cls in _COLLECTIONS:
            return self._collection(part, value, reach)
        if self._is_object(value):
            if cls.__hash__ is not None and is_value(cls):  # So it cannot hold itself.
                return self._object(part, value, objects.attributes(value), reach)
            if self._is_first(part, value):
                self._add(part, value, splits=0)
            if not reach:
                return self._class(cls)
            return self._object(part, value, objects.attributes(value), reach - 1)
        if isinstance(value, FunctionType):
            return self._function(part, value)
        if isinstance(value, MethodType):
            return self._collection(part, (value.__func__, value.__self__), reach)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, enum.Enum):
            return f"{self._class(cls)}.{self._text(part, value._value_, reach)}"
        if isinstance(value, ModuleType) and not self._is_users(value):
            return value.__name__
        if not self._is_outside(value):
            self._owners[id(value)] = value
        return "elsewhere"

    def _collection(self, part: str, value: Any, reach: int) -> str:
        if id(value) in self._open:
            return "itself"
        self._open.add(id(value))
        try:
            text = self._items(part, value, reach)
        finally:
            self._open.remove(id(value))
        return text if len(text) < 256 else digest([text])

    def _items(self, part: str, value: Any, reach: int) -> str:
        cls, text = type(value), self._text
        if cls is dict:
            texts = (f"{text(part, k, reach)}:{text(part, v, reach)}" for k, v in value.items())
        else:
            texts = (hex(x) if type(x) is int else text(part, x, reach) for x in value)
        is_ordered = cls is tuple or cls is list
        if len(value) <= _ITEMS_AT_ONCE:
            return f"{cls.__name__}({','.join(texts if is_ordered else sorted(texts))})"
        if is_ordered:
            return cls.__name__ + "".join(
                map(digest, iter(lambda: list(islice(texts, _ITEMS_AT_ONCE)), []))
            )
        return f"{cls.__name__}{sum(int(digest([each]), 16) for each in texts):x}"

    def _object(self, part: str, value: Any, attributes: dict[str, Any], reach: int) -> str:
        held = objects.contents(value)
        return f"{self._class(type(value))}{self._collection(part, (held, attributes), reach)}"

    def _class(self, cls: type) -> str:
        if cls not in self._classes:
            self._classes.add(cls)
            for base in filter(self._is_users, cls.__mro__):
                self._owners[id(base)] = base
            is_declared = self._is_users(cls) and not isinstance(self._problem, cls)
            if is_declared and (definition := objects.definition(cls)):
                self._add(f"the class {cls.__name__}", definition)
        return cls.__name__

    def _function(self, part: str, function: FunctionType) -> str:
        names, cells = function.__code__.co_freevars, function.__closure__ or ()
        closure = {name: _contents(cell) for name, cell in zip(names, cells, strict=True)}
        closure.pop("__class__", None)
        if not self._is_users(function):  # It may be a decorator's, with the user's inside.
            inside = [*closure.values(), *getattr(function, "registry", {}).values()]
            for each in inside if self._is_first(f"inside {part}", function) else ():
                if isinstance(each, FunctionType) and self._is_users(each):
                    self._add(part, each)
            return LIBRARY if package(function) == LIBRARY else function.__name__
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        if self._is_first(f"inside {part}", function):
            for default in defaults:  # One may be a cache, which must not hide a change of code.
                self._add(f"a default value in {part}", default, splits=0)
        if self._is_first("function", function):
            self._add_surroundings(function, closure)
        assigned = set(operands(function, "STORE_DEREF"))
        fixed = [value for name, value in closure.items() if name not in assigned]
        fixed = [each for each in (*defaults, *fixed) if _is_constant(each)]
        return digest([text_of(function), self._collection(part, fixed, 0)])

    def _add_surroundings(self, function: FunctionType, closure: dict[str, Any]) -> None:
        namespace = function.__globals__
        self._names |= names_in(function)
        for name in globals_in(function):
            if name in namespace and self._is_first(f"global {name}", namespace):
                self._add(f"the global {name}", namespace[name])
        for name in _imports_in(function):
            # It may not have been imported yet, and must count the same either way.
            with contextlib.suppress(Exception):
                spec = importlib.util.find_spec(top := name.partition(".")[0])
                if spec and self._is_users_package(top, spec.origin):
                    self._text("", importlib.import_module(name), 0)
        for name, value in closure.items():
            if self._is_first(f"variable {name}", value):
                self._add(f"the variable {name}", value)
        for name, value in vars(function).items():
            if not name.startswith("__"):
                self._add(f"the attribute {name}", value, owner=function.__name__)

    def _is_users(self, definition: Any) -> bool:
        name = package(definition)
        return self._is_users_package(name, getattr(sys.modules.get(name), "__file__", None))

    def _is_users_package(self, name: str, filename: str | None) -> bool:
        if name in self._packages or name == "__main__":
            return True
        if name in _NEVER_USERS or name.startswith("namedtuple_"):
            return False
        return not any(folder in (filename or "") for folder in ("site-packages", "dist-packages"))


def changed_parts(
    first: dict[str, str], varying: dict[str, str], before: dict[str, str], after: dict[str, str]
) -> list[str]:
    """Compare a label's parts with a problem's, from before and after a trial of its methods."""

    def is_allowed(name: str) -> bool:
        """A part that began full, and is full in another way, may hold rules as well as a cache."""
        old, now = first.get(name, BLANK), before.get(name, BLANK)
        return old.startswith(BLANK) or now.startswith(BLANK) or now in (old, varying.get(name))

    varied = {name for name in {*before, *after} if before.get(name) != after.get(name)}
    allowed = set(filter(is_allowed, {*varying, *varied}))
    changed = [x for x in (first.keys() & before.keys()) - allowed if first[x] != before[x]]
    inside = tuple(name + mark for name in allowed for mark in ".[")
    lone = [x for x in (first.keys() ^ before.keys()) - allowed if not x.startswith(inside)]
    return sorted(changed or lone)


def _is_blank(value: Any) -> bool:
    if type(value) is list and len(value) == 1:
        [value] = value
    is_empty = isinstance(value, list | dict | set | deque) and not value
    return is_empty or value is None or type(value) in (int, float, bool)


def _is_like_a_record(value: dict[Any, Any]) -> bool:
    return len(value) <= _MOST_KEYS_SPLIT and all(type(key) is str for key in value)


def _is_constant(value: Any) -> bool:
    is_tuple = type(value) is tuple and len(value) <= _ITEMS_AT_ONCE
    return all(map(_is_constant, value)) if is_tuple else type(value) in _ATOMS


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return None


def _imports_in(function: FunctionType) -> Iterator[str]:
    """The full names of what it imports for itself."""
    with contextlib.suppress(NoSource, ImportError):
        for node in ast.walk(source_of(function).node):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                name = "." * node.level + (node.module or "")
                yield (
                    name := importlib.util.resolve_name(
                        name, function.__globals__.get("__package__")
                    )
                )
                yield from (f"{name}.{alias.name}" for alias in node.names)
