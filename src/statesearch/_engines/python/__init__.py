"""The searches in plain Python: the reference for the other engines."""

from statesearch._engines.python.all_cheapest import PythonAllCheapestPaths
from statesearch._engines.python.all_shortest import PythonAllShortestPaths
from statesearch._engines.python.any_path import PythonAnyPath
from statesearch._engines.python.anytime import PythonAnytime
from statesearch._engines.python.base import PythonBase, explain
from statesearch._engines.python.best_first import PythonBestFirst
from statesearch._engines.python.bidirectional import (
    PythonBidirectionalDijkstra,
    PythonBidirectionalSearch,
)
from statesearch._engines.python.evaluation import PythonEvaluation
from statesearch._engines.python.explore import PythonExploration
from statesearch._engines.python.idastar import PythonIDAStar
from statesearch._engines.python.labelled import PythonLabelledSearch
from statesearch._engines.python.layered import PythonSearch
from statesearch._engines.python.longest_path import PythonLongestPath
from statesearch._engines.python.walks import PythonWalks

__all__ = [
    "PythonAllCheapestPaths",
    "PythonAllShortestPaths",
    "PythonAnyPath",
    "PythonAnytime",
    "PythonBase",
    "PythonBestFirst",
    "PythonBidirectionalDijkstra",
    "PythonBidirectionalSearch",
    "PythonEvaluation",
    "PythonExploration",
    "PythonIDAStar",
    "PythonLabelledSearch",
    "PythonLongestPath",
    "PythonSearch",
    "PythonWalks",
    "explain",
]
