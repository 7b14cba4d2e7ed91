"""A problem's methods as machine code, with a packing that a folder can hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import attrs
import numpy as np

from statesearch._core import Rules, Watch
from statesearch._engines.compiled import native
from statesearch._engines.compiled.layout.packing import Rows
from statesearch._engines.compiled.model import Model
from statesearch._engines.compiled.running.run import Faulted, TooWide
from statesearch._engines.compiled.running.stream import Sorter, Stream
from statesearch._engines.compiled.types import NEVER
from statesearch._engines.disk.encodings import Encoding, PackedEncoding
from statesearch._engines.disk.methods import Goal, GuardFailure, TaskContext
from statesearch._engines.disk.records import Records
from statesearch._engines.disk.text import Text

_ENCODED_AT_ONCE = 1024


class _StoredModel(Model):
    """Begins with a folder's shapes and packings, if it has any."""

    def __init__(
        self, rules: Rules, watch: Watch, examples: Sequence[Any], stored: PackedEncoding | None
    ) -> None:
        self._first_examples, self._stored = examples, stored
        super().__init__([attrs.evolve(rules, starts=rules.starts[:1])], watch, 1)

    def _begin(self) -> None:
        if stored := self._stored:
            self._data = stored.states.data
            self._shapes = [stored.states.shape, stored.keys.shape if stored.keys else NEVER]
            self._exact = list(self._shapes)
        has_changed = self._learn([*self.rules.starts, *self._first_examples])
        self._compile()
        if stored and not has_changed:
            self.states, self.keys = stored.states, stored.keys or stored.states


class CompiledMethods:
    """The compiled engine's model and kernels, on records in place of its log."""

    is_compiled = True

    def __init__(
        self,
        rules: Rules,
        text: Text,
        watch: Watch,
        examples: Sequence[Any],
        stored: PackedEncoding | None,
    ) -> None:
        self._text = text
        self._model = _StoredModel(rules, watch, examples, stored)
        self._prepare()

    def _prepare(self) -> None:
        model = self._model
        self._setup = model.setup(native.stream_kernels)
        self.sorter = Sorter(self._setup.functions)
        keys = model.keys if self._setup.is_keyed else None
        self.encoding = PackedEncoding(self._text, model.states, keys)
        self.encoding.describe()  # It refuses states that no folder can hold.

    def recompile(self, failure: GuardFailure, states: int) -> None:
        """Change to an encoding that gets further, or raise what Python or the compiler does."""
        trouble, latest = failure.args
        self._model.mend(trouble, states, latest)
        self._prepare()

    @contextmanager
    def _stream(self, context: TaskContext) -> Iterator[Stream]:
        stream = Stream(self._setup, 8 * context.store.batch, context.cancel)
        try:
            yield stream
        except (TooWide, Faulted) as trouble:
            raise GuardFailure(attrs.evolve(trouble), stream.latest()) from None

    def _exact(self, packed: Rows) -> str:
        return self._text.exact(next(self.encoding.states.decode(packed.tobytes())))

    def successors(
        self, batches: Iterable[Records], context: TaskContext
    ) -> Iterator[Records | Goal]:
        with self._stream(context) as stream:
            for packed in map(self.encoding.packed, batches):
                for found in stream.successors(packed):
                    context.tick()
                    if (goal := stream.first_goal()) is not None:
                        parent = packed[found.parents[goal]]
                        yield Goal(self._exact(found.states[goal]), self._exact(parent))
                        return
                    yield self.encoding.records(found.keys, found.states)

    def parent(self, batches: Iterable[Records], child: Any, context: TaskContext) -> str | None:
        with self._stream(context) as stream:
            wanted = next(stream.pack(self._model.rows([child]))).keys.copy()
            for packed in map(self.encoding.packed, batches):
                for found in stream.successors(packed):
                    context.tick()
                    if len(places := np.flatnonzero((found.keys == wanted).all(axis=1))):
                        return self._exact(packed[found.parents[places[0]]])
        return None

    def encode(self, states: Iterable[Any], context: TaskContext) -> Iterator[Records]:
        waiting = iter(states)
        parts = iter(lambda: list(islice(waiting, _ENCODED_AT_ONCE)), [])
        return self._packed(map(self._model.rows, parts), context)

    def recode(self, batch: Records, old: Encoding, context: TaskContext) -> Iterator[Records]:
        if not isinstance(old, PackedEncoding) or old.states.shape != self.encoding.states.shape:
            return self.encode(old.decode(batch), context)
        packed, step = old.packed(batch), 8 * _ENCODED_AT_ONCE
        parts = (packed[start : start + step].tobytes() for start in range(0, len(packed), step))
        return self._packed(map(old.states.packing.unpack, parts), context)

    def _packed(self, parts: Iterable[Rows], context: TaskContext) -> Iterator[Records]:
        with self._stream(context) as stream:
            for found in (found for rows in parts for found in stream.pack(rows)):
                context.tick()
                yield self.encoding.records(found.keys, found.states)

    def close(self) -> None:
        self._model.close()
