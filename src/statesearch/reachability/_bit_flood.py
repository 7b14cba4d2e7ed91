"""Reachability on bitboards.

A set of cells is a list of words. Each row takes ``width // 62 + 1`` of them, with column ``c`` at
bit ``c % 62`` of its word ``c // 62``. So a sum of two words fits in 64 signed bits, and the top
bit of a row's last word is never floor, which keeps a walker from wrapping into the next row. A row
of empty words follows the last, and stands for the outside both below and above.
"""

from __future__ import annotations

import functools
from array import array
from collections.abc import Collection, Container
from typing import Any

import attrs

from statesearch._grid import Grid, floor_bytes
from statesearch.reachability._protocol import check_start

_BITS = 62
_DIGITS = bytes.maketrans(bytes([0, 1]), b"01")


class BitFlood:
    """Floods a whole run of floor in a row at once, with a few operations on the row's bits.

    A region costs time in proportion to the number of rows and of the runs in it, however many
    cells are blocked. That suits open boards, and boards with many cells blocked.

    >>> from statesearch import Grid
    >>> from statesearch.reachability import BitFlood
    >>> region = BitFlood(Grid.parse(["...", "..."])).region(0, blocked=[1, 4])
    >>> [cell for cell in range(6) if cell in region]
    [0, 3]
    """

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def _identity(self) -> object:
        """What it stands for, to a ``Disk``. Stored folders depend on this staying as it is."""
        return self._grid

    def region(self, start: int, blocked: Collection[int]) -> Container[int]:
        """The floor that a walk from ``start`` can reach; see :meth:`Reachability.region`."""
        return _Bits(self._grid, tuple(self._flood(start, blocked)))

    def first_cell(self, start: int, blocked: Collection[int]) -> int:
        """The least cell of the same region: in a ``state_key``, it stands for all of them.

        >>> from statesearch import Grid
        >>> from statesearch.reachability import BitFlood
        >>> BitFlood(Grid.parse(["...", "..."])).first_cell(5, blocked=[1, 4])
        2
        """
        reached, width, index = self._flood(start, blocked), self._grid.width, 0
        while not reached[index]:
            index += 1
        row, word = (index, 0) if width < _BITS else divmod(index, width // _BITS + 1)
        return row * width + word * _BITS + (reached[index] & -reached[index]).bit_length() - 1

    def _flood(self, start: int, blocked: Collection[int]) -> list[int]:
        grid = self._grid
        check_start(grid, start)
        free, width, size = list(self._floor_words), grid.width, grid.height * grid.width
        for cell in blocked:
            if 0 <= cell < size:
                index, bit = _place(width, cell)
                free[index] &= ~bit
        index, bit = _place(width, start)
        free[index] |= bit
        reached, stride = [0] * len(free), width // _BITS + 1
        indexes, seeds = [index], [bit]
        for number, index in enumerate(indexes):
            word = free[index]
            if found := seeds[number] & word:
                free[index] = word ^ (found := _runs(word, found))
                reached[index] |= found
                for other in index - stride, index + stride:
                    if free[other] & found:
                        indexes.append(other)
                        seeds.append(found)
                if stride > 1:
                    top = _BITS - 1
                    for other, seed in (index - 1, (found & 1) << top), (index + 1, found >> top):
                        if free[other] & seed:
                            indexes.append(other)
                            seeds.append(seed)
        return reached

    @functools.cached_property
    def _floor_words(self) -> array[int]:
        digits, width = floor_bytes(self._grid).translate(_DIGITS), self._grid.width
        rows = [int(digits[at : at + width][::-1], 2) for at in range(0, len(digits), width)]
        shifts, mask = range(0, width + 1, _BITS), (1 << _BITS) - 1
        return array("q", [row >> shift & mask for row in (*rows, 0) for shift in shifts])


def _runs(word: int, seeds: int) -> int:
    """The runs of set bits in ``word`` that hold one of ``seeds``."""
    # A carry goes up a run, and doubling shifts go down it.
    found = seeds | (word + seeds ^ word) & word
    for shift in 1, 2, 4, 8, 16, 32:
        found |= word & found >> shift
        word &= word >> shift
        if not word:
            break
    return found


def _place(width: int, cell: int) -> tuple[int, int]:
    """The index of a cell's word, and its bit there."""
    row, column = divmod(int(cell), width)  # A NumPy integer could be too narrow for the shift.
    return row * (width // _BITS + 1) + column // _BITS, 1 << column % _BITS


@attrs.frozen
class _Bits:
    grid: Grid
    words: tuple[int, ...] = attrs.field(repr=False)

    def __contains__(self, cell: Any) -> bool:
        if not self.grid.is_floor(cell):
            return False
        index, bit = _place(self.grid.width, cell)
        return self.words[index] & bit != 0
