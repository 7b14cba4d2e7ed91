"""Shards: files of sorted records, read a block at a time, with every block checked.

A shard is its blocks and then its index. The index has five words for each block: its first and
last hash, its number of records, its size, and its CRC-32. The journal has the index's own CRC-32.
"""

from __future__ import annotations

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np

from statesearch._engines.disk import files
from statesearch._engines.disk.records import Column, Records, join

TEXT = -1
"""In place of a column's width, where the items are lines of text."""
FAN_IN = 64
"""The most tables that are merged at once. A merge reads a block or two too many from each."""

_WORD = np.dtype("<u8")
_FIRST, _LAST, _COUNT, _SIZE, _CHECKSUM = range(5)
_SMALLEST_BLOCK = 2**12


class Shard(NamedTuple):
    """What is known about a shard without opening it. None is empty."""

    name: str
    records: int
    size: int
    blocks: int
    checksum: int
    first: int
    last: int


Table = tuple[Shard, ...]
"""Shards with ranges of hashes that do not overlap, in order."""


class Piece(NamedTuple):
    """Some of a shard's records, by their places."""

    shard: Shard
    start: int
    stop: int


def count(shards: Iterable[Shard]) -> int:
    """How many records they hold."""
    return sum(shard.records for shard in shards)


def overlapping(table: Table, first: int, last: int) -> Table:
    """The shards that may hold hashes in a range."""
    start = bisect_left(table, first, key=lambda shard: shard.last)
    return table[start : bisect_right(table, last, key=lambda shard: shard.first)]


@attrs.frozen
class Store:
    """Where the shards of one encoding are, and how much of them to hold at once."""

    path: Path
    prefix: str
    widths: tuple[int, int]
    """The bytes of an item in the column of keys and of states, or 0 where there is none."""
    batch: int
    """The most :meth:`weight` that a task sorts at once."""

    def weight(self, records: int, size: int) -> int:
        """About how much memory records take, given their size in a file."""
        return size + records * (96 if TEXT in self.widths else 8 * any(self.widths))

    def write(self, records: Records, *, is_lasting: bool) -> Shard:
        """Store sorted records. A lasting shard is on the disk itself by the time this returns."""
        path = self.path / files.new_name(self.prefix, "shard")
        size = len(self._bytes(records[:256])) * max(len(records) / 256, 1)
        block_size = max(min(size / 64, self.batch / FAN_IN / 2), _SMALLEST_BLOCK)
        step, rows = max(int(len(records) * block_size / size), 1), []
        try:
            with files.writing(path), open(path, "xb") as file:
                for start in range(0, len(records), step):
                    block = records[start : start + step]
                    data, ends = self._bytes(block), block.hashes[[0, -1]].tolist()
                    rows.append([*ends, len(block), file.write(data), zlib.crc32(data)])
                file.write(index := np.array(rows, _WORD).tobytes())
                if is_lasting:
                    files.sync(file)
                sizes = len(records), file.tell(), len(rows)
        except BaseException:
            files.remove(path)
            raise
        return Shard(path.name, *sizes, zlib.crc32(index), rows[0][_FIRST], rows[-1][_LAST])

    def _bytes(self, block: Records) -> bytes | memoryview:
        columns: list[Any] = [each for each in (block.keys, block.states) if each is not None]
        hashes = block.hashes.astype(_WORD, copy=False).view(np.uint8).data
        if TEXT in self.widths:
            columns = [b"\n".join(np.concatenate(columns).tolist())]
        return b"".join([hashes, *columns]) if columns else hashes

    def _block(self, data: bytes, count: int) -> Records:
        hashes, at = np.frombuffer(data, _WORD, count), 8 * count
        if TEXT in self.widths:
            lines = np.array(data[at:].split(b"\n"), object)
            return Records(hashes, lines[:count], lines[count:])
        columns = []
        for width in self.widths:
            columns.append(np.frombuffer(data, f"S{width}", count, at) if width else None)
            at += width * count
        return Records(hashes, *columns)

    def _read(
        self, shard: Shard, choose: Callable[[Column], Column]
    ) -> Iterator[tuple[int, Records]]:
        """The blocks for which ``choose(index)`` is true, each after its first record's place."""
        path = self.path / shard.name
        with files.reading(path), open(path, "rb") as file:

            def checked(start: int, size: int, checksum: int) -> bytes:
                file.seek(start)
                if zlib.crc32(data := file.read(size)) != checksum or len(data) != size:
                    raise files.damaged(path)
                return data

            size = 5 * 8 * shard.blocks
            index = np.frombuffer(checked(shard.size - size, size, shard.checksum), _WORD)
            index = index.reshape(-1, 5)
            starts, chosen = index.cumsum(axis=0) - index, choose(index)
            for row, start in zip(index[chosen].tolist(), starts[chosen].tolist(), strict=True):
                data = checked(start[_SIZE], row[_SIZE], row[_CHECKSUM])
                yield start[_COUNT], self._block(data, row[_COUNT])

    def between(self, shard: Shard, first: int, last: int) -> list[Records]:
        """The records whose hashes lie in a range."""
        blocks = self._read(shard, lambda i: (i[:, _LAST] >= first) & (i[:, _FIRST] <= last))
        parts = (block[block.places(first, last)] for _, block in blocks)
        return [part for part in parts if len(part)]

    def near(self, shard: Shard, hashes: Column) -> Iterator[Records]:
        """The blocks that may hold any of these sorted hashes."""

        def choose(index: Column) -> Column:
            below = hashes.searchsorted(index[:, _FIRST])
            return below < hashes.searchsorted(index[:, _LAST], "right")

        return (block for _, block in self._read(shard, choose))

    def batches(self, pieces: Sequence[Piece]) -> Iterator[Records]:
        """The records of these pieces, a small share of the memory at a time."""
        for piece in pieces:
            shard, held = piece.shard, list[Records]()
            most = shard.records * self.batch / 16 / self.weight(shard.records, shard.size)
            for block in self._blocks_of(piece):
                held.append(block)
                if len(held) * len(held[0]) >= most:
                    yield join(held)
                    held = []
            if held:
                yield join(held)

    def _blocks_of(self, piece: Piece) -> Iterator[Records]:
        def choose(index: Column) -> Column:
            ends = index[:, _COUNT].cumsum()
            chosen: Column = (ends > piece.start) & (ends - index[:, _COUNT] < piece.stop)
            return chosen

        for place, block in self._read(piece.shard, choose):
            yield block[max(piece.start - place, 0) : piece.stop - place]
