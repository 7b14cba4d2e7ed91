"""*Side exits*: a call that meets a limit of machine code, or a blocker, is made in Python instead.

The call is first met as a fault, in its turn, so Python makes none that its own search would not.
Then the work is tried again, and the kernel waits in a callback while the caller's thread makes the
call, where Ctrl-C can end it. Trying again is dear, so a fault that has had a few exits gets the
next ones at once. Only a program that does nothing but compute has exits, for one may
be taken twice. Whatever an exit cannot answer, an exception included, stays a fault.
"""

from __future__ import annotations

import ctypes
import math
import weakref
from collections import Counter
from functools import partial
from itertools import chain, islice
from typing import Any

from statesearch._compiler import LEFT, Function, Words
from statesearch._engines.native.adapters import Call
from statesearch._engines.native.costs import FIRST_FLOAT, exact_signed_word, word_of
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.specializing import Specializer
from statesearch._engines.native.status import DEAD_END, FULL, NOT_WHOLE, TOO_LONG, Faulted
from statesearch._engines.native.storage import Encoder
from statesearch._inspect import parts
from statesearch._state import Codec, DoesNotFit, flatten, grown, is_lossless

_TO_TRUST = 3


class _EndsWith(Exception):
    """The call gives this status, as it would have in machine code."""


class SideExits:
    """Those of one store's chunks. Kernels name it by its ``id``."""

    def __init__(
        self, problem: CompiledProblem, code: Specializer, states: Encoder, keys: Encoder
    ) -> None:
        self.problem, self._code, self._states, self._keys = problem, code, states, keys
        self.due: set[tuple[str, tuple[int, ...]]] = set()
        """The methods and rows whose turn has come."""
        self._turns = Counter[int]()
        """How often each status has been met in its turn."""
        _living[id(self)] = self

    def allow(self, fault: Faulted) -> bool:
        """Whether an exit will now be tried for this fault, which it has not been yet."""
        self._turns[fault.status] += 1
        return self._admit((fault.method, tuple(fault.row)), fault.status)

    def is_due(self, call: Call, status: int, method: int, row: Words) -> bool:
        """Whether to make this call now."""
        asked = self._code.name_at(method), tuple(row.read(call.state_width))
        return asked in self.due or (self._turns[status] > _TO_TRUST and self._admit(asked, status))

    def _admit(self, call: tuple[str, tuple[int, ...]], status: int) -> bool:
        problem = self.problem
        is_possible = problem.program.only_computes and is_lossless(self._states.codec.shape)
        if call in self.due or not is_possible:
            return False
        is_blocker = problem.program.fault(status).reason.kind == LEFT
        if has_room := problem.errands.has_room(is_blocker, problem.can_promote(status)):
            self.due.add(call)
        return has_room

    def answer(self, call: Call, status: int, method: int, row: Words, *rest: int) -> int:
        """What the method with this address gives for a row, or else the fault's own status."""
        name, rules = self._code.name_at(method), self.problem.rules
        try:
            state = self._states.codec.read(row.read(call.state_width))
            if name == "is_goal" and rules.is_goal:
                return int(bool(rules.is_goal(state)))
            if name == "heuristic":
                estimate = rules.estimate(state)
                return DEAD_END if estimate == math.inf else _word(call, estimate)
            if name == "state_key":
                Words(rest[0]).write(_row(rules.key(state), self._keys.codec))
                return 0
            if name in ("successors", "predecessors"):
                return self._moves(call, name == "predecessors", state, Words(rest[0]), *rest[1:])
        except _EndsWith as end:
            return int(end.args[0])
        except Exception:
            return status
        return status

    def _moves(
        self, call: Call, side: int, state: Any, rows: Words, room: int, skip: int, tag: int
    ) -> int:
        rules, status, found = self.problem.sides[side], 0, list[list[int]]()
        try:
            for _, child, cost in islice(rules.open_moves(state), skip, None):
                if len(found) == room:
                    raise _EndsWith(FULL)
                word = _word(call, cost) if rules.step_cost else tag
                found.append([*_state_row(child, self._states.codec), word])
        except _EndsWith as end:
            status = end.args[0]
        if call.is_unordered and (skip or status in (FULL, TOO_LONG)):
            raise LookupError("Machine code may give the other moves, in another order.")
        rows.write(chain.from_iterable(found))
        call.yielded = skip + len(found)
        return status or len(found)


def _row(value: Any, codec: Codec) -> list[int]:
    row = flatten(value, shape := grown(codec.shape, [value]), codec.symbols)
    if shape != codec.shape:
        raise _EndsWith(TOO_LONG)
    return row


def _state_row(state: Any, codec: Codec) -> list[int]:
    if not _is_alike(state, codec.read(row := _row(state, codec))):
        raise DoesNotFit
    return row


def _is_alike(value: Any, equal: Any) -> bool:
    """Whether two equal values are also of the same classes throughout."""
    if value is equal or type(value) is not type(equal):
        return value is equal
    if isinstance(value, set | frozenset):
        twins = {member: member for member in equal}
        return all(_is_alike(member, twins[member]) for member in value)
    if hasattr(value, "dtype"):
        return bool(value.dtype == equal.dtype)
    return isinstance(value, str | int) or all(map(_is_alike, parts(value), parts(equal)))


def _word(call: Call, number: float) -> int:
    if call.is_signed:
        if not isinstance(number, int | float) or (word := exact_signed_word(float(number))) < 0:
            raise OverflowError
        return word
    if isinstance(number, float) and not call.is_mixed:
        raise _EndsWith(NOT_WHOLE)
    if isinstance(number, int) and number >= (FIRST_FLOAT if call.is_mixed else DEAD_END):
        raise OverflowError
    return word_of(number) if isinstance(number, float) else number


_living: weakref.WeakValueDictionary[int, SideExits] = weakref.WeakValueDictionary()


@ctypes.CFUNCTYPE(*[ctypes.c_int64] * 10)  # type: ignore[untyped-decorator]
def _take_exit(number: int, call: int, status: int, method: int, row: int, *rest: int) -> int:
    try:
        exits = _living[number]
        if not exits.is_due(Call.at(call), status, method, Words(row)):
            return status
        answer = partial(exits.answer, Call.at(call), status, method, Words(row), *rest)
        return exits.problem.errands.ask(answer, status)
    except BaseException:  # A callback that raises would give 0, which is an answer.
        return status


TAKE_EXIT = Function(ctypes.cast(_take_exit, ctypes.c_void_p).value or 0)
"""It takes the ``id``, the call, the status, the method, the row, and four more arguments."""
