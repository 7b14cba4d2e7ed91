"""Opening the engine that the caller asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from statesearch._core import (
    CompileError,
    ConfiguredEngine,
    Engine,
    Rules,
    SearchError,
    Watch,
    missing_extra,
)
from statesearch._engines.disk import Disk, open_disk_search
from statesearch._engines.python import (
    PythonAllShortestPaths,
    PythonBestFirst,
    PythonBidirectionalDijkstra,
    PythonBidirectionalSearch,
    PythonIDAStar,
    PythonSearch,
)
from statesearch._engines.search import PathSearch, Search

if TYPE_CHECKING:
    from statesearch._engines.compiled.model import Model

Method = Literal["astar", "bidirectional", "idastar", "all_shortest"]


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
    return PythonSearch(rules, watch)


def open_path_search(
    method: Method, rules: Rules, backward: Rules | None, watch: Watch, engine: Engine
) -> Any:
    """A :class:`PathSearch` that has found nothing yet. For ``"astar"`` it is a ``BestFirst``."""
    if engine == "compiled" and rules.starts:
        return _compiled_path_search(method, rules, backward, watch)
    return _python_path_search(method, rules, backward, watch)


def _python_path_search(
    method: Method, rules: Rules, backward: Rules | None, watch: Watch
) -> PathSearch:
    if backward is not None:
        return (PythonBidirectionalDijkstra if rules.step_cost else PythonBidirectionalSearch)(
            rules, backward, watch
        )
    if method == "all_shortest":
        return PythonAllShortestPaths(rules, watch)
    return (PythonIDAStar if method == "idastar" else PythonBestFirst)(rules, watch)


def _compiled_path_search(
    method: Method, rules: Rules, backward: Rules | None, watch: Watch
) -> PathSearch:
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
    return (finders.CompiledRoutes if method == "all_shortest" else finders.CompiledBestFirst)(
        model
    )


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
    from statesearch._engines.compiled.model import Model

    return Model([rules] if backward is None else [rules, backward], watch, threads)
