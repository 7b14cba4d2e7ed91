"""``search_dominance``: for each group, the states that no other beats.

A group's Pareto front is a list of *labels*, sorted by their measures, which all differ. With one
measure that is a *staircase*, whose costs fall. A list that grows long becomes a k-d tree of lists,
in which a branch is built again when it loses its balance, as in a scapegoat tree.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Hashable
from operator import itemgetter, le
from typing import Any, Generic, TypeAlias, TypeVar

T = TypeVar("T")
Measures = tuple[float, ...]
Order = Callable[[float, float], bool]
"""Whether the first cost is no more than the second."""
_Label = tuple[Measures, float, Any]
"""A node's measures, its cost, and the node."""
_Front: TypeAlias = "list[_Label] | _Branch"

_measures = itemgetter(0)
_LONGEST_LIST, _LONGEST_STAIRCASE = 32, 8192
_HEAVIEST_SHARE = 0.8
_NEAR = 1 + 2**-46
"""Two costs never tie if one is more than this many times the other."""


class ParetoFronts(Generic[T]):
    """The front of each group."""

    def __init__(self) -> None:
        self.groups: dict[Hashable, _Front] = {}

    def unlike(self, group: Hashable, measures: Measures) -> T | None:
        """A node of the group with another number of measures, if there is one."""
        if (front := self.groups.get(group)) is None:
            return None
        while not isinstance(front, list):
            front = front.children[0]
        return front[0][2] if len(front[0][0]) != len(measures) else None

    def dominates(
        self, group: Hashable, cost: float, measures: Measures, is_no_dearer: Order
    ) -> bool:
        """Whether a node of the group is as cheap as this, and no worse in any measure."""
        front = self.groups.get(group)
        return front is not None and _dominates(front, measures, cost, is_no_dearer)

    def add(
        self, group: Hashable, cost: float, measures: Measures, node: T, is_no_dearer: Order
    ) -> list[T]:
        """Add a node that is not dominated. Those that it dominates are removed, and returned."""
        beaten: list[T] = []
        if (front := self.groups.get(group)) is None:
            self.groups[group] = [(measures, cost, node)]
        else:
            front = _remove(front, measures, cost, is_no_dearer, beaten)
            self.groups[group] = _insert(front, (measures, cost, node), 0)
        return beaten


class _Branch:
    """Labels parted at their median in one measure, the ``axis``, and the box around them."""

    low: Measures
    high: Measures
    cheapest: float
    dearest: float

    def __init__(self, labels: list[_Label], axis: int) -> None:
        self.axis = axis % len(labels[0][0])
        labels.sort(key=self.key)
        half = len(labels) // 2
        self.split = self.key(labels[half])
        self.children = [_built(part, axis + 1) for part in (labels[:half], labels[half:])]
        self.fit()

    def __len__(self) -> int:
        return self.size

    def key(self, label: _Label) -> tuple[float, Measures]:
        """What is compared with ``split``. No two labels have the same."""
        return label[0][self.axis], label[0]

    def fit(self) -> None:
        """Count the labels, and make the box the least that holds them."""
        corners: list[_Label] = []
        for child in self.children:
            if isinstance(child, _Branch):
                corners += (child.low, child.cheapest, None), (child.high, child.dearest, None)
            elif len(child[0][0]) == 1:
                corners += child[0], child[-1]
            else:
                corners += child
        measures, costs, _ = zip(*corners, strict=True)
        columns = list(zip(*measures, strict=True))
        self.low, self.high = tuple(map(min, columns)), tuple(map(max, columns))
        self.cheapest, self.dearest = min(costs), max(costs)
        self.size = sum(map(len, self.children))


def _built(labels: list[_Label], axis: int) -> _Front:
    return _Branch(labels, axis) if _is_long(labels) else sorted(labels, key=_measures)


def _is_long(labels: list[_Label]) -> bool:
    return len(labels) > (_LONGEST_LIST if len(labels[0][0]) > 1 else _LONGEST_STAIRCASE)


def _labels(front: _Front) -> list[_Label]:
    if not isinstance(front, list):
        return _labels(front.children[0]) + _labels(front.children[1])
    return front


def _is_far_above(cost: float, other: float, is_no_dearer: Order) -> bool:
    """Whether ``is_no_dearer`` is false of these costs, and of any that are further apart."""
    return cost > (other if is_no_dearer is le else other * _NEAR)


def _dominates(front: _Front, measures: Measures, cost: float, is_no_dearer: Order) -> bool:
    if not isinstance(front, list):
        return (
            not _is_far_above(front.cheapest, cost, is_no_dearer)
            and all(map(le, front.low, measures))
            and (
                _dominates(front.children[1], measures, cost, is_no_dearer)
                or _dominates(front.children[0], measures, cost, is_no_dearer)
            )
        )
    place = bisect_right(front, measures, key=_measures)
    while place:
        place -= 1
        its_measures, its_cost, _ = front[place]
        if is_no_dearer(its_cost, cost):
            if len(measures) == 1 or all(map(le, its_measures, measures)):
                return True
        elif len(measures) == 1 and _is_far_above(its_cost, cost, is_no_dearer):
            break
    return False


def _remove(
    front: _Front, measures: Measures, cost: float, is_no_dearer: Order, beaten: list[Any]
) -> _Front:
    """What is left without the labels that these dominate, whose nodes go into ``beaten``."""
    if not isinstance(front, list):
        is_too_dear = _is_far_above(cost, front.dearest, is_no_dearer)
        if is_too_dear or not all(map(le, measures, front.high)):
            return front
        count = len(beaten)
        lower = _remove(front.children[0], measures, cost, is_no_dearer, beaten)
        upper = _remove(front.children[1], measures, cost, is_no_dearer, beaten)
        if len(beaten) > count:
            if not (lower and upper):
                return lower or upper
            front.children = [lower, upper]
            front.fit()
        return front
    place = bisect_left(front, measures, key=_measures)
    while place < len(front):
        its_measures, its_cost, _ = front[place]
        if is_no_dearer(cost, its_cost) and all(map(le, measures, its_measures)):
            beaten.append(front.pop(place)[2])
        elif len(measures) == 1 and _is_far_above(cost, its_cost, is_no_dearer):
            break
        else:
            place += 1
    return front


def _insert(front: _Front, label: _Label, axis: int) -> _Front:
    """The front with one more label. If it is a list, it would be split on this axis."""
    if isinstance(front, list):
        insort(front, label, key=_measures)
        return _Branch(front, axis) if _is_long(front) else front
    measures, cost, _ = label
    side = front.key(label) >= front.split
    if len(front.children[side]) > _HEAVIEST_SHARE * front.size:
        return _built([*_labels(front), label], front.axis)
    front.children[side] = _insert(front.children[side], label, front.axis + 1)
    front.low = tuple(map(min, front.low, measures))
    front.high = tuple(map(max, front.high, measures))
    front.cheapest, front.dearest = min(front.cheapest, cost), max(front.dearest, cost)
    front.size += 1
    return front
