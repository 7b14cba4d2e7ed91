"""Breadth-first search, a batch at a time, with every step on every core.

``search`` decides what to do next, ``steps`` runs the ``kernels`` and gives them their memory, and
``density`` says when to rank the keys.
"""

from statesearch._engines.native.algorithms.breadth_first.search import (
    BreadthFirst,
    NativeBreadthFirst,
    NativeLayers,
)

__all__ = ["BreadthFirst", "NativeBreadthFirst", "NativeLayers"]
