"""Binary operators and comparisons, by Python's protocol of special methods."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from statesearch._compiler.frontend.classes import (
    BASES,
    call_special,
    contents,
    is_native,
    slot_owner,
)
from statesearch._compiler.ir import (
    SIDE_EFFECTS,
    Failure,
    Int,
    Known,
    Refusal,
    Type,
    Union,
    Value,
    class_of,
    describe,
    options_of,
    raising,
)
from statesearch._compiler.primitives import Builder, apply_primitive, known
from statesearch._inspect import (
    MISSING,
    builtin_base,
    compared_fields,
    is_generated,
    lookup,
)
from statesearch._state import AnyTuple

_DECLINED = Known(NotImplemented)
_ARITHMETIC = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor".split()  # noqa: SIM905
_MIRRORS = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


class Operator(NamedTuple):
    """A function of two operands, and the special methods that it tries."""

    function: Callable[..., Any]
    method: str
    reflected: str

    @property
    def is_comparison(self) -> bool:
        return self.method.strip("_") in _MIRRORS


OPERATORS = [
    *(Operator(getattr(operator, f"__{n}__"), f"__{n}__", f"__r{n}__") for n in _ARITHMETIC),
    *(Operator(getattr(operator, n), f"__{n}__", f"__{m}__") for n, m in _MIRRORS.items()),
    Operator(divmod, "__divmod__", "__rdivmod__"),
]
IN_PLACE = {
    getattr(operator, f"i{op.method.strip('_')}"): op for op in OPERATORS[: len(_ARITHMETIC)]
}
_BY_METHOD = {op.reflected: (op, True) for op in OPERATORS} | {
    op.method: (op, False) for op in OPERATORS
}


def binary(op: Operator, b: Builder, x: Value, y: Value) -> Value:
    """``x op y``."""
    if not isinstance(x.type, Union) and not isinstance(y.type, Union):
        return _binary(b, op, x, y)
    return b.split(x, lambda left: b.split(y, lambda right: _binary(b, op, left, right)))


def in_place(function: Callable[..., Any], b: Builder, x: Value, y: Value) -> Value:
    """``x op= y``."""
    op, name = IN_PLACE[function], f"__{function.__name__}__"

    def of_option(left: Value) -> Value:
        if is_native(left.type):
            return apply_primitive(b, function, [left, y], {}, lambda each: binary(op, b, *each))
        if slot_owner(class_of(left.type), name):
            raise Refusal(*SIDE_EFFECTS)
        if lookup(class_of(left.type), name) is MISSING:
            return binary(op, b, left, y)
        return _unless_declined(b, call_special(b, left, name, y), lambda: binary(op, b, left, y))

    return b.split(x, of_option)


def _unless_declined(b: Builder, result: Value, otherwise: Callable[[], Value]) -> Value:
    if _DECLINED not in options_of(result.type):
        return result
    return b.split(result, lambda each: otherwise() if each.type == _DECLINED else each)


def _class(type_: Type) -> type:
    if not isinstance(cls := class_of(type_), type):
        raise Refusal(describe(type_))
    return tuple if cls is AnyTuple else cls


def _binary(b: Builder, op: Operator, x: Value, y: Value) -> Value:
    if is_native(x.type) and is_native(y.type):
        return apply_primitive(b, op.function, [x, y], {})
    left, right = _class(x.type), _class(y.type)
    for mixed, other in (x.type, right), (y.type, left):
        is_plain = slot_owner(other, op.method) is slot_owner(other, op.reflected) is int
        if (
            isinstance(mixed, Int)
            and len(mixed.kinds) > 1
            and issubclass(other, int)
            and not is_plain
        ):
            raise Refusal(f"an int whose class varies beside {describe(Known(other))}")
    tries = [(x, op.method, y), (y, op.reflected, x)]
    overrides = op.is_comparison or lookup(right, op.reflected) is not lookup(left, op.reflected)
    # Joining and repeating sequences come after every numeric meaning.
    is_sequential = not op.is_comparison and slot_owner(left, op.method) in (tuple, list, str)
    if left is right and not op.is_comparison:
        del tries[1]
    elif (left is not right and issubclass(right, left) and overrides) or (
        is_sequential and op.function is not operator.mod
    ):
        tries.reverse()
    return _first_accepted(b, op, tries, x, y)


def _first_accepted(
    b: Builder, op: Operator, tries: Sequence[tuple[Value, str, Value]], x: Value, y: Value
) -> Value:
    if tries:
        result = try_method(b, *tries[0])
        return _unless_declined(b, result, lambda: _first_accepted(b, op, tries[1:], x, y))
    if op.function in (operator.eq, operator.ne):
        return b.call(operator.is_ if op.function is operator.eq else operator.is_not, x, y)
    raise Failure(raising(TypeError, f"this operator on {describe(x.type)} and {describe(y.type)}"))


def try_method(b: Builder, x: Value, name: str, y: Value) -> Value:
    """What one operand's special method gives, which may be ``NotImplemented``."""
    cls = _class(x.type)
    method, owner = lookup(cls, name), slot_owner(cls, name)
    is_from_attrs = getattr(method, "__globals__", {}).get("__name__") == "attr._make"
    if name == "__ne__" and (owner is object or is_from_attrs):
        is_equal = try_method(b, x, "__eq__", y)
        return b.split(is_equal, lambda v: v if v.type == _DECLINED else b.call(operator.not_, v))
    if method is MISSING or owner in (object, type(None)):  # Both compare by identity.
        return Value(_DECLINED)
    if owner is not None:
        return call_slot(b, owner, name, x, y)
    if is_generated(method):
        return compare_fields(b, name, x, y)
    return call_special(b, x, name, y)


def is_operator(name: str) -> bool:
    """Whether this is the name of a binary operator's special method."""
    return name in _BY_METHOD


def call_slot(b: Builder, owner: type, name: str, x: Value, y: Value) -> Value:
    """A built-in class's method for an operator, on the operands' contents."""
    op, is_reflected = _BY_METHOD[name]
    other = int if isinstance(y.type, Int) else builtin_base(_class(y.type))
    own = int if isinstance(x.type, Int) else builtin_base(owner)
    if isinstance(x.type, Int) and not x.type.kinds <= {int, bool}:
        if slot_owner(_class(y.type), op.method if is_reflected else op.reflected) is not int:
            raise Refusal(f"this operator between a NumPy integer and {describe(y.type)}")
    elif owner not in (*BASES[:-2], bool):
        is_related = issubclass(_class(y.type), set | frozenset | bytes | bytearray)
        is_builtin = is_native(x.type) and owner.__module__ == "builtins"
        if is_builtin and other is None and not is_related:
            return Value(_DECLINED)
        raise Refusal(f"this operator between {describe(x.type)} and {describe(y.type)}")
    if own in (tuple, list, str) and op.function is operator.mul:
        if lookup(_class(y.type), "__index__") is MISSING:
            return Value(_DECLINED)
        y = b.call(operator.index, y)
    elif own is str and name == "__mod__":
        return apply_primitive(b, op.function, [contents(b, x), y], {})
    elif other is not own and (own, other) != (float, int):
        return Value(_DECLINED)
    operands = [contents(b, x), contents(b, y)]
    return apply_primitive(b, op.function, operands[::-1] if is_reflected else operands, {})


def compare_fields(b: Builder, name: str, x: Value, y: Value) -> Value:
    """A comparison that attrs or dataclasses wrote."""
    cls = _class(x.type)
    if (names := compared_fields(cls, name)) is None:
        raise Refusal(f"comparing {describe(x.type)} by keys of its fields", "Compare those.")
    if class_of(y.type) is not cls:
        return Value(_DECLINED)
    return b.call(_BY_METHOD[name][0].function, as_tuple(b, x, names), as_tuple(b, y, names))


def as_tuple(b: Builder, record: Value, names: Sequence[str]) -> Value:
    """Some of a record's fields."""
    return b.pack(tuple, [b.call(getattr, record, known(name)) for name in names])
