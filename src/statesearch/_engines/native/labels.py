"""The hash table in which compiled moves find their labels' numbers.

Only Python numbers a label. A move whose label is missing ends the call with ``NEW_LABEL``.
"""

from __future__ import annotations

import contextlib
from itertools import islice
from typing import Any

from statesearch._compiler import Program, RowType, Struct, Words, allocate, write_row
from statesearch._core import Labels
from statesearch._engines.native.status import NEW_LABEL
from statesearch._state import DoesNotFit, flatten, grown

__unchecked__ = True

LABEL = RowType("label", is_read=False)
_GOLDEN, _LOW_BITS = 0x9E3779B1, 2**48 - 1


class _Slots(Struct):
    """A slot is a label's number plus 1, or else 0, and then its row."""

    slots: Words
    mask: int
    width: int
    sizes: Words


class LabelTable(Struct):
    """Another thread may be reading it while it is added to."""

    current: _Slots

    def __init__(self, labels: Labels, program: Program) -> None:
        super().__init__()
        self._numbers, self._symbols = labels.numbers, program.symbols
        self._shape = program.shapes[LABEL]
        self._count, self._all_slots = 0, list[_Slots]()
        self.catch_up()

    def catch_up(self) -> bool:
        """Take in the labels that Python has numbered. Returns whether there were any."""
        total = len(self._numbers)
        new = list(islice(reversed(self._numbers), total - self._count))[::-1]
        shape, table, first = grown(self._shape, new), self.current, self._count
        if not table or shape != self._shape or 2 * total > table.mask:
            size, sizes = 4 << total.bit_length(), Words.of(shape.sizes, 1)
            table = _Slots(mask=size - 1, width=shape.width, sizes=sizes)
            table.slots, new, first = Words.of((), size * (shape.width + 1)), [*self._numbers], 0
            self._all_slots.append(table)
        for number, label in enumerate(new, first):
            with contextlib.suppress(DoesNotFit):  # Then no compiled move has it.
                slot = _slot_of(table, Words.of(row := flatten(label, shape, self._symbols)))
                (slot + 1).write(row)
                slot[0] = number + 1
        self.current, self._shape, self._count, before = table, shape, total, self._count
        return total > before


def _slot_of(table: _Slots, row: Words) -> Words:
    """That which has this row, or else an empty one. Python may call this too."""
    width, digest = table.width, 0
    for leaf in range(width):
        digest = (digest ^ row[leaf] ^ row[leaf] >> 32) * _GOLDEN & _LOW_BITS
    place = digest >> 20
    while True:
        slot, difference = table.slots + (width + 1) * (place & table.mask), 0
        for leaf in range(width):
            difference |= slot[1 + leaf] ^ row[leaf]
        if not difference or not slot[0]:
            return slot
        place += 1


def number_of_label(labels: LabelTable, label: Any) -> int:
    """Its number, or ``NEW_LABEL``."""
    table = labels.current
    if not write_row(LABEL, row := allocate(table.width), table.sizes, label):
        return NEW_LABEL
    return number - 1 if (number := _slot_of(table, row)[0]) else NEW_LABEL
