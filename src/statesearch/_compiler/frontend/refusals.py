"""Finding what stops a program from compiling, once its types are final."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence

from statesearch._compiler.ir import Apply, Fault, Function, Place, Reason, describe
from statesearch._compiler.primitives import output

_WITHOUT = "Write a helper of your own, or make a table in __init__."
Points = list[tuple[Place | None, Reason]]
Blockers = dict[tuple[Place | None, object], Reason]
"""By the user's line, and by what tells apart those on one line."""


@functools.cache
def is_standard(filename: str) -> bool:
    """Whether a file belongs to Python's own library, whose lines a user cannot change."""
    is_inside = filename.startswith((os.path.dirname(functools.__file__), "<frozen "))
    return is_inside and "-packages" not in filename


def _refusing(function: Function) -> Points:
    ends = (block.terminator for block in function.blocks())
    return [(end.place, end.reason) for end in ends if end.kind == "refuse" and end.reason]


def _writing(function: Function) -> Points:
    return [
        (each.place, each.constants["reason"])
        for block in function.blocks()
        for each in block.operations
        if isinstance(each, Apply) and each.instruction is output.writes_output
    ]


def _blockers(entries: Sequence[Function], find: Callable[[Function], Points]) -> Blockers:
    """The points that the entries reach, each at the nearest of the user's lines."""
    found: Blockers = {}
    seen: set[tuple[Function, Place | None, bool]] = set()
    callees = functools.cache(lambda function: dict.fromkeys(function.callees()))
    points = functools.cache(find)

    def users(place: Place | None) -> Place | None:
        return None if place is None or is_standard(place.filename) else place

    def visit(
        function: Function, blamed: Place | None, is_speculative: bool, standard: str = ""
    ) -> None:
        """``standard`` names the function of Python's library that the blamed line calls."""
        is_speculative &= function.is_library
        if (function, blamed, is_speculative) in seen:
            return
        seen.add((function, blamed, is_speculative))
        for callee, place, is_guess in callees(function):
            called = "" if users(place) else standard or (function.name if place else "")
            visit(callee, users(place) or blamed, is_speculative or is_guess, called)
        for at, why in () if is_speculative and find is _refusing else points(function):
            own, reason = users(at), why
            place = own or blamed or at or _source_of_value(function, why)
            if (called := standard or (function.name if at else "")) and not own:
                reason = Reason(f"a call of {called}(), from Python's own library", _WITHOUT)
            # However much is wrong inside a library's function, the user has one call to change.
            found.setdefault((place, why if own or not blamed else None), reason)

    for entry in entries:
        visit(entry, None, False)
    return found


def refusals(entries: Sequence[Function], recover: Callable[[], None]) -> list[Fault]:
    """All the refusals, in the order of the source.

    If there are any, ``recover`` is called, and the :func:`outputs` are among them.
    """
    if found := _blockers(entries, _refusing):
        found |= _blockers(entries, _writing)
        recover()
        found = _blockers(entries, _refusing) | _blockers(entries, _writing) | found
    return _in_order(found)


def outputs(entries: Sequence[Function]) -> list[Fault]:
    """All that prints, logs or warns."""
    return _in_order(_blockers(entries, _writing))


def _in_order(found: Blockers) -> list[Fault]:
    pairs = [(place, reason) for (place, _), reason in found.items()]
    pairs.sort(key=lambda pair: (pair[0] is None, pair[0] or ()))
    return [Fault(reason, str(place or "")) for place, reason in pairs]


def _source_of_value(function: Function, reason: Reason) -> Place | None:
    """For our own function that refuses a value: the user's line that most likely gave it."""
    givers = [
        end
        for callee, _, _ in function.callees()
        for end in (block.terminator for block in callee.blocks())
        if end.kind in ("return", "yield") and end.operands and end.place
    ]
    named = (
        end
        for end in givers
        if any(describe(t) in reason.what for t in end.operands[0].type.walk())
    )
    giver = next(named, None) or next(iter(givers), None)
    return giver.place if giver else None
