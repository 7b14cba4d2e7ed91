"""``strategy="anytime"``: a search for good solutions, and A* for the lower bound and the proof.

The two take turns, each of which ends at an amount of *work*: one for each state expanded, and one
for each of its open moves. The answer is the first search's best solution, if A*'s bound has
reached its cost at the end of a turn, and otherwise what A* ends with. They learn nothing from each
other, so they can run side by side, and the answer depends on neither the engine nor the threads.

The first search is beam search. If the problem has guides, a search of each comes before it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple, Protocol, TypeVar

import attrs

from statesearch._core import Guide, ProblemError, Watch, brief
from statesearch._engines.reversal import NOTHING_YET
from statesearch._engines.search import replay
from statesearch._engines.ties import add, is_above, is_out_of_reach

_FIRST_TURN = 64
_GUIDES_LEAD = 4
"""Until the beams start, each guide's search does this many times A*'s work."""


class Improvement(NamedTuple):
    """A solution that is cheaper than those found before it."""

    work: int
    """How much had been done when it was found."""
    cost: float
    path: list[Any]


def may_improve(f_value: float, best_cost: float, reach: float) -> bool:
    """Whether a node could lead to a solution that is within reach, and cheaper than the best."""
    return is_above(best_cost, f_value) and not is_out_of_reach(f_value, reach, 0)


def unfolded(
    guide: Guide, path: list[Any], work: int, watch: Watch, check: Callable[[], None]
) -> list[Improvement]:
    """The solution that a path of the guide's stands for, unless it is out of reach.

    ``check`` is called at each step, and may raise.
    """
    rules, states = guide.guided, []
    for state in guide.unfold(path):
        check()
        states.append(state)
    assert rules.is_goal is not None
    fault = "unfold() must give the states of a solution, from the start to a goal"
    if not states or rules.key(states[0]) != rules.key(rules.starts[0]):
        raise ProblemError(f"A guide's {fault}, but it began with {brief(states[:1])}.")
    try:
        solution = replay(rules, states, watch.stats(NOTHING_YET), check)
    except ProblemError as error:
        raise ProblemError(f"A guide's {fault}, each one move from the last.") from error
    if not rules.is_goal(solution.states[-1]):
        raise ProblemError(f"A guide's {fault}, but it ended with {brief(states[-1])}.")
    path, cost = list(solution.states), solution.cost
    if isinstance(cost, float):  # The proof compares it with a sum that has not drifted.
        cost = float(reduce(add, map(rules.cost, path, solution.actions, path[1:])))
    if is_out_of_reach(cost, watch.limits.reach, 0):
        return []
    watch.offer(cost, path)
    return [Improvement(work, cost, path)]


class PrimalSearch(Protocol):
    """A search for solutions that proves nothing, and so may leave out any state."""

    @property
    def improvements(self) -> list[Improvement]:
        """Those so far. It has offered each to the watch."""


class GuidedSearch(PrimalSearch, Protocol):
    """One that is over at its first solution."""

    @property
    def work(self) -> int: ...

    @property
    def is_over(self) -> bool: ...

    def close(self) -> None:
        """Free its memory. Its counts stay."""


Guided = TypeVar("Guided", bound=GuidedSearch)
Beams = TypeVar("Beams", bound=PrimalSearch)


class DualSearch(Protocol):
    """A search that raises the lower bound: A*, which can be carried on."""

    @property
    def lower_bound(self) -> float: ...

    def path(self) -> list[Any] | None:
        """The states along the solution that ended the search, if one did."""


def take_turns(
    guided: Sequence[Guided],
    start_beams: Callable[[int, list[Improvement]], Beams],
    dual: DualSearch,
    turn: Callable[[Sequence[Guided | Beams], int, int], bool],
) -> list[Any] | None:
    """The states along a best solution, or ``None`` if there is none.

    ``start_beams`` is given the work so far, and the best that the guides led to.
    ``turn(primals, pause, dual_pause)`` advances the searches, and gives whether the dual one is
    over. A primal one may run ahead, for what it finds there does not count yet.
    """
    pause = dual_pause = 0
    beams = None if guided else start_beams(0, [])
    while True:
        step = max(_FIRST_TURN, pause // 8)
        pause, dual_pause = pause + step, dual_pause + step // (1 if beams else _GUIDES_LEAD)
        primals: Sequence[Guided | Beams] = [beams] if beams else guided
        is_over = turn(primals, pause, dual_pause)
        found = [x for each in primals for x in each.improvements if x.work < pause]
        best = min(found, key=lambda each: each.cost, default=None)
        if best and not is_above(best.cost, dual.lower_bound):
            return best.path
        if is_over:
            return dual.path() or (best.path if best else None)
        if not beams and (best or all(each.is_over and each.work < pause for each in guided)):
            for each in guided:
                each.close()
            beams = start_beams(pause, [best] if best else [])


@attrs.frozen
class BeamSize:
    """The most states in a layer of one beam search, and the most layers."""

    width: int = 1
    depth: int = 256
    """Without it, a narrow beam that lost its way in an endless space would never end."""

    def doubled(self, *, was_too_deep: bool) -> BeamSize:
        """The size of the next search."""
        return BeamSize(2 * self.width, self.depth * (2 if was_too_deep else 1))
