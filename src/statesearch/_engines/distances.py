"""The result of ``distances``. It stands here because compiled methods can use it."""

from __future__ import annotations

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from typing import Any, Generic, NoReturn, overload

import attrs
from typing_extensions import TypeVar

from statesearch._core import Rules, Solution, Stats, counted_states
from statesearch._engines.search import CostTable, replay
from statesearch._inspect import compiled_as

State = TypeVar("State", default=Any)
Action = TypeVar("Action", default=Any)
_T = TypeVar("_T")


class Distances(Mapping[State, float], Generic[State, Action]):
    """A read-only mapping from a state to its least cost from a start, or to a goal.

    States are looked up through ``state_key``, and one state stands for each key, in no promised
    order. Every cost in it is exact. If a limit ended the search, no state that is missing costs
    less than one that is there. Compiled methods can use ``[]``, ``in`` and ``get`` on it.
    """

    __slots__ = ("_is_backward", "_rules", "_stand_in", "_state_key", "_table", "reason", "stats")

    reason: str | None
    """The name of the limit that ended the search, or ``None`` if it is complete."""
    stats: Stats
    """The work that it took."""

    def __init__(
        self, table: CostTable, rules: Rules, is_backward: bool, reason: str | None, stats: Stats
    ) -> None:
        self._table, self._rules, self._is_backward = table, rules, is_backward
        self._state_key = rules.state_key
        self._stand_in: _CompiledDistances | None = None
        self.reason, self.stats = reason, stats

    @property
    def complete(self) -> bool:
        """Whether every state that has a cost is here."""
        return self.reason is None

    def path(self, state: State) -> Solution[State, Action]:
        """A cheapest way from a start to ``state`` or, backward, from ``state`` to a goal.

        With ``state_key``, a way forward ends at some state with the key of ``state``.

        :raises KeyError: if ``state`` is not in the mapping.
        """
        if state not in self:
            raise KeyError(state)
        rules, states = self._rules, self._table.path(self._rules.key(state))
        if self._is_backward:
            rules, states = attrs.evolve(rules, starts=(state,)), states[::-1]
        return replay(rules, states, attrs.evolve(self.stats, depth=len(states) - 1))

    def _cost(self, state: Any) -> float | None:
        return self._table.cost(state if self._state_key is None else self._state_key(state))

    def _for_compiler(self) -> _CompiledDistances:
        if self._stand_in is None:
            self._stand_in = _CompiledDistances(
                self._table.for_compiler(), self._state_key, len(self)
            )
        return self._stand_in

    def __getitem__(self, state: State) -> float:
        cost = self._cost(state)
        if cost is None:
            raise KeyError(state)
        return cost

    @overload
    def get(self, state: State, /) -> float | None: ...
    @overload
    def get(self, state: State, default: _T, /) -> float | _T: ...
    def get(self, state: State, default: Any = None, /) -> Any:
        cost = self._cost(state)
        if cost is None:
            return default
        return cost

    def __contains__(self, state: object) -> bool:
        return self._cost(state) is not None

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[State]:
        return (state for state, _ in self._table.items())

    def items(self) -> ItemsView[State, float]:
        return _Items(self)

    def values(self) -> ValuesView[float]:
        return _Values(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError("Distances cannot be pickled or copied. Use dict(table.items()) for that.")

    def __repr__(self) -> str:
        ending = "" if self.complete else f", stopped by {self.reason}"
        return f"<Distances of {counted_states(len(self))}{ending}>"


class _CompiledDistances:
    """What compiled methods read in place of a :class:`Distances`."""

    def __init__(self, costs: Any, state_key: Any, size: int) -> None:
        self.costs, self.state_key, self.size = costs, state_key, size

    def get(self, state: Any, default: Any = None) -> Any:
        cost = self.costs.get(state if self.state_key is None else self.state_key(state))
        return default if cost is None else cost

    def __getitem__(self, state: Any) -> Any:
        cost = self.get(state)
        if cost is None:
            raise KeyError(state)
        return cost

    def __contains__(self, state: Any) -> bool:
        return self.get(state) is not None

    def __len__(self) -> int:
        return self.size


compiled_as(Distances, Distances._for_compiler)


class _Items(ItemsView[Any, float]):
    _mapping: Distances

    def __iter__(self) -> Iterator[tuple[Any, float]]:
        return self._mapping._table.items()


class _Values(ValuesView[float]):
    _mapping: Distances

    def __iter__(self) -> Iterator[float]:
        return (cost for _, cost in self._mapping._table.items())
