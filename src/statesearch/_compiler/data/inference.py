"""The types of a problem's data, found a column at a time so that the loops are Python's own."""

from __future__ import annotations

import array
import cmath
import collections
import enum
import functools
import sys
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

from statesearch._compiler.data.columns import PARTS, VIEWS, Columns
from statesearch._compiler.ir import (
    COMPLEX,
    FLOAT,
    FRACTION,
    INT,
    STR,
    TABLES,
    TEXT,
    TOO_LARGE,
    TRUE,
    Buffer,
    Int,
    Known,
    NumpyFloat,
    Opaque,
    Record,
    Seq,
    Symbol,
    Type,
    Union,
    family,
    general,
    is_constant,
    is_wide,
    join_all,
    options_of,
    wide_int,
)
from statesearch._inspect import STAND_INS, fields, is_value, lookup
from statesearch._state import HIGHEST, LOWEST, MOST_LIMBS, words_in

SHORT = 4
"""A longer tuple of like items is typed without its length, so that code serves every length."""
SLOTS = Seq(list, INT)
"""The last part of a dict or a set: its hash table."""
_WIDEST_RECORD = 32
_MOST_CONSTANTS = 64
_MOST_SYMBOLS = 4096
"""A column with more strings than this is spelt out, for numbering them would take too long."""
_DEEPEST = 20
_ATOMS = int, float, complex, Fraction, str
_BUFFERS = bytes, bytearray, array.array
_CONTAINERS = {tuple, dict, set, frozenset, list, range, collections.deque, *_BUFFERS, *VIEWS}

Path = tuple[object, ...]
"""What is known of the columns around this one: a record class, a set of ids, or nothing."""


def is_numpy(cls: type, *names: str) -> bool:
    """Whether this is one of NumPy's own classes, and derives from one of those named."""
    is_own = cls.__module__ == "numpy"
    return is_own and issubclass(cls, tuple(getattr(sys.modules["numpy"], n) for n in names))


def is_integer_class(cls: type) -> bool:
    """Whether instances are integers with nothing else to them."""
    is_numeric = is_numpy(cls, "integer", "bool_") and not is_numpy(cls, "timedelta64")
    return cls is int or cls is bool or is_numeric


def _is_float_class(cls: type) -> bool:
    """Whether this is ``float``, or one of NumPy's that compiled code can work with."""
    if is_numpy(cls, "float32"):  # NumPy 1 has other rules for mixing it with Python's numbers.
        return not sys.modules["numpy"].__version__.startswith("1.")
    return cls is float or is_numpy(cls, "float64")


def _number_type(cls: type) -> Type | None:
    if _is_float_class(cls):
        return FLOAT if cls is float else NumpyFloat(cls)
    return Int(frozenset({cls})) if is_integer_class(cls) else None


def is_data_class(cls: type) -> bool:
    """Whether instances are always copied, or read in place, and never known by their identity."""
    is_builtin = cls in _CONTAINERS or cls in _ATOMS or issubclass(cls, tuple)
    is_array = is_numpy(cls, "ndarray") and cls.__name__ == "ndarray"
    return is_builtin or is_array or _number_type(cls) is not None or is_numpy(cls, "str_")


def buffer_type(value: Any) -> Type:
    """The type of an array of numbers, or ``bytes``."""
    cls = type(value)
    if cls in _BUFFERS:
        code = getattr(value, "typecode", "B")
        item: Type = FLOAT if code in "fd" else Opaque("an item of text") if code in "uw" else INT
        return Buffer(cls, item, getattr(value, "itemsize", 1), code.islower())
    dtype = value.dtype
    if not value.ndim:
        return Opaque("a NumPy array with no dimensions")
    item = (dtype.isnative and _number_type(dtype.type)) or Opaque(f"a NumPy {dtype}")
    return Buffer(cls, item, dtype.itemsize, dtype.kind == "i", value.ndim)


class TypeFinder:
    """Finds the type that covers a column, and numbers the symbols in it."""

    def __init__(self, columns: Columns, short: int = SHORT) -> None:
        self._columns, self._short = columns, short
        self.mixed: list[Sequence[Any]] = []
        """The columns of dicts from names to values of several kinds."""

    def of_one(self, value: Any) -> Type:
        """The same as :meth:`of`, for one value."""
        if type(value) is int and LOWEST <= value <= HIGHEST:
            return INT
        return buffer_type(value) if type(value) in _BUFFERS else self.of([value])

    def of(self, values: Sequence[Any], path: Path = ()) -> Type:
        columns = self._columns
        values = columns.repeated(values) or values
        classes = columns.classes(values)
        if not classes.isdisjoint(STAND_INS):
            return self.of(list(map(columns.substitute, values)), path)
        if len(classes) == 1:
            return self._of_class(values, next(iter(classes)), path)
        groups: dict[type, list[Any]] = collections.defaultdict(list)
        for batch in columns.batches(values):
            for value in batch:
                groups[type(value)].append(value)
        return join_all(self._of_class(group, cls, path) for cls, group in groups.items())

    def _of_class(self, values: Sequence[Any], cls: type, path: Path) -> Type:
        columns = self._columns
        if columns.are_numbers(values, cls):
            return INT if cls is int else FLOAT
        if is_integer_class(cls):
            return self._of_integers(values, cls)
        if cls is Fraction:
            parts = {self.of(columns.part(values, cls, index)) for index in range(2)}
            return FRACTION if parts == {INT} else Opaque("a Fraction that is not of 64-bit ints")
        if cls is complex or _is_float_class(cls):
            if any(any(map(cmath.isnan, batch)) for batch in columns.batches(values)):
                return Opaque("a number that is NaN")
            return _number_type(cls) or COMPLEX
        if cls is str or is_numpy(cls, "str_"):
            return self._of_strings(values)
        if is_constant(values[0]):
            distinct = dict(zip(map(id, values), values, strict=True)).values()
            if len(distinct) > _MOST_CONSTANTS:
                return Opaque(f"a table of more than {_MOST_CONSTANTS} functions or classes")
            return join_all(map(Known, distinct))
        if cls in _BUFFERS or (is_numpy(cls, "ndarray") and is_data_class(cls)):
            return join_all(map(buffer_type, values))
        is_carried = columns.carried and columns.carried.issuperset(map(id, values))
        if not is_carried and (
            cls in _CONTAINERS or (cls not in path and _is_just_parts(values, cls))
        ):
            return self._of_containers(values, cls, path)
        pool = columns.symbols[cls]
        if issubclass(cls, enum.Enum):
            pool.add(cls.__members__.values())
        for batch in columns.batches(values):
            pool.add(batch)
        return Symbol(cls)

    def _of_integers(self, values: Sequence[Any], cls: type) -> Type:
        ends = [int(end(batch)) for batch in self._columns.batches(values) for end in (min, max)]
        if (words := max(map(words_in, ends), default=1)) == 1:
            return Int(frozenset({cls}))
        if cls is not int:
            return Opaque("an integer of more than 64 bits")
        return Union((INT, wide_int(words))) if words <= MOST_LIMBS else TOO_LARGE

    def _of_strings(self, values: Sequence[str]) -> Type:
        columns, distinct = self._columns, set[str]()
        for start in range(0, len(values), _MOST_SYMBOLS):
            distinct.update(values[start : start + _MOST_SYMBOLS])
            if len(distinct) > _MOST_SYMBOLS:
                if not (text := columns.text(values)).isascii():
                    columns.strings.update(text)
                return TEXT
        columns.strings |= distinct
        return STR

    def _of_containers(self, values: Sequence[Any], cls: type, path: Path) -> Type:
        columns, mark = self._columns, None
        if len(path) > _DEEPEST:
            return Opaque("data that is nested too deeply")
        if len(path) > 3 and cls in (list, dict):
            mark = set(map(id, values))
            if any(isinstance(outer, set) and not mark.isdisjoint(outer) for outer in path):
                return Opaque("data that holds itself")
        inner = functools.partial(self.of, path=(*path, mark if cls in _CONTAINERS else cls))
        if cls is list:
            return Seq(cls, general(inner(columns.items(values, cls))))
        if cls in TABLES:
            keys = Seq(list, inner(columns.items(values, cls)))
            if any(isinstance(each, NumpyFloat) and each.is_single for each in keys.walk()):
                return Opaque("a set or a dict whose keys hold a NumPy float32")
            second = Seq(list, inner(columns.values(values))) if cls is dict else TRUE
            if keys.item == STR and any(isinstance(each, Union) for each in second.inner):
                self.mixed.append(values)
            return Record(cls, (keys, second, SLOTS))
        names = PARTS.get(cls) or fields(cls)
        sizes = {len(names)} if not issubclass(cls, tuple) else set(columns.lengths(values, tuple))  # type: ignore[arg-type]
        size = max(sizes)
        if len(sizes) > 1 or (names is None and size > _WIDEST_RECORD):
            return Seq(cls, inner(columns.items(values, tuple)))
        parts = tuple(inner(columns.part(values, cls, index)) for index in range(size))
        families = {family(INT if any(map(is_wide, options_of(x))) else x) for x in parts}
        if names is None and size > self._short and len(families) == 1:
            return Seq(cls, join_all(parts))
        return Record(cls, parts)


def _is_just_parts(values: Sequence[Any], cls: type) -> bool:
    """Whether these are tuples or records with no other attributes, so that copies will do."""
    if issubclass(cls, enum.Enum) or not (issubclass(cls, tuple) or is_value(cls)):
        return False
    names = () if issubclass(cls, tuple) else fields(cls) or ()
    held = set(chain.from_iterable(getattr(value, "__dict__", ()) for value in values))
    for base in cls.__mro__:
        slots = vars(base).get("__slots__", ())
        held.update([slots] if isinstance(slots, str) else slots)
    extra = held - {*names, "__weakref__", "__dict__", "_attrs_cached_hash"}
    return all(isinstance(lookup(cls, name), functools.cached_property) for name in extra)
