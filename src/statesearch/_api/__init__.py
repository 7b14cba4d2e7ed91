"""The questions that users ask. Each checks its arguments, runs an engine, and gives a result."""

from statesearch._api.census import census
from statesearch._api.check_problem import Finding, check_problem
from statesearch._api.distances import distances
from statesearch._api.evaluate import Values, evaluate
from statesearch._api.explore import explore
from statesearch._api.layers import layers
from statesearch._api.shortest_solutions import ShortestSolutions, shortest_solutions
from statesearch._api.simulate import simulate
from statesearch._api.solve import solve
from statesearch._api.state_graph import StateGraph
from statesearch._api.verify import verify

__all__ = [
    "Finding",
    "ShortestSolutions",
    "StateGraph",
    "Values",
    "census",
    "check_problem",
    "distances",
    "evaluate",
    "explore",
    "layers",
    "shortest_solutions",
    "simulate",
    "solve",
    "verify",
]
