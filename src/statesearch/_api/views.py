"""Read-only sets and mappings of states, which make a state only when it is read."""

from __future__ import annotations

from collections.abc import (
    Callable,
    ItemsView,
    Iterable,
    Iterator,
    Mapping,
    Set,
    ValuesView,
)
from typing import Any

import attrs

from statesearch._core import counted_states


@attrs.frozen(eq=False, repr=False)
class StateSet(Set[Any]):
    """Its operators, such as ``&``, give frozensets."""

    _owner: Callable[[], object]
    _name: str
    """It is the attribute ``_name`` of what ``_owner`` gives, and is pickled as that."""
    _size: int
    _holds: Callable[[Any], bool]
    _states: Callable[[], Iterator[Any]]

    @classmethod
    def _from_iterable(cls, states: Iterable[Any]) -> frozenset[Any]:
        return frozenset(states)

    def __len__(self) -> int:
        return self._size

    def __contains__(self, state: object) -> bool:
        return self._holds(state)

    def __iter__(self) -> Iterator[Any]:
        return self._states()

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self._owner(), self._name)

    def __repr__(self) -> str:
        return f"<{self._name}: {counted_states(self._size)}>"


@attrs.frozen(eq=False, repr=False)
class StateCosts(Mapping[Any, float]):
    """A cost for each state of a set."""

    states: StateSet
    """It has this mapping's name."""
    cost: Callable[[Any], float | None]
    costs: Callable[[], Iterator[float]]
    """In the order of the states."""

    def __len__(self) -> int:
        return len(self.states)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.states)

    def __getitem__(self, state: Any) -> float:
        if (cost := self.cost(state)) is None:
            raise KeyError(state)
        return cost

    def items(self) -> ItemsView[Any, float]:
        return OrderedItems(self, self.costs)

    def values(self) -> ValuesView[float]:
        return OrderedValues(self, self.costs)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.states.__reduce__()

    def __repr__(self) -> str:
        return repr(self.states)


class OrderedItems(ItemsView[Any, Any]):
    """Those of a mapping that can list its values without looking each up."""

    _mapping: Mapping[Any, Any]

    def __init__(self, mapping: Mapping[Any, Any], values: Callable[[], Iterator[Any]]) -> None:
        super().__init__(mapping)
        self._values = values

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return zip(self._mapping, self._values(), strict=True)


class OrderedValues(ValuesView[Any]):
    """The values of such a mapping."""

    def __init__(self, mapping: Mapping[Any, Any], values: Callable[[], Iterator[Any]]) -> None:
        super().__init__(mapping)
        self._values = values

    def __iter__(self) -> Iterator[Any]:
        return self._values()

    def __contains__(self, value: object) -> bool:
        return value in self._values()
