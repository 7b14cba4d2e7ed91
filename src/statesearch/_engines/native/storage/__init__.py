"""Where the native searches keep their states. Each structure is a struct, with its kernels.

Python makes a struct and grows its memory. Kernels allocate nothing, and so run without the
interpreter's lock. States are told apart by their packed *keys*.

``StateLog`` and ``VisitedSet``
    For breadth-first search on many threads: the states in order, and the keys seen.
``StateRegistry`` and ``OpenList``
    For the searches that go a state at a time: a node for each state, and those still to expand.
"""

from statesearch._engines.native.storage.hashing import copy_words
from statesearch._engines.native.storage.key_ranker import KeyRanker, rank_keys
from statesearch._engines.native.storage.layer_index import LayerIndex, index_states, logged_cost
from statesearch._engines.native.storage.open_list import OPEN_ENTRY_BYTES, OpenList, pop, push
from statesearch._engines.native.storage.packer import Packer, pack, packer_for, unpack
from statesearch._engines.native.storage.pages import MEMORY_SHARE, Pages, carve, may_be_huge
from statesearch._engines.native.storage.ranker import Ranker, rank, ranker_for, unrank
from statesearch._engines.native.storage.state_log import StateLog, parent_of
from statesearch._engines.native.storage.state_registry import (
    COST,
    GROWTH_KERNELS,
    NEXT,
    NODE_MASK,
    PARENT,
    STATE,
    TAKEN,
    StateRegistry,
    add_node,
    find_slot,
    is_no_cheaper,
    links_of,
    node_at,
    prefetch_slot,
    settled_cost,
)
from statesearch._engines.native.storage.visited_set import (
    BITMAP_BITS,
    KeyBatch,
    VisitedSet,
    count_crowded,
    insert,
    insert_few,
    route,
    set_bit,
)
from statesearch._engines.native.storage.window import Window

__all__ = [
    "BITMAP_BITS",
    "COST",
    "GROWTH_KERNELS",
    "MEMORY_SHARE",
    "NEXT",
    "NODE_MASK",
    "OPEN_ENTRY_BYTES",
    "PARENT",
    "STATE",
    "TAKEN",
    "KeyBatch",
    "KeyRanker",
    "LayerIndex",
    "OpenList",
    "Packer",
    "Pages",
    "Ranker",
    "StateLog",
    "StateRegistry",
    "VisitedSet",
    "Window",
    "add_node",
    "carve",
    "copy_words",
    "count_crowded",
    "find_slot",
    "index_states",
    "insert",
    "insert_few",
    "is_no_cheaper",
    "links_of",
    "logged_cost",
    "may_be_huge",
    "node_at",
    "pack",
    "packer_for",
    "parent_of",
    "pop",
    "prefetch_slot",
    "push",
    "rank",
    "rank_keys",
    "ranker_for",
    "route",
    "set_bit",
    "settled_cost",
    "unpack",
    "unrank",
]
