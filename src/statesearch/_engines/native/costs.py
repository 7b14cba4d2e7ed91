"""Costs and estimates as words, which are never negative.

A search takes them for ints until it meets a float. It then goes on with *mixed* words, which
keep each number's class: one below ``FIRST_FLOAT`` is that int, and any other is a float's bits.
No float that is allowed has bits so low, but for 0.0, which ``FIRST_FLOAT`` itself stands for.

A search that maximizes has *signed* words, which are floats of either sign. They sort as the
numbers do, and lie round ``ZERO``, for which they give up the range beyond 2**511 each way.
"""

from __future__ import annotations

import math

from statesearch._compiler import bits_float, float_bits, limit
from statesearch._core import CompileError
from statesearch._engines.native.status import COST_OVERFLOW, DEAD_END
from statesearch._engines.ties import compensated_add
from statesearch._state import HIGHEST, LOWEST

__unchecked__ = True

FIRST_FLOAT = 2**53
"""The ints below this are floats too, so it does not matter in which class they are added."""
ZERO, NO_BOUND = 2**62, 0
"""The signed words for 0 and ``-inf``."""
_TINY, _INFINITY = float_bits(2.0**-511), float_bits(math.inf)
_LAST_WHOLE = float(FIRST_FLOAT)


def word_of(number: float) -> int:
    """The mixed word for a float that is not negative."""
    if 0.0 < number < 1e-300:
        limit("a cost or an estimate between 0 and 1e-300")
    return float_bits(number) if number else FIRST_FLOAT


def as_float(word: int) -> float:
    """The number that a mixed word stands for, as a float."""
    return bits_float(word) if word > FIRST_FLOAT else float(word & FIRST_FLOAT - 1)


def number_of(word: int) -> float:
    """The int or the float that a mixed word stands for."""
    return word if word < FIRST_FLOAT else as_float(word)


def rank_of(word: int) -> int:
    """For a mixed word, one that sorts as the numbers do: the bits of the equal float."""
    return float_bits(as_float(word))


def add_mixed(a: int, b: int) -> int:
    """The sum of two mixed words, or ``COST_OVERFLOW``."""
    if a | b < FIRST_FLOAT:
        return a + b if a + b < FIRST_FLOAT else COST_OVERFLOW
    return max(float_bits(as_float(a) + as_float(b)), FIRST_FLOAT)


def add_costs(is_mixed: int, a: int, b: int) -> int:
    """The sum of two words of either kind, or ``COST_OVERFLOW``."""
    if is_mixed:
        return add_mixed(a, b)
    return a + b if b < DEAD_END - a else COST_OVERFLOW


def signed_word(number: float) -> int:
    """The signed word for a float. That of ``inf`` is ``DEAD_END``."""
    sign = (bits := float_bits(number)) >> 63
    size = min(max((bits & HIGHEST) - _TINY, 0), ZERO - 1 - sign)
    return ZERO + (size ^ sign) - sign


def as_signed(word: int) -> float:
    """The float that a signed word stands for."""
    size = abs(word - ZERO)
    bits = _INFINITY if size >= ZERO - 1 else size + _TINY * (size != 0)
    return bits_float(bits | word - ZERO & LOWEST)


def exact_signed_word(number: float) -> int:
    """The same for a cost or an estimate, whose sums must be Python's, or ``COST_OVERFLOW``."""
    is_exact = 1e-100 < abs(number) < _LAST_WHOLE or not number or abs(number) == math.inf
    return signed_word(number) if is_exact else COST_OVERFLOW


def add_signed(a: int, b: int) -> int:
    """The sum of two signed words, or ``COST_OVERFLOW``."""
    total = as_signed(a) + as_signed(b)
    return COST_OVERFLOW if _LAST_WHOLE <= abs(total) < math.inf else signed_word(total)


def add_words(is_mixed: int, is_signed: int, a: int, b: int) -> int:
    """The sum of two words of any kind, or ``COST_OVERFLOW``."""
    return add_signed(a, b) if is_signed else add_costs(is_mixed, a, b)


def signed_number(word: int) -> float:
    """The number that a signed word stands for, as an int if it is whole."""
    return int(number) if (number := as_signed(word)).is_integer() else number


def add_compensated(total: int, error: int, step: int) -> tuple[int, int]:
    """The sum of two mixed words, or ``COST_OVERFLOW``, and its error. Errors are floats' bits."""
    if total | step < FIRST_FLOAT:
        return add_mixed(total, step), 0
    nearest, rest = compensated_add(as_float(total), bits_float(error), as_float(step))
    return max(float_bits(nearest), FIRST_FLOAT), float_bits(rest)


def compensated_gap(a: int, a_error: int, b: int, b_error: int) -> float:
    """``ties.gap``, for two mixed words or their ranks, and the bits of their errors."""
    first, second, error = as_float(a), as_float(b), bits_float(a_error) - bits_float(b_error)
    return error if first == second else first - second + error


def cost_overflow(*, is_mixed: bool) -> CompileError:
    """The error for a cost that has no word."""
    room = "53 bits, as it must among floats or rewards" if is_mixed else "64 bits with its sign"
    return CompileError(
        f"The compiled engine met a total cost that does not fit in {room}.\n"
        'Scale the costs down, or use engine="python".'
    )
