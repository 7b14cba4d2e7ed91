"""Reading tuples, lists and arrays."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from statesearch._compiler import backend, runtime
from statesearch._compiler.backend import VECTOR, Code, Operand, Word
from statesearch._compiler.ir import (
    FALSE,
    INT,
    NONE,
    TRUE,
    Buffer,
    Failure,
    Int,
    Known,
    List,
    Reason,
    Record,
    Refusal,
    Seq,
    Type,
    Value,
    general,
    join_all,
    raising,
)
from statesearch._compiler.operations import LANES
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.floats import load_float
from statesearch._compiler.primitives.numbers import COMPARISONS
from statesearch._compiler.primitives.table import emits, expands, runs
from statesearch._compiler.runtime import intrinsics, iteration, sequences

OUT_OF_RANGE = raising(IndexError, "an index out of range")
_SELECTED = 4
"""An item of a tuple this short is picked out of registers. A longer one goes to memory."""
_LONGEST_RECORD = 32


@instruction
def _view(code: Code, items: Operand) -> Sequence[Word]:
    return backend.view(code, items).words


@expands(runtime.view, p.sequence)
def view(b: Builder, items: Value) -> Value:
    """The items as a tuple in memory, with no copy of a list."""
    type_ = Seq(tuple, b.item_type(items.type))
    if isinstance(items.type, Record):
        return b.convert(items, Seq(tuple, general(type_.item)))
    return items if items.type == type_ else b.apply(_view, Seq(tuple, _stored(b, items)), items)


def _stored(b: Builder, items: Value) -> Type:
    """The type in which a span's items lie."""
    return b.item_type(items.type) if isinstance(items.type, List) else items.type.inner[0]


@expands(len, p.fixed, example="len(t)")
def _fixed_length(_: Builder, items: Value) -> Value:
    return known(len(items.type.inner))


@emits(len, p.any_of(p.span, p.buffer), result=INT, example="len(t[n:]), len(list(t))")
def _length(code: Code, items: Operand) -> Word:
    count = backend.view(code, items).words[1]
    return code.op("and", count, 2**48 - 1) if isinstance(items.type, Buffer) else count


def place_in(code: Code, index: Word, count: Word, is_checked: bool) -> Word:
    """An index, counted from the front."""

    def from_back() -> list[Word]:
        place = code.op("add", index, count)
        code.check("ult", place, index, OUT_OF_RANGE)  # Only then has the sum passed 0.
        return [place]

    if not is_checked:
        return index
    if not isinstance(index, int):
        return code.rarely(code.compare("uge", index, count), from_back, [index])[0]
    place = code.op("add", index, count) if index < 0 else index
    code.check("ult", place, count, OUT_OF_RANGE)
    return place


@instruction
def _select_part(code: Code, items: Operand, index: Operand, is_checked: bool) -> list[Word]:
    *others, words = [list(backend.convert(code, part, code.result)) for part in items.parts()]
    place = place_in(code, index.word, len(others) + 1, is_checked)
    for number, other in enumerate(others):
        is_it = code.compare("eq", place, number)
        words = [code.select(is_it, new, old) for new, old in zip(other, words, strict=True)]
    return words


@instruction
def _item(code: Code, items: Operand, index: Operand, is_checked: bool) -> list[Word]:
    address, count = backend.view(code, items).words
    return code.load_item(address, place_in(code, index.word, count, is_checked), code.result)


@expands(operator.getitem, p.sequence, p.index, example="t[n + 2], (1, n)[n], list(t)[n - 3]")
def item(b: Builder, items: Value, index: Value) -> Value:
    """One item of a tuple or a list."""
    if isinstance(items.type, Record):
        count = len(items.type.parts)
        if not count or (isinstance(index.type, Known) and not -count <= index.type.value < count):
            raise Failure(OUT_OF_RANGE)
        if isinstance(index.type, Known):
            return b.part(items, index.type.value)
        if count <= _SELECTED:
            type_ = join_all(items.type.parts)
            return b.apply(_select_part, type_, items, index, is_checked=b.is_checked)
        items = view(b, items)
    return b.apply(_item, _stored(b, items), items, index, is_checked=b.is_checked)


def in_memory(b: Builder, items: Value) -> Value:
    """A sequence in the form that is best for many reads by index."""
    return view(b, items) if p.fixed(items.type) and len(items.type.inner) > _SELECTED else items


def _holds_floats(type_: Type) -> bool:
    return isinstance(type_, Buffer) and (p.real(type_.item) or p.numpy_float(type_.item))


@instruction
def buffer_item(code: Code, items: Operand, index: Operand, is_checked: bool) -> Sequence[Word]:
    """One item of a buffer, or one row."""
    type_, (address, count, *rest) = items.type, items.words
    assert isinstance(type_, Buffer)
    place = place_in(code, index.word, count, is_checked)
    address = code.op("add", address, code.op("mul", place, (*rest, type_.size)[0]))
    if type_.dimensions > 1:
        return address, *rest[1:]
    if _holds_floats(type_):
        return [load_float(code, code.pointer(address), type_.size)]
    if not isinstance(type_.item, Int):
        return ()
    kind, access = f"i{8 * type_.size}", code.module.access(backend.CONSTANT)
    word = code.emit(f"load {kind}, ptr {code.pointer(address)}, align 1{access}")
    if type_.size < 8:
        word = code.emit(f"{'sext' if type_.is_signed else 'zext'} {kind} {word} to i64")
    elif not type_.is_signed:
        code.check("sge", word, 0, _TOO_LARGE)
    is_flag = all(kind.__name__.startswith("bool") for kind in type_.item.kinds)
    return [code.compare("ne", word, 0) if is_flag else word]


_TOO_LARGE = Refusal("an integer of more than 64 bits with its sign").reason


@expands(operator.getitem, p.buffer, p.integer, example="b'xyz'[n]")
def _from_buffer(b: Builder, items: Value, index: Value) -> Value:
    type_ = items.type
    assert isinstance(type_, Buffer)
    if type_.is_strided and p.may_be_bool(index.type):
        raise Refusal("a bool as the index of a NumPy array", "Write int(...) around it.")
    return b.apply(buffer_item, type_.row, items, index, is_checked=b.is_checked)


def grid_index(b: Builder, index: Value, dimensions: int) -> list[Value]:
    """The parts of a tuple that indexes a NumPy array."""
    count = len(index.type.inner) if p.fixed(index.type) else dimensions
    is_whole = b.call(operator.eq, b.call(len, index), known(count))
    b.check(is_whole, Reason("an index of a NumPy array whose length varies"))
    return unpack(b, index, count)


def _has_no_slice(index: Type) -> bool:
    return p.a_tuple(index) and not any(map(p.a_slice, index.inner))


@expands(operator.getitem, p.ndarray, _has_no_slice)
def _from_grid(b: Builder, items: Value, index: Value) -> Value:
    assert isinstance(items.type, Buffer)
    for place in grid_index(b, index, items.type.dimensions):
        if not p.integer(place.type):
            raise Refusal("this index of a NumPy array", "Index it with ints, and loop.")
        items = b.call(operator.getitem, items, place)
    return items


def unpack(b: Builder, items: Value, count: int) -> list[Value]:
    """The items of a sequence that must have just so many."""
    is_right = b.call(operator.eq, b.call(len, items), known(count))
    b.check(is_right, raising(ValueError, "unpacking the wrong number of values"))
    return [b.call(operator.getitem, items, known(index)) for index in range(count)]


def _slice_ends(b: Builder, cut: Value) -> list[Value]:
    def index_or_none(end: Value) -> Value:
        return end if end.type == NONE else b.call(operator.index, end)

    return [b.split(end, index_or_none) for end in b.parts(cut)]


def slice_arguments(b: Builder, cut: Value) -> tuple[Value, Value, Value]:
    """A slice's start and stop, as ints or ``None``, and its step as an int."""
    start, stop, step = _slice_ends(b, cut)
    return start, stop, b.split(step, lambda each: known(1) if each.type == NONE else each)


@instruction
def _subsequence(code: Code, items: Operand, start: Operand, stop: Operand) -> list[Word]:
    address, count, *rest = items.words

    def clamped(end: Operand, default: Word) -> Word:
        if end.type == NONE:
            return default
        from_back = code.intrinsic("smax", code.op("add", end.word, count), 0)
        from_front = code.intrinsic("smin", end.word, count)
        return code.select(code.compare("slt", end.word, 0), from_back, from_front)

    first, type_ = clamped(start, 0), items.type
    size = code.intrinsic("smax", code.op("sub", clamped(stop, count), first), 0)
    stride = (*rest, type_.size)[0] if isinstance(type_, Buffer) else 8 * type_.inner[0].width
    return [code.op("add", address, code.op("mul", first, stride)), size, *rest]


@instruction
def _strided(code: Code, items: Operand, first: Operand, step: Operand, count: Operand) -> Any:
    address, _, stride, *rest = items.words
    start = code.op("add", address, code.op("mul", first.word, stride))
    return start, count.word, code.op("mul", stride, step.word), *rest


@instruction
def _every_nth(code: Code, items: Operand, first: Operand, step: Operand, count: Operand) -> Any:
    type_ = items.type.inner[0]
    address = code.allocate(count.word, type_.width)

    def copy_item(index: Word) -> None:
        place = code.op("add", first.word, code.op("mul", index, step.word))
        code.store_item(address, index, code.load_item(items.words[0], place, type_))

    code.repeat(count.word, copy_item)
    return address, count.word


@expands(
    operator.getitem,
    p.any_of(p.a_tuple, p.a_list, p.buffer),
    p.a_slice,
    example="t[n:], t[:n:-1], t[::n], tuple(list(t)[1:n]), t[1:3], tuple(b'xyz'[n:])",
)
def _slice(b: Builder, items: Value, cut: Value) -> Value:
    start, stop, step = ends = slice_arguments(b, cut)
    constants = [end.type.value for end in ends if isinstance(end.type, Known)]
    if p.fixed(items.type) and len(constants) == 3 and constants[2]:
        return b.pack(tuple, b.parts(items)[slice(*constants)])
    source = items if p.buffer(items.type) else view(b, items)
    if step.type == Known(1):
        result = b.split(
            start,
            lambda i: b.split(stop, lambda j: b.apply(_subsequence, source.type, source, i, j)),
        )
    elif p.ndarray(items.type):
        first, _, count = b.parts(b.call(sequences.slice_indices, b.call(len, source), *ends))
        result = b.apply(_strided, source.type, source, first, step, count)
    elif p.buffer(items.type):
        raise Refusal("a slice of an array with a step", "Loop over a range(...) of indexes.")
    else:
        first, _, count = b.parts(b.call(sequences.slice_indices, b.call(len, source), *ends))
        result = b.apply(_every_nth, source.type, source, first, step, count)
    return b.call(list, result) if p.a_list(items.type) else result


@instruction
def concatenation(code: Code, *pieces: Operand) -> tuple[Word, Word]:
    """The items of some tuples and lists, newly allocated."""
    views, type_ = [backend.view(code, piece) for piece in pieces], code.result.inner[0]
    starts: list[Word] = [0]
    for piece in views:
        starts.append(code.op("add", starts[-1], backend.length(piece)))
    # Converting one piece may allocate, and copying the next writes past its end.
    may_allocate = any(isinstance(inner, Seq) for inner in type_.walk())
    address = code.allocate(starts[-1], type_.width, LANES * may_allocate)
    for piece, start in zip(views, starts, strict=False):
        target = code.offset(address, code.op("mul", start, type_.width))
        backend.copy_items(code, target, piece, type_)
    return address, starts[-1]


@expands(operator.add, p.a_tuple, p.a_tuple, example="t + t[:n], (n,) + t[:2]")
def concatenate(b: Builder, *pieces: Value) -> Value:
    """A new tuple of the items of these tuples and lists."""
    if all(isinstance(piece.type, Record) for piece in pieces):
        parts = [part for piece in pieces for part in b.parts(piece)]
        if len(parts) <= _LONGEST_RECORD or len(pieces) == 1:
            return b.pack(tuple, parts)
    type_ = general(join_all(b.item_type(piece.type) for piece in pieces))
    return b.apply(concatenation, Seq(tuple, type_), *pieces)


@expands(operator.mul, p.any_of(p.a_tuple, p.a_list), p.plain_integer, example="t[:2] * n, t * 2")
def _repeat(b: Builder, items: Value, times: Value) -> Value:
    count = times.type.value if isinstance(times.type, Known) else None
    if (
        p.fixed(items.type)
        and count is not None
        and len(items.type.inner) * count <= _LONGEST_RECORD
    ):
        return b.pack(tuple, b.parts(items) * max(count, 0))
    made = b.call(list)
    b.call(sequences.repeat, made, items, b.call(int, times))
    return made if p.a_list(items.type) else view(b, made)


@expands(operator.mul, p.plain_integer, p.any_of(p.a_tuple, p.a_list), example="tuple(n * [7])")
def _repeated(b: Builder, times: Value, items: Value) -> Value:
    return _repeat(b, items, times)


def _first_difference(
    b: Builder, pairs: Sequence[tuple[Value, Value]], differ: Callable[..., Value], same: Value
) -> Value:
    if not pairs:
        return same
    is_same = b.call(runtime.same, *pairs[0])
    return b.choose(
        is_same, lambda: _first_difference(b, pairs[1:], differ, same), lambda: differ(*pairs[0])
    )


def _is_word(a: Type, b: Type) -> bool:
    """Whether values of these types are equal just when their one word is."""
    return (p.plain_integer(a) and p.plain_integer(b)) or (p.string(a) and p.string(b))


@instruction
def _matching(code: Code, items: Operand, wanted: Operand) -> Word:
    (address, count), [word] = items.words, backend.convert(code, wanted, general(wanted.type))
    every, found = code.splat(word), code.slot()
    code.lines.append(f"store i64 0, ptr {found}")

    def compare(index: Word) -> None:
        place, access = code.pointer(address, index), code.module.access(backend.ITEMS)
        some = code.emit(f"load {VECTOR}, ptr {place}, align 8{access}")
        answers = code.emit(f"icmp eq {VECTOR} {some}, {every}")
        bits = code.emit(f"bitcast <{LANES} x i1> {answers} to i{LANES}")
        moved = code.op("shl", code.emit(f"zext i{LANES} {bits} to i64"), index)
        so_far = code.op("or", code.emit(f"load i64, ptr {found}"), moved)
        code.lines.append(f"store i64 {so_far}, ptr {found}")

    code.repeat(count, compare, LANES, once=True)
    within = code.op("sub", code.op("shl", 1, count), 1)
    return code.op("and", code.emit(f"load i64, ptr {found}"), within)


@expands(intrinsics.matching, None, None)
def _matching_words(b: Builder, items: Value, wanted: Value) -> Value:
    if not p.span(items.type):
        return Value(NONE)
    items = view(b, items)
    if not (items.type.inner[0].width and _is_word(items.type.inner[0], wanted.type)):
        return Value(NONE)
    return b.apply(_matching, INT, items, wanted)


def _equal(b: Builder, x: Value, y: Value) -> Value:
    counts = [len(each.type.inner) for each in (x, y) if p.fixed(each.type)]
    if not counts or counts[0] > _LONGEST_RECORD:
        return b.call(sequences.equal, in_memory(b, x), in_memory(b, y))

    def by_parts() -> Value:
        places = list(map(known, range(counts[0])))
        pairs = [(item(b, x, place), item(b, y, place)) for place in places]
        if all(_is_word(x.type, y.type) for x, y in pairs):
            # With no branches, for which part differs is hard to predict.
            answers = [b.call(operator.eq, *pair) for pair in pairs]
            return functools.reduce(functools.partial(b.call, operator.and_), answers, Value(TRUE))
        return _first_difference(b, pairs, lambda *_: Value(FALSE), Value(TRUE))

    is_as_long = b.call(operator.eq, b.call(len, x), b.call(len, y))
    return b.choose(is_as_long, by_parts, lambda: Value(FALSE))


def _add_comparison(test: Callable[[Any, Any], Any], name: str) -> None:
    def compare(b: Builder, x: Value, y: Value) -> Value:
        if test in (operator.eq, operator.ne):
            is_equal = _equal(b, x, y)
            return is_equal if test is operator.eq else b.call(operator.not_, is_equal)
        if p.fixed(x.type) and p.fixed(y.type):
            xs, ys = b.parts(x), b.parts(y)
            pairs, otherwise = list(zip(xs, ys, strict=False)), known(test(len(xs), len(ys)))
            return _first_difference(b, pairs, lambda *pair: b.call(test, *pair), otherwise)
        return b.call(sequences.compare, known(test), in_memory(b, x), in_memory(b, y))

    example = f"operator.{name}(t[:n], t), operator.{name}((n, 1), (1, n))"
    expands(test, p.a_tuple, p.a_tuple, example=example)(compare)
    expands(test, p.a_list, p.a_list, example=f"operator.{name}([n, 1], [1, 1])")(compare)
    expands(test, p.of_class(bytes, bytearray), p.of_class(bytes, bytearray))(compare)


for _test, _name in COMPARISONS.items():
    _add_comparison(_test, _name)


@expands(operator.contains, p.sequence, None, example="n in (1, 2), n in t, n in list(t)")
def _contains(b: Builder, items: Value, wanted: Value) -> Value:
    if p.fixed(items.type) and len(items.type.inner) <= 2 * _SELECTED:
        parts = b.parts(items)

        def search(index: int) -> Value:
            if index == len(parts):
                return Value(FALSE)
            is_it = b.call(runtime.same, parts[index], wanted)
            return b.choose(is_it, lambda: Value(TRUE), lambda: search(index + 1))

        return search(0)
    return b.call(iteration.contains, in_memory(b, items), wanted)


@expands(operator.contains, p.buffer, p.integer)
@expands(operator.contains, _holds_floats, p.any_of(p.real, p.numpy_float))
def _buffer_contains(b: Builder, items: Value, wanted: Value) -> Value:
    if getattr(items.type, "dimensions", 1) > 1:
        raise Refusal("`in` on a NumPy array of several dimensions", "Loop over its rows.")
    return b.call(iteration.contains, items, wanted)


def _add_searches(cls: type) -> None:
    name = cls.__name__

    @expands(cls.index, p.sequence, None, ..., example=f"{name}(t).index(3, n), {name}(t).index(n)")  # type: ignore[attr-defined]
    def index(b: Builder, items: Value, wanted: Value, /, *ends: Value) -> Value:
        ends = tuple(b.call(operator.index, end) for end in ends)
        return b.call(sequences.index, in_memory(b, items), wanted, *ends)

    runs(cls.count, p.sequence, None, body=sequences.count, example=f"{name}(t).count(n)")  # type: ignore[attr-defined]


_add_searches(tuple)
_add_searches(list)


@expands(slice, None, None, None, example="t[slice(n, None, 2)]")
def _make_slice(b: Builder, *ends: Value) -> Value:
    return b.pack(slice, ends)
