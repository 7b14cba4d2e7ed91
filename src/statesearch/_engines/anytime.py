"""``strategy="anytime"``: a search for good solutions, and A* for the lower bound and the proof.

The two take turns, each of which ends at an amount of *work*: one for each state expanded, and one
for each of its open moves. The answer is the first search's best solution, if A*'s bound has
reached its cost at the end of a turn, and otherwise what A* ends with. They learn nothing from each
other, so they can run side by side, and the answer depends on neither the engine nor the threads.

The first search is beam search. If the problem has a guide, a search of that comes before it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import attrs

from statesearch._core import Guide, LimitReached, ProblemError, Watch, brief
from statesearch._engines.reversal import NOTHING_YET
from statesearch._engines.search import replay

_FIRST_TURN = 64
WORK_TO_TRY = 20
"""Of trying a guide's move. Queueing one counts 1."""


class Improvement(NamedTuple):
    """A solution that is cheaper than those found before it."""

    work: int
    """How much had been done when it was found."""
    cost: float
    path: list[Any]


def unfolded(guide: Guide, path: list[Any] | None, work: int, watch: Watch) -> list[Improvement]:
    """The solution that a path of the guide's stands for, if there is one within reach."""
    if path is None:
        return []

    def check() -> None:  # It may be on another thread than the caller's, so it reports nothing.
        if watch.is_late():
            raise LimitReached("timeout")
        watch.reserve(0)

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
    if solution.cost > watch.limits.reach:
        return []
    watch.offer(solution.cost, list(solution.states))
    return [Improvement(work, solution.cost, list(solution.states))]


class PrimalSearch(Protocol):
    """A search for solutions that proves nothing, and so may leave out any state."""

    @property
    def improvements(self) -> list[Improvement]:
        """Those so far. It has offered each to the watch."""

    def advance(self, pause: int) -> None:
        """Go on until the work reaches ``pause``."""


class DualSearch(Protocol):
    """A search that raises the lower bound: A*, which can be carried on."""

    @property
    def lower_bound(self) -> float: ...

    def path(self) -> list[Any] | None:
        """The states along the solution that ended the search, if one did."""


def take_turns(
    primal: PrimalSearch, dual: DualSearch, turn: Callable[[int], bool]
) -> list[Any] | None:
    """The states along a best solution, or ``None`` if there is none.

    ``turn(pause)`` advances both searches, and gives whether the dual one is over. The primal one
    may run ahead, for what it finds there does not count yet.
    """
    pause = 0
    while True:
        pause += max(_FIRST_TURN, pause // 8)
        is_over = turn(pause)
        found = [each for each in primal.improvements if each.work < pause]
        if found and found[-1].cost <= dual.lower_bound:
            return found[-1].path
        if is_over:
            return dual.path() or (found[-1].path if found else None)


@attrs.frozen
class BeamSize:
    """The most states in a layer of one beam search, and the most layers."""

    width: int = 1
    depth: int = 256
    """Without it, a narrow beam that lost its way in an endless space would never end."""

    def doubled(self, *, was_too_deep: bool) -> BeamSize:
        """The size of the next search."""
        return BeamSize(2 * self.width, self.depth * (2 if was_too_deep else 1))
