"""Arithmetic on NumPy's floats, which gives NumPy's very bits or a fault.

The operands here are Python's floats. A ``float32`` is held as the equal one of those. Rounding
twice, to 64 bits and then to 32, gives the same as rounding once for ``+``, ``-``, ``*`` and ``/``.

Where NumPy would warn, or raise as ``numpy.seterr`` says, there is a fault.
"""

from __future__ import annotations

from math import inf, isinf

from statesearch._compiler.operations import fail, only_compiled
from statesearch._compiler.runtime.floats import divmod_, libm

_LEAST_SINGLE, _LEAST_DOUBLE = 2.0**-126, 2.0**-1022
"""The least numbers that have all their bits."""


def nearest_single(number: float) -> float:
    """The nearest ``float32``."""
    only_compiled()


def _in_range(exact: float, is_single: bool, may_be_zero: bool, may_be_infinite: bool) -> float:
    result = nearest_single(exact) if is_single else exact
    is_normal = (_LEAST_SINGLE if is_single else _LEAST_DOUBLE) < abs(result) < inf
    if not (is_normal or (may_be_infinite if isinf(result) else may_be_zero and not exact)):
        fail("a NumPy float that overflows or underflows")
    return result


def to_single(number: float) -> float:
    return _in_range(number, True, True, isinf(number))


def add(x: float, y: float, is_single: bool) -> float:
    return _in_range(x + y, is_single, True, isinf(x) or isinf(y))


def subtract(x: float, y: float, is_single: bool) -> float:
    return add(x, -y, is_single)


def multiply(x: float, y: float, is_single: bool) -> float:
    return _in_range(x * y, is_single, not x or not y, isinf(x) or isinf(y))


def divide(x: float, y: float, is_single: bool) -> float:
    if not y:
        fail("a division of a NumPy float by zero")
    return _in_range(x / y, is_single, not x or isinf(y), isinf(x))


def divide_whole(x: float, y: float) -> tuple[float, float]:
    divide(x, y, False)  # For its faults.
    return divmod_(x, y)


def power(x: float, y: float) -> float:
    return _in_range(libm("pow", x, y), False, not x, False)
