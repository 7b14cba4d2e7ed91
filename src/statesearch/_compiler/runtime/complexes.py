"""Complex numbers that round as CPython's do.

From 3.14 on, a real operand is not first made complex, which shows in the signs of zeros. Otherwise
releases differ only where one gives NaN, which is a fault.
"""

from __future__ import annotations

from math import isfinite, isinf

from statesearch._compiler.operations import limit
from statesearch._compiler.runtime.floats import exact, libm, rounding_of_sum, rule_out_numpy

_NEAR_ONE = complex(1 + 2**-30, 1 + 2**-30)
_FUSES = (_NEAR_ONE * _NEAR_ONE).real != 0
"""Whether CPython was built to multiply and add with a single rounding, as is usual on ARM."""


def _times(a: float, b: float) -> float:
    """A product that is then added to something."""
    product = a * b
    if _FUSES and exact("fma", a, b, -product):
        limit("a product of complex numbers that is not exact, on this processor")
    return product


def multiply(z: complex, w: complex) -> complex:
    real = _times(z.real, w.real) - _times(z.imag, w.imag)
    return complex(real, _times(z.real, w.imag) + _times(z.imag, w.real))


def divide(z: complex, w: complex) -> complex:
    """Smith's method, which first scales by the divisor's larger part."""
    rule_out_numpy()
    small, large = (w.real, w.imag) if abs(w.real) < abs(w.imag) else (w.imag, w.real)
    slope = small / large
    size = large + _times(small, slope)
    if abs(w.real) < abs(w.imag):
        real, imag = _times(z.real, slope) + z.imag, _times(z.imag, slope) - z.real
    else:
        real, imag = z.real + _times(z.imag, slope), z.imag - _times(z.real, slope)
    return complex(real / size, imag / size)


def power(z: complex, exponent: int) -> complex:
    rule_out_numpy()
    if not -100 <= exponent <= 100:  # Python then goes by way of angles.
        limit("a complex number to a power beyond 100")
    result, left = complex(1.0, 0.0), abs(exponent)
    while left:
        if left & 1:
            result = multiply(result, z)
        if left := left >> 1:
            z = multiply(z, z)
    if exponent < 0:
        result = divide(complex(1.0, 0.0), result)
    if isinf(result.real) or isinf(result.imag):
        limit("a power of a complex number that is infinite")
    return result


def absolute(z: complex) -> float:
    rule_out_numpy()
    if isinf(size := libm("hypot", z.real, z.imag)) and isfinite(z.real) and isfinite(z.imag):
        raise OverflowError
    return size


def check_sum(z: complex, w: complex) -> None:
    if rounding_of_sum(z.real, w.real) or rounding_of_sum(z.imag, w.imag):
        limit("sum() of complex numbers that is not exact")
