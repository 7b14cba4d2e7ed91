"""Going through a long column of Python's objects in machine code.

The kernel runs with the GIL, calls nothing that could run Python code, and checks the class of each
object before it looks inside. Between two of its calls anything may change, so it keeps only its
place, and the addresses of objects to which it holds references.

Ints are read through the C API. Of the objects' layout it needs only what :func:`has_known_layout`
tests: where the class, a float's value, and the length and the items of a list or a tuple are.
"""

from __future__ import annotations

import ctypes
import functools
import sys
from array import array
from collections.abc import Mapping, Sequence
from typing import Any

from statesearch._compiler.memory import Function, Struct, Words
from statesearch._compiler.monitor import Monitor
from statesearch._compiler.operations import float_bits, shift_right

__unchecked__ = True

MOST_DISTINCT = 4096
_SLOT_BITS = 14
_AT_ONCE = 2**15
"""The words of one call stay in the processor's cache."""

# Places in an object, in words. A float has its value where a list has its length.
_LENGTH = _VALUE = object.__basicsize__ // 8
_CLASS, _LIST_ITEMS, _TUPLE_ITEMS = _LENGTH - 1, _LENGTH + 1, tuple.__basicsize__ // 8

# What the kernel makes of each object.
_BY_IDENTITY, _BY_CLASS, _AS_INT, _AS_FLOAT, _AS_LENGTH = range(5)
_UNSUITED = -1
_INFINITY = 0x7FF << 52

Rows = list[Any] | tuple[Any, ...]
"""Lists and tuples, whose items together make a column."""


class _Scan(Struct):
    """One pass over a column."""

    mode: int
    rows: Words
    row: int
    place: int
    """The column, and how far the pass has come."""
    is_done: int
    words: Words
    """Room for those of one call."""
    slots: Words
    """A hash table of pairs: the address of an object or a class, and its number."""
    found: Words
    most: int
    """A list of those objects by their numbers, and how long it may become."""
    meanings: Words
    """The word for each number."""
    list_class: int
    tuple_class: int
    number_class: int
    append: Function
    as_int: Function
    overflow: Words


def scan(state: _Scan) -> int:
    """Write a word for each of the next objects. Gives their number, or ``_UNSUITED``."""
    count, row, place, words = 0, state.row, state.place, state.words
    rows, last = _items(state, state.rows), min(state.rows[_LENGTH], row + _AT_ONCE)
    while row < last:
        if not _is_sequence(state, sequence := Words.at(rows[row])):
            return _UNSUITED
        items, length = _items(state, sequence), sequence[_LENGTH]
        while place < length and count < _AT_ONCE:
            if not _read(state, Words.at(items[place]), words + count):
                return _UNSUITED
            place, count = place + 1, count + 1
        if place < length:
            break
        row, place = row + 1, 0
    state.row, state.place, state.is_done = row, place, row >= state.rows[_LENGTH]
    return count


def _is_sequence(state: _Scan, thing: Words) -> bool:
    return thing[_CLASS] == state.list_class or thing[_CLASS] == state.tuple_class


def _items(state: _Scan, sequence: Words) -> Words:
    if sequence[_CLASS] == state.list_class:
        return Words.at(sequence[_LIST_ITEMS])
    return sequence + _TUPLE_ITEMS


def _read(state: _Scan, thing: Words, word: Words) -> bool:
    mode = state.mode
    if mode <= _BY_CLASS:
        return _look_up(state, thing[_CLASS] if mode == _BY_CLASS else thing.address, word)
    if mode == _AS_LENGTH:
        if not _is_sequence(state, thing):
            return False
        word[0] = thing[_LENGTH]
        return True
    if thing[_CLASS] != state.number_class:
        return False
    if mode == _AS_INT:
        word[0] = state.as_int(thing, state.overflow)
        return not state.overflow[0]
    word[0] = thing[_VALUE]
    return shift_right(word[0] << 1, 1) <= _INFINITY


def _look_up(state: _Scan, address: int, word: Words) -> bool:
    slot = shift_right(address * 0x2545F4914F6CDD1D, 64 - _SLOT_BITS)
    while (entry := state.slots + 2 * slot)[0] != address:
        if not entry[0]:
            if (number := state.found[_LENGTH]) >= state.most:
                return False
            state.append(state.found, address)
            if state.found[_LENGTH] == number:  # ctypes will raise the `MemoryError`.
                return False
            entry[0], entry[1] = address, number
        else:
            slot = slot + 1 & (1 << _SLOT_BITS) - 1
    word[0] = state.meanings[entry[1]]
    return True


def add_up(words: Words, count: int, start: int, step: int) -> int:
    """Put in each word's place ``start``, plus ``step`` times the sum of those before it."""
    for place in range(count):
        words[place], start = start, start + step * words[place]
    return 0


SCANNER_KERNELS = scan, add_up


@functools.cache
def has_known_layout() -> bool:
    """Whether objects lie as the kernel expects, and the GIL keeps them still."""
    if sys.implementation.name != "cpython" or sys.maxsize < 2**32:
        return False
    if "t" in getattr(sys, "abiflags", "") or "free-threading" in sys.version:
        return False
    number = 0.1
    samples = number, (None, number), [None, number, None]
    a_float, a_tuple, a_list = (Words(id(each)) for each in samples)
    return (
        (a_float[_CLASS], a_float[_VALUE]) == (id(float), float_bits(number))
        and (a_tuple[_LENGTH], a_tuple[_TUPLE_ITEMS + 1]) == (2, id(number))
        and (a_list[_LENGTH], list.__basicsize__) == (3, 8 * (_LIST_ITEMS + 2))
        and Words(a_list[_LIST_ITEMS])[1] == id(number)
    )


def _zeros(count: int) -> Words:
    words = array("q", [0]) * count
    return Words(words.buffer_info()[0], words)


_WITH_GIL = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


class Scanner:
    """Python's side of the kernels. A method gives ``None`` for a column that does not suit it."""

    def __init__(self, functions: Mapping[str, Function], monitor: Monitor) -> None:
        self._functions, self._monitor = functions, monitor
        self._scan = _WITH_GIL(functions[scan.__name__].address)
        self._shared: dict[str, Any] = {
            "words": _zeros(_AT_ONCE),
            "list_class": id(list),
            "tuple_class": id(tuple),
            "append": Function.of_cpython("PyList_Append"),
            "as_int": Function.of_cpython("PyLong_AsLongLongAndOverflow"),
            "overflow": _zeros(1),
        }

    def distinct(self, rows: Rows) -> list[Any] | None:
        """Each object once, in the order of the column, if there are few."""
        return self._first_of_each(rows, _BY_IDENTITY)

    def classes(self, rows: Rows) -> list[type] | None:
        """Each class once, if there are few."""
        return self._first_of_each(rows, _BY_CLASS)

    def _first_of_each(self, rows: Rows, mode: int) -> list[Any] | None:
        found: list[Any] = []
        table = self._table(found, _zeros(MOST_DISTINCT))
        return found if self._run(rows, None, mode=mode, most=MOST_DISTINCT, **table) else None

    def translated(
        self, rows: Rows, count: int, objects: list[Any], words: Sequence[int]
    ) -> array[int] | None:
        """The column with each of these distinct objects replaced by its word."""
        meanings = array("q", words)
        table = self._table([], Words(meanings.buffer_info()[0], meanings))
        self._run([objects], None, mode=_BY_IDENTITY, most=len(meanings), **table)
        return self._words(rows, count, mode=_BY_IDENTITY, **table)

    @staticmethod
    def _table(found: list[Any], meanings: Words) -> dict[str, Any]:
        slots = _zeros(2 << _SLOT_BITS)
        return {"slots": slots, "found": Words(id(found), found), "meanings": meanings}

    def are_numbers(self, rows: Rows, cls: type) -> bool:
        """Whether each is an ``int`` within 64 bits, or else each a ``float`` that is not NaN."""
        return self._run(rows, None, **self._as_number(cls))

    def numbers(self, rows: Rows, count: int, cls: type) -> array[int] | None:
        """The words of such numbers."""
        return self._words(rows, count, **self._as_number(cls))

    @staticmethod
    def _as_number(cls: type) -> dict[str, Any]:
        return {"mode": {int: _AS_INT, float: _AS_FLOAT}[cls], "number_class": id(cls)}

    def lengths(self, rows: Rows, count: int) -> array[int] | None:
        """Those of lists and tuples."""
        return self._words(rows, count, mode=_AS_LENGTH)

    def starts(self, lengths: Sequence[int], address: int, step: int) -> array[int]:
        """The address of each of some runs of items that lie side by side, ``step`` bytes apart."""
        words = array("q", lengths)
        self._functions[add_up.__name__](words.buffer_info()[0], len(words), address, step)
        return words

    def _words(self, rows: Rows, count: int, **fields: Any) -> array[int] | None:
        self._monitor.reserve(8 * count)
        words = array("q")
        return words if self._run(rows, words, **fields) and len(words) == count else None

    def _run(self, rows: Rows, words: array[int] | None, **fields: Any) -> bool:
        assert type(rows) in (list, tuple)
        state = _Scan(rows=Words(id(rows), rows), **self._shared, **fields)
        written = memoryview(self._shared["words"].owner).cast("B")
        while not state.is_done:
            self._monitor.poll()
            if (count := self._scan(state.address)) == _UNSUITED:
                return False
            if words is not None:
                words.frombytes(written[: 8 * count])
        return True
