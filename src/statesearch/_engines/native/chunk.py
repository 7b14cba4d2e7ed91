"""A *chunk*: one thread's buffers, and the kernels that fill them with packed successors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain

from statesearch._compiler import CANCELLED, OUT_OF_ARENA, Function, Halves, Memo, Words, peek
from statesearch._core import CompileError
from statesearch._engines.native.adapters import Call
from statesearch._engines.native.memos import MemoLease, empty_if_full
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import (
    KEY_TOO_WIDE,
    STATE_TOO_WIDE,
    TOO_LONG,
    Faulted,
    TooWide,
)
from statesearch._engines.native.storage import Packer, Pages, carve, pack, packer_for, unpack
from statesearch._engines.workers import Cancelled
from statesearch._state import Ranges

__unchecked__ = True

MOST_SUCCESSORS = 2**16
SMALL_CHUNK = 2**15
"""A budget for a search that may prove small. Memory beyond it takes long to get."""
_MOST_BYTES = 2**23
_MOST_ARENA = 2**28
_TILE = 192  # Rows are packed while they are still in the nearest cache.


class Chunk(Call):
    """Its owner empties it by setting ``used`` and ``status`` to 0."""

    successors: Function
    is_goal: Function
    heuristic: Function
    state_key: Function
    state_packer: Packer
    key_packer: Packer

    row: Words
    key_row: Words
    """Room for one state's row, and for one key's."""
    rows: Words
    pending: int
    """The rows of the latest successors, each followed by its tag, and their number."""
    states: Words
    keys: Words
    parents: Halves
    used: int
    capacity: int
    """The successors that were kept, packed; how many there are; and how many there may be."""

    reached: int
    last: int
    skip: int
    """The states still to expand, and how many of the first one's successors to leave out."""
    status: int
    """Why the chunk holds fewer successors than were asked for, or else 0."""
    culprit: Function
    culprit_row: Words
    """The method and the state of the earliest fault, in the order of a sequential search."""
    own_memo: Memo
    """Its ``memo``, unless it is using that of another chunk which the same thread works on."""
    needs_larger_memo: int
    """After ``OUT_OF_ARENA``, whether it was not the arena that was too small."""

    def __init__(
        self,
        problem: CompiledProblem,
        cancel: Words,
        budget: float,
        reserve: Callable[[int], None],
        side: int = 0,
    ) -> None:
        """Its buffers take up to ``budget`` bytes. ``side`` is 1 for a search backward."""
        states, keys, functions = problem.states, problem.keys, problem.program.functions
        super().__init__(
            inputs=problem.program.inputs,
            cancel=cancel,
            state_sizes=Words.of(states.shape.sizes, 1),
            state_width=states.packing.leaves,
            key_sizes=Words.of(keys.shape.sizes, 1),
            successors=functions["predecessors" if side else "successors"],
            state_packer=packer_for(states.packing),
            key_packer=packer_for(keys.packing),
            **{x: functions[x] for x in ("is_goal", "heuristic", "state_key") if x in functions},
        )
        self._problem, self._reserve, self._codecs = problem, reserve, (states, keys)
        self._lease = MemoLease(problem)
        self.resize(budget)
        self._fit_values()
        self.memo_budget = budget

    @property
    def memo_budget(self) -> float:
        """The budget by which its memo is sized, once a cached function needs one."""
        return self._memo_budget

    @memo_budget.setter
    def memo_budget(self, budget: float) -> None:
        self._memo_budget = budget
        self.memo = self.own_memo = self._lease.first(budget)

    def resize(self, budget: float) -> None:
        """Take new, empty buffers of up to this many bytes."""
        states, keys = self._codecs
        row, key_words = 8 * states.packing.leaves + 8, keys.packing.words
        each = {
            "rows": row,
            "states": 8 * states.packing.words,
            "keys": 8 * key_words,
            "parents": 4,
        }
        # A breadth-first search adds a copy of each key, its place and a flag.
        affordable = min(_MOST_BYTES, budget) // (sum(each.values()) + 8 * key_words + 5)
        self.capacity = capacity = max(min(int(affordable), MOST_SUCCESSORS), 16)
        sizes = {"row": row, "culprit_row": row, "key_row": 8 * keys.packing.leaves + 8}
        self._pages, addresses = carve(sizes | {name: capacity * each[name] for name in each})
        for name, address in addresses.items():
            setattr(self, name, self.fields[name](address))
        if not self.state_key:
            self.keys = self.states

    def fit_arena(self) -> None:
        """Take as large an arena and memo as any chunk of this problem has needed."""
        self.memo = self.own_memo = self._lease.fit(self._memo_budget)
        self._fit_values()

    def _fit_values(self) -> None:
        if self.arena_end - self.arena < (size := self._problem.arena_size):
            self._arena = Pages(size)
            self.arena, self.arena_end = self._arena.address, self._arena.address + size

    def load(self, rows: Sequence[Sequence[int]]) -> None:
        """Empty the chunk, and make these its pending rows, each with the tag 0."""
        self.rows.write(chain.from_iterable((*row, 0) for row in rows))
        self.used = self.status = 0
        self.pending = len(rows)

    def is_usable(self, status: int) -> bool:
        """Whether work that ended with this status stands. If not, it is to be done again.

        It raises for a packing that is too narrow. What came before a fault is usable.
        """
        if self.cancel[0]:
            raise Cancelled
        if status == KEY_TOO_WIDE:
            row = self.key_row.read(self.key_packer.leaves)
            raise TooWide(b"", True, Ranges.of_rows([row]))
        if status == STATE_TOO_WIDE:
            stride = self.state_width + 1
            words = self.rows.read(stride * self.pending)
            columns = [words[leaf::stride] for leaf in range(stride - 1)]
            raise TooWide(b"", False, Ranges.of_columns(columns))
        if status == OUT_OF_ARENA and self.needs_larger_memo:
            self._lease.outgrow(self._reserve)
            self.fit_arena()
        elif status == OUT_OF_ARENA:
            self._grow_arena()
        return status != OUT_OF_ARENA

    def raise_fault(self, status: int) -> None:
        """Hand the culprit to Python, if this status is a fault."""
        if status <= TOO_LONG:
            functions, culprit = self._problem.program.functions, self.culprit.address
            names = {each.address: name for name, each in functions.items()}
            method = names.get(culprit, "successors")  # That alone may have been specialized.
            row = self.culprit_row.read(self.state_width)
            # Python gives the moves from a loop over a set in another order, so it must see all.
            yielded = MOST_SUCCESSORS if self.is_unordered else self.yielded
            raise Faulted(b"", status, method, row, yielded)

    def _grow_arena(self) -> None:
        size = 2 * (self.arena_end - self.arena)
        if size > _MOST_ARENA:
            raise CompileError(
                f"One call of a compiled method builds over {_MOST_ARENA >> 20} MiB of values, "
                "which are freed only when it returns.\nBuild fewer lists and tuples in its loops, "
                'or use engine="python".'
            )
        self._reserve(size)
        self._problem.arena_size = max(self._problem.arena_size, size)
        self.fit_arena()


def blame(chunk: Chunk, status: int, method: Function, row: Words) -> None:
    """Note what Python needs to know of a call that ended with this status."""
    if status == OUT_OF_ARENA:
        chunk.needs_larger_memo = chunk.memo.is_full
    elif status <= TOO_LONG:
        chunk.culprit = method
        leaf = chunk.state_width
        while leaf:
            leaf -= 1
            chunk.culprit_row[leaf] = row[leaf]


def has_made_room(chunk: Chunk, status: int) -> bool:
    """Whether a call ended for a full memo, and is to be made once more with an empty one."""
    return status == OUT_OF_ARENA and empty_if_full(chunk.memo)


def ask(chunk: Chunk, method: Function, row: Words) -> int:
    """What ``is_goal`` or ``heuristic`` gives for a row, or a status below 0."""
    answer = method(chunk, row)
    if has_made_room(chunk, answer):
        answer = method(chunk, row)
    blame(chunk, answer, method, row)
    return answer


def ask_is_goal(chunk: Chunk, packed: Words) -> int:
    """1 if a packed state is a goal, 0 if not, or a status below 0."""
    if peek(chunk.cancel):
        return CANCELLED
    unpack(chunk.state_packer, packed, chunk.row)
    return ask(chunk, chunk.is_goal, chunk.row)


def generate(chunk: Chunk, packed: Words, tag: int) -> None:
    """Add the rows of a packed state's successors to those pending."""
    row, pending, skip = chunk.row, chunk.pending, chunk.skip
    unpack(chunk.state_packer, packed, row)
    rows, room = chunk.rows + (chunk.state_width + 1) * pending, chunk.capacity - chunk.used
    count = chunk.successors(chunk, row, rows, room - pending, skip, tag)
    if has_made_room(chunk, count):
        count = chunk.successors(chunk, row, rows, room - pending, skip, tag)
    if count < 0:
        blame(chunk, count, chunk.successors, row)
        chunk.status = count
        count = max(chunk.yielded - skip, 0)
    chunk.pending = pending + count


def pack_pending(chunk: Chunk) -> int:
    """Pack the pending rows and their keys, after those that were kept. Gives how many it did."""
    count, packer = chunk.pending, chunk.state_packer
    if not pack(packer, chunk.rows, count, chunk.states + packer.words * chunk.used):
        chunk.status = STATE_TOO_WIDE
        return 0
    for index in range(count if chunk.state_key else 0):
        row = chunk.rows + (packer.leaves + 1) * index
        status = chunk.state_key(chunk, row, chunk.key_row)
        if has_made_room(chunk, status):
            status = chunk.state_key(chunk, row, chunk.key_row)
        if status < 0:
            blame(chunk, status, chunk.state_key, row)
            chunk.status = status
            return index
        key = chunk.keys + chunk.key_packer.words * (chunk.used + index)
        if not pack(chunk.key_packer, chunk.key_row, 1, key):
            chunk.status = KEY_TOO_WIDE
            return 0
    return count


def generate_tile(chunk: Chunk, states: Words) -> None:
    """Expand some of the chunk's range of these states. A row's tag is its parent's place."""
    chunk.pending = 0
    words, parent, last = chunk.state_packer.words, chunk.reached, chunk.last
    while parent < last and chunk.pending < _TILE:
        generate(chunk, states + words * parent, parent)
        if peek(chunk.cancel):
            chunk.status = CANCELLED
        if chunk.status:
            break
        parent += 1
        chunk.skip = 0
    chunk.reached = parent


def keep_pending(chunk: Chunk) -> int:
    """Pack and keep all the pending rows, with their tags as their parents."""
    count, stride = pack_pending(chunk), chunk.state_width + 1
    parents, tags = chunk.parents + chunk.used, chunk.rows + chunk.state_width
    for index in range(count):
        parents[index] = tags[stride * index]
    chunk.used += count
    return count
