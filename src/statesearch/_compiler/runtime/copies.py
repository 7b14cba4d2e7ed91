"""The loops of ``copy.deepcopy``."""

from __future__ import annotations

from typing import Any

from statesearch._compiler.memory import fail, only_compiled
from statesearch._compiler.runtime.intrinsics import effect, fresh


def copied(value: Any) -> Any:
    """A deep copy of a value that has no part in two places."""
    only_compiled()


def note_parts(value: Any, seen: set[int]) -> None:
    """Call :func:`note` for each part of a value that can be changed."""
    only_compiled()


@fresh
def copied_items(items: Any) -> list[Any]:
    return [copied(item) for item in items]


@fresh
def copied_values(table: Any) -> dict[Any, Any]:
    return {key: copied(value) for key, value in table.items()}


@effect("read")
def check_unshared(value: Any) -> None:
    note_parts(value, set())


def note_items(items: Any, seen: set[int]) -> None:
    for item in items:
        note_parts(item, seen)


def note(identity: int, seen: set[int]) -> None:
    count = len(seen)
    seen.add(identity)
    if len(seen) == count:
        fail("deepcopy() of a value that holds the same list or object twice")
