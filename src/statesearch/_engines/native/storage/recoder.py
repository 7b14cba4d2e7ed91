"""Giving stored codes another encoding, when a value has outgrown the old one."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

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
    NO_NUMBER,
    Encoder,
    decode,
    encode,
    expand_codes,
)
from statesearch._engines.native.storage.index import Reserve, fill_index
from statesearch._engines.native.storage.pages import Pages
from statesearch._state import Codec, Ranges, Relayout

__unchecked__ = True

_LEAVES_AT_ONCE = 2**22  # Limits are looked at between calls.


class Column(NamedTuple):
    """Some codes, ``stride`` words apart."""

    codes: Words
    count: int  # type: ignore[assignment]
    stride: int = 1


class Recoder(Struct):
    """It reads all the codes of one encoder, first for their ranges and then to replace them."""

    old: Encoder
    new: Encoder
    row: Words
    scratch: Words
    new_rows: Words
    new_scratch: Words
    least: Words
    greatest: Words
    sources: Words
    lengths: Words
    """A ``Relayout``. A length is its leaf, its value and its guards' number, and then those."""
    done: int

    def __init__(self, encoder: Encoder, columns: Sequence[Column], reserve: Reserve) -> None:
        super().__init__(old=encoder, row=Words.of((), 1 + encoder.leaves + LANES) + 1)
        # The word before the row is the 0 that a source of -1 asks for.
        self.scratch = encoder.scratch()
        self._columns, self._reserve = [x for x in columns if x.count], reserve

    def _slices(self) -> Iterator[Column]:
        step = _LEAVES_AT_ONCE // (self.old.leaves + 8) + 1
        for codes, count, stride in self._columns:
            for first in range(0, count, step):
                self._reserve(0)
                yield Column(codes + stride * first, min(step, count - first), stride)

    def survey(self) -> Ranges | None:
        """The ranges of the rows, if there are any."""
        leaves = self.old.leaves
        if not self._columns:
            return None
        first = self.old.packed(array("q", self._columns[0].codes.read(1)).tobytes()).rows()[0]
        self.least, self.greatest = Words.of(first, LANES), Words.of(first, LANES)
        for column in self._slices():
            self.old.kernels["survey_codes"](self, *column)
        return Ranges(tuple(self.least.read(leaves)), tuple(self.greatest.read(leaves)))

    def recode(self, codec: Codec, relayout: Relayout) -> None:
        """Change the encoder and its codes to a codec that covers them. If it raises, none has."""
        old, kernels, total = self.old, self.old.kernels, sum(x.count for x in self._columns)
        new = self.new = Encoder(codec, kernels)
        self.new_rows = Words.of((), (new.leaves + 1) * new.block + LANES)
        self.new_scratch = new.scratch()
        self.sources = Words.of(relayout.sources)
        lengths = ([*x[:2], len(x.guards), *chain(*x.guards)] for x in relayout.lengths)
        self.lengths = Words.of([*chain(*lengths), -1])
        self._reserve(8 * total)
        pages = Pages(8 * total)
        recoded = Words(pages.address)
        for column in self._slices():
            self.done = 0
            while (status := kernels["recode"](self, *column, recoded)) != FITS:
                assert status == NO_NUMBER
                new.tree.grow_if_full(self._reserve)
            recoded += column.count
        recoded = Words(pages.address)
        for column in self._columns:
            kernels["copy_codes"](recoded, *column)
            recoded += column.count
        old.use(codec, new.tree)


def survey_codes(recoder: Recoder, codes: Words, count: int, stride: int) -> int:
    """Widen the ranges to cover these codes."""
    row, least, greatest = recoder.row, recoder.least, recoder.greatest
    for index in range(count):
        decode(recoder.old, codes + stride * index, row, recoder.scratch)
        leaves, outside = recoder.old.leaves, splat(0)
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


def _lay_out(recoder: Recoder, new_row: Words) -> None:
    row, sources, length = recoder.row, recoder.sources, recoder.lengths
    for leaf in range(recoder.new.leaves):
        new_row[leaf] = row[sources[leaf]]
    while length[0] >= 0:
        value, guard = length[1], length + 3
        for _ in range(length[2]):
            if not is_below(row[guard[0]] - guard[1], guard[2] - guard[1] + 1):
                value = 0
            guard = guard + 3
        new_row[length[0]], length = value, guard


def recode(recoder: Recoder, codes: Words, count: int, stride: int, recoded: Words) -> int:
    """Write the new code for each, after the first ``done``."""
    new = recoder.new
    while size := min(count - (first := recoder.done), new.block):
        for index in range(size):
            decode(recoder.old, codes + stride * (first + index), recoder.row, recoder.scratch)
            _lay_out(recoder, recoder.new_rows + (new.leaves + 1) * index)
        if status := encode(new, recoder.new_rows, size, recoded + first, recoder.new_scratch):
            return status
        recoder.done = first + size
    return FITS


def copy_codes(source: Words, codes: Words, count: int, stride: int) -> int:
    """Write a column."""
    for index in range(count):
        codes[stride * index] = source[index]
    return 0


STORE_KERNELS = fill_index, expand_codes, survey_codes, recode, copy_codes
