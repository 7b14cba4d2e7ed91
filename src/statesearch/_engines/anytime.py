"""``strategy="anytime"``: a search for good solutions, and A* for the lower bound and the proof.

The two take turns of equally many expansions, and learn nothing from each other until a turn is
over. So they can run side by side, and the answer depends on neither the engine nor the threads.
It is the incumbent, if A*'s bound has reached its cost, and otherwise what A* ends with.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import attrs

_FIRST_TURN = 16


class PrimalSearch(Protocol):
    """A search for solutions that proves nothing, and so may leave out any state."""

    @property
    def best_cost(self) -> float:
        """That of its best solution, or ``math.inf``."""

    @property
    def best_path(self) -> list[Any]:
        """The states along that."""

    def advance(self, count: int) -> None:
        """Expand up to this many more states, and offer the watch each better solution."""


class DualSearch(Protocol):
    """A search that raises the lower bound: A*, which can be carried on."""

    @property
    def expanded(self) -> int: ...

    @property
    def lower_bound(self) -> float: ...

    def path(self) -> list[Any] | None:
        """The states along the solution that ended the search, if one did."""


def take_turns(
    primal: PrimalSearch, dual: DualSearch, turn: Callable[[int], bool]
) -> list[Any] | None:
    """The states along a best solution, or ``None`` if there is none.

    ``turn(count)`` advances both searches, and gives whether the dual search is over.
    """
    while True:
        is_over = turn(max(_FIRST_TURN, dual.expanded // 8))
        if primal.best_cost <= dual.lower_bound:
            return primal.best_path
        if is_over:
            return dual.path() or primal.best_path or None


@attrs.frozen
class BeamSize:
    """The most states in a layer of one beam search, and the most layers."""

    width: int = 1
    depth: int = 256
    """Without it, a narrow beam that lost its way in an endless space would never end."""

    def doubled(self, *, was_too_deep: bool) -> BeamSize:
        """The size of the next search."""
        return BeamSize(2 * self.width, self.depth * (2 if was_too_deep else 1))
