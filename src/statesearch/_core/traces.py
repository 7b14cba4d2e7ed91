"""Writing a run out for people to read: its start, and what each step changed."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from statesearch._core.errors import one_line

_WIDEST_HEADING, _WIDEST_STATE = 56, 72


def headings(actions: Sequence[object]) -> list[str]:
    """That of the start, and those of the steps."""
    steps = (f"Step {n}: {spelt(action)}" for n, action in enumerate(actions, 1))
    return ["Start", *map(one_line, steps)]


def rows_of(states: Sequence[object], actions: Sequence[object]) -> list[str]:
    """The text for the start, which may have several lines, and a line for each step."""
    start, *steps = found = headings(actions)
    width = max(len(heading) for heading in found if len(heading) <= _WIDEST_HEADING)
    changes = zip(steps, map(_changes, states, states[1:]), strict=True)
    rows = [one_line(f"{heading:{width}}  {change}") for heading, change in changes]
    return [laid_out(f"{start:{width}}  ", states[0]), *rows]


def laid_out(heading: str, state: object) -> str:
    """A state after a heading. A large one has a line for each field."""
    return heading + f"\n{' ' * len(heading)}".join(map(one_line, _fields("", state)))


def spelt(value: object) -> str:
    """As ``str``, but with each enum member as its name."""
    return (isinstance(value, enum.Enum) and value.name) or _with_names(str(value), value)


def shown(value: object) -> str:
    """The same for ``repr``."""
    return _with_names(repr(value), value)


def _with_names(text: str, value: Any) -> str:
    waiting, seen = [value] * ("<" in text), dict[int, object]()
    while waiting:
        if id(part := waiting.pop()) in seen:
            continue
        seen[id(part)] = part
        if isinstance(part, enum.Enum) and part.name and repr(part).startswith("<"):
            text = text.replace(repr(part), part.name)
        waiting += _parts(part).values()
        waiting += part if isinstance(part, set | frozenset | dict) else ()
    return text


def _fields(path: str, value: Any) -> Iterator[str]:
    text, parts = shown(value), _parts(value)
    is_record = any(step.startswith(".") for step in parts)
    if len(text) > _WIDEST_STATE and (is_record or any(map(_is_compound, parts.values()))):
        for step, part in parts.items():
            yield from _fields(path + step, part)
    else:
        yield _label(path) + text


def _is_compound(value: object) -> bool:
    return isinstance(value, set | frozenset) or bool(_parts(value))


def _label(path: str) -> str:
    return f"{path.removeprefix('.')}: " if path else ""


def _changes(before: object, after: object) -> str:
    return ", ".join(_differences("", before, after)) or "no change"


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    """Each part that differs, named by the way to it from the state."""
    if old is new or repr(old) == repr(new):
        return
    olds, news = _parts(old), _parts(new)
    if isinstance(old, set | frozenset) and isinstance(new, set | frozenset):
        added, removed = sorted(map(shown, new - old)), sorted(map(shown, old - new))
        if added or removed:
            yield _label(path) + " ".join([*(f"+{x}" for x in added), *(f"-{x}" for x in removed)])
    elif type(old) is type(new) and olds and olds.keys() == news.keys():
        for step in olds:
            yield from _differences(path + step, olds[step], news[step])
    else:
        yield f"{_label(path)}{shown(old)} -> {shown(new)}"


def _parts(value: Any) -> dict[str, Any]:
    """The parts of a record, a sequence or a dict, each under the text that selects it."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return {f".{name}": part for name, part in zip(value._fields, value, strict=True)}
    if isinstance(value, tuple | list):
        return {f"[{place}]": part for place, part in enumerate(value)}
    if isinstance(value, dict):
        return {f"[{shown(key)}]": part for key, part in value.items()}
    fields: Any = ()
    if dataclasses.is_dataclass(type(value)):
        fields = dataclasses.fields(value)
    elif attrs.has(type(value)):
        fields = attrs.fields(type(value))
    return {f".{field.name}": getattr(value, field.name, None) for field in fields}
