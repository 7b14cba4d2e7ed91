"""Opening the engine that the caller asked for."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, Literal

from statesearch._core import (
    CompileError,
    ConfiguredEngine,
    Engine,
    LimitReached,
    ProblemError,
    Rules,
    SearchError,
    Watch,
    passes_signal_errors,
    without_forks,
)
from statesearch._engines.auto import AutoPathSearch, AutoSearch, log_staying
from statesearch._engines.disk import Disk, open_disk_search
from statesearch._engines.python import (
    PythonAllCheapestPaths,
    PythonAllShortestPaths,
    PythonAnytime,
    PythonBestFirst,
    PythonBidirectionalDijkstra,
    PythonBidirectionalSearch,
    PythonExploration,
    PythonIDAStar,
    PythonSearch,
)
from statesearch._engines.search import BestFirst, PathSearch, Search

Method = Literal[
    "astar", "bidirectional", "idastar", "anytime", "all_shortest", "all_cheapest", "explore"
]

_MOVES_CHECKED = 64


class _NotCompiled(CompileError, ValueError):
    """The compiled engine lacks the strategy."""


class StrategyError(SearchError, ValueError):
    """The disk engine lacks the strategy."""


def refuse_disk(engine: Engine | ConfiguredEngine, asker: str, instead: str = "") -> Engine:
    """The engine, unless it is one that only searches breadth-first."""
    if isinstance(engine, ConfiguredEngine):
        raise StrategyError(
            f"Disk only searches breadth-first, for solve(), layers(), census() and verify(). "
            f'{asker} needs engine="python" or "compiled". {instead}'.rstrip()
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
    native = partial(_native, "bfs", [rules], watch, threads)
    if engine == "compiled":
        search: Search = _compiled(native, [rules], watch)
        return search
    if engine == "python":
        return PythonSearch(rules, watch)
    return AutoSearch(
        [rules],
        watch,
        partial(PythonSearch, rules, watch),
        native,
        hands_back_states=rules.is_goal is None,
        is_one_call=not (keeps_layers or rules.forgets),
    )


def open_path_search(
    method: Method,
    rules: Rules,
    backward: Rules | None,
    watch: Watch,
    engine: Engine,
    threads: int = 1,
) -> Any:
    """A :class:`PathSearch` that has found nothing yet."""
    python = partial(_python_path_search, method, rules, backward, watch)
    if engine == "python" or not rules.starts:
        return python()
    if backward is not None and rules.step_cost:
        lack = "The compiled engine has no bidirectional search with step_cost()."
        if engine == "compiled":
            raise _NotCompiled(f'{lack} Use engine="python", or strategy="astar".')
        log_staying(rules, lack)
        return python()
    sides = [rules] if backward is None else [rules, backward]
    native = partial(_native, method, sides, watch, threads)
    if engine == "compiled":
        return _compiled(native, sides, watch)
    hands_back_states = (
        method in ("all_shortest", "all_cheapest", "explore") or rules.is_goal is None
    )
    return AutoPathSearch(sides, watch, python, native, hands_back_states=hands_back_states)


def open_exhaustive(rules: Rules, watch: Watch, engine: Engine, threads: int) -> BestFirst:
    """A search that settles every state's cost. The rules have no goal and no heuristic."""

    def native() -> Any:
        from statesearch._engines import native

        return native.open_exhaustive([rules], watch, threads)

    python = partial(PythonBestFirst, rules, watch)
    if engine == "python" or not rules.starts:
        return python()
    if engine == "compiled":
        search: BestFirst = _compiled(native, [rules], watch)
        return search
    return AutoPathSearch([rules], watch, python, native, hands_back_states=True)


def _python_path_search(
    method: Method, rules: Rules, backward: Rules | None, watch: Watch
) -> PathSearch:
    if backward is not None:
        return (PythonBidirectionalDijkstra if rules.step_cost else PythonBidirectionalSearch)(
            rules, backward, watch
        )
    if method == "anytime":
        return PythonAnytime(rules, watch)
    if method == "explore":
        return PythonExploration(rules, watch)
    if method == "all_cheapest":
        return PythonAllCheapestPaths(rules, watch)
    if method == "all_shortest":
        return PythonAllShortestPaths(rules, watch)
    return (PythonIDAStar if method == "idastar" else PythonBestFirst)(rules, watch)


def _native(method: Method | Literal["bfs"], sides: list[Rules], watch: Watch, threads: int) -> Any:
    from statesearch._engines import native

    searches = {
        "bfs": native.NativeBreadthFirst,
        "astar": native.NativeBestFirst,
        "anytime": native.NativeAnytime,
        "bidirectional": native.NativeBidirectional,
        "idastar": native.NativeIDAStar,
        "explore": native.NativeExploration,
        "all_cheapest": native.NativeAllCheapestPaths,
        "all_shortest": native.NativeAllShortestPaths,
    }
    return searches[method](sides, watch, threads)


@passes_signal_errors
def _compiled(open_native: Callable[[], Any], sides: list[Rules], watch: Watch) -> Any:
    with watch.compiling(), without_forks:  # The first search imports the engine.
        search = open_native()
    try:
        with suppress(LimitReached):  # It is reached again when the search is asked to run.
            search.compile()
    except CompileError:
        for rules in sides:
            for start in rules.starts[:1]:
                _check_first_moves(rules, start)
        raise
    return search


def _check_first_moves(rules: Rules, start: Any) -> None:
    """Raise ``ProblemError`` if that, and not the compiler's limits, is why it was refused."""
    try:
        with rules.explaining(start):
            for _, child, _ in islice(rules.open_moves(start), _MOVES_CHECKED):
                rules.checked_key(child)
        rules.estimate(start)
        if rules.search_dominance:
            rules.dominance(start)
    except ProblemError as error:
        raise error from None
    except Exception:
        return
