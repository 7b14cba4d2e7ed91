"""The engines, which run searches and know no puzzle.

``search`` says what every engine provides, and ``choose`` opens the one that a caller asked for.
"""

from statesearch._engines.choose import open_exhaustive, open_path_search, open_search, refuse_disk
from statesearch._engines.disk import Disk
from statesearch._engines.distances import Distances, Origin, Witness, kept
from statesearch._engines.graph import Exploration, Graph, ListedStates
from statesearch._engines.python import PythonBestFirst
from statesearch._engines.reversal import (
    NOTHING_YET,
    ReversibilityChecks,
    backward_rules,
    goal_states,
    not_undoable,
)
from statesearch._engines.search import BestFirst, PathSearch, Search, replay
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
    "ANY_MOVES",
    "NOTHING_YET",
    "BestFirst",
    "Disk",
    "Distances",
    "Exploration",
    "Graph",
    "ListedStates",
    "Origin",
    "PathSearch",
    "PythonBestFirst",
    "ReversibilityChecks",
    "Search",
    "Witness",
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
    "open_path_search",
    "open_search",
    "refuse_disk",
    "replay",
]
