"""The table of primitives: what each built-in means, for operands of which types.

An entry is made in one of three ways:

- :func:`emits` gives a result type and a function that writes LLVM.
- :func:`expands` gives a function that builds IR from other primitives.
- :func:`runs` names a function of the runtime, which is compiled as the user's are.

A pattern's answer for a type never changes, so it may not look at what a site holds.
Patterns match exact built-in types only. The front end deals with subclasses before it comes here.
An entry's ``example`` is an expression, or statements that return, in an int ``n`` from -4 to 4
and a tuple ``t`` of ints. The tests compare each with Python.
"""

from __future__ import annotations

import functools
import operator
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import attrs

from statesearch._compiler.ir import Instruction, Reason, Type, Value, name_of
from statesearch._compiler.primitives.builder import Builder
from statesearch._compiler.primitives.patterns import Pattern

F = TypeVar("F", bound=Callable[..., Any])
Operand = Pattern | None | Any
"""A test of a type, ``None`` for any value, or last of all ``...`` for any more arguments."""


@attrs.frozen
class Primitive:
    """One meaning of a function."""

    function: object
    operands: tuple[Pattern | None, ...]
    takes_more: bool
    lower: Callable[..., Value]
    """Takes a :class:`Builder` and the call's arguments."""
    example: str

    def matches(self, types: Sequence[Type], has_keywords: bool) -> bool:
        extra = len(types) - len(self.operands)
        if extra < 0 or ((extra or has_keywords) and not self.takes_more):
            return False
        for test, type_ in zip(self.operands, types, strict=False):
            if test is not None and not test(type_):
                return False
        return True


PRIMITIVES: dict[int, list[Primitive]] = defaultdict(list)
"""By the ``id`` of the function, in the order in which they are tried."""
VARIADIC: dict[object, object] = {}
"""For a function that takes any number of arguments, that of the runtime which takes ``*items``."""
NUMPY: dict[str, list[Primitive]] = {}
"""The entries for NumPy's functions, by their names in it, since only the user imports it."""
OTHER_NUMPY: list[Callable[[Any], Iterable[Primitive]]] = []
"""What gives, from the module, the entries to try after those."""


@functools.cache
def _numpy_entries(numpy: object) -> dict[int, list[Primitive]]:
    found = {id(operator.attrgetter(name)(numpy)): entries[:] for name, entries in NUMPY.items()}
    for entry in (entry for others in OTHER_NUMPY for entry in others(numpy)):
        found.setdefault(id(entry.function), []).append(entry)
    return found


def entries_of(function: object) -> Sequence[Primitive]:
    """A function's entries, in the order in which they are tried."""
    if id(function) in PRIMITIVES:
        return PRIMITIVES[id(function)]
    numpy = sys.modules.get("numpy")
    # Another thread may be half way through importing it.
    return _numpy_entries(numpy).get(id(function), ()) if hasattr(numpy, "linalg") else ()


def expands(function: object, *operands: Operand, example: str = "") -> Callable[[F], F]:
    """Add an entry for a function that takes a builder and values."""

    def add(lower: F) -> F:
        takes_more = operands[-1:] == (...,)
        patterns = operands[: len(operands) - takes_more]
        PRIMITIVES[id(function)].append(Primitive(function, patterns, takes_more, lower, example))
        return lower

    return add


def emits(
    function: object,
    *operands: Operand,
    result: Type | Callable[..., Type],
    fails: Reason | None = None,
    example: str = "",
) -> Callable[[F], F]:
    """Add an entry for a function that takes a ``Code`` and operands, and gives words.

    ``result`` may be a function of the operands' types. ``fails`` is passed on, if there is one.
    """

    def add(emit: F) -> F:
        what = Instruction(name_of(function).strip("_"), emit)
        constants = {"fails": fails} if fails else {}

        def lower(b: Builder, *values: Value) -> Value:
            type_ = result if isinstance(result, Type) else result(*(v.type for v in values))
            return b.apply(what, type_, *values, **constants)

        expands(function, *operands, example=example)(lower)
        return emit

    return add


def runs(function: object, *operands: Operand, body: object, example: str = "") -> None:
    """Add an entry for a function of the runtime."""

    @expands(function, *operands, example=example)
    def lower(b: Builder, /, *arguments: Value, **keywords: Value) -> Value:
        return b.call(body, *arguments, **keywords)
