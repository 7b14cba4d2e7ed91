"""Giving stored codes another encoding, when a value has outgrown the old one."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import attrs

from statesearch._compiler import (
    LANES,
    Struct,
    Words,
    is_below,
    load_vector,
    or_lanes,
    splat,
    store_vector,
)
from statesearch._engines.native.storage.encoder import (
    FITS,
    Encoder,
    decode,
    encode,
    expand_codes,
)
from statesearch._engines.native.storage.index import Reserve, fill_index
from statesearch._engines.native.storage.pages import Pages
from statesearch._engines.workers import WorkerPool
from statesearch._state import Codec, Ranges, Relayout

__unchecked__ = True

_LEAVES_AT_ONCE = 2**22  # Limits are looked at between calls.


class Column(NamedTuple):
    """Some codes, ``stride`` words apart."""

    codes: Words
    count: int  # type: ignore[assignment]
    stride: int = 1


class _Slice(Struct):
    """Some of a column's codes, and one thread's means to read and replace them."""

    codes: Words
    count: int
    stride: int
    old: Encoder
    row: Words
    scratch: Words
    least: Words
    greatest: Words
    new: Encoder
    new_rows: Words
    new_scratch: Words
    recoded: Words
    done: int
    sources: Words
    lengths: Words
    """A ``Relayout``. A length is its leaf, its value and its guards' number, and then those."""


class Recoder:
    """It reads all the codes of one encoder, first for their ranges and then to replace them."""

    def __init__(
        self, encoder: Encoder, columns: Sequence[Column], reserve: Reserve, pool: WorkerPool
    ) -> None:
        self.old, self._reserve, self._pool = encoder, reserve, pool
        self._columns = [each for each in columns if each.count]

    def _teams(self) -> Iterator[list[_Slice]]:
        """A slice for each thread, until all the codes have been in one."""
        old, step = self.old, _LEAVES_AT_ONCE // (self.old.leaves + 8) + 1
        parts = (
            (codes + stride * first, min(step, count - first), stride)
            for codes, count, stride in self._columns
            for first in range(0, count, step)
        )
        while some := list(islice(parts, self._pool.size)):
            self._reserve(0)
            team = [_Slice(old=old, scratch=old.scratch()) for _ in some]
            for each, part in zip(team, some, strict=True):
                # The word before the row is the 0 that a source of -1 asks for.
                each.row = Words.of((), 1 + old.leaves + LANES) + 1
                each.codes, each.count, each.stride = part
            yield team

    def _run(self, kernel: Callable[[_Slice], int], team: list[_Slice]) -> None:
        waiting, code = iter(team), self.old.kernels[kernel]
        self._pool.share(lambda _: list(map(code, waiting)), len(team))

    def survey(self) -> Ranges | None:
        """The ranges of the rows, if there are any."""
        if not self._columns:
            return None
        rows = self.old.packed(array("q", self._columns[0].codes.read(1)).tobytes()).rows()
        ranges = Ranges(rows[0], rows[0])
        for team in self._teams():
            for each in team:
                each.least, each.greatest = (Words.of(x, LANES) for x in attrs.astuple(ranges))
            self._run(survey_codes, team)
            ends = (end for each in team for end in (each.least, each.greatest))
            ranges = Ranges.of_rows(end.read(self.old.leaves) for end in ends)
        return ranges

    def recode(self, codec: Codec, relayout: Relayout) -> None:
        """Change the encoder and its codes to a codec that covers them. If it raises, none has."""
        new, total = Encoder(codec, self.old.kernels), sum(x.count for x in self._columns)
        listed = ([*x[:2], len(x.guards), *chain(*x.guards)] for x in relayout.lengths)
        sources, lengths = Words.of(relayout.sources), Words.of([*chain(*listed), -1])
        self._reserve(8 * total)
        pages = Pages(8 * total, dense=True)
        recoded = Words(pages.address)
        for team in self._teams():
            for each in team:
                each.new, each.new_scratch = new, new.scratch()
                each.new_rows = Words.of((), (new.leaves + 1) * new.block + LANES)
                each.sources, each.lengths = sources, lengths
                each.recoded, recoded = recoded, recoded + each.count
            self._run(recode, team)
            while team := [each for each in team if each.done < each.count]:
                new.tree.grow_if_full(self._reserve)
                self._run(recode, team)
        recoded = Words(pages.address)
        for column in self._columns:
            new.kernels[copy_codes](recoded, *column)
            recoded += column.count
        self.old.use(codec, new.tree)


def survey_codes(part: _Slice) -> int:
    """Widen its ranges to cover its codes."""
    codes, count, stride = part.codes, part.count, part.stride
    row, least, greatest = part.row, part.least, part.greatest
    for index in range(count):
        decode(part.old, codes + stride * index, row, part.scratch)
        leaves, outside = part.old.leaves, splat(0)
        store_vector(row + leaves, outside)
        for leaf in range(0, leaves, LANES):
            low, value = load_vector(least + leaf), load_vector(row + leaf)
            high = load_vector(greatest + leaf)
            outside = outside | value - low | high - value | high - low
        # With no sign among the three, the value is in range even if they may have wrapped.
        for leaf in range(leaves if or_lanes(outside) < 0 else 0):
            least[leaf], greatest[leaf] = (
                min(least[leaf], row[leaf]),
                max(greatest[leaf], row[leaf]),
            )
    return 0


def _lay_out(part: _Slice, new_row: Words) -> None:
    row, sources, length = part.row, part.sources, part.lengths
    for leaf in range(part.new.leaves):
        new_row[leaf] = row[sources[leaf]]
    while length[0] >= 0:
        value, guard = length[1], length + 3
        for _ in range(length[2]):
            if not is_below(row[guard[0]] - guard[1], guard[2] - guard[1] + 1):
                value = 0
            guard = guard + 3
        new_row[length[0]], length = value, guard


def recode(part: _Slice) -> int:
    """Write the new code for each, after the first ``done``. It stops if the tree is full."""
    new, codes, count, stride = part.new, part.codes, part.count, part.stride
    while size := min(count - (first := part.done), new.block):
        for index in range(size):
            decode(part.old, codes + stride * (first + index), part.row, part.scratch)
            _lay_out(part, part.new_rows + (new.leaves + 1) * index)
        if status := encode(new, part.new_rows, size, part.recoded + first, part.new_scratch):
            return status
        part.done = first + size
    return FITS


def copy_codes(source: Words, codes: Words, count: int, stride: int) -> int:
    """Write a column."""
    for index in range(count):
        codes[stride * index] = source[index]
    return 0


STORE_KERNELS = fill_index, expand_codes, survey_codes, recode, copy_codes
