"""Which attributes of classes, modules and functions the code that has been met can reach."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator, Mapping
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    WrapperDescriptorType,
)
from typing import Any

from statesearch._core import Problem
from statesearch._inspect.records import is_generated
from statesearch._inspect.walk.contents import is_special
from statesearch._inspect.walk.graph import is_code
from statesearch._inspect.walk.origins import Origins, is_impostor, package, peek
from statesearch._inspect.walk.uses import Uses

_MAKERS = {"__init__", "__post_init__", "__attrs_post_init__", "__new__"}
# With one of these, code can make another instance of a class that it does not name.
COPIERS = "type", ".__class__", "replace", ".replace", "evolve", ".evolve"
_NEVER_CALLED = {"__annotate__", "__annotate_func__", "__init_subclass__", "__set_name__"}
_BOOKKEEPING = {"_abc_impl", "_is_protocol", "_is_runtime_protocol"}
_NAMED_TUPLES = {"_make", "_replace", "_asdict", "_fields", "_field_defaults"}


class Members:
    """Attributes that wait until some code can reach them."""

    def __init__(self, problem: object, origins: Origins, uses: Uses) -> None:
        self._problem, self._origins, self._uses = problem, origins, uses
        self._owners: list[tuple[Any, str, dict[str, Any]]] = []
        self._bindings: list[tuple[Mapping[str, Any], set[str]]] = []
        self._called: set[type] = set()
        self._has_class_methods = False
        self._looked_at = 0
        self._known: object = None

    def add(self, owner: object, node: str, held: Mapping[str, Any]) -> None:
        """Have an owner's attributes wait."""
        self._bindings.append((held, set(held)))
        held = dict(held)
        if isinstance(owner, type):
            held["__subclasses__"] = type.__subclasses__(owner)
            finder = held.get("__getattr__")
            if type(finder) is FunctionType and is_generated(finder):
                # With slots, attrs keeps cached properties here, and the user's own __getattr__.
                properties, held["__getattr__"], *_ = finder.__defaults__  # type: ignore[misc]
                held |= properties
        self._owners.append((owner, node, held))

    def bindings(self) -> Iterator[tuple[Mapping[str, Any], str]]:
        """Each owner's namespace, with each name that was reached in it, or would be if it were."""
        named = {name[1:] for name in self._uses.names if name[:1] == "."}
        for (namespace, names), (_, _, waiting) in zip(self._bindings, self._owners, strict=True):
            yield from ((namespace, name) for name in named | (names - waiting.keys()))

    def may_call(self, cls: type) -> None:
        """Note that the code has a class itself, and not only instances of it."""
        self._called.update(cls.__mro__)

    def can_call(self, cls: type) -> bool:
        """Whether the code has this class, or one that inherits from it."""
        return cls in self._called

    def newly_reached(self, tick: Callable[[], None]) -> Iterator[tuple[str, str, str, object]]:
        """Each as its part, its owner's node, any name by which it is found, and its value."""
        uses = self._uses
        known = len(uses.names), uses.is_wild, len(self._called), self._has_class_methods
        start = self._looked_at if known == self._known else 0
        self._known, self._looked_at = known, len(self._owners)
        for owner, node, waiting in self._owners[start:]:
            tick()
            is_class = isinstance(owner, type)
            is_closed = not is_class or self._origins.is_all_users(owner)
            for name in [x for x in sorted(waiting) if self._is_reached(owner, x, waiting[x])]:
                value = waiting.pop(name)
                value = getattr(owner, name) if is_class and _is_lazy(value) else value
                self._has_class_methods |= isinstance(value, classmethod)
                for matched in value if name == "__match_args__" else ():
                    uses.add_any_use(f".{matched}")
                kind = "method" if is_code(value) else "class attribute"
                found_as = f".{name}" if is_closed and f".{name}" in uses.names else ""
                yield f"the {kind if is_class else 'attribute'} {name}", node, found_as, value

    def _is_reached(self, owner: Any, name: str, value: Any) -> bool:
        is_named, is_wild = f".{name}" in self._uses.names, self._uses.is_wild
        if not isinstance(owner, type):
            return is_named or name == "__getattr__" or (is_wild and not is_special(name))
        if _is_plumbing(owner, name, value):
            return False
        if name[0] == name[-1] == "_":
            is_method = is_code(value) and not _is_lazy(value)
            return self._is_special_method(owner, name, value) if is_method else is_named
        if is_named or (owner in type(self._problem).__mro__ and hasattr(Problem, name)):
            return is_named
        installed = (base for base in owner.__mro__ if not self._origins.is_users(base))
        is_override = any(name in vars(base) for base in installed)
        return is_wild or is_override or not self._origins.is_all_users(owner)

    def _is_special_method(self, owner: type, name: str, value: Any) -> bool:
        """Whether it is the user's, and Python may call it."""
        if name in _NEVER_CALLED or (name == "__repr__" and owner in type(self._problem).__mro__):
            return False
        if name in _MAKERS and owner not in self._called and not self._has_class_methods:
            # What made an object shows in its attributes.
            return any(x in self._uses.names for x in (*COPIERS, f".{name}")) and self._is_own(
                value
            )
        if isinstance(value, WrapperDescriptorType):
            return value.__name__ != name
        return self._is_own(value)

    def _is_own(self, method: Any) -> bool:
        """Each version of Python puts other methods in a class."""
        if is_impostor(method):
            return True
        if isinstance(method, staticmethod | classmethod):
            method = method.__func__
        if isinstance(method, FunctionType):
            method = getattr(method, "__wrapped__", method)
            return self._origins.is_users(method) and not is_generated(method)
        if isinstance(method, BuiltinFunctionType):
            return not isinstance(method.__self__, type)
        return not (isinstance(method, type) or peek(method, "__objclass__"))


def _is_lazy(value: object) -> bool:
    """Whether it stands for an attribute that Python makes when that is first read."""
    return package(type(value)) == "dataclasses" and is_code(value)


def _is_plumbing(cls: type, name: str, value: object) -> bool:
    """Whether it came with the kind of class. What the user declared counts in another way."""
    if isinstance(value, MemberDescriptorType | GetSetDescriptorType) or name in _BOOKKEEPING:
        return True
    if issubclass(cls, enum.Enum):
        return name in cls.__members__ or (name[0] == name[-1] == "_" and not is_code(value))
    own_fields = vars(cls).get("_fields") if issubclass(cls, tuple) else None
    return own_fields is not None and (name in own_fields or name in _NAMED_TUPLES)
