"""Breadth-first searches whose states index an array, beside C++ that is written for each."""

from __future__ import annotations

import json
import sys
from functools import partial

from measure import HERE, Trial, baseline, case, compare, in_new_process, note, run_cpp, timed
from problems import PackedSlide, Pancakes, Slide

from statesearch import Problem, census, solve

TWELVE = tuple(range(12))


def _arrays(name: str, rows: list[list[int]]) -> Trial:
    """The seconds that ``arrays.cpp`` reports, and its answer."""
    text = "\n".join(" ".join(map(str, row)) for row in rows)

    def trial() -> tuple[float, object]:
        answer, seconds = run_cpp("arrays", name, given=text).split()
        return float(seconds), int(answer)

    return trial


def _cost(problem: Problem) -> float:
    return solve(problem).unwrap().cost


def _total(problem: Problem, depth: int | None) -> int:
    return census(problem, max_depth=depth).total


def dense() -> None:
    slide = "slide", 3, 4, 29
    for name, peer, problem, depth, goal in (
        ("3x4 slide to depth 29, int", slide, PackedSlide(3, 4), 29, "3 or more"),
        ("3x4 slide to depth 29, tuple", slide, Slide(4, TWELVE, TWELVE), 29, "4 or more"),
        ("10 pancakes, tuple", ("pancake", 10), Pancakes(TWELVE[:10]), None, "1.5 or more"),
    ):
        census(problem, max_depth=2, engine="compiled")
        ours = timed(partial(_total, problem, depth))
        compare(f"{name}: census.cpp / statesearch", baseline(*peer), ours, 5, goal=goal)
    for name in "boj9019", "lc847":
        problem = case(name).make()
        solve(problem, engine="compiled")
        peer, ours = _arrays(name, getattr(problem, "edges", [])), timed(partial(_cost, problem))
        compare(f"{name}: arrays.cpp / statesearch", peer, ours, 21, goal="1 or more")


def whole_dense() -> None:
    """All of the 3x4 sliding puzzle, with tuple states."""
    size, seconds, sizes = in_new_process("whole_census")
    tables = json.loads((HERE.parent / "tests/cases/layers.json").read_text())
    if sizes != tables["sliding_3x4"]["layers"]:
        sys.exit(f"The layers differ from the published ones: {sizes}")
    label, details = "Whole 3x4 census, tuple: peak bytes a state", f"{seconds:.1f} s"
    note(label, size / sum(sizes), "3 or less", details)
