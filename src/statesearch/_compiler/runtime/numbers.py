"""Arithmetic that takes a loop."""

from __future__ import annotations

from collections.abc import Callable
from operator import index, mul

from statesearch._compiler.operations import limit


def power(base: int, exponent: int, times: Callable[[int, int], int] = mul) -> int:
    result = 1
    while True:
        if exponent & 1:
            result = times(result, base)
        exponent >>= 1
        if not exponent:
            return result
        base = times(base, base)


def power_modulo(base: int, exponent: int, modulus: int) -> int:
    if not modulus:
        raise ValueError
    if exponent < 0:
        limit("pow() with a modulus and a negative exponent")
    result, base = 1 % modulus, base % modulus
    while exponent:
        if exponent & 1:
            result = result * base % modulus
        base, exponent = base * base % modulus, exponent >> 1
    return result


def gcd(*numbers: int) -> int:
    a = 0
    for number in numbers:
        b = index(number)
        while b:
            a, b = b, a % b
    return abs(a)


def lcm(*numbers: int) -> int:
    a = 1
    for number in numbers:
        b = index(number)
        a = abs(a // gcd(a, b) * b) if b else 0
    return a


def round_(number: int, /, ndigits: int | None = None) -> int:
    if ndigits is None or index(ndigits) >= 0:
        return int(number)
    unit = power(10, -index(ndigits))
    units, rest = divmod(number, unit)
    return (units + (2 * rest + (units & 1) > unit)) * unit


def isqrt(number: int, /) -> int:
    n = index(number)
    if n < 0:
        raise ValueError
    root = 1 << (n.bit_length() + 1) // 2
    while n and (better := (root + n // root) // 2) < root:
        root = better
    return root if n else 0


def range_length(numbers: range) -> int:
    span, step = numbers.stop - numbers.start, numbers.step
    return max(-(-span // step), 0)


def range_item(numbers: range, place: int) -> int:
    count = len(numbers)
    if not -count <= place < count:
        raise IndexError
    return numbers.start + numbers.step * (int(place) + count if place < 0 else int(place))


def range_contains(numbers: range, number: int) -> bool:
    start, stop, step, number = numbers.start, numbers.stop, numbers.step, int(number)
    is_between = start <= number < stop if step > 0 else stop < number <= start
    return is_between and (number - start) % step == 0


def range_slice(numbers: range, start: int, stop: int, step: int) -> range:
    first, each = numbers.start, numbers.step
    return range(first + start * each, first + stop * each, step * each)
