"""Replaying a trace quickly, for objects that are like those it last agreed with.

A trace describes objects in terms that hold in any process, which takes long. Within one process it
is enough to compare classes and constants by identity. A shortcut keeps classes alive, but no
instance.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MemberDescriptorType
from typing import Any, NamedTuple

from statesearch._compiler.data import reuse
from statesearch._compiler.data.columns import Columns
from statesearch._compiler.data.descriptions import details
from statesearch._compiler.data.encoding import Encoder
from statesearch._compiler.data.environment import Environment, Read, as_constant, sample_types
from statesearch._compiler.data.inference import TypeFinder
from statesearch._compiler.data.universe import SharedUniverse
from statesearch._compiler.ir import NEVER, SCALARS, Known, Type
from statesearch._compiler.memory import RowType, Words
from statesearch._compiler.monitor import Monitor
from statesearch._inspect import READS, STAND_INS, class_version
from statesearch._state import Symbols

# What a step reads: a constant, an object or an input that is met for the first time or again, or
# the number of a symbol.
_CONSTANT, _NEW_OBJECT, _OBJECT, _NEW_INPUT, _INPUT, _SYMBOL = range(6)


class Found(NamedTuple):
    """What following a shortcut has read."""

    samples: dict[RowType, Type]
    columns: Columns
    inputs: list[tuple[object, Read]]
    width: int
    contents: dict[int, bytes]
    converted: dict[int, reuse.Converted]
    """These two are by the offsets of inputs. See ``reuse``."""

    @property
    def symbols(self) -> Symbols:
        return self.columns.symbols

    def encode(self, universes: Sequence[SharedUniverse]) -> tuple[Words, Encoder]:
        """As ``Environment.encode``."""
        encoder = Encoder(self.columns, universes)
        if universes:  # Sets then keep masks, whose bits are this search's.
            self.contents.clear()
        else:
            encoder.converted = self.converted
        return encoder.lay_out(self.inputs, self.width), encoder


class Shortcut:
    """The steps that an environment with no columns has taken."""

    def __init__(self, environment: Environment, roots: Sequence[object]) -> None:
        numbers, everything = environment.objects.numbers, environment.objects.all
        self._roots = [numbers[id(root)] for root in roots]
        self.samples, self._width = environment.samples, environment.width
        # These must be the very same objects. Any other need only be like the one before.
        types = [read.type for read in environment.reads.values() if type(read.type) is not Known]
        inner = [each for type_ in [*types, *environment.samples.values()] for each in type_.walk()]
        fixed = {id(each.value) for each in inner if isinstance(each, Known)}
        fixed |= {id(thing) for thing in everything if isinstance(thing, type)}
        # What a class holds cannot change unless its version does.
        held = {key for key in environment.values if key[0] == "class attribute"}
        fixed |= {id(environment.values[key]) for key in held}
        varying = set(self._roots)
        offsets: dict[int, int] = {}
        self._steps: list[tuple[Any, ...]] = []
        for (how, owner, name, use), read in environment.reads.items():
            value = environment.values[how, owner, name, use]
            number, kind = numbers.get(id(value)), _NEW_INPUT
            expected: object = None
            if use == "symbol":
                kind = _SYMBOL
            elif as_constant(value, use, is_self=name == "__self__") is None:
                if id(value) in offsets and type(value) not in SCALARS:
                    kind, expected = _INPUT, offsets[id(value)]
                offsets.setdefault(id(value), read.offset)
            elif number is None or id(value) in fixed:
                kind, expected = _CONSTANT, value
            else:
                kind, expected = _OBJECT if number in varying else _NEW_OBJECT, number
                varying.add(number)
                read = Read(NEVER)
            if kind != _CONSTANT or (how, owner, name, use) not in held:
                self._steps.append((READS[how], owner, name, kind, expected, use, read))
        self._objects = [None if n in varying else each for n, each in enumerate(everything)]
        self._objects.append(None)  # The owner of a step that has none is number -1.
        self._classes = [(x, class_version(x)) for x in everything if isinstance(x, type)]
        self._likenesses = {
            number: (type(thing), details(thing))
            for number, thing in enumerate(everything)
            if not isinstance(thing, type)
        }
        slots = {n for n, thing in enumerate(everything) if type(thing) is MemberDescriptorType}
        self._given = (self._likenesses.keys() - varying - slots) | set(self._roots)
        """The objects that no step gives, and that may have changed."""

    def follow(
        self, roots: Sequence[object], samples: Mapping[RowType, Sequence[object]], monitor: Monitor
    ) -> Found | None:
        """The inputs, or ``None`` if it takes the trace to tell whether the code fits."""
        if any(class_version(cls) != version for cls, version in self._classes):
            return None
        objects, columns = self._objects.copy(), Columns(monitor)
        for number, root in zip(self._roots, roots, strict=True):
            objects[number] = root
        if not all(self._is_like(objects[number], number) for number in self._given):
            return None
        found = Found(sample_types(columns, samples), columns, [], self._width, {}, {})
        if not self._take_steps(objects, found):
            return None
        return found if len(set(map(id, objects[:-1]))) == len(objects) - 1 else None

    def keep(self, found: Found) -> None:
        """Keep its large inputs for the next to be found, once their tables have their indexes."""
        pairs = found.contents.items()
        reuse.keep(self, {at: found.converted[at]._replace(contents=x) for at, x in pairs})

    def _has_type(self, value: object, read: Read, found: Found) -> bool:
        if contents := reuse.contents_of(value, read.type):
            owner, kept = reuse.last
            found.contents[read.offset] = contents
            if owner is self and read.offset in kept and kept[read.offset].contents == contents:
                found.converted[read.offset] = kept[read.offset]
                return True
        return TypeFinder(found.columns).of_one(value) == read.type

    def _is_like(self, thing: object, number: int) -> bool:
        cls, expected = self._likenesses[number]
        return type(thing) is cls and (not expected or details(thing) == expected)

    def _take_steps(self, objects: list[Any], found: Found) -> bool:
        columns = found.columns
        offsets: dict[int, int] = {}
        for read_from, owner, name, kind, expected, use, read in self._steps:
            value = read_from(objects[owner], name)
            if type(value) in STAND_INS:
                value = columns.substitute(value)
            if kind == _CONSTANT:
                agrees = value is expected or as_constant(value, use) == read.type
            elif kind == _OBJECT:
                agrees = value is objects[expected]
            elif kind == _NEW_OBJECT:
                objects[expected], agrees = value, self._is_like(value, expected)
            elif kind == _INPUT:
                agrees = offsets.get(id(value)) == expected
            elif kind == _SYMBOL:
                agrees = True
                columns.symbols[type(value)].add([value])
                found.inputs.append((value, read))
            else:
                agrees = id(value) not in offsets and self._has_type(value, read, found)
                if type(value) not in SCALARS:
                    offsets[id(value)] = read.offset
                found.inputs.append((value, read))
            if not agrees:
                return False
        return True
