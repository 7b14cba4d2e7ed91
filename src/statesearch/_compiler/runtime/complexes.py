"""Complex numbers that round as CPython's do.

Releases of CPython differ only in the sign of a zero, and where one gives NaN, which is a fault.
"""

from __future__ import annotations

from math import isfinite, isinf

from statesearch._compiler.memory import fail
from statesearch._compiler.runtime.floats import exact, libm, rounding_of_sum, rule_out_numpy

_NEAR_ONE = complex(1 + 2**-30, 1 + 2**-30)
_FUSES = (_NEAR_ONE * _NEAR_ONE).real != 0
"""Whether CPython was built to multiply and add with a single rounding, as is usual on ARM."""


def _times(a: float, b: float) -> float:
    """A product that is then added to something."""
    product = a * b
    if _FUSES and exact("fma", a, b, -product):
        fail("a product of complex numbers that is not exact, on this processor")
    return product


def multiply(z: complex, w: complex) -> complex:
    real = _times(z.real, w.real) - _times(z.imag, w.imag)
    return complex(real, _times(z.real, w.imag) + _times(z.imag, w.real))


def divide(z: complex, w: complex) -> complex:
    """Smith's method, which first scales by the divisor's larger part."""
    rule_out_numpy()
    if abs(w.real) < abs(w.imag):
        z, w = complex(z.imag, -z.real), complex(w.imag, -w.real)
    slope = w.imag / w.real
    size = w.real + _times(w.imag, slope)
    return complex((z.real + _times(z.imag, slope)) / size, (z.imag - _times(z.real, slope)) / size)


def power(z: complex, exponent: int) -> complex:
    rule_out_numpy()
    if not -100 <= exponent <= 100:  # Python then goes by way of angles.
        fail("a complex number to a power beyond 100")
    result, left = complex(1.0, 0.0), abs(exponent)
    while left:
        if left & 1:
            result = multiply(result, z)
        if left := left >> 1:
            z = multiply(z, z)
    if exponent < 0:
        result = divide(complex(1.0, 0.0), result)
    if isinf(result.real) or isinf(result.imag):
        fail("a power of a complex number that is infinite")
    return result


def absolute(z: complex) -> float:
    rule_out_numpy()
    if isinf(size := libm("hypot", z.real, z.imag)) and isfinite(z.real) and isfinite(z.imag):
        raise OverflowError
    return size


def add_exactly(z: complex, w: complex) -> complex:
    if rounding_of_sum(z.real, w.real) or rounding_of_sum(z.imag, w.imag):
        fail("sum() of complex numbers that is not exact")
    return z + w
