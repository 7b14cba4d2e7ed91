"""Puzzles that come with the library. Each is an ordinary problem that you can read and copy."""

from statesearch._core import publish
from statesearch.puzzles._fewest import PUSH_COSTS
from statesearch.puzzles._marble_tilt import MarbleTilt, min_tilts
from statesearch.puzzles._push_box import PushBox, min_pushes
from statesearch.puzzles._sokoban import Level, Sokoban, read_levels

__all__ = ["Level", "MarbleTilt", "PushBox", "Sokoban", "min_pushes", "min_tilts", "read_levels"]

_PUSH_COSTS = PUSH_COSTS  # For the command line.

publish(__name__, but=[MarbleTilt, PushBox, Sokoban])
del publish, PUSH_COSTS
