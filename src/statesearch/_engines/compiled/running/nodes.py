"""The nodes of a search that goes a state at a time, and the table that finds them by key."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from statesearch._core import LimitReached
from statesearch._engines.compiled.layout.packing import LANES, Rows
from statesearch._engines.compiled.running.blocks import NODE_BYTES, TAKEN, Front
from statesearch._engines.compiled.running.pages import Pages
from statesearch._engines.compiled.running.run import Setup, call, packer
from statesearch._engines.compiled.running.storage import words_at
from statesearch._engines.compiled.types import HIGHEST, LOWEST

_MOST_LOAD = 0.75
_AT_ONCE = 2**14
_FIRST_SLOTS = 4096

Batch = tuple[bytes, list[int]]
"""Packed states or keys, and their costs."""


class Nodes:
    """They can outlast the search, and then any number of threads may read them."""

    def __init__(self, setup: Setup) -> None:
        self.front = front = Front()
        front.take(setup.functions)
        state, key = setup.state, setup.key
        self._state = slice(NODE_BYTES // 8, NODE_BYTES // 8 + state.words)
        end = self._state.stop
        self._key = slice(end, end + key.words) if setup.is_keyed else self._state
        self._packer = packer(key)
        front.key, front.stride = self._packer.address, 8 * self._key.stop
        self._pages, self._table = Pages(0), Pages(8 * _FIRST_SLOTS)
        front.table, front.slots = self._table.address, _FIRST_SLOTS
        front.most_held = int(_FIRST_SLOTS * _MOST_LOAD)
        self.make_room(1, may_be_huge=False)

    def make_room(self, room: int, *, may_be_huge: bool) -> None:
        if room >= TAKEN:
            raise LimitReached("max_memory")
        self._pages.hold(room * self.front.stride, may_be_huge=may_be_huge)
        self.front.nodes, self.front.room = self._pages.address, room
        self.front.keys = self._pages.address + 8 * self._key.start

    def make_slots(
        self, count: int, reserve: Callable[[int], None], check: Callable[[], None]
    ) -> None:
        """Make room in the table for ``count`` keys. ``check`` raises if that was cut short."""
        front = self.front
        if count > front.most_held:
            slots = max(int(count / _MOST_LOAD) + 2, 2 * front.slots)
            reserve(8 * slots)
            table = Pages(8 * slots, dense=True)
            call(front.move_slots, front.address, table.address, slots)
            check()
            self._table, front.table, front.slots = table, table.address, slots
            front.most_held = int(slots * _MOST_LOAD)

    def _view(self, start: int, stop: int) -> Rows:
        width = self.front.stride // 8
        return words_at(self.front.nodes + 8 * width * start, (stop - start) * width).reshape(
            -1, width
        )

    def latest(self, most: int) -> bytes:
        end = self.front.count + 1
        return self._view(max(end - most, 1), end)[:, self._state].tobytes()

    def path(self, node: int) -> bytes:
        """The packed states from a start to this node."""
        found, stride = [], self.front.stride
        while node:
            whole = self._pages.read(node * stride, (node + 1) * stride)
            found.append(whole[NODE_BYTES : 8 * self._state.stop])
            node = int.from_bytes(whole[:4], sys.byteorder)
        return b"".join(reversed(found))

    def settled(self, row: Sequence[int]) -> int:
        """The node that was taken with a key of these leaves, or 0."""
        if not all(LOWEST <= leaf <= HIGHEST for leaf in row):
            return 0
        front, size = self.front, len(row) + LANES
        words = (ctypes.c_int64 * (size + front.stride // 8))(*row)
        start = ctypes.addressof(words)
        address = call(front.look_up, front.address, start, start + 8 * size)
        return address and (address - front.nodes) // front.stride

    def cost(self, node: int) -> int:
        return ctypes.c_int64.from_address(self.front.nodes + node * self.front.stride + 8).value

    def chosen(self, choose: Callable[[int, Rows], Any], keyed: bool = False) -> Iterator[Batch]:
        """The nodes that ``choose`` flags. It gets some nodes, and the number of the first."""
        for start in range(1, self.front.count + 1, _AT_ONCE):
            nodes = self._view(start, min(start + _AT_ONCE, self.front.count + 1))
            nodes = nodes[choose(start, nodes)]
            yield nodes[:, self._key if keyed else self._state].tobytes(), nodes[:, 1].tolist()

    def every_settled(self, keyed: bool) -> Iterator[Batch]:
        return self.chosen(
            lambda _, nodes: (nodes.view(np.uint32)[:, 1] == TAKEN) & (nodes[:, 1] >= 0), keyed
        )
