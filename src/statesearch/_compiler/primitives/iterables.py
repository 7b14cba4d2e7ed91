"""The functions that take any iterable, or make one."""

from __future__ import annotations

import itertools
import math
import operator
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.backend import Code, Operand, Word
from statesearch._compiler.ir import (
    Failure,
    Form,
    Known,
    Refusal,
    Type,
    Union,
    Value,
    describe,
    general,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, instruction, known
from statesearch._compiler.primitives.sequences import in_memory
from statesearch._compiler.primitives.table import VARIADIC, expands, runs
from statesearch._compiler.runtime import iteration, iterators

RESUMING = Form("resuming", object)
_ITERATOR = Form("iterator", p.ITERATOR)
_MOST_NESTED_LOOPS = 4
_any_iterator = p.any_of(p.generator, p.iterator)


@expands(runtime.iterable, p.any_of(p.indexable, p.a_range, p.generator))
def _itself(_: Builder, items: Value) -> Value:
    return items


@expands(runtime.iterable, p.number)
def _not_iterable(_: Builder, number: Value) -> Value:
    raise Failure(raising(TypeError, f"a loop over {describe(number.type)}"))


@expands(runtime.iterable, p.enum_class)
def _members(b: Builder, cls: Value) -> Value:
    return b.read_of(cls, "built-in", "list")


@expands(iteration.iterator, None, ...)
def _make_iterator(b: Builder, *parts: Value) -> Value:
    return b.pack(_ITERATOR, list(map(b.shared, parts)))


@expands(iteration.is_iterator, p.anything)
def _is_iterator(_: Builder, value: Value) -> Value:
    return known(p.iterator(value.type))


@expands(runtime.iterable, p.iterator)
def _go_on(b: Builder, iterator: Value) -> Value:
    return b.call(*b.parts(iterator))


@expands(bool, p.iterator)
def _is_true(*_: object) -> Value:
    return known(True)


@expands(runtime.resuming, None)
def _resuming(b: Builder, items: Value) -> Value:
    return b.pack(RESUMING, [items])


@expands(runtime.is_first_option, None)
def _is_first_option(b: Builder, value: Value) -> Value:
    return b.has_option(value, 0) if isinstance(value.type, Union) else known(True)


@expands(runtime.is_indexable, p.fixed)
def _is_indexable(_: Builder, values: Value) -> Value:
    options = [
        o for part in values.type.inner for o in (part.inner if isinstance(part, Union) else [part])
    ]
    return known(all(map(p.any_of(p.indexable, p.a_range, p.text), options)))


@expands(runtime.each, None, p.fixed, ...)
def _each(b: Builder, function: Value, parts: Value, *more: Value) -> Value:
    return b.pack(tuple, [b.call(function, part, *more) for part in b.parts(parts)])


@expands(runtime.each, None, None, ...)
def _each_of_many(*_: object) -> Value:
    raise Refusal("`*` before this many arguments, if their number varies", "Write a loop.")


@instruction
def _extreme(code: Code, x: Operand, y: Operand, name: str) -> Word:
    return code.intrinsic(name, x.word, y.word)


def _best(
    is_better: Callable[[Any, Any], Any],
    b: Builder,
    first: Value,
    /,
    *more: Value,
    key: Value | None = None,
    default: Value | None = None,
) -> Value:
    if more and default is not None:
        raise Failure(raising(TypeError, "a default for several arguments"))
    if not more or key is not None:
        items = b.pack(tuple, [first, *more]) if more else first
        return b.call(
            iteration.best, known(is_better), items, key or known(None), default or known(...)
        )
    for other in more:
        types: list[Type] = [first.type, other.type]
        is_alike = p.integer(first.type) and general(first.type) == general(other.type)
        if is_alike and not all(map(p.constant, types)):
            name = "smin" if is_better is operator.lt else "smax"
            first = b.apply(_extreme, general(first.type), first, other, name=name)
            continue
        wins = b.call(bool, b.call(is_better, other, first))
        first = b.choose(wins, partial(_itself, b, other), partial(_itself, b, first))
    return first


expands(min, ..., example="min(t), min(n, 2, -n), min(t[n:4], key=abs)")(
    partial(_best, operator.lt)
)
expands(max, ..., example="max(t), max(n, True), max(t[n:4], default=9)")(
    partial(_best, operator.gt)
)


runs(
    operator.contains,
    _any_iterator,
    None,
    body=iteration.contains,
    example="n in (x + 1 for x in t)",
)


@expands(next, _any_iterator, ..., example="next((x for x in t if x > n), -1), next(iter(t[n:3]))")
def _next(b: Builder, items: Value, default: Value | None = None, /) -> Value:
    return b.call(iteration.next_, items, default or known(...))


@expands(next, p.any_of(p.indexable, p.table, p.a_range), ...)
def _not_an_iterator(_: Builder, items: Value, *__: Value) -> Value:
    raise Failure(raising(TypeError, f"next() of {describe(items.type)}"))


@expands(reversed, p.any_of(p.indexable, p.a_range), example="tuple(reversed(t[n:]))")
def _reversed(b: Builder, items: Value) -> Value:
    return b.call(iteration.reversed_, in_memory(b, items))


@expands(
    itertools.product,
    ...,
    example="tuple(itertools.product((0, n), 'ab', repeat=2)), "
    "tuple(itertools.product(t[:2], repeat=n))",
)
def _product(b: Builder, *columns: Value, repeat: Value | None = None) -> Value:
    pools, times = [b.call(tuple, column) for column in columns], repeat or known(1)
    count = getattr(times.type, "value", -1)
    if type(count) is int and 0 <= count * len(pools) <= _MOST_NESTED_LOOPS and count >= 0:
        return b.call(iteration.nested_loops, b.pack(tuple, []), *pools * count)
    return b.call(iteration.product, b.pack(tuple, pools), repeat=times)


def _choose(any_order: bool, b: Builder, iterable: Value, r: Value | None = None) -> Value:
    pool = b.call(runtime.view, b.call(tuple, iterable))
    is_whole = any_order and (r is None or r.type == Known(None))
    size = b.call(len, pool) if is_whole else b.call(operator.index, r or known(None))
    if size.type == Known(2):
        return b.call(iteration.pairs, pool, known(any_order))
    b.check(b.call(operator.ge, size, known(0)), raising(ValueError, "choosing fewer than none"))
    return b.call(iteration.choices, pool, size, known(any_order))


_function: Any
for _function in itertools.combinations, itertools.permutations:
    _call = f"itertools.{_function.__name__}"
    _example = f"tuple({_call}(t[:3], n)), tuple({_call}(t[:4], 2))"
    expands(_function, ..., example=_example)(partial(_choose, _function is itertools.permutations))

_SPLICED = """pieces = itertools.starmap(itertools.repeat, enumerate(t))
return list(itertools.chain.from_iterable(pieces)), list(zip(t, itertools.repeat(n)))"""
_SELECTED = """a = itertools.dropwhile(lambda x: x < 3, t); b = itertools.filterfalse(None, t)
return [*a], [*b], [*itertools.takewhile(bool, t)], [*itertools.compress(range(5), t)]"""
for _function, _body, _example in (
    (all, iteration.all_, "all(x > n for x in t)"),
    (any, iteration.any_, "any(x > n for x in t)"),
    (enumerate, iteration.enumerate_, "tuple(enumerate(t, n))"),
    (filter, iteration.filter_, "tuple(filter(None, t)), tuple(filter(lambda x: x > n, t))"),
    (iter, iteration.iter_, "i = iter(t[n:]); return next(i), next(i, 9), 0 in i, list(zip(i, i))"),
    (map, iteration.map_, "tuple(map(max, t, t[n:]))"),
    (sum, iteration.sum_, "sum(t[n:], 4), sum({n, 1})"),
    (
        zip,
        iteration.zip_,
        "tuple(zip(t, reversed(t), range(n))), tuple(zip(t[:2], iter(t[:n]), strict=True))",
    ),
    (math.prod, iteration.prod, "math.prod(t[:3])"),
    (
        itertools.accumulate,
        iterators.accumulate,
        "tuple(itertools.accumulate(t, max)), tuple(itertools.accumulate(t, initial=n))",
    ),
    (itertools.chain, iteration.chain, "tuple(itertools.chain(t, range(n), iter(t)))"),
    (
        itertools.count,
        iterators.count,
        "c = itertools.count(n, 2); return next(c), tuple(zip(t, c)), next(c)",
    ),
    (
        itertools.islice,
        iterators.islice,
        "tuple(itertools.islice(t, n)), tuple(itertools.islice(t, 1, None, n + 1))",
    ),
    (vars(itertools.chain)["from_iterable"], iterators.flatten, _SPLICED),
    (itertools.starmap, iterators.starmap, _SPLICED),
    (itertools.repeat, iterators.repeat, _SPLICED),
    (itertools.compress, iterators.compress, _SELECTED),
    (itertools.dropwhile, iterators.dropwhile, _SELECTED),
    (itertools.filterfalse, iterators.filterfalse, _SELECTED),
    (itertools.takewhile, iterators.takewhile, _SELECTED),
    (
        itertools.combinations_with_replacement,
        iteration.with_replacement,
        "tuple(itertools.combinations_with_replacement(t[1:n], n))",
    ),
    (itertools.cycle, iterators.cycle, "c = itertools.cycle(t[:n]); return next(c), [*zip(t, c)]"),
    (itertools.groupby, iterators.groupby, "[(k, list(g)) for k, g in itertools.groupby(t, bool)]"),
    (
        itertools.zip_longest,
        iterators.zip_longest,
        "tuple(itertools.zip_longest(t[:n], range(n), (1, 2), fillvalue=9))",
    ),
    (itertools.pairwise, iterators.pairwise, "tuple(itertools.pairwise(t[n:]))"),
):
    runs(_function, ..., body=_body, example=_example)
if sys.version_info >= (3, 12):
    runs(itertools.batched, ..., body=iterators.batched, example="tuple(itertools.batched(t, n))")
VARIADIC[map] = iteration.map_rows
VARIADIC[itertools.zip_longest] = iterators.zip_longest_rows
VARIADIC[itertools.chain] = iteration.chain
