"""What compiled methods read in place of a dict from rows of ints to costs.

The compiler would copy the dict for each search, whereas this hash table is made once. An entry is
one more than a cost's word, and then the key's leaves.
"""

from __future__ import annotations

from array import array
from collections.abc import Hashable
from typing import Any

from statesearch._compiler import LANES, Words, allocate, shift_right, write_row
from statesearch._engines.native.costs import FIRST_FLOAT, number_of, word_of
from statesearch._engines.tables import leaves_of, shape_of
from statesearch._state import HIGHEST, LOWEST, Shape

__unchecked__ = True

_SCATTER = 0x2545F4914F6CDD1D


def sparse_lookup(costs: dict[Hashable, float]) -> Any:
    """An object whose ``get`` is the dict's. It is the dict, if that holds anything else."""
    keys = list(costs)
    columns = leaves_of(keys) if keys and all(map(_has_word, costs.values())) else None
    if not columns or not all(min(each) >= LOWEST and max(each) <= HIGHEST for each in columns):
        return costs
    bits, stride = (3 * len(keys) // 2).bit_length() + 1, len(columns) + 1
    entries = array("q", [0]) * (stride << bits)
    for row, cost in zip(zip(*columns, strict=True), costs.values(), strict=True):
        digest = 0
        for leaf in row:
            digest = (digest + (digest >> 32) + leaf) * _SCATTER % 2**64
        slot = digest >> 64 - bits
        while entries[stride * slot]:
            slot = slot + 1 & 2**bits - 1
        word = cost if isinstance(cost, int) else word_of(cost)
        entries[stride * slot : stride * (slot + 1)] = array("q", [word + 1, *row])
    is_whole = float not in map(type, costs.values())
    return (_Lookup if is_whole else _MixedLookup)(shape_of(keys[0]), entries, bits)


def _has_word(cost: float) -> bool:
    return (
        cost < FIRST_FLOAT if type(cost) is int else type(cost) is float and not 0 < cost < 1e-300
    )


class _Lookup:
    def __init__(self, shape: Shape, entries: array[int], bits: int) -> None:
        self.shape, self.length, self.bits, self._entries = shape, shape.width, bits, entries
        self.entries = entries.buffer_info()[0]

    def get(self, key: Any) -> Any:
        row, length, digest = allocate(self.length + LANES), self.length, 0
        if not write_row(self.shape, row, Words.at(0), key):
            return None
        for leaf in range(length):
            digest = (digest + shift_right(digest, 32) + row[leaf]) * _SCATTER
        slot = shift_right(digest, 64 - self.bits)
        while (entry := Words.at(self.entries) + (length + 1) * slot)[0]:
            leaf = 0
            while leaf < length and entry[leaf + 1] == row[leaf]:
                leaf += 1
            if leaf == length:
                return entry[0] - 1
            slot = slot + 1 & (1 << self.bits) - 1
        return None


class _MixedLookup(_Lookup):
    def get(self, key: Any) -> Any:
        word = super().get(key)
        return None if word is None else number_of(word)
