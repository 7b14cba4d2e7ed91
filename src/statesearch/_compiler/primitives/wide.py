"""Ints beyond 64 bits.

A wide type holds only what ``INT`` cannot, and a result is of their union. Arithmetic on two
``INT``s gives that union only on a line that has been *promoted*, for it has overflowed. Elsewhere
it keeps to one word and its speed. An operation works on as many limbs as its widest operand has,
and one that may overflow on at least the environment's ``limbs``.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from statesearch._compiler.backend import Code, Operand, WideArithmetic, Word
from statesearch._compiler.ir import (
    BOOL,
    INT,
    Instruction,
    Known,
    Type,
    Union,
    Value,
    general,
    name_of,
    wide_int,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.numbers import COMPARISONS, PROMOTED, Operator
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import intrinsics
from statesearch._compiler.runtime import wide as runtime

_any_int = p.any_of(p.plain_integer, p.wide)
_MAY_OVERFLOW: list[Operator] = [
    *(operator.add, operator.sub, operator.mul, operator.floordiv),
    *(operator.lshift, operator.neg, abs),
]
_EXAMPLE = """x = n + 2**64
return x * n, x - 2**64, x // -7, x % 10, x & n, x ^ n, x >> n + 4, -x, ~x, x > n, x.bit_length()"""


def _common_type(operands: Sequence[Value | Operand], limbs: int = 0) -> Type:
    return wide_int(max(limbs, *(general(each.type).width for each in operands)))


def _apply(b: Builder, op: Operator, emit: Callable[..., Word], *values: Value) -> Value:
    type_ = _common_type(values, b.environment.limbs if op in _MAY_OVERFLOW else 0)
    bound = _bound(op, [value.type for value in values], type_)
    result = Union((INT, bound)) if p.wide(bound) else INT

    def write(code: Code, *operands: Operand) -> Word | Sequence[Word]:
        wide = WideArithmetic(code, type_.width)
        number = emit(wide, *map(wide.load, operands))
        return wide.low_word(number) if result == INT else wide.words(number)[: result.width]

    return b.apply(Instruction(f"wide_{name_of(op).strip('_')}", write), result, *values)


def _bound(op: Operator, types: Sequence[Type], common: Type) -> Type:
    """The narrowest of the types that is sure to have room for the result."""
    if op is operator.and_:
        masks = [general(t) for t in types if isinstance(t, Known) and t.value >= 0]
        return min([common, *masks], key=lambda each: each.width)
    if op in (int.bit_count, int.bit_length):
        return INT
    return general(types[1]) if op is operator.mod else common


_EMITTERS: dict[Operator, Callable[..., Word]] = {
    operator.add: WideArithmetic.add,
    operator.sub: WideArithmetic.subtract,
    operator.mul: WideArithmetic.multiply,
    operator.floordiv: lambda wide, x, y: wide.divide(x, y)[0],
    operator.mod: lambda wide, x, y: wide.divide(x, y)[1],
    operator.lshift: WideArithmetic.shift_left,
    operator.rshift: WideArithmetic.shift_right,
    operator.and_: lambda wide, x, y: wide.op("and", x, y),
    operator.or_: lambda wide, x, y: wide.op("or", x, y),
    operator.xor: lambda wide, x, y: wide.op("xor", x, y),
    operator.neg: lambda wide, x: wide.subtract(0, x),
    operator.invert: lambda wide, x: wide.op("xor", x, -1),
    abs: WideArithmetic.absolute,
    int.bit_count: WideArithmetic.bit_count,
    int.bit_length: WideArithmetic.bit_length,
}


def _lower(op: Operator, b: Builder, *values: Value) -> Value:
    last: Any = getattr(values[-1].type, "value", 0)
    if op in (operator.floordiv, operator.mod) and last > 0 and last.bit_count() == 1:
        if op is operator.mod:
            return _lower(operator.and_, b, values[0], known(last - 1))
        return _lower(operator.rshift, b, values[0], known(last.bit_length() - 1))
    return _apply(b, op, _EMITTERS[op], *values)


def _comparison(test: str, code: Code, x: Operand, y: Operand) -> Word:
    wide = WideArithmetic(code, _common_type((x, y)).width)
    return wide.compare(test if test in ("eq", "ne") else f"s{test}", wide.load(x), wide.load(y))


def _compare(test: str, b: Builder, x: Value, y: Value) -> Value:
    return b.apply(Instruction(f"wide_{test}", partial(_comparison, test)), BOOL, x, y)


def _power(b: Builder, base: Value, exponent: Value) -> Value:
    return b.call(runtime.power, b.call(int, base), b.call(int, exponent))


# Two ints of which neither is wide have been matched before.
for _op, _emit in _EMITTERS.items():
    _operands = [_any_int] * (_emit.__code__.co_argcount - 1)
    expands(_op, *_operands, example=_EXAMPLE)(partial(_lower, _op))
for _op, _test in COMPARISONS.items():
    expands(_op, _any_int, _any_int)(partial(_compare, _test))
for _op in _MAY_OVERFLOW:
    PROMOTED[_op] = partial(_lower, _op)
PROMOTED[operator.pow] = expands(operator.pow, p.wide, p.plain_integer)(_power)
expands(runtime.product, _any_int, _any_int)(PROMOTED[operator.mul])
for _op in int, operator.pos, round, math.floor, math.ceil, math.trunc:
    expands(_op, p.wide)(lambda _, number: number)
expands(bool, p.wide)(lambda *_: known(True))
runs(divmod, _any_int, _any_int, body=runtime.divmod_)
runs(intrinsics.digest, p.wide, p.integer, body=runtime.digest)


@expands(runtime.limbs, p.wide)
def _limbs(b: Builder, number: Value) -> Value:
    return b.pack(tuple, b.parts(b.general(number)))
