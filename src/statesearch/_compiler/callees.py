"""The functions that machine code may have CPython call, and what it needs in order to call them.

Each is pure: its result depends on its arguments alone, and it changes nothing. So a call may be
made on any thread, twice, or not at all if its result is remembered. Code names a function by its
place in ``RESULTS``, and finds all addresses through one symbol, so it serves any process.
"""

from __future__ import annotations

import binascii
import cmath
import ctypes
import functools
import hashlib
import math
import operator
import re
import statistics
import struct
import sys
import threading
import traceback
import zlib
from itertools import islice
from typing import Any

from statesearch._compiler.memory import Function, Halves, Struct, interruptions
from statesearch._compiler.numpy_callee import Pieces, call_numpy
from statesearch._compiler.regex_programs import may_be_exponential, program_for

Spans = tuple[tuple[int, int], ...]
"""Where a match and each of its groups start and end."""

API_SYMBOL = "cpython.api"
RAISED = ValueError, TypeError, OverflowError, ZeroDivisionError
"""What machine code raises in its turn. Any other exception is left for Python to meet again."""
HASHES: tuple[Any, ...] = tuple(
    getattr(hashlib, name)
    for name in sorted(hashlib.algorithms_guaranteed)
    if hasattr(hashlib, name) and not name.startswith("shake")
)


def digest(algorithm: int, data: bytes, /, **options: Any) -> Any:
    """That of some data, by one of ``HASHES``."""
    return HASHES[algorithm](data, **options).digest()


def _compiled(pattern: str, flags: int) -> re.Pattern[str]:
    if flags & re.DEBUG:
        raise ValueError("This flag prints.")
    return re.compile(pattern, flags)


@functools.lru_cache(maxsize=512)
def _matcher(pattern: str, flags: int) -> re.Pattern[str]:
    """A match holds the GIL, and only on the main thread can Ctrl-C end it."""
    if may_be_exponential(compiled := _compiled(pattern, flags)):
        raise ValueError("This pattern is left to the caller's thread.")
    return compiled


def pattern_facts(pattern: str, flags: int) -> tuple[int, int]:
    """The flags that a pattern ends up with, and its number of groups."""
    return (compiled := _compiled(pattern, flags)).flags, compiled.groups


@functools.lru_cache(maxsize=512)
def matching_program(pattern: str, flags: int) -> tuple[int, ...]:
    """See ``regex_programs``."""
    return program_for(_compiled(pattern, flags))


def group_names(pattern: str, flags: int) -> tuple[tuple[str, int], ...]:
    """Each name with its group's number."""
    return tuple(_compiled(pattern, flags).groupindex.items())


def first_match(method: str, pattern: str, flags: int, text: str, start: int, end: int) -> Spans:
    """What ``match``, ``fullmatch`` or ``search`` finds. It is empty if that is nothing."""
    found = getattr(_matcher(pattern, flags), method)(text, start, end)
    return found.regs if found else ()


def all_matches(
    pattern: str, flags: int, text: str, start: int, end: int, most: int
) -> list[Spans]:
    """What ``finditer`` finds, or the first ``most`` of that if it is positive."""
    matches = _matcher(pattern, flags).finditer(text, start, end)
    return [found.regs for found in (islice(matches, most) if most > 0 else matches)]


def substituted(pattern: str, flags: int, template: str, text: str, most: int) -> tuple[str, int]:
    """What ``subn`` gives."""
    return _matcher(pattern, flags).subn(template, text, most)


def _named(owner: object, names: str, result: object) -> dict[Any, Any]:
    return {getattr(owner, name): result for name in names.split()}


_CASES = "capitalize lower swapcase title upper"
_EDITS = "center expandtabs ljust lstrip removeprefix removesuffix rjust rstrip strip zfill"

PUBLIC: dict[Any, Any] = {
    **_named(math, "acosh asinh atanh cbrt cosh erf erfc exp2 expm1 gamma ldexp lgamma", float),
    **_named(math, "log1p nextafter remainder sinh tanh ulp", float),
    math.frexp: tuple[float, int],
    math.modf: tuple[float, float],
    float.as_integer_ratio: tuple[int, int],
    int.to_bytes: bytes,
    **_named(str, "casefold expandtabs", str),
    **_named(bytes, f"{_CASES} {_EDITS} translate", bytes),
    **_named(bytes, "isalnum isalpha isascii isdigit islower isspace istitle isupper", bool),
    **_named(bytes, "split rsplit splitlines", list[bytes]),
    **_named(bytes, "partition rpartition", tuple[bytes, bytes, bytes]),
    **_named(zlib, "adler32 crc32", int),
    **_named(binascii, "hexlify unhexlify", bytes),
    binascii.crc32: int,
    **_named(cmath, "cos exp log rect sin sqrt tan", complex),
    cmath.phase: float,
    cmath.polar: tuple[float, float],
    struct.pack: bytes,
}
"""The type of each one's result, for those that a user's code calls with no more ado."""
SUMMARIES: dict[Any, Any] = {
    math.fsum: float,
    **_named(statistics, "pstdev stdev", float),
    **_named(statistics, "mean pvariance variance", int | float),
}
"""Those that take the items of any iterable."""
SIGNED = cmath.log, cmath.phase, cmath.polar, cmath.sqrt, struct.pack, format, repr, str.__mod__
"""Those for which ``-0.0`` and ``0.0`` may give unequal results."""
RESULTS: dict[Any, Any] = {
    **PUBLIC,
    **SUMMARIES,
    **dict.fromkeys((format, repr, str.__mod__), str),
    operator.truediv: complex,
    float: float,
    **_named(math, "comb factorial perm", int),
    **_named(str, "capitalize center title", str),
    **_named(str, "isidentifier istitle", bool),
    str.rpartition: tuple[str, str, str],
    str.rsplit: list[str],
    int.from_bytes: int,
    bytes.fromhex: bytes,
    re.escape: str,
    digest: bytes,
    pattern_facts: tuple[int, int],
    group_names: tuple[tuple[str, int], ...],
    matching_program: tuple[int, ...],
    first_match: Spans,
    all_matches: tuple[Spans, ...],
    substituted: tuple[str, int],
    call_numpy: Pieces,
}


def _on_error(error: BaseException) -> int:
    """Its place in ``RAISED`` if a function in C raised it, or else -1. A signal's is kept."""
    if error.__traceback__ is None and type(error) in RAISED:
        return RAISED.index(type(error))
    if threading.current_thread() is threading.main_thread():
        frames = traceback.walk_tb(error.__traceback__)
        modules = {str(frame.f_globals.get("__name__")) for frame, _ in frames}
        packages = {x.partition(".")[0] for x in modules - {__name__, call_numpy.__module__}}
        is_from_handler = bool(packages - sys.stdlib_module_names - {"numpy"})
        if is_from_handler or not isinstance(error, Exception):
            interruptions.append(error)
    return -1


class Api(Struct):
    """Some of CPython's C functions, and the addresses of objects."""

    functions: int
    on_error: int
    is_busy: Halves
    """Whether a thread is in a call. It is only a hint."""
    PyGILState_Ensure: Function
    PyGILState_Release: Function
    PyMarshal_ReadObjectFromString: Function
    PyMarshal_WriteObjectToString: Function
    PyObject_Call: Function
    PyObject_CallOneArg: Function
    PyTuple_GetItem: Function
    PyLong_AsSsize_t: Function
    PyBytes_AsString: Function
    PyBytes_Size: Function
    PyErr_Fetch: Function
    PyErr_NormalizeException: Function
    PyErr_Clear: Function
    PyException_SetTraceback: Function
    Py_DecRef: Function


_FUNCTIONS = tuple(RESULTS)


@functools.cache
def api() -> Api:
    """The one that ``API_SYMBOL`` names."""
    found = {name: Function.of_cpython(name) for name in Api.fields if name.startswith("Py")}
    made = Api(functions=id(_FUNCTIONS), on_error=id(_on_error), is_busy=Halves.of([0]), **found)
    # Daemon threads may still be making calls while the interpreter clears its modules.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((made, _FUNCTIONS, _on_error)))
    return made
