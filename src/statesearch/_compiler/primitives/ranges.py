"""Making and reading ranges."""

from __future__ import annotations

import operator

from statesearch._compiler.ir import (
    Value,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.sequences import slice_arguments
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import numbers, sequences


@expands(range, None, ..., example="tuple(range(n)), tuple(range(3, -3, n))")
def _make_range(
    b: Builder, first: Value, stop: Value | None = None, step: Value | None = None, /
) -> Value:
    ends = [first, stop, step or known(1)] if stop else [known(0), first, known(1)]
    ends = [b.call(operator.index, end) for end in ends]
    b.check(b.call(operator.ne, ends[2], known(0)), raising(ValueError, "a range with a step of 0"))
    return b.pack(range, ends)


@expands(operator.getitem, p.a_range, p.a_slice, example="tuple(range(9)[n::-2])")
def _slice_range(b: Builder, items: Value, cut: Value) -> Value:
    ends = slice_arguments(b, cut)
    first, end, _ = b.parts(b.call(sequences.slice_indices, b.call(len, items), *ends))
    return b.call(numbers.range_slice, items, first, end, ends[2])


@expands(range.index, p.a_range, p.integer, example="range(-3, 9, 2).index(n)")
def _range_index(b: Builder, items: Value, wanted: Value) -> Value:
    b.check(
        b.call(operator.contains, items, wanted), raising(ValueError, "a number not in a range")
    )
    start, _, step = b.parts(items)
    return b.call(operator.floordiv, b.call(operator.sub, b.call(int, wanted), start), step)


@expands(range.count, p.a_range, p.integer, example="range(3).count(n)")
def _range_count(b: Builder, items: Value, wanted: Value) -> Value:
    return b.call(int, b.call(operator.contains, items, wanted))


runs(len, p.a_range, body=numbers.range_length, example="len(range(n, 3, 2)), len(range(2, n, -3))")
runs(operator.getitem, p.a_range, p.integer, body=numbers.range_item, example="range(1, 7, 2)[n]")
runs(
    operator.contains,
    p.a_range,
    p.integer,
    body=numbers.range_contains,
    example="n in range(-3, 9, 2), n in range(4, -4, -3)",
)
