"""``functools.cache`` and ``lru_cache``. ``runtime.memo`` explains how results are kept."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Hashable, Sequence
from fractions import Fraction
from types import FunctionType
from typing import Any

from statesearch._compiler import backend, runtime
from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.ir import (
    ABSENT,
    BOOL,
    INT,
    LABEL,
    NEVER,
    NONE,
    BasicBlock,
    Call,
    Cell,
    Form,
    Function,
    Known,
    List,
    Machine,
    Mutable,
    Object,
    Record,
    Refusal,
    Seq,
    Symbol,
    Type,
    Union,
    Value,
    class_of,
    describe,
    is_constant,
    is_mask,
    name_of,
    options_of,
)
from statesearch._compiler.memory import Memo, Words
from statesearch._compiler.primitives import copies, instances, tables
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.sets import unchanging
from statesearch._compiler.primitives.table import emits, expands
from statesearch._compiler.runtime import memo, sets

CACHE: Any = type(functools.cache(abs))

_WORDS = Machine(Words)
_ROUTE_BITS = 16
_CHEAP = 100
"""The most operations on any path through a function that is run, and not looked up."""
_LOOKUP = 15
"""What looking in a dict or a set counts for, though it is a loop."""


class _Route:
    """Stands for the class of a route, whose form has its number."""


class _Decorator:
    """Stands for the class of what ``lru_cache(maxsize)`` gives."""

    def __call__(self, function: object) -> object:
        raise NotImplementedError


_NESTED = """
calls = []
@functools.{}
def f(k, step=1):
    calls.append(k)
    return k if k < 2 else f(k - 1) + f(k - 2, step=2)
first = f(n + 9), f(n + 9)
f.cache_clear()
return first, f(3), calls
"""


@expands(functools.cache, None, example=_NESTED.format("cache"))
def _cache(b: Builder, function: Value, most: Value | None = None) -> Value:
    form = Form("cached function", CACHE, b.site())
    return b.pack(form, [function, b.call(memo.new_memo), most or known(None)])


@expands(functools.lru_cache, ..., example=_NESTED.format("lru_cache(maxsize=None)"))
def _lru_cache(b: Builder, maxsize: Value | None = None, typed: Value | None = None) -> Value:
    if typed is not None and typed.type != Known(False):
        raise Refusal("lru_cache(typed=True) inside a function", "Leave out typed.")
    most = maxsize or known(128)
    if all(each == NONE or p.plain_integer(each) for each in options_of(most.type)):
        return b.pack(Form("lru_cache", _Decorator), [most])
    return _cache(b, most, known(128))


@expands(_Decorator.__call__, None, None)
def _decorate(b: Builder, decorator: Value, function: Value) -> Value:
    return _cache(b, function, b.part(decorator, 0))


@expands(CACHE.cache_clear, p.of_class(CACHE), example=_NESTED.format("cache"))
def _clear(b: Builder, cached: Value) -> Value:
    """One in the data gives the same results whatever it remembers."""
    return known(None) if p.constant(cached.type) else b.call(memo.clear, b.part(cached, 1))


def call(b: Builder, cached: Value, arguments: Value, keywords: Value) -> Value:
    """Call a cached function on a ``*args`` and a ``**kwargs``."""
    given = [*(b.parts(arguments) if p.fixed(arguments.type) else [arguments]), *b.parts(keywords)]
    for each in given:
        tables.check_hashable(b, each)
    is_made = isinstance(cached.type, Record)
    function = b.part(cached, 0) if is_made else b.read_of(cached, "attribute", "__wrapped__")
    if not (is_made or all(_is_kept(each.type) for each in given)):
        return b.call(memo.run, function, arguments, keywords)
    count = len(arguments.type.inner) if p.fixed(arguments.type) else None
    functions = tuple(x.type if _has_function(x.type) and not x.type.width else None for x in given)
    route = _route(b, (getattr(cached.type, "cls", cached.type), count, _form(keywords), functions))
    # All the calls by one route share their entries, and so their types.
    both = _in_common(b, ("arguments", _form(route)), b.pack(tuple, [arguments, keywords]))
    _refuse_mixed_numbers(both.type)
    arguments, keywords = b.parts(both)
    given = [*([arguments] if count is None else b.parts(arguments)), *b.parts(keywords)]
    key = [each if is_made else _by_identity(b, each) for each in given if each.type.width]
    if is_made:
        return b.call(
            memo.recall_made, route, b.pack(tuple, key), *b.parts(cached), arguments, keywords
        )
    return b.call(memo.recall, route, b.pack(tuple, key), function, arguments, keywords)


def keyed_route(b: Builder, name: Hashable, key: Value) -> tuple[Value, Value]:
    """The route for the results that go by a name, and a key as that route keeps it."""
    tables.check_hashable(b, key)
    if not _is_kept(key.type):
        raise Refusal(f"a memo whose key is {describe(key.type)}", "Use a tuple of numbers.")
    route = _route(b, name)
    key = _in_common(b, ("arguments", _form(route)), key)
    _refuse_mixed_numbers(key.type)
    return route, b.pack(tuple, [key])


def _form(value: Value) -> Form:
    assert isinstance(value.type, Record)
    return value.type.cls  # type: ignore[no-any-return]


def _route(b: Builder, name: Hashable) -> Value:
    own = Known(b.shared_site(("route", name)))
    for number in itertools.count():
        if (site := b.shared_site(("route", number))).item in (NEVER, own):
            site.item = own
            break
    return b.pack(Form("route", _Route, number), [])


def _in_common(b: Builder, name: Hashable, value: Value) -> Value:
    """The value, in the type that covers all those which go by this name."""
    b.allow(holder := Cell(b.shared_site(name)), value.type)
    return b.convert(value, b.item_type(holder))


def _has_function(type_: Type) -> bool:
    return any(
        (isinstance(getattr(inner, "cls", None), Form) and not is_mask(inner))
        or (isinstance(inner, Known) and callable(inner.value) and is_constant(inner.value))
        for inner in type_.walk()
    )


def _is_kept(argument: Type) -> bool:
    """Whether it can be part of a key that outlasts the call. A closure, for one, cannot."""
    for inner in argument.walk():
        if isinstance(inner, Object):
            raise Refusal(
                f"{describe(inner)} that may change, as an argument of a cached function",
                "Pass its fields, or use a frozen class.",
            )
    if argument.width and _has_function(argument):
        return False
    return not any(each == LABEL or class_of(each) in (range, slice) for each in argument.walk())


def _refuse_mixed_numbers(arguments: Type) -> None:
    """Python's result would be that for whichever of ``1`` and ``1.0`` came first."""
    for inner in arguments.walk():
        if len({class_of(each) for each in options_of(inner) if _is_number(each)}) > 1:
            raise Refusal(
                f"an argument of a cached function that is {describe(inner)}",
                "Always pass one kind of number, as with float(...).",
            )


def _is_number(type_: Type) -> bool:
    return p.number(type_) or p.numpy_float(type_) or class_of(type_) in (int, complex, Fraction)


def _by_identity(b: Builder, argument: Value) -> Value:
    """An object of the data, such as ``self``, may be large, and its number will do."""
    is_object = isinstance(argument.type, Symbol) and not p.string(argument.type)
    return b.recast(INT, argument) if is_object else argument


@emits(memo.context_memo, result=Machine(Memo))
def _context_memo(code: Code) -> Word:
    return code.get("memo")


@emits(memo.arena, result=Record(tuple, (INT, INT)))
def _arena(code: Code) -> list[Word]:
    return [code.get("top"), code.get("end")]


@emits(memo.set_arena, p.integer, p.integer, result=NONE)
def _set_arena(code: Code, top: Operand, end: Operand) -> None:
    code.set("top", top.word)
    code.set("end", end.word)


@expands(memo.mark_of, None, None)
def _mark_of(b: Builder, route: Value, key: Value) -> Value:
    number = known(_form(route).detail)
    hashed = b.call(operator.and_, b.call(runtime.digest, key, number), known(-1 << _ROUTE_BITS))
    return b.call(operator.or_, hashed, number)


@emits(memo.boxed, None, result=_WORDS)
def _boxed(code: Code, value: Operand) -> Word:
    code.store_item(address := code.allocate(len(value.words)), 0, value.words)
    return address


@instruction
def _unboxed(code: Code, entry: Operand, offset: int) -> list[Word]:
    return code.load_item(code.offset(entry.word, offset), 0, code.result)


@expands(memo.key_in, None, None)
def _key_in(b: Builder, entry: Value, like: Value) -> Value:
    return b.apply(_unboxed, like.type, entry, offset=1)


@expands(memo.result_in, None, None, None)
def _result_in(b: Builder, entry: Value, key: Value, route: Value) -> Value:
    type_ = b.item_type(Cell(b.shared_site(("results", _form(route)))))
    return b.apply(_unboxed, type_, entry, offset=1 + key.type.width)


@expands(memo.as_result, None, None)
def _as_result(b: Builder, route: Value, value: Value) -> Value:
    return _in_common(b, ("results", _form(route)), b.shared(value))


def _has_items(type_: Type) -> bool:
    return any(isinstance(inner, Seq) and inner.item.width for inner in type_.walk())


@emits(memo.relocated, None, result=lambda type_: type_)
def _relocated(code: Code, value: Operand) -> Sequence[Word]:
    type_ = value.type
    if not _has_items(type_) or p.data_set(type_):
        return value.words

    def of_option(option: Type) -> list[Word]:
        words = _relocated(code, value.option(option))
        return [value.words[0], *words, *value.words[1 + option.width :]]

    if isinstance(type_, Union):
        return code.cases(value.words[0], [functools.partial(of_option, o) for o in type_.options])
    if isinstance(type_, Record):
        return [word for part in value.parts() for word in _relocated(code, part)]
    (source, count), [item] = value.words, type_.inner
    address = code.allocate(count, item.width)

    def relocate_item(index: Word) -> None:
        held = Operand(item, code.load_item(source, index, item))
        code.store_item(address, index, _relocated(code, held))

    if _has_items(item):
        code.repeat(count, relocate_item)
    else:
        backend.copy_items(code, address, value, item)
    return address, count


def _is_read_only(b: Builder, type_: Type) -> bool:
    b.observe_inside(type_)
    return not any(
        isinstance(inner, Mutable | Machine) or p.generator(inner) for inner in type_.walk()
    )


@expands(memo.read_only, None)
def _read_only(b: Builder, value: Value) -> Value:
    def of_option(value: Value) -> Value:
        type_, cls = value.type, class_of(value.type)
        if _is_read_only(b, type_):
            return value
        if isinstance(type_, Mutable) and type_.is_recursive:
            raise Refusal(
                f"a cached function that returns {describe(type_)} that may hold another like it",
                "Return a flat tuple.",
            )
        if isinstance(type_, List | Seq):
            items = b.call(runtime.view, value if cls is list else b.recast(_plain(type_), value))
            if not _is_read_only(b, items.type):
                items = b.call(memo.read_only_items, items)
            return b.recast(Seq(cls, items.type.inner[0]), items)
        if p.a_set(type_) and _is_read_only(b, b.item_type(type_.inner[0])):
            return unchanging(b, cls, b.call(sets.members, value), b.part(value, -1))
        if isinstance(type_, Record) and not (p.a_set(type_) or p.generator(type_)):
            return b.pack(type_.cls, [b.split(part, of_option) for part in b.parts(value)])
        if isinstance(type_, Object):
            return b.pack(cls, [b.split(x, of_option) for x in instances.fields_of(b, value)])
        what = describe(type_) if cls and not isinstance(type_, Machine) else "what can change"
        raise Refusal(f"a cached function that returns {what}", "Return a tuple.")

    if _is_read_only(b, value.type):
        return value
    copies.check_row(b, value)
    return b.split(value, of_option)


def _plain(items: Type) -> Type:
    return Seq(tuple, items.inner[0])


@expands(memo.may_change, None)
def _may_change(b: Builder, value: Value) -> Value:
    def is_name_of_function(type_: Type) -> bool:
        held = [each for each in options_of(type_.inner[0]) if each != ABSENT]
        return isinstance(type_, Cell) and [*map(class_of, held)] in ([], [FunctionType], [CACHE])

    b.observe_inside(value.type)
    mutable = [inner for inner in value.type.walk() if isinstance(inner, Mutable)]
    return known(not all(map(is_name_of_function, mutable)))


def _is_lookup(function: Function) -> bool:
    return function.is_library and function.name == runtime.tables.find.__name__


def _longest_path(block: BasicBlock, lengths: dict[BasicBlock, float]) -> float:
    """In operations, with those of callees. A loop or a recursion makes it infinite."""
    if block not in lengths:
        lengths[block] = math.inf
        if (end := block.terminator).loop is None and len(lengths) < 4 * _CHEAP:
            callees = [each.function for each in block.operations if isinstance(each, Call)]
            own = len(block.operations) + sum(
                _LOOKUP if _is_lookup(callee) else _longest_path(callee.entry, lengths)
                for callee in callees
            )
            rest = (_longest_path(edge.target, lengths) for edge in end.edges)
            lengths[block] = own + max(rest, default=0)
    return lengths[block]


@instruction
def _asks_if_cheap(_: Code, asker: Function, name: str) -> Word:
    """This is answered when the text is written, for only then is the callee final."""
    return int(
        all(
            not _has_items(callee.result) and _longest_path(callee.entry, {}) <= _CHEAP
            for callee, _, _ in asker.callees()
            if callee.name == name
        )
    )


@expands(memo.is_cheap, p.constant)
def _is_cheap(b: Builder, function: Value) -> Value:
    assert isinstance(function.type, Known)
    return b.apply(_asks_if_cheap, BOOL, asker=b.function, name=name_of(function.type.value))
