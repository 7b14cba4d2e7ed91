"""The algorithms, one a file or folder: which states come next, and what to do with each move.

Those that go a state at a time are each a ``frontier_search``. ``explore`` and ``all_cheapest``
keep ``edges``, and ``exhaustive`` has the searches behind ``distances``.
"""

from statesearch._engines.native.algorithms.all_cheapest import AllCheapestPaths
from statesearch._engines.native.algorithms.all_shortest import AllShortestPaths
from statesearch._engines.native.algorithms.any_path import AnyPath
from statesearch._engines.native.algorithms.anytime import FEATURE_KERNELS, NativeAnytime
from statesearch._engines.native.algorithms.best_first import BestFirst
from statesearch._engines.native.algorithms.bidirectional import Bidirectional
from statesearch._engines.native.algorithms.breadth_first import (
    BreadthFirst,
    NativeBreadthFirst,
    NativeLayers,
)
from statesearch._engines.native.algorithms.evaluation import NativeEvaluation
from statesearch._engines.native.algorithms.exhaustive import open_exhaustive
from statesearch._engines.native.algorithms.explore import NativeExploration
from statesearch._engines.native.algorithms.idastar import IDAStar
from statesearch._engines.native.algorithms.labelled import NativeLabelledSearch
from statesearch._engines.native.algorithms.longest_path import LongestPath
from statesearch._engines.native.algorithms.walks import NativeWalks

__all__ = [
    "FEATURE_KERNELS",
    "AllCheapestPaths",
    "AllShortestPaths",
    "AnyPath",
    "BestFirst",
    "Bidirectional",
    "BreadthFirst",
    "IDAStar",
    "LongestPath",
    "NativeAnytime",
    "NativeBreadthFirst",
    "NativeEvaluation",
    "NativeExploration",
    "NativeLabelledSearch",
    "NativeLayers",
    "NativeWalks",
    "open_exhaustive",
]
