"""What a step that is left to Python may do besides computing.

Such a step is known only by its operands. It just computes if they are plain values and installed
functions with no effects, unless it changes what may be the problem's data.
"""

from __future__ import annotations

import enum
import numbers
import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import starmap
from types import FunctionType, GeneratorType, ModuleType, NoneType

from statesearch._compiler.frontend.syntax import Step
from statesearch._compiler.ir import (
    ABSENT,
    Buffer,
    Form,
    Instruction,
    Known,
    Opaque,
    Record,
    Seq,
    Symbol,
    Type,
    class_of,
    is_array,
    options_of,
)
from statesearch._inspect import (
    is_frozen,
    is_generated,
    is_library,
    is_pure,
    is_pure_package,
    is_stable,
    package,
)

UNKNOWN = Opaque("a value that only Python has")
ACTS, WRITES, SHARES = "acts", "writes", "shares"
"""It may do anything, it may change an operand, and an operand holds data that can be changed."""

python_step = Instruction("python_step", lambda code, hazards: None)

_COMPUTING = "call", "unpack", "part", "display", "start", "next", "branch"
_UNCHANGING = str, bytes, tuple, frozenset, range, numbers.Number, enum.Enum, re.Pattern, NoneType
# `is_pure` asks what a function reads. These read a setting or a clock, and leave no mark.
_READING_PACKAGES, _READING = {"decimal", "statistics", "time"}, (hash, id)
_ACTING = re.compile(r"print|open|warn|sleep|dump|save.*|tofile|[gs]etcontext|tzset|samples")
_CHANGING = re.compile(
    r"_*((set|del)(attr|item)|i(add|sub|(mat)?mul|(true|floor)div|mod|pow|concat|.shift|and|x?or))_*"
    r"|(heap|insort|append|extend|pop|fill|put).*|.*update|from(list|bytes|unicode)|add|insert|merge"
    r"|remove|discard|clear|sort|reverse|rotate|setdefault|subtract|move_to_end|pack_into|byteswap"
    r"|place|copyto|resize|partition|at|itemset|setfield|setflags|nan_to_num|__dict__|vars"
)
"""All in those packages, and in the pure ones, that changes an object which it is given."""


def are_harmless(hazards: set[str]) -> bool:
    """Whether steps with these between them can be taken twice, or out of turn, unnoticed."""
    return ACTS not in hazards and not {WRITES, SHARES} <= hazards


def of_step(step: Step, operands: Sequence[Type]) -> set[str]:
    """Its hazards, given the types of its operands."""
    if step.kind == "import":
        name = step.detail[0].partition(".")[0]
        is_quiet = is_pure_package(name) or name in _READING_PACKAGES
        return set(_of_name(step.detail[1])) if is_quiet else {ACTS}
    if step.kind not in _COMPUTING:
        return {ACTS}
    found = {hazard for type_ in operands for inner in type_.walk() for hazard in _of_type(inner)}
    if step.kind == "call":
        callee, last = getattr(operands[0], "value", None), options_of(operands[-1])
        # NumPy may write to an array that comes after a ufunc's inputs, or after two arguments.
        is_late = len(operands) - (callee is not None) > getattr(callee, "nin", 2)
        is_named = not {None, "out", "overwrite_input"}.isdisjoint(step.detail.keywords)
        if is_named or (is_late and any(x == UNKNOWN or is_array(x) for x in last)):
            found.add(WRITES)
        if callee is getattr:
            found.update(_of_name(getattr(operands[2], "value", None)))
    return found


def _of_name(name: object) -> Iterator[str]:
    if not isinstance(name, str) or _ACTING.fullmatch(name):
        yield ACTS
    elif _CHANGING.fullmatch(name):
        yield WRITES


def _of_type(type_: Type) -> Iterator[str]:
    value, cls = getattr(type_, "value", None), class_of(type_)
    if callable(value) or isinstance(value, ModuleType):
        yield from _of_code(value)
    elif cls is None or isinstance(getattr(type_, "cls", None), Form):
        if cls in (FunctionType, GeneratorType) or (isinstance(type_, Opaque) and type_ != UNKNOWN):
            yield ACTS
    elif type_ != ABSENT:
        yield from _of_class(cls)
        if issubclass(cls, _UNCHANGING):
            return
        if isinstance(type_, Known | Symbol):  # What it holds has no type.
            yield ACTS
        if isinstance(type_, Seq | Buffer) or (
            isinstance(type_, Record) and not (is_stable(cls) or is_frozen(cls))
        ):
            yield SHARES


def _of_code(code: object) -> Iterator[str]:
    yield from () if code is operator.add else _of_name(getattr(code, "__name__", None))
    owner = getattr(code, "__self__", None)
    if isinstance(code, type):
        yield from _of_class(code)
    elif not isinstance(owner, type | ModuleType | NoneType):
        yield from _of_class(type(owner)) if isinstance(owner, _UNCHANGING) else [ACTS]
    elif not _is_quiet(getattr(code, "__objclass__", code)):
        yield ACTS


def _is_quiet(code: object) -> bool:
    if isinstance(code, FunctionType) and (is_library(code) or is_generated(code)):
        return True
    if (home := package(code)) == "logging":
        return False
    reads = (home in _READING_PACKAGES and is_stable(code)) or any(code is x for x in _READING)
    return reads or is_pure(code)


def _of_class(cls: type) -> Iterator[str]:
    """Python may call any of the methods that somebody wrote, or read any class attribute."""
    if issubclass(cls, defaultdict):  # Reading it adds keys.
        yield WRITES
    for base in cls.__mro__:
        if not (
            _is_quiet(base) if is_stable(base) else all(starmap(_is_inert, vars(base).items()))
        ):
            yield ACTS


def _is_inert(name: str, held: object) -> bool:
    for inside in "fget", "func", "__wrapped__":
        held = getattr(held, inside, held)
    if isinstance(held, FunctionType):
        return name.startswith("__annotate") or _is_quiet(held)
    is_plumbing = name[0] == name[-1] == "_" or name in ("_field_defaults", "_abc_impl")
    is_field = is_stable(type(held)) and hasattr(held, "__get__")
    return is_plumbing or is_field or isinstance(held, _UNCHANGING)
