"""The code of every state found, in the order that a sequential search would find them.

A layer is therefore a range of the log. A parent is never 2**32 places before its child, so the
low 32 bits of its place tell where it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from statesearch._compiler import Halves, Struct, Words
from statesearch._engines.native.storage.encoder import Encoder
from statesearch._engines.native.storage.pages import Pages
from statesearch._state import PackedStates

__unchecked__ = True


class StateLog(Struct):
    """The states and their parents. Both move when they are given more room."""

    states: Words
    parents: Halves

    def __init__(
        self, encoder: Encoder, reserve: Callable[[int], None], *, may_be_huge: bool
    ) -> None:
        super().__init__()
        self.room = self.first = 0
        """How many states it can hold, and the first that it has not forgotten."""
        self.encoder, self._reserve, self._may_be_huge = encoder, reserve, may_be_huge
        self._states, self._parents = Pages(0), Pages(0)
        self.make_room(16)

    def make_room(self, count: int) -> None:
        """Make room for this many states in all."""
        if count <= self.room:
            return
        room = count + min(count // 2, 2**16)
        self._reserve((room - self.room) * 12)
        for pages, size in (self._states, 8), (self._parents, 4):
            pages.hold(room * size, may_be_huge=self._may_be_huge)
        self.states, self.parents = Words(self._states.address), Halves(self._parents.address)
        self.room = room

    def touches(self, start: int, count: int) -> list[Callable[[], object]]:
        """Jobs that make the system hand over the pages for these states.

        Threads that first write to one huge page together would each have to wait for it.
        """
        self.make_room(start + count)
        sizes = (self._states, 8), (self._parents, 4)
        return [partial(pages.touch, start * size, count * size) for pages, size in sizes]

    def codes(self, places: Iterable[int]) -> bytes:
        """A copy of those at these places."""
        if isinstance(places, range) and places.step == 1:
            return self._states.read(8 * places.start, 8 * places.stop)
        return b"".join([self._states.read(8 * place, 8 * place + 8) for place in places])

    def packed(self, places: Iterable[int]) -> PackedStates:
        """The states at these places."""
        return self.encoder.packed(self.codes(places))

    def path(self, place: int, starts: int) -> PackedStates:
        """The states from one of the first ``starts`` to the one at this place."""
        places, parents = [place], self.parents
        while places[-1] >= starts:
            places.append(parent_of(parents, places[-1]))
        return self.packed(reversed(places))

    def forget(self, states: int, parents: int) -> None:
        """Give back the memory of the states, and of the parents, before these places."""
        self.first = self._states.release(states * 8) // 8
        self._parents.release(parents * 4)


def parent_of(parents: Halves, place: int) -> int:
    """The place of a state's parent. Python may call this too."""
    return place - (place - parents[place] & 0xFFFFFFFF)
