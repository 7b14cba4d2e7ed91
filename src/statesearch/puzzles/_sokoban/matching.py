"""The cheapest way to give each box a goal of its own."""

from __future__ import annotations

from collections.abc import Sequence

FAR = 1 << 40
"""The distance to a goal that cannot be reached. A matching that costs this much is impossible."""
_UNSEEN = 1 << 60


def least_matching(distances: Sequence[int], rows: list[int], prices: list[int]) -> int:
    """The least sum, where box ``b`` is ``distances[rows[b] + g]`` pushes from goal ``g``.

    This is the Hungarian method, by shortest augmenting paths. A box takes the goal that is best
    counting the goals' ``prices``, and only if that is taken does it need a path, which raises some
    prices. Any prices give the same sum, but those left by a like position leave few paths to find.
    """
    size = len(rows)
    owners, waiting = [-1] * size, []
    for box in range(size):
        row, best = rows[box], 0
        least = _UNSEEN
        for goal in range(size):
            # Of two goals equally near, a free one is better.
            distance = 2 * (distances[row + goal] + prices[goal]) + (owners[goal] >= 0)
            if distance < least:
                least, best = distance, goal
        if least >= 2 * FAR:
            return FAR
        if owners[best] < 0:
            owners[best] = box
        else:
            waiting.append(box)
    for box in waiting:
        _augment(distances, rows, owners, prices, box)
    return sum([distances[rows[owners[goal]] + goal] for goal in range(size)])


def _augment(
    distances: Sequence[int], rows: list[int], owners: list[int], prices: list[int], newcomer: int
) -> None:
    """Give a box a goal. Each box with one has the best for it, counting the goals' prices."""
    size = len(rows)
    costs, before, is_settled = [_UNSEEN] * size, [-1] * size, [0] * size
    box, last, base = newcomer, -1, 0
    while True:
        row, least, nearest = rows[box], _UNSEEN, 0
        for goal in range(size):
            if not is_settled[goal]:
                cost = base + distances[row + goal] + prices[goal]
                if cost < costs[goal]:
                    costs[goal], before[goal] = cost, last
                if costs[goal] < least:
                    least, nearest = costs[goal], goal
        box, last, is_settled[nearest] = owners[nearest], nearest, 1
        if box < 0:
            break
        base = least - distances[rows[box] + last] - prices[last]
    for goal in range(size):
        if is_settled[goal]:
            prices[goal] += least - costs[goal]
    while before[last] >= 0:
        owners[last], last = owners[before[last]], before[last]
    owners[last] = newcomer
