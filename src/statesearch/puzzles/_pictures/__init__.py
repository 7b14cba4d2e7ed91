"""Pictures of solutions.

``pushes`` and ``tilts`` each play a solution through and say what moves where. ``motion`` turns
that into SVG's own animation elements, and ``canvas`` draws the board and the page around it.

A picture has no script, no style sheet and no ``id``, so several can share a web page. The
attributes that are animated hold the start, which is what a viewer without animation shows.
"""

from statesearch.puzzles._pictures.canvas import Picture
from statesearch.puzzles._pictures.pushes import push_picture
from statesearch.puzzles._pictures.text import draw_rows, walled
from statesearch.puzzles._pictures.tilts import tilt_picture

__all__ = ["Picture", "draw_rows", "push_picture", "tilt_picture", "walled"]
