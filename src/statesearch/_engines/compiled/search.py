"""Compiled breadth-first search: one sweep after another, until one is wide enough."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import attrs

from statesearch._core import SizedStates
from statesearch._engines.compiled import native
from statesearch._engines.compiled.layout.codec import Codec
from statesearch._engines.compiled.model import Model
from statesearch._engines.compiled.running.run import Faulted, TooWide
from statesearch._engines.compiled.running.storage import Log
from statesearch._engines.compiled.running.sweep import Sweep
from statesearch._engines.search import sample


@attrs.frozen(eq=False)
class _Packed:
    """States that stay packed until they are asked for."""

    packed: bytes
    codec: Codec

    def __len__(self) -> int:
        return len(self.packed) // (8 * self.codec.packing.words)

    def __iter__(self) -> Iterator[Any]:
        return self.codec.decode(self.packed)


class CompiledSearch:
    """A ``Search`` on all the threads."""

    engine = "compiled"

    def __init__(self, model: Model) -> None:
        self.sizes: list[int] = []
        self.states = self.expanded = 0
        self.path: list[Any] | None = None
        self.exhausted = False
        self._model = model
        self._sweep: Sweep | None = None
        self._last_layer: tuple[Log, int, Codec] | None = None
        """Its log, which may be an earlier sweep's, its end there, and how to read it."""

    @property
    def depth(self) -> int:
        return max(len(self.sizes) - 1, 0)

    def grow(self, max_depth: float) -> None:
        model = self._model
        while True:
            self._check()
            if self._sweep is None:
                self._sweep = Sweep(model.setup(native.sweep_kernels), model.starts[0])
            try:
                return self._advance(self._sweep, max_depth)
            except (TooWide, Faulted) as error:
                trouble = attrs.evolve(error)  # The user's exception is not to be chained to it.
            model.mend(trouble, self._sweep.states, self._sweep.latest())
            self._sweep = None

    def _advance(self, sweep: Sweep, max_depth: float) -> None:
        try:
            self._model.drive(partial(sweep.advance, max_depth), [sweep], self._check)
        finally:
            self._catch_up()
        self.exhausted = sweep.exhausted
        if sweep.goal is not None:
            self.path = list(self._model.states.decode(sweep.log.at(sweep.path())))

    def _check(self) -> None:
        self._catch_up()
        self._model.watch.check(self)

    def _catch_up(self) -> None:
        if (sweep := self._sweep) is None:
            return
        self.states = max(self.states, sweep.states)
        self.expanded = max(self.expanded, sweep.expanded)
        for depth in range(len(self.sizes), len(sweep.ends)):
            self.sizes.append(sweep.ends[depth] - (depth and sweep.ends[depth - 1]))
        if self.sizes and len(sweep.ends) >= len(self.sizes):
            self._last_layer = sweep.log, sweep.ends[len(self.sizes) - 1], self._model.states

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        if self._last_layer is None:
            return ()
        log, end, codec = self._last_layer
        start = end - self.sizes[-1]
        if most is None:
            return _Packed(log.packed(start, end), codec)
        return _Packed(log.at(start + place for place in sample(end - start, most)), codec)

    def close(self) -> None:
        self._model.close()
        self._sweep = self._last_layer = None
