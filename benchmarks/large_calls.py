"""The calls of ``large.py``, each the only one in its process."""

from __future__ import annotations

import functools
import importlib
import json
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measure import memory_bytes, wait_for_llvm

from statesearch import census, solve

_MOST_SECONDS = 120
_module = importlib.import_module


def _sized(name: str, size: int) -> Any:
    _module(name).SIZE = size
    return _module(name).make()


def _plain_knapsack() -> Any:
    class Plain(_module("knapsack").Knapsack):
        def search_ignored_hooks(self) -> tuple[str, ...]:
            return ("search_dominance",)

    return Plain()


SCALED = {
    # A permutation. With a turntable of six, all 10! rings can be reached.
    "topspin": (lambda: _module("topspin").TopSpin(11, 6), "census", 3_628_800),
    # A record of frozen dataclasses, one of them optional.
    "race": (lambda: _sized("aoc24_20", 71), "census", 4_359_220),
    # A path of strings, of any length.
    "caves": (lambda: _sized("aoc21_12", 35), "census", 4_937_629),
    # A tuple of pairs of ints, whose ranges grow.
    "carries": (lambda: _sized("carry_automaton", 15), "census", 7_359_652),
    # Mutable dataclasses with sets and a dict, and a state_key.
    "raft": (lambda: _module("raft_election").Raft(("a", "b"), 7), "census to 18", 2_047_671),
}
"""As the cases' ``CASES``. But for the first, the counts are this library's own."""
_KNAPSACKS = {
    "knapsack": (lambda: _module("knapsack").make(), "solve", 30_000),
    "plain_knapsack": (_plain_knapsack, "solve", 30_000),
}
_CALLS = {"census": census, "census to 18": functools.partial(census, max_depth=18), "solve": solve}


def _case(folder: str, name: str) -> tuple[Any, Callable[..., Any], int]:
    """The problem, the call and its answer. The cases' file puts their modules on the path."""
    cases = runpy.run_path(str(Path(folder) / "large.py"))["CASES"] | SCALED | _KNAPSACKS
    make, call, expected = cases[name]
    return make(), _CALLS[call], expected


def loaded_bytes(folder: str, name: str) -> int:
    """The resident memory of a process that has the problem and its machine code."""
    problem, call, _ = _case(folder, name)
    call(problem, engine="compiled", max_states=100)
    return memory_bytes("VmRSS")


def plain_call(folder: str, name: str, threads: str) -> dict[str, Any]:
    """What ``large.Run`` holds. A wrong answer ends the process."""
    problem, call, expected = _case(folder, name)
    began = time.perf_counter()
    result = call(problem, threads=int(threads), timeout=_MOST_SECONDS)
    seconds, peak = time.perf_counter() - began, memory_bytes("VmHWM")
    answer = getattr(result, "cost", None) if call is solve else result.total
    limit = None if answer == expected else getattr(result, "reason", None)
    if answer != expected and limit in (None, "max_depth"):
        sys.exit(f"{name} gave {answer}, but the answer is {expected}")
    states = result.stats.states
    return {"seconds": seconds, "peak": peak, "states": states, "answer": answer, "limit": limit}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
    wait_for_llvm()
