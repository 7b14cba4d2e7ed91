"""The *nodes* of a search that goes a state at a time, and the table that finds them by key.

A node is the 32-bit numbers of its parent and of the next node in the open list, its cost, its
packed state, and its packed key if that differs. Node 0 stands for none. A state that is reached
more cheaply gets a new node, and the old one's cost becomes -1.

A slot of the table is the high half of a key's hash, and its node's number.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from statesearch._compiler import Halves, Struct, Words, multiply_high, peek, prefetch
from statesearch._core import LimitReached
from statesearch._engines.native.storage.hashing import copy_words, hash_key
from statesearch._engines.native.storage.packer import Packer, pack
from statesearch._engines.native.storage.pages import Pages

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
    states: int
    most_states: int
    """How many keys the table has, and may have before it must grow."""

    def __init__(self, state_words: int, key_packer: Packer, *, is_keyed: bool) -> None:
        key_offset = STATE + state_words * is_keyed
        super().__init__(
            key_packer=key_packer,
            state_words=state_words,
            key_offset=key_offset,
            stride=key_offset + key_packer.words,
        )
        self._node_bytes, self._pages = 8 * self.stride, Pages(0)
        self._use_table(Pages(8 * _FIRST_SLOTS))
        self.make_room(1, may_be_huge=False)

    def make_room(self, room: int, *, may_be_huge: bool) -> None:
        """Make room for this many nodes in all."""
        if room >= TAKEN:
            raise LimitReached("max_memory")
        self._pages.hold(room * self._node_bytes, may_be_huge=may_be_huge)
        self.nodes, self.room = Words(self._pages.address), room

    def make_slots(
        self, count: int, reserve: Callable[[int], None], move: Callable[[Words, int], None]
    ) -> None:
        """Make room for this many keys in all. ``move`` runs ``move_slots``, or raises."""
        if count > self.most_states:
            slots = max(int(count / _MOST_LOAD) + 2, 2 * self.slots)
            reserve(8 * slots)
            table = Pages(8 * slots, dense=True)
            move(Words(table.address), slots)
            self._use_table(table)

    def _use_table(self, table: Pages) -> None:
        self.table, self.slots = Words(table.address, table), table.size // 8
        self.most_states = int(self.slots * _MOST_LOAD)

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
    """Ask memory for the first slot that ``find_slot`` will look at."""
    digest = hash_key(key, registry.key_packer.words) & _HASH_MASK
    prefetch(registry.table + multiply_high(digest, registry.slots))


def find_slot(registry: StateRegistry, key: Words) -> Words:
    """The slot that has this key's node, or else the empty one for it."""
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
    slot[0] = hash_key(key, words) & _HASH_MASK | number
    registry.count = number
    return number


def move_slots(registry: StateRegistry, table: Words, slots: int, cancel: Words) -> int:
    """Copy the slots to a larger table."""
    old = registry.table
    for place in range(registry.slots):
        if peek(cancel):
            break
        held = old[place]
        if held:
            index = multiply_high(held & _HASH_MASK, slots)
            while table[index]:
                index = index + 1 if index + 1 < slots else 0
            table[index] = held
    return 0


def settled_cost(registry: StateRegistry, row: Words, key: Words) -> int:
    """The cost of the node that was taken with a key of these leaves, or else -1.

    ``key`` is room for the packed key. If there is such a node, its number is left there.
    """
    if not pack(registry.key_packer, row, 1, key):
        return -1
    number = find_slot(registry, key)[0] & NODE_MASK
    key[0] = number
    return node_at(registry, number)[COST] if links_of(registry, number)[NEXT] == TAKEN else -1
