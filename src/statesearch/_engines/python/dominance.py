"""``search_dominance``: for each group, the states that no other beats."""

from __future__ import annotations

from collections.abc import Hashable
from operator import le
from typing import Generic, TypeVar

T = TypeVar("T")
Measures = tuple[float, ...]


class ParetoFronts(Generic[T]):
    """Each group's *labels*: a cost, some measures, and the node that has them."""

    def __init__(self) -> None:
        self.groups: dict[Hashable, list[tuple[float, Measures, T]]] = {}

    def unlike(self, group: Hashable, measures: Measures) -> T | None:
        """A node of the group with another number of measures, if there is one."""
        front = self.groups.get(group)
        return front[0][2] if front and len(front[0][1]) != len(measures) else None

    def dominates(self, group: Hashable, cost: float, measures: Measures) -> bool:
        """Whether a node of the group is as cheap as this, and no worse in any measure."""
        for its_cost, its_measures, _ in self.groups.get(group, ()):
            if its_cost <= cost and all(map(le, its_measures, measures)):
                return True
        return False

    def add(self, group: Hashable, cost: float, measures: Measures, node: T) -> list[T]:
        """Add a node that is not dominated. Those that it dominates are removed, and returned."""
        kept, beaten = [(cost, measures, node)], []
        for label in self.groups.get(group, ()):
            if cost <= label[0] and all(map(le, measures, label[1])):
                beaten.append(label[2])
            else:
                kept.append(label)
        self.groups[group] = kept
        return beaten
