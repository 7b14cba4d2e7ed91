"""Where the native searches keep their states. Each structure is a struct, with its kernels.

Python makes a struct and grows its memory. Kernels allocate nothing, and so run without the
interpreter's lock. Every state and every key is kept as a *code* of one word.

``Encoder``, with ``packer`` and ``tree``, and ``Recoder``
    From rows to codes, and from one encoding to a wider one.
``StateLog`` and ``VisitedSet``
    For breadth-first search on many threads: the states in order, and the keys seen.
``StateRegistry`` and ``OpenList``
    For the searches that go a state at a time: a node for each state, and those still to expand.
``Index``
    Finding a node, a place in a log or a part of a tree by its word.
"""

from statesearch._engines.native.storage.encoder import (
    FITS,
    NO_NUMBER,
    Encoder,
    decode,
    encode,
    find_row,
)
from statesearch._engines.native.storage.heap import HEAP_ENTRY_BYTES, Heap, heap_pop, heap_push
from statesearch._engines.native.storage.index import (
    SMALL_BITS,
    Index,
    find,
    find_slot,
    prefetch_record,
    prefetch_slot,
)
from statesearch._engines.native.storage.key_ranker import KeyRanker, rank_keys
from statesearch._engines.native.storage.open_list import (
    OpenList,
    peek_first,
    pop,
    push,
    rank_priorities,
)
from statesearch._engines.native.storage.pages import (
    HUGE_PAGE,
    MEMORY_SHARE,
    Pages,
    carve,
    may_be_huge,
)
from statesearch._engines.native.storage.ranker import Ranker, rank, ranker_for, unrank
from statesearch._engines.native.storage.recoder import STORE_KERNELS, Column, Recoder
from statesearch._engines.native.storage.shard import take_keys
from statesearch._engines.native.storage.state_log import StateLog, parent_of
from statesearch._engines.native.storage.state_registry import (
    COST,
    NEXT,
    PARENT,
    STATE,
    TAKEN,
    StateRegistry,
    add_node,
    is_settled,
    links_of,
    node_at,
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
    take_ranks,
)

__all__ = [
    "BITMAP_BITS",
    "COST",
    "FITS",
    "HEAP_ENTRY_BYTES",
    "HUGE_PAGE",
    "MEMORY_SHARE",
    "NEXT",
    "NO_NUMBER",
    "PARENT",
    "SMALL_BITS",
    "STATE",
    "STORE_KERNELS",
    "TAKEN",
    "Column",
    "Encoder",
    "Heap",
    "Index",
    "KeyBatch",
    "KeyRanker",
    "OpenList",
    "Pages",
    "Ranker",
    "Recoder",
    "StateLog",
    "StateRegistry",
    "VisitedSet",
    "add_node",
    "carve",
    "count_crowded",
    "decode",
    "encode",
    "find",
    "find_row",
    "find_slot",
    "heap_pop",
    "heap_push",
    "insert",
    "insert_few",
    "is_settled",
    "links_of",
    "may_be_huge",
    "node_at",
    "parent_of",
    "peek_first",
    "pop",
    "prefetch_record",
    "prefetch_slot",
    "push",
    "rank",
    "rank_keys",
    "rank_priorities",
    "ranker_for",
    "route",
    "set_bit",
    "take_keys",
    "take_ranks",
    "unrank",
]
