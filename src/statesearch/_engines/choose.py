"""Opening the engine that the caller asked for."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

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
)
from statesearch._engines.auto import TO_LOAD, Candidates, log_staying, say_why
from statesearch._engines.disk import Disk, open_disk_search
from statesearch._engines.mutation import guarded
from statesearch._engines.search import (
    AnySearch,
    BestFirst,
    PathSearch,
    Search,
    UntilGoal,
    compilable,
)
from statesearch._engines.strategies import (
    BREADTH_FIRST,
    EXHAUSTIVE,
    LayerStrategy,
    PathStrategy,
    Strategy,
)

S = TypeVar("S", bound=AnySearch)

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


def open_in_memory(
    strategy: Strategy[S], sides: list[Rules], watch: Watch, engine: Engine, threads: int
) -> S:
    """A search that has found nothing yet."""
    rules = sides[0]
    strategy = strategy.suited_to(rules)
    native_class = strategy.native
    hands_back_states = strategy.hands_back_states or rules.is_goal is None

    def open_python() -> S:
        return strategy.python([guarded(side) for side in sides], watch)

    if engine == "python" or not rules.starts:
        return open_python()
    if native_class is None:
        costs = " with step_cost()" if rules.step_cost else ""
        lack = f"The compiled engine has no {strategy.name} search{costs}."
        if engine == "compiled":
            raise _NotCompiled(f'{lack} Use engine="python", or strategy="astar".')
        log_staying(rules, lack)
        say_why(sides, watch, f'{lack} It has strategy="astar".', after=TO_LOAD)
        return open_python()

    def open_native() -> S:
        search = native_class()(sides, watch, threads)
        compilable(search).hands_back_states = hands_back_states
        return search

    if engine == "compiled":
        return _compiled(open_native, sides, watch)
    return strategy.auto(Candidates(sides, open_python, open_native, hands_back_states), watch)


def open_search(
    rules: Rules,
    watch: Watch,
    engine: Engine | ConfiguredEngine,
    threads: int,
    strategy: LayerStrategy = BREADTH_FIRST,
) -> Search:
    """A breadth-first search that has found nothing yet, in memory or on disk."""
    if isinstance(engine, Disk):
        return open_disk_search(engine, rules, watch, threads, keeps_layers=strategy.keeps_layers)
    assert isinstance(engine, str)
    return open_in_memory(strategy, [rules], watch, engine, threads)


def open_path_search(
    strategy: PathStrategy | LayerStrategy,
    sides: list[Rules],
    watch: Watch,
    engine: Engine | ConfiguredEngine,
    threads: int,
) -> PathSearch:
    """A search for one solution, by any strategy of ``solve``."""
    if isinstance(strategy, LayerStrategy):
        return UntilGoal(open_search(sides[0], watch, engine, threads, strategy), watch.limits)
    engine = refuse_disk(engine, f'strategy="{strategy.name}"')
    return open_in_memory(strategy, sides, watch, engine, threads)


def open_exhaustive(rules: Rules, watch: Watch, engine: Engine, threads: int) -> BestFirst:
    """A search that settles every state's cost. The rules have no goal and no heuristic."""
    return open_in_memory(EXHAUSTIVE, [rules], watch, engine, threads)


@passes_signal_errors
def _compiled(open_native: Callable[[], S], sides: list[Rules], watch: Watch) -> S:
    with watch.compiling():  # The first search imports the engine.
        search = open_native()
    try:
        with suppress(LimitReached):  # It is reached again when the search is asked to run.
            compilable(search).compile()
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
