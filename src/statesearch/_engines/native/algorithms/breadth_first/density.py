"""Deciding when a breadth-first search moves its keys to a bitmap that is indexed by rank.

A search begins by hashing, and looks at its keys again each time it has doubled. It moves once the
bitmap is small beside what the search already holds, so a small search never pays for a large one.
"""

from __future__ import annotations

import math

from statesearch._engines.native.storage import MEMORY_SHARE, Encoder
from statesearch._state import Ranges, Ranking

# A search with fewer states would take longer to guess a ranking than it could gain by one.
_FIRST_LOOK = 2**13
SAMPLES = 72
# Clearing this much of a bitmap takes about as long as finding a state does.
_BYTES_A_KEY = 64
# A key far from the others takes a page of the bitmap that it indexes as it is.
_SCATTERED_BYTES_A_KEY = 256
_HASHED_BYTES_A_KEY = 16
_MOST_BYTES = 2**33
_MOST_LEAVES = 512
_CACHED_BITS = 2**23
_FEW_VALUES = 16
_MOST_MISSES = 3


class Density:
    """The rankings that one attempt has guessed."""

    def __init__(self, keys: Encoder, max_memory: float, *, forgets: bool) -> None:
        self.due = _FIRST_LOOK if 0 < keys.leaves <= _MOST_LEAVES else math.inf
        """The number of states at which to look next."""
        self.is_waiting = False
        """Whether the last guess will pay if the search grows."""
        self._keys, self._max_memory, self._forgets = keys, max_memory, forgets
        self._ranking: Ranking | None = None
        self._ranges: Ranges | None = None
        self._misses, self.shape = 0, keys.codec.shape

    @property
    def is_early(self) -> bool:
        """Whether the first look is still to come."""
        return self.due == _FIRST_LOOK

    def wants_a_look(self, states: int, hashed: int) -> bool:
        """Whether a ranking could do better, with this many of the keys in hash tables."""
        self.due, self.is_waiting = 2 * states, False
        is_packed_loosely = self._ranking is None and self._keys.leaves > 1
        return is_packed_loosely or hashed > states // 16

    def _own_rank(self, row: tuple[int, ...]) -> int:
        table = self._keys.codec.packing.table
        return sum(leaf - low << shift for leaf, (low, _, shift) in zip(row, table, strict=True))

    def choose(self, rows: list[tuple[int, ...]], held: int, hashed: int) -> Ranking | None:
        """The ranking to move to now, if any, given some keys' rows, the latest first.

        Without one, the search would have to keep ``held`` states.
        """
        latest, earlier = rows[: len(rows) // 3], rows[len(rows) // 3 :]
        ranges = _with_room(Ranges.of_rows(earlier))
        ranges |= self._ranges or ranges
        ranking = Ranking.guess(earlier, ranges)
        self._ranges = ranges | _with_room(Ranges.of_rows(rows))
        if ranking is None or ranking == self._ranking:
            return None
        # Small keys index a bitmap as they are. Ranks help only if they bring it into the cache.
        if not hashed and max(map(self._own_rank, rows)) < max(4 * ranking.size, _CACHED_BITS):
            return None
        size = ranking.size // 8
        is_tight = self._forgets or size > self._max_memory * MEMORY_SHARE
        ample = _BYTES_A_KEY if hashed else _SCATTERED_BYTES_A_KEY
        if (enough := size / (_HASHED_BYTES_A_KEY if is_tight else ample)) > held:
            self.is_waiting = size <= min(_MOST_BYTES, self._max_memory / 8)
            self.due = min(self.due, self.due / 2 * enough / held)
            return None
        # A guess that the latest keys have outgrown already, as a counter does, would not last.
        if any(ranking.rank(row) < 0 for row in latest):
            self._misses += 1
            self.is_waiting = self._misses <= _MOST_MISSES
            return None
        self._ranking = ranking
        return ranking


def _with_room(ranges: Ranges) -> Ranges:
    """A sample shows all of a few values, but misses the ends of a longer range."""
    ends = []
    for low, high in zip(ranges.least, ranges.greatest, strict=True):
        if (span := high - low) >= _FEW_VALUES:
            low = 0 if 0 <= low <= span else low - span // 2
            high = low + 2 ** (high - low).bit_length() - 1
        ends.append((low, high))
    return Ranges(*map(tuple, zip(*ends, strict=True)))
