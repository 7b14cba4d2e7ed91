"""Float costs: adding them without drift, and telling rounding from a real difference.

A search keeps each sum together with what rounding took from it. However long the path, the sum is
then only as uncertain as the costs themselves, so one fixed share of it, a few ulps, makes a *tie*.
Ints and fractions are exact, and tie only if they are equal.

Ties must not add up to a real difference. So two ways into a state tie only within that share of
the last *move*, and a node's f is always compared with a value that it may inherit unchanged.

Kernels call the functions that need no :class:`Sum`, so both engines decide alike.
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any

from statesearch._core import Solution

_TIE = 2.0**-49
"""The share of a number that may be rounding: 8 to 16 ulps."""
_DRIFT_A_MOVE = 2.0**-52
"""The share by which each further addition may part two plain sums of the same costs."""
_LAST_WHOLE = 2.0**53
"""Up to here floats hold every whole number, so a difference of 1 is real."""
ANY_MOVES = 2**32
"""No path is longer."""


def is_rounding(excess: float, size: float) -> bool:
    """Whether rounding can explain this much too much, in a number of this size."""
    if excess <= 0:
        return True
    return (
        isinstance(excess, float) and excess <= size * _TIE and (excess < 1 or size >= _LAST_WHOLE)
    )


def is_above(a: float, b: float, moves: int = 0) -> bool:
    """Whether ``a`` is above ``b`` by more than rounding.

    If either is a plain sum, which drifts, ``moves`` is the most costs that it can have.
    """
    if a <= b or is_rounding(excess := a - b, b):
        return False
    if not moves or not isinstance(excess, float) or (a <= _LAST_WHOLE and a % 1 == b % 1 == 0):
        return True
    return excess > b * (_TIE + moves * _DRIFT_A_MOVE)


def is_tie(a: float, b: float, moves: int = 2000) -> bool:
    """Whether two plain sums, each of up to so many costs, differ only by rounding."""
    return not is_above(max(a, b), min(a, b), moves)


def is_out_of_reach(cost: float, reach: float, moves: int = ANY_MOVES) -> bool:
    """Whether a path of up to so many moves costs more than ``reach``, which may be a plain sum."""
    return cost > reach and is_above(cost, reach if reach % 1 else int(reach), moves)


def is_too_dear(solution: Solution[Any, Any], reach: float) -> bool:
    """Whether a solution costs more than ``reach``. Searches go a little further, to be sure."""
    if isinstance(solution.cost, int):
        return solution.cost > reach
    return is_out_of_reach(solution.cost, reach, solution.depth)


def f_value(
    cost: float, estimate: float, step: float, parent_f: float, parent_estimate: float
) -> float:
    """The cost plus the estimate, or the parent's own if only rounding tells them apart.

    A heuristic may be a plain sum, as in a table. It then drifts, but foresees a move to the bit.
    """
    if (f := cost + estimate) == parent_f or step + estimate == parent_estimate:
        return parent_f
    is_near = is_rounding(f - parent_f, parent_f) if f > parent_f else is_rounding(parent_f - f, f)
    return parent_f if is_near else f


def is_least_way(excess: float, least: float, step: float, rise: float) -> bool:
    """Whether a move reaches a state at its ``least`` cost, which is ``rise`` above its parent's.

    Rounding may explain its ``excess``, but must not make a move free that costs very little.
    """
    return is_rounding(excess, least) and (excess <= 0 or not step or rise > 0)


def stays_dearer(excess: float, bound: float) -> bool:
    """Whether a path that is this much dearer than another is still so at a cost of ``bound``."""
    return excess > 0 and is_above(bound + excess, bound, ANY_MOVES)


def compensated_add(total: float, error: float, step: float) -> tuple[float, float]:
    """The float nearest to the sum of all three, and the rest of that sum."""
    if (plain := total + step) == inf:
        return inf, 0.0
    error += total - plain + step if total >= step else step - plain + total
    nearest = plain + error
    return nearest, plain - nearest + error if nearest < inf else 0.0


class Sum(float):
    """The float nearest to a sum of costs, which keeps the rest as its ``error``."""

    __slots__ = ("error",)
    error: float

    def __reduce__(self) -> Any:
        return with_error, (float(self), self.error)


def with_error(nearest: float, error: float) -> float:
    """A :class:`Sum`, or just the number if that is exact."""
    if not error:
        return nearest
    total = Sum(nearest)
    total.error = error
    return total


def add(total: float, step: float) -> float:
    """The cost of a path and one more move, with nothing lost to rounding."""
    if type(total) is Sum:
        nearest, error = compensated_add(+total, total.error, step)
    elif type(plain := total + step) is float:
        nearest, error = compensated_add(float(total), 0.0, float(step))
    else:
        return plain
    return with_error(nearest, error)


def gap(a: float, b: float) -> float:
    """``a - b``, for sums that :func:`add` made. It is precise even where they are close."""
    error = (a.error if type(a) is Sum else 0) - (b.error if type(b) is Sum else 0)
    return error if a == b else a - b + error


def is_shortcut(total: float, step: float, known: float) -> bool:
    """Whether one more move ends a path cheaper than ``known``, by more than its own rounding."""
    return known >= total and (room := gap(known, total)) > step and is_above(room, step)


def no_dearer_within(step: float) -> Callable[[float, float], bool]:
    """``<=`` for sums that :func:`add` made, which allows for the rounding of one move's cost."""
    return lambda a, b: is_rounding(gap(a, b), step)
