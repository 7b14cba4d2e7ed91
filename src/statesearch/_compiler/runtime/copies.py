"""The loops of ``copy.deepcopy``."""

from __future__ import annotations

from typing import Any

from statesearch._compiler.operations import fail, only_compiled
from statesearch._compiler.runtime.dicts import copy_item, note_fields
from statesearch._compiler.runtime.intrinsics import digest, effect, fresh

IN_STATE, IN_HELD = 1, 2
"""The bits of a ``place``: within a new state, and within a list or an object that is read-only."""


def copied(value: Any) -> Any:
    """A deep copy of a value that has no part in two places."""
    only_compiled()


def note_parts(value: Any, seen: set[int], place: int) -> None:
    """Call one of the ``note`` functions for each part of a value that can be changed."""
    only_compiled()


def is_in_arena(address: int) -> bool:
    """Whether this call made what is there, or read it from a row."""
    only_compiled()


@fresh
def copied_items(items: Any) -> list[Any]:
    return [copied(item) for item in items]


@fresh
def copied_values(table: Any) -> dict[Any, Any]:
    made: dict[Any, Any] = {}
    note_fields(made, table)
    for key, value in table.items():
        copy_item(made, key, copied(value))
    return made


@effect("read")
def check_unshared(value: Any, place: int) -> None:
    note_parts(value, set(), place)


def note_items(items: Any, seen: set[int], place: int) -> None:
    for item in items:
        note_parts(item, seen, place)


def note(identity: int, seen: set[int]) -> None:
    count = len(seen)
    seen.add(identity)
    if len(seen) == count:
        fail("deepcopy() of a value that holds the same list or object twice")


def note_held(address: int, seen: set[int], place: int) -> None:
    """One that is read-only. The next move could add one from the data to the state again."""
    if place & IN_STATE and not is_in_arena(address):
        fail("deepcopy(), where a state holds a list, a set or a dict of the problem's own")
    note(address, seen)


def note_record(words: Any, seen: set[int], place: int) -> None:
    """It has no address, so it may be any equal one, unless both lie within what is read-only."""
    loose = digest(words, 0) | 3
    if place & IN_HELD and loose not in seen:
        seen.add(loose - 1)
    elif loose in seen or loose - 1 in seen:
        fail("deepcopy() of a value that may hold the same object twice, since two are equal")
    else:
        seen.add(loose)
