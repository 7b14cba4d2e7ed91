"""What searches give back. No result holds any of the search's memory."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, Literal, NoReturn, Protocol, Self, final

import attrs
from typing_extensions import TypeVar

from statesearch._core.errors import (
    NoSolutionError,
    ProblemError,
    brief,
    counted,
    counted_states,
    missing_extra,
)
from statesearch._core.problem import Problem, has_hook

if TYPE_CHECKING:
    from matplotlib.axes import Axes

State_co = TypeVar("State_co", covariant=True, default=Any)
Action_co = TypeVar("Action_co", covariant=True, default=Any)


def get_fields(result: Any) -> dict[str, Any]:
    """A ``__getstate__`` for a class that may gain fields."""
    return attrs.asdict(result, recurse=False)


def set_fields(result: Any, state: dict[str, Any]) -> None:
    """Its ``__setstate__``. A pickle from an earlier release lacks the later fields."""
    for field in attrs.fields(type(result)):
        default = field.default.factory() if hasattr(field.default, "factory") else field.default
        object.__setattr__(result, field.name, state.get(field.name, default))


@attrs.frozen
class Stats:
    """How much work a search has done. Counts may differ between engines."""

    states: int
    """Distinct states found."""
    expanded: int
    """States whose successors were asked for."""
    depth: int
    """The depth of the solution, or else of the last whole layer.

    A search that goes by cost gives the whole part of the cost that it has reached.
    """
    seconds: float
    """Time spent, not counting compilation."""
    engine: str
    """The engine that ran last: ``"python"``, ``"compiled"`` or ``"disk"``."""
    setup_seconds: float = 0.0
    """Time spent compiling. With :attr:`seconds` it makes the call's whole time."""
    best_cost: float | None = None
    """With ``strategy="anytime"`` or ``maximize``, the cost of the best solution so far, if any."""
    blocker: str | None = None
    """If the search tried to move to machine code and did not: why, where, and what to write."""

    __getstate__, __setstate__ = get_fields, set_fields


@final
@attrs.frozen
class Solution(Generic[State_co, Action_co]):
    """A way from a start to a goal. It is true, even with no moves."""

    actions: tuple[Action_co, ...]
    """The moves, in order."""
    states: tuple[State_co, ...]
    """The states passed through, the start and the goal included."""
    depth: int
    """The number of moves."""
    cost: float
    """The sum of ``step_cost`` over the moves. Without that hook, their number."""
    stats: Stats
    """The work that it took."""
    is_best: bool = True
    """Whether it is proved that no solution is shorter or cheaper, or with ``maximize`` greater."""

    __getstate__, __setstate__ = get_fields, set_fields

    def __bool__(self) -> Literal[True]:
        return True

    def unwrap(self) -> Self:
        """This solution. On the other two results, ``unwrap`` raises."""
        return self

    def render(self, problem: Problem[Any, Any]) -> str:
        """The start and each step after it as text, drawn by the problem's ``render``.

        :raises ProblemError: if ``problem`` has no :meth:`Problem.render`, or that gives no text.

        >>> from statesearch import solve
        >>> from statesearch.puzzles import PushBox
        >>> puzzle = PushBox.parse("S.BT")
        >>> print(solve(puzzle).unwrap().render(puzzle))
        Start
        S.BT
        <BLANKLINE>
        Step 1: R
        ..SB
        """
        if not has_hook(problem, "render"):
            raise ProblemError(
                f"{brief(problem)} cannot draw its states. Pass an instance of a Problem subclass "
                "that defines render(state), or give from_functions() a render function."
            )
        steps = (f"Step {number}: {action}" for number, action in enumerate(self.actions, 1))
        return "\n\n".join(
            f"{heading}\n{picture_of(problem, state)}".rstrip("\n")
            for heading, state in zip(["Start", *steps], self.states, strict=True)
        )


def picture_of(problem: Any, state: object) -> str:
    """What the problem's ``render`` gives, checked."""
    if not isinstance(picture := problem.render(state), str):
        raise ProblemError(
            f"render() gave {brief(picture)} for the state {brief(state)}. "
            "Return the picture as a str."
        )
    return picture


@final
@attrs.frozen
class Unsolvable:
    """A proof by exhaustion that nothing reachable is a goal. It is false."""

    stats: Stats
    """The work that it took."""

    def __bool__(self) -> Literal[False]:
        return False

    def unwrap(self) -> NoReturn:
        """Raise :class:`NoSolutionError`."""
        if self.stats.states == 1:
            raise NoSolutionError("There is no solution: the only reachable state is not a goal.")
        raise NoSolutionError(
            f"There is no solution: none of the {self.stats.states:,} reachable states is a goal."
        )


@final
@attrs.frozen
class Stopped:
    """A limit ended the search, so there may still be a solution. It is false."""

    reason: str
    """The name of the limit's argument, such as ``"timeout"``, or ``"walks"``."""
    lower_bound: float
    """No solution costs less than this. With ``maximize`` it is ``-math.inf``."""
    stats: Stats
    """The work done before the stop."""
    best: Solution[Any, Any] | None = None
    """With ``strategy="anytime"`` or ``maximize``, the best solution found, if any."""
    upper_bound: float = math.inf
    """With ``maximize``, no solution gains more than this."""

    __getstate__ = get_fields

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("best") and "upper_bound" not in state:  # Its release had no `is_best`.
            state = state | {"best": attrs.evolve(state["best"], is_best=False)}
        set_fields(self, state)

    def __bool__(self) -> Literal[False]:
        return False

    def unwrap(self) -> NoReturn:
        """Raise :class:`NoSolutionError`."""
        bound, beyond = f"{self.lower_bound} or more", f"costs less than {self.lower_bound}"
        if self.lower_bound == -math.inf:
            bound, beyond = f"{self.upper_bound} or less", f"gains more than {self.upper_bound}"
        outlook = f"There may still be a solution, of cost {bound}."
        if self.lower_bound <= 0 and self.upper_bound == math.inf:
            outlook = "It has proved nothing."
        if self.best is not None:
            outlook = (
                f"The result's best is a solution of cost {self.best.cost}, which is not proved "
                f"best: none {beyond}."
            )
        raise NoSolutionError(
            f"The search was stopped by {self.reason} after {counted_states(self.stats.states)}. "
            + outlook
        )


class SizedStates(Protocol[State_co]):
    """The states of a layer, which an engine may keep packed until they are asked for."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[State_co]: ...


@attrs.frozen(eq=False, repr=False)
class Layer(Generic[State_co]):
    """The states at one depth. It has a ``len()``, and iterates in no promised order."""

    depth: int
    """The fewest moves from a start to each of these states."""
    _states: SizedStates[State_co]

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[State_co]:
        return iter(self._states)

    def __repr__(self) -> str:
        return f"<Layer at depth {self.depth}: {counted_states(len(self))}>"


@attrs.frozen
class Census(Generic[State_co]):
    """How many states lie at each depth."""

    sizes: tuple[int, ...]
    """The number of states at depth 0, 1, 2 and so on. Only whole layers are counted."""
    total: int
    """The sum of :attr:`sizes`."""
    farthest: tuple[State_co, ...] = attrs.field(repr=False)
    """Up to 1,000 states of the last whole layer."""
    complete: bool
    """Whether every reachable state was counted."""
    reason: str | None
    """The name of the limit that ended the count, or ``None`` if it is complete."""
    stats: Stats
    """The work that it took."""

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the layer sizes as bars, on ``ax`` or in a new figure, and return the axes.

        It needs the extra ``plot``.
        """
        try:
            from statesearch._core.plot import plot_sizes
        except ImportError as error:
            raise missing_extra("plot", "Census.plot()") from error
        return plot_sizes(self.sizes, self.reason, ax)


def depth_or_minus_one(result: Solution[Any, Any] | Unsolvable | Stopped) -> int:
    """The depth of a solution, or -1 where there is none within ``max_depth``."""
    if isinstance(result, Solution):
        return result.depth
    if isinstance(result, Stopped) and result.reason != "max_depth":
        raise MemoryError(
            f"memory ran out after {counted_states(result.stats.states)}, so the answer is "
            f"unknown; no solution has fewer than {counted(result.lower_bound, 'move', 'moves')}"
        )
    return -1
