"""``engine="auto"`` for ``layers``, whose caller may change the problem between two of them.

Machine code starts again from the first layer, with a copy of the data. So it must find the layers
that were handed out, and Python goes on from those if the data changes later.
"""

from __future__ import annotations

from collections import deque
from time import perf_counter
from typing import Any

from statesearch._core import CompileError, SearchError, SizedStates
from statesearch._engines.auto import AutoSearch

_MOST_KEPT = 2**22
"""How many states of the machine code's layers to keep for Python to go on from."""
_MOST_LOST_SECONDS = 0.2


class AutoLayers(AutoSearch):
    """A ``Search`` that grows by one layer a call."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments, hands_back_states=True, is_one_call=False)
        self._given: deque[SizedStates[Any]] = deque()
        """The latest layers."""
        self._kept = 0
        """How many of their states are the machine code's."""
        self._lost_seconds = 0.0
        """Beside Python. Looking for a change in much data can take longer than a layer does."""

    def grow(self, max_depth: float) -> None:
        known, was_native, began = len(self.sizes), self._is_native, perf_counter()
        super().grow(max_depth)
        if self._stays:
            self._given.clear()
        elif len(self.sizes) > known:
            if was_native:
                in_python = self.sizes[-1] * self._history.seconds_a_state
                self._lost_seconds += perf_counter() - began - in_python
            self._keep_last_layer()

    def _keep_last_layer(self) -> None:
        given = self._given
        given.append(layer := self._leader.last_layer())
        self._kept += _packed(layer)
        while self._kept > _MOST_KEPT or (self._sides[0].forgets and len(given) > 2):
            self._kept -= _packed(given.popleft())

    def _can_resume(self) -> bool:
        return len(self._given) == len(self.sizes) or (
            self._sides[0].forgets and len(self._given) == 2
        )

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        return self._given[-1] if self._given and most is None else super().last_layer(most)

    def _work(self, search: Any) -> None:
        if search is not self._python:
            self._catch_up(search)
        elif len(search.sizes) < len(self.sizes):
            if self._can_resume():
                keys = (self._sides[0].key(x) for layer in self._given for x in layer)
                search.resume(self.sizes, keys, self._given[-1])
            elif self._leader.has_data_changed():
                raise SearchError(
                    "The problem's data changed between two layers, after the search had moved to "
                    'machine code, which has a copy of it. Use engine="python".'
                )
        super()._work(search)

    def _catch_up(self, native: Any) -> None:
        if self._lost_seconds > _MOST_LOST_SECONDS and self._can_resume():
            raise CompileError("The machine code proved slower than Python.")
        key, first = self._sides[0].key, len(self.sizes) - len(self._given)
        for depth in range(max(len(native.sizes), first), len(self.sizes)):
            native.add_layers(depth)
            keys = set(map(key, self._given[depth - first]))
            if native.sizes[depth:] != [len(keys)] or keys != set(map(key, native.last_layer())):
                raise CompileError("The problem's data changed between two layers.")


def _packed(layer: SizedStates[Any]) -> int:
    """Python's layers cost little to keep, since it holds their states anyway."""
    return 0 if isinstance(layer, list) else len(layer)
