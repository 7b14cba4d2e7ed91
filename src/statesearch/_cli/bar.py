"""A progress bar that needs no library, and no more of a terminal than a carriage return."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from statesearch._cli.streams import write_aside
from statesearch._core import Report, Stats, counted_states

_LENGTH = 20


@contextmanager
def progress_bar(done: int, total: int, label: str) -> Iterator[Report | None]:
    """Show a bar on standard error during one search, and then wipe it.

    It gives the function for the search to report to, or ``None`` if there is no terminal.
    """
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return

    bar = f"[{'#' * (_LENGTH * done // total):.<{_LENGTH}}] {done}/{total}  {label}"
    widest = 0

    def draw(line: str) -> None:
        nonlocal widest
        # A line that wrapped could not be drawn over.
        line = line.ljust(widest)[: _columns() - 1]
        widest = len(line)
        write_aside(f"\r{line}\r")

    def report(stats: Stats) -> None:
        draw(f"{bar}: {counted_states(stats.states)}, {stats.seconds:.1f} s")

    try:
        draw(bar)
        yield report
    finally:
        draw("")


def _columns() -> int:
    with suppress(OSError, ValueError):
        if columns := os.get_terminal_size(sys.stderr.fileno()).columns:
            return columns
    return 80
