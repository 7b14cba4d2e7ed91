"""The journal: what a search has achieved, as lines that are only ever appended.

A line is a CRC-32 and a JSON object. The checksum runs on from the line before, so a line cannot be
lost or moved unnoticed. A last line with no end was cut short by a crash, and does not count.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from statesearch._core import passes_signal_errors
from statesearch._engines.disk import files
from statesearch._engines.disk.lock import Lock
from statesearch._engines.disk.shards import Shard, Table, count

NAME = "journal"


def is_scratch_or_shard(prefix: str, name: str) -> bool:
    """Whether the engine made up this name, for a folder whose files start with ``prefix``."""
    return re.fullmatch(rf"{prefix}-[0-9a-f]{{16}}\.(shard|live)", name) is not None


class Span(NamedTuple):
    """One table with the states of the layers from ``start`` to before ``stop``."""

    start: int
    stop: int
    table: Table


class Journal:
    """The progress of one question. It deletes the shards that it stops needing."""

    def __init__(self, path: Path, prefix: str, lock: Lock, *, forgets: bool) -> None:
        self.path, self.prefix, self.lock = path, prefix, lock
        self.encoding: dict[str, Any] | None = None
        self.sizes: list[int] = []
        self.layers: dict[int, Table] = {}
        """Those that are kept, by depth."""
        self.seen: list[Span] = []
        """Every kept layer once, with many thin ones merged into a single table."""
        self.exhausted = False
        self.trail: list[str] = []
        """The goal, one move past the last layer, and the states before it found so far."""
        self.forgets, self._file = forgets, path / NAME
        self._checksum = zlib.crc32(f"{prefix}/{path.name}".encode())
        self._length = 0
        self._open()

    def _open(self) -> None:
        self._begin()
        self._load()
        self._check_shards()
        self.remove_unused_files()

    @passes_signal_errors
    def _begin(self) -> None:
        with files.writing(self._file):
            self.path.mkdir(exist_ok=True)
            names = os.listdir(self.path)
            if not any(x == NAME or is_scratch_or_shard(self.prefix, x) for x in names):
                self._file.touch()
                files.sync_names(self.path.parent)
                for above in self.path.parent.parents:  # The search may have just made any of them.
                    with contextlib.suppress(OSError):
                        files.sync_names(above)

    def _load(self) -> None:
        with files.reading(self._file):
            *lines, rest = self._file.read_bytes().split(b"\n")
        for number, line in enumerate(lines, 1):
            if line != self._line(line[9:]):
                raise files.damaged(self._file, f"the checksum of line {number} does not match")
            try:
                self._apply(json.loads(line[9:]))
            except (ValueError, TypeError, LookupError):
                raise files.damaged(self._file, f"line {number} makes no sense") from None
            self._count_in(line)
        if rest[:-1] == self._line(rest[9:-1]):
            raise files.damaged(self._file, "its last byte has changed")

    def _line(self, entry: bytes) -> bytes:
        return b"%08x %s" % (zlib.crc32(entry, self._checksum), entry)

    def _count_in(self, line: bytes) -> None:
        self._checksum, self._length = int(line[:8], 16), self._length + len(line) + 1

    def _check_shards(self) -> None:
        for shard in self._shards():
            with files.reading(path := self.path / shard.name):
                size = path.stat().st_size
            if size != shard.size:
                raise files.damaged(path, f"its size is {size:,}, and not {shard.size:,}")

    def _shards(self) -> Iterator[Shard]:
        yield from (shard for table in self.layers.values() for shard in table)
        yield from _merged(self.seen)

    def _table(self, listed: Iterable[Iterable[Any]]) -> Table:
        table = tuple(Shard(*each) for each in listed)
        if not all(is_scratch_or_shard(self.prefix, shard.name) for shard in table):
            raise ValueError
        return table

    def _apply(self, entry: dict[str, Any]) -> list[Shard]:
        """Take an entry in. Returns the shards that it makes needless."""
        dropped: list[Shard] = []
        match entry:
            case {"encoding": dict(encoding), "layers": list(tables)}:
                dropped, self.encoding = list(self._shards()), encoding
                self.layers = dict(zip(self.layers, map(self._table, tables), strict=True))
                self.seen = [Span(at, at + 1, table) for at, table in self.layers.items()]
                dropped = list(set(dropped).difference(self._shards()))
            case {"layer": []}:
                self.exhausted = True
            case {"layer": listed}:
                depth, table = len(self.sizes), self._table(listed)
                self.sizes.append(count(table))
                self.layers[depth] = table
                self.seen.append(Span(depth, depth + 1, table))
                if self.forgets and depth >= 2:
                    dropped = list(self.layers.pop(self.seen.pop(0).start))
            case {"seen": listed, "start": int(start), "stop": int(stop)}:
                inside = [span for span in self.seen if start <= span.start < stop]
                dropped, at = _merged(inside), self.seen.index(inside[0])
                self.seen[at : at + len(inside)] = [Span(start, stop, self._table(listed))]
            case {"trail": list(states)}:
                self.trail += states
            case _:
                raise ValueError
        return dropped

    def record(self, **entry: Any) -> None:
        """Make a step count. Its shards must be lasting ones."""
        self.lock.check()
        line = self._line(text := json.dumps(entry, separators=(",", ":")).encode())
        with files.writing(self._file), open(self._file, "r+b") as file:
            files.sync_names(self.path)
            file.truncate(self._length)
            file.seek(self._length)
            file.write(line + b"\n")
            files.sync(file)
        dropped = self._apply(json.loads(text))
        self._count_in(line)
        self.discard(dropped)

    def discard(self, shards: Iterable[Shard]) -> None:
        """Delete shards that no entry needs."""
        for shard in shards:
            files.remove(self.path / shard.name)

    @passes_signal_errors
    def remove_unused_files(self) -> None:
        """Delete what was left by work that never came to count."""
        if (
            not self.lock.is_held
        ):  # To a forked child, all that its parent has made since is unused.
            return
        with contextlib.suppress(OSError):
            # A line that was interrupted may be whole in the file, and not taken in here.
            if b"\n" in _tail(self._file, self._length):
                return
            needed = {shard.name for shard in self._shards()}
            for name in set(os.listdir(self.path)) - needed:
                if is_scratch_or_shard(self.prefix, name):
                    files.remove(self.path / name)


class ScratchJournal(Journal):
    """The progress of a search beside a journal's own. None of it is kept."""

    def __init__(self, beside: Journal) -> None:
        super().__init__(beside.path, beside.prefix, beside.lock, forgets=beside.forgets)

    def _open(self) -> None:
        """It has no file."""

    def record(self, **entry: Any) -> None:
        self.discard(self._apply(json.loads(json.dumps(entry))))

    def remove_unused_files(self) -> None:
        """That is left to the other journal, whose shards share the folder."""


def _merged(spans: Iterable[Span]) -> list[Shard]:
    return [shard for span in spans if span.stop - span.start > 1 for shard in span.table]


def _tail(path: Path, start: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(start)
        return file.read()
