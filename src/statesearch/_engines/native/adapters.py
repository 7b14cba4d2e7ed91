"""The entries through which kernels call a problem's methods, on rows in place of values.

They are compiled together with the methods, which keep all of Python's checks.
"""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from types import FunctionType
from typing import Any

import attrs

from statesearch._compiler import (
    Context,
    Fixed,
    Halves,
    RowType,
    Struct,
    Words,
    digest,
    float_bits,
    is_below,
    is_float,
    limit,
    order_is_arbitrary,
    read_row,
    refuse,
    write_row,
)
from statesearch._engines.native.costs import FIRST_FLOAT, NO_BOUND, exact_signed_word, word_of
from statesearch._engines.native.labels import LabelTable, number_of_label
from statesearch._engines.native.status import (
    COST_OVERFLOW,
    DEAD_END,
    FULL,
    NO_LABEL_ROOM,
    NOT_WHOLE,
    TOO_LONG,
)

__unchecked__ = True

STATE, KEYED_STATE = RowType("state"), RowType("state with a key", is_compared=False)
LIGHT_STATE = RowType("state without baggage", is_compared=False, drops_baggage=True)
KEY = RowType("key", is_read=False)
VALUE = RowType("value", is_compared=False)
CLOSED = NOT_WHOLE - 1
"""Stands for a cost of ``math.inf``. It is no status, and no kernel sees it."""


@attrs.frozen
class Methods:
    """What is compiled. A method that the search does not use is ``None``."""

    successors: Any
    step_cost: Any
    predecessors: Any
    backward_cost: Any
    is_goal: Any
    heuristic: Any
    state_key: Any
    search_dominance: Any = None
    keyed_state: RowType = KEYED_STATE
    is_maximizing: bool = False
    value: Any = None
    has_labels: bool = False

    @property
    def state(self) -> RowType:
        return STATE if self.state_key is None else self.keyed_state

    def entries(self) -> list[FunctionType]:
        """The adapter for each method that there is."""
        adapters: Any = successors, predecessors, is_goal, heuristic, state_key, value
        found = [each for each in adapters if getattr(self, each.__name__) is not None]
        for_dominance: Any = search_dominance, is_same_group
        return found if self.search_dominance is None else [*found, *for_dominance]


class Call(Context):
    """What an adapter needs besides its arguments."""

    state_sizes: Fixed[Words]
    state_width: Fixed[int]
    key_sizes: Fixed[Words]
    is_mixed: Fixed[int]
    """Whether costs and estimates are the mixed words of ``costs``."""
    is_signed: Fixed[int]
    """Whether they are its signed words, which the methods give if they maximize."""
    yielded: int
    """How many moves the last call for them has given, even if it ended early."""
    is_unordered: int
    """Whether they come from a loop over a set, and so in another order than Python's."""
    group_hash: int
    measures: Words
    most_measures: int
    """Where ``search_dominance`` leaves its answer, and how much room there is."""
    other_row: Words
    labels: LabelTable


def successors(
    methods: Methods, call: Call, row: Words, rows: Words, room: int, skip: int, tag: int
) -> int:
    """Write a row for each move after the first ``skip``, and give their number.

    A word follows each row: the number of the move's label or its cost, or else ``tag``. A closed
    move has no row, and is not counted.
    """
    moves, step_cost = methods.successors, methods.step_cost
    return _write_moves(methods, moves, step_cost, call, row, rows, room, skip, tag)


def predecessors(
    methods: Methods, call: Call, row: Words, rows: Words, room: int, skip: int, tag: int
) -> int:
    """As :func:`successors`, but backward."""
    moves, step_cost = methods.predecessors, methods.backward_cost
    return _write_moves(methods, moves, step_cost, call, row, rows, room, skip, tag)


def _write_moves(
    methods: Methods,
    moves: Any,
    step_cost: Any,
    call: Call,
    row: Words,
    rows: Words,
    room: int,
    skip: int,
    tag: int,
) -> int:
    call.yielded, call.is_unordered = 0, order_is_arbitrary()
    kind, sizes, width, count = methods.state, call.state_sizes, call.state_width, -skip
    state = read_row(kind, row, sizes)
    for action, child in moves(state):
        if count >= room:
            return FULL
        if methods.has_labels:
            if (tag := number_of_label(call.labels, action)) < 0:
                return tag
        elif step_cost is not None:
            given = step_cost(state, action, child)
            if not methods.is_maximizing:
                tag = cost_word(call, given, step_cost)
            elif (tag := _negated(given, step_cost)) == DEAD_END:
                continue
            elif tag == NO_BOUND:
                limit("a reward of math.inf")
            if tag < 0:
                if tag == CLOSED:
                    continue
                return tag
        # A row that is being skipped is written where the first real one will go.
        written = rows + (width + 1) * max(count, 0)
        if not write_row(kind, written, sizes, child):
            return TOO_LONG
        written[width] = tag
        count += 1
        call.yielded = count + skip
    return count


def cost_word(call: Call, given: Any, method: Any = None) -> int:
    """The word for a number that a method has given, a status, or ``CLOSED``."""
    if is_float(given):
        if (number := float(given)) < 0.0:
            limit("a negative cost")
        if number == math.inf:
            return CLOSED
        return word_of(number) if call.is_mixed else NOT_WHOLE
    cost = _whole(given, method)
    if is_below(cost, FIRST_FLOAT):
        return cost
    if cost < 0:
        limit("a negative cost")
    return COST_OVERFLOW if call.is_mixed else cost


def _negated(given: Any, method: Any) -> int:
    """The signed word for a reward as a cost, or a status."""
    return exact_signed_word(-float(given if is_float(given) else _whole(given, method)))


def _whole(given: Any, method: Any) -> int:
    if isinstance(given, Fraction):
        return refuse(
            "a Fraction as a cost or an estimate",
            "Multiply all of them by a common denominator and give ints, or write float(...).",
            method,
        )
    if isinstance(given, (tuple, list, str)):  # Its type may be that of a list of unlike items.
        limit("a cost or an estimate that is no number")
    return operator.index(given)


def is_goal(methods: Methods, call: Call, row: Words) -> int:
    """1 for a goal, and otherwise 0."""
    return 1 if methods.is_goal(read_row(methods.state, row, call.state_sizes)) else 0


def heuristic(methods: Methods, call: Call, row: Words) -> int:
    """The word for the estimate, or ``DEAD_END``."""
    given = methods.heuristic(read_row(methods.state, row, call.state_sizes))
    if methods.is_maximizing:
        return _negated(given, methods.heuristic)
    if is_float(given):
        if (number := float(given)) == math.inf:
            return DEAD_END
        return cost_word(call, number) if number > 0.0 else 0
    estimate = _whole(given, methods.heuristic)
    if estimate == DEAD_END:
        limit("a heuristic of 2**63 - 1")
    return cost_word(call, max(estimate, 0))


def state_key(methods: Methods, call: Call, row: Words, key_row: Words) -> int:
    """Write the row of a state's key, and give 0."""
    key = methods.state_key(read_row(methods.state, row, call.state_sizes))
    return 0 if write_row(KEY, key_row, call.key_sizes, key) else TOO_LONG


# Python also calls it to fit the codecs, so it must not print.
state_key.is_repeated = True  # type: ignore[attr-defined]


class ValueRows(Struct):
    """Those of all the states, by their numbers."""

    rows: Words
    width: int
    sizes: Words


def value(
    methods: Methods,
    call: Call,
    row: Words,
    known: ValueRows,
    later: Halves,
    count: int,
    own: Words,
) -> int:
    """Write a state's value, and give 0. It has ``count`` moves, to the ``later`` states."""
    state = read_row(methods.state, row, call.state_sizes)
    moves: list[Any] = []
    call.is_unordered = order_is_arbitrary()
    for action, child in methods.successors(state):
        if len(moves) == count:
            limit("moves that differ from one call to the next")
        its_row = known.rows + known.width * later[len(moves)]
        moves.append((action, child, read_row(VALUE, its_row, known.sizes)))
    return 0 if write_row(VALUE, own, known.sizes, methods.value(state, moves)) else TOO_LONG


def search_dominance(methods: Methods, call: Call, row: Words) -> int:
    """Write the hash of a state's group, and a word for each measure. Gives their number."""
    given = methods.search_dominance(read_row(methods.state, row, call.state_sizes))
    group, measures = given
    if not isinstance(given, tuple) or not isinstance(measures, tuple):
        limit("a result of search_dominance() that is not (group, measures)")
    if len(measures) > call.most_measures:
        return NO_LABEL_ROOM
    call.group_hash = digest(group, 0)
    for place, measure in enumerate(measures):
        call.measures[place] = _measure(measure)
    return len(measures)


def _measure(given: Any) -> int:
    """A word that sorts as the numbers do."""
    if not is_float(given) and not -FIRST_FLOAT <= operator.index(given) <= FIRST_FLOAT:
        limit("a measure that is an int of more than 53 bits")
    number = float(given) + 0.0
    if math.isnan(number):
        limit("a measure that is NaN")
    return float_bits(number) if number >= 0.0 else -float_bits(-number)


def is_same_group(methods: Methods, call: Call, row: Words) -> int:
    """0 if a state is not in the group of ``other_row``, else 1 more than that one's measures."""
    group, _ = methods.search_dominance(read_row(methods.state, row, call.state_sizes))
    other = methods.search_dominance(read_row(methods.state, call.other_row, call.state_sizes))
    return 1 + len(other[1]) if (group,) == (other[0],) else 0
