"""*Deferring* refusals: whether a search could get round them, and what Python would do at one."""

from __future__ import annotations

from collections.abc import Sequence

from statesearch._compiler.frontend import hazards
from statesearch._compiler.frontend.refusals import (
    Points,
    by_users_line,
    instructions_of,
    of_their_own,
    outputs,
    refusing,
)
from statesearch._compiler.ir import LEFT, NEVER, OUTRIGHT, Function, List, reachable
from statesearch._inspect import is_standard_file


def are_unavoidable(entries: Sequence[Function]) -> bool:
    """Whether no search could get round the refusals, as when a method has no other result."""
    ours = list(entries)
    for function in ours:
        ours += {x for x, _, _ in function.callees() if x.is_library} - {*ours}
    methods = {x for function in ours for x, _, _ in function.callees() if not x.is_library}
    barren = [
        x for x in methods if (x.result.inner[0] if type(x.result) is List else x.result) is NEVER
    ]
    is_outright = any(x.kind == OUTRIGHT for x in by_users_line(entries, refusing).values())
    return is_outright or any(map(refusing, ours)) or bool(by_users_line(barren, refusing))


def are_harmless(entries: Sequence[Function]) -> bool:
    """Whether Python only computes past the refusals. It is for after ``recover``."""
    steps = [x for function in reachable(entries) for x in instructions_of(function)]
    steps = [each for each in steps if each.instruction is hazards.python_step]
    judged = {None, *(step.place for step in steps)}
    found = {hazard for step in steps for hazard in step.constants["hazards"]}
    doubted = {place for place, _ in of_their_own(by_users_line(entries, _doubtful))}
    return hazards.are_harmless(found) and doubted <= judged and not outputs(entries)


def defer(entries: Sequence[Function]) -> None:
    """Mark the faults that come of refusals, with all those in Python's own library."""
    for function in reachable(entries):
        for end in (block.terminator for block in function.blocks()):
            is_standard = end.place is not None and is_standard_file(end.place.filename)
            if end.reason and not end.reason.kind and (is_standard or end.kind == "refuse"):
                end.reason = end.reason._replace(kind=LEFT)


def _doubtful(function: Function) -> Points:
    """The faults at which it is not known what Python does."""
    points = [(x.place, x.constants.get("reason")) for x in instructions_of(function)]
    points += [(block.terminator.place, block.terminator.reason) for block in function.blocks()]
    return [(place, reason) for place, reason in points if reason and not reason.kind]
