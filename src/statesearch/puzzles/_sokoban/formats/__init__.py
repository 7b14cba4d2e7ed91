"""Reading Sokoban levels and solutions: XSB, .sok, run-length encoding, .slc and LURD."""

from statesearch.puzzles._sokoban.formats.entries import read_entries
from statesearch.puzzles._sokoban.formats.layout import Layout, layout_of, read_layout
from statesearch.puzzles._sokoban.formats.lurd import read_moves
from statesearch.puzzles._sokoban.formats.xsb import Origin

__all__ = ["Layout", "Origin", "layout_of", "read_entries", "read_layout", "read_moves"]
