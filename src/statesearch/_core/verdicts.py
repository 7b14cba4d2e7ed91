"""What ``verify`` gives back, and how a counterexample is written out."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import Any, Generic, Literal, final

import attrs

from statesearch._core.errors import counted, one_line
from statesearch._core.problem import has_hook
from statesearch._core.results import Action_co, State_co, Stats, picture_of

Kind = Literal["invariant", "deadlock", "eventually"]

_WIDEST_COLUMN = 56


@final
@attrs.frozen
class Verified:
    """A proof by exhaustion that every property holds. It is true."""

    stats: Stats
    """The work that it took."""

    def __bool__(self) -> Literal[True]:
        return True


@final
@attrs.frozen
class Counterexample(Generic[State_co, Action_co]):
    """A run that breaks a property. It is false.

    ``print`` shows what each step changed, and where the run loops.
    """

    name: str
    """The name of the property, or ``"deadlock"``."""
    states: tuple[State_co, ...]
    """The states passed through, from a start."""
    actions: tuple[Action_co, ...]
    """The moves between them."""
    loop_start: int | None
    """If the run goes round for ever, its last state is ``states[loop_start]`` again."""
    stats: Stats
    """The work that it took."""
    _kind: Kind = attrs.field(default="invariant", repr=False)

    def __bool__(self) -> Literal[False]:
        return False

    def __str__(self) -> str:
        headings = self._headings()
        width = max((len(x) for x in headings if len(x) <= _WIDEST_COLUMN), default=0)
        changes = map(_changes, self.states, self.states[1:])
        rows = zip(headings, [repr(self.states[0]), *changes], strict=True)
        lines = [one_line(f"{heading:{width}}  {change}") for heading, change in rows]
        if self.loop_start is not None:
            lines.insert(self.loop_start + 1, "Loop:")
        return "\n".join([self._title(), *lines, self._ending()])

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
            for heading, state in zip(self._headings(), self.states, strict=True)
        ]
        if self.loop_start is not None:
            frames.insert(self.loop_start + 1, "Loop:")
        return "\n\n".join([self._title(), *frames, self._ending()])

    def _title(self) -> str:
        steps = counted(len(self.actions), "step", "steps")
        if self._kind == "deadlock":
            return f"Deadlock after {steps}."
        if self._kind == "invariant":
            return f"The invariant {self.name!r} fails after {steps}."
        return f"{self.name!r} never holds on this run."

    def _headings(self) -> list[str]:
        return ["Start", *(one_line(f"Step {n}: {x}") for n, x in enumerate(self.actions, 1))]

    def _ending(self) -> str:
        if self.loop_start is None:
            what = "Fails in" if self._kind == "invariant" else "No move from"
            return one_line(f"{what} {self.states[-1]!r}")
        first, last = self.loop_start + 1, len(self.actions)
        steps = f"Step {last} repeats" if first == last else f"Steps {first} to {last} repeat"
        return f"{steps} for ever."


def _changes(before: object, after: object) -> str:
    return ", ".join(_differences("", before, after)) or "no change"


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    """Each part that differs, named by the way to it from the state."""
    if old is new or repr(old) == repr(new):
        return
    label = f"{path.removeprefix('.')}: " if path else ""
    olds, news = _parts(old), _parts(new)
    if isinstance(old, set | frozenset) and isinstance(new, set | frozenset):
        added, removed = sorted(map(repr, new - old)), sorted(map(repr, old - new))
        if added or removed:
            yield label + " ".join([*(f"+{x}" for x in added), *(f"-{x}" for x in removed)])
    elif type(old) is type(new) and olds and olds.keys() == news.keys():
        for step in olds:
            yield from _differences(path + step, olds[step], news[step])
    else:
        yield f"{label}{old!r} -> {new!r}"


def _parts(value: Any) -> dict[str, Any]:
    """The parts of a record, a sequence or a dict, each under the text that selects it."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return {f".{name}": part for name, part in zip(value._fields, value, strict=True)}
    if isinstance(value, tuple | list | dict):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {f"[{key!r}]": part for key, part in items}
    fields: Any = ()
    if dataclasses.is_dataclass(type(value)):
        fields = dataclasses.fields(value)
    elif attrs.has(type(value)):
        fields = attrs.fields(type(value))
    return {f".{field.name}": getattr(value, field.name, None) for field in fields}
