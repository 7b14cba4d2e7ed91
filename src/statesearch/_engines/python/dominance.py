"""``search_dominance``: for each group, the states that no other beats."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from operator import le
from typing import Generic, TypeVar

T = TypeVar("T")
Measures = tuple[float, ...]
Order = Callable[[float, float], bool]
"""Whether the first cost is no more than the second."""


class ParetoFronts(Generic[T]):
    """Each group's *labels*: a cost, some measures, and the node that has them."""

    def __init__(self) -> None:
        self.groups: dict[Hashable, list[tuple[float, Measures, T]]] = {}

    def unlike(self, group: Hashable, measures: Measures) -> T | None:
        """A node of the group with another number of measures, if there is one."""
        front = self.groups.get(group)
        return front[0][2] if front and len(front[0][1]) != len(measures) else None

    def dominates(
        self, group: Hashable, cost: float, measures: Measures, is_no_dearer: Order
    ) -> bool:
        """Whether a node of the group is as cheap as this, and no worse in any measure."""
        for its_cost, its_measures, _ in self.groups.get(group, ()):
            if is_no_dearer(its_cost, cost) and all(map(le, its_measures, measures)):
                return True
        return False

    def add(
        self, group: Hashable, cost: float, measures: Measures, node: T, is_no_dearer: Order
    ) -> list[T]:
        """Add a node that is not dominated. Those that it dominates are removed, and returned."""
        kept, beaten = [(cost, measures, node)], []
        for label in self.groups.get(group, ()):
            if is_no_dearer(cost, label[0]) and all(map(le, measures, label[1])):
                beaten.append(label[2])
            else:
                kept.append(label)
        self.groups[group] = kept
        return beaten
