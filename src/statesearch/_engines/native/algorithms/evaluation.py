"""A row for each state's value, which the user's function writes from those of its successors."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Any

import attrs

from statesearch._compiler import CANCELLED, LANES, RAISES, Function, Words, peek
from statesearch._core import Rules, Watch
from statesearch._engines.native.adapters import VALUE, ValueRows
from statesearch._engines.native.algorithms.edges import Postorder, sort_states, view
from statesearch._engines.native.algorithms.explore import Explore, RegisteredStates
from statesearch._engines.native.algorithms.frontier_search import FRONTIER_KERNELS
from statesearch._engines.native.chunk import SMALL_CHUNK, Chunk, ask, read_state
from statesearch._engines.native.driver import NativeSearch
from statesearch._engines.native.problem import disagreement
from statesearch._engines.native.status import TOO_LONG
from statesearch._engines.native.storage import (
    MEMORY_SHARE,
    STATE,
    Pages,
    StateRegistry,
    find_row,
    node_at,
)
from statesearch._engines.values import (
    BETWEEN_LOOKS,
    FIRST_LOOK,
    UNKNOWN,
    HasCycle,
    Unvalued,
    Valued,
    value_of,
)
from statesearch._state import DoesNotFit, Shape, Symbols, flatten, grown, is_lossless, read

__unchecked__ = True

_WIDEST, _DECODED_AT_ONCE = 256, 1024
_TOO_WIDE = (
    "The values are too large for machine code, in which each takes the room of the longest.\n"
    "Give a number in place of a whole path, and follow the numbers afterwards."
)
_INEXACT = (
    "A part of the values is of more than one class, such as bool and int.\n"
    "Give the same class from each branch."
)


class Pass(ValueRows):
    """The rows of one shape, as far as they have been written."""

    chunk: Chunk
    function: Function
    registry: StateRegistry
    sorted: Postorder
    done: int
    spare: Words
    """Writing a row may spoil a few words after it, so each is written here first."""


def add_values(work: Pass) -> int:
    """Write the row of each state that is left. Gives 0, or a status."""
    chunk, graph = work.chunk, work.sorted
    while work.done < graph.count:
        if peek(chunk.cancel):
            return CANCELLED
        state = graph.order[work.done]
        read_state(chunk, node_at(work.registry, state + 1) + STATE, chunk.row)
        first, end = graph.offsets[state], graph.offsets[state + 1]
        later, own = graph.targets + first, work.rows + work.width * state
        if status := ask(chunk, work.function, chunk.row, work, later, end - first, work.spare):
            return status
        for leaf in range(work.width):
            own[leaf] = work.spare[leaf]
        work.done += 1
    return 0


@attrs.frozen(eq=False)
class _PackedValues(Sequence[Any]):
    """Values that stay in their rows until they are asked for."""

    rows: Words
    size: int
    shape: Shape
    symbols: Symbols

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, number: Any) -> Any:
        return next(self._read(number, 1))

    def __iter__(self) -> Iterator[Any]:
        for first in range(0, self.size, _DECODED_AT_ONCE):
            yield from self._read(first, min(_DECODED_AT_ONCE, self.size - first))

    def _read(self, first: int, count: int) -> Iterator[Any]:
        width = self.shape.width
        words = (self.rows + width * first).read(width * count)
        columns = (words[leaf::width] for leaf in range(width))
        return iter(read(self.shape, columns, count, self.symbols))


class _Evaluate(Explore):
    kernels = *FRONTIER_KERNELS, *Explore.hot, find_row, sort_states, add_values

    def search(self) -> bool:
        self.states, self._layers.pause = RegisteredStates(self.frontier.registry), FIRST_LOOK
        super().search()
        self.sorted = self._sorted()
        return True

    def _on_pause(self) -> None:
        super()._on_pause()
        if self._layers.end >= self._layers.pause:
            self._layers.pause = BETWEEN_LOOKS * self._layers.end
            self._sorted()

    def _sorted(self) -> Postorder:
        found, expanded = self._layers.end, self.frontier.expanded
        walk = Postorder(self.edges, found, self.watch.reserve)
        walk.keep_only((b"\1" * expanded).ljust(found, b"\0"))
        if cycle := walk.run(self.problem.kernels, self.check_cancel):
            raise HasCycle.of(self.states.at(cycle))
        return walk

    def fill(self, shape: Shape) -> int:
        """Write all the values, in rows of this shape. Gives 0, or the status of a fault."""
        problem, size = self.problem, self.sorted.count
        self.watch.reserve(8 * shape.width * size)
        pages = Pages(8 * (shape.width * size + LANES), dense=True)
        self.store.take_ahead(pages, pages.size)
        rows = Words(pages.address, pages)
        chunk = Chunk(self.store, self.cancel, SMALL_CHUNK, self.store.reserve)
        chunk.exits, chunk.memo_budget = 0, self.watch.limits.max_memory * MEMORY_SHARE
        self.values = _PackedValues(rows, size, shape, problem.program.symbols)
        self.work = work = Pass(rows=rows, width=shape.width, sizes=Words.of(shape.sizes, 1))
        work.chunk, work.registry, work.sorted = chunk, self.frontier.registry, self.sorted
        work.spare = Words.of((), shape.width + 2 * LANES)
        work.function = problem.program.functions["value"]
        while not chunk.is_usable(status := problem.kernels[add_values](work)):
            pass
        return status

    def in_python(self, place: int) -> tuple[Any, Any]:
        """The state at this place of the order, and its value by Python from the others' rows."""

        def known(key: Hashable) -> Any:
            return UNKNOWN if (number := self.states.number(key)) is None else self.values[number]

        [state] = self.states.at([self.sorted.order[place]])
        return state, value_of(self.problem.rules, state, known)


class NativeEvaluation(NativeSearch[_Evaluate]):
    """An ``Evaluation``."""

    def __init__(self, sides: list[Rules], watch: Watch, threads: int) -> None:
        super().__init__(_Evaluate, sides, watch, threads)

    def run(self) -> None:
        search, reason = self._explored(), ""
        shape = search.problem.program.shapes[VALUE]
        while is_lossless(shape) and not reason:
            _, status = self._run(partial(_Evaluate.fill, shape=shape))
            if not status:
                _compare(search)
                self._outcome: Valued | Unvalued = Valued(search.states, search.values)
                return
            if status == TOO_LONG:
                shape, reason = _longer(search, shape)
            elif search.problem.can_promote(status):
                search = self._promoted(search, status)
                shape = search.problem.program.shapes[VALUE]
            else:
                reason = _settle(search, status)
        order = view(search.sorted.order, search.sorted.count)
        self._outcome = Unvalued(search.states, order, reason or _INEXACT)

    def _explored(self) -> _Evaluate:
        self.is_finding = True
        search, _ = self._run(_Evaluate.search)
        self._confirm_the_end(search)
        self.is_finding = False
        return search

    def _promoted(self, search: _Evaluate, status: int) -> _Evaluate:
        """Give the ints more room. The graph stays, if its states' rows are the same."""
        problem = search.problem
        states, keys, had_masks = problem.states, problem.keys, problem.program.has_masks
        problem.promote(status)
        if not had_masks and problem.adopt(states, keys):
            return search
        self._algorithm = None
        return self._explored()

    def outcome(self) -> Valued | Unvalued:
        return self._outcome


def _longer(search: _Evaluate, shape: Shape) -> tuple[Shape, str]:
    """The shape with room for the value that did not fit, and any reason to leave it to Python."""
    larger = grown(shape, [search.in_python(search.work.done)[1]])
    has_room = search.watch.has_room(8 * larger.width * search.sorted.count)
    return larger, "" if has_room and larger != shape and larger.width <= _WIDEST else _TOO_WIDE


def _settle(search: _Evaluate, status: int) -> str:
    """Raise the user's exception, or else say why the values are left to Python."""
    program = search.problem.program
    fault = program.fault(status)
    if program.has_effects and fault.reason.kind != RAISES:  # Python would repeat the effect.
        raise program.error(fault)
    search.in_python(search.work.done)
    return str(program.error(fault))


def _compare(search: _Evaluate) -> None:
    """Check some values against Python's, unless they may rest on the order of a set."""
    values, size = search.values, search.sorted.count
    for place in () if search.work.chunk.is_unordered else {0, size // 2, size - 1}:
        (state, value), width = search.in_python(place), values.shape.width
        try:
            row = flatten(value, values.shape, values.symbols)
        except DoesNotFit:
            row = None
        if row != (values.rows + width * search.sorted.order[place]).read(width):
            raise disagreement("the function of evaluate", state, "they give other values")
