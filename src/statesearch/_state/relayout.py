"""Where a row's leaves go when the arrays of its shape have grown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import attrs

from statesearch._state.packing import HIGHEST, Ranges
from statesearch._state.shapes import Array, Choice, Record, Shape

Guard = tuple[int, int, int]
"""An old leaf, and the least and the greatest value with which it lets a part be there."""


class Length(NamedTuple):
    """The new leaf of an array whose length has begun to vary. Where there is no array, it is 0."""

    leaf: int
    value: int
    guards: tuple[Guard, ...]


@attrs.define
class Relayout:
    """For each new leaf, the old one that it copies, or else -1 for a 0 or one of the lengths."""

    sources: list[int] = attrs.Factory(list)
    lengths: list[Length] = attrs.Factory(list)

    @classmethod
    def between(cls, old: Shape, new: Shape) -> Relayout:
        """That for two shapes that differ only by growth."""
        (relayout := cls())._add(old, new, 0, ())
        return relayout

    def _add(self, old: Shape, new: Shape, at: int, guards: tuple[Guard, ...]) -> None:
        end = len(self.sources) + new.width
        inner: Sequence[tuple[Shape, Shape, tuple[Guard, ...]]] = ()
        if old == new:
            self.sources += range(at, at + old.width)
        elif isinstance(old, Array) and isinstance(new, Array):
            assert old.capacity <= new.capacity
            if new.varies and not old.varies:
                self.lengths.append(Length(len(self.sources), max(old.capacity, 0), guards))
            self.sources += [at if old.varies else -1] * new.varies
            places = range(old.capacity)
            inner = [(old.item, new.item, ((at, n + 1, HIGHEST),) * old.varies) for n in places]
            at += old.varies
        elif isinstance(old, Choice) and isinstance(new, Choice):
            pairs = enumerate(zip(old.options, new.options, strict=True))
            inner = [(before, after, ((at, n, n),)) for n, (before, after) in pairs]
            self.sources.append(at)
            at += 1
        else:
            assert isinstance(old, Record)
            assert isinstance(new, Record)
            inner = [(*pair, ()) for pair in zip(old.parts, new.parts, strict=True)]
        for before, after, more in inner:
            self._add(before, after, at, guards + more)
            at += before.width
        self.sources += [-1] * (end - len(self.sources))

    def ranges(self, old: Ranges) -> Ranges:
        """The ranges of the new rows."""
        least, greatest = (
            [0 if source < 0 else ends[source] for source in self.sources]
            for ends in (old.least, old.greatest)
        )
        for length in self.lengths:
            greatest[length.leaf] = length.value
        return Ranges(tuple(least), tuple(greatest))
