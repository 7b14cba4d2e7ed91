"""What a call costs before it searches: compiling, loading code, and reading data."""

from __future__ import annotations

from functools import partial

from measure import compare, note, report
from processes import RELEASE, checkout, empty_cache, release


def first_call() -> None:
    """Beside the first release, with ``engine="compiled"``."""
    versions = release(), checkout()
    trials = (partial(version.call, "small_slide") for version in versions)
    compare(f"2x3 slide, empty cache: {RELEASE} / now", *trials, 3, goal="at least 2.5")
    warm = [partial(version.call, "own_sokoban", cache=empty_cache()) for version in versions]
    for fill_the_cache in warm:
        fill_the_cache()
    compare(f"Subclass of Sokoban, warm cache: {RELEASE} / now", *warm, 3, goal="at least 8")


def repeat_call() -> None:
    call = partial(checkout().call, cache=empty_cache())
    trials = (partial(call, "repeat_call", engine) for engine in ("compiled", "python"))
    compare("12 states, repeat call: compiled / Python", *trials, 3, goal="at most 30")
    for name, label, goal in (
        ("with_dict", "Call with a dict of 160,000 pairs / building it", "at most 4"),
        ("with_array", "Call with a 16 MB array / copying it", "at most 2"),
    ):
        report(label, [call(name) for _ in range(3)], "s", goal)


def first_timeout() -> None:
    call = partial(checkout().call, "endless")
    figures = [(call()[0], call("python")[0]) for _ in range(5)]
    report("timeout=0.5, empty cache: plain call / Python", figures, "s")
    note("timeout=0.5, empty cache: longest plain call, seconds", max(figures)[0], "at most 1")
