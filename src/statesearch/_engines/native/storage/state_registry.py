"""The *nodes* of a search that goes a state at a time, and the index that finds them by key.

A node is the 32-bit numbers of its parent and of the next node in the open list, its cost, its
state's code, and its key's if that differs. Node 0 stands for none. A state that is reached more
cheaply gets a new node, and the old one's cost becomes -1.
"""

from __future__ import annotations

from collections.abc import Iterable

from statesearch._compiler import Halves, Struct, Words
from statesearch._engines.native.storage.encoder import Encoder
from statesearch._engines.native.storage.index import Index, Reserve, entry
from statesearch._engines.native.storage.pages import Pages
from statesearch._engines.native.storage.recoder import Column
from statesearch._state import PackedStates

__unchecked__ = True

PARENT, NEXT = 0, 1
"""Places in a node's links."""
COST, STATE = 1, 2
"""Places in a node."""
TAKEN = 2**32 - 1
"""In place of a node's next, once it has left the open list."""


class StateRegistry(Struct):
    """It can outlast the search, and then any number of threads may read it."""

    state_encoder: Encoder
    key_encoder: Encoder
    index: Index
    stride: int
    """The words in a node, the last of which is its key."""
    nodes: Words
    count: int
    room: int
    states: int
    """How many different keys the nodes have."""

    def __init__(self, states: Encoder, keys: Encoder) -> None:
        stride = STATE + 1 + (keys is not states)
        index = Index(states.kernels, stride)
        super().__init__(state_encoder=states, key_encoder=keys, index=index, stride=stride)
        self.pages = Pages(0)
        self.make_room(1, lambda size: None, may_be_huge=False)

    def make_room(self, room: int, reserve: Reserve, *, may_be_huge: bool) -> None:
        """Make room for this many nodes in all."""
        self.pages.hold(8 * self.stride * room, may_be_huge=may_be_huge)
        self.nodes = Words(self.pages.address)
        self.index.keys = self.nodes + (self.stride - 1)
        self.index.make_room(self.count, room - self.count, reserve)
        self.room = room

    def column(self, encoder: Encoder) -> Column:
        """The nodes' codes by one of its encoders."""
        return Column(self.nodes + (self.stride + self._place(encoder)), self.count, self.stride)

    def _place(self, encoder: Encoder) -> int:
        return STATE if encoder is self.state_encoder else self.stride - 1

    def cost(self, number: int) -> int:
        """A node's cost."""
        return self.nodes[number * self.stride + COST]

    def packed(self, numbers: Iterable[int], *, keys: bool = False) -> PackedStates:
        """The states, or else the keys, of some nodes."""
        encoder = self.key_encoder if keys else self.state_encoder
        read, size, at = self.pages.read, 8 * self.stride, 8 * self._place(encoder)
        return encoder.packed(b"".join([read(size * n + at, size * n + at + 8) for n in numbers]))

    def path(self, number: int) -> PackedStates:
        """The states from a start to this node."""
        links, stride, numbers = Halves(self.nodes.address), 2 * self.stride, []
        while number:
            numbers.append(number)
            number = links[number * stride + PARENT]
        return self.packed(reversed(numbers))


def node_at(registry: StateRegistry, number: int) -> Words:
    """The node with this number."""
    return registry.nodes + registry.stride * number


def links_of(registry: StateRegistry, number: int) -> Halves:
    """Its links."""
    return Halves.at(node_at(registry, number).address)


def add_node(
    registry: StateRegistry, found: tuple[Halves, int], parent: int, cost: int, state: int, key: int
) -> int:
    """Make the node for what ``find_slot`` gave, in place of any other. Gives its number."""
    slot, known = found
    if known:
        node_at(registry, known)[COST] = -1
    else:
        registry.states += 1
    number = registry.count = registry.count + 1
    node = node_at(registry, number)
    links_of(registry, number)[PARENT] = parent
    node[COST], node[STATE], node[registry.stride - 1] = cost, state, key
    slot[0] = entry(registry.index, key, number)
    return number


def is_settled(registry: StateRegistry, number: int) -> bool:
    """Whether a node has left the open list, and is not stale."""
    return node_at(registry, number)[COST] >= 0 and links_of(registry, number)[NEXT] == TAKEN
