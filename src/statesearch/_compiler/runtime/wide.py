"""What ints beyond 64 bits need besides the instructions of ``primitives.wide``."""

from __future__ import annotations

from statesearch._compiler.operations import fail, only_compiled
from statesearch._compiler.runtime import formatting, intrinsics, numbers
from statesearch._compiler.runtime.strings import only_spells

_PLACES, _BITS = 18, 60
"""How much of a number is spelt at a time."""


def product(a: int, b: int) -> int:
    """``a * b``, which may be wide."""
    only_compiled()


def limbs(number: int) -> tuple[int, ...]:
    """The words of a wide int."""
    only_compiled()


def power(base: int, exponent: int) -> int:
    if exponent < 0:
        fail("a negative exponent, which gives a float")
    return numbers.power(base, exponent, product)


def divmod_(a: int, b: int) -> tuple[int, int]:
    return a // b, a % b


def digest(number: int, seed: int) -> int:
    """It is that of the equal float, if there is one."""
    bits, zeros = number.bit_length(), (number & -number).bit_length() - 1
    if zeros < bits - 53 or bits > 1024:
        for place, limb in enumerate(limbs(number)):
            if 64 * place < bits:  # The type may have more limbs than the number needs.
                seed = intrinsics.digest(limb, seed)
        return seed
    size = float(abs(number) >> zeros & 2**53 - 1) * 2.0**zeros
    return intrinsics.digest(size if number > 0 else -size, seed)


@only_spells
def decimal(number: int) -> str:
    text, rest = "", abs(number)
    while rest:
        text, rest = (
            formatting.decimal(rest % 10**_PLACES).zfill(_PLACES) + text,
            rest // 10**_PLACES,
        )
    return ("-" if number < 0 else "") + text.lstrip("0")


@only_spells
def binary(number: int, bits: int, ten: int) -> str:
    """As ``formatting.binary``."""
    text, rest = "", abs(number)
    while rest:
        text = formatting.binary(rest & 2**_BITS - 1, bits, ten).zfill(_BITS // bits) + text
        rest >>= _BITS
    return text.lstrip("0")
