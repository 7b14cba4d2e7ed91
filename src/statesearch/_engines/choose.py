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
from statesearch._engines.auto_layers import AutoLayers
from statesearch._engines.disk import Disk, open_disk_search
from statesearch._engines.mutation import guarded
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
_NativeMethod = Method | Literal["bfs", "layers"]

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

    With ``keeps_layers``, the caller asks for one layer at a time, may change the problem between
    them, and may read one long after the search has moved on.
    """
    if isinstance(engine, Disk):
        return open_disk_search(engine, rules, watch, threads, keeps_layers=keeps_layers)
    native = partial(_native, "layers" if keeps_layers else "bfs", [rules], watch, threads)
    if engine == "compiled":
        search: Search = _compiled(native, [rules], watch)
        return search
    python = partial(PythonSearch, guarded(rules), watch)
    if engine == "python":
        return python()
    if keeps_layers:
        return AutoLayers([rules], watch, python, native)
    return AutoSearch(
        [rules],
        watch,
        python,
        native,
        hands_back_states=_hands_back_states("bfs", rules),
        is_one_call=not rules.forgets,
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
    hands_back_states = _hands_back_states(method, rules)
    return AutoPathSearch(sides, watch, python, native, hands_back_states=hands_back_states)


def open_exhaustive(rules: Rules, watch: Watch, engine: Engine, threads: int) -> BestFirst:
    """A search that settles every state's cost. The rules have no goal and no heuristic."""

    def native() -> Any:
        from statesearch._engines import native

        return native.open_exhaustive([rules], watch, threads)

    python = partial(PythonBestFirst, guarded(rules), watch)
    if engine == "python" or not rules.starts:
        return python()
    if engine == "compiled":
        search: BestFirst = _compiled(native, [rules], watch)
        return search
    return AutoPathSearch([rules], watch, python, native, hands_back_states=True)


def _python_path_search(
    method: Method, rules: Rules, backward: Rules | None, watch: Watch
) -> PathSearch:
    rules = guarded(rules)
    if backward is not None:
        return (PythonBidirectionalDijkstra if rules.step_cost else PythonBidirectionalSearch)(
            rules, guarded(backward), watch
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


def _native(method: _NativeMethod, sides: list[Rules], watch: Watch, threads: int) -> Any:
    from statesearch._engines import native

    searches = {
        "bfs": native.NativeBreadthFirst,
        "layers": native.NativeLayers,
        "astar": native.NativeBestFirst,
        "anytime": native.NativeAnytime,
        "bidirectional": native.NativeBidirectional,
        "idastar": native.NativeIDAStar,
        "explore": native.NativeExploration,
        "all_cheapest": native.NativeAllCheapestPaths,
        "all_shortest": native.NativeAllShortestPaths,
    }
    search: Any = searches[method](sides, watch, threads)
    search.hands_back_states = _hands_back_states(method, sides[0])
    return search


def _hands_back_states(method: _NativeMethod, rules: Rules) -> bool:
    return method in ("all_shortest", "all_cheapest", "explore") or rules.is_goal is None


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
