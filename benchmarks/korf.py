"""IDA* on Korf's fifteen-puzzles, beside ``idastar.cpp``."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable
from typing import Any

from measure import Trial, case, compare, report, run_cpp, timed, wait_for_llvm
from processes import shared

from statesearch import distances, solve

THREADS = 2


def instances(numbers: Iterable[int]) -> list[dict[str, Any]]:
    listed = json.loads(shared("korf100.json").read_text())["instances"]
    return [listed[number - 1] for number in numbers]


def _in_cpp(numbers: Iterable[int]) -> Trial:
    boards = "\n".join(" ".join(map(str, each["tiles"])) for each in instances(numbers))

    def trial() -> tuple[float, object]:
        lines = [line.split() for line in run_cpp("idastar", given=boards).splitlines()]
        return sum(float(seconds) for _, _, seconds in lines), [int(line[0]) for line in lines]

    return trial


def _solve_all(make: Callable[[tuple[int, ...]], Any], numbers: Iterable[int]) -> list[int]:
    moves = []
    for each in instances(numbers):
        problem = make(tuple(each["tiles"]))
        moves.append(solve(problem, strategy="idastar", threads=THREADS).unwrap().depth)
        if moves[-1] != each["moves"]:
            sys.exit(f"{each['tiles']} takes {each['moves']} moves, not {moves[-1]}.")
    return moves


def _compile(make: Callable[[tuple[int, ...]], Any]) -> None:
    """Search for long enough to ask for specialized code, and wait for that."""
    [fourth] = instances([4])
    solve(make(tuple(fourth["tiles"])), strategy="idastar", engine="compiled", timeout=0.5)
    wait_for_llvm()


def korf() -> None:
    fifteen, numbers = case("fifteen"), (1, 2, 4, 5, 6, 9)
    _compile(fifteen.Manhattan)
    ours = timed(lambda: _solve_all(fifteen.Manhattan, numbers))
    compare("Korf 1, 2, 4, 5, 6, 9: C++ / Manhattan", _in_cpp(numbers), ours, 3, goal="0.5 or more")


def korf_100() -> None:
    fifteen = case("fifteen")

    def additive() -> Callable[[tuple[int, ...]], Any]:
        patterns = map(fifteen.Pattern, (fifteen.G1, fifteen.G2, fifteen.G3))
        tables = [distances(each, engine="compiled", threads=THREADS) for each in patterns]
        return lambda tiles: fifteen.Additive(tiles, *tables)

    _compile(additive())
    theirs, _ = _in_cpp(range(1, 11))()
    ours, _ = timed(lambda: _solve_all(additive(), range(1, 101)))()
    label = "Korf: C++ on 1 to 10 / tables, and Additive on all 100"
    report(label, [(theirs, ours)], "s", "0.5 or more")
