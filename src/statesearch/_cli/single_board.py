"""The commands that answer as the judges do: ``box`` and ``marbles``."""

from __future__ import annotations

from argparse import Namespace
from functools import partial

from statesearch._api import solve
from statesearch._cli.streams import complain, read, save, say
from statesearch._core import depth_or_minus_one
from statesearch.puzzles import MarbleTilt, PushBox


def run_box(options: Namespace) -> bool:
    """Print the fewest pushes, or steps."""
    parse = partial(PushBox.parse, fewest=options.fewest)
    _answer(read(options.file, options.encoding, parse), None, options)
    return True


def run_marbles(options: Namespace) -> bool:
    """Print the fewest tilts."""
    _answer(read(options.file, options.encoding, MarbleTilt.parse), options.limit, options)
    return True


def _answer(puzzle: PushBox | MarbleTilt, limit: int | None, options: Namespace) -> None:
    result = solve(puzzle, max_depth=limit)
    counts_steps = isinstance(puzzle, PushBox) and options.fewest == "steps"
    say(str(len(puzzle.moves(result)) if result and counts_steps else depth_or_minus_one(result)))
    if result and options.moves:
        say(puzzle.moves(result))
    if options.svg is not None:
        if result:
            save(options.svg, puzzle.svg(result))
        else:
            complain(f"no solution to draw, so {options.svg} was not written")
