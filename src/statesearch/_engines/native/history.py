"""What the searches of one piece of code pass on to the next, whatever their data."""

from __future__ import annotations

import functools
from collections.abc import Hashable

import attrs

from statesearch._state import Packing


@attrs.define
class History:
    """Nothing in it changes a result."""

    general_seconds: float = 0
    """The time in general code, since LLVM was last asked to specialize it."""
    checking_debt: float = 0
    """The time that comparisons with Python have taken, beyond their share."""
    packings: dict[Hashable, Packing] = attrs.Factory(dict)
    """The last that a store came to, for each of a few kinds of row."""


@functools.lru_cache(maxsize=256)
def history_of(code: Hashable) -> History:
    """That of the searches with this ``code_key``."""
    return History()
