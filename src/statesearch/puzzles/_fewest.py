"""What a puzzle of pushes has the fewest of, and what a push then costs."""

from __future__ import annotations

from collections.abc import Container
from typing import Literal

from statesearch._core import ProblemError, brief
from statesearch._grid import Grid
from statesearch.puzzles._walks import behind, walk_length

Fewest = Literal["pushes", "steps", "pushes-then-steps"]

PUSH_COSTS = {"pushes": 1, "steps": 1, "pushes-then-steps": 10**9 + 1}
"""Without its walk. The last makes a total of ``pushes * 10**9 + steps``."""


def check_fewest(fewest: object) -> None:
    """Raise ``ValueError`` unless it is one of the three meanings."""
    if not isinstance(fewest, str) or fewest not in PUSH_COSTS:
        raise ValueError(
            f'fewest must be "pushes", "steps" or "pushes-then-steps", not {brief(fewest)}'
        )


def steps_to_push(
    grid: Grid, player: int, box: int, letter: str, player_after: int, boxes: Container[int]
) -> int:
    """The length of the shortest walk that comes before a push.

    A push ends in the same state whichever walk leads to it. So a best solution takes only
    shortest walks, and a search need not look at single steps.
    """
    if player_after != box:
        raise ProblemError(
            "Only a push that leaves the player where the box was has a known number of steps. "
            'For other moves, override step_cost(), or use fewest="pushes"'
        )
    side = behind(grid, box, letter)
    length = walk_length(grid, player, side, boxes)
    if length < 0:
        raise ProblemError(
            f"The puzzle allows a push from (row, column) {divmod(side, grid.width)}, but no "
            f"ordinary walk leads there from {divmod(player, grid.width)}, so its steps cannot be "
            'counted. Override step_cost(), or use fewest="pushes"'
        )
    return length
