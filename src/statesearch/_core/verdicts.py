"""What ``verify`` and ``simulate`` give back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any, Generic, Literal, final

import attrs

from statesearch._core.errors import counted
from statesearch._core.problem import has_hook
from statesearch._core.results import (
    Action_co,
    State_co,
    Stats,
    get_fields,
    picture_of,
    set_fields,
)
from statesearch._core.traces import headings, laid_out, rows_of

Kind = Literal["invariant", "deadlock", "step", "reachable", "eventually", "leads_to"]


@final
@attrs.frozen
class Verified:
    """A proof by exhaustion that every property holds. It is true."""

    stats: Stats
    """The work that it took."""
    coverage: Mapping[Any, int] = attrs.field(factory=Counter, hash=False)
    """With ``coverage``, each label's number of moves. Looking up one that never came gives 0."""

    __getstate__, __setstate__ = get_fields, set_fields

    def __bool__(self) -> Literal[True]:
        return True


@final
@attrs.frozen
class Counterexample(Generic[State_co, Action_co]):
    """A run that breaks a property. It is false.

    ``print`` shows what each step changed, where the run loops, and why that loop is fair.
    """

    name: str
    """The name of the property, or ``"deadlock"``."""
    states: tuple[State_co, ...]
    """The states passed through, from a start. One of ``reachable`` has none."""
    actions: tuple[Action_co, ...]
    """The moves between them."""
    loop_start: int | None
    """If the run goes round for ever, its last state is ``states[loop_start]`` again."""
    stats: Stats
    """The work that it took."""
    _kind: Kind = attrs.field(default="invariant", repr=False)
    _since: int = attrs.field(default=0, repr=False)
    """For ``leads_to``, the place of the state whose promise is never kept."""
    _fairness: str = attrs.field(default="", repr=False)
    """Why the loop is fair."""

    __getstate__, __setstate__ = get_fields, set_fields

    def __bool__(self) -> Literal[False]:
        return False

    def __str__(self) -> str:
        return self._framed(rows_of(self.states, self.actions) if self.states else [], "\n")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def render(self, problem: object) -> str:
        """The trace with each state drawn by the problem's ``render``, or else as ``str`` gives it.

        :raises ProblemError: if :meth:`Problem.render` gives no text.
        """
        if not has_hook(problem, "render"):
            return str(self)
        frames = [
            f"{heading}\n{picture_of(problem, state)}".rstrip("\n")
            for heading, state in zip(headings(self.actions), self.states, strict=False)
        ]
        return self._framed(frames, "\n\n")

    def _framed(self, rows: list[str], gap: str) -> str:
        if self.loop_start is not None:
            rows.insert(self.loop_start + 1, "Loop:")
        return gap.join([self._title(), *rows, self._ending()] if rows else [self._title()])

    def _title(self) -> str:
        name, steps = repr(self.name), counted(len(self.actions), "step", "steps")
        since = f"after step {self._since}" if self._since else "at the start"
        return {
            "invariant": f"The invariant {name} fails after {steps}.",
            "deadlock": f"Deadlock after {steps}.",
            "step": f"Step {len(self.actions)} breaks {name}.",
            "reachable": f"{name} holds in no reachable state.",
            "eventually": f"{name} never holds on this run.",
            "leads_to": f"{name} fails: what holds {since} never leads to what it should.",
        }[self._kind]

    def _ending(self) -> str:
        if self.loop_start is None:
            heading = {"invariant": "Fails in ", "step": "Ends in "}.get(self._kind)
            return laid_out(heading or "No move from ", self.states[-1])
        first, last = self.loop_start + 1, len(self.actions)
        steps = f"Step {last} repeats" if first == last else f"Steps {first} to {last} repeat"
        return f"{steps} for ever. {self._fairness}".rstrip()
