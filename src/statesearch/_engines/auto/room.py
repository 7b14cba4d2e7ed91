"""Whether the compiler can have memory that Python may need.

Once it is loaded, the compiler stays in the process. ``max_memory`` can leave it out, but the
limits of a container or of the address space cannot. Where it would take much of what those allow,
Python goes first, and machine code has its turn when Python has run out.
"""

from __future__ import annotations

import enum
import math
import sys
from time import perf_counter

from statesearch._core import Watch, spare_address_space, spare_memory

LEAST_MAX_MEMORY = 256 * 2**20
"""A search with a lower ``max_memory`` stays in Python."""
WORKING_BYTES = 128 * 2**20
"""What the compiler and LLVM's process need while they work."""
LOADING_BYTES = 16 * 2**20
"""What another thread adds to the process when it loads the code that LLVM has made."""
RESIDENT_BYTES, _ADDRESS_BYTES = 48 * 2**20, 208 * 2**20
"""What the compiler keeps. Most of its address space is llvmlite's library."""
_SHARE = 1 / 8
"""The most that it may keep of what is spare, without waiting for Python."""
_LEAST_SECONDS = 0.2
"""It takes this long to tell how fast Python uses memory."""


class Room(enum.Enum):
    """When there is enough for the compiler."""

    NOW = enum.auto()
    AFTER_PYTHON = enum.auto()
    NEVER = enum.auto()


class RoomForCompiler:
    """Follows what one search leaves spare."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._first: tuple[float, float] | None = None
        """The time of the first look, and the bytes that were spare."""

    def look(self) -> Room:
        """The answer for now. A later one may be ``NOW``, as the timeout comes nearer."""
        if "llvmlite.binding" in sys.modules:
            return Room.NOW
        spare, addresses = spare_memory(), spare_address_space()
        if self._first is None:
            if min(spare, addresses - _ADDRESS_BYTES) < WORKING_BYTES:
                return Room.NEVER
            self._first = perf_counter(), spare
        wanted = min(self._watch.limits.max_memory, self._growth_in_time_left(spare))
        pools = (spare, RESIDENT_BYTES), (addresses, _ADDRESS_BYTES)
        is_ample = all(kept <= max(_SHARE * free, free - wanted) for free, kept in pools)
        return Room.NOW if is_ample else Room.AFTER_PYTHON

    def _growth_in_time_left(self, spare: float) -> float:
        """What Python would take before the timeout, at twice its rate so far."""
        assert self._first is not None
        seconds, grown = perf_counter() - self._first[0], self._first[1] - spare
        if seconds < _LEAST_SECONDS or self._watch.limits.timeout == math.inf:
            return math.inf
        return 2 * max(grown, 0) / seconds * self._watch.time_left()
