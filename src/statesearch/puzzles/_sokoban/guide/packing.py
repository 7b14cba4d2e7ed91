"""A *packing order*: which cells to fill first, so that no box shuts the others out.

It is found from the end. With a box on every target, those that can be taken back to a source are
the last to come, and are taken off the board. If none can, some are first moved aside, and so must
be *parked* there on the way in.
"""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from operator import add

import attrs

from statesearch.puzzles._sokoban.guide.trips import PUSH, Floor, Stop
from statesearch.puzzles._sokoban.matching import FAR, least_matching
from statesearch.puzzles._sokoban.tables import Check

_PARKING_STOPS, _MOST_STOPS = 15_000, 150_000
"""How many stops the searches for places to park may look at, and how many all the others may."""

Stage = frozenset[int]


@attrs.frozen
class Plan:
    """For moving boxes one way, to some targets. A *stage* is the cells that are full by then."""

    way: int
    targets: array[int]
    is_target: array[int]
    is_live: array[int]
    distances: array[int]
    """From each cell, a lone box's moves to each target."""
    prices: array[int]
    """For ``least_matching``, as the first position leaves them."""
    nearest: array[int]
    """From each cell, the moves to the best target at those prices."""
    hotspots: array[int]
    hotspots_at: array[int]
    """A run for each cell, and where each begins: the cells that a box from it needs free."""
    ranks: array[int]
    """How many boxes have been put in place by each stage. The first stage is empty."""
    sizes: array[int]
    """How many cells each has."""
    stages: array[int]
    """For each cell, whether it is full in each stage."""
    is_planned: array[int]
    """Whether it is full in any."""
    is_shut_out: array[int]
    """For each cell and each stage, whether the next stage leaves a box there no way on."""


def make_plan(
    floor: Floor,
    way: int,
    sources: Sequence[int],
    targets: Sequence[int],
    homes: Sequence[int],
    check: Check,
) -> Plan:
    """The plan for a player who starts at one of ``homes``."""
    cells = range(len(floor.walls))
    columns = [_distances(floor, way, [target], (), check) for target in targets]
    stages = _Unpacking(floor, -way, sources, homes, check).stages(frozenset(targets))
    ranks, shut_out = [0], []
    for number, stage in enumerate(stages[1:], 1):
        ranks.append(ranks[-1] + len(stage - stages[number - 1]))
        full = stage if number + 1 < len(stages) else stages[number - 1]
        later = _distances(floor, way, frozenset().union(*stages[number:]) - full, full, check)
        shut_out.append([later[cell] == FAR and cell not in stage for cell in cells])
    shut_out.append([False] * len(cells))
    check(8 * len(cells) * (len(targets) + 2 * len(stages)))
    distances, prices = _by_cell(columns), [0] * len(targets)
    least_matching(distances, [source * len(targets) for source in sources], prices)
    rows = list(zip(*columns, strict=True))
    hotspots = _hotspots(floor, way, list(map(min, rows)), check)
    return Plan(
        way=way,
        targets=array("q", targets),
        is_target=array("q", map(set(targets).__contains__, cells)),
        is_live=array("q", [min(row) < FAR for row in rows]),
        distances=distances,
        prices=array("q", prices),
        nearest=array("q", [min(map(add, row, prices)) for row in rows]),
        hotspots=array("q", chain.from_iterable(hotspots)),
        hotspots_at=array("q", accumulate(map(len, hotspots), initial=0)),
        ranks=array("q", ranks),
        sizes=array("q", map(len, stages)),
        stages=array("q", [cell in stage for cell in cells for stage in stages]),
        is_planned=array("q", map(frozenset().union(*stages).__contains__, cells)),
        is_shut_out=_by_cell(shut_out),
    )


def _by_cell(columns: Sequence[Sequence[int]]) -> array[int]:
    return array("q", [each for row in zip(*columns, strict=True) for each in row])


def _distances(
    floor: Floor, way: int, ends: Iterable[int], full: Collection[int], check: Check
) -> list[int]:
    """The moves from each cell to the nearest end, if the player could go anywhere."""
    check()
    is_blocked, queue = list(floor.walls), list(ends)
    distances = [FAR] * len(is_blocked)
    for cell in full:
        is_blocked[cell] = 1
    for cell in queue:
        distances[cell] = 0
    for cell in queue:
        for step in floor.steps:
            before = cell - way * step
            is_new = distances[before] == FAR and not is_blocked[before]
            if is_new and not (is_blocked[before + step] or is_blocked[cell + step]):
                distances[before] = distances[cell] + 1
                queue.append(before)
    return distances


def _hotspots(floor: Floor, way: int, distances: list[int], check: Check) -> list[list[int]]:
    """For each cell, the others that a box from it, or the player, needs on every way to a target.

    These are dominators, as sets of bits. Only cells that a box could leave again are listed.
    """
    order = sorted(
        (x for x, far in enumerate(distances) if 0 < far < FAR), key=distances.__getitem__
    )
    needed, has_changed = [-1 if far else 0 for far in distances], True
    while has_changed:
        check()
        has_changed = False
        for cell in order:
            before = needed[cell]
            for step in floor.steps:
                to = cell + way * step
                player = cell + step if way == PUSH else to + step
                if distances[to] < FAR and not floor.walls[player]:
                    needed[cell] &= needed[to] | 1 << to | 1 << player
            has_changed |= needed[cell] != before
    hotspots: list[list[int]] = [[] for _ in distances]
    for cell in order:
        bits = needed[cell] & ~(1 << cell)
        while bits:
            bits ^= 1 << (other := bits.bit_length() - 1)
            if 0 < distances[other] < FAR:
                hotspots[cell].append(other)
    return hotspots


def region(floor: Floor, starts: Iterable[int], boxes: Collection[int]) -> set[int]:
    """The cells that a walk from any of these reaches."""
    queue = [cell for cell in starts if cell not in boxes]
    reached, walls = set(queue), floor.walls
    for cell in queue:
        for step in floor.steps:
            if not (walls[beside := cell + step] or beside in reached or beside in boxes):
                reached.add(beside)
                queue.append(beside)
    return reached


class _Unpacking:
    def __init__(
        self, floor: Floor, way: int, sources: Sequence[int], homes: Sequence[int], check: Check
    ) -> None:
        self._floor, self._way, self._homes, self._check = floor, way, homes, check
        self._sources = set(sources)
        self._owners: dict[int, set[int]] = {}
        """For each source that a box has been taken back to, all that this box could reach."""
        self._is_floor = [not wall for wall in floor.walls]
        self._budget, self._stops = _PARKING_STOPS, 0

    def stages(self, boxes: Stage) -> list[Stage]:
        """From the empty one to this."""
        stages, players = [boxes], [*self._homes, *self._sources]
        while boxes:
            if self._stops > _MOST_STOPS:  # The rest may come in any order.
                return [frozenset(), *reversed(stages)]
            trips = dict(self._trips(boxes, players))
            self._stops += sum(len(stops) + len(boxes) for stops in trips.values())
            gone = [
                box for box, stops in trips.items() if self._takes_back(box, stops, self._owners)
            ]
            if not gone and (parking := self._parking(boxes, trips)):
                stages += [stage for stage, _ in parking]
                boxes, players = parking[-1][0], [parking[-1][1]]
                continue
            if not gone:
                most = max(map(len, trips.values()), default=0)
                gone = [box for box in boxes if len(trips.get(box, ())) == most]
            stages.append(boxes := boxes.difference(gone))
            players = [*self._homes, *self._sources]
        return stages[::-1]

    def _trips(self, boxes: Stage, players: list[int]) -> Iterator[tuple[int, list[Stop]]]:
        floor, ordered = self._floor, sorted(boxes)
        reached, pieces = region(floor, players, boxes), floor.pieces(ordered)
        for box in ordered:
            self._check()
            sides = sum(1 << n for n, step in enumerate(floor.steps) if box + step in reached)
            if sides:
                yield box, floor.trips(pieces, len(boxes), box, sides, self._way, self._is_floor)

    def _takes_back(self, box: int, stops: list[Stop], owners: dict[int, set[int]]) -> bool:
        """Give a box a source, if need be by giving others to those taken back before it."""
        choices = {stop[0] for stop in stops if stop[0] in self._sources} - {box}
        queue, before = sorted(choices), dict.fromkeys(choices, -1)
        for source in queue:
            if source not in owners:
                while before[source] >= 0:
                    owners[source], source = owners[before[source]], before[source]
                owners[source] = choices
                return True
            for other in sorted(owners[source] - before.keys()):
                before[other] = source
                queue.append(other)
        return False

    def _parking(self, boxes: Stage, first: dict[int, list[Stop]]) -> list[tuple[Stage, int]]:
        """The boxes and the player after each of the fewest trips that let a box be taken back."""
        queue: list[list[tuple[Stage, int]]] = [[]]
        seen = set()
        for path in queue if boxes - self._sources else ():
            if self._budget < 0:
                break
            stage = path[-1][0] if path else boxes
            self._budget -= len(self._is_floor) // 8
            for box, stops in self._trips(stage, [path[-1][1]]) if path else first.items():
                if self._takes_back(box, stops, dict(self._owners)):
                    return path
                self._budget -= len(stops)
                for cell, side, regions, _, _ in stops[1:]:
                    after = stage - {box} | {cell}
                    if (key := (after, side if regions > 1 else 0)) not in seen:
                        seen.add(key)
                        queue.append([*path, (after, cell + self._floor.steps[side])])
        return []


def missing_from(plan: Plan, boxes: tuple[int, ...]) -> list[int]:
    """How many cells of each stage are empty."""
    stages, missing = len(plan.ranks), list(plan.sizes)
    for box in boxes:
        for stage in range(stages * plan.is_planned[box]):
            missing[stage] -= plan.stages[box * stages + stage]
    return missing


def progress(plan: Plan, missing: list[int], box: int, to: int) -> tuple[int, int]:
    """The last complete stage, and the boxes in place, after a move. -1 is a wall, so no cell."""
    stages = len(missing)
    stage, lacking = stages - 1, 0
    while (
        left := missing[stage]
        + plan.stages[box * stages + stage]
        - plan.stages[to * stages + stage]
    ):
        stage, lacking = stage - 1, left
    return stage, plan.ranks[min(stage + 1, stages - 1)] - lacking
