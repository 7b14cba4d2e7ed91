"""Taking data apart a *column* at a time: a sequence of the values that share a type.

The loops are Python's own, in C. A long column goes to the ``scanner``, where that can read it.
"""

from __future__ import annotations

import collections
import functools
import gc
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, chain, islice, repeat
from operator import attrgetter, iadd, itemgetter, mul
from typing import Any, ParamSpec, TypeVar, cast

from statesearch._compiler.data.scanner import SCANNER_KERNELS, Rows, Scanner, has_known_layout
from statesearch._compiler.monitor import Monitor
from statesearch._core import CompileError
from statesearch._inspect import MISSING, STAND_INS, fields
from statesearch._state import Symbols

VIEWS: tuple[type, ...] = type({}.keys()), type({}.values()), type({}.items())
PARTS: dict[type, tuple[str, ...]] = {
    range: ("start", "stop", "step"),
    complex: ("real", "imag"),
    Fraction: ("numerator", "denominator"),
    collections.deque: ("items", "maxlen"),
    **dict.fromkeys(VIEWS, ("mapping",)),
}
"""Those of the built-in classes that compiled code takes for records."""
LONG = 2**15
"""Python goes through a shorter column in about the time that it takes to load the scanner."""
_BATCH = 2**17

# About the seconds for an item, over all the passes of a search that finds nothing in the cache.
_TO_SCAN, _TO_READ_A_NUMBER, _TO_COLLECT, _TO_READ_IN_PYTHON = 15e-9, 25e-9, 50e-9, 700e-9

P = ParamSpec("P")
T = TypeVar("T")


def _collect(items: Iterable[Any], count: int, monitor: Monitor) -> list[Any]:
    """A list of this many items."""
    if count < LONG:
        return list(items)
    monitor.expect(_TO_COLLECT * count)
    monitor.reserve(8 * count)
    listed: list[Any] = []
    items = iter(items)
    for _ in range(0, count, _BATCH):
        monitor.poll()
        listed += islice(items, _BATCH)
    return listed


class _Chained(Sequence[Any]):
    """The items of some lists and tuples, which are copied only if Python must go through them."""

    def __init__(self, rows: Rows, count: int, monitor: Monitor) -> None:
        self.rows, self._count, self._monitor = rows, count, monitor

    @functools.cached_property
    def listed(self) -> list[Any]:
        return _collect(chain.from_iterable(self.rows), self._count, self._monitor)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Any]:
        return iter(self.listed)

    def __getitem__(self, index: Any) -> Any:
        return self.listed[index]


def _listed(values: Sequence[Any]) -> Rows:
    return values.listed if isinstance(values, _Chained) else cast("Rows", values)


def _rows(values: Sequence[Any]) -> Rows:
    return values.rows if isinstance(values, _Chained) else [values]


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
    """Takes columns apart, within the caller's limits."""

    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self._symbols = Symbols()
        self.strings: set[str] = set()
        """Those that may have no numbers yet."""
        self.carried: set[int] = set()
        """The ids of the first start's large lists and dicts, which are known by identity."""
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

    @functools.cached_property
    def _scanner(self) -> Scanner | None:
        functions = self.monitor.load(SCANNER_KERNELS) if has_known_layout() else None
        return Scanner(functions, self.monitor) if functions else None

    def _scanner_for(self, values: Sequence[Any]) -> Scanner | None:
        return self._scanner if len(values) >= LONG else None

    def batches(self, values: Sequence[Any]) -> Iterator[Sequence[Any]]:
        """The values, in runs between which the monitor is polled."""
        if len(values) <= _BATCH:
            yield values
            return
        for start in range(0, len(values), _BATCH):
            self.monitor.poll()
            yield values[start : start + _BATCH]

    @_once
    def items(self, containers: Sequence[Any], cls: type) -> Sequence[Any]:
        """The items of all the containers, or a dict's keys."""
        if len(containers) == 1 and type(containers[0]) in (tuple, list):
            return containers[0]  # type: ignore[no-any-return]
        count = sum(self.lengths(containers, cls))
        if not self.classes(containers) <= {tuple, list}:
            each = map(cls.__iter__, containers)  # type: ignore[attr-defined]
            return _collect(chain.from_iterable(each), count, self.monitor)
        if count < LONG:
            return functools.reduce(iadd, containers, [])
        return _Chained(_listed(containers), count, self.monitor)

    @_once
    def values(self, dicts: Sequence[Any]) -> Sequence[Any]:
        """The values of all the dicts."""
        values = chain.from_iterable(map(dict.values, dicts))
        return _collect(values, sum(map(len, dicts)), self.monitor)

    @_once
    def part(self, records: Sequence[Any], cls: type, index: int) -> Sequence[Any]:
        """One part of each record."""
        if cls is tuple:
            parts = map(itemgetter(index), records)
        elif issubclass(cls, tuple):
            parts = map(tuple.__getitem__, records, [index] * len(records))
        elif cls is collections.deque and not index:
            parts = map(list, records)
        elif cls in VIEWS:
            # A view's `mapping` is a proxy, which would go through a subclass's own methods.
            parts = map(self._as_dict, map(gc.get_referents, records))
        elif cls in PARTS:
            parts = map(attrgetter(PARTS[cls][index]), records)
        else:
            name = (fields(cls) or ())[index]
            parts = (getattr(record, name, MISSING) for record in records)  # type: ignore[assignment]
        return _collect(parts, len(records), self.monitor)

    @_once
    def _as_dict(self, referents: Sequence[Any]) -> Any:
        [table] = referents
        return table if type(table) is dict else dict(dict.items(table))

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
        return "".join(_listed(strings))

    def repeated(self, values: Sequence[Any]) -> list[Any] | None:
        """The few objects that a long column repeats, as a grid does. They can stand for it."""
        return self._repeated(values) if len(values) >= LONG else None

    @_once
    def _repeated(self, values: Sequence[Any]) -> list[Any] | None:
        self.monitor.expect(_TO_SCAN * len(values))
        if self._scanner and (few := self._scanner.distinct(_rows(values))):
            return few
        is_scanned = self._scanner and self.classes(values) in ({int}, {float}, {list}, {tuple})
        self.monitor.expect((_TO_READ_A_NUMBER if is_scanned else _TO_READ_IN_PYTHON) * len(values))
        return None

    def translated(self, values: Sequence[Any], words: Sequence[int]) -> array[int]:
        """A word for each value, given one for each of the :meth:`repeated` objects."""
        few, scanner = self.repeated(values), self._scanner
        assert few is not None
        assert scanner is not None
        if (translated := scanner.translated(_rows(values), len(values), few, words)) is None:
            raise CompileError("The problem's data changed while it was being read.")
        return translated

    @_once
    def classes(self, values: Sequence[Any]) -> set[type]:
        """The values' classes."""
        if (scanner := self._scanner_for(values)) and (found := scanner.classes(_rows(values))):
            return set(found)
        return set().union(*[set(map(type, batch)) for batch in self.batches(values)])

    def are_numbers(self, values: Sequence[Any], cls: type) -> bool:
        """Whether the scanner finds that each is an ``int``, or a ``float``, that has a word."""
        scanner = self._scanner_for(values) if cls in (int, float) else None
        return scanner is not None and scanner.are_numbers(_rows(values), cls)

    def numbers(self, values: Sequence[Any], cls: type) -> array[int] | None:
        """The words of such numbers, if the scanner can give them."""
        scanner = self._scanner_for(values)
        return scanner.numbers(_rows(values), len(values), cls) if scanner else None

    @_once
    def lengths(self, containers: Sequence[Any], cls: type) -> Sequence[int]:
        """The number of items in each, whatever a subclass of ``cls`` says."""
        scanner = self._scanner_for(containers)
        if scanner and (lengths := scanner.lengths(_rows(containers), len(containers))):
            return lengths
        is_exact = self.classes(containers) == {cls}
        return list(map(len if is_exact else cls.__len__, containers))  # type: ignore[attr-defined]

    def starts(self, lengths: Sequence[int], address: int, width: int) -> Sequence[int]:
        """The address of each of some runs of items that lie side by side."""
        if scanner := self._scanner_for(lengths):
            return scanner.starts(lengths, address, 8 * width)
        if lengths and lengths.count(lengths[0]) == len(lengths) and width * lengths[0]:
            step = 8 * width * lengths[0]
            return list(range(address, address + step * len(lengths), step))
        return list(accumulate(map(mul, lengths, repeat(8 * width)), initial=address))[:-1]
