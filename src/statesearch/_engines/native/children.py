"""The adapter for depth-first search, which drops most of a state's successors as it makes them.

It is compiled with the problem's methods, so that one call serves for ``is_goal``, ``successors``,
and each successor's ``step_cost``, ``state_key`` and ``heuristic``.
"""

from __future__ import annotations

from statesearch._compiler import (
    LANES,
    Struct,
    Words,
    load_vector,
    or_lanes,
    order_is_arbitrary,
    read_row,
    select,
    specializable,
    write_row,
)
from statesearch._engines.native.adapters import (
    CLOSED,
    Call,
    Methods,
    cost_word,
    heuristic,
    is_goal,
    state_key,
)
from statesearch._engines.native.costs import add_costs, rank_of
from statesearch._engines.native.status import DEAD_END, FULL, GOAL, TOO_LONG

__unchecked__ = True

IN_IS_GOAL, IN_SUCCESSORS, IN_STATE_KEY, IN_HEURISTIC = range(4)
HEADER_BYTES = 96
"""A node's fields, in whole vectors."""


class Node(Struct):
    """A state on the stack. Its row follows these fields, and then its key's, if it has one.

    Nodes name each other by their offsets in the stack. All but the first three fields are set when
    the node joins the path.
    """

    sibling: int
    """The next child of its parent that was kept, or 0."""
    cost: int
    promise: int
    """The cost plus the estimate, or ``DEAD_END``."""
    parent: int
    next: int
    """The first of its children that are still to be visited, or 0."""
    end: int
    """Where its children end."""
    skip: int
    """How many of its moves have been made into children, or -1 if all have."""
    hash: int
    collision: int
    """The node before it on the path that has the same bucket, or 0."""
    number: int
    """How many nodes were expanded before it."""


class Brood(Struct):
    """How nodes are laid out, which children to keep, and how far a call has got."""

    node_bytes: int
    key_offset: int
    last_group: int
    mask: Words
    """Where the last vector of a key's row begins, and which of its lanes belong to the key."""
    cutoff: int
    """The highest rank of a promise that is kept."""
    stack: int
    child: int
    """The addresses of the root, and of the first child or the one in hand."""
    dropped: int
    stage: int
    """Which method is at work."""


def row_of(node: Node) -> Words:
    """The state's row."""
    return Words.at(node.address + HEADER_BYTES)


def key_of(brood: Brood, node: Node) -> Words:
    """The key's row."""
    return Words.at(node.address + brood.key_offset)


def is_same_key(brood: Brood, a: Words, b: Words) -> bool:
    """Whether two keys' rows are equal."""
    place = brood.last_group
    differences = (load_vector(a + place) - load_vector(b + place)) & load_vector(brood.mask)
    while place:
        place -= LANES
        differences = differences | load_vector(a + place) - load_vector(b + place)
    return or_lanes(differences) == 0


@specializable
def add_children(
    methods: Methods, call: Call, brood: Brood, node: Node, back: Words, most: int
) -> int:
    """Give a node children for up to ``most`` more of its moves. ``back`` is its parent's key.

    Gives ``GOAL``, 0 if those were all its moves, or ``FULL``. After any other status the node has
    no children yet, and ``call.yielded`` of its moves came before one that is at fault.

    Which children are kept is too hard to predict, so no branch or store's address depends on it.
    """
    call.yielded, brood.stage = node.skip, IN_IS_GOAL
    if methods.is_goal is not None and is_goal(methods, call, row_of(node)):
        return GOAL
    first, size = brood.child, brood.node_bytes
    status, end, way_back = _make(methods, call, brood, node, back, most)
    if status not in (0, FULL):
        return status
    made, so_far, kept, dropped = call.yielded, node.cost, 0, 0
    brood.stage, place = IN_HEURISTIC, end - size * (way_back != 0)
    way_back = select(way_back, way_back, end)
    while place != first:
        place -= size
        child = Node.at(place + select(place >= way_back, size, 0))
        brood.child, call.yielded = child.address, child.skip
        if (rank := _appraise(methods, call, child, so_far)) < 0:
            return rank
        child.sibling, is_dropped = kept, rank > brood.cutoff
        kept = select(is_dropped, kept, child.address - brood.stack)
        dropped += is_dropped
    node.next, node.end, node.skip = kept, end - brood.stack, made if status else -1
    brood.dropped = dropped
    return status


def _make(
    methods: Methods, call: Call, brood: Brood, node: Node, back: Words, most: int
) -> tuple[int, int, int]:
    """Write each child's rows, the cost of its move, and how many moves came before.

    Gives a status, the address after the children, and that of one with the key ``back``, or 0.
    """
    end, way_back = brood.child, 0
    brood.stage, call.is_unordered = IN_SUCCESSORS, order_is_arbitrary()
    state, skip, count = read_row(methods.state, row_of(node), call.state_sizes), node.skip, 0
    for action, after in methods.successors(state):
        count += 1
        if count <= skip:
            continue
        step = 1
        if methods.step_cost is not None:
            step = cost_word(call, methods.step_cost(state, action, after))
        if step >= 0:
            child = Node.at(end)
            if not write_row(methods.state, row_of(child), call.state_sizes, after):
                return TOO_LONG, 0, 0
            key = key_of(brood, child)
            if methods.state_key is not None:
                brood.stage, brood.child = IN_STATE_KEY, end
                if status := state_key(methods, call, row_of(child), key):
                    return status, 0, 0
                brood.stage = IN_SUCCESSORS
            child.cost, child.skip = step, count - 1
            way_back = select(is_same_key(brood, key, back), end, way_back)
            end += brood.node_bytes
        elif step != CLOSED:
            return step, 0, 0
        call.yielded = count
        if count == skip + most:
            return FULL, end, way_back
    return 0, end, way_back


def _appraise(methods: Methods, call: Call, child: Node, so_far: int) -> int:
    """Give a child its cost and its promise. Gives the promise's rank, or a status."""
    estimate = 0 if methods.heuristic is None else heuristic(methods, call, row_of(child))
    if estimate < 0:
        return estimate
    child.cost = cost = add_costs(call.is_mixed, so_far, child.cost)
    if cost < 0:
        return cost
    if estimate == DEAD_END:
        child.promise = DEAD_END
        return DEAD_END
    child.promise = promise = add_costs(call.is_mixed, cost, estimate)
    return rank_of(promise) if call.is_mixed and promise >= 0 else promise
