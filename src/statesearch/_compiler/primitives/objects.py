"""What holds for values of every type: identity, class, truth, equality and hashing."""

from __future__ import annotations

import abc
import array
import collections
import enum
import operator
import typing
from fractions import Fraction
from functools import partial
from types import FunctionType, GeneratorType, MethodType, NoneType, UnionType
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.ir import (
    BOOL,
    FALSE,
    INT,
    LABEL,
    NONE,
    TEXT,
    TRUE,
    Failure,
    Form,
    Int,
    Known,
    Mutable,
    Opaque,
    Record,
    Refusal,
    Seq,
    Symbol,
    Type,
    Value,
    class_of,
    describe,
    general,
    is_constant,
    is_tuple_class,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.dicts import a_view
from statesearch._compiler.primitives.table import emits, expands
from statesearch._compiler.runtime import sequences
from statesearch._inspect import READS, lookup, own_method, qualified_name
from statesearch._state import AnyTuple

ANNOTATION = Opaque("a type annotation")
_HASHES_TEXT = "hashes text"
_either = p.of_class(UnionType)
_SEQUENCES = tuple, list, range, collections.deque, array.array
# No value of one of these groups equals a value of another.
_GROUPS: dict[object, str] = {
    NoneType: "None",
    **dict.fromkeys((int, bool, float, complex, Fraction), "number"),
    **dict.fromkeys((tuple, AnyTuple), "tuple"),
    **dict.fromkeys((set, frozenset), "set"),
    **dict.fromkeys((bytes, bytearray), "bytes"),
    **{cls: cls.__name__ for cls in (str, list, dict, range, collections.deque)},
}


def _possible_classes(type_: Type) -> frozenset[type]:
    if isinstance(type_, Int):
        return type_.kinds
    if not isinstance(cls := class_of(type_), type):
        raise Refusal(describe(type_))
    return frozenset({cls})


@expands(operator.is_, p.anything, p.anything, example="(n, None)[n % 2] is None, (n > 0) is True")
def _is(b: Builder, x: Value, y: Value) -> Value:
    types = general(x.type), general(y.type)
    constants = [t.value for t in types if isinstance(t, Known) and is_constant(t.value)]
    if constants and not all(class_of(t) is MethodType for t in types):
        return known(len(constants) == 2 and constants[0] is constants[1])
    if types[0] == types[1] and (isinstance(types[0], Symbol) or types[0] == BOOL):
        if p.constant(x.type) and p.constant(y.type) and not p.string(x.type):
            return known(x.type == y.type)
        if not p.string(x.type):
            return b.call(operator.eq, *(b.recast(INT, b.general(each)) for each in (x, y)))
    if all(isinstance(t, Mutable) for t in types):
        return b.call(operator.eq, b.recast(INT, x), b.recast(INT, y))
    first, second = map(_possible_classes, types)
    may_be_tuples = AnyTuple in first | second and all(map(is_tuple_class, first | second))
    if (first.isdisjoint(second) and not may_be_tuples) or any(
        isinstance(t, Mutable) for t in types
    ):
        return Value(FALSE)
    raise Refusal(f"`is` between {describe(x.type)} and {describe(y.type)}", "Write `==`.")


@expands(operator.is_not, None, None, example="operator.is_not(n, None)")
def _is_not(b: Builder, x: Value, y: Value) -> Value:
    return b.call(operator.not_, b.call(operator.is_, x, y))


@expands(runtime.same, p.anything, p.anything)
def _same(b: Builder, x: Value, y: Value) -> Value:
    def is_equal() -> Value:
        return b.call(bool, b.call(operator.eq, x, y))

    type_ = general(x.type)
    if type_ == general(y.type) and isinstance(type_, Symbol) and own_method(type_.cls, "__eq__"):
        return b.choose(_is(b, x, y), lambda: Value(TRUE), is_equal)
    return is_equal()


@expands(type, p.anything, example="type(n) is int")
def _type(_: Builder, value: Value) -> Value:
    classes = _possible_classes(value.type)
    if len(classes) > 1 or AnyTuple in classes:
        raise Refusal(f"the class of {describe(value.type)} whose class varies")
    return known(next(iter(classes)))


@expands(
    isinstance,
    p.anything,
    p.anything,
    example="isinstance((n, t, None)[n % 3], (tuple, list | None))",
)
def _isinstance(b: Builder, value: Value, wanted: Value) -> Value:
    named = [t for t in wanted.type.walk() if not (p.fixed(t) or _either(t))]
    classes: list[Any] = [getattr(t, "value", t) for t in named]
    for cls in classes:
        asker = lookup(type(cls), "__instancecheck__")
        if asker not in (vars(type)["__instancecheck__"], abc.ABCMeta.__instancecheck__):
            raise Refusal("isinstance() with anything but known, plain classes")
        if class_of(value.type) is AnyTuple and cls is not tuple and issubclass(cls, tuple):
            raise Refusal(f"isinstance() of {describe(value.type)}")
    answers = {
        any(_is_subclass(b, own, cls) for cls in classes) for own in _possible_classes(value.type)
    }
    if len(answers) > 1:
        raise Refusal("isinstance() of an integer whose class varies", "Write int(...) around it.")
    return known(answers.pop())


def _is_subclass(b: Builder, cls: type, base: type) -> bool:
    name = qualified_name(cls)
    if base in cls.__mro__ or type(base) is type or READS["imported"](None, name) is not cls:
        return issubclass(cls, base)
    # A class can be registered with an abstract one, so this is a fact to be guarded.
    return b.read_of(known(base), "accepts", name, is_constant=True).type == TRUE


@expands(runtime.is_sequence, p.anything)
def _is_sequence(_: Builder, value: Value) -> Value:
    [cls, *_others] = _possible_classes(value.type)
    is_text = issubclass(cls, str | bytes | bytearray)
    return known(issubclass(cls, (*_SEQUENCES, collections.abc.Sequence)) and not is_text)


@expands(typing.cast, None, None, example="typing.cast(tuple[int, ...] | None, t)")
def _cast(_: Builder, __: Value, value: Value) -> Value:
    return value


def _is_annotation(type_: Type) -> bool:
    is_known = isinstance(type_, Known)
    value = type_.value if isinstance(type_, Known) else None
    is_class = isinstance(value, type) and type(value) in (type, abc.ABCMeta)
    return (
        type_ == ANNOTATION
        or _either(type_)
        or is_class
        or (is_known and type(value).__module__ == "typing")
    )


def _is_class(type_: Type) -> bool:
    return _either(type_) or (
        class_of(type_) in (type, abc.ABCMeta, enum.EnumType) and p.constant(type_)
    )


@expands(operator.or_, _is_class, p.any_of(_is_class, NONE.__eq__))
def _one_of(b: Builder, first: Value, second: Value) -> Value:
    return b.pack(
        Form("union", UnionType), [first, known(NoneType) if second.type == NONE else second]
    )


@expands(operator.getitem, _is_annotation, None)
@expands(operator.or_, _is_annotation, p.any_of(_is_annotation, NONE.__eq__))
def _annotation(_: Builder, cls: Value, __: Value) -> Value:
    if isinstance(cls.type, Known) and isinstance(cls.type.value, type):
        getter = getattr(lookup(cls.type.value, "__class_getitem__"), "__func__", None)
        if isinstance(getter, FunctionType) and getter.__module__ != "typing":
            raise Refusal("a class with its own __class_getitem__")
    return Value(ANNOTATION)


@expands(len, p.enum_class)
def _member_count(b: Builder, cls: Value) -> Value:
    return b.call(len, b.call(runtime.iterable, cls))


@expands(operator.contains, p.enum_class, p.anything)
def _is_member(b: Builder, cls: Value, value: Value) -> Value:
    if (answer := b.call(isinstance, value, cls)).type != TRUE:
        raise Refusal(f"looking for {describe(value.type)} in an enum", "Use isinstance().")
    return answer


@expands(operator.getitem, p.enum_class, p.text)
def _member_by_name(b: Builder, cls: Value, name: Value) -> Value:
    return b.call(operator.getitem, b.read_of(cls, "members"), name)


@expands(
    bool,
    p.any_of(
        p.sequence, p.table, a_view, p.a_range, p.string, p.of_class(bytes, bytearray, array.array)
    ),
    example="bool(t[n:2]), not range(n), not {}",
)
def _is_not_empty(b: Builder, items: Value) -> Value:
    return b.call(operator.ne, b.call(len, items), known(0))


@expands(bool, p.of_class(NoneType, FunctionType, MethodType, GeneratorType, partial))
def _is_something(_: Builder, value: Value) -> Value:
    return known(value.type != NONE)


@expands(bool, p.constant)
def _is_true(_: Builder, value: Value) -> Value:
    assert isinstance(value.type, Known)
    return known(value.type.value is not NotImplemented and bool(value.type.value))


def _group(type_: Type) -> object:
    if isinstance(type_, Known) and is_constant(type_.value):
        return "method" if callable(type_.value) and hasattr(type_.value, "__self__") else type_
    return "number" if isinstance(type_, Int) else _GROUPS.get(class_of(type_))


def _unrelated(is_equality: bool, b: Builder, x: Value, y: Value) -> Value:
    first, second = _group(x.type), _group(y.type)
    if isinstance(first, Known) and isinstance(second, Known):
        return known((first == second) == is_equality)
    groups, types = {first, second}, (x.type, y.type)
    # NumPy compares a number with each item of a sequence.
    is_numpy = any(p.integer(t) and not p.plain_integer(t) for t in types)
    if None in groups or first == second or (is_numpy and not groups <= {"number", NONE, "str"}):
        raise Refusal(f"comparing {describe(x.type)} with {describe(y.type)}", _compare_hint(types))
    return known(not is_equality)


def _compare_hint(types: tuple[Type, Type]) -> str:
    if any(describe(each).startswith("a NumPy") for each in types):
        return "Convert the array with .tolist(), in __init__."
    is_text = LABEL in types
    return "Format only ints and strings." if is_text else "Compare their items in a loop."


expands(operator.eq, p.anything, p.anything, example="n == t, None == n")(partial(_unrelated, True))
expands(operator.ne, p.anything, p.anything, example="list(t) != t")(partial(_unrelated, False))


@emits(runtime.digest, p.integer, p.integer, result=INT)
def _mix(code: Code, word: Operand, seed: Operand) -> Word:
    turned = code.op("xor", seed.word, code.op("lshr", seed.word, 32))
    return code.op("mul", code.op("xor", turned, word.word), 0x9E3779B97F4A7C15 - 2**64)


def digest_symbol(b: Builder, symbol: Value, seed: Value) -> Value:
    """Hash a string or an object by its number, or by its address."""
    return b.call(runtime.digest, b.recast(INT, b.general(symbol)), seed)


@expands(runtime.digest, p.text, p.integer)
def _digest_text(b: Builder, text: Value, seed: Value) -> Value:
    """Equal strings need equal hashes, so if any is hashed by its characters then all are."""
    if text.type == TEXT:
        b.declare(_HASHES_TEXT)
    if not b.holds(_HASHES_TEXT):
        return digest_symbol(b, text, seed)
    return b.call(sequences.digest_items, b.recast(Seq(tuple, INT), b.convert(text, TEXT)), seed)


@expands(runtime.digest, p.any_of(p.a_tuple, p.of_class(bytes)), p.integer)
def _digest_items(b: Builder, items: Value, seed: Value) -> Value:
    if not isinstance(items.type, Record):
        return b.call(sequences.digest_items, items, seed)
    for part in b.parts(items):
        seed = b.call(runtime.digest, part, seed)
    return seed


@expands(runtime.digest, p.anything, p.integer)
def _digest_other(b: Builder, key: Value, seed: Value) -> Value:
    if isinstance(_group(key.type), Known):
        return b.call(runtime.digest, known(-77), seed)
    if isinstance(cls := class_of(key.type), type) and cls.__hash__ is None and cls is not set:
        raise Failure(raising(TypeError, f"hashing {describe(key.type)}"))
    raise Refusal(f"{describe(key.type)} as a key", "Use ints, strings, tuples and records.")


def is_plain_metaclass(meta: type) -> bool:
    """Whether classes of this class behave as classes usually do."""
    return meta in (type, abc.ABCMeta, enum.EnumType) or meta.__module__ == "typing"
