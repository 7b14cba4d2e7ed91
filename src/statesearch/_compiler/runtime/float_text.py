"""``str`` of a float. CPython spells those that have many digits."""

from __future__ import annotations

from statesearch._compiler.operations import float_bits, limit
from statesearch._compiler.runtime.cpython import call
from statesearch._compiler.runtime.floats import check_sign, rule_out_numpy
from statesearch._compiler.runtime.strings import only_spells

_MOST_DIGITS = 1e11
"""A numeral this short is the only one for its float, under any of NumPy's print options."""


@only_spells
def float_text(given: float) -> object:
    check_sign(number := float(given))
    size, scale = abs(number), 10
    while size * scale < _MOST_DIGITS and not 0.0 < size < 1e-4:
        digits = round(size * scale)
        if digits / scale == size:
            sign = "-" if float_bits(number) < 0 else ""
            return sign + str(digits // scale) + "." + str(scale + digits % scale)[1:]
        scale *= 10
    if type(given) is not float:
        limit("str() of a NumPy float with an exponent or over 11 digits")
    rule_out_numpy()
    return call(repr, number)
