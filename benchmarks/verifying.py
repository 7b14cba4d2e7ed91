"""``verify`` and ``simulate``: beside SPIN, beside ``census``, and beside the Python engine."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import spin
from measure import Trial, case, compare, memory_bytes, note, report, timed, wait_for_llvm
from processes import call, empty_cache

from statesearch import census, simulate, verify


def _starvation(threads: int, **options: Any) -> Any:
    return verify(
        case("filter_lock").Filter(threads),
        leads_to={
            "0 enters": (lambda s: s.threads[0].pc == "victim", lambda s: s.threads[0].pc == "cs")
        },
        weak_fairness=lambda action: action[0],
        **options,
    )


def _walk_in() -> Any:
    invariants = {"nobody enters": lambda s: all(t.pc != "cs" for t in s.threads)}
    return simulate(case("filter_lock").Filter(8), invariants=invariants)


_CALLS: dict[str, Callable[[], Any]] = {
    "five threads": lambda: _starvation(5),
    "walk in": _walk_in,
    "verify": lambda: verify(case("german").German(5), invariants=case("german").INVARIANTS),
    "census": lambda: census(case("german").German(5)),
}
"""Plain calls, each for a process of its own."""


def _alone(name: str, cache: str) -> tuple[float, float, str, int]:
    """The seconds, the process's peak in MB, the kind of result and its count of states."""
    return tuple(call(name, cache=cache, script="verifying.py"))


def _walks(engine: str, walks: int) -> Trial:
    problem, invariants = case("german").German(10), case("german").INVARIANTS
    simulate(problem, invariants=invariants, engine=engine, walks=1)

    def trial() -> tuple[float, object]:
        began = time.perf_counter()
        result = simulate(problem, invariants=invariants, engine=engine, walks=walks)
        return result.stats.states / (time.perf_counter() - began), result.reason

    return trial


def verifying() -> None:
    cache = empty_cache()
    seconds, _, kind, _ = _alone("walk in", cache)
    assert kind == "Counterexample"
    note("Filter lock, 8 threads: seconds for simulate to enter", seconds, "1 or less")
    label = "German, 10 nodes: simulate, compiled / Python"
    compare(
        label, _walks("compiled", 5000), _walks("python", 40), 3, "steps a second", "20 or more"
    )

    seconds, peak, kind, states = _alone("five threads", cache)
    assert (kind, states) == ("Verified", 17_461_887)
    note("Filter lock, 5 threads: leads_to, peak GB", peak / 1000, "3 or less", f"{seconds:.1f} s")

    warm_up, *rounds = ((_alone("verify", cache), _alone("census", cache)) for _ in range(3))
    assert all(a[2:] == ("Verified", b[3]) for a, b in (warm_up, *rounds))
    for place, (what, unit) in enumerate([("time", "s"), ("memory", "MB")]):
        figures = [(a[place], b[place]) for a, b in rounds]
        report(f"German, 5 nodes: invariants / census, {what}", figures, unit, "1.5 or less")

    _starvation(4, engine="compiled")
    label, ours = (
        "Filter lock, 4 threads: leads_to, SPIN / plain call",
        timed(lambda: bool(_starvation(4))),
    )
    compare(label, spin.filter_lock(4), ours, 5, goal="3 or more")


if __name__ == "__main__":
    began = time.perf_counter()
    result = _CALLS[sys.argv[1]]()
    seconds, peak = time.perf_counter() - began, memory_bytes("VmHWM") / 1e6
    print(json.dumps([seconds, peak, type(result).__name__, result.stats.states]))
    wait_for_llvm()
