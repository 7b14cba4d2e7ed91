"""Costs in a dict."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

import attrs

from statesearch._engines.tables.dense import DenseCosts


@attrs.frozen(eq=False)
class HashedCosts:
    """The least cost of each of some keys."""

    _costs: dict[Hashable, float]

    def __len__(self) -> int:
        return len(self._costs)

    def cost(self, key: Hashable) -> float | None:
        return self._costs.get(key)

    def keys(self) -> Iterator[Any]:
        return iter(self._costs)

    def values(self) -> Iterator[float]:
        return iter(self._costs.values())

    def for_compiler(self) -> dict[Hashable, float]:
        return self._costs


Costs = DenseCosts | HashedCosts
"""A table with no states and no parents, which is all that is saved."""
