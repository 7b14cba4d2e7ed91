"""The modules that pickles made by release 0.1.0 name, and where their contents are now.

Those pickles name each class by the private module that defined it, as today's still do for a
private class. So when a class that can be pickled moves, its old module goes into this table.
"""

from __future__ import annotations

import importlib
import sys
from types import ModuleType

_MOVED = {
    "_boards": "_grid",
    "_boards.sheet": "_grid.sheet",
    "_boards.xsb": "puzzles._sokoban.formats.xsb",
    "_calls": "_api",
    "_calls.checking": "_api.check_problem",
    "_calls.listing": "_api.shortest_solutions",
    "_errors": "_core.errors",
    "_problem": "_core.problem",
    "_results": "_core.results",
    "_rules": "_core.rules",
    "puzzles._levels": "puzzles._sokoban.levels",
    "puzzles._warehouse": "puzzles._sokoban",
    "puzzles._warehouse.rules": "_moved",
}


class Warehouse:
    """Receives the tables in an old pickle of a ``Sokoban``, which then drops them."""


class _Alias(ModuleType):
    """Stands for a module, and imports it only when asked for one of its names."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        target = _MOVED[self.__name__.removeprefix("statesearch.")]
        return getattr(importlib.import_module(f"statesearch.{target}"), name)


def keep_old_pickles_loading() -> None:
    """Make the old names importable."""
    for name in _MOVED:
        sys.modules.setdefault(f"statesearch.{name}", _Alias(f"statesearch.{name}"))
