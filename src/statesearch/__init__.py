"""State-space search: a shortest solution, a proof that there is none, or an honest stop."""

# ruff: noqa: E402
from statesearch._eager import keep_imports_eager

keep_imports_eager()

from statesearch._api import (
    Finding,
    ShortestSolutions,
    StateGraph,
    Values,
    census,
    check_problem,
    distances,
    evaluate,
    explore,
    layers,
    shortest_solutions,
    simulate,
    solve,
    verify,
)
from statesearch._core import (
    Census,
    CompileError,
    Counterexample,
    Layer,
    NoSolutionError,
    ParseError,
    Problem,
    ProblemError,
    ProblemLike,
    SearchError,
    Solution,
    Stats,
    Stopped,
    Unsolvable,
    Verified,
    publish,
)
from statesearch._engines import Disk, Distances
from statesearch._grid import Grid
from statesearch._moved import keep_old_pickles_loading

__version__ = "0.1.0"

__all__ = [
    "Census",
    "CompileError",
    "Counterexample",
    "Disk",
    "Distances",
    "Finding",
    "Grid",
    "Layer",
    "NoSolutionError",
    "ParseError",
    "Problem",
    "ProblemError",
    "ProblemLike",
    "SearchError",
    "ShortestSolutions",
    "Solution",
    "StateGraph",
    "Stats",
    "Stopped",
    "Unsolvable",
    "Values",
    "Verified",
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

publish(__name__, but=[Problem])
keep_old_pickles_loading()
del keep_imports_eager, keep_old_pickles_loading, publish
