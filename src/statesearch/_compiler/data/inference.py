"""The types of a problem's data, found a column at a time so that the loops are Python's own."""

from __future__ import annotations

import array
import cmath
import collections
import enum
import functools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from operator import attrgetter, iadd, itemgetter
from typing import Any, ParamSpec, TypeVar, cast

from statesearch._compiler.data.small_ints import FEWEST, joined, marshalled
from statesearch._compiler.ir import (
    COMPLEX,
    FLOAT,
    INT,
    STR,
    TABLES,
    TEXT,
    TRUE,
    Buffer,
    Int,
    Known,
    Opaque,
    Record,
    Seq,
    Symbol,
    Type,
    Union,
    family,
    general,
    is_constant,
    join_all,
)
from statesearch._compiler.memory import LANES
from statesearch._compiler.monitor import Monitor
from statesearch._inspect import MISSING, STAND_INS, fields, is_value, lookup
from statesearch._state import HIGHEST, LOWEST, Symbols

SHORT = 4
"""A longer tuple of like items is typed without its length, so that code serves every length."""
SLOTS = Seq(list, INT)
"""The last part of a dict or a set: its hash table."""
_WIDEST_RECORD = 32
_MOST_CONSTANTS = 64
_MOST_SYMBOLS = 4096
"""A column with more strings than this is spelt out, for numbering them would take too long."""
_DEEPEST = 20
_BATCH = 2**17
_MOST_IN_BULK = 2**21
_PARTS: dict[type, tuple[str, ...]] = {
    range: ("start", "stop", "step"),
    complex: ("real", "imag"),
    collections.deque: ("items", "maxlen"),
}
_BUFFERS = bytes, bytearray, array.array
_CONTAINERS = {tuple, dict, set, frozenset, list, range, collections.deque, *_BUFFERS}

P = ParamSpec("P")
T = TypeVar("T")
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


def is_data_class(cls: type) -> bool:
    """Whether instances are always copied, or read in place, and never known by their identity."""
    is_builtin = cls in _CONTAINERS or cls in (int, float, complex, str) or issubclass(cls, tuple)
    is_array = is_numpy(cls, "ndarray") and cls.__name__ == "ndarray"
    return is_builtin or is_array or is_integer_class(cls) or is_numpy(cls, "str_")


def buffer_type(value: Any) -> Type:
    """The type of an array of numbers, or ``bytes``."""
    cls = type(value)
    if cls in _BUFFERS:
        code = getattr(value, "typecode", "B")
        item: Type = (
            INT if code in "bBhHiIlLqQ" else Opaque("an item of an array of floats or text")
        )
        return Buffer(cls, item, getattr(value, "itemsize", 1), code.islower())
    dtype = value.dtype
    if not value.ndim:
        return Opaque("a NumPy array with no dimensions")
    is_integer = dtype.kind in "biu" and dtype.isnative
    item = Int(frozenset({dtype.type})) if is_integer else Opaque(f"a NumPy {dtype}")
    return Buffer(cls, item, dtype.itemsize, dtype.kind == "i", value.ndim)


def _once(method: Callable[P, T]) -> Callable[P, T]:
    """Keep what a method makes of a column, for the encoder asks again after the type finder."""

    @functools.wraps(method)
    def kept(*arguments: P.args, **keywords: P.kwargs) -> T:
        columns, values, *more = cast("Any", arguments)
        held = values[0] if len(values) == 1 else values
        if (key := (method, id(held), len(values), *more)) not in columns._taken:
            columns._taken[key] = held, method(*arguments, **keywords)
        return cast("T", columns._taken[key][1])

    return kept


class Columns:
    """Takes lists of like values apart, within the caller's limits."""

    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self._symbols = Symbols()
        self.strings: set[str] = set()
        """Those that may have no numbers yet."""
        self._taken: dict[tuple[object, ...], tuple[object, Any]] = {}
        self._stand_ins: dict[int, tuple[object, object]] = {}

    @property
    def symbols(self) -> Symbols:
        """The numbers of all the symbols that have been met."""
        if self.strings:
            met, self.strings = self.strings, set()
            # Sorted, so that their numbers do not depend on a set's order, and so on the process.
            for batch in self.batches(sorted(met)):
                self._symbols[str].add(batch)
        return self._symbols

    def batches(self, values: Sequence[Any]) -> Iterator[Sequence[Any]]:
        """The values, in runs between which the monitor is polled."""
        if len(values) <= _BATCH:
            yield values
            return
        for start in range(0, len(values), _BATCH):
            self.monitor.poll()
            yield values[start : start + _BATCH]

    def collect(self, items: Iterable[Any], count: int) -> list[Any]:
        """A list of this many items."""
        if count <= _BATCH:
            return list(items)
        self.monitor.expect(count)
        self.monitor.reserve(8 * count)
        listed: list[Any] = []
        items = iter(items)
        for _ in range(0, count, _BATCH):
            self.monitor.poll()
            listed += islice(items, _BATCH)
        return listed

    @_once
    def items(self, containers: Sequence[Any], cls: type) -> Sequence[Any]:
        """The items of all the containers, or a dict's keys.

        Many small ints may come as a ``memoryview`` of words, with ``LANES`` more beyond its end.
        """
        if len(containers) == 1 and type(containers[0]) in (tuple, list):
            if len(containers[0]) > _BATCH:
                self.monitor.expect(len(containers[0]))
            return containers[0]  # type: ignore[no-any-return]
        count = sum(self.lengths(containers, cls))
        if FEWEST <= count <= _MOST_IN_BULK and self.classes(containers) <= {tuple, list}:
            if count > _BATCH:
                self.monitor.expect(count)
                self.monitor.reserve(8 * count)
            return joined(containers, count, LANES) or functools.reduce(iadd, containers, [])
        each = map(cls.__iter__, containers)  # type: ignore[attr-defined]
        return self.collect(chain.from_iterable(each), count)

    @_once
    def values(self, dicts: Sequence[Any]) -> Sequence[Any]:
        """The values of all the dicts."""
        return self.collect(chain.from_iterable(map(dict.values, dicts)), sum(map(len, dicts)))

    @_once
    def part(self, records: Sequence[Any], cls: type, index: int) -> Sequence[Any]:
        """One part of each record."""
        if cls is tuple:
            parts = map(itemgetter(index), records)
        elif issubclass(cls, tuple):
            parts = map(tuple.__getitem__, records, [index] * len(records))
        elif cls is collections.deque and not index:
            parts = map(list, records)
        elif cls in _PARTS:
            parts = map(attrgetter(_PARTS[cls][index]), records)
        else:
            name = (fields(cls) or ())[index]
            parts = (getattr(record, name, MISSING) for record in records)  # type: ignore[assignment]
        return self.collect(parts, len(records))

    def substitute(self, value: Any) -> Any:
        """What is read in place of the value."""
        if (make := STAND_INS.get(type(value))) is None:
            return value
        if id(value) not in self._stand_ins:
            self._stand_ins[id(value)] = value, make(value)
        return self._stand_ins[id(value)][1]

    @_once
    def text(self, strings: Sequence[str]) -> str:
        """All the strings, joined."""
        return "".join(strings)

    @_once
    def small_ints(self, values: Sequence[Any]) -> bytes | None:
        """What ``marshalled`` gives, for a column that it is soon done with."""
        return marshalled(values) if FEWEST <= len(values) <= _MOST_IN_BULK else None

    def are_small_ints(self, values: Sequence[Any]) -> bool:
        """Whether that is known without a look at each."""
        return isinstance(values, memoryview) or bool(self.small_ints(values))

    @_once
    def classes(self, values: Sequence[Any]) -> set[type]:
        """The values' classes."""
        if self.are_small_ints(values):
            return {int}
        return set().union(*[set(map(type, batch)) for batch in self.batches(values)])

    @_once
    def lengths(self, containers: Sequence[Any], cls: type) -> list[int]:
        """The number of items in each, whatever a subclass of ``cls`` says."""
        is_exact = self.classes(containers) == {cls}
        return list(map(len if is_exact else cls.__len__, containers))  # type: ignore[attr-defined]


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
        if is_integer_class(cls):
            for batch in () if columns.are_small_ints(values) else columns.batches(values):
                if int(min(batch)) < LOWEST or int(max(batch)) > HIGHEST:
                    return Opaque("an integer of more than 64 bits")
            return Int(frozenset({cls}))
        if cls in (float, complex):
            if any(map(cmath.isnan, values)):
                return Opaque("a number that is NaN")
            return FLOAT if cls is float else COMPLEX
        if cls is str or is_numpy(cls, "str_"):
            return self._of_strings(values)
        if is_constant(values[0]):
            distinct = dict(zip(map(id, values), values, strict=True)).values()
            if len(distinct) > _MOST_CONSTANTS:
                return Opaque(f"a table of more than {_MOST_CONSTANTS} functions or classes")
            return join_all(map(Known, distinct))
        if cls in _BUFFERS or (is_numpy(cls, "ndarray") and is_data_class(cls)):
            return join_all(map(buffer_type, values))
        if cls in _CONTAINERS or (cls not in path and _is_just_parts(values, cls)):
            return self._of_containers(values, cls, path)
        pool = columns.symbols[cls]
        if issubclass(cls, enum.Enum):
            pool.add(cls.__members__.values())
        for batch in columns.batches(values):
            pool.add(batch)
        return Symbol(cls)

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
            second = Seq(list, inner(columns.values(values))) if cls is dict else TRUE
            if keys.item == STR and any(isinstance(each, Union) for each in second.inner):
                self.mixed.append(values)
            return Record(cls, (keys, second, SLOTS))
        names = _PARTS.get(cls) or fields(cls)
        sizes = {len(names)} if not issubclass(cls, tuple) else set(columns.lengths(values, tuple))  # type: ignore[arg-type]
        size = max(sizes)
        if len(sizes) > 1 or (names is None and size > _WIDEST_RECORD):
            return Seq(cls, inner(columns.items(values, tuple)))
        parts = tuple(inner(columns.part(values, cls, index)) for index in range(size))
        if names is None and size > self._short and len(set(map(family, parts))) == 1:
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
