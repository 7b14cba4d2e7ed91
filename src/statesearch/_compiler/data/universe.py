"""Python's side of a universe. ``runtime.masks`` explains the layout."""

from __future__ import annotations

import contextlib
from array import array
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from statesearch._compiler.memory import Words
from statesearch._compiler.runtime import masks
from statesearch._state import DoesNotFit, Shape, Symbols, flatten, read

Leaves = tuple[int, ...]


class SharedUniverse:
    """A ``Universe`` that machine code adds to, even while Python reads it."""

    def __init__(self, member: Shape, symbols: Symbols, add: Callable[[int, Words], int]) -> None:
        """``add`` is the machine code of ``masks.add_member``."""
        self._member, self._symbols, self._add = member, symbols, add
        self._stride = masks.LEAVES + member.width
        self._words = array("q", [0]) * (masks.ENTRIES + self._stride * masks.MOST_MEMBERS)
        self._words[masks.WIDTH] = member.width
        self._known: tuple[dict[Leaves, int], list[tuple[int, Hashable]]] = {}, []
        """Each member's bit by its leaves, and the bits with their members, sorted."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy serves to read packed states, and needs no machine code."""
        return {name: value for name, value in vars(self).items() if name != "_add"}

    @property
    def address(self) -> int:
        return self._words.buffer_info()[0]

    def __len__(self) -> int:
        return self._words[masks.COUNT]

    def _current(self) -> tuple[dict[Leaves, int], list[tuple[int, Hashable]]]:
        if (count := len(self)) == len((known := self._known)[0]):
            return known
        starts = (masks.ENTRIES + self._stride * bit for bit in range(count))
        rows = [tuple(self._words[at + masks.LEAVES : at + self._stride]) for at in starts]
        bits = dict(sorted((row, bit) for bit, row in enumerate(rows)))
        members = read(self._member, zip(*bits, strict=True), count, self._symbols)
        self._known = known = bits, list(zip(bits.values(), members, strict=True))
        return known

    def _leaves(self, member: Any) -> Leaves:
        return tuple(flatten(member, self._member, self._symbols))

    def add(self, members: Iterable[Any]) -> None:
        rows: set[Leaves] = set()
        for member in members:
            with contextlib.suppress(DoesNotFit):
                rows.add(self._leaves(member))
        for row in sorted(rows.difference(self._current()[0])):
            self._add(self.address, Words.of(row))

    def mask_of(self, members: Iterable[Any]) -> int:
        bits, _ = self._current()
        try:
            return sum(1 << bits[self._leaves(member)] for member in members)
        except KeyError:
            raise DoesNotFit from None

    def members_of(self, mask: int) -> list[Hashable]:
        return [member for bit, member in self._current()[1] if mask >> bit & 1]
