"""A *chunk*: one thread's buffers, and the kernels that fill them with encoded successors."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from types import MappingProxyType
from typing import TypeVar, TypeVarTuple

from statesearch._compiler import (
    CANCELLED,
    OUT_OF_ARENA,
    Address,
    Context,
    Fixed,
    Function,
    Halves,
    Words,
    peek,
)
from statesearch._core import CompileError
from statesearch._engines.native.adapters import Call
from statesearch._engines.native.exits import TAKE_EXIT
from statesearch._engines.native.memos import MemoLease, empty
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import (
    KEY_TOO_WIDE,
    STATE_TOO_WIDE,
    TOO_LONG,
    TREE_IS_FULL,
    Faulted,
    TooWide,
)
from statesearch._engines.native.storage import (
    FITS,
    NO_NUMBER,
    Encoder,
    Pages,
    carve,
    decode,
    encode,
)
from statesearch._engines.native.store import StateStore
from statesearch._engines.workers import Cancelled
from statesearch._state import Ranges

__unchecked__ = True

C = TypeVar("C", bound="Chunk")
Ts = TypeVarTuple("Ts")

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
    heuristic: Fixed[Function]
    state_key: Fixed[Function]
    search_dominance: Function
    is_same_group: Function
    take_exit: Function
    exits: int
    """The ``id`` of its ``SideExits``, if it has any."""
    state_encoder: Fixed[Encoder]
    key_encoder: Fixed[Encoder]
    scratch: Words
    key_scratch: Words
    defers_states: int
    """Whether its owner encodes just the states that prove new, if they have keys."""

    row: Words
    key_row: Words
    key_count: int
    """Room for one state's row, the rows of a block of keys, and their number."""
    rows: Words
    pending: int
    """The rows of the latest successors, each followed by its tag, and their number."""
    states: Words
    keys: Words
    parents: Halves
    used: int
    capacity: int
    """The successors that were kept, as codes; how many there are; and how many there may be."""

    first: int
    reached: int
    last: int
    skip: int
    """Its states, the first still to expand, and how many of that one's successors to leave out."""
    tile: int
    ends: Words
    """The first state whose successors are pending, and where those of each end."""
    status: int
    """Why the chunk holds fewer successors than were asked for, or else 0."""
    culprit: Function
    culprit_row: Words
    """The method and the state of the earliest fault, in the order of a sequential search."""
    own: Context
    """Its own arena and memo. It may be using those of another chunk of the same thread's."""
    needs_larger_memo: int
    """After ``OUT_OF_ARENA``, whether it was not the arena that was too small."""
    columns = MappingProxyType({"parents": 4})
    """Its buffers besides the rows and their codes, and their bytes for each successor."""

    def __init__(
        self,
        source: StateStore | CompiledProblem,
        cancel: Words,
        budget: float,
        reserve: Callable[[int], None],
        side: int = 0,
    ) -> None:
        """Its buffers take up to ``budget`` bytes. ``side`` is 1 for a search backward.

        Given only a problem, it makes codes that need no store.
        """
        if isinstance(source, StateStore):
            problem, states, keys = source.problem, source.states, source.keys
        else:
            problem = source
            states = keys = Encoder(source.states, source.kernels, compresses=False)
            if source.is_keyed:
                keys = Encoder(source.keys, source.kernels, compresses=False)
        super().__init__(inputs=problem.program.inputs, cancel=cancel, is_mixed=problem.is_mixed)
        self.is_signed = problem.rules.is_maximizing
        if problem.rules.labels:
            self.labels = problem.label_table
        self.state_encoder, self.key_encoder, self.own = states, keys, Context()
        if isinstance(source, StateStore) and problem.program.only_computes:
            self.take_exit, self.exits = TAKE_EXIT, id(source.exits)
        self._problem, self._reserve = problem, reserve
        self._mover = "predecessors" if side else "successors"
        self._methods: Mapping[str, Function] = {}
        self._lease = MemoLease(problem.program)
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
        self.memo = self.own.memo = self._lease.first(budget)

    def use(self, methods: Mapping[str, Function]) -> None:
        """Call this machine code for each method that it has a field for."""
        if methods is not self._methods:
            self._methods = methods
            for name in methods.keys() & self.fields.keys():
                setattr(self, name, methods[name])
            self.successors = methods[self._mover]

    def resize(self, budget: float) -> None:
        """Take new, empty buffers of up to this many bytes, for the encoders as they are now."""
        self.use(self._problem.program.functions)
        states, keys, self.budget = self.state_encoder, self.key_encoder, budget
        self.state_sizes, self.key_sizes = (
            Words.of(x.codec.shape.sizes, 1) for x in (states, keys)
        )
        self.state_width, row = states.leaves, 8 * states.leaves + 8
        each = {"rows": row, "states": 8 * states.width, "keys": 8 * keys.width, **self.columns}
        # A breadth-first search sorts a copy of each key, with its place and a flag.
        affordable = min(_MOST_BYTES, budget) // (sum(each.values()) + 13)
        self.capacity = capacity = max(min(int(affordable), MOST_SUCCESSORS), 16)
        sizes = dict.fromkeys(("row", "culprit_row", "other_row"), row)
        sizes |= {"key_row": 8 * (keys.leaves + 1) * keys.block, "scratch": 8 * states.scratch_size}
        sizes |= {"key_scratch": 8 * keys.scratch_size, "ends": 8 * _TILE}
        self._pages, addresses = carve(sizes | {name: capacity * each[name] for name in each})
        for name, address in addresses.items():
            setattr(self, name, self.fields[name](address))
        if not self.state_key:
            self.keys = self.states

    def fit_arena(self) -> None:
        """Take as large an arena and memo as any chunk of this problem has needed."""
        self.memo = self.own.memo = self._lease.fit(self._memo_budget)
        self._fit_values()

    def _fit_values(self) -> None:
        if self.own.arena_end - self.own.arena < (size := self._problem.arena_size):
            self._arena = Pages(size)
            self.own.arena, self.own.arena_end = self._arena.address, self._arena.address + size
        self.arena, self.arena_end = self.own.arena, self.own.arena_end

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
            raise TooWide(True, _ranges(self.key_row, self.key_count, self.key_encoder))
        if status == STATE_TOO_WIDE:
            raise TooWide(False, _ranges(self.rows, self.pending, self.state_encoder))
        if status == TREE_IS_FULL:
            for tree in filter(None, (self.state_encoder.tree, self.key_encoder.tree)):
                tree.grow_if_full(self._reserve)
        elif status == OUT_OF_ARENA and self.needs_larger_memo:
            self._lease.outgrow(self._reserve)
            self.fit_arena()
        elif status == OUT_OF_ARENA:
            self._grow_arena()
        return status not in (OUT_OF_ARENA, TREE_IS_FULL)

    def raise_fault(self, status: int) -> None:
        """Raise ``Faulted`` for the failing method, if this status is a fault."""
        if status <= TOO_LONG:
            known = chain(self._methods.items(), self._problem.program.functions.items())
            method = next(name for name, each in known if each.address == self.culprit.address)
            row = self.culprit_row.read(self.state_width)
            # Python gives the moves from a loop over a set in another order, so it must see all.
            yielded = MOST_SUCCESSORS if self.is_unordered else self.yielded
            raise Faulted(status, method, row, yielded)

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


def _ranges(rows: Words, count: int, encoder: Encoder) -> Ranges:
    words = rows.read((stride := encoder.leaves + 1) * count)
    return Ranges.of_columns([words[leaf::stride] for leaf in range(encoder.leaves)])


def borrow(chunk: Chunk, lender: Context) -> None:
    """Use another's arena and memo, so that a thread touches only one of each."""
    chunk.arena, chunk.arena_end, chunk.memo = lender.arena, lender.arena_end, lender.memo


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
    if is_full := status == OUT_OF_ARENA and chunk.memo.is_full != 0:
        empty(chunk.memo)
    return is_full


def ask(chunk: Chunk, method: Function, row: Words, *rest: int | Address) -> int:
    """What a method gives for a row, or a status below 0."""
    answer = method(chunk, row, *rest)
    if answer < 0:
        if has_made_room(chunk, answer):
            answer = method(chunk, row, *rest)
        if answer < TOO_LONG and chunk.exits:
            more = (*rest, 0, 0, 0, 0)[:4]
            answer = chunk.take_exit(chunk.exits, chunk, answer, method, row, *more)
        blame(chunk, answer, method, row)
    return answer


def read_state(chunk: Chunk, code: Words, row: Words) -> None:
    """Write the row of the state with this code."""
    decode(chunk.state_encoder, code, row, chunk.scratch)


def ask_is_goal(chunk: Chunk, code: Words) -> int:
    """1 if a state is a goal, 0 if not, or a status below 0."""
    if peek(chunk.cancel):
        return CANCELLED
    read_state(chunk, code, chunk.row)
    return ask(chunk, chunk.is_goal, chunk.row)


def generate(chunk: Chunk, code: Words, tag: int) -> None:
    """Add the rows of a state's successors to those pending."""
    row, pending, skip = chunk.row, chunk.pending, chunk.skip
    read_state(chunk, code, row)
    rows, room = chunk.rows + (chunk.state_width + 1) * pending, chunk.capacity - chunk.used
    if (count := ask(chunk, chunk.successors, row, rows, room - pending, skip, tag)) < 0:
        chunk.status = count
        count = max(chunk.yielded - skip, 0)
    chunk.pending = pending + count


def encode_states(chunk: Chunk, rows: Words, count: int, codes: Words) -> int:
    """Write the codes of some of the pending rows. Gives 0, or a status."""
    outcome = encode(chunk.state_encoder, rows, count, codes, chunk.scratch)
    return 0 if outcome == FITS else TREE_IS_FULL if outcome == NO_NUMBER else STATE_TOO_WIDE


def encode_pending(chunk: Chunk, states: Words, keys: Words) -> int:
    """Write the codes of the pending rows, and of any keys. Gives how many it did."""
    count = chunk.pending
    if not chunk.defers_states and (status := encode_states(chunk, chunk.rows, count, states)):
        chunk.status = status
        return 0
    return _encode_keys(chunk, count, keys) if chunk.state_key else count


def _encode_keys(chunk: Chunk, count: int, codes: Words) -> int:
    keys, done = chunk.key_encoder, 0
    while done < count:
        size, end = 0, min(count - done, keys.block)
        while size < end:
            row = chunk.rows + (chunk.state_width + 1) * (done + size)
            key_row = chunk.key_row + (keys.leaves + 1) * size
            if (status := ask(chunk, chunk.state_key, row, key_row)) < 0:
                chunk.status, count = status, done + size
                break
            size += 1
        chunk.key_count = size
        if (outcome := encode(keys, chunk.key_row, size, codes, chunk.key_scratch)) != FITS:
            chunk.status = TREE_IS_FULL if outcome == NO_NUMBER else KEY_TOO_WIDE
            return 0
        done, codes = done + size, codes + keys.width * size
    return count


def _generate_tile(chunk: Chunk, states: Words) -> None:
    chunk.pending, chunk.tile, parent = 0, chunk.reached, chunk.reached
    words, last, ends = chunk.state_encoder.width, min(chunk.last, parent + _TILE), chunk.ends
    while parent < last and chunk.pending < _TILE:
        generate(chunk, states + words * parent, parent)
        if peek(chunk.cancel):
            chunk.status = CANCELLED
        if chunk.status:
            break
        ends[0], ends, parent, chunk.skip = chunk.pending, ends + 1, parent + 1, 0
    chunk.reached = parent


def fill_chunk(chunk: C, states: Words, keep: Callable[[C, *Ts], object], *rest: *Ts) -> None:
    """Expand the chunk's range of these states, and have ``keep`` deal with each *tile* of rows.

    A row's tag is its parent's place. With no states, it takes the rows that Python has loaded.
    """
    chunk.reached, chunk.used, chunk.status = chunk.first, 0, 0
    while True:
        if chunk.first < chunk.last:
            _generate_tile(chunk, states)
        keep(chunk, *rest)
        if chunk.status or chunk.reached == chunk.last:
            return


def keep_pending(chunk: Chunk) -> int:
    """Encode and keep all the pending rows, with their tags as their parents."""
    states = chunk.states + chunk.state_encoder.width * chunk.used
    count = encode_pending(chunk, states, chunk.keys + chunk.key_encoder.width * chunk.used)
    stride = chunk.state_width + 1
    parents, tags = chunk.parents + chunk.used, chunk.rows + chunk.state_width
    for index in range(count):
        parents[index] = tags[stride * index]
    chunk.used += count
    return count
