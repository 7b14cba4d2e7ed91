"""The well-known ways in which code gets what is in no object, such as a file's contents."""

from __future__ import annotations

import os
from typing import Any

from statesearch._inspect.walk.origins import package

_READERS = {
    *("open", "input", "eval", "exec", "globals", "__import__", "import_module", "connect"),
    *("load", "loadtxt", "genfromtxt", "fromfile", "memmap", "GzipFile", "ZipFile", "getline"),
    *("listdir", "glob", "exists", "isfile", "getenv", "getcontext"),
}

PATH_METHODS = ".read_text", ".read_bytes", ".open", ".exists", ".is_file", ".glob"
"""These read, in code that has a path."""


def is_reader(installed: Any) -> bool:
    """Whether this installed function or class is one of them."""
    name = getattr(installed, "__name__", "")
    holder = type(getattr(installed, "__self__", None))
    return name in _READERS or name.startswith("read_") or holder.__name__.startswith("Random")


def is_path_class(value: object) -> bool:
    """Whether its instances stand for files."""
    return (
        isinstance(value, type) and package(value) == "pathlib" and issubclass(value, os.PathLike)
    )
