"""All that may be done with baggage, besides passing it on: copying it, and adding to it."""

from __future__ import annotations

import copy
import operator
from collections.abc import Sequence
from types import NoneType

from statesearch._compiler.frontend.classes import BOUND
from statesearch._compiler.ir import (
    NONE,
    Baggage,
    Known,
    Refusal,
    Type,
    Union,
    Value,
    class_of,
    options_of,
)
from statesearch._compiler.primitives import Builder, known

USED = "uses the baggage at"
_METHODS: dict[Type, object] = {Known("append"): list.append, Known("copy"): list.copy}


def is_used(function: object, arguments: Sequence[Value]) -> bool:
    """Whether a built-in is given baggage, other than to put it in a field."""
    used = arguments[:2] if function is setattr or function is object.__setattr__ else arguments
    return any(type(option) is Baggage for each in used for option in options_of(each.type))


def call(b: Builder, function: object, arguments: Sequence[Value], *, is_plain: bool) -> Value:
    """Lower such a call, which ``is_plain`` if it has no other arguments.

    What is allowed can raise no exception in Python, whatever the baggage holds.
    """
    place, given = next(
        (place, option)
        for place, each in enumerate(arguments)
        for option in options_of(each.type)
        if isinstance(option, Baggage)
    )
    if is_plain and isinstance(arguments[place].type, Union):
        before, after = arguments[:place], arguments[place + 1 :]
        return b.split(arguments[place], lambda each: b.call(function, *before, each, *after))
    if (
        is_plain
        and given.holds is not NoneType
        and (result := _of_sequence(b, function, given, arguments))
    ):
        return result
    if not b.is_optional:  # Within a union, the refusal itself would be just a fault.
        b.declare((USED, given.place))
    raise Refusal(f"a use of {given.name}")


def _of_sequence(
    b: Builder, function: object, given: Baggage, arguments: Sequence[Value]
) -> Value | None:
    first, *rest = types = [each.type for each in arguments]
    own, is_list = Value(Baggage(given.place, given.holds, is_own=True)), given.holds is list
    may_change = first is given and (given.is_own or not is_list)
    if not rest:
        is_copy = (
            function is given.holds or function is copy.copy or (is_list and function is list.copy)
        )
        return own if is_copy else None
    if rest[1:]:
        return None
    if function is operator.add or (function is operator.iadd and may_change):
        return own if all(map(given.takes, types)) else None
    if function is operator.getitem and class_of(rest[0]) is slice:
        return own if {*rest[0].inner} == {NONE} else None
    if function is list.append and is_list and may_change:
        return known(None)
    if function is getattr and is_list and (method := _METHODS.get(rest[0])):
        return b.pack(BOUND, [known(method), arguments[0]])
    return None
