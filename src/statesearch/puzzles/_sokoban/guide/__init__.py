"""What leads the anytime search to a first solution of a hard level."""

from statesearch.puzzles._sokoban.guide.portfolio import make_guides

__all__ = ["make_guides"]
