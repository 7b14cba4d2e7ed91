"""One thread's depth-first search under a bound, in the same order as Python's.

Its stack holds a root, then the starts, and then the children of each node on the path.

Threads share a round by each walking the whole *top* of the tree, which is all above the depth
``split``. They number the subtrees below it alike, and draw tickets for which to enter. So in the
top a walker may not pass over what its own table calls a repeat. It walks it, but enters none of
its subtrees.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence

from statesearch._compiler import (
    CACHE_LINE,
    CANCELLED,
    LANES,
    Fixed,
    Function,
    Halves,
    Words,
    add_lanes,
    fetch_add,
    load_vector,
    peek,
    shift_right,
)
from statesearch._core import LimitReached, Watch
from statesearch._engines.native.algorithms.idastar.children import (
    HEADER_BYTES,
    IN_HEURISTIC,
    IN_IS_GOAL,
    IN_STATE_KEY,
    IN_SUCCESSORS,
    ExpansionContext,
    Node,
    appraise_mixed,
    is_same_key,
    key_of,
    row_of,
)
from statesearch._engines.native.algorithms.idastar.transpositions import (
    NEW,
    REPEAT,
    Subtrees,
    Transpositions,
    note_subtree,
    prefetch_subtree,
    visit,
    was_searched,
)
from statesearch._engines.native.chunk import Chunk, ask, blame, has_made_room
from statesearch._engines.native.costs import cost_overflow, rank_of
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import (
    COST_OVERFLOW,
    DEAD_END,
    FULL,
    GOAL,
    NO_ROOM,
    NOT_WHOLE,
    OVERTAKEN,
    PAUSED,
    TABLE_IS_FULL,
    TOO_MANY_STATES,
    NotWhole,
)
from statesearch._engines.native.storage import MEMORY_SHARE, Pages
from statesearch._engines.search import REMEMBERED, REMEMBERED_A_MOVE
from statesearch._state import HIGHEST

__unchecked__ = True

TICKET, LAST_PLACE = 0, CACHE_LINE
"""The words that walkers share."""

_FEWEST_MOVES, _MOST_MOVES = 64, 2**16
_FEWEST_BUCKETS = 2**12
_GOLDEN = 0x9E3779B97F4A7C15
_POSITION = "current", "depth", "bound", "next_bound", "next_rank"


class Walker(Chunk):
    """A stack, and where the search stands in it."""

    add_children: Function
    context: Fixed[ExpansionContext]
    weights: Fixed[Words]
    """A key's hash is the sum of its leaves, each times its weight."""
    stack: int
    stack_bytes: int
    needed_bytes: int
    buckets: Halves
    shift: int
    """For the high bits of a hash, the last node on the path that has them, as a word's place."""
    table: Fixed[Transpositions]
    searched: Subtrees

    current: int
    depth: int
    """The last node on the path, and the number of nodes on it."""
    latest: int
    """The node that was last expanded."""
    bound: int
    next_bound: int
    next_rank: int
    """The least f above the bound, or ``DEAD_END``, and its rank. ``bound`` is a rank."""

    found: int
    most_found: int
    expanded: int
    pause: int

    split: int
    shared: Words
    ticket: int
    place: int
    """How far it has got: odd in the subtree with that ticket, and even between subtrees."""
    repeat: int
    """The depth of the first repeat on the path, if there is one."""

    def __init__(self, problem: CompiledProblem, watch: Watch) -> None:
        super().__init__(problem, Words.of([0], spare=2 * CACHE_LINE), 0, watch.reserve)
        self.memo_budget = watch.limits.max_memory * MEMORY_SHARE
        self.most_found = int(min(watch.limits.max_states, HIGHEST))
        leaves = problem.keys.packing.leaves
        state_words, key_words = _whole_vectors(self.state_width), _whole_vectors(leaves)
        key_offset = HEADER_BYTES + 8 * state_words * problem.is_keyed
        self.context = ExpansionContext(
            node_bytes=key_offset + 8 * key_words,
            key_offset=key_offset,
            last_group=key_words - LANES,
            mask=Words.of(-(place < leaves) for place in range(key_words - LANES, key_words)),
        )
        self.weights = Words.of((pow(_GOLDEN, n + 1, 2**64) for n in range(leaves)), LANES)
        self.table = Transpositions(key_words, watch.reserve, is_mixed=problem.is_mixed)
        self.searched = Subtrees()
        self._stack = Pages(0)

    def load_starts(self, rows: Sequence[Sequence[int]]) -> None:
        """Put these after the root."""
        size = self.context.node_bytes
        self._starts_end = size * (len(rows) + 1)
        self._grow_stack(self._starts_end + 2 * _FEWEST_MOVES * size)
        for number, row in enumerate(rows, 1):
            Words(self.stack + size * number + HEADER_BYTES).write(row)
            Words(self.stack + size * (number - 1))[Node.offset("sibling")] = size * number

    def begin_round(self, bound: int) -> None:
        """Go back to the first start, alone, under the bound with this word."""
        root = Node.at(self.stack)
        root.next, root.end, root.skip = self.context.node_bytes, self._starts_end, -1
        self.bound = rank_of(bound) if self.is_mixed else bound
        self.next_bound = self.next_rank = DEAD_END
        self.context.bound = bound
        self.table.round += 1
        self.split, self.repeat = 0, HIGHEST

    def follow(self, leader: Walker) -> None:
        """Stand where the leader does, but with the table as it is."""
        if self.stack_bytes != leader.stack_bytes:
            self._take_stack(leader.stack_bytes)
        ctypes.memmove(self.stack, leader.stack, Node.at(leader.stack + leader.current).end)
        ctypes.memmove(self.buckets.address, leader.buckets.address, leader._buckets.size)
        for name in _POSITION:
            setattr(self, name, getattr(leader, name))
        self.context.bound = leader.context.bound

    def share(self, split: int, shared: Words) -> None:
        """From here on, enter only subtrees for which it draws the ticket."""
        self.split, self.shared, self.repeat = split, shared, HIGHEST
        self.ticket = self.place = 1

    def note_subtrees(self, budget: float) -> None:
        """From now on, keep this many bytes of the subtrees that it has searched."""
        if budget and not self.searched.room:
            self._reserve(int(budget))
            self.searched.take(int(budget), self.table.stride)

    def resume(self, status: int) -> None:
        """Give the kernel what it stopped for, or raise."""
        self.is_usable(status)
        self.raise_fault(status)
        if status == NOT_WHOLE:
            raise NotWhole()
        if status == COST_OVERFLOW:
            raise cost_overflow(is_mixed=bool(self.is_mixed))
        if status == NO_ROOM:
            self._grow_stack(2 * self.needed_bytes)
        elif status == TABLE_IS_FULL:
            self.table.grow(self._problem.kernels)
        elif status == TOO_MANY_STATES:
            raise LimitReached("max_states")

    def _grow_stack(self, size: int) -> None:
        old = self._stack
        self._take_stack(size)
        ctypes.memmove(self.stack, old.address, old.size)
        self._problem.kernels[fill_buckets](self)

    def _take_stack(self, size: int) -> None:
        if size >= 2**35:
            raise LimitReached("max_memory")
        bits = (max(2 * size // self.context.node_bytes, _FEWEST_BUCKETS) - 1).bit_length()
        self._reserve(size + (4 << bits))
        self._stack, self._buckets = Pages(size), Pages(4 << bits)
        self.stack = self.context.stack = self._stack.address
        self.stack_bytes = size
        self.buckets, self.shift = Halves(self._buckets.address), 64 - bits

    def row_at(self, offset: int) -> list[int]:
        """The row of a node's state."""
        return Words(self.stack + offset + HEADER_BYTES).read(self.state_width)

    def path(self) -> list[list[int]]:
        """The rows from a start to the current node."""
        rows, offset, width = [], self.current, self.state_width
        parent, row = Node.offset("parent"), HEADER_BYTES // 8
        words = (ctypes.c_int64 * (self.stack_bytes // 8)).from_address(self.stack)
        while node := offset // 8:
            rows.append(words[node + row : node + row + width])
            offset = words[node + parent]
        return rows[::-1]


def _whole_vectors(words: int) -> int:
    return max(-(-words // LANES), 1) * LANES


def _node(walker: Walker, offset: int) -> Node:
    return Node.at(walker.stack + offset)


def _hash(walker: Walker, key: Words) -> int:
    place = walker.context.last_group
    terms = load_vector(key + place) * load_vector(walker.weights + place)
    while place:
        place -= LANES
        terms = terms + load_vector(key + place) * load_vector(walker.weights + place)
    return add_lanes(terms)


def _is_on_path(walker: Walker, key: Words, hashed: int) -> bool:
    offset = 8 * walker.buckets[shift_right(hashed, walker.shift)]
    while offset:
        node = _node(walker, offset)
        if node.hash == hashed and is_same_key(walker.context, key_of(walker.context, node), key):
            return True
        offset = node.collision
    return False


def fill_buckets(walker: Walker) -> int:
    """Enter the path in empty buckets."""
    offset = walker.current
    while offset:
        node = _node(walker, offset)
        bucket = shift_right(node.hash, walker.shift)
        node.collision = 0
        if last := 8 * walker.buckets[bucket]:
            while _node(walker, last).collision:
                last = _node(walker, last).collision
            _node(walker, last).collision = offset
        else:
            walker.buckets[bucket] = offset >> 3
        offset = node.parent
    return 0


def _push(walker: Walker, offset: int, end: int, hashed: int) -> None:
    node, bucket = _node(walker, offset), shift_right(hashed, walker.shift)
    node.parent, node.next, node.end, node.skip = walker.current, 0, end, 0
    node.hash, node.collision = hashed, 8 * walker.buckets[bucket]
    walker.buckets[bucket] = offset >> 3
    node.number, walker.current = walker.expanded, offset
    walker.depth += 1
    walker.expanded += 1


def _pop(walker: Walker) -> None:
    node = _node(walker, walker.current)
    walker.buckets[shift_right(node.hash, walker.shift)] = node.collision >> 3
    if walker.depth <= walker.split:
        walker.place += walker.place & 1
        if walker.depth == walker.repeat:
            walker.repeat = HIGHEST
    walker.current = node.parent
    walker.depth -= 1


def leave_subtree(walker: Walker) -> int:
    """Go back to the top of the tree."""
    while walker.depth >= walker.split:
        _pop(walker)
    return 0


def _may_remember(walker: Walker) -> bool:
    return walker.table.count < max(REMEMBERED, REMEMBERED_A_MOVE * (walker.depth + 1))


def _expand(walker: Walker, node: Node) -> int:
    """Give the current node its next children. A fault waits until those before it are done."""
    context, skip, first = walker.context, node.skip, _node(walker, node.parent).end
    most = min(max(skip, _FEWEST_MOVES), _MOST_MOVES)
    walker.needed_bytes = first + (most + 1) * context.node_bytes
    if walker.needed_bytes > walker.stack_bytes:
        return NO_ROOM
    # Where it matters just which states are counted or remembered, all are looked at in turn.
    keeps_all = walker.most_found != HIGHEST or _may_remember(walker)
    context.cutoff = DEAD_END if keeps_all else walker.next_rank - 1
    back = key_of(context, _node(walker, node.parent or walker.current))
    may_make_room = True
    while True:
        context.child = walker.stack + first
        status = walker.add_children(walker, context, node, back, most)
        if status in (0, FULL):
            walker.found += context.dropped
            walker.latest = walker.current
            # Looking only now has given the memory time to come.
            if (
                node.next
                and walker.depth >= walker.split
                and was_searched(walker.searched, walker.table, context, node)
            ):
                node.next, node.skip = 0, -1
            return 0
        node.next = walker.latest = 0
        if status == GOAL:
            walker.expanded -= 1
            return GOAL
        if walker.yielded > skip:
            most = walker.yielded - skip
        elif may_make_room and has_made_room(walker, status):
            may_make_room = False
        else:
            _blame_stage(walker, status, node)
            return status


def _blame_stage(walker: Walker, status: int, node: Node) -> None:
    stage, child = walker.context.stage, Node.at(walker.context.child)
    if stage == IN_IS_GOAL:
        blame(walker, status, walker.is_goal, row_of(node))
    elif stage == IN_SUCCESSORS:
        blame(walker, status, walker.successors, row_of(node))
    elif stage == IN_STATE_KEY:
        blame(walker, status, walker.state_key, row_of(child))
    elif stage == IN_HEURISTIC:
        blame(walker, status, walker.heuristic, row_of(child))


def _appraise_start(walker: Walker, start: Node) -> int:
    """Give a start its key and its f."""
    if walker.state_key:
        key = key_of(walker.context, start)
        if status := ask(walker, walker.state_key, row_of(start), walker.key_row):
            return status
        for place in range(walker.key_encoder.leaves):
            key[place] = walker.key_row[place]
    start.f_value = ask(walker, walker.heuristic, row_of(start)) if walker.heuristic else 0
    if walker.is_mixed and start.f_value >= 0:
        appraise_mixed(walker.context, _node(walker, 0), start, 0, start.f_value)
    return min(start.f_value, 0)


def _has_ticket(walker: Walker) -> bool:
    """Number the subtree that comes next, and say whether it is this walker's."""
    number = walker.place + 1 | 1
    if walker.ticket < number:
        walker.ticket = fetch_add(walker.shared + TICKET, 2)
    walker.place = number + (walker.ticket != number)
    return walker.ticket == number


def _consider(walker: Walker, offset: int, end: int) -> int:
    """Step to a child of the current node, if it is within the bound and no repeat."""
    child, depth = _node(walker, offset), walker.depth + 1
    if depth == 1 and (status := _appraise_start(walker, child)):
        return status
    key = key_of(walker.context, child)
    hashed = _hash(walker, key)
    prefetch_subtree(walker.searched, hashed)
    if _is_on_path(walker, key, hashed):
        return 0
    rank = child.f_value
    if walker.is_mixed and rank != DEAD_END:
        rank = rank_of(rank)
    is_repeat = depth > walker.repeat
    if not is_repeat:
        may_add = _may_remember(walker)
        parent, is_cut = _node(walker, walker.current), rank > walker.bound
        seen = visit(walker.table, walker.context, parent, child, hashed, may_add, is_cut)
        if seen == TABLE_IS_FULL:
            return seen
        if seen == NEW:
            if walker.found >= walker.most_found:
                return TOO_MANY_STATES
            walker.found += 1
        is_repeat = seen == REPEAT
    if rank > walker.bound:
        if rank < walker.next_rank and not is_repeat:
            walker.next_bound, walker.next_rank = child.f_value, rank
        return 0
    if depth < walker.split:
        if is_repeat:
            walker.repeat = min(walker.repeat, depth)
    elif depth == walker.split:
        is_mine = _has_ticket(walker)
        if walker.place > peek(walker.shared + LAST_PLACE):
            return OVERTAKEN
        if is_repeat or not is_mine:
            walker.place += walker.place & 1
            return 0
    elif is_repeat:
        return 0
    _push(walker, offset, end, hashed)
    return 0


def walk(walker: Walker) -> int:
    """Go on to a goal, or to the end of the round, which gives 0, or until there is a status."""
    while True:
        node = _node(walker, walker.current)
        if node.next:
            if status := _consider(walker, node.next, node.end):
                return status
            node.next = _node(walker, node.next).sibling
        elif node.skip >= 0:
            if peek(walker.cancel):
                return CANCELLED
            if walker.expanded > walker.pause:
                return PAUSED
            if status := _expand(walker, node):
                return status
        elif walker.depth:
            if walker.depth >= walker.split:
                note_subtree(
                    walker.searched,
                    walker.table,
                    walker.context,
                    node,
                    walker.expanded - node.number,
                )
            _pop(walker)
        else:
            return 0
