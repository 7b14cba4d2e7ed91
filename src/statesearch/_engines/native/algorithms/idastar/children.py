"""The adapter for depth-first search, which drops most of a state's successors as it makes them.

It is compiled with the problem's methods, so that one call serves for ``is_goal``, ``successors``,
and each successor's ``step_cost``, ``state_key`` and ``heuristic``.
"""

from __future__ import annotations

from statesearch._compiler import (
    LANES,
    Fixed,
    Struct,
    Words,
    load_vector,
    or_lanes,
    order_is_arbitrary,
    read_row,
    select,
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
from statesearch._engines.native.costs import add_compensated, add_costs, as_float, rank_of
from statesearch._engines.native.status import DEAD_END, FULL, GOAL, TOO_LONG
from statesearch._engines.ties import f_value

__unchecked__ = True

IN_IS_GOAL, IN_SUCCESSORS, IN_STATE_KEY, IN_HEURISTIC = range(4)
HEADER_BYTES = 96
"""A node's fields, in whole vectors."""


class Node(Struct):
    """A state on the stack. Its row follows these fields, and then its key's, if it has one.

    Nodes name each other by their offsets in the stack. The fields from ``parent`` on are set when
    the node joins the path.
    """

    sibling: int
    """The next child of its parent that was kept, or 0."""
    cost: int
    f_value: int
    """The cost plus the estimate, or ``DEAD_END``."""
    error: int
    estimate: int
    """Only among mixed words: what rounding took from the cost, as a float's bits, and h."""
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


class ExpansionContext(Struct):
    """How nodes are laid out, which children to keep, and how far a call has got."""

    node_bytes: Fixed[int]
    key_offset: Fixed[int]
    last_group: Fixed[int]
    mask: Fixed[Words]
    """Where the last vector of a key's row begins, and which of its lanes belong to the key."""
    bound: int
    """The round's bound, as a word."""
    cutoff: int
    """The highest rank of an f that is kept."""
    stack: int
    child: int
    """The addresses of the root, and of the first child or the one in hand."""
    dropped: int
    stage: int
    """Which method is at work."""


def row_of(node: Node) -> Words:
    """The state's row."""
    return Words.at(node.address + HEADER_BYTES)


def key_of(context: ExpansionContext, node: Node) -> Words:
    """The key's row."""
    return Words.at(node.address + context.key_offset)


def is_same_key(context: ExpansionContext, a: Words, b: Words) -> bool:
    """Whether two keys' rows are equal."""
    place = context.last_group
    differences = (load_vector(a + place) - load_vector(b + place)) & load_vector(context.mask)
    while place:
        place -= LANES
        differences = differences | load_vector(a + place) - load_vector(b + place)
    return or_lanes(differences) == 0


def add_children(
    methods: Methods, call: Call, context: ExpansionContext, node: Node, back: Words, most: int
) -> int:
    """Give a node children for up to ``most`` more of its moves. ``back`` is its parent's key.

    Gives ``GOAL``, 0 if those were all its moves, or ``FULL``. After any other status the node has
    no children yet, and ``call.yielded`` of its moves came before one that is at fault.

    Which children are kept is too hard to predict, so no branch or store's address depends on it.
    """
    call.yielded, context.stage = node.skip, IN_IS_GOAL
    if methods.is_goal is not None and is_goal(methods, call, row_of(node)):
        return GOAL
    first, size = context.child, context.node_bytes
    status, end, way_back = _make(methods, call, context, node, back, most)
    if status not in (0, FULL):
        return status
    made, so_far, kept, dropped = call.yielded, node.cost, 0, 0
    context.stage, place = IN_HEURISTIC, end - size * (way_back != 0)
    way_back = select(way_back, way_back, end)
    while place != first:
        place -= size
        child = Node.at(place + select(place >= way_back, size, 0))
        context.child, call.yielded = child.address, child.skip
        if (rank := _appraise(methods, call, context, node, child, so_far)) < 0:
            return rank
        child.sibling, is_dropped = kept, rank > context.cutoff
        kept = select(is_dropped, kept, child.address - context.stack)
        dropped += is_dropped
    node.next, node.end, node.skip = kept, end - context.stack, made if status else -1
    context.dropped = dropped
    return status


def _make(
    methods: Methods, call: Call, context: ExpansionContext, node: Node, back: Words, most: int
) -> tuple[int, int, int]:
    """Write each child's rows, the cost of its move, and how many moves came before.

    Gives a status, the address after the children, and that of one with the key ``back``, or 0.
    """
    end, way_back = context.child, 0
    context.stage, call.is_unordered = IN_SUCCESSORS, order_is_arbitrary()
    state, skip, count = read_row(methods.state, row_of(node), call.state_sizes), node.skip, 0
    for action, after in methods.successors(state):
        count += 1
        if count <= skip:
            continue
        step = 1
        if methods.step_cost is not None:
            step = cost_word(call, methods.step_cost(state, action, after), methods.step_cost)
        if step >= 0:
            child = Node.at(end)
            if not write_row(methods.state, row_of(child), call.state_sizes, after):
                return TOO_LONG, 0, 0
            key = key_of(context, child)
            if methods.state_key is not None:
                context.stage, context.child = IN_STATE_KEY, end
                if status := state_key(methods, call, row_of(child), key):
                    return status, 0, 0
                context.stage = IN_SUCCESSORS
            child.cost, child.skip = step, count - 1
            way_back = select(is_same_key(context, key, back), end, way_back)
            end += context.node_bytes
        elif step != CLOSED:
            return step, 0, 0
        call.yielded = count
        if count == skip + most:
            return FULL, end, way_back
    return 0, end, way_back


def _appraise(
    methods: Methods, call: Call, context: ExpansionContext, parent: Node, child: Node, so_far: int
) -> int:
    """Give a child its cost and its f. Gives the rank of that, or a status."""
    estimate = 0 if methods.heuristic is None else heuristic(methods, call, row_of(child))
    if estimate < 0:
        return estimate
    if call.is_mixed:
        return appraise_mixed(context, parent, child, child.cost, estimate)
    child.cost = cost = add_costs(False, so_far, child.cost)
    if cost < 0:
        return cost
    child.f_value = DEAD_END if estimate == DEAD_END else add_costs(False, cost, estimate)
    return child.f_value


def appraise_mixed(
    context: ExpansionContext, parent: Node, child: Node, step: int, estimate: int
) -> int:
    """Give a child its cost and its f, or the bound if that ties. Gives the rank, or a status."""
    child.cost, child.error = add_compensated(parent.cost, parent.error, step)
    child.estimate = estimate
    if child.cost < 0:
        return child.cost
    if estimate == DEAD_END:
        child.f_value = DEAD_END
        return DEAD_END
    child.f_value = add_costs(True, child.cost, estimate)
    if child.f_value < 0:
        return child.f_value
    cost, bound, foreseen = as_float(child.cost), as_float(context.bound), as_float(parent.estimate)
    if f_value(cost, as_float(estimate), as_float(step), bound, foreseen) == bound:
        child.f_value = context.bound
    return rank_of(child.f_value)
