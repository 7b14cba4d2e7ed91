"""Sokoban: its rules, its levels and their file formats.

``tables`` works out what it can from the walls and goals. ``rules`` gives the pushes, keys and
bounds, with the help of ``deadlocks`` and ``matching``. All of it keeps a best solution.
"""

from statesearch.puzzles._sokoban.levels import Level, read_levels
from statesearch.puzzles._sokoban.puzzle import Sokoban

__all__ = ["Level", "Sokoban", "read_levels"]
