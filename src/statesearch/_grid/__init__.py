"""``Grid``, and reading boards in the forms that people have them in.

Reading takes two steps. ``source`` turns any input into a ``Sheet``: rows of text that remember
where they came from. Then ``plain`` takes those rows at face value, for a grid of any characters,
or ``pasted`` uses a puzzle's known symbols to tell its cells from the clutter around them.
"""

from statesearch._grid.grid import NO_CELL, Grid, floor_bytes, sides
from statesearch._grid.pasted import read_pasted
from statesearch._grid.sheet import (
    MAX_CELLS,
    NotABoardError,
    Place,
    Sheet,
    count_from_one,
    describe,
    place_in,
)
from statesearch._grid.source import Board, load, read_sheet, refuse_file_name

__all__ = [
    "MAX_CELLS",
    "NO_CELL",
    "Board",
    "Grid",
    "NotABoardError",
    "Place",
    "Sheet",
    "count_from_one",
    "describe",
    "floor_bytes",
    "load",
    "place_in",
    "read_pasted",
    "read_sheet",
    "refuse_file_name",
    "sides",
]
