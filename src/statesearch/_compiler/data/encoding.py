"""Laying data out in words, as compiled code reads it."""

from __future__ import annotations

import ctypes
import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from statesearch._compiler.data.columns import Columns
from statesearch._compiler.data.inference import buffer_type, is_numpy
from statesearch._compiler.data.reuse import Converted
from statesearch._compiler.data.universe import SharedUniverse
from statesearch._compiler.ir import (
    BOOL,
    FLOAT,
    INT,
    TABLES,
    TEXT,
    TOO_LARGE,
    Buffer,
    Float,
    Int,
    Known,
    NumpyFloat,
    Opaque,
    Record,
    Seq,
    Symbol,
    Type,
    Union,
    class_of,
    is_wide,
)
from statesearch._compiler.memory import Words
from statesearch._compiler.operations import LANES
from statesearch._compiler.runtime import LINEAR, masks
from statesearch._inspect import STAND_INS
from statesearch._state import HIGHEST, LOWEST, limbs_of, words_in

_FEW_KEYS = 2048

Column = Sequence[int]
"""One word of each value."""


class Encoder:
    """Writes columns of values, and keeps alive all that their words point to."""

    def __init__(
        self,
        columns: Columns,
        universes: Sequence[SharedUniverse],
        *,
        tells_lists_apart: bool = False,
    ) -> None:
        """If it ``tells_lists_apart``, even an empty one has an address of its own."""
        self._columns, self._tells_lists_apart = columns, tells_lists_apart
        self._universes = universes
        self.kept: list[object] = [universes]
        self.converted: dict[int, Converted] = {}
        """The inputs by their offsets. Those that are there beforehand are not converted again."""
        self.tables: dict[Type, list[tuple[int, ...]]] = defaultdict(list)
        """For each type of keys, the words of the keys and slots of each table left to index."""

    def lay_out(self, inputs: Sequence[tuple[object, tuple[Type, int]]], width: int) -> Words:
        """The words of some values, each at its offset. They own all that is encoded.

        The addresses of the universes lie before them, the first one last.
        """
        words = array("q", [0]) * (width + 1)
        for value, (type_, offset) in filter(lambda each: each[1][0].width, inputs):
            if offset not in self.converted:
                known = len(self.kept)
                self.converted[offset] = Converted(self.words(value, type_), self.kept[known:])
            words[offset : offset + type_.width] = array("q", self.converted[offset].words)
        self.kept.append(self.converted)
        words[:0] = array("q", [each.address for each in reversed(self._universes)])
        return Words(words.buffer_info()[0], (words, self.kept)) + len(self._universes)

    def words(self, value: object, type_: Type) -> list[int]:
        """The words of one value."""
        if type(value) is int and isinstance(type_, Int):
            return [value]
        if isinstance(type_, Buffer):
            return self._buffer(value, type_)
        return [column[0] for column in self._encode([value], type_)]

    def table(self, values: Sequence[Any], type_: Type) -> int:
        """The address of the values, side by side."""
        width = type_.width
        columns = self._encode(values, type_)
        if width == 1 and isinstance(columns[0], array):
            columns[0].extend([0] * LANES)
            return self._address(columns[0])
        words = self._zeros(width * len(values) + LANES)
        for offset, column in enumerate(columns):
            words[offset : width * len(values) : width] = self._as_array(column)
        return self._address(words)

    def _zeros(self, count: int) -> array[int]:
        self._columns.monitor.reserve(8 * count)
        return array("q", [0]) * count

    def _address(self, words: array[int]) -> int:
        self.kept.append(words)
        return words.buffer_info()[0]

    def _as_array(self, column: Column) -> array[int]:
        return column if isinstance(column, array) else array("q", column)

    def _converted(
        self, values: Sequence[Any], convert: Callable[[Sequence[Any]], list[int]]
    ) -> array[int]:
        self._columns.monitor.reserve(8 * len(values))
        words = array("q")
        for batch in self._columns.batches(values):
            words.fromlist(convert(batch))
        return words

    def _encode(self, values: Sequence[Any], type_: Type) -> list[Column]:
        columns = self._columns
        if not type_.width:
            return []
        if few := columns.repeated(values):
            return [columns.translated(values, words) for words in self._encode(few, type_)]
        if type_ in (INT, FLOAT) and (words := columns.numbers(values, class_of(type_))):
            return [words]
        if not isinstance(type_, Int) and not columns.classes(values).isdisjoint(STAND_INS):
            values = list(map(columns.substitute, values))
        match type_:
            case Int(kinds) if kinds <= INT.kinds | BOOL.kinds:
                return [self._converted(values, list)]
            case Int():
                return [self._converted(values, lambda batch: list(map(int, batch)))]
            case Float() | NumpyFloat():
                return [array("q", array("d", values).tobytes())]
            case Symbol(cls):
                return [self._converted(values, columns.symbols[cls].add)]
            case _ if is_wide(type_):
                limbs = [limbs_of(value, type_.width) for value in values]
                return [[each[place] for each in limbs] for place in range(type_.width)]
            case _ if type_ == TEXT:
                lengths = columns.lengths(values, str)
                return [columns.starts(lengths, self._characters(values), 1), lengths]
            case Seq(cls, item):
                cls = tuple if issubclass(cls, tuple) else cls
                sizes = columns.lengths(values, cls)
                starts, lengths = self._spans(columns.items(values, cls), item, sizes)
                if self._tells_lists_apart and cls is list and not (item.width and all(sizes)):
                    spare = self._address(self._zeros(len(sizes) + LANES))
                    pairs = enumerate(zip(starts, sizes, strict=True))
                    starts = [x if size * item.width else spare + 8 * n for n, (x, size) in pairs]
                return [starts, lengths]
            case Record(cls, parts) if cls in TABLES:
                return self._tables(values, cls, parts)
            case Record(cls, parts):
                return [
                    column
                    for index, part in enumerate(parts)
                    if part.width
                    for column in self._encode(columns.part(values, cls, index), part)
                ]
            case Buffer():
                rows = [self._buffer(value, type_) for value in values]
                return [[row[offset] for row in rows] for offset in range(type_.width)]
        assert isinstance(type_, Union)
        return self._union(values, type_)

    def _characters(self, texts: Sequence[str]) -> int:
        """The address of the characters of all the strings."""
        if not (joined := self._columns.text(texts)).isascii():
            return self.table(list(joined), TEXT.item)
        words = self._zeros(len(joined) + LANES)
        lowest = 0 if sys.byteorder == "little" else 7
        memoryview(words).cast("B")[lowest : 8 * len(joined) : 8] = joined.encode()
        return self._address(words)

    def _spans(self, items: Sequence[Any], type_: Type, sizes: Column) -> list[Column]:
        return [self._columns.starts(sizes, self.table(items, type_), type_.width), sizes]

    def _tables(self, tables: Sequence[Any], cls: type, parts: Sequence[Type]) -> list[Column]:
        columns, sizes = self._columns, self._columns.lengths(tables, cls)
        keys = self._spans(columns.items(tables, cls), parts[0].inner[0], sizes)
        values = (
            self._spans(columns.values(tables), parts[1].inner[0], sizes) if cls is dict else []
        )
        rooms = [1 if size <= LINEAR else _slot_count(size) for size in sizes]
        cached = 0 if cls is dict else masks.CACHE_WORDS * len(self._universes)
        first = self._address(self._zeros(sum(rooms) + cached * len(rooms) + LANES)) + 8 * cached
        starts = columns.starts([room + cached for room in rooms] if cached else rooms, first, 1)
        slots = starts, rooms
        self.tables[parts[0]] += [row for row in zip(*keys, *slots, strict=True) if row[3] > 1]
        return [*keys, *values, *slots]

    def _buffer(self, value: Any, type_: Buffer) -> list[int]:
        if type_.is_strided:
            self.kept.append(value)
            extents = [n for pair in zip(value.shape, value.strides, strict=True) for n in pair]
            return [value.__array_interface__["data"][0], *extents]
        self.kept.append(memoryview(value))  # While it lives, the buffer cannot be resized.
        if isinstance(value, bytes):
            return [ctypes.cast(value, ctypes.c_void_p).value or 0, len(value)]  # type: ignore[arg-type]
        return [ctypes.addressof((ctypes.c_char * 0).from_buffer(value)), len(value)]

    def _union(self, values: Sequence[Any], type_: Union) -> list[Column]:
        tags, known = [], dict[type, int]()
        for batch in self._columns.batches(values):
            for value in batch:
                if type(value) is int and not LOWEST <= value <= HIGHEST:
                    tags.append(_wide_option(words_in(value), type_))
                    continue
                if (tag := known.get(type(value))) is None:
                    tag = _option(value, type_)
                    if value is None or not isinstance(type_.options[tag], Known | Buffer | Opaque):
                        known[type(value)] = tag
                tags.append(tag)
        words = [self._zeros(len(values)) for _ in range(type_.width - 1)]
        for tag, option in enumerate(type_.options):
            places = [place for place, each in enumerate(tags) if each == tag]
            encoded = self._encode([values[place] for place in places], option)
            for target, column in zip(words, encoded, strict=False):
                for place, word in zip(places, column, strict=True):
                    target[place] = word
        return [tags, *words]


def _slot_count(keys: int) -> int:
    """A table that fits the processor's cache anyway is kept sparse, so that a miss is quick."""
    return 1 + ((8 if keys <= _FEW_KEYS else 2) << (keys - 1).bit_length())


def _wide_option(limbs: int, type_: Union) -> int:
    tags = [n for n, each in enumerate(type_.options) if is_wide(each) and each.width >= limbs]
    return tags[0] if tags else type_.options.index(TOO_LARGE)


def _option(value: object, type_: Union) -> int:
    cls = str if is_numpy(type(value), "str_") else type(value)
    for tag, option in enumerate(type_.options):
        if isinstance(option, Known):
            is_match = option == Known(value)
        elif isinstance(option, Int):
            is_match = cls in option.kinds
        else:
            is_match = class_of(option) is cls
        if is_match and (not isinstance(option, Buffer) or buffer_type(value) == option):
            return tag
    return next(tag for tag, option in enumerate(type_.options) if isinstance(option, Opaque))
