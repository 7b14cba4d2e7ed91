"""Deques. ``runtime.deques`` explains those that compiled code makes.

One in the data has two parts: a list of its items, and its ``maxlen``.
"""

from __future__ import annotations

import copy
import operator
from collections import deque
from functools import partial
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.ir import NONE, SIDE_EFFECTS, Record, Refusal, Type, Value, raising
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import deques

_Q = "q = collections.deque(t); q.popleft(); "


def _a_deque(type_: Type) -> bool:
    return isinstance(type_, Record) and type_.cls is deque


def _local(type_: Type) -> bool:
    return _a_deque(type_) and len(type_.inner) == 3


def _changeable(queue: Value) -> Value:
    if not _local(queue.type):
        raise Refusal(*SIDE_EFFECTS)
    return queue


@expands(deques.items_of, _a_deque)
def _items(b: Builder, queue: Value) -> Value:
    if _local(queue.type):
        return b.call(deques.live_items, queue)
    return b.call(runtime.view, b.part(queue, 0))


@expands(deque, ..., example="list(collections.deque(t, n)), list(collections.deque())")
def _make(b: Builder, iterable: Value | None = None, maxlen: Value | None = None) -> Value:
    def checked(most: Value) -> Value:
        if most.type == NONE:
            return most
        if not p.plain_integer(most.type):
            raise Refusal("a maxlen that is no int", "Write int(...) around it.")
        b.check(b.call(operator.ge, most, known(0)), raising(ValueError, "a negative maxlen"))
        return most

    most, given = b.split(maxlen or known(None), checked), [iterable] if iterable else []
    marks = b.call(list, b.pack(tuple, [known(0), known(0)]))
    if most.type == NONE:
        return b.pack(deque, [b.call(list, *given), marks, most])
    made = b.pack(deque, [b.call(list), marks, most])
    if iterable is not None:
        b.call(deques.extend, made, iterable)
    return made


_COPIES = "q = collections.deque(t, 6); r = copy.copy(q.copy()); r.append(n); return [*q], [*r + q]"


@expands(deque.copy, _a_deque, example=_COPIES)
@expands(copy.copy, _a_deque)
def _copy(b: Builder, queue: Value) -> Value:
    return _make(b, _items(b, queue), b.part(queue, -1))


@expands(list, _a_deque)
def _as_list(b: Builder, queue: Value) -> Value:
    return b.call(list, _items(b, queue))


@expands(bool, _a_deque)
def _is_not_empty(b: Builder, queue: Value) -> Value:
    return b.call(operator.ne, b.call(len, queue), known(0))


def _on_items(function: object, b: Builder, queue: Value, /, *arguments: Value) -> Value:
    return b.call(function, _items(b, queue), *arguments)


def _compare(test: object, b: Builder, x: Value, y: Value) -> Value:
    return b.call(test, _items(b, x), _items(b, y))


def _change(body: object, b: Builder, queue: Value, /, *arguments: Value) -> Value:
    return b.call(body, _changeable(queue), *arguments)


def _extend(body: object, b: Builder, queue: Value, items: Value) -> Value:
    # It may be the same deque.
    source = b.split(items, lambda each: _as_list(b, each) if _local(each.type) else each)
    return _change(body, b, queue, source)


@expands(operator.iadd, _a_deque, None, example=f"{_Q}r = q; q += t[n:]; return list(r)")
def _add_in_place(b: Builder, queue: Value, items: Value) -> Value:
    if p.any_ndarray(items.type):
        raise Refusal("`+=` between a deque and a NumPy array")
    _extend(deques.extend, b, queue, items)
    return queue


@expands(deque.rotate, _a_deque, ..., example=f"{_Q}q.rotate(n * 2); q.rotate(); return list(q)")
def _rotate(b: Builder, queue: Value, steps: Value | None = None, /) -> Value:
    return _change(deques.rotate, b, queue, b.call(operator.index, steps or known(1)))


_READS = f"{_Q}return q[n], len(q), not q, n in q, q.count(n), q.index(3, n), list(reversed(q))"
_ENDS = f"{_Q}q.append(n); q.appendleft(7); q.appendleft(q.pop()); q.extend(q); q.extendleft(t)"
_MIDDLE = f"{_Q}q[n] = 7; del q[n + 1]; q.insert(n, 8); q.reverse(); q.remove(3)"
_ENDS, _MIDDLE = f"{_ENDS}; return tuple(q)", f"{_MIDDLE}; a = tuple(q); q.clear(); return a, [*q]"
runs(len, _local, body=deques.length)
runs(runtime.iterable, _local, body=deques.forward)
runs(reversed, _local, body=deques.backward)
runs(operator.add, _a_deque, _a_deque, body=deques.joined)
_function: Any
_body: Any
for _function in len, runtime.iterable, reversed:
    expands(_function, _a_deque)(partial(_on_items, _function))
expands(operator.getitem, _a_deque, p.index)(partial(_on_items, operator.getitem))
expands(operator.contains, _a_deque, None)(partial(_on_items, operator.contains))
for _function, _body in (deque.count, tuple.count), (deque.index, tuple.index):
    expands(_function, _a_deque, ..., example=_READS)(partial(_on_items, _body))
for _function in operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge:
    expands(_function, _a_deque, _a_deque)(partial(_compare, _function))
for _function, _body in (deque.extend, deques.extend), (deque.extendleft, deques.extendleft):
    expands(_function, _a_deque, None, example=_ENDS)(partial(_extend, _body))
for _names, _example in (
    (("append", "appendleft", "pop", "popleft"), _ENDS),
    (("insert", "remove", "reverse", "clear"), _MIDDLE),
):
    for _name in _names:
        _body = getattr(deques, _name)
        expands(getattr(deque, _name), _a_deque, ..., example=_example)(partial(_change, _body))
expands(operator.setitem, _a_deque, p.index, None)(partial(_change, deques.set_item))
expands(operator.delitem, _a_deque, p.index)(partial(_change, deques.delete_item))
