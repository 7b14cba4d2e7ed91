"""Programs written the way people write them, beside ``engine="python"``.

``PROGRAMS="jugs lc815"`` runs only those named.
"""

from __future__ import annotations

import os
import statistics
from pathlib import Path

from measure import CASES, in_new_process, note
from processes import call, empty_cache

FOLDER = CASES / "programs"
CACHES = "empty", "warm"

Round = dict[str, float]


def _paths() -> list[Path]:
    named = os.environ.get("PROGRAMS", "").split()
    return [FOLDER / f"{name}.py" for name in named] or sorted(FOLDER.glob("*.py"))


def _round(path: Path) -> Round:
    """The seconds in Python, of the plain call with each cache, and compiled if it compiles.

    ``moved`` says whether the plain call ended in machine code, with the empty cache.
    """
    cache = empty_cache()
    seconds = {"python": call("program", path, "python")[0]}
    plain = {name: call("program", path, cache=cache) for name in CACHES}
    seconds |= {name: plain[name][0] for name in CACHES}
    seconds["moved"] = plain["empty"][1] == "compiled"
    compiled = call("compiled_program", path, cache=cache)
    return seconds if compiled is None else seconds | {"compiled": compiled}


def _gain(rounds: list[Round], name: str) -> float:
    return statistics.median(each["python"] / each[name] for each in rounds)


def _share_of_limit(rounds: list[Round]) -> float:
    return max(
        statistics.median(each[name] / (1.2 * each["python"] + 0.4) for each in rounds)
        for name in CACHES
    )


def _measure(path: Path) -> list[Round]:
    """One that seems too slow gets three rounds, since it may be noise."""
    rounds = [_round(path) for _ in range(int(os.environ.get("ROUNDS", "1")))]
    if _share_of_limit(rounds) > 1:
        rounds += [_round(path) for _ in range(3 - len(rounds))]
    gains = (
        f"{_gain(rounds, name):13.1f}" if name in rounds[0] else f"{'refused':>13}"
        for name in (*CACHES, "compiled")
    )
    seconds = statistics.median(each["python"] for each in rounds)
    stayed = "" if rounds[0]["moved"] else "  in Python"
    print(f"{path.stem:24}{seconds:8.2f} s{''.join(gains)}{stayed}", flush=True)
    return rounds


def programs() -> None:
    """How many times as fast as Python each is: through the plain call, and with compiling done."""
    paths = _paths()
    print(f"{'':24}{'Python':>10}{'empty cache':>13}{'warm cache':>13}{'compiled':>13}")
    measured = {path.stem: _measure(path) for path in paths}
    compiled = [rounds for rounds in measured.values() if "compiled" in rounds[0]]
    print(f"All {len(measured)} programs gave the expected answer, and {len(compiled)} compiled.")
    moved = sum(rounds[0]["moved"] for rounds in measured.values())
    print(f"With an empty cache, {moved} plain calls ended in machine code.")
    for name, goal in zip(CACHES, (2.5, 4), strict=True):
        mean = statistics.geometric_mean(_gain(rounds, name) for rounds in measured.values())
        note(f"Geometric mean of all: Python / plain call, {name} cache", mean, f"at least {goal}")
    if compiled:
        gains = [_gain(rounds, "compiled") for rounds in compiled]
        note("Median: Python / compiled", statistics.median(gains), "at least 15")
        note("Least: Python / compiled", min(gains), "at least 1")
    worst = max(measured, key=lambda name: _share_of_limit(measured[name]))
    label = f"Worst, {worst}: plain call / (1.2 Python + 0.4 s)"
    note(label, _share_of_limit(measured[worst]), "at most 1")


def protocols() -> None:
    """Two protocol models, whose states hold sets and sorted tuples of messages."""
    for model, goal in ("TwoPhase", ""), ("PaxosCommit", "at most 300"):
        size, seconds, total = in_new_process("protocol", CASES / "protocols.py", model)
        note(f"{model}, {total:,} states in {seconds:.2f} s: MB added", size / 1e6, goal)
