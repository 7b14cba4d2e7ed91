"""Where can a walker get to? Three ways to answer, and the protocol for writing a fourth.

The three give the same answers and differ only in what they cost.
"""

from statesearch.reachability._bit_flood import BitFlood
from statesearch.reachability._cut_vertices import CutVertices
from statesearch.reachability._flood_fill import FloodFill
from statesearch.reachability._protocol import Reachability

__all__ = ["BitFlood", "CutVertices", "FloodFill", "Reachability"]
