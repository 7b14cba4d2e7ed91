"""A binary heap of *entries*, each three words that are compared in turn."""

from __future__ import annotations

from statesearch._compiler import Struct, Words
from statesearch._engines.native.storage.pages import Pages

__unchecked__ = True

ENTRY = 3
HEAP_ENTRY_BYTES = 8 * ENTRY


class Heap(Struct):
    """While ``size`` is not 0, the least entry is the first."""

    heap: Words
    size: int
    room: int

    def __init__(self) -> None:
        super().__init__()
        self._pages = Pages(0)

    def make_room(self, room: int) -> None:
        """Make room for this many entries."""
        self._pages.hold(room * HEAP_ENTRY_BYTES, may_be_huge=False)
        self.heap, self.room = Words(self._pages.address), room


def read_entry(entry: Words) -> tuple[int, int, int]:
    """Its words."""
    return entry[0], entry[1], entry[2]


def write_entry(entry: Words, words: tuple[int, int, int]) -> None:
    """Overwrite them."""
    entry[0], entry[1], entry[2] = words


def _is_before(one: tuple[int, int, int], other: tuple[int, int, int]) -> bool:
    if one[0] != other[0]:
        return one[0] < other[0]
    return one[1] < other[1] if one[1] != other[1] else one[2] < other[2]


def heap_push(queue: Heap, words: tuple[int, int, int]) -> None:
    """Add an entry."""
    heap, place = queue.heap, queue.size
    queue.size = place + 1
    while place and _is_before(words, above := read_entry(heap + ENTRY * (place - 1 >> 1))):
        write_entry(heap + ENTRY * place, above)
        place = place - 1 >> 1
    write_entry(heap + ENTRY * place, words)


def heap_pop(queue: Heap) -> None:
    """Remove the first entry."""
    size = queue.size = queue.size - 1
    entry, last, child = queue.heap, read_entry(queue.heap + ENTRY * size), 1
    while child < size:
        below = queue.heap + ENTRY * child
        if child + 1 < size and _is_before(read_entry(below + ENTRY), read_entry(below)):
            below, child = below + ENTRY, child + 1
        if _is_before(last, read_entry(below)):
            break
        write_entry(entry, read_entry(below))
        entry, child = below, 2 * child + 1
    write_entry(entry, last)
