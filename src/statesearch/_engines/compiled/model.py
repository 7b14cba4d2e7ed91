"""A problem as machine code, and what to do when that meets something it was not built for."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

import attrs
import numpy as np

from statesearch._core import (
    BARE_PAIRS,
    CompileError,
    ProblemError,
    Rules,
    Watch,
    brief,
)
from statesearch._engines.compiled import native
from statesearch._engines.compiled.layout.codec import Codec
from statesearch._engines.compiled.layout.packing import Packing, Rows
from statesearch._engines.compiled.layout.shapes import (
    Shapeless,
    flatten,
    shape_of,
    tidy,
    widen,
)
from statesearch._engines.compiled.lowering import program
from statesearch._engines.compiled.lowering.program import Program
from statesearch._engines.compiled.reading.data import Data
from statesearch._engines.compiled.running.blocks import FIRST_FAULT
from statesearch._engines.compiled.running.run import Faulted, Run, Setup, TooWide
from statesearch._engines.compiled.types import NEVER, Type

T = TypeVar("T")

_POLL_SECONDS = 0.02
_MORE_EXAMPLES = 64
# Starting again from fewer states than this costs less than a looser packing would.
_CHEAP_TO_REDO = 50_000

_kernels: dict[object, dict[str, int]] = {}


class Model:
    """The narrowest shapes and packings that fit the states seen, and the code for them.

    When they prove too narrow they are widened, and the search starts again. It finds the same
    states in the same order, so its caller only sees it go on. numba and the kernels run on other
    threads, leaving the caller's for limits, progress and Ctrl-C.
    """

    is_quick = False
    """Whether each call of a method is known to be short."""

    def __init__(self, sides: Sequence[Rules], watch: Watch, threads: int) -> None:
        """There are two sides if the search goes backward too."""
        self.rules, self.watch = sides[0], watch
        self._sides, self._threads = sides, threads
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="statesearch")
        self._data = Data()
        self._restarts = 0.0
        self._exact = self._shapes = [NEVER, NEVER]
        self._examples: list[tuple[Any, Any]] = []
        """States and their keys, which the shapes and the packings cover."""
        self._begin()

    def _begin(self) -> None:
        self._learn(start for side in self._sides for start in side.starts)
        self._compile()

    def _learn(self, states: Iterable[Any]) -> bool:
        """Widen the shapes to cover these states. Returns whether they had to change."""
        rules, before = self.rules, self._shapes
        for state in states:
            key = rules.checked_key(state)
            self._exact[0] = _covering(self._exact[0], state, "state")
            if rules.state_key:
                self._exact[1] = _covering(self._exact[1], key, "key")
            self._examples.append((state, key))
        self._shapes = [tidy(shape) for shape in self._exact]
        return self._shapes != before

    def _compile(self) -> None:
        states, keys = zip(*self._examples, strict=True)
        state, key = self._shapes
        self.starts = [self._rows(side.starts, state) for side in self._sides]
        self.states = self.keys = Codec(state, Packing.fit(self._rows(states, state)), self._data)
        if self.rules.state_key:
            self.keys = Codec(key, Packing.fit(self._rows(keys, key)), self._data)
        self._program = program.lower(self._sides, self._data, state, key)
        self._methods = self._machine_code(self._program)

    def _machine_code(self, lowered: Program) -> dict[str, int]:
        return self._pool.submit(native.methods, lowered.text, lowered.names).result()

    def rows(self, states: Iterable[Any]) -> Rows:
        """The leaves of states that the shape covers."""
        return self._rows(states, self.states.shape)

    def _rows(self, values: Iterable[Any], shape: Type) -> Rows:
        return np.array([flatten(value, shape, self._data) for value in values], np.int64)

    def setup(self, kernels: Callable[[bool, bool], dict[str, int]]) -> Setup:
        """What a run needs, with the kernels for the present widths of states and keys."""
        state, key = self.states.packing, self.keys.packing
        choice = kernels, state.words == 1, key.words == 1
        if choice not in _kernels:
            with self.watch.compiling():
                _kernels[choice] = self._pool.submit(kernels, *choice[1:]).result()
        functions = self._methods | _kernels[choice]
        return Setup(functions, self._program, state, key, self.watch, self._threads, self._pool)

    def drive(self, work: Callable[[], T], runs: Sequence[Run], check: Callable[[], None]) -> T:
        """Do work on some runs, and call ``check`` meanwhile. If that raises, cancel them."""
        task = self._pool.submit(work)
        try:
            while not wait([task], _POLL_SECONDS).done:
                check()
            return task.result()
        finally:
            if not task.done():
                for run in runs:
                    run.cancel()
                wait([task])
            del task  # Its exception would otherwise keep this frame, and the search, in a cycle.

    def mend(self, trouble: TooWide | Faulted, states: int, latest: Rows) -> None:
        """Get ready for a run that gets further, or raise the user's exception.

        The last run had found this many ``states``, and ``latest`` are some of them.
        """
        if isinstance(trouble, Faulted):
            self._ask_python(trouble)
            with self.watch.compiling():
                self._compile()
        self._restarts += 1 if states > _CHEAP_TO_REDO else 1 / 16
        if isinstance(trouble, TooWide):
            of_key = trouble.of_key
            rows = trouble.rows if of_key else np.vstack([trouble.rows, latest])
            # Leaves that outgrow their bits one after another would each start the search again.
            headroom = 2 ** min(int(self._restarts), 8) // 4
            codec = self.keys if of_key else self.states
            wider = attrs.evolve(codec, packing=codec.packing.widened(rows, headroom))
            self.states, self.keys = (wider if c is codec else c for c in (self.states, self.keys))

    def _ask_python(self, fault: Faulted) -> None:
        """Run the method that faulted in Python, which raises or shows a state of a new shape."""
        rules = self._sides[fault.method == "predecessors"]
        state = self.states.read(fault.row.tolist())
        found, moves = [state], iter(list[tuple[Any, Any]]())
        with rules.explaining(state):
            if fault.method in ("successors", "predecessors"):
                moves = iter(rules.successors(state))
                for action, child in islice(moves, fault.yielded + 1):
                    rules.cost(state, action, child)
                    found.append(child)
            elif fault.method == "heuristic":
                rules.estimate(state)
            elif fault.method == "is_goal" and rules.is_goal:
                bool(rules.is_goal(state))
        cause = self._program.faults[FIRST_FAULT - fault.status]
        try:
            has_changed = self._learn(found)
        except CompileError as error:
            rules.check_pairs(state)
            if rules.seems_to_give_bare_pairs():
                raise ProblemError(BARE_PAIRS) from None
            raise CompileError(f"{cause.place}{error}") from None
        if not has_changed:
            with rules.explaining(state):
                raise cause.error()
        # Seeing the state's other successors now may save another compilation.
        with contextlib.suppress(Exception):
            for _, child in islice(moves, _MORE_EXAMPLES):
                self._learn([child])

    def close(self) -> None:
        self._pool.shutdown(wait=False)


def _covering(shape: Type, value: Any, what: str) -> Type:
    try:
        return widen(shape, shape_of(value))
    except Shapeless as error:
        raise CompileError(
            f"The compiled engine cannot hold the {what} {brief(value)}, because of {error}.\n"
            "Build it of ints within 64 bits, bools, None, strings and enum members that the "
            "problem holds, tuples and frozen records. A set of small numbers fits a bit mask."
        ) from None
