"""Opening the engine that the caller asked for, and what ``engine="auto"`` means."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import attrs

from statesearch._core import (
    CompileError,
    ConfiguredEngine,
    Engine,
    LimitReached,
    Rules,
    SearchError,
    SizedStates,
    Tabular,
    Watch,
    is_shipped,
    missing_extra,
)
from statesearch._engines.disk import Disk, open_disk_search
from statesearch._engines.python import (
    PythonBestFirst,
    PythonDeepening,
    PythonMeeting,
    PythonRoutes,
    PythonSearch,
    PythonWeightedMeeting,
)
from statesearch._engines.search import CostTable, Finder, Search

if TYPE_CHECKING:
    from statesearch._engines.compiled.model import Model

Method = Literal["astar", "bidirectional", "idastar", "routes"]

# By this many states Python has spent about as long as loading the compiler takes.
_LARGE = 200_000
# The same for a puzzle that moves early, counted over all its searches in this process.
_EARLY = 3_000
_spent: Counter[type] = Counter()
# Loading the compiler adds memory that a caller with a tight budget did not ask to spend.
_MEMORY_TO_COMPILE = 2**30


class _NotCompiled(CompileError, ValueError):
    """The compiled engine lacks the strategy."""


class StrategyError(SearchError, ValueError):
    """The disk engine lacks the strategy."""


def refuse_disk(engine: Engine | ConfiguredEngine, asker: str, instead: str = "") -> Engine:
    """The engine, unless it is one that only searches breadth-first."""
    if isinstance(engine, ConfiguredEngine):
        raise StrategyError(
            f"Disk only searches breadth-first, for solve(), layers() and census(). {asker} needs "
            f'engine="python" or "compiled". {instead}'.rstrip()
        )
    return engine


def open_search(
    rules: Rules,
    watch: Watch,
    engine: Engine | ConfiguredEngine,
    threads: int,
    *,
    keeps_layers: bool = False,
) -> Search:
    """A breadth-first search that has found nothing yet.

    With ``keeps_layers``, the caller may read a layer long after the search has moved on.
    """
    if isinstance(engine, Disk):
        return open_disk_search(engine, rules, watch, threads, keeps_layers=keeps_layers)
    if engine == "compiled":
        return _compiled_search(rules, watch, threads)
    if engine == "auto" and _may_move(rules, watch):
        return _AutoSearch(rules, watch, threads)
    return PythonSearch(rules, watch)


def open_finder(
    method: Method, rules: Rules, backward: Rules | None, watch: Watch, engine: Engine
) -> Any:
    """A :class:`Finder` that has found nothing yet. For ``"astar"`` it is a ``BestFirst``."""
    in_python = partial(_python_finder, method, rules, backward, watch)
    compiled = partial(_compiled_finder, method, rules, backward, watch)
    if engine == "compiled" and rules.starts:
        return compiled()
    if engine == "auto" and method != "idastar" and _may_move(rules, watch):
        return _AutoFinder(rules.problem, in_python, compiled, watch)
    return in_python()


def _may_move(rules: Rules, watch: Watch) -> bool:
    return is_shipped(rules.problem) and watch.limits.max_memory >= _MEMORY_TO_COMPILE


def _patience(problem: Any) -> int:
    """How many states to find in Python before moving to the compiled engine."""
    return max(_EARLY - _spent[type(problem)], 0) if problem._moves_early else _LARGE


def _python_finder(method: Method, rules: Rules, backward: Rules | None, watch: Watch) -> Finder:
    if backward is not None:
        return (PythonWeightedMeeting if rules.step_cost else PythonMeeting)(rules, backward, watch)
    if method == "routes":
        return PythonRoutes(rules, watch)
    return (PythonDeepening if method == "idastar" else PythonBestFirst)(rules, watch)


def _compiled_finder(method: Method, rules: Rules, backward: Rules | None, watch: Watch) -> Finder:
    if method == "idastar" or (backward is not None and rules.step_cost):
        what = 'strategy="idastar"' if backward is None else "bidirectional search with step_cost()"
        raise _NotCompiled(
            f'The compiled engine has no {what}. Use engine="python", or strategy="astar".'
        )
    with watch.compiling():
        model = _model(rules, backward, watch, threads=1)
        from statesearch._engines.compiled import finders

    if backward is not None:
        return finders.CompiledMeeting(model)
    return (finders.CompiledRoutes if method == "routes" else finders.CompiledBestFirst)(model)


def _compiled_search(rules: Rules, watch: Watch, threads: int) -> Search:
    with watch.compiling():
        model = _model(rules, None, watch, threads)
        from statesearch._engines.compiled.search import CompiledSearch

    return CompiledSearch(model)


def _model(rules: Rules, backward: Rules | None, watch: Watch, threads: int) -> Model:
    try:
        import numba  # noqa: F401
    except ImportError as error:
        raise missing_extra("fast", 'engine="compiled"') from error
    from statesearch._engines.compiled.model import Model, for_compiler
    from statesearch._engines.compiled.tabular import TabularModel

    sides = [for_compiler(side) for side in ([rules] if backward is None else [rules, backward])]
    twin, starts = sides[0].problem, (start for side in sides for start in side.starts)
    is_tabular = isinstance(twin, Tabular) and all(map(twin.covers, starts))
    return (TabularModel if is_tabular else Model)(sides, watch, threads)


class _Follower:
    """Gives the counts of whichever search is in the lead."""

    _leader: Any

    @property
    def engine(self) -> str:
        return str(self._leader.engine)

    @property
    def states(self) -> int:
        return int(self._leader.states)

    @property
    def expanded(self) -> int:
        return int(self._leader.expanded)

    @property
    def depth(self) -> int:
        return int(self._leader.depth)


class _AutoSearch(_Follower):
    """Starts in Python, and starts again compiled if the search grows large.

    The Python search is kept, to carry on with if the compiler refuses the problem later.
    """

    _leader: Search

    def __init__(self, rules: Rules, watch: Watch, threads: int) -> None:
        self._open_compiled = partial(_compiled_search, rules, watch, threads)
        self._python = PythonSearch(rules, watch)
        self._compiled: Search | None = None
        self._may_compile, self._problem = True, rules.problem
        self._patience = _patience(rules.problem)
        self._follow(self._python)

    def grow(self, max_depth: float) -> None:
        if self._may_compile and self._python.states >= self._patience:
            try:
                self._compiled = self._compiled or self._open_compiled()
                return self._advance(self._compiled, max_depth)
            except (ImportError, CompileError):
                self._may_compile = False
                self._close_compiled()
        self._advance(self._python, max_depth)

    def _advance(self, search: Search, max_depth: float) -> None:
        known = len(self.sizes)
        try:
            while len(search.sizes) <= known and search.path is None and not search.exhausted:
                search.grow(max_depth)
        finally:
            if len(search.sizes) >= known:
                self._follow(search)

    def _follow(self, search: Search) -> None:
        self.sizes, self.path, self.exhausted = search.sizes, search.path, search.exhausted
        self._leader = search

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        return self._leader.last_layer(most)

    def _close_compiled(self) -> None:
        if self._compiled is not None:
            self._compiled.close()

    def close(self) -> None:
        _spent[type(self._problem)] += self._python.states
        self._python.close()
        self._close_compiled()


class _AutoFinder(_Follower):
    """Tries Python for a while, then the compiled engine, and then, if that refuses, Python."""

    def __init__(
        self,
        problem: object,
        in_python: Callable[[], Finder],
        compiled: Callable[[], Finder],
        watch: Watch,
    ) -> None:
        self._problem = problem
        self._in_python, self._compiled, self._watch = in_python, compiled, watch
        self._leader = in_python()
        self._earlier_bound: float = 0

    @property
    def lower_bound(self) -> Any:
        return max(self._leader.lower_bound, self._earlier_bound)

    def run(self) -> Any:
        watch, limits = self._watch, self._watch.limits
        if patience := _patience(self._problem):
            watch.limits = attrs.evolve(limits, max_states=min(limits.max_states, patience))
            try:
                return self._leader.run()
            except LimitReached as stop:
                if stop.reason != "max_states" or limits.max_states <= patience:
                    raise
            finally:
                watch.limits = limits
                _spent[type(self._problem)] += self._leader.states
        try:
            return self._run_instead(self._compiled())
        except (ImportError, CompileError):
            return self._run_instead(self._in_python())

    def _run_instead(self, finder: Finder) -> list[Any] | None:
        self._earlier_bound = self.lower_bound
        self._leader.close()
        self._leader = finder
        return finder.run()

    def table(self) -> CostTable:
        table: CostTable = self._leader.table()
        return table

    def close(self) -> None:
        self._leader.close()
