"""Reading Sokoban levels and solutions: XSB, .sok, run-length encoding, .slc and LURD."""

from statesearch.puzzles._sokoban.formats.layout import Layout, layout_of, read_layout
from statesearch.puzzles._sokoban.formats.lurd import read_moves
from statesearch.puzzles._sokoban.formats.slc import decode_levels, is_slc, read_slc
from statesearch.puzzles._sokoban.formats.sok import read_sok
from statesearch.puzzles._sokoban.formats.xsb import Origin

__all__ = [
    "Layout",
    "Origin",
    "decode_levels",
    "is_slc",
    "layout_of",
    "read_layout",
    "read_moves",
    "read_slc",
    "read_sok",
]
