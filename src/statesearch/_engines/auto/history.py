"""What this process has learnt from its searches of each piece of code."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Hashable

import attrs

from statesearch._core import Counts

TO_LOAD, TO_COMPILE = 0.03, 0.05
"""The seconds in Python after which to look in the caches, and after which to compile."""
CALL_SECONDS = 0.0005
"""About what any call of the native engine costs, once its code is loaded."""
CLEAR_LEAD = 3
"""With this ``large_lead``, a search begins in machine code."""


@attrs.define
class History:
    """That of one piece of code."""

    seconds: float = 0
    """The time in Python since the code was last compiled or refused."""
    due: float = TO_LOAD
    """How much of that calls for the next try."""
    pending: list[threading.Event] = attrs.Factory(list)
    """What LLVM is working on."""
    refusal: str = ""
    """The reason to log for a search that ends in Python."""
    refusals: int = 0
    has_had_notice: bool = False
    is_loaded: bool = False
    snapshots: int = 0
    snapshot_credit: float = 0
    """How many searches have noted their data, and the seconds that later ones may spend so."""
    overhead: float = CALL_SECONDS
    """The time that the last native search took to set up."""
    trust: float = 0.25
    """Python may spend so many times that before it is measured again: the first are too long."""
    native_seconds: float = 0
    seconds_a_state: float = 0
    seconds_an_expansion: float = 0
    """In Python."""
    large_lead: int = 0
    """How many more of the last searches Python would have been slower for than quicker."""

    def in_python(self, search: Counts) -> float:
        """About how long Python would take to get as far. It may expand a state many times."""
        for_states = search.states * self.seconds_a_state
        return max(for_states, search.expanded * self.seconds_an_expansion)

    def note_setup(self, seconds: float) -> None:
        """Note how long a native search took to set up."""
        self.overhead, self.trust = CALL_SECONDS + seconds, 4 * self.trust

    def seconds_to_wait(self, seconds: float) -> float:
        """Until the next try, for a search that has had these seconds in Python."""
        if not self.is_loaded:
            return self.due - self.seconds
        return min(self.overhead - seconds, self.trust * self.overhead - self.seconds)

    def count(self, *, is_large: bool) -> None:
        """Note a search that has ended."""
        self.large_lead = min(max(self.large_lead + (1 if is_large else -1), 0), 2 * CLEAR_LEAD)

    def is_with_llvm(self) -> bool:
        return bool(self.pending) and not all(done.is_set() for done in self.pending)


@functools.lru_cache(maxsize=256)
def history_of(code: Hashable) -> History:
    """The one that all searches with this key share."""
    return History()


if hasattr(os, "register_at_fork"):  # What waits for LLVM is not there in the child.
    os.register_at_fork(after_in_child=history_of.cache_clear)
