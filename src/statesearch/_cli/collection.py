"""The command that solves a file of levels: ``sokoban``."""

from __future__ import annotations

import json
import math
from argparse import Namespace
from typing import Any, Literal

import attrs

from statesearch._api import solve
from statesearch._cli.bar import progress_bar
from statesearch._cli.streams import BadInput, complain, read, save, say, source_name
from statesearch._core import CompileError, ParseError, Solution, Stopped, Unsolvable, counted
from statesearch.puzzles import Sokoban, read_levels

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

    def __str__(self) -> str:
        line = f"level {self.level}"
        if self.title and self.title != str(self.level):
            line += f" ({self.title})"
        line += f": {self.status}"
        if self.pushes is not None:
            line += f" in {counted(self.pushes, 'push', 'pushes')}"
            return f"{line}: {self.moves}" if self.moves else line
        if self.lower_bound is not None:
            return f"{line}, needs at least {counted(self.lower_bound, 'push', 'pushes')}"
        return line


@attrs.define
class _Solver:
    """Leaves compiling out of ``--timeout``, whereas ``engine="auto"`` would count it."""

    timeout: float | None
    has_compiled: bool = False

    def solve(self, puzzle: Sokoban, progress: Any) -> Solution[Any, Any] | Unsolvable | Stopped:
        if self.timeout is None or self.has_compiled:
            return solve(puzzle, timeout=self.timeout, progress=progress)
        result = solve(puzzle, timeout=min(self.timeout, _BEFORE_COMPILING), progress=progress)
        if not isinstance(result, Stopped) or not self.timeout:
            return result
        self.has_compiled = True
        try:
            return solve(puzzle, timeout=self.timeout, progress=progress, engine="compiled")
        except (ImportError, CompileError):
            return self.solve(puzzle, progress)


def run_sokoban(options: Namespace) -> bool:
    """Print each level's outcome as it comes, and say whether any of them was valid."""
    source = source_name(options.file)
    levels = list(enumerate(read(options.file, read_levels), 1))
    if options.level is not None:
        if options.level > len(levels):
            has = counted(len(levels), "level", "levels")
            raise BadInput(f"there is no level {options.level}: {source} has {has}")
        levels = [levels[options.level - 1]]

    def show(outcome: _Outcome) -> None:
        say(json.dumps(attrs.asdict(outcome)) if options.json else str(outcome))

    any_valid, solver = False, _Solver(options.timeout)
    undrawn = options.svg
    for done, (number, level) in enumerate(levels):
        try:
            puzzle = level.puzzle()
        except ParseError as error:
            show(_Outcome(number, level.title, "invalid"))
            complain(f"{source}: level {number}: {error}")
            continue
        any_valid = True
        with progress_bar(done, len(levels), f"level {number}") as report:
            result = solver.solve(puzzle, report or False)
        if result:
            pushes = result.depth
            show(_Outcome(number, level.title, "solved", pushes, puzzle.moves(result), pushes))
            if undrawn is not None:
                save(undrawn, puzzle.svg(result, title=level.title))
                undrawn = None
        elif isinstance(result, Stopped):
            bound = math.ceil(result.lower_bound)
            show(_Outcome(number, level.title, "stopped", lower_bound=bound))
        else:
            show(_Outcome(number, level.title, "unsolvable"))

    if undrawn is not None and any_valid:
        complain(f"no solution to draw, so {undrawn} was not written")
    return any_valid
