"""The engines, which run searches and know no puzzle.

``search`` says what every engine provides, ``strategies`` has the class of each strategy on each
engine, and ``choose`` opens the one that a caller asked for.
"""

from statesearch._engines import fair_cycles
from statesearch._engines.auto import say_why
from statesearch._engines.choose import (
    open_exhaustive,
    open_in_memory,
    open_path_search,
    open_search,
    refuse_disk,
)
from statesearch._engines.cycles import without_loops
from statesearch._engines.disk import Disk, for_search
from statesearch._engines.distances import Distances, Observer, Origin, kept
from statesearch._engines.graph import Graph, LabelledSearch, ListedStates
from statesearch._engines.python import PythonBestFirst
from statesearch._engines.reversal import (
    NOTHING_YET,
    ReversibilityChecks,
    backward_rules,
    goal_states,
    not_undoable,
)
from statesearch._engines.search import BestFirst, Counted, PathSearch, Search, replay
from statesearch._engines.strategies import (
    ALL_SHORTEST,
    ASTAR,
    BREADTH_FIRST,
    EVALUATE,
    EXPLORE,
    LABELLED,
    LAYERS,
    LONGEST_PATH,
    STRATEGIES,
    LayerStrategy,
    PathStrategy,
    StrategyName,
    any_path,
    random_walks,
)
from statesearch._engines.ties import (
    ANY_MOVES,
    add,
    gap,
    is_above,
    is_least_way,
    is_rounding,
    is_tie,
    is_too_dear,
)
from statesearch._engines.values import HasCycle, Unvalued, Valued, values_in_python
from statesearch._engines.walks import Walks

__all__ = [
    "ALL_SHORTEST",
    "ANY_MOVES",
    "ASTAR",
    "BREADTH_FIRST",
    "EVALUATE",
    "EXPLORE",
    "LABELLED",
    "LAYERS",
    "LONGEST_PATH",
    "NOTHING_YET",
    "STRATEGIES",
    "BestFirst",
    "Counted",
    "Disk",
    "Distances",
    "Graph",
    "HasCycle",
    "LabelledSearch",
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
    "Unvalued",
    "Valued",
    "Walks",
    "add",
    "any_path",
    "backward_rules",
    "fair_cycles",
    "for_search",
    "gap",
    "goal_states",
    "is_above",
    "is_least_way",
    "is_rounding",
    "is_tie",
    "is_too_dear",
    "kept",
    "not_undoable",
    "open_exhaustive",
    "open_in_memory",
    "open_path_search",
    "open_search",
    "random_walks",
    "refuse_disk",
    "replay",
    "say_why",
    "values_in_python",
    "without_loops",
]
