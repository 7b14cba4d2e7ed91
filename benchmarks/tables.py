"""Dijkstra's search beside flat arrays in C++, and pattern databases."""

from __future__ import annotations

import tempfile
from pathlib import Path

from measure import case, compare, note, run_cpp, timed

from statesearch import Distances, census, distances, solve


def _dijkstra() -> None:
    problem = case("aoc21_15").make()
    rows = "\n".join(" ".join(map(str, row)) for row in problem.risk)

    def in_cpp() -> tuple[float, object]:
        cost, seconds = run_cpp("arrays", "aoc21_15", given=rows).split()
        return float(seconds), int(cost)

    solve(problem, engine="compiled")
    ours = timed(lambda: solve(problem).unwrap().cost)
    compare("aoc21_15: arrays.cpp / statesearch", in_cpp, ours, 11, goal="1 or more")


def _pattern_database() -> None:
    fifteen = case("fifteen")
    small, problem = fifteen.Pattern(fifteen.G3), fifteen.Pattern(fifteen.G1)
    distances(small, engine="compiled")
    census(small, engine="compiled")
    made: list[Distances] = []

    def make() -> int:
        made[:] = [distances(problem)]
        return len(made[0])

    compare(
        "6-tile pattern: distances / census", timed(make), timed(lambda: census(problem).total), 1
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        in_python = distances(fifteen.Pattern(fifteen.G1[:4]), engine="python")
        for label, table in ("4 tiles, Python engine", in_python), ("6 tiles", made[0]):
            table.save(path)
            size = path.stat().st_size / len(table)
            note(f"Bytes a state of a saved table: {label}", size, "3 or less")
        loading = timed(lambda: len(Distances.load(path, problem)))
        compare("6-tile pattern: distances / load", timed(make), loading, 1)


def tables() -> None:
    _dijkstra()
    _pattern_database()
