"""The built-ins that ask one operand's class what to do: truth, length, items, loops and keys."""

from __future__ import annotations

import dataclasses
import enum
import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.frontend import attributes, operators, records
from statesearch._compiler.frontend.classes import (
    BASES,
    call_special,
    contents,
    is_native,
    slot_owner,
)
from statesearch._compiler.ir import (
    BOOL,
    OVERFLOW,
    Failure,
    Known,
    Object,
    Reason,
    Refusal,
    Symbol,
    Value,
    class_of,
    describe,
    general,
    raising,
)
from statesearch._compiler.primitives import Builder, apply_primitive, known, objects, tables
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.runtime import dicts, hashes, intrinsics, iteration
from statesearch._inspect import (
    MISSING,
    builtin_base,
    fields,
    is_value,
    key_fields,
    lookup,
    own_method,
)

SPECIAL_METHODS: dict[str, Callable[..., object]] = {
    "__abs__": abs,
    "__bool__": bool,
    "__contains__": operator.contains,
    "__delitem__": operator.delitem,
    "__float__": float,
    "__getitem__": operator.getitem,
    "__index__": operator.index,
    "__int__": int,
    "__invert__": operator.invert,
    "__iter__": runtime.iterable,
    "__len__": len,
    "__neg__": operator.neg,
    "__pos__": operator.pos,
    "__reversed__": reversed,
    "__setitem__": operator.setitem,
}
_INDEXING = operator.getitem, operator.setitem, operator.delitem
_ADDS_A_KEY = Reason(
    "reading a missing key of a defaultdict in the data, which adds it: that is a side effect",
    "Use .get(key, default).",
)


def with_contents(
    b: Builder,
    function: object,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value] | None = None,
) -> Value | None:
    """Try a primitive again, on the contents of the arguments for which Python would use those."""

    def plain(place: int, value: Value) -> Value:
        cls = class_of(value.type)
        if is_native(value.type) or not isinstance(cls, type):
            return value
        if function in _INDEXING and place == 1 and lookup(cls, "__index__") is not MISSING:
            return b.call(operator.index, value)
        owner = getattr(function, "__objclass__", None)
        is_method = owner is str or (owner is not None and place == 0)
        is_plain = function is operator.contains and not own_method(cls, "__eq__")
        is_used = is_method or is_plain or function in (ord, runtime.characters)
        return contents(b, value) if is_used and builtin_base(cls) else value

    others = [plain(place, value) for place, value in enumerate(arguments)]
    if all(map(operator.is_, others, arguments)):
        return None
    return apply_primitive(b, function, others, keywords or {})


def on_contents(b: Builder, name: str, owner: Value, *arguments: Value) -> Value:
    """A built-in's special method, whatever a subclass has put in its place."""
    function, inner = SPECIAL_METHODS[name], contents(b, owner)
    cls = class_of(owner.type)
    if name == "__getitem__" and not is_native(owner.type) and builtin_base(cls) is dict:
        if own_method(cls, "__missing__"):
            return b.call(dicts.get_or_missing, owner, inner, *arguments)
        if issubclass(cls, defaultdict):
            place = b.call(runtime.tables.find, inner, *arguments)
            b.check(b.call(operator.ge, place, known(0)), _ADDS_A_KEY)
            return b.call(runtime.tables.item_at, inner, b.part(inner, 1), place)
    return apply_primitive(
        b, function, [inner, *arguments], {}, partial(with_contents, b, function)
    )


def _special(name: str, b: Builder, owner: Value, /, *arguments: Value) -> Value:
    def of_option(owner: Value) -> Value:
        if is_native(owner.type):
            return on_contents(b, name, owner, *arguments)
        cls = class_of(owner.type)
        base = slot_owner(cls, name)
        if name == "__index__" and issubclass(cls, int):
            base = int
        if base in BASES:
            return on_contents(b, name, owner, *arguments)
        if base is not None:
            raise Refusal(f"{name} of {describe(owner.type)}")
        if name == "__invert__" and lookup(cls, name) is enum.Flag.__invert__:
            inverse = b.read_of(b.general(owner), "method", name)
            return b.present(inverse, Reason("inverting this flag"))
        if lookup(cls, name) is MISSING:
            return _without(b, name, owner, *arguments)
        return b.split(call_special(b, owner, name, *arguments), partial(_checked, b, name))

    return b.split(owner, of_option)


def _checked(b: Builder, name: str, result: Value) -> Value:
    """What Python makes of a special method's result."""
    if name == "__len__":
        count = b.call(operator.index, result)
        b.check(b.call(operator.ge, count, known(0)), raising(ValueError, "a negative length"))
        return count
    wanted = {"__bool__": bool, "__int__": int, "__index__": int, "__float__": float}.get(name)
    if wanted is not None and (
        class_of(result.type) is not wanted or len(getattr(result.type, "kinds", "1")) > 1
    ):
        raise Failure(Reason(f"a {name} that returns {describe(result.type)}"))
    if name == "__index__" and p.wide(result.type):
        raise Failure(OVERFLOW)
    if name == "__iter__" and p.iterator(result.type):
        return b.call(runtime.iterable, result)
    if name == "__iter__" and not p.generator(result.type):
        raise Refusal(f"an __iter__ that returns {describe(result.type)}", "Use `yield`.")
    return b.call(bool, result) if name == "__contains__" else result


def _without(b: Builder, name: str, owner: Value, *arguments: Value) -> Value:
    """What Python falls back on when a class lacks a special method."""

    def has(method: str) -> bool:
        return lookup(class_of(owner.type), method) is not MISSING

    if name == "__bool__":
        return b.call(bool, b.call(len, owner)) if has("__len__") else known(True)
    if name == "__contains__":
        return b.call(iteration.contains, owner, *arguments)
    if (
        name == "__reversed__"
        and has("__getitem__")
        and builtin_base(class_of(owner.type)) is not dict
    ):
        return b.call(iteration.reversed_, owner)
    if name in ("__int__", "__float__") and has("__index__"):
        return b.call(SPECIAL_METHODS[name], b.call(operator.index, owner))
    if name == "__iter__" and has("__getitem__"):
        raise Refusal(f"a loop over {describe(owner.type)}, which has no __iter__", "Give it one.")
    what = f"{name} of {describe(owner.type)}, which has none"
    # int() and float() can also read text, and a class can have a __class_getitem__.
    is_sure = name not in ("__int__", "__float__") and not issubclass(class_of(owner.type), type)
    raise Failure(raising(TypeError, what) if is_sure else Reason(what))


def _truth(b: Builder, value: Value) -> Value:
    is_bool = general(value.type) == BOOL
    return value if is_bool else _special("__bool__", b, value)


def _not(b: Builder, value: Value) -> Value:
    truth = _truth(b, value)
    answer = b.call(operator.xor, truth, known(True))
    if truth.narrows is not None and not isinstance(answer.type, Known):
        tested, yes, no = truth.narrows
        answer.narrows = tested, no, yes
    return answer


def _digest(b: Builder, key: Value, seed: Value) -> Value:
    def of_option(key: Value) -> Value:
        if is_native(key.type):
            return apply_primitive(b, runtime.digest, [key, seed], {})
        cls = class_of(key.type)
        if lookup(cls, "__hash__") is None:
            raise Failure(raising(TypeError, f"hashing {describe(key.type)}"))
        tables.refuse_own_equality(key.type)
        if own_method(cls, "__eq__"):
            return b.call(intrinsics.digest_compared, tables.compared_parts(b, key, "table"), seed)
        base = slot_owner(cls, "__eq__")
        if base is object and isinstance(general(key.type), Symbol | Object):
            return objects.digest_symbol(b, key, seed)
        if base in BASES:
            return b.call(runtime.digest, contents(b, key), seed)
        names = fields(cls) if base is None and is_value(cls) else key_fields(cls)
        if names is not None:
            return b.call(runtime.digest, operators.as_tuple(b, key, names), seed)
        raise Refusal(f"{describe(key.type)} as a key", "Use ints, strings, tuples and records.")

    return b.split(key, of_option)


def _hash(b: Builder, value: Value) -> Value:
    def of_option(value: Value) -> Value:
        cls = class_of(value.type)
        if p.plain_integer(value.type):
            return b.call(hashes.of_int, b.call(int, value))
        if isinstance(cls, type) and slot_owner(cls, "__hash__") is tuple:
            return b.call(hashes.of_tuple, contents(b, value))
        if isinstance(cls, type) and own_method(cls, "__hash__") and not issubclass(cls, enum.Enum):
            result = call_special(b, value, "__hash__")
            if p.plain_integer(result.type):
                return b.call(hashes.as_hash, b.call(int, result))
        raise Refusal(
            f"hash() of {describe(value.type)}, which may differ from one process to another",
            "Use the value itself as the key, or work out a number from its parts.",
        )

    return b.split(value, of_option)


_POWER = next(op for op in operators.OPERATORS if op.function is operator.pow)
_ARGUMENTS = {"__contains__": 2, "__delitem__": 2, "__getitem__": 2, "__setitem__": 3}

PROTOCOLS: dict[tuple[int, int], Any] = {
    (id(function), count): lowering
    for function, count, lowering in [
        *((f, _ARGUMENTS.get(n, 1), partial(_special, n)) for n, f in SPECIAL_METHODS.items()),
        *((op.function, 2, partial(operators.binary, op)) for op in operators.OPERATORS),
        *((function, 2, partial(operators.in_place, function)) for function in operators.IN_PLACE),
        (pow, 2, partial(operators.binary, _POWER)),
        (bool, 1, _truth),
        (operator.truth, 1, _truth),
        (operator.not_, 1, _not),
        (runtime.digest, 2, _digest),
        (hash, 1, _hash),
        (getattr, 2, attributes.get_attribute),
        (getattr, 3, attributes.get_attribute_or),
        (object.__setattr__, 3, attributes.set_stored),
        (dataclasses.astuple, 1, records.as_tuple),
        (hasattr, 2, attributes.has_attribute),
        (setattr, 3, attributes.set_attribute),
        (super, 2, attributes.make_super),
    ]
}
"""By the function's ``id`` and the number of arguments. These come before the table."""
