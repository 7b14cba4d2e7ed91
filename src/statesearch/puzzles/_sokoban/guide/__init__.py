"""What leads the anytime search to a first solution of a hard level."""

from statesearch.puzzles._sokoban.guide.advice import make_guide

__all__ = ["make_guide"]
