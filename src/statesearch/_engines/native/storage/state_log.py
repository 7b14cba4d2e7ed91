"""Every state found, packed, in the order that a sequential search would find them.

A layer is therefore a range of the log. A parent is never 2**32 places before its child, so the
low 32 bits of its place tell where it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from statesearch._compiler import Halves, Struct, Words
from statesearch._engines.native.storage.pages import Pages

__unchecked__ = True


class StateLog(Struct):
    """The states and their parents. Both move when they are given more room."""

    states: Words
    parents: Halves

    def __init__(self, words: int, reserve: Callable[[int], None], *, may_be_huge: bool) -> None:
        super().__init__()
        self.room = 0
        self._state_bytes, self._reserve, self._may_be_huge = 8 * words, reserve, may_be_huge
        self._states, self._parents = Pages(0), Pages(0)
        self.make_room(16)

    def make_room(self, count: int) -> None:
        """Make room for this many states in all."""
        if count <= self.room:
            return
        room = count + min(count // 2, 2**19 // self._state_bytes)
        self._reserve((room - self.room) * (self._state_bytes + 4))
        for pages, size in (self._states, self._state_bytes), (self._parents, 4):
            pages.hold(room * size, may_be_huge=self._may_be_huge)
        self.states, self.parents = Words(self._states.address), Halves(self._parents.address)
        self.room = room

    def touches(self, start: int, count: int) -> list[Callable[[], object]]:
        """Jobs that make the system hand over the pages for these states.

        Threads that first write to one huge page together would each have to wait for it.
        """
        self.make_room(start + count)
        sizes = (self._states, self._state_bytes), (self._parents, 4)
        return [partial(pages.touch, start * size, count * size) for pages, size in sizes]

    def packed(self, start: int, stop: int) -> bytes:
        """A copy of a range of the states."""
        return self._states.read(start * self._state_bytes, stop * self._state_bytes)

    def packed_at(self, places: Iterable[int]) -> bytes:
        """A copy of the states at these places."""
        return b"".join(self.packed(place, place + 1) for place in places)

    def forget(self, states: int, parents: int) -> None:
        """Give back the memory of the states, and of the parents, before these places."""
        self._states.release(states * self._state_bytes)
        self._parents.release(parents * 4)


def parent_of(parents: Halves, place: int) -> int:
    """The place of a state's parent. Python may call this too."""
    return place - (place - parents[place] & 0xFFFFFFFF)
