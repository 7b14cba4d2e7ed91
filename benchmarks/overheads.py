"""What a call costs before it searches: compiling, loading code, and reading data."""

from __future__ import annotations

from functools import partial

from measure import compare, note, report
from processes import call, empty_cache


def repeat_call() -> None:
    warm = partial(call, cache=empty_cache())
    trials = (partial(warm, "repeat_call", engine) for engine in ("compiled", "python"))
    compare("12 states, repeat call: compiled / Python", *trials, 3, goal="at most 30")
    for name, label, goal in (
        ("with_dict", "Call with a dict of 160,000 pairs / building it", "at most 4"),
        ("with_array", "Call with a 16 MB array / copying it", "at most 2"),
    ):
        report(label, [warm(name) for _ in range(3)], "s", goal)


def first_timeout() -> None:
    figures = [(call("endless")[0], call("endless", "python")[0]) for _ in range(5)]
    report("timeout=0.5, empty cache: plain call / Python", figures, "s")
    note("timeout=0.5, empty cache: longest plain call, seconds", max(figures)[0], "at most 1")
