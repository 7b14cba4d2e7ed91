"""Algorithms on the graph that a search has found. They check no arguments, and know no engine.

``lasso``, ``eventually``
    A run that never comes to a goal, and the check of a property that is built on that.
``cheapest``
    Counting the cheapest solutions.
``least_costs``
    The costs within what ``check_problem`` has walked.
"""

from statesearch._graphs.cheapest import changed_successors, cheapest_moves, count_cheapest
from statesearch._graphs.eventually import BOUNDS, check_eventually, unsteady
from statesearch._graphs.least_costs import least_costs

__all__ = [
    "BOUNDS",
    "changed_successors",
    "cheapest_moves",
    "check_eventually",
    "count_cheapest",
    "least_costs",
    "unsteady",
]
