"""Floats, bit for bit as CPython computes them, and ``math``. See ``runtime.floats``."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from statesearch._compiler import operations
from statesearch._compiler.backend import CONSTANT, Code, Operand, Word, convert
from statesearch._compiler.ir import (
    BOOL,
    FLOAT,
    INEXACT,
    INT,
    LIMIT,
    NONE,
    OVERFLOW,
    Instruction,
    Known,
    Reason,
    Value,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.numbers import COMPARISONS
from statesearch._compiler.primitives.table import VARIADIC, emits, expands, runs
from statesearch._compiler.runtime import floats, intrinsics
from statesearch._state import HIGHEST, LOWEST

plain_number = p.any_of(p.plain_integer, p.real)

LOSES_SIGNS = "loses the signs of zeros"
"""The fact that states which are compared hold floats, and so store ``-0.0`` as ``0.0``."""
_SIGN = Reason("a float of zero whose sign would show", kind=LIMIT)
_NAN = Reason("a float that is NaN", kind=LIMIT)
_MAKES_NUMPY_FLOATS = "makes NumPy floats"
_NUMPY = Reason(
    "this operation where a float may be NumPy's",
    "Convert NumPy values with int(...) first, or whole arrays with .tolist().",
)


def _double(code: Code, value: Operand) -> str:
    if p.integer(value.type):
        return code.emit(f"sitofp i64 {value.word} to double")
    return code.emit(f"bitcast i64 {convert(code, value, FLOAT)[0]} to double")


def _word(code: Code, double: str) -> Word:
    return code.emit(f"bitcast double {double} to i64")


def _unless_nan(code: Code, double: str) -> Word:
    code.fail_unless(code.emit(f"fcmp ord double {double}, 0.0"), _NAN)
    return _word(code, double)


def load_float(code: Code, pointer: str, size: int) -> Word:
    """The word for a float of 4 or 8 bytes in the data."""
    kind, access = "float" if size == 4 else "double", code.module.access(CONSTANT)
    number = code.emit(f"load {kind}, ptr {pointer}, align 1{access}")
    return _unless_nan(code, code.emit(f"fpext float {number} to double") if size == 4 else number)


def _are_small(code: Code, *values: Operand) -> Word:
    """Whether the numbers are sure to lose nothing as floats."""
    answer: Word = 1
    for value in values:
        if p.integer(value.type):
            is_small = code.compare("ule", code.op("add", value.word, 2**53), 2**54)
            answer = code.op("and", answer, is_small)
    return answer


def _note_numpy(b: Builder, *values: Value) -> None:
    """An operator on a NumPy integer gives one of NumPy's floats, which has no type of its own."""
    if not all(plain_number(value.type) for value in values):
        b.declare(_MAKES_NUMPY_FLOATS)


@expands(floats.rule_out_numpy)
def _rule_out_numpy(b: Builder) -> Value:
    b.check(known(not b.holds(_MAKES_NUMPY_FLOATS)), _NUMPY)
    return Value(NONE)


@expands(floats.check_sign, p.anything)
def _check_sign(b: Builder, value: Value) -> Value:
    for part in b.parts(value) if p.of_class(complex)(value.type) else [value]:
        if p.real(part.type) and not p.constant(part.type) and b.holds(LOSES_SIGNS):
            b.check(b.call(bool, part), _SIGN)
    return Value(NONE)


def _operation(name: str, code: Code, a: Operand, b: Operand) -> Word:
    if name == "fdiv" and p.integer(a.type) and p.integer(b.type):
        # Python rounds the exact quotient of two ints.
        code.check("ne", _are_small(code, a, b), 0, INEXACT)
    return _unless_nan(code, code.emit(f"{name} double {_double(code, a)}, {_double(code, b)}"))


def _arithmetic(name: str, b: Builder, x: Value, y: Value) -> Value:
    _note_numpy(b, x, y)
    if name == "fdiv":
        by_zero = raising(ZeroDivisionError, "a division by zero")
        b.check(b.call(bool, y), _NUMPY if b.holds(_MAKES_NUMPY_FLOATS) else by_zero)
    return b.apply(Instruction(name, partial(_operation, name)), FLOAT, x, y)


def _comparison(test: str, code: Code, a: Operand, b: Operand) -> Word:
    x, y = _double(code, a), _double(code, b)
    if (is_exact := _are_small(code, a, b)) != 1:
        # Rounding an integer keeps its order, but may make it equal.
        differ = code.word(code.emit(f"fcmp one double {x}, {y}"))
        code.check("ne", code.op("or", differ, is_exact), 0, INEXACT)
    return code.word(code.emit(f"fcmp o{test} double {x}, {y}"))


for _op, _name in (
    (operator.add, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _example = "0.1 + n, n - 0.7, 0.1 * n, 0.75 / n, n / 7, 2**60 / (n + 0.5)"
    expands(_op, p.number, p.number, example=_example)(partial(_arithmetic, _name))
for _op, _test in COMPARISONS.items():
    _example = "n < 2.0, n <= 2.0, n == 2.0, n / 2 != 1, n / 2 >= 0.5, float('inf') > n"
    emits(_op, p.number, p.number, result=BOOL, example=_example)(partial(_comparison, _test))


def _on_floats(body: object, b: Builder, *values: Value) -> Value:
    return b.call(body, *(b.call(float, value) for value in values))


@expands(divmod, p.number, p.number, example="divmod(n * 1.3, -0.7), n // 0.1, -7.5 % n")
def _divmod(b: Builder, x: Value, y: Value) -> Value:
    _note_numpy(b, x, y)
    return _on_floats(floats.divmod_, b, x, y)


expands(operator.floordiv, p.number, p.number)(lambda b, x, y: b.part(_divmod(b, x, y), 0))
expands(operator.mod, p.number, p.number)(lambda b, x, y: b.part(_divmod(b, x, y), 1))
_example = "(n + 4) ** 0.5, (n / 3) ** 3, n**-2, 1e100**n"
expands(operator.pow, plain_number, plain_number, example=_example)(
    partial(_on_floats, floats.power)
)

_SIGNS = "-(n / 2), +(n / 2), abs(n / 2), float(n), bool(n / 2), (n / 2).conjugate(), math.fabs(n)"


@emits(operator.neg, p.real, result=FLOAT, example=_SIGNS)
def _negate(code: Code, value: Operand) -> Word:
    return code.op("xor", _word(code, _double(code, value)), LOWEST)


@emits(abs, p.real, result=FLOAT)
@emits(math.fabs, p.number, result=FLOAT, example=_SIGNS)
def _absolute(code: Code, value: Operand) -> Word:
    return code.op("and", _word(code, _double(code, value)), HIGHEST)


@emits(float, p.number, result=FLOAT, example=_SIGNS)
@emits(floats.as_real, p.number, result=FLOAT)
@emits(operator.pos, p.real, result=FLOAT)
@emits(float.conjugate, p.real, result=FLOAT, example=_SIGNS)
def _as_float(code: Code, value: Operand) -> Word:
    return _word(code, _double(code, value))


@expands(bool, p.real)
def _is_nonzero(b: Builder, value: Value) -> Value:
    return b.call(operator.ne, value, known(0.0))


_WHOLE = "int(n / 3), math.trunc(n / 3), math.floor(n / 3), math.ceil(n / 3), math.floor(n)"


@emits(int, p.real, result=INT)
@emits(math.trunc, p.real, result=INT, example=_WHOLE)
def _truncate(code: Code, value: Operand) -> Word:
    number, size = _double(code, value), _double(code, Operand(FLOAT, [_absolute(code, value)]))
    infinite = raising(OverflowError, "an infinite float as an int")
    code.fail_unless(code.emit(f"fcmp one double {size}, 0x7FF0000000000000"), infinite)
    code.fail_unless(code.emit(f"fcmp olt double {size}, {2.0**63:.1f}"), OVERFLOW)
    return code.emit(f"fptosi double {number} to i64")


def _rounded(name: str, b: Builder, value: Value) -> Value:
    return b.call(int, b.call(floats.exact, known(name), value))


expands(math.floor, p.number, example=_WHOLE)(partial(_rounded, "floor"))
expands(math.ceil, p.number, example=_WHOLE)(partial(_rounded, "ceil"))
runs(round, p.real, ..., body=floats.round_, example="round(n / 2), round(2.675 + n / 8, n + 4)")

_KINDS = """x = n / 2 if n < 4 else math.inf
is_near = math.isclose(x, 1, abs_tol=0.5)
return math.isinf(x), math.isfinite(x), math.isnan(x), x.is_integer(), is_near"""


def _size_is(test: Callable[..., Any], b: Builder, value: Value) -> Value:
    return b.call(test, b.call(math.fabs, value), known(math.inf))


expands(math.isinf, p.number, example=_KINDS)(partial(_size_is, operator.eq))
expands(math.isfinite, p.number, example=_KINDS)(partial(_size_is, operator.ne))
expands(math.isnan, p.number, example=_KINDS)(lambda *_: known(False))
runs(float.is_integer, p.real, body=floats.is_integer, example=_KINDS)
runs(math.isclose, p.number, p.number, ..., body=floats.isclose, example=_KINDS)


@instruction
def _call(code: Code, *numbers: Operand, name: str) -> Word:
    code.module.declare(f"double @{name}({', '.join(['double'] * len(numbers))}) nounwind")
    arguments = ", ".join(f"double {_double(code, number)}" for number in numbers)
    return _unless_nan(code, code.emit(f"call double @{name}({arguments})"))


def _call_named(pattern: str, b: Builder, name: Value, *numbers: Value) -> Value:
    assert isinstance(name.type, Known)
    return b.apply(_call, FLOAT, *numbers, name=pattern.format(name.type.value))


expands(floats.libm, p.constant, ...)(partial(_call_named, "libm.{}"))
expands(floats.exact, p.constant, ...)(partial(_call_named, "llvm.{}.f64"))


def _by_name(body: object, name: str, b: Builder, value: Value) -> Value:
    return b.call(body, known(name), b.call(float, value))


_LOGS = "math.log(n), math.log2(n / 3), math.log10(n), math.log(7, n), math.exp(n * 200)"
_ANGLES = """x = math.radians(n * 50)
y = math.asin(n / 3), math.acos(n / 5), math.atan(n), math.degrees(math.atan2(n, -2))
return math.sin(x), math.cos(x), math.tan(x), y"""
_ROOTS = "math.sqrt(n + 3), math.pow(n, -3), math.fmod(-7.5, n + 1)"
_LENGTHS = (
    "math.hypot(n, 0.1), math.hypot(*t[n:]), math.dist((n, 1), (0.3, 7)), math.dist(t, t[::-1])"
)

_body: object
for _body, _names, _example in (
    (floats.logarithm, ("log", "log2", "log10"), _LOGS),
    (floats.of_angle, ("sin", "cos", "tan"), _ANGLES),
    (floats.of_ratio, ("asin", "acos"), _ANGLES),
    (floats.libm, ("atan",), _ANGLES),
):
    for _name in _names:
        expands(getattr(math, _name), p.number, example=_example)(partial(_by_name, _body, _name))
for _function, _body, _count, _example in (
    (math.sqrt, floats.sqrt, 1, _ROOTS),
    (math.pow, floats.pow_, 2, _ROOTS),
    (math.fmod, floats.fmod, 2, _ROOTS),
    (math.exp, floats.exp, 1, _LOGS),
    (math.log, floats.log, 2, _LOGS),
    (math.radians, floats.radians, 1, _ANGLES),
    (math.degrees, floats.degrees, 1, _ANGLES),
):
    expands(_function, *[p.number] * _count, example=_example)(partial(_on_floats, _body))
runs(math.atan2, p.number, p.number, body=floats.atan2, example=_ANGLES)
runs(math.dist, None, None, body=floats.dist, example=_LENGTHS)
runs(math.hypot, ..., body=floats.hypot, example=_LENGTHS)
VARIADIC[math.hypot] = floats.hypot


emits(operations.float_bits, p.real, result=INT)(_as_float)
emits(operations.bits_float, p.integer, result=FLOAT)(lambda _, word: word.word)


def key_word(code: Code, value: Operand) -> Word:
    """What a float is hashed as: the int that it equals, if there is one."""
    number = _double(code, value)
    code.module.declare("i64 @llvm.fptosi.sat.i64.f64(double)")
    whole = code.emit(f"call i64 @llvm.fptosi.sat.i64.f64(double {number})")
    is_whole = code.emit(f"fcmp oeq double {_double(code, Operand(INT, [whole]))}, {number}")
    # A hash makes most of a word's low bits, which in simple fractions are all 0.
    return code.select(code.word(is_whole), whole, code.intrinsic("bswap", _word(code, number)))


@expands(
    intrinsics.digest, p.real, p.integer, example="{n / 2: 1, 1: 2}[1.0], n in {0.5, -0.0, 2.0}"
)
def _digest(b: Builder, key: Value, seed: Value) -> Value:
    return b.call(intrinsics.digest, b.apply(instruction(key_word), INT, key), seed)
