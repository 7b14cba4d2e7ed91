"""``str`` of the floats that have few digits."""

from __future__ import annotations

from statesearch._compiler.memory import float_bits, limit
from statesearch._compiler.runtime.strings import only_spells

_MOST_DIGITS = 1e11
"""A numeral this short is the only one for its float, under any of NumPy's print options."""


@only_spells
def float_text(number: float) -> str:
    size, scale = abs(number), 10
    while size * scale < _MOST_DIGITS and not 0.0 < size < 1e-4:
        digits = round(size * scale)
        if digits / scale == size:
            sign = "-" if float_bits(number) < 0 else ""
            return sign + str(digits // scale) + "." + str(scale + digits % scale)[1:]
        scale *= 10
    limit("str() of a float with an exponent or over 11 digits")
