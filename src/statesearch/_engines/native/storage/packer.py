"""A ``Packing`` as kernels apply it, to a *group* of up to ``LANES`` leaves of one word at once.

A group is five vectors. The first has the index of its first leaf, that of its word, and that
word's number of groups. The rest have its leaves' lows, masks and shifts, and the bits that must
be 0.
"""

from __future__ import annotations

import functools
from itertools import pairwise

from statesearch._compiler import (
    LANES,
    Fixed,
    Struct,
    Words,
    load_vector,
    or_lanes,
    splat,
    store_vector,
)
from statesearch._state import Packing

__unchecked__ = True

_LEAF, _WORD, _GROUPS = range(3)
_LOWS, _MASKS, _SHIFTS, _OUTSIDE, _GROUP_WORDS = range(LANES, 6 * LANES, LANES)


class Packer(Struct):
    """Where each leaf goes."""

    leaves: Fixed[int]
    words: Fixed[int]
    groups: Fixed[Words]
    group_count: Fixed[int]

    def lay_out(self, packing: Packing) -> None:
        """Apply this packing from now on."""
        self.leaves, self.words = packing.leaves, packing.words
        self.groups, self.group_count = _groups(packing.table, packing.ends)


@functools.lru_cache(maxsize=64)
def _groups(leaves: tuple[tuple[int, int, int], ...], ends: tuple[int, ...]) -> tuple[Words, int]:
    table: list[int] = []
    for word, (start, end) in enumerate(pairwise((0, *ends))):
        firsts = range(start, end, LANES)
        for first in firsts:
            lows, masks, shifts = zip(*leaves[first : min(first + LANES, end)], strict=True)
            for vector in (first, word, len(firsts)), lows, masks, shifts, [~x for x in masks]:
                table += [*vector, *[0] * (LANES - len(vector))]
    return Words.of(table), len(table) // _GROUP_WORDS


def unpack(packer: Packer, packed: Words, row: Words) -> None:
    """Write the row of a packed value. ``LANES`` more words may be overwritten."""
    if packer.leaves == 1:
        row[0] = packed[0]
        return
    group = packer.groups
    for _ in range(packer.group_count):
        moved = splat(packed[group[_WORD]]) >> load_vector(group + _SHIFTS)
        leaves = (moved & load_vector(group + _MASKS)) + load_vector(group + _LOWS)
        store_vector(row + group[_LEAF], leaves)
        group = group + _GROUP_WORDS


def pack(packer: Packer, rows: Words, count: int, packed: Words, step: int) -> bool:
    """Pack rows that are each followed by one more word, ``step`` words apart.

    Returns whether every leaf fitted.
    """
    stride, words = packer.leaves + 1, packer.words
    if stride <= 2:
        for index in range(count):
            packed[index] = rows[2 * index] if stride == 2 else 0
        return True
    if stride == 3 and words == 1:
        return _pack_pairs(packer.groups, rows, count, packed)
    first, excess = packer.groups, splat(0)
    for word in range(words):
        groups, leaves = first[_GROUPS], rows + first[_LEAF]
        for index in range(count):
            bits = splat(0)
            for number in range(groups):
                group = first + _GROUP_WORDS * number
                offsets = load_vector(leaves + LANES * number) - load_vector(group + _LOWS)
                inside = offsets & load_vector(group + _MASKS)
                bits = bits | inside << load_vector(group + _SHIFTS)
                excess = excess | offsets & load_vector(group + _OUTSIDE)
            packed[step * index + word] = or_lanes(bits)
            leaves = leaves + stride
        first = first + _GROUP_WORDS * groups
    return or_lanes(excess) == 0


def _pack_pairs(group: Words, rows: Words, count: int, packed: Words) -> bool:
    """Reading leaves that were just written as a vector takes longer than two leaves do."""
    first, second, shift = group[_LOWS], group[_LOWS + 1], group[_SHIFTS + 1]
    firsts = seconds = 0
    for index in range(count):
        low, high = rows[3 * index] - first, rows[3 * index + 1] - second
        packed[index], firsts, seconds = low | high << shift, firsts | low, seconds | high
    return firsts & group[_OUTSIDE] | seconds & group[_OUTSIDE + 1] == 0
