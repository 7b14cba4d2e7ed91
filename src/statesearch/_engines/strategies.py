"""The table of strategies: for each, the hooks that it uses and its class on each engine."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

import attrs

from statesearch._core import Rules, Watch, read_guides, without_forks
from statesearch._engines import python
from statesearch._engines.auto import (
    AutoBestFirst,
    AutoEvaluation,
    AutoExploration,
    AutoLabelledSearch,
    AutoLayers,
    AutoPathSearch,
    AutoSearch,
    Candidates,
)
from statesearch._engines.graph import Exploration, LabelledSearch
from statesearch._engines.reversal import NOTHING_YET, backward_rules
from statesearch._engines.search import AnySearch, BestFirst, Compilable, PathSearch, Search
from statesearch._engines.values import Evaluation
from statesearch._engines.walks import Walks

S = TypeVar("S", bound=AnySearch)


class _NativeEngine:
    """Stands for the package, which is imported when a search first needs one of its classes."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        with without_forks:
            return getattr(importlib.import_module("statesearch._engines.native"), name)


if TYPE_CHECKING:
    from statesearch._engines import native

    _CHECKED: type[Compilable] = native.NativeSearch
else:
    native = _NativeEngine()


def _forward(rules: Rules, watch: Watch) -> list[Rules]:
    return [rules]


def _both_ways(rules: Rules, watch: Watch) -> list[Rules]:
    return [rules, backward_rules(rules, 'strategy="bidirectional"', watch)]


def _with_guides(rules: Rules, watch: Watch) -> list[Rules]:
    return [attrs.evolve(rules, guides=read_guides(rules, watch.checker(NOTHING_YET)))]


def one_way(cls: Callable[[Rules, Watch], S]) -> Callable[[list[Rules], Watch], S]:
    """A strategy's ``python``, for a class that takes only the forward rules."""
    return lambda sides, watch: cls(sides[0], watch)


@attrs.frozen(kw_only=True)
class Strategy(Generic[S]):
    """One way to search, whose searches on every engine are of the protocol ``S``."""

    name: str
    hooks: tuple[str, ...] = ()
    """The optional methods that it uses. Without ``step_cost``, ``solve`` refuses costs."""
    python: Callable[[list[Rules], Watch], S]
    """Opens a search of these sides. It is a ``PythonBase``."""
    native: Callable[[], Callable[[list[Rules], Watch, int], S]] | None = None
    """Gives the same for the native engine. It also takes the threads, and is ``Compilable``."""
    auto: Callable[[Candidates[S], Watch], S]
    """Makes one search of those two."""
    sides: Callable[[Rules, Watch], list[Rules]] = _forward
    """The rules of each direction, forward first. It may raise ``LimitReached``."""
    with_costs: Strategy[S] | None = None
    """What takes its place for a problem that has ``step_cost``."""
    hands_back_states: bool = False
    """Whether it gives the caller more states than a path's, even where it has a goal."""
    has_incumbent: bool = False
    """Whether it offers solutions to the watch on the way."""

    def suited_to(self, rules: Rules) -> Strategy[S]:
        """This strategy, or the one that takes its place."""
        return self.with_costs if self.with_costs and rules.step_cost else self


@attrs.frozen(kw_only=True)
class PathStrategy(Strategy[PathSearch]):
    """A strategy that runs to its end in one call."""

    auto: Callable[[Candidates[PathSearch], Watch], PathSearch] = AutoPathSearch


@attrs.frozen(kw_only=True)
class LayerStrategy(Strategy[Search]):
    """A breadth-first strategy, which a ``Disk`` can run too."""

    auto: Callable[[Candidates[Search], Watch], Search] = AutoSearch
    keeps_layers: bool = False
    """Whether the caller may change the problem between layers, and read one long afterwards."""


BREADTH_FIRST = LayerStrategy(
    name="bfs",
    python=one_way(python.PythonSearch),
    native=lambda: native.NativeBreadthFirst.open,
)
ASTAR = PathStrategy(
    name="astar",
    hooks=("step_cost", "heuristic", "search_dominance"),
    python=one_way(python.PythonBestFirst),
    native=lambda: native.BestFirst.open,
)

LONGEST_PATH = PathStrategy(
    name="astar",
    hooks=ASTAR.hooks,
    python=one_way(python.PythonLongestPath),
    native=lambda: native.LongestPath.open,
    has_incumbent=True,
)


def any_path(name: str, hooks: tuple[str, ...], weights: tuple[float, float]) -> PathStrategy:
    """A strategy that stops at its first solution. See ``Rules.weights``."""
    return PathStrategy(
        name=name,
        hooks=hooks,
        python=one_way(python.PythonAnyPath),
        native=lambda: native.AnyPath.open,
        sides=lambda rules, watch: [attrs.evolve(rules, weights=weights)],
    )


def random_walks(walks: Walks) -> PathStrategy:
    """A strategy that takes these walks, up to the first that meets a goal."""
    return PathStrategy(
        name="walks",
        python=partial(python.PythonWalks, walks),
        native=lambda: partial(native.NativeWalks, walks),
    )


StrategyName = Literal[
    "auto", "bfs", "bidirectional", "astar", "idastar", "anytime", "greedy", "dfs"
]
STRATEGIES: dict[str, PathStrategy | LayerStrategy] = {
    strategy.name: strategy
    for strategy in (
        BREADTH_FIRST,
        PathStrategy(
            name="bidirectional",
            hooks=("step_cost",),
            python=python.PythonBidirectionalSearch,
            native=lambda: native.Bidirectional.open,
            sides=_both_ways,
            with_costs=PathStrategy(
                name="bidirectional", python=python.PythonBidirectionalDijkstra
            ),
        ),
        ASTAR,
        PathStrategy(
            name="idastar",
            hooks=("step_cost", "heuristic"),
            python=one_way(python.PythonIDAStar),
            native=lambda: native.IDAStar.open,
        ),
        PathStrategy(
            name="anytime",
            hooks=ASTAR.hooks,
            python=one_way(python.PythonAnytime),
            native=lambda: native.NativeAnytime,
            sides=_with_guides,
            has_incumbent=True,
        ),
        any_path("greedy", ("step_cost", "heuristic"), (0.0, 1.0)),
        any_path("dfs", ("step_cost",), (0.0, 0.0)),
    )
}
"""Those that ``solve`` offers. The rest are behind the other calls."""

LAYERS = LayerStrategy(
    name="layers",
    python=one_way(python.PythonSearch),
    native=lambda: native.NativeLayers.open,
    auto=AutoLayers,
    keeps_layers=True,
)
ALL_SHORTEST = PathStrategy(
    name="all_shortest",
    hooks=("step_cost",),
    python=one_way(python.PythonAllShortestPaths),
    native=lambda: native.AllShortestPaths.open,
    hands_back_states=True,
    with_costs=PathStrategy(
        name="all_cheapest",
        python=one_way(python.PythonAllCheapestPaths),
        native=lambda: native.AllCheapestPaths.open,
        hands_back_states=True,
    ),
)
EXPLORE = Strategy[Exploration](
    name="explore",
    hooks=("step_cost",),
    python=one_way(python.PythonExploration),
    native=lambda: native.NativeExploration,
    auto=AutoExploration,
    hands_back_states=True,
)
LABELLED = Strategy[LabelledSearch](
    name="labelled",
    python=one_way(python.PythonLabelledSearch),
    native=lambda: native.NativeLabelledSearch,
    auto=AutoLabelledSearch,
)
EVALUATE = Strategy[Evaluation](
    name="evaluate",
    python=one_way(python.PythonEvaluation),
    native=lambda: native.NativeEvaluation,
    auto=AutoEvaluation,
    hands_back_states=True,
)
EXHAUSTIVE = Strategy[BestFirst](
    name="exhaustive",
    hooks=("step_cost",),
    python=one_way(python.PythonBestFirst),
    native=lambda: native.open_exhaustive,
    auto=AutoBestFirst,
    hands_back_states=True,
)
