"""``Fraction``, a record of two ints. See ``runtime.fractions``."""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from functools import partial

from statesearch._compiler.ir import FRACTION, Value
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.numbers import COMPARISONS, Operator
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import fractions, intrinsics

_exact = p.any_of(p.plain_integer, p.fraction)
_MAKING = """from fractions import Fraction
x = Fraction(3, n)
return x + 1, 2 - x, x * x, x / 6, x // 2, 1 % x, x**n, x < 1, x + 0.5, Fraction(n), Fraction()"""


@expands(fractions.coprime, p.plain_integer, p.plain_integer)
def _coprime(b: Builder, *parts: Value) -> Value:
    return b.recast(FRACTION, *map(b.general, parts))


expands(Fraction, example=_MAKING)(lambda b: _coprime(b, known(0), known(1)))
runs(Fraction, _exact, body=fractions.convert)
runs(Fraction, _exact, _exact, body=fractions.divide)


def _on_floats(op: Operator, b: Builder, *operands: Value) -> Value:
    return b.call(op, *(b.call(float, each) for each in operands))


def _compare(op: Operator, b: Builder, x: Value, y: Value) -> Value:
    if p.real(y.type):
        return b.call(op, b.call(fractions.beside_float, x, y), y)
    if p.real(x.type):
        return b.call(op, x, b.call(fractions.beside_float, y, x))
    if op in (operator.eq, operator.ne):
        return b.call(fractions.is_equal if op is operator.eq else fractions.differs, x, y)
    return b.call(fractions.compare, known(op), x, y)


# Two numbers of which neither is a fraction have been matched before.
_op: Operator
_body: object
for _op, _body in (
    (operator.add, fractions.add),
    (operator.sub, fractions.subtract),
    (operator.mul, fractions.multiply),
    (operator.truediv, fractions.divide),
    (operator.floordiv, fractions.floor_divide),
    (operator.mod, fractions.modulo),
    (divmod, fractions.divmod_),
):
    runs(_op, _exact, _exact, body=_body)
    expands(_op, p.fraction, p.real)(partial(_on_floats, _op))
    expands(_op, p.real, p.fraction)(partial(_on_floats, _op))
for _op in COMPARISONS:
    expands(_op, *[p.any_of(_exact, p.real)] * 2)(partial(_compare, _op))
for _op, _body in (
    (operator.pos, fractions.convert),
    (operator.neg, fractions.negate),
    (abs, fractions.absolute),
    (bool, fractions.is_nonzero),
    (int, fractions.truncate),
    (float, fractions.as_float),
    (round, fractions.round_),
    (math.trunc, fractions.truncate),
    (math.floor, fractions.floor),
    (math.ceil, fractions.ceil),
):
    runs(_op, p.fraction, body=_body)
runs(operator.pow, p.fraction, p.plain_integer, body=fractions.power)
runs(intrinsics.digest, p.fraction, p.integer, body=fractions.digest)
