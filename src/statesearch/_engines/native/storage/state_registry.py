"""The *nodes* of a search that goes a state at a time, and the table that finds them by key.

A node is the 32-bit numbers of its parent and of the next node in the open list, its cost, its
packed state, and its packed key if that differs. Node 0 stands for none. A state that is reached
more cheaply gets a new node, and the old one's cost becomes -1.

A slot of the table is the high half of a key's hash, and its node's number. Where the keys have
proved to lie in a small box, a ``Window`` has a slot for each key in that. Its high half is the
node's cost, if that is small.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from statesearch._compiler import Halves, Struct, Words, is_below, multiply_high, peek, prefetch
from statesearch._core import LimitReached
from statesearch._engines.native.storage.hashing import copy_words, hash_key
from statesearch._engines.native.storage.packer import Packer, pack, packer_for
from statesearch._engines.native.storage.pages import Pages
from statesearch._engines.native.storage.window import MOST_LEAVES, Window, cell_of, is_inside
from statesearch._state import Packing, Ranges

__unchecked__ = True

PARENT, NEXT = 0, 1
"""Places in a node's links."""
COST, STATE = 1, 2
"""Places in a node."""
TAKEN = 2**32 - 1
"""In place of a node's next, once it has left the open list."""
NODE_MASK = 2**32 - 1
_HASH_MASK = -(2**32)

_FIRST_SLOTS = 4096
_MOST_LOAD = 0.75
_READ_AT_ONCE = 2**14
_SAMPLES = 64
_CELLS_A_STATE, _FEW_CELLS = 8, 2**18
_DEAR = 2**31 - 1

Reserve = Callable[[int], None]
Run = Callable[..., int]
"""Calls a kernel of ``GROWTH_KERNELS`` by its name, with the cancel word last. It may raise."""


def _slots_for(keys: int) -> int:
    return max(int(2 * keys / _MOST_LOAD), _FIRST_SLOTS)


class StateRegistry(Struct):
    """It can outlast the search, and then any number of threads may read it."""

    key_packer: Packer
    state_words: int
    key_offset: int
    stride: int
    """The place of the key in a node, and the words in one."""
    nodes: Words
    count: int
    room: int
    table: Words
    slots: int
    window: Window
    states: int
    hashed: int
    most_hashed: int
    """How many keys there are, how many are in the table, and how many may be before it grows."""

    def __init__(self, state_words: int, keys: Packing, *, is_keyed: bool) -> None:
        key_packer, self._keys = packer_for(keys), keys
        key_offset = STATE + state_words * is_keyed
        super().__init__(
            key_packer=key_packer,
            state_words=state_words,
            key_offset=key_offset,
            stride=key_offset + key_packer.words,
        )
        self._last_guess = _SAMPLES
        self._node_bytes, self._pages = 8 * self.stride, Pages(0)
        self._use_table(Pages(8 * _FIRST_SLOTS))
        self.make_room(1, may_be_huge=False)

    def make_room(self, room: int, *, may_be_huge: bool) -> None:
        """Make room for this many nodes in all."""
        if room >= TAKEN:
            raise LimitReached("max_memory")
        self._pages.hold(room * self._node_bytes, may_be_huge=may_be_huge)
        self.nodes, self.room = Words(self._pages.address), room

    def make_slots(self, more: int, budget: float, reserve: Reserve, run: Run) -> None:
        """Make room for this many more keys. A window may take up to ``budget`` bytes."""
        if self.hashed + more > self.most_hashed and self._widen_window(budget, reserve, run):
            return self.make_slots(more, 0, reserve, run)
        if (count := self.hashed + more) > self.most_hashed:
            slots = max(int(count / _MOST_LOAD) + 2, 2 * self.slots)
            reserve(8 * slots)
            table = Pages(8 * slots, dense=True)
            run("move_slots", self.table, self.slots, Words(table.address), slots)
            self._use_table(table)

    def _widen_window(self, budget: float, reserve: Reserve, run: Run) -> bool:
        """Guess a box from some of the keys, and move all that lie in it there."""
        keys, count = self._keys, self.count
        # Each guess goes through every node, so most of them must have come since the last.
        if keys.words > 1 or not 0 < keys.leaves <= MOST_LEAVES or count < 2 * self._last_guess:
            return False
        self._last_guess = count
        numbers = [*range(1, count, count // _SAMPLES + 1), *range(count - _SAMPLES, count + 1)]
        ranges = Ranges.of_columns(keys.unpack(self.packed(numbers, keys=True)))
        most = int(min(max(_CELLS_A_STATE * self.states, _FEW_CELLS), budget // 8))
        if (found := Window.around(keys, ranges, most)) is None:
            return False
        (window, size), new = found, StateRegistry(self.state_words, keys, is_keyed=False)
        reserve(8 * (size + (slots := _slots_for(run("count_outside", self, window)))))
        cells, table = Pages(8 * size, dense=True), Pages(8 * slots, dense=True)
        window.cells = Words(cells.address, cells)
        new.nodes, new.count, new.window = self.nodes, count, window
        new.stride, new.key_offset = self.stride, self.key_offset
        new._use_table(table)
        run("index_nodes", new)
        self.window, self.hashed = window, new.hashed
        self._use_table(table)
        return True

    def _use_table(self, table: Pages) -> None:
        self.table, self.slots = Words(table.address, table), table.size // 8
        self.most_hashed = int(self.slots * _MOST_LOAD)

    def cost(self, number: int) -> int:
        """A node's cost."""
        return self.nodes[number * self.stride + COST]

    def packed(self, numbers: Iterable[int], *, keys: bool = False) -> bytes:
        """The packed states, or else the keys, of some nodes."""
        start = 8 * (self.key_offset if keys else STATE)
        end = self._node_bytes if keys else start + 8 * self.state_words
        read, size = self._pages.read, self._node_bytes
        return b"".join([read(size * number + start, size * number + end) for number in numbers])

    def path(self, number: int) -> bytes:
        """The packed states from a start to this node."""
        links, stride, numbers = Halves(self.nodes.address), 2 * self.stride, []
        while number:
            numbers.append(number)
            number = links[number * stride + PARENT]
        return self.packed(reversed(numbers))

    def settled(self, *, keys: bool) -> Iterator[tuple[bytes, list[int]]]:
        """The packed states or keys of the nodes that were taken, and their costs, in batches."""
        stride, size = self.stride, self._node_bytes
        first = 8 * (self.key_offset if keys else STATE)
        last = size if keys else first + 8 * self.state_words
        for start in range(1, self.count + 1, _READ_AT_ONCE):
            nodes = self._pages.read(
                size * start, size * min(start + _READ_AT_ONCE, self.count + 1)
            )
            costs = memoryview(nodes).cast("q")[COST::stride].tolist()
            nexts = memoryview(nodes).cast("I")[NEXT :: 2 * stride].tolist()
            chosen = [n for n, cost in enumerate(costs) if cost >= 0 and nexts[n] == TAKEN]
            packed = b"".join([nodes[size * n + first : size * n + last] for n in chosen])
            yield packed, [costs[n] for n in chosen]


def node_at(registry: StateRegistry, number: int) -> Words:
    """The node with this number."""
    return registry.nodes + registry.stride * number


def links_of(registry: StateRegistry, number: int) -> Halves:
    """Its links."""
    return Halves.at(node_at(registry, number).address)


def prefetch_slot(registry: StateRegistry, key: Words) -> None:
    """Ask memory for the first slot that ``find_slot`` will look at in the table."""
    digest = hash_key(key, registry.key_packer.words) & _HASH_MASK
    prefetch(registry.table + multiply_high(digest, registry.slots))


def find_slot(registry: StateRegistry, key: Words) -> Words:
    """The slot that has this key's node, or else the empty one for it."""
    window = registry.window
    return cell_of(window, key) if is_inside(window, key) else _hashed_slot(registry, key)


def _hashed_slot(registry: StateRegistry, key: Words) -> Words:
    words, slots = registry.key_packer.words, registry.slots
    digest = hash_key(key, words) & _HASH_MASK
    index = multiply_high(digest, slots)
    while True:
        slot = registry.table + index
        if slot[0] == 0:
            return slot
        if slot[0] & _HASH_MASK == digest:
            other, word = node_at(registry, slot[0] & NODE_MASK) + registry.key_offset, 0
            while word < words and other[word] == key[word]:
                word += 1
            if word == words:
                return slot
        index = index + 1 if index + 1 < slots else 0


def is_no_cheaper(window: Window, key: Words, cost: int) -> bool:
    """Whether the window alone shows that a key has been reached at no more than this int."""
    if not is_inside(window, key):
        return False
    held = cell_of(window, key)[0]
    return held != 0 and held >> 32 <= min(cost, _DEAR - 1)


def add_node(
    registry: StateRegistry, slot: Words, parent: int, cost: int, state: Words, key: Words
) -> int:
    """Make the node for a key's slot, in place of any that it had. Returns its number."""
    if slot[0]:
        node_at(registry, slot[0] & NODE_MASK)[COST] = -1
    else:
        registry.states += 1
    number, words = registry.count + 1, registry.key_packer.words
    node = node_at(registry, number)
    links_of(registry, number)[PARENT] = parent
    node[COST] = cost
    copy_words(state, node + STATE, registry.state_words)
    if registry.key_offset != STATE:
        copy_words(key, node + registry.key_offset, words)
    _fill(registry, slot, key, number)
    registry.count = number
    return number


def _fill(registry: StateRegistry, slot: Words, key: Words, number: int) -> None:
    if is_inside(registry.window, key):
        cost = node_at(registry, number)[COST]
        slot[0] = (cost if is_below(cost, _DEAR) else _DEAR) << 32 | number
    else:
        registry.hashed += slot[0] == 0
        slot[0] = hash_key(key, registry.key_packer.words) & _HASH_MASK | number


def move_slots(old: Words, count: int, table: Words, slots: int, cancel: Words) -> int:
    """Copy slots, whose high halves are hashes, to a larger table."""
    for place in range(count):
        if peek(cancel):
            break
        held = old[place]
        if held:
            index = multiply_high(held & _HASH_MASK, slots)
            while table[index]:
                index = index + 1 if index + 1 < slots else 0
            table[index] = held
    return 0


def count_outside(registry: StateRegistry, window: Window, cancel: Words) -> int:
    """How many nodes have keys that are not in a window."""
    count = 0
    for number in range(1, registry.count + 1):
        count += not is_inside(window, node_at(registry, number) + registry.key_offset)
    return count


def index_nodes(registry: StateRegistry, cancel: Words) -> int:
    """Fill an empty window and table. A key's last node is the one that counts."""
    for number in range(1, registry.count + 1):
        if peek(cancel):
            break
        key = node_at(registry, number) + registry.key_offset
        _fill(registry, find_slot(registry, key), key, number)
    return 0


GROWTH_KERNELS = move_slots, count_outside, index_nodes


def settled_cost(registry: StateRegistry, row: Words, key: Words) -> int:
    """The cost of the node that was taken with a key of these leaves, or else -1.

    ``key`` is room for the packed key. If there is such a node, its number is left there.
    """
    if not pack(registry.key_packer, row, 1, key):
        return -1
    number = find_slot(registry, key)[0] & NODE_MASK
    key[0] = number
    return node_at(registry, number)[COST] if links_of(registry, number)[NEXT] == TAKEN else -1
