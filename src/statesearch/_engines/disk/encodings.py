"""The two ways that states become records: as text, and packed as the compiled engine has them.

The journal holds an encoding's description, from which its records can be read with no compiler.
"""

from __future__ import annotations

import enum
import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import attrs
import numpy as np

from statesearch._core import CompileError
from statesearch._engines.disk.records import HASHES, Column, Records
from statesearch._engines.disk.shards import TEXT
from statesearch._engines.disk.text import NUMPY_INTEGERS, Text, is_storable, numpy_integer, unknown
from statesearch._state import (
    AnyTuple,
    Array,
    Choice,
    Codec,
    Compared,
    Integer,
    Nothing,
    Number,
    NumpyArray,
    NumpyReal,
    Packing,
    Pool,
    Ranges,
    Real,
    Record,
    Shape,
    Symbol,
    Symbols,
)

Description = dict[str, Any]
Rows = np.ndarray[Any, np.dtype[np.int64]]
"""Packed states or keys, a row of words for each."""

_DECODED_AT_ONCE = 256
_MULTIPLIERS = 0x9E3779B97F4A7C15, 0x2545F4914F6CDD1D
_INVERSES = pow(_MULTIPLIERS[1], -1, HASHES), pow(_MULTIPLIERS[0], -1, HASHES)
_OWN_CLASSES: dict[str, type] = {
    **{f"<{cls.__name__}>": cls for cls in (int, bool, complex, str, bytes, tuple, list)},
    **{f"<{cls.__name__}>": cls for cls in (set, frozenset, dict)},
    **{f"<{name}>": numpy_integer(name) for name in NUMPY_INTEGERS},
    "<bool_>": np.bool_,
    "<any tuple>": AnyTuple,
}
_OWN_NAMES = {cls: name for name, cls in _OWN_CLASSES.items()}


def hash_texts(keys: list[bytes]) -> Column:
    """A hash for each key."""
    digests = b"".join([hashlib.blake2b(key, digest_size=8).digest() for key in keys])
    return np.frombuffer(digests, "<u8")


def hash_words(keys: Rows) -> Column:
    """A hash for each row. For rows of one word, :func:`_mixed` can undo it."""
    first, *others = keys.view(np.uint64).T
    hashes = _mixed(first, _MULTIPLIERS)
    for words in others:
        hashes = _mixed(hashes ^ words, _MULTIPLIERS)
    return hashes


def _mixed(words: Column, multipliers: tuple[int, int]) -> Column:
    words = words * np.uint64(multipliers[0])
    words ^= words >> 32
    words *= np.uint64(multipliers[1])
    return words


@attrs.frozen
class TextEncoding:
    """A record is a key's key form and a state's exact form, which is empty if it is the same."""

    text: Text
    widths = TEXT, TEXT

    def describe(self) -> Description:
        return {"kind": "text"}

    def records(self, keys: list[bytes], states: list[bytes]) -> Records:
        return Records(hash_texts(keys), np.array(keys, object), np.array(states, object))

    def decode(self, records: Records) -> Iterator[Any]:
        for start in range(0, len(records), _DECODED_AT_ONCE):
            some: Any = records[start : start + _DECODED_AT_ONCE]
            lines = [state or key for key, state in zip(some.keys, some.states, strict=True)]
            yield from self.text.read([b",".join(lines).decode(errors="surrogatepass")])


@attrs.frozen
class PackedEncoding:
    """A record is a packed key, unless the hash tells it, and a packed state, if that differs."""

    text: Text
    states: Codec
    keys: Codec | None

    @property
    def widths(self) -> tuple[int, int]:
        words = (self.keys or self.states).packing.words
        return 8 * words * (words > 1), 8 * self.states.packing.words if self.keys else 0

    def records(self, keys: Rows, states: Rows) -> Records:
        """Copies of some packed keys and states."""
        columns = (
            words.view(f"S{width}").ravel().copy() if width else None
            for words, width in zip((keys, states), self.widths, strict=True)
        )
        return Records(hash_words(keys), *columns)

    def packed(self, records: Records) -> Rows:
        """The packed states, a row for each."""
        column = records.keys if records.states is None else records.states
        if column is None:
            column = _mixed(records.hashes, _INVERSES)
        return np.ascontiguousarray(column).view(np.int64).reshape(len(records), -1)

    def decode(self, records: Records) -> Iterator[Any]:
        return self.states.decode(self.packed(records).tobytes())

    def describe(self) -> Description:
        """It raises ``CompileError`` for states that the format has no shape for."""
        symbols: dict[str, list[str]] = {}
        state, key = (
            codec and {"shape": self._shape(codec.shape, symbols), **_listed(codec.packing)}
            for codec in (self.states, self.keys)
        )
        return {"kind": "packed", "state": state, "key": key, "symbols": symbols}

    def _name(self, cls: type) -> str:
        if issubclass(cls, np.integer):  # C's long and long long may be two classes of one size.
            return f"<{np.dtype(cls).name}>"
        return _OWN_NAMES.get(cls) or self.text.classes.name(cls)

    def _shape(self, shape: Shape, symbols: dict[str, list[str]]) -> list[Any]:
        match shape:
            case Integer(kinds=kinds):
                return ["int", *sorted(map(self._name, kinds))]
            case Symbol(cls=cls) if cls is str or issubclass(cls, enum.Enum):
                symbols[self._name(cls)] = list(
                    map(self.text.exact, self.states.symbols[cls].values)
                )
                return ["symbol", self._name(cls)]
            case Choice(options=(Nothing(), inner)):
                return ["maybe", self._shape(inner, symbols)]
            case Choice(options=options):
                return ["choice", *(self._shape(x, symbols) for x in options)]
            case Compared() | Number() | NumpyArray() | NumpyReal():
                pass
            case Real():
                return ["float"]
            case Record(cls=cls, parts=parts) if cls in _OWN_NAMES or is_storable(cls):
                return ["record", self._name(cls), *(self._shape(x, symbols) for x in parts)]
            case Array(cls=cls, item=item, capacity=capacity, varies=varies) if cls is not Counter:
                listed = self._shape(item, symbols)
                return ["array", self._name(cls), listed, max(capacity, 0), varies]
            case Nothing():
                return ["none"]
        raise CompileError("The states hold objects that are neither records nor enum members.")


Encoding = TextEncoding | PackedEncoding


def _listed(packing: Packing) -> dict[str, list[Any]]:
    return {
        "least": list(packing.ranges.least),
        "greatest": list(packing.ranges.greatest),
        "table": [list(leaf) for leaf in packing.table],
        "ends": list(packing.ends),
    }


def described(description: Description, text: Text) -> Encoding:
    """The encoding with this description."""
    if description["kind"] == "text":
        return TextEncoding(text)
    if description["kind"] != "packed":
        raise unknown("encoding", description["kind"])
    symbols = Symbols()
    for name, pool in description["symbols"].items():
        cls = _named(name, text)
        symbols[cls] = Pool.numbered(cls, text.read(pool))

    def codec(parts: dict[str, Any]) -> Codec:
        ranges = Ranges(tuple(parts["least"]), tuple(parts["greatest"]))
        packing = Packing(ranges, tuple(map(tuple, parts["table"])), tuple(parts["ends"]))
        return Codec(_shape(parts["shape"], text), symbols, packing)

    key = description["key"]
    return PackedEncoding(text, codec(description["state"]), key and codec(key))


def _named(name: str, text: Text) -> type:
    return _OWN_CLASSES.get(name) or text.classes.find(name)


def _shape(listed: list[Any], text: Text) -> Shape:
    named = partial(_named, text=text)
    match listed:
        case ["int", *kinds]:
            return Integer(frozenset(map(named, kinds)))
        case ["symbol", name]:
            return Symbol(named(name))
        case ["maybe", inner]:
            return Choice((Nothing(), _shape(inner, text)))
        case ["choice", *options]:
            return Choice(tuple(_shape(option, text) for option in options))
        case ["float"]:
            return Real()
        case ["record", name, *parts]:
            return Record(named(name), tuple(_shape(part, text) for part in parts))
        case ["array", name, item, capacity, varies]:
            return Array(named(name), _shape(item, text), capacity, varies)
        case ["none" | "never"]:
            return Nothing()
    raise unknown("shape", listed)
