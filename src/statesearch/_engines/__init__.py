"""The engines, which run searches and know no puzzle.

``search`` says what every engine provides, ``strategies`` has the class of each strategy on each
engine, and ``choose`` opens the one that a caller asked for.
"""

from statesearch._engines.choose import (
    open_exhaustive,
    open_in_memory,
    open_path_search,
    open_search,
    refuse_disk,
)
from statesearch._engines.disk import Disk
from statesearch._engines.distances import Distances, Observer, Origin, kept
from statesearch._engines.graph import Graph, ListedStates
from statesearch._engines.python import PythonBestFirst
from statesearch._engines.reversal import (
    NOTHING_YET,
    ReversibilityChecks,
    backward_rules,
    goal_states,
    not_undoable,
)
from statesearch._engines.search import BestFirst, PathSearch, Search, replay
from statesearch._engines.strategies import (
    ALL_SHORTEST,
    ASTAR,
    BREADTH_FIRST,
    EXPLORE,
    LAYERS,
    STRATEGIES,
    LayerStrategy,
    PathStrategy,
    StrategyName,
)
from statesearch._engines.ties import (
    ANY_MOVES,
    add,
    gap,
    is_above,
    is_rounding,
    is_tie,
    is_too_dear,
)

__all__ = [
    "ALL_SHORTEST",
    "ANY_MOVES",
    "ASTAR",
    "BREADTH_FIRST",
    "EXPLORE",
    "LAYERS",
    "NOTHING_YET",
    "STRATEGIES",
    "BestFirst",
    "Disk",
    "Distances",
    "Graph",
    "LayerStrategy",
    "ListedStates",
    "Observer",
    "Origin",
    "PathSearch",
    "PathStrategy",
    "PythonBestFirst",
    "ReversibilityChecks",
    "Search",
    "StrategyName",
    "add",
    "backward_rules",
    "gap",
    "goal_states",
    "is_above",
    "is_rounding",
    "is_tie",
    "is_too_dear",
    "kept",
    "not_undoable",
    "open_exhaustive",
    "open_in_memory",
    "open_path_search",
    "open_search",
    "refuse_disk",
    "replay",
]
