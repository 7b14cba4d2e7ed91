"""The installed code that is known to depend on nothing but its arguments.

All other installed code may read a file, a clock or a setting of its own, and so counts as unseen.
Leaving a name out of these lists costs time, and never a wrong answer.
"""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

from statesearch._inspect.walk.origins import LIBRARY, is_stable, package, peek

_PURE_PACKAGES = {
    *("math", "cmath", "numbers", "fractions", "operator", "itertools", "functools", "copy"),
    *("collections", "collections_abc", "heapq", "bisect", "array", "graphlib", "weakref"),
    *("string", "re", "textwrap", "unicodedata", "struct", "json", "base64", "binascii"),
    *("zlib", "hashlib", "blake2", "abc", "enum", "dataclasses", "attr", "attrs", "contextlib"),
    *("types", "typing", "typing_extensions"),
}
_PURE_NAMES = {
    *("sys.intern", "sys.float_info", "time.sleep", "argparse.Namespace"),
    *("thread.lock", "thread.RLock", "warnings.warn"),
    *(
        f"logging.{x}"
        for x in ("debug", "info", "warning", "error", "exception", "critical", "log")
    ),
}
# The few in those packages that tell of the process.
_IMPURE_NAMES = {
    *("get_disabled", "get_run_validators", "get_cache_token", "get_overloads"),
    *("getweakrefcount", "getweakrefs"),
}
# Built-ins are a closed set, so here the exceptions can be listed. Hashes differ between processes.
_IMPURE_BUILTINS = {"input", "eval", "exec", "globals", "__import__", "breakpoint", "hash", "id"}
_NUMPY_MAKERS = {
    *("array", "asarray", "asanyarray", "ascontiguousarray", "frombuffer", "fromiter", "arange"),
    *("zeros", "ones", "full", "empty", "eye", "identity", "indices", "ndindex", "ndenumerate"),
    *("ndarray", "recarray", "matrix", "iinfo", "finfo", "isscalar"),
}


def is_pure_package(name: str) -> bool:
    """Whether all that this package of Python's offers is pure."""
    return name.lstrip("_") in _PURE_PACKAGES


def is_pure(installed: Any) -> bool:
    """Whether this function, class or whole module is."""
    home, name = package(installed), peek(installed, "__name__", "")
    if (numpy := sys.modules.get("numpy")) and "numpy" in (home, package(type(installed))):
        kinds = numpy.ufunc, type(numpy.sum)  # The second has the functions that take arrays.
        if isinstance(installed, type) and name != "datetime64":  # That one tells the time.
            return name in _NUMPY_MAKERS or issubclass(
                installed, (*kinds, numpy.generic, numpy.dtype)
            )
        return name in _NUMPY_MAKERS or isinstance(installed, kinds)
    if not is_stable(installed):
        return home.startswith("namedtuple_")
    if isinstance(installed, ModuleType):
        return is_pure_package(home)
    if home == LIBRARY:  # Its public functions read files, and search within time limits.
        return isinstance(installed, type) or "." in installed.__qualname__ or name[:1] == "_"
    if home == "builtins":
        return name not in _IMPURE_BUILTINS
    if is_pure_package(home):
        return name not in _IMPURE_NAMES
    return f"{home.lstrip('_')}.{name}" in _PURE_NAMES
