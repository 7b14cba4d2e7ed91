"""``Distances``."""

from __future__ import annotations

import functools
import hashlib
import os
from collections.abc import Callable, Hashable, ItemsView, Iterator, Mapping, ValuesView
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, Generic, Self, overload

import attrs
from typing_extensions import TypeVar

from statesearch._core import (
    LimitReached,
    ProblemError,
    Solution,
    Space,
    Stats,
    Watch,
    counted_states,
    passes_signal_errors,
    without_forks,
)
from statesearch._engines.disk import Classes, Text
from statesearch._engines.distances import saved, sections
from statesearch._engines.distances.origin import Origin
from statesearch._engines.identity import IDENTITY_VERSION, Identity
from statesearch._engines.search import BestFirst, CostTable, replay
from statesearch._engines.tables import Costs, DenseCosts, HashedCosts, ListedRows, dense_costs
from statesearch._inspect import compiled_as

State = TypeVar("State", default=Any)
Action = TypeVar("Action", default=Any)
_T = TypeVar("_T")
_S = TypeVar("_S")
_A = TypeVar("_A")

LARGE = 2**18
"""A table of more states is worth keeping without its parents."""
_SAMPLED, _SAMPLED_AMONG = 16, 2**16


def kept(
    search: BestFirst, origin: Origin, reason: str | None, watch: Watch
) -> CostTable | DenseCosts:
    """What to keep of a search: just an array of its costs, if that loses little."""
    table, rules = search.table(), origin.rules
    is_spent = reason in ("timeout", "max_memory")
    # Python reads its own dict several times as fast as an array.
    if len(table) <= LARGE or is_spent or rules.state_key or search.engine == "python":
        return table
    if (rules.step_cost is None or origin.can_step_back) and (rows := table.rows()):
        with suppress(LimitReached):
            if rows.is_exact and (dense := dense_costs(rows, watch.reserve)):
                return dense
    return table


class Distances(Mapping[State, float], Generic[State, Action]):
    """A read-only mapping from a state to its least cost from a start, or to a goal.

    States are looked up through ``state_key``, and one state stands for each key, in no promised
    order. Every cost in it is exact. If a limit ended the search, no state that is missing costs
    less than one that is there. Compiled methods can use ``[]``, ``in`` and ``get`` on it.
    It can be saved, and pickled if its problem can.
    """

    def __init__(
        self,
        table: CostTable | Costs,
        origin: Origin,
        identity: Identity | None,
        reason: str | None,
        stats: Stats,
    ) -> None:
        self._table, self._origin, self._problem_identity = table, origin, identity
        self._reason, self._stats = reason, stats

    @property
    def reason(self) -> str | None:
        """The name of the limit that ended the search, or ``None`` if it is complete."""
        return self._reason

    @property
    def stats(self) -> Stats:
        """The work that it took."""
        return self._stats

    @property
    def complete(self) -> bool:
        """Whether every state that has a cost is here."""
        return self.reason is None

    def path(self, state: State) -> Solution[State, Action]:
        """A cheapest way from a start to ``state`` or, backward, from ``state`` to a goal.

        With ``state_key``, a way forward ends at some state with the key of ``state``. A table that
        is large, or was loaded, keeps only costs, and its first path may take a second search.

        :raises KeyError: if ``state`` is not in the mapping.
        """
        if state not in self:
            raise KeyError(state)
        # Whether or not it has parents, so that the path does not depend on how a table is kept.
        if len(self) > LARGE and self._origin.can_step_back and (way := self._descent(state)):
            return way
        return self._along(self._searched.path(self._origin.rules.key(state)), state)

    @passes_signal_errors
    def _descent(self, state: State) -> Solution[State, Action] | None:
        with suppress(Exception):  # The search did not rely on these moves.
            if (states := self._origin.descend(state, self._cost)) is not None:
                return self._along(states, state)
        return None

    def _along(self, states: list[Any], state: State) -> Solution[State, Action]:
        rules = self._origin.rules
        if self._origin.is_backward:
            rules, states = attrs.evolve(rules, starts=(state,)), states[::-1]
        return replay(rules, states, attrs.evolve(self.stats, depth=len(states) - 1))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table to one file, which replaces any that is there in a single step.

        :raises ProblemError: if a start or a key holds something that :class:`Disk` cannot store.
        :raises OSError: if the file cannot be written.
        """
        table = self._costs, self._origin, self._problem_identity, self.reason, self.stats
        saved.save(Path(path), saved.Saved(*table), self._some_states())

    def _some_states(self) -> Iterator[Any]:
        """A sample, if the states are at hand."""
        if not (isinstance(self._table, Costs) and self._state_key):
            most = min(len(self), _SAMPLED_AMONG)
            yield from islice(self, 0, most, most // _SAMPLED + 1)

    @classmethod
    def load(cls, path: str | os.PathLike[str], problem: Space[_S, _A]) -> Distances[_S, _A]:
        """The table that :meth:`save` wrote for this problem. Nothing in the file is executed.

        If part of the problem cannot be seen into, the table is checked by searching again.

        :raises SearchError: if the file is damaged, is of a newer format, or is another problem's.
        :raises OSError: if the file cannot be read.
        """
        table = saved.load(Path(path), problem)
        return Distances(table.costs, table.origin, table.identity, table.reason, table.stats)

    @functools.cached_property
    def _state_key(self) -> Callable[[Any], Hashable] | None:
        return self._origin.rules.state_key

    def _cost(self, state: Any) -> float | None:
        return self._table.cost(state if self._state_key is None else self._state_key(state))

    @functools.cached_property
    def _searched(self) -> CostTable:
        """The table with its states and their parents."""
        if not isinstance(self._table, Costs):
            return self._table
        return self._origin.search_again(len(self), None if self.complete else _holder(self))

    def _items(self) -> Iterator[tuple[Any, float]]:
        if isinstance(table := self._table, Costs) and not self._state_key:
            return zip(table.keys(), table.values(), strict=True)
        return self._searched.items()

    @functools.cached_property
    def _dense(self) -> DenseCosts | None:
        if isinstance(table := self._table, DenseCosts):
            return table
        if isinstance(table, HashedCosts):
            rows = ListedRows.of(list(table.keys()), list(table.values()))
            return dense_costs(rows) if rows else None
        return dense_costs(found) if (found := table.rows()) else None

    @property
    def _costs(self) -> Costs:
        """The table as it is stored."""
        if isinstance(self._table, Costs):
            return self._table
        if self._dense and (self._dense.is_exact or self._state_key):
            return self._dense
        key = self._origin.rules.key
        return HashedCosts({key(state): cost for state, cost in self._table.items()})

    @functools.cached_property
    def _stand_in(self) -> _CompiledDistances:
        with without_forks:
            from statesearch._engines.native import dense_lookup, sparse_lookup

        table = self._dense or self._table
        costs = dense_lookup(table) if isinstance(table, DenseCosts) else table.for_compiler()
        if isinstance(costs, dict):
            costs = sparse_lookup(costs)
        return _CompiledDistances(costs, self._state_key, len(self))

    @functools.cached_property
    def _digest(self) -> object:
        costs = self._costs
        try:
            about, contents = sections.encode(costs, Text(Classes([])))
        except ProblemError:
            return dict(zip(costs.keys(), costs.values(), strict=True))
        return repr(about), hashlib.sha256(contents).hexdigest()

    def _identity(self) -> object:
        """What it stands for in a fingerprint. Stored files depend on this staying as it is."""
        return self._digest, self._state_key, self._origin.is_backward, self.reason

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
        return (state for state, _ in self._items())

    def items(self) -> ItemsView[State, float]:
        return _Items(self)

    def values(self) -> ValuesView[float]:
        return _Values(self)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Only Python's own classes stand for ours, which a release may change."""
        costs, origin, identity = self._costs, self._origin, self._problem_identity
        stored: tuple[Any, Any]
        if isinstance(costs, DenseCosts):
            about, contents = sections.encode(costs, Text(Classes([])))
            stored = about, sections.compressed(about, contents)
        else:
            stored = list(costs.keys()), list(costs.values())
        return {
            "table": stored,
            "origin": (origin.problem, origin.is_backward, origin.starts, origin.has_own_starts),
            "identity": identity and (IDENTITY_VERSION, identity.as_stored()),
            "reason": self.reason,
            "stats": self.stats,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        (first, second), (version, *identity) = state["table"], state["identity"] or [None]
        if isinstance(first, dict):
            self._table = sections.decode(first, second, Text(Classes([])))
        else:
            self._table = HashedCosts(dict(zip(first, second, strict=True)))
        self._origin = Origin(*state["origin"])
        self._problem_identity = Identity.read(*identity) if version == IDENTITY_VERSION else None
        self._reason, self._stats = state["reason"], state["stats"]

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


compiled_as(Distances, lambda table: table._stand_in)


def _holder(table: Distances) -> Callable[[Any], bool]:
    return lambda state: state in table


class _Items(ItemsView[Any, float]):
    _mapping: Distances

    def __iter__(self) -> Iterator[tuple[Any, float]]:
        return self._mapping._items()


class _Values(ValuesView[float]):
    _mapping: Distances

    def __iter__(self) -> Iterator[float]:
        return (cost for _, cost in self._mapping._items())
