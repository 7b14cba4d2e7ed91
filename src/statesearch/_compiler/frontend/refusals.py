"""Finding what stops a program from compiling, once its types are final."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from statesearch._compiler.frontend import hazards
from statesearch._compiler.ir import (
    IF_IT_VARIES,
    Apply,
    Fault,
    Function,
    Place,
    Reason,
    describe,
)
from statesearch._compiler.primitives import output
from statesearch._inspect import is_installed_file, is_standard_file

_WITHOUT = f"Write a helper of your own, or make a table in __init__. {IF_IT_VARIES}"
Points = list[tuple[Place | None, Reason]]
Blockers = dict[tuple[Place | None, object], Reason]
"""By the user's line, and by what tells apart those on one line."""


def _is_installed(place: Place) -> bool:
    return is_installed_file(place.filename)


def refusing(function: Function) -> Points:
    """The places where it is itself refused."""
    ends = (block.terminator for block in function.blocks())
    return [(end.place, end.reason) for end in ends if end.kind == "refuse" and end.reason]


def instructions_of(function: Function) -> list[Apply]:
    """Its operations, but for calls."""
    return [x for block in function.blocks() for x in block.operations if isinstance(x, Apply)]


def _writing(function: Function) -> Points:
    found = (x for x in instructions_of(function) if x.instruction is output.writes_output)
    return [(each.place, each.constants["reason"]) for each in found]


def by_users_line(entries: Sequence[Function], find: Callable[[Function], Points]) -> Blockers:
    """The points that the entries reach, each at the nearest of the user's lines."""
    found: Blockers = {}
    seen: set[tuple[Function, Place | None, bool]] = set()
    callees = functools.cache(lambda function: dict.fromkeys(function.callees()))
    points = functools.cache(find)

    def users(place: Place | None, outer: Place | None) -> Place | None:
        """An installed file is the user's only if no other line leads to it."""
        if place is None or is_standard_file(place.filename):
            return None
        return None if outer and _is_installed(place) and not _is_installed(outer) else place

    def visit(
        function: Function, blamed: Place | None, is_speculative: bool, standard: str = ""
    ) -> None:
        """``standard`` names the function of Python's library that the blamed line calls."""
        is_speculative &= function.is_library
        if (function, blamed, is_speculative) in seen:
            return
        seen.add((function, blamed, is_speculative))
        for callee, place, is_guess in callees(function):
            called = "" if users(place, blamed) else standard or (function.name if place else "")
            visit(callee, users(place, blamed) or blamed, is_speculative or is_guess, called)
        for at, why in () if is_speculative and find is refusing else points(function):
            own, reason = users(at, blamed), why
            place = own or blamed or at or _source_of_value(function, why)
            if (called := standard or (function.name if at else "")) and not own:
                home = (
                    "an installed package" if at and _is_installed(at) else "Python's own library"
                )
                reason = Reason(f"a call of {called}(), from {home}", _WITHOUT)
            # However much is wrong inside a library's function, the user has one call to change.
            found.setdefault((place, why if own or not blamed else None), reason)

    for entry in entries:
        visit(entry, None, False)
    return found


def refusals(entries: Sequence[Function]) -> list[Fault]:
    """All the refusals, in the order of the source."""
    return _in_order(by_users_line(entries, refusing))


def outputs(entries: Sequence[Function]) -> list[Fault]:
    """All that prints, logs or warns."""
    return _in_order(by_users_line(entries, _writing))


def blockers(entries: Sequence[Function], recover: Callable[[], None]) -> list[Fault]:
    """The refusals and the outputs, with those that show once ``recover`` has been called."""
    found = by_users_line(entries, refusing) | by_users_line(entries, _writing)
    recover()
    behind = by_users_line(entries, refusing) | by_users_line(entries, _writing)
    return _in_order(of_their_own(behind) | found)


def of_their_own(found: Blockers) -> Blockers:
    """Leave out those that only come of another, by a built-in that is given what that gave."""
    return {key: why for key, why in found.items() if hazards.UNKNOWN.name not in why.what}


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
