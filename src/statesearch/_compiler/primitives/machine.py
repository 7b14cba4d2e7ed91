"""The pointers and structs of ``memory``, and the functions of ``operations``."""

from __future__ import annotations

import ctypes
import operator
import typing
from functools import partial
from typing import Any

from statesearch._compiler import memory, operations, runtime
from statesearch._compiler.backend import ITEMS, VECTOR, Code, Operand, Word
from statesearch._compiler.ir import (
    BOOL,
    BY_ORDER,
    INT,
    LIMIT,
    NONE,
    Failure,
    Function,
    Machine,
    Reason,
    Refusal,
    Type,
    Value,
    class_of,
)
from statesearch._compiler.memory import CACHE_LINE, Address, Array, Struct, Words
from statesearch._compiler.operations import LANES, Vector
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, constant_of, instruction, known
from statesearch._compiler.primitives.table import emits, expands

_WORDS, _VECTOR = Machine(Words), Machine(Vector)
_address, _pointer = p.machine(Address), p.machine(memory.Pointer)
_words, _vector = p.machine(Words), p.machine(Vector)


def word_type(annotation: Any) -> Type | None:
    """The type of a field or a parameter with this annotation, if it is one word."""
    cls = typing.get_origin(annotation) or annotation
    if isinstance(cls, type) and issubclass(cls, Address):
        return Machine(cls, *typing.get_args(annotation))
    return INT if cls is int else None


@expands(vars(Address)["at"].__func__, p.constant, p.integer)
@expands(vars(Struct)["at"].__func__, p.constant, p.integer)
def _at(b: Builder, cls: Value, address: Value) -> Value:
    return b.recast(Machine(constant_of(cls)), b.general(address))


@expands(vars(Struct)["offset"].__func__, p.constant, p.constant)
def _offset(_: Builder, cls: Value, name: Value) -> Value:
    return known(constant_of(cls).offset(constant_of(name)))


@instruction
def _get_field(code: Code, struct: Operand, index: int, name: str) -> Word:
    return code.load(struct.word, index, f"field {name}")


@instruction
def _specialization_constant(code: Code, word: Operand, name: str) -> Word:
    return code.emit(f"call i64 {code.module.specialization_constant(name)}(i64 {word.word})")


@instruction
def _set_field(code: Code, struct: Operand, value: Operand, index: int, name: str) -> None:
    code.store(struct.word, index, value.word, f"field {name}")


def field(b: Builder, owner: Value, name: str) -> Value | None:
    """An address's number or a struct's field, if the name is one of those."""
    cls = class_of(owner.type)
    if name == "address":
        return b.recast(INT, owner)
    if issubclass(cls, Struct) and (type_ := word_type(cls.fields.get(name))) is not None:
        word = b.apply(_get_field, type_, owner, index=cls.offset(name), name=name)
        constant = cls.fixed.get(name)
        return b.apply(_specialization_constant, type_, word, name=constant) if constant else word
    return None


@expands(setattr, p.machine(Struct), p.constant, p.any_of(p.integer, _address))
def _assign_field(b: Builder, struct: Value, name: Value, value: Value) -> Value:
    index = class_of(struct.type).offset(constant_of(name))
    return b.apply(_set_field, NONE, struct, value, index=index, name=constant_of(name))


def _size(pointer: Operand) -> int:
    return ctypes.sizeof(class_of(pointer.type).item)


@emits(operator.add, _pointer, p.integer, result=lambda pointer, _: pointer)
def _advance(code: Code, pointer: Operand, count: Operand) -> Word:
    return code.op("add", pointer.word, code.op("mul", count.word, _size(pointer)))


@emits(operator.getitem, _pointer, p.integer, result=INT)
def _load(code: Code, pointer: Operand, index: Operand) -> Word:
    kind = f"i{8 * _size(pointer)}"
    place = code.pointer(pointer.word, index.word, kind)
    word = code.emit(f"load {kind}, ptr {place}{code.module.access(ITEMS)}")
    return word if kind == "i64" else code.emit(f"zext {kind} {word} to i64")


@emits(operator.setitem, _pointer, p.integer, p.integer, result=NONE)
def _store(code: Code, pointer: Operand, index: Operand, value: Operand) -> None:
    kind = f"i{8 * _size(pointer)}"
    word = value.word if kind == "i64" else code.emit(f"trunc i64 {value.word} to {kind}")
    place = code.pointer(pointer.word, index.word, kind)
    code.lines.append(f"store {kind} {word}, ptr {place}{code.module.access(ITEMS)}")


@emits(operator.getitem, p.machine(Array), p.integer, result=lambda array, _: Machine(array.struct))
def _struct(code: Code, array: Operand, index: Operand) -> Word:
    return code.load(array.word, index.word, "structs")


@emits(bool, _address, result=BOOL)
def _is_set(code: Code, address: Operand) -> Word:
    return code.compare("ne", address.word, 0)


@instruction
def _call_address(code: Code, function: Operand, *arguments: Operand) -> Word:
    words = ", ".join(f"i64 {argument.word}" for argument in arguments)
    return code.emit(f"call i64 {code.pointer(function.word)}({words})")


@expands(memory.Function.__call__, p.machine(memory.Function), ...)
def _call(b: Builder, function: Value, *arguments: Value) -> Value:
    if not all(p.integer(each.type) or _address(each.type) for each in arguments):
        raise Refusal("an argument of a Function that is neither an int nor an address")
    return b.apply(_call_address, INT, function, *arguments)


@emits(operations.load_vector, _words, result=_VECTOR)
def _load_vector(code: Code, words: Operand) -> Word:
    access = code.module.access(ITEMS)
    return code.emit(f"load {VECTOR}, ptr {code.pointer(words.word)}, align 8{access}")


@emits(operations.store_vector, _words, _vector, result=NONE)
def _store_vector(code: Code, words: Operand, vector: Operand) -> None:
    place, access = code.pointer(words.word), code.module.access(ITEMS)
    code.lines.append(f"store {VECTOR} {vector.word}, ptr {place}, align 8{access}")


@emits(operations.splat, p.integer, result=_VECTOR)
def _splat(code: Code, word: Operand) -> Word:
    return code.splat(word.word)


def _lane_by_lane(name: str, code: Code, x: Operand, y: Operand) -> Word:
    return code.emit(f"{name} {VECTOR} {x.word}, {y.word}")


for _function, _name in (
    (operator.add, "add"),
    (operator.sub, "sub"),
    (operator.mul, "mul"),
    (operator.xor, "xor"),
    (operator.and_, "and"),
    (operator.or_, "or"),
    (operator.lshift, "shl"),
    (operator.rshift, "lshr"),
):
    emits(_function, _vector, _vector, result=_VECTOR)(partial(_lane_by_lane, _name))


def _of_lanes(name: str, code: Code, vector: Operand) -> Word:
    function = f"i64 @llvm.vector.reduce.{name}.v{LANES}i64"
    code.module.declare(f"{function}({VECTOR})")
    return code.emit(f"call {function}({VECTOR} {vector.word})")


emits(operations.or_lanes, _vector, result=INT)(partial(_of_lanes, "or"))
emits(operations.add_lanes, _vector, result=INT)(partial(_of_lanes, "add"))


@emits(operations.count_lane_bits, _vector, result=_VECTOR)
def _count_lane_bits(code: Code, vector: Operand) -> Word:
    function = f"{VECTOR} @llvm.ctpop.v{LANES}i64"
    code.module.declare(f"{function}({VECTOR})")
    return code.emit(f"call {function}({VECTOR} {vector.word})")


@emits(operations.matches, _words, p.integer, result=INT)
def _matches(code: Code, words: Operand, word: Operand) -> Word:
    kind, access = f"<{CACHE_LINE} x i64>", code.module.access(ITEMS)
    line = code.emit(f"load {kind}, ptr {code.pointer(words.word)}, align 8{access}")
    answers = code.emit(f"icmp eq {kind} {line}, {code.splat(word.word, CACHE_LINE)}")
    bits = code.emit(f"bitcast <{CACHE_LINE} x i1> {answers} to i{CACHE_LINE}")
    return code.emit(f"zext i{CACHE_LINE} {bits} to i64")


@emits(operations.prefetch, _address, result=NONE)
def _prefetch(code: Code, place: Operand) -> None:
    code.module.declare("void @llvm.prefetch.p0(ptr, i32, i32, i32)")
    pointer = code.pointer(place.word)
    code.lines.append(f"call void @llvm.prefetch.p0(ptr {pointer}, i32 0, i32 3, i32 1)")


@emits(operations.lowest_bit, p.integer, result=INT)
def _lowest_bit(code: Code, word: Operand) -> Word:
    return code.intrinsic("cttz", word.word, flag="true")


@emits(operations.fetch_add, _words, p.integer, result=INT)
def _fetch_add(code: Code, words: Operand, amount: Operand) -> Word:
    return code.emit(f"atomicrmw add ptr {code.pointer(words.word)}, i64 {amount.word} acq_rel")


@emits(operations.peek, _words, result=INT)
def _peek(code: Code, words: Operand) -> Word:
    return code.emit(f"load atomic i64, ptr {code.pointer(words.word)} monotonic, align 8")


@emits(operations.publish, p.machine(memory.Halves), p.integer, result=INT)
def _publish(code: Code, slot: Operand, value: Operand) -> Word:
    pointer, half = code.pointer(slot.word), code.emit(f"trunc i64 {value.word} to i32")
    pair = code.emit(f"cmpxchg ptr {pointer}, i32 0, i32 {half} acq_rel acquire")
    return code.emit(f"zext i32 {code.emit(f'extractvalue {{i32, i1}} {pair}, 0')} to i64")


@emits(operations.published, p.machine(memory.Halves), result=INT)
def _published(code: Code, slot: Operand) -> Word:
    half = code.emit(f"load atomic i32, ptr {code.pointer(slot.word)} acquire, align 4")
    return code.emit(f"zext i32 {half} to i64")


@emits(operations.select, p.integer, p.integer, p.integer, result=INT)
def _select(code: Code, condition: Operand, yes: Operand, no: Operand) -> Word:
    bit = code.bit(condition.word)
    return code.emit(f"select i1 {bit}, i64 {yes.word}, i64 {no.word}, !unpredictable !1")


@emits(operations.multiply_high, p.integer, p.integer, result=INT)
def _multiply_high(code: Code, x: Operand, y: Operand) -> Word:
    wide = [code.emit(f"zext i64 {each.word} to i128") for each in (x, y)]
    high = code.emit(f"lshr i128 {code.emit(f'mul i128 {wide[0]}, {wide[1]}')}, 64")
    return code.emit(f"trunc i128 {high} to i64")


@emits(operations.shift_right, p.integer, p.integer, result=INT)
def _shift_right(code: Code, word: Operand, count: Operand) -> Word:
    return code.op("lshr", word.word, count.word)


@emits(operations.is_below, p.integer, p.integer, result=BOOL)
def _is_below(code: Code, word: Operand, size: Operand) -> Word:
    return code.compare("ult", word.word, size.word)


@emits(operations.allocate, p.integer, result=_WORDS)
def _allocate(code: Code, count: Operand) -> Word:
    return code.allocate(count.word, spare=LANES)


@instruction
def _poll(code: Code) -> None:
    code.poll()


@expands(runtime.poll)
def _poll_here(b: Builder) -> Value:
    return b.apply(_poll, NONE)


@instruction
def asks_about_order(_: Code, function: Function) -> Word:
    return int(function.is_order_arbitrary)


@expands(operations.order_is_arbitrary)
def _order_is_arbitrary(b: Builder) -> Value:
    return b.apply(asks_about_order, BOOL, function=b.function)


@expands(operations.fail, p.constant)
def _fail(_: Builder, why: Value) -> Value:
    raise Failure(Reason(constant_of(why)))


@expands(operations.fail_by_order, p.constant)
def _fail_by_order(_: Builder, why: Value) -> Value:
    raise Failure(Reason(constant_of(why), kind=BY_ORDER))


@expands(operations.limit, p.constant)
def _limit(_: Builder, why: Value) -> Value:
    raise Failure(Reason(constant_of(why), kind=LIMIT))


@expands(operations.refuse, p.constant, p.constant, ...)
def _refuse(b: Builder, what: Value, remedy: Value, culprit: Value | None = None) -> Value:
    raise Refusal(constant_of(what), constant_of(remedy), b.place_of(culprit) if culprit else None)
