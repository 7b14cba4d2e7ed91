"""Whose a function, a class or a module is: the user's, Python's, ours or another package's."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.util
import os
import sys
import weakref
from collections.abc import Iterable
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from statesearch._inspect.records import lookup

LIBRARY = "statesearch"
_NEVER_USERS = {LIBRARY, "attr", "attrs"}
_STABLE = _NEVER_USERS | {"numpy", "typing_extensions"}
"""Beside Python's own, the packages whose releases are trusted to keep their meaning."""
_STANDARD_FOLDER = os.path.dirname(contextlib.__file__)
_INERT = LIBRARY, "builtins", "enum"
_OWN_CLASS = vars(object)["__class__"]


def peek(value: object, name: str, default: object = None) -> Any:
    """An attribute that is really there. A ``__getattr__`` may invent any, without end."""
    try:
        cls: Any = type(value)
        return cls.__getattribute__(value, name)
    except AttributeError:
        return default


def is_impostor(value: object) -> bool:
    """Whether it can pass for an instance of another class, as a mock or a proxy does."""
    cls = type(value)
    return cls in weakref.ProxyTypes or lookup(cls, "__class__") is not _OWN_CLASS


def _module_name(definition: Any) -> str:
    if is_impostor(definition):
        definition = type(definition)
    if not isinstance(definition, type):
        definition = peek(definition, "__func__", definition)
    if isinstance(definition, FunctionType):
        return str(definition.__globals__.get("__name__"))
    if isinstance(definition, BuiltinFunctionType) and not definition.__module__:
        return type(definition.__self__).__module__
    is_module = isinstance(definition, ModuleType)
    return str(peek(definition, "__name__" if is_module else "__module__", ""))


def package(definition: Any) -> str:
    """A function's is that of its globals, since a decorator copies another's ``__module__``."""
    return _module_name(definition).partition(".")[0]


def _filename(name: str) -> str:
    return getattr(sys.modules.get(name), "__file__", None) or ""


def _is_standard(name: str, filename: str) -> bool:
    """A user's file may have the name of one of Python's."""
    is_elsewhere = filename.endswith(".py") and not filename.startswith(_STANDARD_FOLDER)
    return name in sys.stdlib_module_names and not is_elsewhere


def is_standard(definition: Any) -> bool:
    """Whether it is part of Python."""
    return _is_standard(name := package(definition), _filename(name))


@functools.cache
def is_standard_file(filename: str) -> bool:
    """Whether a file belongs to Python's own library, whose lines a user cannot change."""
    return filename.startswith((_STANDARD_FOLDER, "<frozen ")) and "-packages" not in filename


def is_installed(definition: Any) -> bool:
    """Whether it is in the folder for installed packages."""
    return is_installed_file(_filename(package(definition)))


def is_installed_file(filename: str) -> bool:
    """Whether it is among the installed packages."""
    return "site-packages" in filename or "dist-packages" in filename


def is_stable(definition: Any) -> bool:
    """Whether its name says all about it."""
    return package(definition) in _STABLE or is_standard(definition)


def is_mixin(cls: type) -> bool:
    """Whether this is one of Python's classes that add no data."""
    return cls is object or cls.__module__ in ("abc", "typing", "collections.abc")


def public_name(definition: Any) -> str:
    """A name that survives a move between a package's private modules, or from Python to C."""
    return f"{package(definition).lstrip('_')}.{definition.__name__}"


def release_of(definition: Any) -> str:
    """The version of an installed package, and a digest of the file that defines this."""
    version = vars(sys.modules.get(package(definition), sys)).get("__version__")
    filename = _filename(_module_name(definition))
    with contextlib.suppress(OSError):
        if filename.endswith(".py"):
            return f"{version} {hashlib.sha256(Path(filename).read_bytes()).hexdigest()}"
    return str(version)


class Origins:
    """Tells the user's code, which is followed, from what is installed."""

    def __init__(self, own: Iterable[Any]) -> None:
        """The packages of the ``own`` definitions are the user's even if they are installed."""
        self._packages = {package(each) for each in own if each}
        self._classes: dict[type, bool] = {}

    def is_users(self, definition: Any) -> bool:
        return self._is_users(name := package(definition), _filename(name))

    def is_all_users(self, cls: type) -> bool:
        """Whether it has no base whose code could use its attributes without being followed."""
        if cls not in self._classes:
            self._classes[cls] = self.is_users(cls) and all(
                self.is_users(base) or is_mixin(base) or package(base) in _INERT
                for base in cls.__mro__
            )
        return self._classes[cls]

    def is_users_import(self, name: str) -> bool:
        """The same for a module's name. It may not have been imported yet."""
        spec = importlib.util.find_spec(top := name.partition(".")[0])
        return spec is not None and self._is_users(top, spec.origin or "")

    def _is_users(self, name: str, filename: str) -> bool:
        if name in _NEVER_USERS or _is_standard(name, filename) or name.startswith("namedtuple_"):
            return False
        return name in self._packages or name == "__main__" or not is_installed_file(filename)
