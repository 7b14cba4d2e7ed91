"""``Fraction``, as a numerator and a positive denominator with no common factor.

An operand may also be an int, which has both attributes. Common factors are taken out before
multiplying (Knuth, TAOCP 4.5.1), so that little overflows unless the result does.
"""

from __future__ import annotations

from fractions import Fraction
from math import gcd
from typing import Any

from statesearch._compiler.operations import limit, only_compiled
from statesearch._compiler.runtime.intrinsics import digest as digest_of

Exact = Fraction | int


def coprime(numerator: int, denominator: int) -> Fraction:
    """The fraction with these parts, which are in their lowest terms."""
    only_compiled()


def add(x: Exact, y: Exact) -> Fraction:
    a, b, c, d = x.numerator, x.denominator, y.numerator, y.denominator
    if b == 1 or d == 1:
        return coprime(a * d + c * b, b * d)
    shared = gcd(b, d)
    total = a * (d // shared) + c * (b // shared)
    common = gcd(total, shared)
    return coprime(total // common, b // shared * (d // common))


def subtract(x: Exact, y: Exact) -> Fraction:
    return add(x, negate(y))


def multiply(x: Exact, y: Exact) -> Fraction:
    a, b, c, d = x.numerator, x.denominator, y.numerator, y.denominator
    if b == 1 and d == 1:
        return coprime(a * c, 1)
    first, second = gcd(a, d), gcd(c, b)
    return coprime(a // first * (c // second), b // second * (d // first))


def divide(x: Exact, y: Exact) -> Fraction:
    return multiply(x, _reciprocal(y))


def _reciprocal(x: Exact) -> Fraction:
    if not x.numerator:
        raise ZeroDivisionError
    return coprime(x.denominator if x.numerator > 0 else -x.denominator, abs(x.numerator))


def floor_divide(x: Exact, y: Exact) -> int:
    return floor(divide(x, y))


def modulo(x: Exact, y: Exact) -> Fraction:
    return subtract(x, multiply(y, floor_divide(x, y)))


def divmod_(x: Exact, y: Exact) -> tuple[int, Fraction]:
    return floor_divide(x, y), modulo(x, y)


def power(x: Fraction, exponent: int) -> Fraction:
    base, count = x if exponent >= 0 else _reciprocal(x), abs(exponent)
    return coprime(base.numerator**count, base.denominator**count)


def convert(x: Exact) -> Fraction:
    return coprime(x.numerator, x.denominator)


def negate(x: Exact) -> Fraction:
    return coprime(-x.numerator, x.denominator)


def absolute(x: Fraction) -> Fraction:
    return coprime(abs(x.numerator), x.denominator)


def is_nonzero(x: Fraction) -> bool:
    return x.numerator != 0


def floor(x: Fraction) -> int:
    return x.numerator // x.denominator


def ceil(x: Fraction) -> int:
    return -floor(negate(x))


def truncate(x: Fraction) -> int:
    return ceil(x) if x.numerator < 0 else floor(x)


def round_(x: Fraction) -> int:
    whole, rest = divmod(x.numerator, x.denominator)
    return whole + (rest + (whole & 1) > x.denominator - rest)


def as_float(x: Fraction) -> float:
    return x.numerator / x.denominator


def is_equal(x: Exact, y: Exact) -> bool:
    return x.numerator == y.numerator and x.denominator == y.denominator


def differs(x: Exact, y: Exact) -> bool:
    return not is_equal(x, y)


def compare(test: Any, x: Exact, y: Exact) -> Any:
    return test(x.numerator * y.denominator, y.numerator * x.denominator)


def beside_float(x: Fraction, other: float) -> float:
    """A float that compares with ``other`` as ``x`` does. Rounding keeps an order, or ties."""
    rounded = as_float(x)
    if rounded == other and x.denominator.bit_count() != 1:
        limit("comparing a Fraction with the float that it rounds to")
    return rounded


def digest(x: Fraction, seed: int) -> int:
    """It is that of the equal int or float, if there is one."""
    if x.denominator == 1:
        return digest_of(x.numerator, seed)
    if x.denominator.bit_count() == 1:
        return digest_of(float(x.numerator) / float(x.denominator), seed)
    return digest_of((x.numerator, x.denominator), seed)
