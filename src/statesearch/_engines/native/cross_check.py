"""Comparing the machine code with Python while a search runs.

Replaying a solution cannot catch a false ``Unsolvable``, and this can. It asks only about states
that the search has already expanded, so the compiled methods are known to return.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable
from itertools import islice, zip_longest
from operator import is_not
from time import perf_counter, thread_time
from typing import Any

import attrs

from statesearch._compiler import Words
from statesearch._core import Rules, Watch, brief
from statesearch._engines.native.chunk import Chunk
from statesearch._engines.native.costs import as_signed, number_of
from statesearch._engines.native.memos import empty
from statesearch._engines.native.problem import CompiledProblem, disagreement
from statesearch._engines.native.status import DEAD_END
from statesearch._state import Codec, DoesNotFit

FIRST_SAMPLES = 3
"""A search offers this many first. It checks a start, whatever other searches have spent."""
_MOST_MOVES = 64
_FIRST_SECONDS = 0.003
_SHARE = 0.02
_MOST_DEBT = 0.02
"""Or else many short searches would leave a long one with only its first states checked."""
# Python may be a hundred times as slow, and nothing can cut it short.
_LONGEST_COMPILED_CALL = 0.001
_LONGEST_EXPANSION = 0.02


class CrossCheck:
    """Raises ``CompileError`` where the two differ. It takes a small share of the search's time."""

    def __init__(self, problem: CompiledProblem, watch: Watch) -> None:
        self._problem, self._has_timeout = problem, watch.limits.timeout < math.inf
        self._history = problem.history
        self._began = self._counted = perf_counter()
        self._checked = 0
        self._last: tuple[tuple[object, ...], Chunk] | None = None

    def is_affordable(self) -> bool:
        """Whether there is time for a check."""
        now, history = perf_counter(), self._history
        history.checking_debt = max(history.checking_debt - _SHARE * (now - self._counted), 0)
        self._counted, is_early = now, self._checked < len(self._problem.sides)
        return history.checking_debt < _FIRST_SECONDS or is_early

    def check(
        self, states: Iterable[Any], expanded: int, side: int = 0, *, is_last: bool = False
    ) -> None:
        """Compare the methods on some of the ``expanded`` states, unless they are too slow."""
        began, is_hurried = perf_counter(), self._has_timeout or not is_last
        if is_hurried and began - self._began > _LONGEST_EXPANSION * (expanded + 50):
            return
        problem = self._problem.with_own_codecs()  # The search may change its own meanwhile.
        for state in states:
            self._checked += 1
            chunk = self._chunk(problem, side)
            chunk.row.write(problem.states.flatten(state))
            used = thread_time()
            answers = _Answers.of(chunk)
            if not is_hurried or thread_time() - used < _LONGEST_COMPILED_CALL:
                # Python's own cache of a recursive function may lack what the search has built up.
                with contextlib.suppress(RecursionError):
                    _Comparison(problem, problem.sides[side], state).run(answers)
        debt = self._history.checking_debt + perf_counter() - began
        self._history.checking_debt = min(debt, _MOST_DEBT)

    def _chunk(self, problem: CompiledProblem, side: int) -> Chunk:
        """One with an empty memo. It is the last, unless that was for other rows or code."""
        made_for = problem.program, problem.states, problem.keys, problem.arena_size, side
        if self._last is None or any(map(is_not, self._last[0], made_for)):
            budget = _MOST_MOVES * 8 * (3 * problem.states.shape.width + 8)
            self._last = made_for, Chunk(problem, Words.of([0]), budget, lambda size: None, side)
        chunk = self._last[1]
        chunk.is_mixed, chunk.memo_budget = 1, chunk.budget
        empty(chunk.memo)
        return chunk


@attrs.frozen
class _Answers:
    """What the compiled methods give for a state. One that ends early gives ``None``."""

    moves: list[list[int]]
    """Each successor's row, followed by its cost."""
    are_all: bool
    are_ordered: bool
    is_goal: int | None
    estimate: int | None
    key: list[int] | None

    @classmethod
    def of(cls, chunk: Chunk) -> _Answers:
        row, stride = chunk.row, chunk.state_width + 1
        status = chunk.successors(chunk, row, chunk.rows, min(chunk.capacity, _MOST_MOVES), 0, 1)
        words = chunk.rows.read(stride * chunk.yielded)
        moves = [words[start : start + stride] for start in range(0, len(words), stride)]
        is_goal, estimate = (
            answer if method and (answer := method(chunk, row)) >= 0 else None
            for method in (chunk.is_goal, chunk.heuristic)
        )
        has_key = chunk.state_key and chunk.state_key(chunk, row, chunk.key_row) >= 0
        key = chunk.key_row.read(chunk.key_encoder.leaves) if has_key else None
        return cls(moves, status >= 0, not chunk.is_unordered, is_goal, estimate, key)


@attrs.frozen
class _Comparison:
    problem: CompiledProblem
    rules: Rules
    state: Any

    def run(self, answers: _Answers) -> None:
        rules, state, keys = self.rules, self.state, self.problem.keys
        self._compare_moves(answers)
        if answers.is_goal is not None and (is_goal := rules.is_goal):
            expected = self._ask("is_goal", lambda: bool(is_goal(state)))
            if expected != answers.is_goal:
                raise self._differ("is_goal", expected, not expected)
        if answers.estimate is not None and rules.heuristic:
            estimate = self._number(answers.estimate)
            if (expected := self._ask("heuristic", lambda: rules.estimate(state))) != estimate:
                raise self._differ("heuristic", expected, estimate)
        if answers.key is not None:
            expected = self._ask("state_key", lambda: rules.key(state))
            if _row(expected, keys) != answers.key:
                raise self._differ("state_key", expected, keys.read(answers.key))

    def _compare_moves(self, answers: _Answers) -> None:
        rules, state, states = self.rules, self.state, self.problem.states

        def moves() -> list[tuple[Any, list[int] | None, float]]:
            first = islice(rules.open_moves(state), len(answers.moves) + answers.are_all)
            return [(child, _row(child, states), cost) for _, child, cost in first]

        if not (answers.are_ordered or answers.are_all):
            return
        pythons = self._ask(rules.mover, moves)
        ours: list[Any] = [[*move[:-1], self._number(move[-1])] for move in answers.moves]
        if not answers.are_ordered:
            pythons, ours = sorted(pythons, key=lambda move: (move[1] or [], move[2])), sorted(ours)
        for expected, found in zip_longest(pythons, ours):
            if expected is None or found is None or expected[1] != found[:-1]:
                python = brief(expected[0]) if expected else "no more moves"
                compiled = brief(states.read(found[:-1])) if found else "no more moves"
                raise disagreement(rules.mover, state, f"one gives {python}, the other {compiled}")
            if expected[2] != found[-1]:
                raise self._differ("step_cost", expected[2], found[-1])

    def _number(self, word: int) -> float:
        if self.rules.is_maximizing:
            return as_signed(word)
        return math.inf if word == DEAD_END else number_of(word)

    def _ask(self, method: str, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except RecursionError:
            raise
        except Exception as error:
            raise disagreement(method, self.state, f"only Python raises {brief(error)}") from error

    def _differ(self, method: str, python: object, compiled: object) -> Exception:
        detail = f"one gives {brief(python)}, the other {brief(compiled)}"
        return disagreement(method, self.state, detail)


def _row(value: object, codec: Codec) -> list[int] | None:
    try:
        return codec.flatten(value)
    except DoesNotFit:
        return None
