"""Finding what stops a program from compiling, once its types are final."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from statesearch._compiler.ir import Fault, Function, Place, Reason, describe


def refusals(entries: Sequence[Function]) -> Iterator[Fault]:
    """Each refusal that the entries reach, at the nearest of the user's lines."""
    seen: set[tuple[Function, bool]] = set()

    def visit(function: Function, blamed: Place | None, is_speculative: bool) -> Iterator[Fault]:
        is_speculative &= function.is_library
        if (function, is_speculative) in seen:
            return
        seen.add((function, is_speculative))
        for callee, place, is_guess in function.callees():
            yield from visit(callee, place or blamed, is_speculative or is_guess)
        for block in function.blocks():
            end = block.terminator
            if end.kind == "refuse" and end.reason is not None and not is_speculative:
                place = end.place or blamed or _source_of_value(function, end.reason)
                yield Fault(end.reason, str(place or ""))

    for entry in entries:
        yield from visit(entry, None, False)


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
