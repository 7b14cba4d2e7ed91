"""``engine="auto"`` for ``layers``, whose caller may change the problem between two of them.

Machine code starts again from the first layer, with a copy of the data. So it must find the layers
that were handed out, and Python goes on from those if the data changes later.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable
from itertools import chain
from time import perf_counter
from typing import Any, NamedTuple, Protocol, cast

from statesearch._core import CompileError, SearchError, SizedStates, Watch
from statesearch._engines.auto.handover import Candidates
from statesearch._engines.auto.searches import AutoSearch
from statesearch._engines.auto.supervisor import SLOWER
from statesearch._engines.python import PythonSearch
from statesearch._engines.search import Search

_MOST_KEPT = 2**22
"""How many states of the machine code's layers to keep for Python to go on from."""
_MOST_LOST_SECONDS = 0.2


class _NativeLayers(Search, Protocol):
    def has_data_changed(self) -> bool: ...

    def add_layers(self, max_depth: float) -> None: ...


class _Given(NamedTuple):
    """A layer that was handed out."""

    keys: list[Hashable] | tuple[()] = ()
    """Those of a layer of Python's. They cost little to keep, since it holds them anyway."""
    packed: SizedStates[Any] = ()
    """The states of a layer of the machine code's."""


class AutoLayers(AutoSearch):
    """A ``Search`` that grows by one layer a call."""

    def __init__(self, candidates: Candidates[Search], watch: Watch) -> None:
        super().__init__(candidates, watch)
        self._given: deque[_Given] = deque()
        """The latest layers."""
        self._last: SizedStates[Any] = ()
        self._kept = 0
        """How many of their states are the machine code's."""
        self._lost_seconds = 0.0
        """Beside Python. Looking for a change in much data can take longer than a layer does."""
        self._source: _NativeLayers | None = None
        """The native search, if the last layer came from it."""

    def grow(self, max_depth: float) -> None:
        known, was_native, began = len(self.sizes), self._is_native, perf_counter()
        super().grow(max_depth)
        self._source = cast(_NativeLayers, self._leader) if self._is_native else None
        if self._compilation.stays:
            self._given.clear()
            self._last = ()
        elif len(self.sizes) > known:
            if was_native:
                in_python = self.sizes[-1] * self._history.seconds_a_state
                self._lost_seconds += perf_counter() - began - in_python
            self._keep_last_layer()

    def _keep_last_layer(self) -> None:
        given, leader = self._given, self._leader
        self._last = leader.last_layer()
        if isinstance(leader, PythonSearch):
            given.append(_Given(leader.last_keys()))
        else:
            given.append(_Given(packed=self._last))
            self._kept += len(self._last)
        while self._kept > _MOST_KEPT or (self._rules.forgets and len(given) > 2):
            self._kept -= len(given.popleft().packed)

    def _keys(self, layer: _Given) -> Iterable[Hashable]:
        return layer.keys or map(self._rules.key, layer.packed)

    def _can_resume(self) -> bool:
        return len(self._given) == len(self.sizes) or (
            self._rules.forgets and len(self._given) == 2
        )

    def _is_one_call(self) -> bool:
        return False

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        return self._last if self._given and most is None else super().last_layer(most)

    def _work(self, search: Search) -> None:
        if not isinstance(search, PythonSearch):
            self._catch_up(cast(_NativeLayers, search))
        elif len(search.sizes) < len(self.sizes):
            if self._can_resume():
                keys = chain.from_iterable(map(self._keys, self._given))
                search.resume(self.sizes, keys, self._last)
            elif self._source is not None and self._source.has_data_changed():
                raise SearchError(
                    "The problem's data changed between two layers, after the search had moved to "
                    'machine code, which has a copy of it. Use engine="python".'
                )
        super()._work(search)

    def _catch_up(self, native: _NativeLayers) -> None:
        if self._lost_seconds > _MOST_LOST_SECONDS and self._can_resume():
            raise CompileError(SLOWER)
        key, first = self._rules.key, len(self.sizes) - len(self._given)
        for depth in range(max(len(native.sizes), first), len(self.sizes)):
            native.add_layers(depth)
            keys = set(self._keys(self._given[depth - first]))
            if native.sizes[depth:] != [len(keys)] or keys != set(map(key, native.last_layer())):
                raise CompileError("The problem's data changed between two layers.")
