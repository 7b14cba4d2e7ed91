"""Arithmetic on integers that gives Python's result, or a fault."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any

from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.data import is_integer_class
from statesearch._compiler.ir import (
    BOOL,
    INT,
    NONE,
    OVERFLOW,
    Instruction,
    Int,
    Known,
    Reason,
    Record,
    Refusal,
    Type,
    Value,
    general,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.table import VARIADIC, emits, expands, runs
from statesearch._compiler.runtime import numbers
from statesearch._state import HIGHEST, LOWEST

Operator = Callable[..., Any]

COMPARISONS: dict[Operator, str] = {
    operator.eq: "eq",
    operator.ne: "ne",
    operator.lt: "lt",
    operator.le: "le",
    operator.gt: "gt",
    operator.ge: "ge",
}
PROMOTED: dict[Operator, Callable[..., Value]] = {}
"""For each operator that can overflow, how ``wide`` lowers it on a line that is promoted."""
_NUMPY = "Convert NumPy values with int(...) first, or whole arrays with .tolist()."
_PLAIN = INT.kinds | BOOL.kinds


def _kinds(type_: Type) -> frozenset[type]:
    type_ = general(type_)
    assert isinstance(type_, Int)
    return type_.kinds


def _error(code: Code, exception: type[Exception], what: str) -> Reason:
    """The reason for a fault where Python's integers raise, though NumPy's do not."""
    is_numpy = isinstance(code.result, Int) and not code.result.kinds <= _PLAIN
    return Reason(what, _NUMPY) if is_numpy else raising(exception, what)


@functools.cache
def _result_type(op: Operator, *operands: frozenset[type]) -> Int:
    """Ask Python and NumPy themselves, with a 1 of each kind."""
    if len(operands) == 1:  # `~True` is an int too, but asking would warn.
        operands = (frozenset(int if kind is bool else kind for kind in operands[0]),)
    if op is operator.neg:  # Negating an unsigned 1 would warn.
        op = functools.partial(lambda number: -(number ^ number))
    try:
        kinds = {type(op(*(kind(1) for kind in each))) for each in itertools.product(*operands)}
    except TypeError:
        raise Refusal("this operator on NumPy integers of these types", _NUMPY) from None
    if not all(map(is_integer_class, kinds)):
        raise Refusal("arithmetic on NumPy integers that gives a float", _NUMPY)
    return Int(frozenset(kinds))


@instruction
def _fits_numpy(code: Code, *values: Operand, low: int, high: int) -> None:
    reason = Reason("a result that does not fit its NumPy type", _NUMPY)
    for value in values:
        code.check("sge", value.word, low, reason)
        code.check("sle", value.word, high, reason)


def _narrow(b: Builder, result: Value, *operands: Value) -> Value:
    """NumPy wraps a result, or refuses an operand, that does not fit the result's kind."""
    for kind in _kinds(result.type) - _PLAIN:
        numpy = sys.modules["numpy"]
        limits = (0, 1) if kind is numpy.bool_ else (numpy.iinfo(kind).min, numpy.iinfo(kind).max)
        if limits[0] > LOWEST:
            b.apply(
                _fits_numpy, NONE, result, *operands, low=limits[0], high=min(limits[1], HIGHEST)
            )
    return result


def _is_promoted(b: Builder, op: Operator, *operands: Value) -> bool:
    is_plain = all(p.plain_integer(each.type) for each in operands)
    return op in PROMOTED and is_plain and b.is_checked and b.is_promoted


def _integer_operator(op: Operator, example: str) -> Callable[[Operator], Operator]:
    """Add an entry whose ``emit`` takes words, and whether to check them."""

    def add(emit: Operator) -> Operator:
        def variant(name: str, is_checked: bool) -> Instruction:
            return Instruction(
                name, lambda code, *each: emit(code, is_checked, *(v.word for v in each))
            )

        name = op.__name__.strip("_")
        checked, unchecked = variant(name, True), variant(f"unchecked_{name}", False)

        @expands(op, *[p.integer] * (emit.__code__.co_argcount - 2), example=example)
        def lower(b: Builder, *values: Value) -> Value:
            if _is_promoted(b, op, *values):
                return PROMOTED[op](b, *values)
            type_ = _result_type(op, *(_kinds(value.type) for value in values))
            result = b.apply(checked if b.is_checked else unchecked, type_, *values)
            return result if op in COMPARISONS else _narrow(b, result, *values)

        return emit

    return add


def _exact(name: str, code: Code, is_checked: bool, a: Word, b: Word) -> Word:
    if not is_checked:
        return code.op(name, a, b)
    function = f"{{i64, i1}} @llvm.s{name}.with.overflow.i64"
    code.module.declare(f"{function}(i64, i64)")
    both = code.emit(f"call {function}(i64 {a}, i64 {b})")
    overflows = code.emit(f"extractvalue {{i64, i1}} {both}, 1")
    code.fail_unless(code.emit(f"xor i1 {overflows}, true"), OVERFLOW)
    return code.emit(f"extractvalue {{i64, i1}} {both}, 0")


def _add_binary(op: Operator, example: str, emit: Callable[[Code, bool, Word, Word], Word]) -> None:
    _integer_operator(op, example)(lambda code, is_checked, a, b: emit(code, is_checked, a, b))


def _bitwise(name: str, code: Code, _: bool, a: Word, b: Word) -> Word:
    return code.op(name, a, b)


def _comparison(test: str, code: Code, _: bool, a: Word, b: Word) -> Word:
    return code.compare(test if test in ("eq", "ne") else f"s{test}", a, b)


for _op, _sign in (operator.add, "+"), (operator.sub, "-"), (operator.mul, "*"):
    _add_binary(_op, f"n {_sign} 3, True {_sign} (n > 0)", functools.partial(_exact, _op.__name__))
for _op, _sign in (operator.and_, "&"), (operator.or_, "|"), (operator.xor, "^"):
    _example = f"n {_sign} 6, (n > 0) {_sign} (n < 3)"
    _add_binary(_op, _example, functools.partial(_bitwise, _op.__name__.strip("_")))
for _op, _test in COMPARISONS.items():
    _add_binary(_op, f"operator.{_test}(n, 1)", functools.partial(_comparison, _test))


@_integer_operator(operator.rshift, "-77 >> n, n >> 70")
def _shift_right(code: Code, is_checked: bool, a: Word, b: Word) -> Word:
    if is_checked:
        code.check("sge", b, 0, _error(code, ValueError, "a negative shift"))
        b = code.intrinsic("smin", b, 63)
    return code.op("ashr", a, b)


@_integer_operator(operator.lshift, "3 << n, n << 60")
def _shift_left(code: Code, is_checked: bool, a: Word, b: Word) -> Word:
    if is_checked:
        code.check("sge", b, 0, _error(code, ValueError, "a negative shift"))
        code.check("ult", b, 64, OVERFLOW)
    shifted = code.op("shl", a, b)
    if is_checked:
        code.check("eq", code.op("ashr", shifted, b), a, OVERFLOW)
    return shifted


def _divide(code: Code, is_checked: bool, a: Word, b: Word) -> Sequence[Word]:
    """The quotient, rounded down as in Python, and the remainder."""
    if isinstance(b, int) and b > 0:
        if b.bit_count() == 1:
            return code.op("ashr", a, b.bit_length() - 1), code.op("and", a, b - 1)
        # For a negative number, ``a // b == ~(~a // b)``.
        sign = code.op("ashr", a, 63)
        quotient = code.op("xor", code.op("udiv", code.op("xor", a, sign), b), sign)
        return quotient, code.op("sub", a, code.op("mul", quotient, b))

    def in_general() -> list[Word]:
        if is_checked:
            code.check("ne", b, 0, _error(code, ZeroDivisionError, "a division by zero"))
            is_safe = code.op("or", code.compare("ne", a, LOWEST), code.compare("ne", b, -1))
            code.check("ne", is_safe, 0, OVERFLOW)
        quotient, remainder = code.op("sdiv", a, b), code.op("srem", a, b)
        signs_differ = code.compare("slt", code.op("xor", remainder, b), 0)
        was_rounded_up = code.op("and", code.compare("ne", remainder, 0), signs_differ)
        correction = code.select(was_rounded_up, b, 0)
        return [code.op("sub", quotient, was_rounded_up), code.op("add", remainder, correction)]

    def in_halves() -> list[Word]:
        """Many processors divide 32-bit numbers several times as fast."""
        x, y = (code.emit(f"trunc i64 {word} to i32") for word in (a, b))
        halves = [code.emit(f"{name} i32 {x}, {y}") for name in ("udiv", "urem")]
        return [code.emit(f"zext i32 {half} to i64") for half in halves]

    is_small = code.compare("ult", code.op("or", a, code.op("sub", b, 1)), 2**31)
    return code.cases(is_small, [in_general, in_halves])


_add_binary(operator.floordiv, "n // 3, n // 4, -7 // n, 7 // n", lambda *each: _divide(*each)[0])
_add_binary(operator.mod, "n % -3, n % 3, n % 4, -7 % n, 7 % n", lambda *each: _divide(*each)[1])


@emits(
    divmod,
    p.plain_integer,
    p.plain_integer,
    result=Record(tuple, (INT, INT)),
    example="divmod(7, n)",
)
def _divmod(code: Code, a: Operand, b: Operand) -> Sequence[Word]:
    return _divide(code, True, a.word, b.word)


@expands(divmod, p.integer, p.integer)
def _divmod_numpy(b: Builder, x: Value, y: Value) -> Value:
    return b.pack(tuple, [b.call(operator.floordiv, x, y), b.call(operator.mod, x, y)])


@_integer_operator(operator.neg, "-n, -(n > 0)")
def _negate(code: Code, is_checked: bool, a: Word) -> Word:
    return _exact("sub", code, is_checked, 0, a)


@_integer_operator(operator.pos, "+n, +(n > 0)")
def _keep(code: Code, is_checked: bool, a: Word) -> Word:
    return a


@_integer_operator(operator.invert, "~n")
def _invert(code: Code, is_checked: bool, a: Word) -> Word:
    is_numpy_bool = any(kind.__name__.startswith("bool") for kind in _kinds(code.result))
    if is_numpy_bool and len(_kinds(code.result)) > 1:
        raise Refusal("`~` on what is sometimes a NumPy bool", _NUMPY)
    return code.op("xor", a, 1 if is_numpy_bool else -1)


@_integer_operator(abs, "abs(n)")
def _absolute(code: Code, is_checked: bool, a: Word) -> Word:
    if is_checked:
        code.check("ne", a, LOWEST, OVERFLOW)
    return code.intrinsic("abs", a, flag="false")


@expands(operator.pow, p.integer, p.integer, example="n ** 3, (-2) ** (n + 4)")
def _power(b: Builder, base: Value, exponent: Value) -> Value:
    if isinstance(exponent.type, Known) and exponent.type.value < 0 and p.plain_integer(base.type):
        return b.call(operator.pow, b.call(float, base), exponent)
    if _is_promoted(b, operator.pow, base, exponent):
        return PROMOTED[operator.pow](b, base, exponent)
    reason = Reason("a negative exponent, which gives a float", "Write float(...) around the base.")
    b.check(b.call(operator.ge, b.call(int, exponent), known(0)), reason)
    result = b.general(b.call(numbers.power, b.call(int, base), b.call(int, exponent)))
    type_ = _result_type(operator.pow, _kinds(base.type), _kinds(exponent.type))
    return _narrow(b, b.recast(type_, result), base, exponent)


@expands(int, p.integer, example="int(n > 0)")
@expands(int.conjugate, p.plain_integer, example="n.conjugate()")
@expands(math.floor, p.plain_integer)
@expands(math.ceil, p.plain_integer)
@expands(math.trunc, p.plain_integer)
@expands(round, p.index)
@expands(operator.index, p.index, example="operator.index(n)")
def _as_int(b: Builder, value: Value) -> Value:
    if isinstance(value.type, Known):
        return known(int(value.type.value))
    return value if value.type == INT else b.recast(INT, value)


@emits(bool, p.integer, result=BOOL, example="bool(n)")
def _is_nonzero(code: Code, value: Operand) -> Word:
    return code.compare("ne", value.word, 0)


@emits(int.bit_count, p.plain_integer, result=INT, example="(n * 77).bit_count()")
def _bit_count(code: Code, value: Operand) -> Word:
    return code.intrinsic("ctpop", code.intrinsic("abs", value.word, flag="false"))


@emits(int.bit_length, p.plain_integer, result=INT, example="(n * 77).bit_length()")
def _bit_length(code: Code, value: Operand) -> Word:
    size = code.intrinsic("abs", value.word, flag="false")
    return code.op("sub", 64, code.intrinsic("ctlz", size, flag="false"))


runs(pow, *[p.plain_integer] * 3, body=numbers.power_modulo, example="pow(n, 5, 7), pow(2, 3, n)")
runs(math.gcd, ..., body=numbers.gcd, example="math.gcd(n, 6, 8)")
VARIADIC[math.gcd] = numbers.gcd
runs(math.isqrt, ..., body=numbers.isqrt, example="math.isqrt(n * 7)")
runs(math.lcm, ..., body=numbers.lcm, example="math.lcm(n, 6), math.lcm(4, *t[1:3]), math.lcm()")
VARIADIC[math.lcm] = numbers.lcm
runs(round, p.plain_integer, ..., body=numbers.round_, example="round(n), round(n * 25, ndigits=n)")

if sys.version_info >= (3, 12):
    expands(int.is_integer, p.plain_integer, example="n.is_integer()")(lambda *_: known(True))
