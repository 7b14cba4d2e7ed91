"""The calls of ``large.py``, each the only one in its process."""

from __future__ import annotations

import functools
import json
import sys
import time
from collections.abc import Callable
from typing import Any

from korf import instances
from measure import case, memory_bytes, wait_for_llvm

from statesearch import census, solve

_MOST_SECONDS = 120


def _sized(name: str, size: int) -> Any:
    case(name).SIZE = size
    return case(name).make()


def _plain_knapsack() -> Any:
    class Plain(case("knapsack").Knapsack):
        def search_ignored_hooks(self) -> tuple[str, ...]:
            return ("search_dominance",)

    return Plain()


_LARGE = {
    # rumur counts 22,031,028 from both data values; 3**5 of them need the other start.
    "german": (lambda: case("german").German(5), "census", 22_031_028 - 3**5),
    # Stateright's book, "Comparison with TLA+".
    "two_phase": (lambda: case("protocols").TwoPhase(9), "census", 10_340_352),
    # OEIS A000262: 4,596,553 + 9 * 394,353.
    "blocks": (lambda: case("strips_blocks").Blocks("abcdefghi"), "census", 8_145_730),
    # The sum of OEIS A212693 to ply 12.
    "connect4": (lambda: _sized("connect4", 12), "census", 19_286_827),
    # rumur agrees.
    "filter": (lambda: case("filter_lock").Filter(5), "census", 17_461_887),
    # These two answers are this library's own.
    "hike": (lambda: _sized("aoc23_23", 6), "census", 9_970_004),
    "freecell": (lambda: _sized("freecell", 9), "solve", 56),
    # Korf's instance 2, by A*.
    "fifteen": (lambda: case("fifteen").Manhattan(tuple(instances([2])[0]["tiles"])), "solve", 55),
}
"""How to make each problem, the call, and its cost or total."""
SCALED = {
    # A permutation. With a turntable of six, all 10! rings can be reached.
    "topspin": (lambda: case("topspin").TopSpin(11, 6), "census", 3_628_800),
    # A record of frozen dataclasses, one of them optional.
    "race": (lambda: _sized("aoc24_20", 71), "census", 4_359_220),
    # A path of strings, of any length.
    "caves": (lambda: _sized("aoc21_12", 35), "census", 4_937_629),
    # A tuple of pairs of ints, whose ranges grow.
    "carries": (lambda: _sized("carry_automaton", 15), "census", 7_359_652),
    # Mutable dataclasses with sets and a dict, and a state_key.
    "raft": (lambda: case("raft_election").Raft(("a", "b"), 7), "census to 18", 2_047_671),
}
"""But for the first, the counts are this library's own."""
_KNAPSACKS = {
    "knapsack": (lambda: case("knapsack").make(), "solve", 30_000),
    "plain_knapsack": (_plain_knapsack, "solve", 30_000),
}
_CALLS = {"census": census, "census to 18": functools.partial(census, max_depth=18), "solve": solve}


def _case(name: str) -> tuple[Any, Callable[..., Any], int]:
    """The problem, the call and its answer."""
    make, call, expected = (_LARGE | SCALED | _KNAPSACKS)[name]
    return make(), _CALLS[call], expected


def loaded_bytes(name: str) -> int:
    """The resident memory of a process that has the problem and its machine code."""
    problem, call, _ = _case(name)
    call(problem, engine="compiled", max_states=100)
    return memory_bytes("VmRSS")


def plain_call(name: str, threads: str) -> dict[str, Any]:
    """What ``large.Run`` holds. A wrong answer ends the process."""
    problem, call, expected = _case(name)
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
