"""When breadth-first search asks for code that is made for just its packing and its ranking.

Such code is a tenth faster, and takes LLVM up to a second, on a core that the search could use.
"""

from __future__ import annotations

import functools
from collections.abc import Hashable

import attrs

from statesearch._core import LimitReached, Watch
from statesearch._engines.native.layer_steps import LayerSteps

_SECONDS = 1.0
# With fewer states than this, the packing and the ranking are likely to change.
_SETTLED_STATES = 2**19
# The search goes on growing while LLVM works, and LLVM ends the process if memory runs out.
_SPARE_BYTES = 2**30


@attrs.define
class _History:
    """That of all the searches of one piece of code."""

    seconds: float = 0
    """Their time since LLVM was last asked."""
    has_asked: bool = False


@functools.lru_cache(maxsize=256)
def _history(code: Hashable) -> _History:
    return _History()


class Specializer:
    """It serves one attempt."""

    def __init__(self, steps: LayerSteps, code: Hashable, watch: Watch) -> None:
        self._steps, self._history, self._watch = steps, _history(code), watch
        self._next_look, self._has_asked = 0, False

    def after_batch(self, seconds: float, states: int, *, may_rank: bool) -> None:
        """Count a batch's time, and take or ask for the code if that is due."""
        history = self._history
        history.seconds += seconds
        if history.seconds >= _SECONDS and states >= _SETTLED_STATES and not may_rank:
            history.seconds = 0
            try:
                self._watch.reserve(_SPARE_BYTES)
            except LimitReached:
                return
            history.has_asked = self._has_asked = True
            self._steps.specialize(may_make=True)
        elif self._has_asked or (history.has_asked and states >= self._next_look):
            self._next_look = 2 * states
            self._steps.specialize(may_make=False)
