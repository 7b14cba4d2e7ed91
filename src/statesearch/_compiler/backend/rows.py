"""Reading and writing rows, whose layout ``_state.shapes`` gives."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from statesearch._compiler.backend.code import CONSTANT, Code, Operand, Word
from statesearch._compiler.backend.conversion import convert, length, view
from statesearch._compiler.ir import (
    COMPLEX,
    FLOAT,
    FRACTION,
    INEXACT,
    MASK_WORDS,
    NEVER,
    NONE,
    STR,
    TEXT,
    Baggage,
    Float,
    Int,
    List,
    NumpyFloat,
    Reason,
    Record,
    Seq,
    Symbol,
    Type,
    Union,
    class_of,
    general,
    is_mask,
    is_tuple_class,
    is_wide,
    shape_of,
    wide_int,
)
from statesearch._inspect import builtin_base
from statesearch._state import (
    Array,
    Choice,
    Integer,
    Mask,
    Nothing,
    Real,
    Shape,
    SignedReal,
    WideInteger,
    is_unordered,
    number_class,
)
from statesearch._state import Record as RecordShape
from statesearch._state import Symbol as SymbolShape

_MIXED = Reason("a member of an enum in place of an int or a string")
_NARROWER = Reason("a number in place of one of a narrower kind, such as a float for an int")


def _is_flat(type_: Type) -> bool:
    """Whether a value's words are its leaves."""
    return not any(
        isinstance(inner, Seq | List | Union | Float | NumpyFloat) or is_mask(inner)
        for inner in type_.walk()
    )


def _suits(type_: Type, shape: Shape) -> bool:
    """Whether a value of this type, which is no union, may have this shape."""
    type_ = general(type_)
    match shape:
        case Integer():
            return isinstance(type_, Int)
        case Real():
            return type_ == FLOAT
        case Array(cls) if type_ == STR:
            return cls is str
        case SymbolShape(cls):
            return type_ == Symbol(cls)
        case RecordShape(cls) | Array(cls) if isinstance(type_, Record | Seq | List):
            own = class_of(type_)
            return own is cls or (is_tuple_class(own) and is_tuple_class(cls))
    return isinstance(shape, Nothing) and (type_ == NONE or isinstance(type_, Baggage))


def _as_number(code: Code, value: Operand, cls: type) -> Operand:
    """An int or a float, as the equal fraction, float or complex number."""
    if cls is Fraction:
        return Operand(FRACTION, [value.word, 1])
    if general(value.type) != FLOAT:
        code.check("ule", code.op("add", value.word, 2**53), 2**54, INEXACT)
        number = code.emit(f"sitofp i64 {value.word} to double")
        value = Operand(FLOAT, [code.emit(f"bitcast double {number} to i64")])
    words = convert(code, value, FLOAT)
    return Operand(FLOAT, words) if cls is float else Operand(COMPLEX, [*words, 0])


def _is_wider_number(shape: Shape, type_: Type) -> bool:
    type_ = general(type_)
    if isinstance(type_, Int):
        return number_class(shape) in (Fraction, float, complex)
    return type_ == FLOAT and number_class(shape) is complex


def _sort(code: Code, start: Word, count: Word, width: Word) -> None:
    """Sort items by their leaves, by insertion, for a state's set is its parent's with few changes.

    An item of ``width`` words sinks by swaps with the one before it.
    """

    def first_difference(item: Word, leaf: Word) -> tuple[Word, Word]:
        before = code.load(item, code.op("sub", leaf, width))
        following = code.op("add", leaf, 1)
        is_same = code.compare("eq", before, code.load(item, leaf))
        return following, code.op("and", is_same, code.compare("slt", following, width))

    def swap(item: Word) -> list[Word]:
        def swap_leaf(leaf: Word) -> None:
            other = code.op("sub", leaf, width)
            mine, theirs = code.load(item, leaf), code.load(item, other)
            code.store(item, leaf, theirs)
            code.store(item, other, mine)

        code.repeat(width, swap_leaf, once=True)
        return []

    def sink(place: Word) -> tuple[Word, Word]:
        item = code.offset(start, code.op("mul", place, width))
        leaf = code.op("sub", code.loop(0, partial(first_difference, item)), 1)
        before = code.load(item, code.op("sub", leaf, width))
        is_less = code.compare("slt", code.load(item, leaf), before)
        code.cases(is_less, [list, partial(swap, item)])
        earlier = code.op("sub", place, 1)
        return earlier, code.op("and", is_less, code.compare("sgt", earlier, 0))

    code.repeat(code.op("sub", count, 1), lambda index: code.loop(code.op("add", index, 1), sink))


class Rows:
    """Code for the rows of one shape. ``at`` is where a part's sizes begin among all the sizes."""

    def __init__(self, code: Code, sizes: Word, *, copies_lists: bool = False) -> None:
        """If it ``copies_lists``, each that it reads has an address of its own in the arena."""
        self._code, self._sizes, self._copies_lists = code, sizes, copies_lists

    def _size(self, at: int) -> Word:
        return self._code.load(self._sizes, at, CONSTANT)

    def _width(self, shape: Shape, at: int) -> Word:
        code = self._code
        if not shape.sizes:
            return shape.width
        if isinstance(shape, Array):
            capacity = code.intrinsic("smax", self._size(at), 0)
            items = code.op("mul", capacity, self._width(shape.item, at + 2))
            return code.op("add", items, self._size(at + 1))
        return self._places(shape, 0, at)[-1][0]

    def _places(self, shape: Shape, first: Word, at: int) -> list[tuple[Word, int]]:
        """Where the leaves and the sizes of each part or option begin, and where the last ends."""
        assert isinstance(shape, RecordShape | Choice)
        places = [(self._code.op("add", first, isinstance(shape, Choice) * 1), at)]
        for part in shape.options if isinstance(shape, Choice) else shape.parts:
            first, at = places[-1]
            places.append(
                (self._code.op("add", first, self._width(part, at)), at + len(part.sizes))
            )
        return places

    def read(self, type_: Type, row: Word, first: Word = 0, at: int = 0) -> Sequence[Word]:
        code = self._code
        if _is_flat(type_):
            return [code.load(row, code.op("add", first, n)) for n in range(type_.width)]
        if isinstance(type_, Float | NumpyFloat):
            return [code.intrinsic("bswap", code.load(row, first))]
        if isinstance(type_, Seq):
            return self._read_array(type_, row, first, at)
        if is_mask(type_):
            return self._read_mask(row, first, at)
        places = self._places(shape_of(type_), first, at)
        readers = [
            partial(self.read, t, row, *p) for t, p in zip(type_.inner, places, strict=False)
        ]
        if isinstance(type_, Record):
            return [word for reader in readers for word in reader()]

        def padded(reader: partial[Sequence[Word]]) -> list[Word]:
            return [*reader(), *[0] * type_.width][: type_.width - 1]

        tag = code.load(row, first)
        return [tag, *code.cases(tag, [partial(padded, reader) for reader in readers])]

    def _read_array(self, array: Seq, row: Word, first: Word, at: int) -> Sequence[Word]:
        code, item, varies = self._code, array.item, self._size(at + 1)
        is_copied = self._copies_lists and array.cls is list
        count = code.select(varies, code.load(row, first), self._size(at))
        start = code.offset(row, code.op("add", first, varies))
        return self.read_items(item, start, count, at + 2, is_copied=is_copied)

    def read_items(
        self, item: Type, start: Word, count: Word, at: int = 0, *, is_copied: bool = False
    ) -> Sequence[Word]:
        """The address and the number of some values whose leaves lie side by side."""
        code = self._code
        if _is_flat(item) and not is_copied:
            return start, count
        items = code.allocate(count, item.width, spare=int(is_copied))
        width = self._width(shape_of(item), at)

        def read_item(index: Word) -> None:
            code.store_item(items, index, self.read(item, start, code.op("mul", index, width), at))

        code.repeat(count, read_item)
        return items, count

    def _read_mask(self, row: Word, first: Word, at: int) -> Sequence[Word]:
        code, capacity = self._code, self._size(at)
        words = (code.load(row, code.op("add", first, n)) for n in range(MASK_WORDS))
        return [code.select(code.compare("sgt", capacity, n), x, 0) for n, x in enumerate(words)]

    def _write_mask(self, value: Operand, shape: Shape, row: Word, first: Word, at: int) -> None:
        """Whatever comes next overwrites the words that the shape has no room for."""
        code, type_ = self._code, value.type
        if is_mask(type_) and shape_of(type_) == shape:
            words = value.part(0).words
        else:  # A set that can only be empty has no type of member to choose a universe by.
            self._require(code.compare("eq", length(value), 0) if isinstance(type_, Seq) else 0)
            words = [0] * MASK_WORDS
        capacity = self._size(at)
        beyond: Word = 0
        for n, word in enumerate(words):
            beyond = code.op("or", beyond, code.select(code.compare("sgt", capacity, n), 0, word))
            code.store(row, code.op("add", first, n), word)
        self._require(code.compare("eq", beyond, 0))

    def write(self, value: Operand, shape: Shape, row: Word) -> Word:
        """Gives whether the value fitted."""
        code = self._code
        self._misfit, done = code.name("b"), code.name("b")
        self._write(value, shape, row, 0, 0)
        written = code.block
        code.jump(done)
        code.enter(self._misfit)
        code.jump(done)
        code.enter(done)
        return code.word(code.emit(f"phi i1 [true, %{written}], [false, %{self._misfit}]"))

    def _require(self, condition: Word) -> None:
        code = self._code
        code.branch(code.bit(condition), fits := code.name("b"), self._misfit)
        code.enter(fits)

    def _write(self, value: Operand, shape: Shape, row: Word, first: Word, at: int) -> list[Word]:
        if isinstance(value.type, NumpyFloat) and not value.type.is_single:
            value = Operand(FLOAT, value.words)
        code, type_ = self._code, value.type
        if isinstance(type_, Union):
            arms = [value.option(option) for option in type_.options]
            code.cases(value.word, [partial(self._write, a, shape, row, first, at) for a in arms])
        elif isinstance(shape, WideInteger) and is_wide(general(type_)):
            wide = wide_int(max(shape.width, general(type_).width))
            self._write_record(Operand(wide, convert(code, value, wide)), shape, row, first, at)
        elif isinstance(shape, Choice):
            self._write_choice(value, shape, row, first, at)
        elif _is_wider_number(shape, type_):
            self._write(_as_number(code, value, number_class(shape) or int), shape, row, first, at)
        elif not _suits(type_, shape):
            self._mismatch(type_, [shape])
        elif isinstance(shape, Mask) or is_mask(type_):
            self._write_mask(value, shape, row, first, at)
        elif isinstance(shape, RecordShape):
            self._write_record(view(code, value), shape, row, first, at)
        elif isinstance(shape, Array):
            value = Operand(TEXT, convert(code, value, TEXT)) if shape.cls is str else value
            self._write_array(view(code, value), shape, row, first, at)
        elif isinstance(shape, Real):
            [bits] = convert(code, value, FLOAT)
            if not isinstance(shape, SignedReal):
                bits = code.select(code.compare("eq", code.op("shl", bits, 1), 0), 0, bits)
            code.store(row, first, code.intrinsic("bswap", bits))
        elif shape.width:
            code.store(row, first, convert(code, value, general(type_))[0])
        return []

    def _mismatch(self, type_: Type, shapes: Sequence[Shape]) -> None:
        bases = {
            int if isinstance(s, Integer) else builtin_base(getattr(s, "cls", object))
            for s in shapes
        }
        if type_ != NEVER and builtin_base(class_of(type_) or object) in bases & {int, str}:
            self._code.fail_unless("false", _MIXED)
        is_number = general(type_) in (FLOAT, COMPLEX, FRACTION) or is_wide(general(type_))
        if is_number and any(map(number_class, shapes)):
            self._code.fail_unless("false", _NARROWER)
        self._require(0)

    def _write_choice(self, value: Operand, shape: Choice, row: Word, first: Word, at: int) -> None:
        code = self._code
        tags = [n for n, option in enumerate(shape.options) if _suits(value.type, option)]
        tags.sort(key=lambda n: getattr(shape.options[n], "cls", None) is not class_of(value.type))
        tags += [
            n for n, option in enumerate(shape.options) if _is_wider_number(option, value.type)
        ]
        tag = next(iter(tags), -1)
        if tag < 0:
            self._mismatch(value.type, shape.options)
        code.store(row, first, tag)
        places = self._places(shape, first, at)
        for number, (option, (start, sizes)) in enumerate(zip(shape.options, places, strict=False)):
            if number == tag:
                self._write(value, option, row, start, sizes)
            else:
                code.copy(code.offset(row, start), None, self._width(option, sizes))

    def _write_record(
        self, value: Operand, shape: RecordShape, row: Word, first: Word, at: int
    ) -> None:
        code, count = self._code, len(shape.parts)
        if isinstance(value.type, Record):
            parts = value.parts()
            self._require(int(len(parts) == count))
        else:
            self._require(code.compare("eq", length(value), count))
            item = value.type.inner[0]
            parts = [Operand(item, code.load_item(value.words[0], n, item)) for n in range(count)]
        for part, inner, place in zip(
            parts, shape.parts, self._places(shape, first, at), strict=False
        ):
            self._write(part, inner, row, *place)

    def _write_array(self, value: Operand, shape: Array, row: Word, first: Word, at: int) -> None:
        code, count, capacity, varies = (
            self._code,
            length(value),
            self._size(at),
            self._size(at + 1),
        )
        is_full = code.compare("eq", count, capacity)
        has_room = code.op("and", varies, code.compare("slt", count, capacity))
        self._require(code.op("or", is_full, has_room))
        # If the length does not vary, whatever comes next overwrites it.
        code.store(row, first, count)
        start, width = (
            code.offset(row, code.op("add", first, varies)),
            self._width(shape.item, at + 2),
        )

        def write_item(index: Word, item: Operand | None = None) -> None:
            type_ = value.type.inner[0]
            item = item or Operand(type_, code.load_item(value.words[0], index, type_))
            self._write(item, shape.item, start, code.op("mul", index, width), at + 2)

        if isinstance(value.type, Record):
            for index, part in enumerate(value.parts()):
                write_item(index, part)
        elif _is_written_as_it_is(value.type.inner[0], shape.item):
            code.copy(start, value.words[0], code.op("mul", count, width))
        else:
            code.repeat(count, write_item)
        if is_unordered(shape) and shape.item != Nothing():
            _sort(code, start, count, width)

        def clear_rest() -> list[Word]:
            rest = code.op("mul", code.op("sub", capacity, count), width)
            code.copy(code.offset(start, code.op("mul", count, width)), None, rest)
            return []

        code.cases(is_full, [clear_rest, list])


def _is_written_as_it_is(type_: Type, shape: Shape) -> bool:
    if isinstance(type_, Record) and isinstance(shape, RecordShape):
        is_alike = _suits(type_, shape) and len(type_.parts) == len(shape.parts)
        return is_alike and all(map(_is_written_as_it_is, type_.parts, shape.parts))
    return isinstance(type_, Int | Symbol) and _suits(type_, shape)
