"""*Baggage*: a field of a state that decides nothing, such as a parent link or the path so far.

Rows leave it out. Fields are taken for baggage on trial, and one that a refusal names is none.
"""

from __future__ import annotations

from collections.abc import Sequence
from types import NoneType

from statesearch._compiler.ir.errors import Fault, Refusal
from statesearch._compiler.ir.lattice import union
from statesearch._compiler.ir.types import (
    Opaque,
    Record,
    Type,
    class_of,
    options_of,
)
from statesearch._inspect import record_parts

BAGGAGE_CLASSES = NoneType, list, str, tuple


class Baggage(Opaque):
    """What the field at some ``place`` holds: a ``cls``, or for ``NoneType`` anything at all.

    A copy that the call has made ``is_own``, and so may be changed.
    """

    def __init__(self, place: int, cls: type, *, is_own: bool = False) -> None:
        super().__init__(f"baggage #{place}#{' of its own' * is_own}")
        self.place, self.holds, self.is_own = place, cls, is_own

    def takes(self, type_: Type) -> bool:
        """Whether a value of this type may stand in the field."""
        classes = (x.holds if isinstance(x, Baggage) else class_of(x) for x in options_of(type_))
        return self.holds is NoneType or all(cls is self.holds for cls in classes)


def possible_baggage(start: object) -> list[Baggage]:
    """The fields of a first state that could be baggage. A path has one item at most by then."""
    return [
        Baggage(place, type(part))
        for place, part in enumerate(record_parts(start))
        if type(part) in BAGGAGE_CLASSES and len(part or ()) < 2
    ]


def unnamed(baggage: Sequence[Baggage], faults: Sequence[Fault]) -> list[Baggage]:
    """What is worth another trial after these refusals."""
    left = [x for x in baggage if not any(x.name in fault.reason.what for fault in faults)]
    return left if len(left) < len(baggage) else []


def baggage_of(row: Type) -> list[Baggage]:
    """That in the type of a row."""
    return [each for each in row.walk() if isinstance(each, Baggage)]


def with_baggage(state: Type, baggage: Sequence[Baggage]) -> Type:
    """The type of a state as its row has it. An object that the problem holds stays whole."""

    def of_option(option: Type) -> Type:
        if not isinstance(option, Record):
            return option
        inner = list(option.parts)
        for each in baggage:
            if each.place >= len(inner) or not each.takes(inner[each.place]):
                raise Refusal(f"a state with no place for {each.name}")
            inner[each.place] = each
        return Record(option.cls, tuple(inner))

    return union(map(of_option, options_of(state))) if baggage else state
