"""The least costs in a small graph whose moves may cost less than nothing."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count

from statesearch._engines import is_rounding

_MOST_TURNS_A_KEY = 64


def least_costs(
    moves: Mapping[Hashable, Sequence[tuple[float, Hashable]]], starts: Iterable[Hashable]
) -> dict[Hashable, float]:
    """Those from the starts to each key, given each move's cost and its other end.

    It is Dijkstra's search, but takes a key again if that gets cheaper, up to a limit. So where
    moves gain, each is the cost of a real path, but a cheaper one may have been missed.
    """
    least: dict[Hashable, float] = dict.fromkeys(starts, 0)
    serials, turns = count(), dict[Hashable, int]()
    queue: list[tuple[float, int, Hashable]] = [(0, next(serials), key) for key in least]
    while queue:
        so_far, _, key = heappop(queue)
        if so_far > least[key] or (turn := turns.get(key, 0)) == _MOST_TURNS_A_KEY:
            continue
        turns[key] = turn + 1
        for step, other in moves.get(key, ()):
            cost, known = so_far + step, least.get(other, math.inf)
            if cost < known and not (
                other in turns and is_rounding(known - cost, abs(so_far) + abs(step))
            ):
                least[other] = cost
                heappush(queue, (cost, next(serials), other))
    return least
