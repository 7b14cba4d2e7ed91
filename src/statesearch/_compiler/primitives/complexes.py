"""Complex numbers, each a record of two floats, and the steps of ``sum``."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.ir import BOOL, INT, NONE, Value, general
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.floats import key_word, plain_number
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import complexes, cpython, floats, intrinsics

_complex = p.of_class(complex)
_any_number = p.any_of(plain_number, _complex)
_ARITHMETIC = """z = complex(n, 0.5)
return z + 1j, 2 - z, z * (3 - 1j), 0.5 * z, z / 2, 1 / complex(n, n), -z, +z, z.conjugate()"""
_TESTS = (
    "z = n * 1j\nreturn z == 0, z != 2j, 0.0 == z, bool(z), abs(z + 0.3), complex(n), complex()"
)


@expands(complex, p.number, p.number, example=_ARITHMETIC)
@expands(complex, p.number)
@expands(complex)
def _make(b: Builder, real: Value = known(0.0), imag: Value = known(0.0)) -> Value:  # noqa: B008
    return b.pack(complex, [b.general(b.call(float, part)) for part in (real, imag)])


@expands(complex, _complex)
@expands(operator.pos, _complex)
def _as_complex(b: Builder, z: Value) -> Value:
    return z if _complex(z.type) else _make(b, z)


def _parts(b: Builder, z: Value) -> list[Value]:
    """Those of any number. An int stays one, for it is compared exactly."""
    return b.parts(z) if _complex(z.type) else [z, known(0.0)]


def _by_parts(op: Callable[..., Any], b: Builder, *operands: Value) -> Value:
    return _make(b, *map(partial(b.call, op), *(_parts(b, z) for z in operands)))


def _compare(op: Callable[..., Any], join: object, b: Builder, z: Value, w: Value) -> Value:
    return b.call(join, *map(partial(b.call, op), _parts(b, z), _parts(b, w)))


def _on_complexes(body: object, b: Builder, z: Value, w: Value) -> Value:
    return b.call(body, _as_complex(b, z), _as_complex(b, w))


def _with_real(op: Callable[..., Any], b: Builder, z: Value, w: Value) -> Value:
    """Python 3.14's arithmetic, where just one of the two is complex."""
    number, other = (z, w) if _complex(z.type) else (w, z)
    (real, imag), x = b.parts(number), b.call(float, other)
    if op is operator.truediv and _complex(w.type):
        b.call(floats.rule_out_numpy)
        return b.call(cpython.call, known(op), x, w)
    if op is operator.sub and _complex(w.type):
        return _make(b, b.call(op, x, real), b.call(operator.neg, imag))
    is_scaled = op in (operator.mul, operator.truediv)
    return _make(b, b.call(op, real, x), b.call(op, imag, x) if is_scaled else imag)


if sys.version_info >= (3, 14):
    for _op in operator.add, operator.sub, operator.mul, operator.truediv:
        expands(_op, _complex, plain_number)(partial(_with_real, _op))
        expands(_op, plain_number, _complex)(partial(_with_real, _op))
# Two numbers of which neither is complex have been matched before.
for _op, _lower in (
    (operator.add, partial(_by_parts, operator.add)),
    (operator.sub, partial(_by_parts, operator.sub)),
    (operator.mul, partial(_on_complexes, complexes.multiply)),
    (operator.truediv, partial(_on_complexes, complexes.divide)),
    (operator.eq, partial(_compare, operator.eq, operator.and_)),
    (operator.ne, partial(_compare, operator.ne, operator.or_)),
):
    expands(_op, _any_number, _any_number)(_lower)
expands(operator.neg, _complex)(partial(_by_parts, operator.neg))
runs(operator.pow, _complex, p.plain_integer, body=complexes.power, example="1j**n, (n + 2j) ** -3")
runs(abs, _complex, body=complexes.absolute, example=_TESTS)


@expands(bool, _complex)
def _is_nonzero(b: Builder, z: Value) -> Value:
    return b.call(operator.ne, z, known(0.0))


@expands(complex.conjugate, _complex, example=_ARITHMETIC)
def _conjugate(b: Builder, z: Value) -> Value:
    real, imag = b.parts(z)
    return _make(b, real, b.call(operator.neg, imag))


@instruction
def _key_word(code: Code, z: Operand) -> Word:
    """With no imaginary part, it is that of the equal float."""
    real, imag = (key_word(code, part) for part in z.parts())
    return code.op("add", real, code.op("mul", imag, 0x2545F4914F6CDD1D))


@expands(intrinsics.digest, _complex, p.integer, example="{k + 0j: k for k in range(-3, 20)}[n]")
def _digest(b: Builder, z: Value, seed: Value) -> Value:
    return b.call(intrinsics.digest, b.apply(_key_word, INT, z), seed)


@expands(floats.first_error, None)
def _first_error(_: Builder, start: Value) -> Value:
    """From 3.12 on, ``sum`` makes up for rounding while it has met only plain numbers."""
    return known(0.0 if sys.version_info >= (3, 12) and general(start.type) != BOOL else None)


@expands(floats.corrected, p.real, p.real)
def _add_error(b: Builder, total: Value, error: Value) -> Value:
    return b.choose(b.call(bool, error), partial(b.call, operator.add, total, error), lambda: total)


expands(floats.corrected, None, None)(lambda _, total, error: total)


@expands(
    floats.add_term, None, None, None, example="sum([0.1] * 10 + [n, 1e16, 1, 0.3]), sum([1j, n])"
)
def _add_term(b: Builder, total: Value, error: Value, item: Value) -> Value:
    def step(error: Value, total: Value, item: Value) -> Value:
        is_newest = sys.version_info >= (3, 14)
        if error.type == NONE or not (_any_number(total.type) and _any_number(item.type)):
            total, error = b.call(floats.corrected, total, error), Value(NONE)
        elif _complex(total.type) and is_newest:
            _on_complexes(complexes.check_sum, b, total, item)
        elif _complex(item.type):
            total = b.call(floats.corrected, total, error)
        elif p.real(total.type) and (p.real(item.type) or is_newest):
            b.call(floats.rule_out_numpy)
            lost = b.call(floats.rounding_of_sum, total, b.call(float, item))
            error = b.call(operator.add, error, lost)
        return b.pack(tuple, [b.call(operator.add, total, item), error])

    if error.type == NONE:
        return step(error, total, item)
    return b.split(error, lambda e: b.split(total, lambda t: b.split(item, partial(step, e, t))))
