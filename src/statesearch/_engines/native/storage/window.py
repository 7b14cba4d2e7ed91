"""A box of one-word keys that index an array directly.

A key less ``base`` is in the box if it has only the low few bits of each leaf. Its index is those
bits side by side, so no two keys share one, whatever the guess that the box was made from.
"""

from __future__ import annotations

from statesearch._compiler import LANES, Struct, Words, load_vector, or_lanes, splat
from statesearch._state import LOWEST, Packing, Ranges

__unchecked__ = True

MOST_LEAVES = 2 * LANES
_SHIFTS, _MASKS = 0, MOST_LEAVES


class Window(Struct):
    """Its owner gives it its cells. A null one holds no key."""

    cells: Words
    base: int
    outside: int
    """The bits that must be 0."""
    moves: Words
    """How far to shift each leaf, and which bits it then has."""

    @classmethod
    def around(cls, packing: Packing, ranges: Ranges, most_cells: int) -> tuple[Window, int] | None:
        """A box for these ranges with room to grow, and its number of cells, if that is allowed."""
        ends = zip(ranges.least, ranges.greatest, packing.table, strict=True)
        # Most leaves count up from 0.
        spans = [(0 if 0 <= a <= b - a else a, b, leaf) for a, b, leaf in ends]
        needed = [(b - a).bit_length() for a, b, _ in spans]
        spare = most_cells.bit_length() - 1 - sum(needed)
        if spare < 0:
            return None
        # A leaf of a few values is likely to have shown them all.
        growing = sum(bits > 3 for bits in needed)
        more = min(spare // max(growing, 1), 3)
        base = inside = used = 0
        moves = [0] * 2 * MOST_LEAVES
        for place, (least, greatest, (low, mask, shift)) in enumerate(spans):
            bits = needed[place] + more * (needed[place] > 3)
            bits = min(bits, 63 if mask == -1 else mask.bit_length())
            if least:
                least -= (2**bits - 1 - (greatest - least)) // 2
            base += (least if mask == -1 else max(least - low, 0)) << shift
            inside |= 2**bits - 1 << shift
            moves[_SHIFTS + place], moves[_MASKS + place] = shift - used, 2**bits - 1 << used
            used += bits
        return cls(base=_signed(base), outside=_signed(~inside), moves=Words.of(moves)), 2**used


def _signed(number: int) -> int:
    return (number - LOWEST) % 2**64 + LOWEST


def is_inside(window: Window, key: Words) -> bool:
    """Whether a key has a cell."""
    return bool(window) and key[0] - window.base & window.outside == 0


def cell_of(window: Window, key: Words) -> Words:
    """The cell of a key that has one."""
    word, moves = splat(key[0] - window.base), window.moves
    low = word >> load_vector(moves + _SHIFTS) & load_vector(moves + _MASKS)
    high = word >> load_vector(moves + _SHIFTS + LANES) & load_vector(moves + _MASKS + LANES)
    return window.cells + or_lanes(low | high)
