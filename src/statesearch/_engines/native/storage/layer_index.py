"""A finished ``StateLog`` as a table of depths. States are their own keys.

In its index, a state's number is one more than its place in the log.
"""

from __future__ import annotations

import threading
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, repeat

from statesearch._compiler import Struct, Words
from statesearch._engines.native.storage.encoder import Encoder, look_up
from statesearch._engines.native.storage.index import Index, find
from statesearch._engines.native.storage.state_log import StateLog
from statesearch._state import PackedStates

__unchecked__ = True

_READ_AT_ONCE = 2**14


class LayerIndex(Struct):
    """Once it has its index, any number of threads may read it."""

    key_encoder: Encoder
    log: StateLog
    count: int
    ends: Words
    layers: int
    """Where each layer ends in the log, and their number. The last may end after ``count``."""
    index: Index

    def __init__(self, log: StateLog, ends: Sequence[int], count: int) -> None:
        self._ends, self._lock = array("q", ends), threading.Lock()
        super().__init__(key_encoder=log.encoder, log=log, count=count, layers=len(ends))
        self.ends = Words(self._ends.buffer_info()[0])

    def finish_index(self) -> None:
        """Get ready for lookups, which many tables never have."""
        with self._lock:
            if not self.index:
                index = Index(self.key_encoder.kernels["fill_index"])
                index.keys = self.log.states + -1
                index.empty(self.count, min(2 * self.count + 2, 2**32))
                self.index = index
        for index in filter(None, (self.index, self.key_encoder.tree)):
            index.fill()

    def path(self, place: int) -> PackedStates:
        """The states from a start to the one at this place."""
        return self.log.path(place, self._ends[0])

    def settled(self, *, keys: bool) -> Iterator[tuple[PackedStates, list[int]]]:
        """The states and their depths, in batches."""
        sizes = (end - start for start, end in pairwise(chain([0], self._ends)))
        depths = chain.from_iterable(repeat(depth, size) for depth, size in enumerate(sizes))
        for start in range(0, self.count, _READ_AT_ONCE):
            places = range(start, min(start + _READ_AT_ONCE, self.count))
            yield self.log.packed(places), list(islice(depths, len(places)))


def logged_cost(table: LayerIndex, row: Words, scratch: Words) -> int:
    """As ``settled_cost``. What it leaves in ``scratch`` is the state's place."""
    if not look_up(table.key_encoder, row, scratch) or not (
        number := find(table.index, scratch[0])
    ):
        return -1
    low, high, scratch[0] = 0, table.layers - 1, number - 1
    while low < high:
        middle = low + high >> 1
        if table.ends[middle] >= number:
            high = middle
        else:
            low = middle + 1
    return low
