"""Lowering a problem's methods to one module of code, trying again until nothing new is learnt."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from functools import partial
from types import MethodType

import attrs

from statesearch._core import CompileError, Rules
from statesearch._engines.compiled.lowering import (
    calls,
    code,
    infinity,
    operators,
    rows,
    sequences,
    values,
)
from statesearch._engines.compiled.lowering.code import Word
from statesearch._engines.compiled.lowering.machine import (
    Attempt,
    Fault,
    Lessons,
    Machine,
    Rethink,
    Unreachable,
)
from statesearch._engines.compiled.lowering.values import Value
from statesearch._engines.compiled.reading.data import Data
from statesearch._engines.compiled.reading.inference import ListChanges, join, settle
from statesearch._engines.compiled.running.blocks import FULL
from statesearch._engines.compiled.types import (
    NEVER,
    Int,
    IntOrInf,
    Known,
    Maybe,
    Opaque,
    Sites,
    Type,
    describe,
    inner_types,
)

_MOST_ATTEMPTS = 300
_MOST_NEW_SYMBOL_ROUNDS = 20

Use = Callable[[Machine, Value, Value], Value]
"""Makes a function's result of a state and what a method gave for it."""


@attrs.frozen
class Program:
    """The lowered methods of one problem."""

    text: str
    """LLVM assembly, with a function named after each method."""
    names: tuple[str, ...]
    parameters: list[int]
    tables: object
    """What the parameters point into."""
    faults: list[Fault]
    """What each status from ``FIRST_FAULT`` downward means."""


def lower(
    sides: Sequence[Rules], data: Data, state: Type, key: Type, subject: Type | None = None
) -> Program:
    """The program for states and keys of these shapes, or a ``CompileError``.

    If the methods' owner has the type ``subject``, its words are the first parameters, left as 0.
    """
    lessons = Lessons(data)
    rounds = 0
    for _ in range(_MOST_ATTEMPTS):
        attempt = Attempt(lessons, subject, [0] * (subject or NEVER).width)
        try:
            functions = _lower_methods(attempt, sides, state, key)
        except ListChanges as change:
            _learn(lessons, change)
        except Rethink:
            pass
        except RecursionError:
            break
        else:
            if all(len(data.symbols[cls]) == size for cls, size in attempt.tabulated.items()):
                text = code.module(list(functions.values()))
                return Program(text, tuple(functions), attempt.parameters, data, attempt.faults)
            rounds += 1
            if rounds > _MOST_NEW_SYMBOL_ROUNDS:
                break
    raise CompileError(
        f"The methods of {type(sides[0].problem).__name__} nest their calls or their values too "
        'deeply for the compiled engine. Simplify them, or use engine="python".'
    )


def _learn(lessons: Lessons, change: ListChanges) -> None:
    # Lists that hold these lists were taken to hold them as they were, and must be learnt anew.
    for site, item in lessons.lists.items():
        if _holds_lists_of(item, change.sites):
            lessons.lists[site] = NEVER
    try:
        for site in change.sites:
            lessons.lists[site] = join(lessons.lists.get(site, NEVER), change.item)
    except ListChanges as inner:
        _learn(lessons, inner)


def _holds_lists_of(type_: Type, sites: Sites) -> bool:
    return not sites.isdisjoint(getattr(type_, "sites", ())) or any(
        _holds_lists_of(inner, sites) for inner in inner_types(type_)
    )


def _lower_methods(
    attempt: Attempt, sides: Sequence[Rules], state: Type, key: Type
) -> dict[str, str]:
    def moves(rules: Rules) -> tuple[object, Use]:
        return rules.successors, partial(_give_moves, state, rules.step_cost)

    rules = sides[0]
    methods: dict[str, tuple[object, Use]] = {
        **dict(zip(("successors", "predecessors"), map(moves, sides), strict=False)),
        "is_goal": (rules.is_goal, lambda m, _, answer: values.integer(operators.truth(m, answer))),
        "heuristic": (rules.heuristic, _estimate),
        "state_key": (rules.state_key, lambda m, _, value: _give(m, key, "key", value)),
        "itself": (_itself if rules.forgets else None, lambda m, _, x: _give(m, state, "state", x)),
    }
    return {
        name: _lower_method(Machine(attempt), name, method, state, use)
        for name, (method, use) in methods.items()
        if method is not None
    }


def _itself(state: object) -> object:
    return state


def _lower_method(m: Machine, name: str, method: object, shape: Type, use: Use) -> str:
    with contextlib.suppress(Unreachable):
        state = rows.read(m, "%state", shape, ("state",))
        callee = Value(Known(method, is_literal=False))
        arguments = [state]
        if (subject := m.attempt.subject) and isinstance(method, MethodType):
            owner = Value(subject, tuple(map(m.code.parameter, range(subject.width))))
            callee, arguments = Value(Known(method.__func__)), [owner, state]
        m.code.finish(calls.call(m, callee, arguments, {}, partial(use, m, state)).word)
    return m.code.text(name)


def _give(m: Machine, shape: Type, name: str, value: Value, tag: Word = "%tag") -> Value:
    count, width = m.code.count, rows.width(m, shape)
    m.code.require(m.code.compare("slt", count, "%room"), FULL)
    # A row that is being passed over is written where the first real one will go.
    start = m.code.op("mul", m.code.greatest(count, 0), m.code.op("add", width, 1))
    row = m.code.address("%rows", start)
    rows.write(m, row, shape, (name,), value)
    m.code.store(row, width, tag, code.ROWS)
    m.code.count = m.code.op("add", count, 1)
    return values.integer(1)


def _give_moves(shape: Type, step_cost: object, m: Machine, state: Value, moves: Value) -> Value:
    """Write a row for each move. Where moves have costs, a row's tag is its cost."""

    def cost_of(value: Value) -> Value:
        cost = _whole(m, value, "cost")
        m.check(m.code.compare("sge", cost, 0), "a negative cost")
        return values.integer(cost)

    def give(move: Value) -> None:
        action, child = sequences.unpack(m, move, 2)
        tag: Word = "%tag"
        if step_cost is not None:
            callee = Value(Known(step_cost, is_literal=False))
            tag = calls.call(m, callee, [state, action, child], {}, cost_of).word
        _give(m, shape, "state", child, tag)

    if isinstance(moves.type, Int):
        m.fail("a successors() that returns a number")
    sequences.iterate(m, moves, give)
    return values.integer(m.code.count)


def _estimate(m: Machine, _: Value, value: Value) -> Value:
    if not infinity.may_be(value):
        value = values.integer(_whole(m, value, "heuristic"))
    return values.integer(m.code.greatest(infinity.word(m, value), 0))


def _whole(m: Machine, value: Value, what: str) -> Word:
    bare = value.inner.type if isinstance(value.type, Maybe) else value.type
    if isinstance(settle(bare), Opaque | IntOrInf):
        m.refuse(
            f"a {what} that is {describe(bare)}",
            'Scale the costs to whole numbers, as ints, or use engine="python".',
        )
    return sequences.whole(m, value).word
