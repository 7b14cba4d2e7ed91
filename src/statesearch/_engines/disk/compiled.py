"""A problem's methods as machine code, with a packing that a folder can hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any

import numpy as np

from statesearch._core import Counts, Rules, Watch
from statesearch._engines.disk.encodings import Encoding, PackedEncoding, Rows, described
from statesearch._engines.disk.methods import Goal, TaskContext
from statesearch._engines.disk.records import Records
from statesearch._engines.disk.text import Text
from statesearch._engines.native import BatchExpander, Found, GuardFailure, Stream


class CompiledMethods:
    """The native engine's batches, as records."""

    is_compiled = True

    def __init__(
        self,
        rules: Rules,
        text: Text,
        watch: Watch,
        counts: Counts,
        examples: Sequence[Any],
        stored: PackedEncoding | None,
    ) -> None:
        """It keeps the ``stored`` encoding if it can. Otherwise it fits one to the examples."""
        self._text = text
        self._expander = self.sorter = BatchExpander(rules, watch, counts)
        if not (stored and self._adopt(stored)):
            self._expander.cover(examples)
            self._describe()

    def _adopt(self, encoding: PackedEncoding) -> bool:
        self.encoding = encoding
        return self._expander.adopt(encoding.states, encoding.keys or encoding.states)

    def _describe(self) -> None:
        """Use the codecs as every other process will read them, or raise ``CompileError``."""
        own = PackedEncoding(self._text, self._expander.states, self._expander.keys)
        encoding = described(own.describe(), self._text)
        if not (isinstance(encoding, PackedEncoding) and self._adopt(encoding)):
            self.encoding = own

    def widen(self, failure: GuardFailure, states: int) -> None:
        """Change to an encoding that gets further, or raise what Python or the compiler does."""
        self._expander.widen(failure, states)
        self._describe()

    def cross_check(self, layer: Iterable[Any], expanded: int, *, is_last: bool) -> None:
        """Compare with Python on a state of a layer that has been expanded, if there is time."""
        if is_last or self._expander.cross_check.is_affordable():
            self._expander.cross_check.check(islice(layer, 1), expanded, is_last=is_last)

    def _stream(self, context: TaskContext) -> AbstractContextManager[Stream]:
        return self._expander.stream(8 * context.store.batch, context.cancel)

    def _exact(self, packed: Rows) -> str:
        return self._text.exact(next(self.encoding.states.decode(packed.tobytes())))

    def successors(
        self, batches: Iterable[Records], context: TaskContext
    ) -> Iterator[Records | Goal]:
        with self._stream(context) as stream:
            for packed in map(self.encoding.packed, batches):
                for states, keys, parents in map(_arrays, stream.successors(packed)):
                    context.tick()
                    if (goal := stream.first_goal()) is not None:
                        yield Goal(self._exact(states[goal]), self._exact(packed[parents[goal]]))
                        return
                    yield self.encoding.records(keys, states)

    def parent(self, batches: Iterable[Records], child: Any, context: TaskContext) -> str | None:
        with self._stream(context) as stream:
            wanted = _arrays(next(stream.pack([child])))[1].copy()
            for packed in map(self.encoding.packed, batches):
                for _, keys, parents in map(_arrays, stream.successors(packed)):
                    context.tick()
                    if len(places := np.flatnonzero((keys == wanted).all(axis=1))):
                        return self._exact(packed[parents[places[0]]])
        return None

    def encode(self, states: Iterable[Any], context: TaskContext) -> Iterator[Records]:
        with self._stream(context) as stream:
            yield from self._records(stream.pack(_ticking(states, context)), context)

    def recode(self, batch: Records, old: Encoding, context: TaskContext) -> Iterator[Records]:
        own = self._expander.states
        with self._stream(context) as stream:
            same = own.laid_out_as(old.states) if isinstance(old, PackedEncoding) else None
            if isinstance(old, PackedEncoding) and same and same.shape == own.shape:
                yield from self._records(stream.repack(old.packed(batch), same.packing), context)
            else:
                states = _ticking(old.decode(batch), context)
                yield from self._records(stream.pack(states), context)

    def _records(self, found: Iterable[Found], context: TaskContext) -> Iterator[Records]:
        for states, keys, _ in map(_arrays, found):
            context.tick()
            yield self.encoding.records(keys, states)


def _ticking(states: Iterable[Any], context: TaskContext) -> Iterator[Any]:
    for state in states:
        context.tick()
        yield state


def _arrays(found: Found) -> tuple[Rows, Rows, Any]:
    parents = np.frombuffer(found.parents, np.uint32)
    states, keys = (np.frombuffer(x, np.int64).reshape(len(parents), -1) for x in found[:2])
    return states, keys, parents
