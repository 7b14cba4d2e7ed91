"""Turning a search's result into a puzzle's answer."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from statesearch._core import Problem, SearchError, Solution, brief
from statesearch._grid import Grid


class MovesError(SearchError, ValueError):
    """A solution cannot be written out as moves on this board."""


def _is_like(state: Any, model: object, grid: Grid) -> bool:
    if not isinstance(model, tuple):
        return isinstance(state, int) and grid.is_floor(state)
    is_as_long = isinstance(state, tuple) and len(state) == len(model)
    return is_as_long and all(_is_like(a, b, grid) for a, b in zip(state, model, strict=True))


def check_solution(puzzle: Problem, grid: Grid, solution: Solution) -> None:
    """Raise unless ``solution`` is a run of the puzzle's moves that ends at its goal."""
    if not isinstance(solution, Solution):
        raise TypeError(
            f"this takes a Solution, not {brief(solution)}. Pass solve(puzzle).unwrap()"
        )
    foreign = "this is not a solution of this puzzle"
    # Any start will do, since a search that was given ``starts`` begins elsewhere.
    first, last = solution.states[0], solution.states[-1]
    if first != (start := puzzle.initial_state()) and not _is_like(first, start, grid):
        raise MovesError(f"{foreign}: it starts at {brief(first)}, which is not a position on it")
    steps = zip(solution.actions, pairwise(solution.states), strict=True)
    for number, (action, (before, after)) in enumerate(steps, 1):
        if (action, after) not in puzzle.successors(before):
            raise MovesError(f"{foreign}: its move {number}, {brief(action)}, is not legal here")
    if not puzzle.is_goal(last):
        raise MovesError(f"{foreign}: it does not end at the goal")
