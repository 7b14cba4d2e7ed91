"""Functions of floats that round as CPython's do, and raise where they do.

No float is NaN: an operation that would give one is a fault. A state may lose the sign of a zero,
so no result that can be told apart from another depends on it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from math import fabs, inf, isfinite, isinf
from operator import index
from typing import Any

from statesearch._compiler.operations import limit, only_compiled


def libm(name: str, *numbers: float) -> float:
    """A function of the C library, which is the one that CPython calls. ``loader`` lists them."""
    only_compiled()


def exact(name: str, *numbers: float) -> float:
    """One of LLVM's functions whose result IEEE 754 fixes, such as ``sqrt``."""
    only_compiled()


def rule_out_numpy() -> None:
    """Fault if any float may be NumPy's. Those never raise, and round otherwise in places."""
    only_compiled()


def check_sign(value: Any) -> None:
    """Fault if it is a float of zero, or has one as a part, and states lose the sign of those."""
    only_compiled()


def first_error(start: Any) -> Any:
    """The ``error`` with which ``sum`` starts."""
    only_compiled()


def add_term(total: Any, error: Any, item: Any) -> tuple[Any, Any]:
    """One step of ``sum``: the new total, and what rounding has taken from it.

    The error is ``None`` once Python has stopped making up for it.
    """
    only_compiled()


def corrected(total: Any, error: Any) -> Any:
    """What ``sum`` gives in the end."""
    only_compiled()


def rounding_of_sum(a: float, b: float) -> float:
    """What must be added to ``a + b`` to make it exact, if it is finite."""
    if isinf(total := a + b):
        return 0.0
    return a - total + b if abs(a) >= abs(b) else b - total + a


def divmod_(x: float, y: float) -> tuple[float, float]:
    if not y:
        rule_out_numpy()
        raise ZeroDivisionError
    rest = libm("fmod", x, y)
    quotient = (x - rest) / y
    if rest and (rest < 0.0) != (y < 0.0):
        quotient, rest = quotient - 1.0, rest + y
    whole = exact("floor", quotient) if quotient else exact("copysign", 0.0, x / y)
    rest = rest or exact("copysign", 0.0, y)
    return whole + 1.0 if whole != quotient and quotient - whole > 0.5 else whole, rest


def _is_complex(x: float, y: float) -> bool:
    return -inf < x < 0.0 and y != exact("floor", y)


def power(x: float, y: float) -> float:
    if _is_complex(x, y):
        limit("a power of a negative number that gives a complex number")
    if isinf(result := libm("pow", x, y)) and isfinite(x) and isfinite(y):
        rule_out_numpy()
        if x:
            raise OverflowError
        raise ZeroDivisionError
    return result


def pow_(x: float, y: float) -> float:
    if _is_complex(x, y):
        raise ValueError
    if isinf(result := libm("pow", x, y)) and isfinite(x) and isfinite(y):
        if x:
            raise OverflowError
        raise ValueError
    return result


def round_(x: float, /, ndigits: int | None = None) -> float:
    if ndigits is None:
        return int(exact("rint", x))
    rule_out_numpy()
    if not 0 <= (places := index(ndigits)) <= 18:
        limit("round() of a float to under 0 or over 18 digits")
    scale = float(10**places)
    if abs(scaled := x * scale) >= 2.0**53:
        return x
    whole = exact("rint", scaled)
    # It is the exact product that is rounded, and that may lie just beside a half.
    if abs(scaled - whole) == 0.5 and (error := exact("fma", x, scale, -scaled)):
        whole = scaled + 0.5 if error > 0.0 else scaled - 0.5
    return whole / scale


def is_integer(x: float) -> bool:
    return isfinite(x) and x == exact("floor", x)


def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    size_a, size_b, share, least = fabs(a), fabs(b), fabs(rel_tol), fabs(abs_tol)
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError
    if isinf(size_a) or isinf(size_b):
        return a == b
    gap = abs(float(a) - float(b))
    return gap <= least or gap <= share * max(size_a, size_b)


def sqrt(x: float) -> float:
    if x < 0.0:
        raise ValueError
    return exact("sqrt", x)


def exp(x: float) -> float:
    if isinf(result := libm("exp", x)) and isfinite(x):
        raise OverflowError
    return result


def logarithm(name: str, x: float) -> float:
    if x <= 0.0:
        raise ValueError
    return libm(name, x)


def log(x: float, base: float) -> float:
    return logarithm("log", x) / logarithm("log", base)


def of_angle(name: str, x: float) -> float:
    if isinf(x):
        raise ValueError
    return libm(name, x)


def of_ratio(name: str, x: float) -> float:
    if abs(x) > 1.0:
        raise ValueError
    return libm(name, x)


def atan2(y: float, x: float) -> float:
    """Its operands may be ints, whose zero has no sign."""
    if not y and ((isinstance(y, float) and x < 0) or (isinstance(x, float) and not x)):
        limit("atan2() where the sign of a zero matters")
    return libm("atan2", float(y), float(x))


def fmod(x: float, y: float) -> float:
    if isinf(x) or not y:
        raise ValueError
    return libm("fmod", x, y)


def radians(x: float) -> float:
    return x * (math.pi / 180.0)


def degrees(x: float) -> float:
    return x * (180.0 / math.pi)


def _length(sizes: Iterable[float]) -> float:
    """The float nearest to the root of the sum of squares.

    Each release of CPython has its own way to about 100 bits of that root. So they agree with
    this, and with each other, unless the root is all but half way between two floats.
    """
    high = low = largest = 0.0
    for size in sizes:
        largest = max(largest, size)
        if size < 1e100:
            square = size * size
            low += exact("fma", size, size, -square) + rounding_of_sum(high, square)
            high += square
    if not 1e-100 < largest < 1e100:
        if 0.0 < largest < inf:
            limit("a distance below 1e-100 or above 1e100")
        return largest
    root = exact("sqrt", high)
    step, doubt = (exact("fma", -root, root, high) + low) / (root + root), root * 2.0**-92
    if root + (step - doubt) != root + (step + doubt):
        limit("a distance that lies half way between two floats")
    return root + step


def hypot(*coordinates: float) -> float:
    return _length(fabs(each) for each in coordinates)


def dist(p: Iterable[float], q: Iterable[float], /) -> float:
    a, b = tuple(p), tuple(q)
    if len(a) != len(b):
        raise ValueError
    return _length(abs(as_real(a[n]) - as_real(b[n])) for n in range(len(a)))


def as_real(number: float) -> float:
    """A number as a float. Unlike ``float``, it takes no string."""
    only_compiled()
