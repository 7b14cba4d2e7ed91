"""Feature space search of a guide, in the same order as Python's.

A *move* is its whole weight, the numbers of its first child and its next sibling in its
cell's pairing heap, the node that it leaves, and the code of the state that it leads to.
Move 0 is none. A *cell* is its turns so far, the same two links in its way's heap of cells, and
its first move. The odd cells go forward.
"""

from __future__ import annotations

from statesearch._compiler import CANCELLED, Struct, Words, peek, prefetch
from statesearch._core import CELLS, NO_WEIGHT, Guide, Watch
from statesearch._engines.anytime import Improvement, unfolded
from statesearch._engines.native.chunk import (
    ask,
    encode_pending,
    encode_states,
    read_state,
)
from statesearch._engines.native.frontier import Frontier, expand_current, generate_rows
from statesearch._engines.native.problem import CompiledProblem, Kernels
from statesearch._engines.native.status import (
    GOAL,
    NO_ROOM,
    PAUSED,
    TOO_MANY_STATES,
    GuardFailure,
)
from statesearch._engines.native.storage import (
    COST,
    STORE_KERNELS,
    Column,
    Encoder,
    Pages,
    add_node,
    find_slot,
    may_be_huge,
    node_at,
)
from statesearch._engines.native.store import StateStore
from statesearch._engines.workers import Cancelled
from statesearch._state import HIGHEST

__unchecked__ = True

_WEIGHT, _CHILD, _SIBLING, _SOURCE, _TARGET, _MOVE = range(6)
_TURNS, _MOVES, _CELL = 0, 3, 4
_MOST_MOVES_AT_ONCE = 2**15


class Cells(Struct):
    """One search. The frontier has the nodes, whose cost is 1 if they go backward."""

    frontier: Frontier
    met: int
    """The node of the other direction with the key of the one found, if that is not a goal."""
    moves: Words
    count: int
    room: int
    table: Words
    firsts: Words
    """The cells, and for each way the first in the heap of those that have moves."""
    lead: int
    """How much more work has gone forward than backward."""
    cell: int
    weight: int
    """Those of the current node."""

    def __init__(self, frontier: Frontier) -> None:
        table = Pages(8 * _CELL * (2 * CELLS + 1))
        super().__init__(
            frontier=frontier,
            table=Words(table.address, table),
            firsts=Words.of([0, 0]),
        )
        self._pages = Pages(0)
        frontier.store.add_holder(self)

    def lend(self, encoder: Encoder) -> list[Column]:
        is_ours = encoder is self.frontier.store.states
        return [Column(self.moves + (_MOVE + _TARGET), self.count * is_ours, _MOVE)]

    def take_back(self, encoder: Encoder) -> None:
        pass

    def make_room(self, more: int, watch: Watch) -> None:
        """Make room for this many more moves."""
        if self.count + more >= self.room:
            room = self.count + more + 1 + min(self.count + 256, _MOST_MOVES_AT_ONCE)
            watch.reserve(8 * _MOVE * (room - self.room))
            is_huge = may_be_huge(watch.limits.max_memory)
            self._pages.hold(8 * _MOVE * room, may_be_huge=is_huge)
            self.moves, self.room = Words(self._pages.address), room


class NativeFeatureSearch:
    """A ``PrimalSearch``. It has a problem and a store of its own."""

    def __init__(self, guide: Guide, problem: CompiledProblem, watch: Watch, cancel: Words) -> None:
        self.improvements: list[Improvement] = []
        self.is_over = False
        self.most_states = HIGHEST
        self.work = self._states = 0
        self._guide, self._problem, self._watch, self._cancel = guide, problem, watch, cancel
        self._cells: Cells | None = None

    @property
    def states(self) -> int:
        cells = self._cells
        return self._states if cells is None else cells.frontier.registry.states

    @property
    def expanded(self) -> int:
        return self.states

    def advance(self, pause: int) -> None:
        """Go on until the work reaches ``pause``. What this raises comes again at that work."""
        while not self.is_over and (self._cells is None or self.work < pause):
            try:
                return self._visit(self._cells or self._seeded(), pause)
            except GuardFailure as error:
                failure = error.with_traceback(None)
            self._problem.widen(failure, 0)
            self._cells, pause = None, max(pause, self.work)

    def _seeded(self) -> Cells:
        problem = self._problem
        cells = Cells(frontier := Frontier(StateStore(problem, self._watch, self._cancel)))
        for way, starts in enumerate(self._guide.ways):
            for start in starts:
                cells.make_room(1, self._watch)
                cells.cell, count = way + 1, cells.count
                while cells.count == count:
                    frontier.chunk.load([problem.states.flatten(start)])
                    frontier.resume(problem.kernels[queue_pending](cells))
        self._cells = cells
        return cells

    def _visit(self, cells: Cells, pause: int) -> None:
        problem, frontier = self._problem, cells.frontier
        frontier.pause, frontier.most_states = pause, self.most_states
        try:
            while (status := problem.kernels[visit_cells](cells)) < 0:
                frontier.resume(status)
                cells.make_room(frontier.chunk.pending, self._watch)
        finally:  # An exception is for the turn that gets this far.
            self.work = frontier.work
        if status == GOAL:
            registry, ends = frontier.registry, (frontier.found, cells.met)
            there, back = (
                list(registry.path(end)) if end else []
                for end in (ends[::-1] if registry.cost(frontier.found) else ends)
            )
            path = there + back[::-1]
            self.improvements = unfolded(self._guide, path, self.work, self._watch, self._check)
        self.is_over = status != PAUSED

    def _check(self) -> None:
        """The caller's thread keeps the limits, and calls the work off."""
        if self._cancel[0]:
            raise Cancelled

    def close(self) -> None:
        self._states, self._cells = self.states, None


def _meld(items: Words, stride: int, one: int, other: int) -> int:
    """Make one heap of two, of moves or of cells."""
    if one == 0 or other == 0:
        return one + other
    top, below = items + stride * one, items + stride * other
    if below[_WEIGHT] < top[_WEIGHT] or (below[_WEIGHT] == top[_WEIGHT] and other < one):
        one, other, top, below = other, one, below, top
    below[_SIBLING], top[_CHILD] = top[_CHILD], other
    return one


def _without_first(items: Words, stride: int, heap: int) -> int:
    one, pairs, rest = items[stride * heap + _CHILD], 0, 0
    while one:
        other = items[stride * one + _SIBLING]
        following = items[stride * other + _SIBLING]
        pair = _meld(items, stride, one, other)
        items[stride * pair + _SIBLING] = pairs
        one, pairs = following, pair
    while pairs:
        following = items[stride * pairs + _SIBLING]
        rest, pairs = _meld(items, stride, rest, pairs), following
    return rest


def queue_pending(cells: Cells) -> int:
    """Put the moves whose rows are pending in the current cell."""
    chunk, source = cells.frontier.chunk, cells.frontier.current
    count, width, heap = chunk.pending, chunk.state_width, 0
    if cells.count + count >= cells.room:
        return NO_ROOM
    if status := encode_states(chunk, chunk.rows, count, chunk.states):
        return status
    for index in range(count):
        row, number = chunk.rows + (width + 1) * index, cells.count + 1 + index
        move = cells.moves + _MOVE * number
        move[_WEIGHT] = cells.weight + row[width] - NO_WEIGHT if source else 0
        move[_CHILD], move[_SOURCE], move[_TARGET] = 0, source, chunk.states[index]
        heap = _meld(cells.moves, _MOVE, heap, number)
    cells.count += count
    cell, way = cells.table + _CELL * cells.cell, cells.cell - 1 & 1
    if count and cell[_MOVES] == 0:
        cells.firsts[way] = _meld(cells.table, _CELL, cells.firsts[way], cells.cell)
    cell[_MOVES] = _meld(cells.moves, _MOVE, cell[_MOVES], heap)
    return 0


def _queue_moves(frontier: Frontier, cells: Cells) -> int:
    status = generate_rows(frontier) or queue_pending(cells)
    frontier.chunk.used = frontier.chunk.pending
    return status


def _expand(cells: Cells) -> int:
    before = cells.frontier.work
    status = expand_current(cells.frontier, _queue_moves, cells)
    cells.lead += (cells.frontier.work - before) * (-1 if cells.cell - 1 & 1 else 1)
    return status


def _try_next(cells: Cells) -> int:
    """Take the first move of the cell whose turn it is. If its state is new, that is current."""
    frontier, chunk, registry = cells.frontier, cells.frontier.chunk, cells.frontier.registry
    firsts = cells.firsts
    way = int(firsts[0] == 0 or (firsts[1] > 0 and cells.lead > 0))
    first = firsts[way]
    cell = cells.table + _CELL * first
    move = cells.moves + _MOVE * cell[_MOVES]
    child = cells.moves + _MOVE * move[_CHILD]
    prefetch(child)  # Taking the move out of its heap starts there.
    read_state(chunk, move + _TARGET, chunk.rows)
    chunk.used, chunk.pending, chunk.status = 0, 1, 0
    chunk.used = encode_pending(chunk, chunk.states, chunk.keys)
    if chunk.status:
        return chunk.status
    if registry.count + 1 >= registry.room:
        return NO_ROOM
    prefetch(cells.moves + _MOVE * child[_SIBLING])
    found, source = find_slot(registry.index, chunk.keys[0]), move[_SOURCE]
    known = found[1]
    if known and node_at(registry, known)[COST] == way:
        frontier.work += 1
        cells.lead += -1 if way else 1
    elif known:
        cells.met = known
        frontier.found = add_node(registry, found, source, way, move[_TARGET], chunk.keys[0])
        return GOAL
    else:
        if registry.states >= frontier.most_states:
            return TOO_MANY_STATES
        is_goal = 0 if way else ask(chunk, chunk.is_goal, chunk.rows)
        answer = is_goal or ask(chunk, chunk.heuristic, chunk.rows)
        if answer < 0:
            return answer
        number = add_node(registry, found, source, way, move[_TARGET], chunk.keys[0])
        if is_goal:
            frontier.found = number
            return GOAL
        frontier.current, cells.cell = number, 2 * answer + way + 1
        cells.weight = move[_WEIGHT] if cells.cell == first else 0
    cell[_MOVES] = _without_first(cells.moves, _MOVE, cell[_MOVES])
    if frontier.current or cell[_MOVES] == 0:
        firsts[way] = _without_first(cells.table, _CELL, first)
        cell[_TURNS], cell[_CHILD] = cell[_TURNS] + 1, 0
        if cell[_MOVES]:
            firsts[way] = _meld(cells.table, _CELL, firsts[way], first)
    return 0


def visit_cells(cells: Cells) -> int:
    """Go on up to a pause or a goal. Gives 0 once no cell has a move."""
    frontier = cells.frontier
    status = GOAL if frontier.found else 0
    while status == 0 and (frontier.current or cells.firsts[0] or cells.firsts[1]):
        if peek(frontier.chunk.cancel):
            status = CANCELLED
        elif frontier.current:
            status = _expand(cells)
        else:
            status = _try_next(cells) if frontier.work < frontier.pause else PAUSED
    return status


FEATURE_KERNELS: Kernels = *STORE_KERNELS, queue_pending, visit_cells
