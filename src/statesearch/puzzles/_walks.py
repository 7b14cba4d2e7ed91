"""The walks between pushes: who decides them, and writing them out."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container

from statesearch._core import ProblemError, brief
from statesearch._grid import NO_CELL, Grid, sides
from statesearch.puzzles._answers import MovesError
from statesearch.reachability import BitFlood, CutVertices, FloodFill, Reachability

USUAL_WALKERS = BitFlood, CutVertices, FloodFill
"""These all walk alike. A subclass of one may not."""


def make_walker(reachability: Callable[[Grid], Reachability], grid: Grid) -> Reachability:
    """What a puzzle's ``reachability`` argument makes of its grid, checked."""
    remedy = "Pass a class such as FloodFill, or a function from a Grid to an instance of one"
    if not callable(reachability):
        raise ProblemError(f"reachability={brief(reachability)} cannot be called. {remedy}")
    walker = reachability(grid)
    if isinstance(walker, type) or not callable(getattr(walker, "region", None)):
        raise ProblemError(
            f"reachability gave {brief(walker)}, which is not an instance with a method "
            f"region(start, blocked). {remedy}"
        )
    return walker


def behind(grid: Grid, box: int, letter: str) -> int:
    """Where the player stands to push the box that way."""
    if letter not in ("U", "D", "L", "R"):
        raise MovesError("only a push named 'U', 'D', 'L' or 'R' has a known walk before it")
    return box + (grid.width, -grid.width, 1, -1)[("U", "D", "L", "R").index(letter)]


def walk_length(grid: Grid, start: int, end: int, blocked: Container[int]) -> int:
    """The steps of a shortest walk, or -1. It looks no farther than ``end`` is."""
    if start == end:
        return 0
    seen, layer, length = {start, NO_CELL}, [start], 0
    while layer:
        earlier, layer, length = layer, [], length + 1
        for cell in earlier:
            for beside in sides(grid, cell):
                if beside not in seen and beside not in blocked:
                    if beside == end:
                        return length
                    seen.add(beside)
                    layer.append(beside)
    return -1


def walk_to_push(grid: Grid, start: int, end: int, blocked: Container[int], number: int) -> str:
    """A shortest walk to where the player stands for the push of this number."""
    walk = shortest_walk(grid, start, end, blocked)
    if walk is None:
        raise MovesError(
            f"no ordinary walk leads from (row, column) {divmod(start, grid.width)} to "
            f"{divmod(end, grid.width)} for push {number}, though the puzzle's reachability "
            "allows it. The pushes alone are in solution.actions"
        )
    return walk


def shortest_walk(grid: Grid, start: int, end: int, blocked: Container[int]) -> str | None:
    """A shortest walk in the letters ``udlr``, or None. It looks no farther than ``end`` is."""
    # Searching back from the end leaves each cell pointing the way forward.
    onward = {end: ("", end)}
    pending = deque([end])
    while pending and start not in onward:
        cell = pending.popleft()
        for letter, earlier in zip("durl", sides(grid, cell), strict=True):
            if earlier != NO_CELL and earlier not in onward and earlier not in blocked:
                onward[earlier] = letter, cell
                pending.append(earlier)
    if start not in onward:
        return None

    letters = []
    cell = start
    while cell != end:
        letter, cell = onward[cell]
        letters.append(letter)
    return "".join(letters)
