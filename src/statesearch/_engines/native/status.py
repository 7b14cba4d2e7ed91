"""How a kernel or a compiled method can end early, and the exceptions for what Python must settle.

The compiler's own statuses are ``CANCELLED``, ``OUT_OF_ARENA``, and the faults.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import attrs

from statesearch._compiler import FIRST_FAULT
from statesearch._state import Codec, Ranges

T = TypeVar("T")

GOAL = 1
OUT_OF_REACH = 2
PAUSED = 3
OVERTAKEN = 4
"""A walker has passed the place at which another found the outcome."""
FULL = -3
"""There are more successors than rows for them."""
STATE_TOO_WIDE = -4
KEY_TOO_WIDE = -5
NO_ROOM = -6
TOO_MANY_STATES = -7
COST_OVERFLOW = -8
NOT_WHOLE = -9
"""A cost or an estimate is a float, in a search that has taken them for ints."""
TREE_IS_FULL = -10
LOOK_AHEAD = -11
"""It is time to prepare the next nodes."""
TABLE_IS_FULL = -12
NO_LABEL_ROOM = -13
UNLIKE_MEASURES = NEW_LABEL = -14
"""No search has both ``search_dominance`` and ``labels``."""
TOO_LONG = FIRST_FAULT + 1
"""A value has a length that its shape does not allow. This status and all below it are faults."""

DEAD_END = 2**63 - 1
"""The estimate that stands for ``math.inf``."""


class GuardFailure(Exception):
    """Machine code met something that it was not set up for. All before that has been done."""

    latest = b""
    """From a caller with no store: some of its latest states, packed, to show how they grow."""


@attrs.define(eq=False)
class TooWide(GuardFailure):
    """A leaf does not fit the packing."""

    of_key: bool
    ranges: Ranges


@attrs.define(eq=False)
class Faulted(GuardFailure):
    """A compiled method handed a state to Python."""

    status: int
    method: str
    row: list[int]
    yielded: int
    """How many successors it had given."""
    codec: Codec | None = None
    """That of the row, if it may not be the problem's."""


class NotWhole(GuardFailure):
    """A cost or an estimate is a float."""


@attrs.define(eq=False)
class Uncovered(GuardFailure):
    """Python gave a state that the shape has no row for."""

    state: Any


def restarting(attempt: Callable[[], T], widen: Callable[[GuardFailure], object]) -> T:
    """What ``attempt`` gives, once it no longer ends in a failure that ``widen`` can allow for."""
    while True:
        try:
            return attempt()
        except GuardFailure as error:
            failure = error.with_traceback(None)
        widen(failure)  # Outside the handler, so that the user's exception is not chained to it.
