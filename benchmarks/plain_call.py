"""The plain call on programs written the way people write them, beside ``engine="python"``.

The programs are not in this repository. ``PROGRAMS="jugs lc815"`` runs only those named.
"""

from __future__ import annotations

import os
import statistics
from pathlib import Path

from measure import HERE, note, report
from processes import Unavailable, checkout, empty_cache

FOLDER = Path(os.environ.get("PROGRAMS_FOLDER", HERE.parents[1] / "shared/cases/programs"))
COMPILED_BY_THE_RELEASE = {
    "aima_eight",
    "aoc16_11_tuple",
    "aoc21_15",
    "aoc22_19",
    "boj9019",
    "jugs",
    "lc815",
    "lc847",
}
CACHES = "empty", "warm"


def _paths() -> list[Path]:
    if not FOLDER.is_dir():
        raise Unavailable("Set PROGRAMS_FOLDER to the folder of the programs.")
    named = os.environ.get("PROGRAMS", "").split()
    return [FOLDER / f"{name}.py" for name in named] or sorted(FOLDER.glob("*.py"))


def _round(path: Path) -> dict[str, float]:
    """The seconds in Python, of the plain call, and of that again with the cache that it left."""
    cache = empty_cache()
    seconds = {"python": checkout().call("program", path, "python")[0]}
    return seconds | {name: checkout().call("program", path, cache=cache)[0] for name in CACHES}


def _share_of_limit(rounds: list[dict[str, float]]) -> float:
    return max(
        statistics.median(each[name] / (1.2 * each["python"] + 0.4) for each in rounds)
        for name in CACHES
    )


def _measure(paths: list[Path], count: int) -> list[list[dict[str, float]]]:
    """Each program's rounds. One that seems too slow gets three, since it may be noise."""
    measured = {}
    for path in paths:
        rounds = measured[path.stem] = [_round(path) for _ in range(count)]
        if _share_of_limit(rounds) > 1:
            rounds += [_round(path) for _ in range(3 - count)]
        for name in CACHES:
            label = f"{path.stem}: Python / plain call, {name} cache"
            report(label, [(each["python"], each[name]) for each in rounds], "s")
    if measured:
        worst = max(measured, key=lambda name: _share_of_limit(measured[name]))
        label = f"Worst, {worst}: plain call / (1.2 Python + 0.4 s)"
        note(label, _share_of_limit(measured[worst]), "at most 1")
        print(f"All {len(measured)} programs gave the expected answer.")
    return list(measured.values())


def programs() -> None:
    """Those that the first release could compile."""
    measured = _measure([path for path in _paths() if path.stem in COMPILED_BY_THE_RELEASE], 3)
    for name, goal in zip(CACHES, (1.5, 3), strict=True):
        if ratios := [
            statistics.median(each["python"] / each[name] for each in rounds) for rounds in measured
        ]:
            label = f"Geometric mean of {len(ratios)}: Python / plain call, {name} cache"
            note(label, statistics.geometric_mean(ratios), f"at least {goal}")


def other_programs() -> None:
    """The rest, which must not be much slower than in Python."""
    _measure([path for path in _paths() if path.stem not in COMPILED_BY_THE_RELEASE], 1)
