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
HEADER_BYTES = 64


class Node(Struct):
    """A state on the stack. Its row follows these fields, and then its key's, if it has one.

    Nodes name each other by their offsets in the stack. All but the first two fields are set when
    the node joins the path.
    """

    cost: int
    promise: int
    """The cost plus the estimate, or ``DEAD_END``."""
    parent: int
    next: int
    end: int
    """Its children that are still to be visited."""
    skip: int
    """How many of its moves have been made into children, or -1 if all have."""
    hash: int
    collision: int
    """The node before it on the path that has the same bucket, or 0."""


class Brood(Struct):
    """How nodes are laid out, which children to keep, and how far a call has got."""

    node_bytes: int
    key_offset: int
    last_group: int
    mask: Words
    """Where the last vector of a key's row begins, and which of its lanes belong to the key."""
    cutoff: int
    """The highest rank of a promise that is kept."""
    free: int
    """The address of the next child."""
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


def add_children(
    methods: Methods, call: Call, brood: Brood, node: Node, back: Words, most: int
) -> int:
    """Add nodes for up to ``most`` of a node's moves, but none for the key ``back``.

    Gives ``GOAL``, 0 at the end of the moves, or a status. ``call.yielded`` moves are then done.
    """
    call.yielded = skip = node.skip
    call.is_unordered = order_is_arbitrary()
    brood.stage = IN_IS_GOAL
    if methods.is_goal is not None and is_goal(methods, call, row_of(node)):
        return GOAL
    brood.stage, count = IN_SUCCESSORS, 0
    state = read_row(methods.state, row_of(node), call.state_sizes)
    for action, after in methods.successors(state):
        count += 1
        if count <= skip:
            continue
        if count > skip + most:
            return FULL
        step = 1
        if methods.step_cost is not None:
            step = cost_word(call, methods.step_cost(state, action, after))
        if step >= 0:
            child = Node.at(brood.free)
            if not write_row(methods.state, row_of(child), call.state_sizes, after):
                return TOO_LONG
            if status := _appraise(methods, call, brood, child, node.cost, step, back):
                return status
        elif step != CLOSED:
            return step
        call.yielded = count
    return 0


def _appraise(
    methods: Methods, call: Call, brood: Brood, child: Node, so_far: int, step: int, back: Words
) -> int:
    """Keep a child that has its row, or drop it. Gives 0, or a status."""
    if methods.state_key is not None:
        brood.stage = IN_STATE_KEY
        if status := state_key(methods, call, row_of(child), key_of(brood, child)):
            return status
        brood.stage = IN_SUCCESSORS
    if is_same_key(brood, key_of(brood, child), back):
        return 0
    estimate = 0
    if methods.heuristic is not None:
        brood.stage = IN_HEURISTIC
        if (estimate := heuristic(methods, call, row_of(child))) < 0:
            return estimate
        brood.stage = IN_SUCCESSORS
    if (cost := add_costs(call.is_mixed, so_far, step)) < 0:
        return cost
    promise = rank = DEAD_END
    if estimate != DEAD_END:
        if (promise := add_costs(call.is_mixed, cost, estimate)) < 0:
            return promise
        rank = rank_of(promise) if call.is_mixed else promise
    child.cost, child.promise = cost, promise
    is_kept = rank <= brood.cutoff  # It is too hard to predict for a branch.
    brood.free += brood.node_bytes * is_kept
    brood.dropped += 1 - is_kept
    return 0
