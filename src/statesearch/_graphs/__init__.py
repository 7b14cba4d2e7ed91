"""Algorithms on the graph that a search has found. They check no arguments, and know no engine.

``lasso``
    A fair run that goes round for ever.
``cheapest``
    Counting the cheapest solutions.
``least_costs``
    The costs within what ``check_problem`` has walked.
"""

from statesearch._graphs.cheapest import changed_successors, cheapest_moves, count_cheapest
from statesearch._graphs.lasso import Lasso, LassoFinder, Meaning
from statesearch._graphs.least_costs import least_costs

__all__ = [
    "Lasso",
    "LassoFinder",
    "Meaning",
    "changed_successors",
    "cheapest_moves",
    "count_cheapest",
    "least_costs",
]
