"""NumPy's ``float64`` and ``float32``. See ``runtime.numpy_floats``.

NumPy itself is asked for the class of each result.
"""

from __future__ import annotations

import functools
import math
import operator
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from statesearch._compiler import operations
from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.ir import (
    FLOAT,
    INEXACT,
    Int,
    NumpyFloat,
    Refusal,
    Type,
    Value,
    class_of,
    general,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.floats import plain_number
from statesearch._compiler.primitives.numbers import COMPARISONS
from statesearch._compiler.primitives.table import emits, expands
from statesearch._compiler.runtime import floats, intrinsics, numpy_floats

_REMEDY = "Write float(...) around it."
_any_number = p.any_of(p.number, p.numpy_float)


@emits(numpy_floats.nearest_single, p.real, result=FLOAT)
def _nearest_single(code: Code, number: Operand) -> Word:
    single = code.emit(
        f"fptrunc double {code.emit(f'bitcast i64 {number.word} to double')} to float"
    )
    return code.emit(f"bitcast double {code.emit(f'fpext float {single} to double')} to i64")


@expands(float, p.numpy_float)
def _plain(b: Builder, value: Value) -> Value:
    """A NumPy float as Python's. Any other value stays as it is."""
    return b.recast(FLOAT, value) if p.numpy_float(value.type) else value


@expands(operations.is_float, p.anything)
def _is_float(b: Builder, value: Value) -> Value:
    return known(True) if p.numpy_float(value.type) else b.call(isinstance, value, known(float))


@functools.cache
def _promoted(x: Type, y: Type) -> NumpyFloat:
    """The type in which NumPy works on two numbers."""
    firsts, seconds = (t.kinds if isinstance(t, Int) else [class_of(t)] for t in (x, y))
    classes = {type(first(1) + second(1)) for first in firsts for second in seconds}
    if len(classes) > 1:
        raise Refusal("a NumPy float32 beside an integer whose class varies", _REMEDY)
    return NumpyFloat(classes.pop())


def _operands(b: Builder, x: Value, y: Value) -> tuple[NumpyFloat, Value, Value]:
    """That type, and the two numbers once they are rounded to it, as Python's floats."""
    type_ = _promoted(general(x.type), general(y.type))

    def rounded(value: Value) -> Value:
        number = b.general(b.call(float, value))
        if p.integer(value.type):
            b.check(b.call(operator.lt, b.call(abs, number), known(2.0**53)), INEXACT)
        if not type_.is_single or p.numpy_float(value.type):
            return number
        if p.real(value.type):
            b.call(floats.rule_out_numpy)  # A float64 would not be rounded.
        return b.call(numpy_floats.to_single, number)

    return type_, rounded(x), rounded(y)


def _arithmetic(body: object, b: Builder, x: Value, y: Value) -> Value:
    type_, x, y = _operands(b, x, y)
    return b.recast(type_, b.general(b.call(body, x, y, known(type_.is_single))))


def _comparison(test: object, b: Builder, x: Value, y: Value) -> Value:
    _, x, y = _operands(b, x, y)
    return b.recast(Int(frozenset({sys.modules["numpy"].bool_})), b.general(b.call(test, x, y)))


def _divmod(b: Builder, x: Value, y: Value) -> Value:
    type_, x, y = _operands(b, x, y)
    if type_.is_single:
        raise Refusal("`//` or `%` on a NumPy float32", _REMEDY)
    both = b.parts(b.call(numpy_floats.divide_whole, x, y))
    return b.pack(tuple, [b.recast(type_, b.general(each)) for each in both])


def _power(b: Builder, x: Value, y: Value) -> Value:
    """With other operands than these, NumPy need not call the C library's ``pow``."""
    if not all(p.numpy_double(each.type) or plain_number(each.type) for each in (x, y)):
        raise Refusal("`**` on NumPy numbers other than float64", _REMEDY)
    type_, x, y = _operands(b, x, y)
    return b.recast(type_, b.general(b.call(numpy_floats.power, x, y)))


def _keeping_class(function: object, b: Builder, value: Value) -> Value:
    return b.recast(value.type, b.call(function, _plain(b, value)))


def _as_pythons(function: object, b: Builder, *values: Value, **keywords: Value) -> Value:
    return b.call(function, *(_plain(b, value) for value in values), **keywords)


_BINARY: dict[object, Callable[..., Value]] = {
    operator.add: partial(_arithmetic, numpy_floats.add),
    operator.sub: partial(_arithmetic, numpy_floats.subtract),
    operator.mul: partial(_arithmetic, numpy_floats.multiply),
    operator.truediv: partial(_arithmetic, numpy_floats.divide),
    operator.floordiv: lambda b, x, y: b.part(_divmod(b, x, y), 0),
    operator.mod: lambda b, x, y: b.part(_divmod(b, x, y), 1),
    operator.pow: _power,
    divmod: _divmod,
    **{test: partial(_comparison, test) for test in COMPARISONS},
    **{f: partial(_as_pythons, f) for f in (math.atan2, math.fmod, math.log, math.pow, complex)},
}
_OF_ONE_FLOAT = """acos asin atan ceil cos degrees exp fabs floor isfinite isinf isnan log log10
log2 radians sin sqrt tan"""

_function: Any
for _function, _lower in _BINARY.items():
    expands(_function, p.numpy_float, _any_number)(_lower)
    expands(_function, p.number, p.numpy_float)(_lower)
for _function in operator.neg, operator.pos, abs:
    expands(_function, p.numpy_float)(partial(_keeping_class, _function))
for _function in bool, int, round, floats.as_real, *map(vars(math).get, _OF_ONE_FLOAT.split()):
    expands(_function, p.numpy_float)(partial(_as_pythons, _function))
expands(math.isclose, p.numpy_float, _any_number, ...)(partial(_as_pythons, math.isclose))
expands(math.isclose, p.number, p.numpy_float, ...)(partial(_as_pythons, math.isclose))
# A float32 equals floats whose hash is another, so it is no key.
expands(intrinsics.digest, p.numpy_double, p.integer)(partial(_as_pythons, intrinsics.digest))
