"""The orders in which a best-first search takes its states, other than A*'s own.

Each gives two numbers, by which states are taken least first, and then in the order found. Kernels
call these functions too, so both engines decide alike.
"""

from __future__ import annotations

import sys
from math import inf

from statesearch._engines.ties import is_out_of_reach

LAST_WITHIN_REACH = sys.float_info.max
"""A state that is out of reach has a higher priority, and so waits for all the others."""
_OLDEST = 2.0**53
_BELOW_ROUNDING = 1 - 2.0**-51


def weighted_priorities(
    weights: tuple[float, float], cost: float, estimate: float, expanded: int, reach: float
) -> tuple[float, float]:
    """For a state that is found once so many are ``expanded``. See ``Rules.weights``.

    If it is out of reach, the second is the least that a solution through it can cost.
    """
    of_cost, of_estimate = weights
    least = cost + estimate if of_cost else cost  # A greedy search's estimate may be too high.
    if is_out_of_reach(least, reach, expanded + 1):
        return inf, least
    if not of_estimate:
        return _OLDEST - expanded, 0.0
    return min(of_cost * cost + of_estimate * estimate, LAST_WITHIN_REACH), estimate


def opens_again(
    weights: tuple[float, float], reach: float, is_cheaper: bool, is_waiting: bool
) -> bool:
    """Whether a new way to a known state replaces the old one.

    The state ``is_waiting`` if it is yet to be expanded, and the old way has another parent.
    """
    of_cost, of_estimate = weights
    if of_cost or reach < inf:
        return is_cheaper
    return is_waiting and not of_estimate


def proved_by(weights: tuple[float, float], first: float, second: float) -> float:
    """The cost below which there is no solution, once a state with these is the first in line."""
    of_cost, of_estimate = weights
    if first == inf:
        return second
    return first / of_estimate * _BELOW_ROUNDING if of_cost else 0


def signed_priorities(cost: float, estimate: float, is_for_beam: bool) -> tuple[float, float]:
    """Where rewards are negative costs.

    States with no bound on their reward go in the order found, as in Bellman and Ford's search,
    since any other could take exponential time. A beam keeps those that have gained most.
    """
    if cost == -inf:
        return -inf, -inf
    return cost + estimate, cost if is_for_beam and estimate == -inf else abs(estimate)
