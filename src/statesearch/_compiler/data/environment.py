"""All that compiled code knows of the objects around it, and the trace of how it was found out.

The front end looks at the user's objects only through an :class:`Environment`. A value that it
reads either becomes a constant, or is an *input*: words that the code loads at run time. Each read
is a step of the *trace*. Machine code is right for any objects on which the same steps give the
same types, so replaying a trace both guards cached code and gathers its inputs.
"""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import attrs

from statesearch._compiler.data.columns import Columns
from statesearch._compiler.data.descriptions import Description, Objects
from statesearch._compiler.data.encoding import Encoder
from statesearch._compiler.data.inference import TypeFinder, is_data_class
from statesearch._compiler.data.reuse import size_of
from statesearch._compiler.data.universe import SharedUniverse
from statesearch._compiler.ir import (
    NEVER,
    SCALARS,
    Int,
    Known,
    Opaque,
    Record,
    Refusal,
    Type,
    class_of,
    describe,
    general,
    is_constant,
)
from statesearch._compiler.memory import RowType, Words
from statesearch._compiler.monitor import Monitor
from statesearch._inspect import (
    READS,
    classes_under,
    is_lazy_import,
    is_library,
    is_value,
    parts,
    qualified_name,
    record_parts,
    shares_parts,
)
from statesearch._state import FEWEST_LIMBS, HIGHEST, LOWEST, Symbols

_LONGEST_CONSTANT_TEXT = 200
_LARGEST_CONSTANT = 64
_LARGEST_RECORD = _LARGEST_FIELD = 2048
# States start out as records this long, so that code written for one length gets the best types.
_SHORT_SAMPLE = 16

Step = tuple[str, int, str, str, Description]
"""How to read, the number of the object, a name, what becomes of the value, and the outcome."""


class Read(NamedTuple):
    """A value's type, and where its words are among the inputs."""

    type: Type
    offset: int = 0


@attrs.define(eq=False)
class Column:
    """The outcome of one read on every symbol of a class. Its inputs are its address and length."""

    cls: type
    how: str
    name: str
    offset: int
    values: list[Any] = attrs.Factory(list)
    type: Type = NEVER


class Environment:
    """The objects that one program is compiled for, or is tried on."""

    promoted: frozenset[str] = frozenset()
    """The places where arithmetic on ints may give wide ones."""
    limbs = FEWEST_LIMBS
    """The words that such arithmetic has for its result, unless an operand has more."""

    def __init__(
        self, roots: Sequence[object], samples: Mapping[RowType, Sequence[object]], monitor: Monitor
    ) -> None:
        self.objects = Objects()
        self.trace: list[Step] = []
        self._columns = Columns(monitor)
        self._finder = TypeFinder(self._columns)
        self.reads: dict[tuple[str, int, str, str], Read] = {}
        self.values: dict[tuple[str, int, str, str], object] = {}
        """What each of those reads gave."""
        self.own_constants: dict[str, object] = {}
        """The numbers and strings that our own code has taken from modules, by their names."""
        self._data: dict[int, Read] = {}
        self.inputs: list[tuple[object, Read]] = []
        self._tabulated: dict[tuple[type, str, str], Column] = {}
        self.width = self._digested = 0
        for root in roots:
            self.objects.note(root)
        self._classes_under: dict[tuple[str, int], set[type]] = {}
        self._sharing: int | None = None
        self.sampled = [value for values in samples.values() for value in values]
        self.samples = sample_types(self._columns, samples)
        self._step("samples", -1, "", "", self._sampled_classes())

    @property
    def symbols(self) -> Symbols:
        return self._columns.symbols

    def _sampled_classes(self) -> Description:
        inner = [each for type_ in self.samples.values() for each in type_.walk()]
        kinds = {qualified_name(k) for each in inner if isinstance(each, Int) for k in each.kinds}
        classes = dict.fromkeys(class_of(each) for each in inner if not isinstance(each, Int))
        return *sorted(kinds), *(self.objects.note(cls) for cls in classes if cls is not None)

    def _step(self, how: str, owner: int, name: str, use: str, outcome: Description) -> None:
        digests, self._digested = self.objects.digests[self._digested :], len(self.objects.all)
        self.trace.append((how, owner, name, use, (outcome, *digests)))

    def replay(self, trace: Sequence[Step]) -> bool:
        """Take the steps of a trace, after those already taken. Returns whether all agreed."""
        for index, step in enumerate(trace):
            how, number, name, use, _ = step
            if index == len(self.trace):
                owner: Any = self.objects.all[number] if number >= 0 else None
                if how == "close":
                    self.close()
                elif how == "classes under":
                    self.classes_under(name)
                elif how == "sharing":
                    self.sharing()
                elif use == "column":
                    self.column(owner, how, name)
                else:
                    self._read(how, owner, name, use)
            if self.trace[index : index + 1] != [step]:
                return False
        return True

    def constant(self, how: str, owner: object, name: str = "") -> Read:
        """Read something that seldom changes, such as a global. A small value is a constant."""
        is_ours = how == "global" and isinstance(owner, FunctionType) and is_library(owner)
        if not is_ours and id(owner) in self.objects.numbers:
            return self._read(how, owner, name, "constant")
        # The cache's key covers our own code, and all that is reached through it alone.
        value = READS[how](owner, name)
        if (type_ := as_constant(value, "constant")) is not None:
            if type(value) in SCALARS and (is_ours or isinstance(owner, ModuleType)):
                home = getattr(owner, "__globals__", None) or vars(owner)
                self.own_constants[f"{home['__name__']}:{name}"] = value
            return Read(type_)
        if not is_ours:
            raise Refusal(f"the attribute {name} of {describe(Known(owner))}")
        module = owner.__globals__["__name__"]  # type: ignore[attr-defined]
        return self._read("imported", None, f"{module}:{name}", "constant")

    def variable(self, how: str, owner: object, name: str = "") -> Read:
        """Read something that differs between instances, such as a field."""
        if id(owner) not in self.objects.numbers:
            return self.constant(how, owner, name)
        return self._read(how, owner, name, "variable")

    def literal(self, value: Any) -> Read:
        """Make an input of some ``bytes`` from the source."""
        return self._read("text", None, value, "variable")

    def symbol(self, value: object) -> int:
        """The offset of an input with the number of a known string or object."""
        if type(value) is str:
            return self._read("text", None, value, "symbol").offset
        if id(value) not in self.objects.numbers:
            raise Refusal(f"{describe(Known(value))} that varies")
        return self._read("itself", value, "", "symbol").offset

    def spellings(self) -> int:
        """The offset of an input with the address of each string's characters and their number."""
        return self.column(str, "characters", "").offset

    @property
    def mixed_columns(self) -> Type:
        """Their number, which changes whenever :meth:`classes_under` may."""
        return Known(len(self._finder.mixed))

    def classes_under(self, name: str) -> set[type]:
        """The classes under a name, in the samples' dicts and the data's of mixed values."""
        mixed = self._finder.mixed
        if (classes := self._classes_under.get((name, len(mixed)))) is None:
            classes = {type(table[name]) for column in mixed for table in column if name in table}
            classes |= classes_under(self.sampled, name)
            self._classes_under[name, len(mixed)] = classes
            self._step("classes under", -1, name, "", tuple(sorted(map(qualified_name, classes))))
        return classes

    def sharing(self) -> int:
        """The offset of an input that says whether any of the data or samples ``shares_parts``."""
        if self._sharing is None:
            self._sharing, self.width = self.width, self.width + 1
            self._step("sharing", -1, "", "", self._sharing)
        return self._sharing

    def _read(self, how: str, owner: object, name: str, use: str) -> Read:
        number = -1 if owner is None else self.objects.numbers[id(owner)]
        key = how, number, name, use
        if (read := self.reads.get(key)) is None:
            value = self._columns.substitute(READS[how](owner, name))
            if is_lazy_import(value):
                read = Read(Opaque("a lazy import that Python has not yet made"))
            elif use == "symbol":
                self.symbols[type(value)].add([value])
                read = self._input(value, general(Known(value)))
            elif (type_ := as_constant(value, use, is_self=name == "__self__")) is not None:
                read = Read(type_)
            elif (read := self._data.get(id(value))) is None:
                read = self._input(value, self._finder.of_one(value))
                if type(value) not in SCALARS:
                    self._data[id(value)] = read
            self.reads[key], self.values[key] = read, value
            self._step(*key, (self.objects.describe(read.type), read.offset))
        return read

    def _input(self, value: object, type_: Type) -> Read:
        read = Read(type_, self.width)
        self.inputs.append((value, read))
        self.width += type_.width
        return read

    def column(self, cls: type, how: str, name: str) -> Column:
        """Read the same thing of every symbol of a class. Its type may grow at a later close."""
        if (column := self._tabulated.get((cls, how, name))) is None:
            if id(cls) not in self.objects.numbers:
                self._read("imported", None, qualified_name(cls), "constant")
            column = self._tabulated[cls, how, name] = Column(cls, how, name, self.width)
            self.width += 2
            self._step(how, self.objects.note(cls), name, "column", self._fill())
        return column

    def close(self) -> None:
        """Bring the columns up to date with the symbols that have been met."""
        self._step("close", -1, "", "", self._fill())

    def _fill(self) -> Description:
        columns, changed, noted = self._tabulated.values(), dict[Column, None](), 0
        while columns and noted < len(self.objects.all):
            known, noted = self.objects.all[noted:], len(self.objects.all)
            for cls in dict.fromkeys(column.cls for column in columns):
                self.symbols[cls].add(thing for thing in known if type(thing) is cls)
            # Reading one symbol may bring up more.
            while behind := [c for c in columns if len(c.values) < len(self.symbols[c.cls].values)]:
                for column in behind:
                    self._columns.monitor.poll()
                    read, symbols = READS[column.how], self.symbols[column.cls].values
                    new = [read(symbol, column.name) for symbol in symbols[len(column.values) :]]
                    column.values += new
                    column.type = self._finder.of(new)
                    if len(new) < len(column.values):
                        changed[column] = None
            for column in changed:
                column.type = self._finder.of(column.values)
            for column in columns:
                self.objects.describe(column.type)
        return tuple(self.objects.describe(column.type) for column in columns)

    @property
    def columns(self) -> list[Column]:
        """All that :meth:`column` has given."""
        return list(self._tabulated.values())

    @property
    def is_simple(self) -> bool:
        """Whether each input is the outcome of one read."""
        return not self._tabulated and self._sharing is None and not self._classes_under

    def types(self) -> list[Type]:
        """Those of all the data."""
        return [read.type for _, read in self.inputs] + [c.type for c in self._tabulated.values()]

    def encode(self, universes: Sequence[SharedUniverse]) -> tuple[Words, Encoder]:
        """The inputs, after a last :meth:`close`, and the encoder that owns what they point to."""
        encoder = Encoder(self._columns, universes, tells_lists_apart=self._sharing is not None)
        words = encoder.lay_out(self.inputs, self.width)
        for column in self._tabulated.values():
            words[column.offset] = encoder.table(column.values, column.type)
            words[column.offset + 1] = len(column.values)
        if self._sharing is not None:
            tabulated = [each for column in self._tabulated.values() for each in column.values]
            inputs = [value for value, _ in self.inputs]
            containers = [value for value in inputs if is_data_class(type(value))]
            values = [*self.sampled, *inputs, containers, *tabulated]
            words[self._sharing] = any(map(shares_parts, values))
        return words, encoder


def sample_types(
    columns: Columns, samples: Mapping[RowType, Sequence[object]]
) -> dict[RowType, Type]:
    """The type that covers each kind of row's samples."""
    for start in (values[0] for row, values in samples.items() if values and not row.is_compared):
        columns.carried.update(map(id, filter(_is_large, record_parts(start))))
    finder = TypeFinder(columns, _SHORT_SAMPLE)
    return {row: finder.of(list(values)) for row, values in samples.items()}


def _is_large(part: Any) -> bool:
    """Whether a field of a state is so large that it is surely a map, which all states share."""
    return type(part) in (list, dict) and size_of(part) > _LARGEST_FIELD


def as_constant(value: Any, use: str, *, is_self: bool = False) -> Type | None:
    """The type of a value that is not to be an input."""
    cls = type(value)
    if cls is bool or is_constant(value) or (cls is int and not LOWEST <= value <= HIGHEST):
        return Known(value)
    if use == "constant" and _is_small(value, [_LARGEST_CONSTANT], _is_literal):
        return _literal_type(value)
    if is_data_class(cls):
        return None
    is_copied = not is_self and is_value(cls) and _is_small(value, [_LARGEST_RECORD], _is_part)
    return None if is_copied else Known(value)


def _is_literal(value: Any) -> bool:
    cls = type(value)
    if cls is str:
        return len(value) <= _LONGEST_CONSTANT_TEXT
    return cls is tuple or (cls in SCALARS and value == value) or isinstance(value, type)


def _is_part(value: Any) -> bool:
    cls = type(value)
    is_frozen = is_value(cls) and cls.__hash__ is not None
    return cls in SCALARS or isinstance(value, tuple | enum.Enum) or is_frozen


def _is_small(value: Any, budget: list[int], is_allowed: Any) -> bool:
    budget[0] -= 1
    if budget[0] < 0 or not is_allowed(value):
        return False
    if type(value) in SCALARS or isinstance(value, enum.Enum | type):
        return True
    if isinstance(value, tuple) and tuple.__len__(value) > budget[0]:
        return False
    return all(_is_small(part, budget, is_allowed) for part in parts(value))


def _literal_type(value: Any) -> Type:
    return Record(tuple, tuple(map(_literal_type, value))) if type(value) is tuple else Known(value)
