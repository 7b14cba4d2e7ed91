"""Making one predicate of several.

Each is a tree of calls, since compiled code must know which function each call is of.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from statesearch._core import Predicate


def never(state: Any) -> bool:
    """What no state satisfies."""
    return False


def always(state: Any) -> bool:
    """What every state satisfies."""
    return True


def negated(holds: Predicate) -> Predicate:
    """Its opposite."""

    def fails(state: Any) -> bool:
        return not holds(state)

    return fails


def any_of(tests: Sequence[Predicate]) -> Predicate:
    """It tries them in turn, up to the first that holds."""
    if len(tests) <= 1:
        return tests[0] if tests else never
    first, second = any_of(tests[: len(tests) // 2]), any_of(tests[len(tests) // 2 :])

    def either(state: Any) -> object:
        return first(state) or second(state)

    return either


def bits_of(tests: Sequence[Predicate]) -> Callable[[Any], int]:
    """It gives an int with a bit for each that holds, the first lowest."""
    if len(tests) <= 1:
        holds = tests[0] if tests else never

        def bit(state: Any) -> int:
            return 1 if holds(state) else 0

        return bit
    half = len(tests) // 2
    low, high = bits_of(tests[:half]), bits_of(tests[half:])

    def bits(state: Any) -> int:
        return low(state) | high(state) << half

    return bits
