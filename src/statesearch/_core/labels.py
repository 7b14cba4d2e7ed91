"""Numbering the kinds of move that a search meets, so that its edges can keep them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs


@attrs.frozen(eq=False)
class Labels:
    """A *label* is a hashable action. Every engine of a search shares these numbers."""

    on_new: Callable[[Any], object]
    """It is shown a label before that gets its number, and may raise to end the search."""
    keeps_edges: bool
    """Whether the caller wants the graph, and not only how many moves each label has."""
    numbers: dict[Any, int] = attrs.Factory(dict)
    """From 0, in the order met."""

    def number(self, state: Any, label: Any, child: Any) -> int:
        """It stands for ``step_cost``, since edges keep their costs."""
        try:
            return self.numbers[label]
        except (KeyError, TypeError):
            pass
        self.on_new(label)
        return self.numbers.setdefault(label, len(self.numbers))
