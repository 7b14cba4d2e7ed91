"""The command that solves a file of levels: ``sokoban``."""

from __future__ import annotations

import json
import math
from argparse import Namespace
from contextlib import suppress
from functools import partial
from typing import Any, Literal

import attrs

from statesearch._api import solve
from statesearch._cli.bar import progress_bar
from statesearch._cli.streams import BadInput, complain, read, save, say, source_name
from statesearch._core import CompileError, ParseError, Solution, Stopped, Unsolvable, counted
from statesearch.puzzles import _PUSH_COSTS, Sokoban, read_levels

_BEFORE_COMPILING = 0.1


@attrs.frozen
class _Outcome:
    """What became of a level. The fields are the keys of ``--json``."""

    level: int
    title: str | None
    status: Literal["solved", "unsolvable", "stopped", "invalid"]
    pushes: int | None = None
    moves: str | None = None
    lower_bound: int | None = None

    def line(self, fewest: str) -> str:
        """The outcome in words. Only "solved" is proved best."""
        line = f"level {self.level}"
        if self.title and self.title != str(self.level):
            line += f" ({self.title})"
        line += f": {self.status}"
        if self.status == "stopped" and self.lower_bound is not None:
            unit = ("step", "steps") if fewest == "steps" else ("push", "pushes")
            line += f", needs at least {counted(self.lower_bound, *unit)}"
        if self.pushes is None or self.moves is None:
            return line
        line += " in " if self.status == "solved" else ", best found has "
        line += counted(self.pushes, "push", "pushes")
        if fewest != "pushes":
            line += f" and {counted(len(self.moves), 'step', 'steps')}"
        return f"{line}: {self.moves}" if self.moves else line


@attrs.define
class _Solver:
    """Leaves compiling out of ``--timeout``, whereas ``engine="auto"`` would count it."""

    timeout: float | None
    is_anytime: bool
    has_compiled: bool = False

    def solve(self, puzzle: Sokoban, progress: Any) -> Solution[Any, Any] | Unsolvable | Stopped:
        strategy: dict[str, Any] = {"strategy": "anytime"} if self.is_anytime else {}
        search = partial(solve, puzzle, progress=progress, **strategy)
        if self.timeout is None or self.has_compiled:
            return search(timeout=self.timeout)
        result = search(timeout=min(self.timeout, _BEFORE_COMPILING))
        if not isinstance(result, Stopped) or not self.timeout:
            return result
        self.has_compiled = True
        try:
            return search(timeout=self.timeout, engine="compiled")
        except (ImportError, CompileError):
            return search(timeout=self.timeout)


def run_sokoban(options: Namespace) -> bool:
    """Print each level's outcome as it comes, and say whether any of them was valid."""
    source = source_name(options.file)
    levels = list(enumerate(read(options.file, options.encoding, read_levels), 1))
    if options.level is not None:
        if options.level > len(levels):
            has = counted(len(levels), "level", "levels")
            raise BadInput(f"there is no level {options.level}: {source} has {has}")
        levels = [levels[options.level - 1]]

    undrawn = options.svg

    def show(outcome: _Outcome) -> None:
        say(json.dumps(attrs.asdict(outcome)) if options.json else outcome.line(options.fewest))

    def show_found(
        outcome: _Outcome, puzzle: Sokoban, best: Solution[Any, Any] | None, bound: float
    ) -> None:
        nonlocal undrawn
        pushes, moves = (best.depth, puzzle.moves(best)) if best else (None, None)
        least = math.ceil(bound) // _PUSH_COSTS[options.fewest]
        show(attrs.evolve(outcome, pushes=pushes, moves=moves, lower_bound=least))
        if best and undrawn is not None:
            save(undrawn, puzzle.svg(best, title=outcome.title))
            undrawn = None

    any_valid, solver = False, _Solver(options.timeout, options.anytime)
    for done, (number, level) in enumerate(levels):
        outcome = partial(_Outcome, number, level.title)
        try:
            puzzle = level.puzzle(fewest=options.fewest)
        except ParseError as error:
            show(outcome("invalid"))
            complain(f"{source}: level {number}: {error}")
            continue
        any_valid = True
        try:
            with progress_bar(done, len(levels), f"level {number}") as report:
                result = solver.solve(puzzle, report or False)
        except KeyboardInterrupt as interrupt:
            if best := vars(interrupt).get("best"):
                # Ctrl-C ends the reader of a pipe too.
                with suppress(BrokenPipeError):
                    show_found(outcome("stopped"), puzzle, best, vars(interrupt)["lower_bound"])
            raise
        if result:
            show_found(outcome("solved"), puzzle, result, result.cost)
        elif isinstance(result, Stopped):
            show_found(outcome("stopped"), puzzle, result.best, result.lower_bound)
        else:
            show(outcome("unsolvable"))

    if undrawn is not None and any_valid:
        complain(f"no solution to draw, so {undrawn} was not written")
    return any_valid
