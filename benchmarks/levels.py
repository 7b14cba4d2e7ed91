"""Sokoban on public level sets, beside ``pushes.cpp``. The sets are not part of this project."""

from __future__ import annotations

import os
import sys
import time
from functools import partial
from pathlib import Path
from typing import Literal

from measure import compare, report, run_cpp
from processes import call, empty_cache, shared

from statesearch import Solution, solve
from statesearch.puzzles import Sokoban, read_levels

MORE_SETS = [Path(x) for x in os.environ.get("MORE_SOKOBAN", "").split(os.pathsep) if x]
SECONDS = 5

Pushes = list[int | None]


def ours(name: str, strategy: Literal["auto", "anytime"] = "auto") -> tuple[float, Pushes]:
    """The seconds to read and solve a set. Answers are checked after."""
    began = time.perf_counter()
    puzzles = [level.puzzle() for level in read_levels(shared("sokoban") / f"{name}.txt")]
    results = [solve(puzzle, strategy=strategy, timeout=SECONDS) for puzzle in puzzles]
    seconds = time.perf_counter() - began
    lines = (shared("sokoban") / f"{name}.pushes.tsv").read_text().splitlines()[1:]
    known = {int(number): int(pushes) for number, pushes in map(str.split, lines)}
    for number, (puzzle, result) in enumerate(zip(puzzles, results, strict=True), 1):
        if isinstance(result, Solution):
            pushes = puzzle.replay(puzzle.moves(result))
            is_right = pushes == result.depth == known.get(number, pushes)
        else:
            is_right = getattr(result, "lower_bound", sys.maxsize) <= known.get(number, 10**9)
        if not is_right:
            sys.exit(f"{name}, level {number}: {result}, but the answer is {known.get(number)}")
    return seconds, [result.depth if result else None for result in results]


def theirs(name: str) -> tuple[float, Pushes]:
    lines = [
        line.split()
        for line in run_cpp("pushes", shared("sokoban") / f"{name}.txt", SECONDS).splitlines()
    ]
    pushes = [int(answer) if answer.isdigit() else None for _, answer, _ in lines]
    return sum(float(seconds) for _, _, seconds in lines), pushes


def sokoban() -> None:
    ours(boxoban := "boxoban_hard_000")  # This does any compiling.
    compare("Boxoban hard: statesearch / C++", partial(ours, boxoban), partial(theirs, boxoban))
    for name in "microban", "microban2":
        for solver, run in ("statesearch", ours), ("C++", theirs):
            _, pushes = run(name)
            left = [number for number, each in enumerate(pushes, 1) if each is None]
            solved = f"{len(pushes) - len(left)} of {len(pushes)}"
            print(f"{f'{name}, {SECONDS} s a level: {solver}':58}{solved}; not {left}", flush=True)


def _anytime(puzzle: Sokoban) -> bool | None:
    """Whether the solution is proved best, or ``None`` without one. It is checked."""
    result = solve(puzzle, strategy="anytime", timeout=SECONDS)
    if (best := result or getattr(result, "best", None)) is None:
        return None
    if not getattr(result, "lower_bound", 0) <= best.cost == puzzle.replay(puzzle.moves(best)):
        sys.exit(f"{puzzle}: {result} does not agree with its own moves")
    return bool(result)


def hard_sokoban() -> None:
    for level in read_levels(shared("sokoban") / "sasquatch2.txt")[:2]:  # This does any compiling.
        solve(level.puzzle(), strategy="anytime", timeout=1, engine="compiled")
    proved = sum(each is not None for each in ours("microban", "anytime")[1])
    print(f"{f'microban, {SECONDS} s a level: anytime':58}{proved} proved, with the known pushes")
    for path in (
        shared("sokoban") / "Grigr2002_40.xsb",
        shared("sokoban") / "sasquatch2.txt",
        *MORE_SETS,
    ):
        proofs = [_anytime(level.puzzle()) for level in read_levels(path)]
        left = [number for number, each in enumerate(proofs, 1) if each is None]
        solved = f"{len(proofs) - len(left)} of {len(proofs)}, {proofs.count(True)} proved"
        print(f"{f'{path.name}, {SECONDS} s a level: anytime':58}{solved}; not {left}", flush=True)
    rounds = [
        [call("anytime_start", shared("sokoban") / "sasquatch2.txt", cache=cache)[0] for _ in "12"]
        for cache in (empty_cache() for _ in range(3))
    ]
    report("Anytime reaches machine code: empty cache / warm", [(a, b) for a, b in rounds], "s")
