"""The searches in plain Python: the reference for the other engines."""

from statesearch._engines.python.all_cheapest import PythonAllCheapestPaths
from statesearch._engines.python.all_shortest import PythonAllShortestPaths
from statesearch._engines.python.anytime import PythonAnytime
from statesearch._engines.python.base import PythonBase, explain
from statesearch._engines.python.best_first import PythonBestFirst
from statesearch._engines.python.bidirectional import (
    PythonBidirectionalDijkstra,
    PythonBidirectionalSearch,
)
from statesearch._engines.python.explore import PythonExploration
from statesearch._engines.python.idastar import PythonIDAStar
from statesearch._engines.python.layered import PythonSearch

__all__ = [
    "PythonAllCheapestPaths",
    "PythonAllShortestPaths",
    "PythonAnytime",
    "PythonBase",
    "PythonBestFirst",
    "PythonBidirectionalDijkstra",
    "PythonBidirectionalSearch",
    "PythonExploration",
    "PythonIDAStar",
    "PythonSearch",
    "explain",
]
