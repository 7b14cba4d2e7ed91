"""Checking a table in full, against another search."""

from __future__ import annotations

import math
from contextlib import closing

from statesearch._core import LimitReached, Limits, SearchError, Stats, Watch
from statesearch._engines.choose import open_exhaustive
from statesearch._engines.distances.origin import Origin
from statesearch._engines.search import CostTable
from statesearch._engines.tables import Costs, DenseCosts, HashedCosts, dense_costs
from statesearch._engines.ties import is_tie

_MOST_GROWTH = 64
"""Engines differ in how many states they hold beyond those of an incomplete table."""


def rechecked(costs: Costs, origin: Origin, reason: str | None, stats: Stats) -> Costs | None:
    """The table, with its keys as the problem now gives them, or ``None`` if it is not right."""
    if reason is not None and not costs:
        return costs
    dearest = math.inf if reason is None else max(costs.values())
    is_bounded = reason in ("max_depth", "max_cost")
    reach = origin.reach if is_bounded and origin.reach is not None else dearest
    most = len(costs) if reason is None else _MOST_GROWTH * (stats.states + 1)
    watch, stop = Watch(Limits(max_states=most, max_cost=reach)), None
    rules = origin.facing(backward=origin.is_backward)
    with closing(open_exhaustive(rules, watch, origin.engine, origin.threads)) as search:
        try:
            search.run()
        except LimitReached as limit:
            stop = limit.reason
        if stop == "max_memory":
            raise SearchError("There is too little memory to check the table by another search.")
        fresh = search.table()
    if reason is None or is_bounded:
        if stop == "max_states" or len(fresh) != len(costs):
            return None
        if isinstance(costs, DenseCosts) and _has_same_cells(costs, fresh):
            return costs
    found = {}
    count = 0
    for key, cost in fresh.items(keyed=True):
        if (stored := costs.cost(key)) is None:
            if cost < dearest and not is_tie(cost, dearest):
                return None
        elif not is_tie(cost, stored):
            return None
        else:
            count += 1
            if isinstance(costs, HashedCosts):
                found[key] = cost
    if count != len(costs):
        return None
    return HashedCosts(found) if isinstance(costs, HashedCosts) else costs


def _has_same_cells(costs: DenseCosts, fresh: CostTable) -> bool:
    """A quick way to see that large tables are equal. Equal ones may also be ranked differently."""
    other = dense_costs(rows) if (rows := fresh.rows()) else None
    layout = other and (other.shape, other.ranking)
    return (
        other is not None and layout == (costs.shape, costs.ranking) and other.cells == costs.cells
    )
