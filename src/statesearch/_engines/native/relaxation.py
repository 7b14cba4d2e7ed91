"""Best-first search of a frontier: opening states that are new or cheaper, and taking the best."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from statesearch._engines.native.chunk import ask, ask_is_goal
from statesearch._engines.native.costs import add_compensated, add_words, rank_of
from statesearch._engines.native.dominance import DOMINATED, admit, propose
from statesearch._engines.native.frontier import (
    Frontier,
    encode_move,
    expand_current,
    gather,
    gather_pending,
    row_of,
)
from statesearch._engines.native.lookahead import UNKNOWN, move_at
from statesearch._engines.native.order import (
    is_within_rounding,
    replaces,
    signed_ranks,
    weighted_ranks,
)
from statesearch._engines.native.status import (
    DEAD_END,
    GOAL,
    NO_ROOM,
    OUT_OF_REACH,
    PAUSED,
    TOO_MANY_STATES,
)
from statesearch._engines.native.storage import (
    COST,
    NEXT,
    PARENT,
    STATE,
    TAKEN,
    add_node,
    find,
    find_slot,
    links_of,
    node_at,
    pop,
    push,
)
from statesearch._engines.native.ties import is_shortcut, priority_of, take_parent

__unchecked__ = True


def seed(frontier: Frontier, starts: Sequence[Any]) -> int:
    """Open these states. Gives ``GOAL`` if one meets the other side, and otherwise 0."""
    store, chunk, done = frontier.store, frontier.chunk, 0
    while some := starts[done : done + chunk.capacity]:
        frontier.make_room(len(some))
        chunk.load(list(map(store.states.codec.flatten, some)))
        if (status := store.code[open_pending](frontier)) > 0:
            return status
        if status:
            frontier.resume(status)
        else:
            done, frontier.opened = done + len(some), max(frontier.opened - len(some), 0)
    return 0


def open_pending(frontier: Frontier) -> int:
    """Open the states whose rows Python has loaded."""
    return gather_pending(frontier) or _open_moves(frontier) or frontier.chunk.status


def relax(frontier: Frontier) -> int:
    """A step for ``expand_current``, which makes a node of each state that is new or cheaper."""
    return gather(frontier) or _open_moves(frontier)


def _rank(is_mixed: bool, cost: int) -> int:
    return rank_of(cost) if is_mixed else cost


def _open_moves(frontier: Frontier) -> int:
    # Each is compiled on its own, so that ints pay nothing for floats.
    return _open_as(frontier, True) if frontier.chunk.is_mixed else _open_as(frontier, False)


def _is_better(frontier: Frontier, old: int, is_cheaper: bool) -> bool:
    if not frontier.order:
        return is_cheaper
    links = links_of(frontier.registry, old)
    is_waiting = links[NEXT] != TAKEN and links[PARENT] != frontier.current
    return replaces(frontier.order, is_cheaper, is_waiting)


def _open_as(frontier: Frontier, is_mixed: bool) -> int:
    chunk, registry, other = frontier.chunk, frontier.registry, frontier.other
    if registry.count + chunk.used >= registry.room:
        return NO_ROOM
    so_far, ties = node_at(registry, frontier.current)[COST], frontier.ties
    has_ties, is_signed = is_mixed and bool(ties), not is_mixed and bool(frontier.order)
    if has_ties:
        take_parent(ties, frontier.current, so_far)
    for index in range(max(frontier.opened - chunk.skip, 0), chunk.used):
        move = move_at(frontier.moves, index)
        if frontier.fronts:  # A move that was passed over may look new once a node has gone stale.
            frontier.opened = chunk.skip + index
        cost = add_words(is_mixed, is_signed, so_far, move.step) if frontier.current else so_far
        if cost < 0:
            return cost
        slot, old = find_slot(registry.index, move.key)
        if has_ties:
            ties.step = rank_of(move.step)
        if old and (known := node_at(registry, old)[COST]) >= 0:
            if has_ties:
                if not _is_better(frontier, old, is_shortcut(ties, old, known)):
                    continue
            elif _rank(is_mixed, known) <= _rank(is_mixed, cost) or (
                is_signed and is_within_rounding(frontier.order, cost, known)
            ):
                continue
        if has_ties:
            cost, ties.child_error = add_compensated(so_far, ties.error, move.step)
        if frontier.fronts:
            status = propose(frontier.fronts, row_of(frontier, index), cost)
            if status == DOMINATED:
                continue
            if status:
                return status
        states = registry.states + (other.registry.states if other else 0)
        if states >= frontier.most_states and not old:
            return TOO_MANY_STATES
        estimate = move.estimate_or_node if chunk.heuristic else 0
        if estimate == UNKNOWN:
            estimate = ask(chunk, chunk.heuristic, row_of(frontier, index))
        if estimate < 0:
            return estimate
        is_goal = ask(chunk, chunk.is_goal, row_of(frontier, index)) if frontier.is_eager else 0
        if is_goal < 0:
            return is_goal
        f_value = cost if estimate == DEAD_END else add_words(is_mixed, is_signed, cost, estimate)
        if f_value < 0:
            return f_value
        if status := encode_move(frontier, index):
            return status
        number = add_node(registry, (slot, old), frontier.current, cost, move.state, move.key)
        frontier.cost_bits |= f_value
        if has_ties:
            ties.errors[number] = ties.child_error
        if frontier.fronts:
            admit(frontier.fronts, number, frontier.current)
        if estimate != DEAD_END:
            priority, second = _rank(is_mixed, f_value), _rank(is_mixed, estimate)
            if is_signed:
                priority, second = signed_ranks(frontier.order, cost, estimate)
            elif is_mixed and frontier.order:
                priority, second = weighted_ranks(frontier.order, cost, estimate, frontier.expanded)
            elif has_ties and chunk.heuristic:
                priority = priority_of(ties, cost, estimate, frontier.f_value, frontier.estimate)
            push(frontier.open_list, priority, second, number)
        if is_goal and (cost <= frontier.limit or not frontier.found):
            frontier.found, frontier.limit = number, cost - 1
        if other:
            other.found = find(other.registry.index, move.key)
            if other.found:
                frontier.found = number
                return GOAL
    return 0


def ranks_of_first(frontier: Frontier) -> tuple[int, int]:
    """The f and the estimate of the first open node, as floats' bits, even among ints."""
    heap = frontier.open_list.heap
    return (heap[0], heap[1]) if frontier.chunk.is_mixed else (rank_of(heap[0]), rank_of(heap[1]))


def expand_best(frontier: Frontier) -> int:
    """Expand the most promising node, until that is a goal or past the limit, or there is none."""
    chunk, queue = frontier.chunk, frontier.open_list
    while frontier.current or queue.size:
        if frontier.current:
            if status := expand_current(frontier, relax):
                return status
            continue
        priority, number = queue.heap[0], queue.heap[2]
        node = node_at(frontier.registry, number)
        if node[COST] >= 0:
            if frontier.work >= frontier.pause:
                return PAUSED
            frontier.bound = max(frontier.bound, priority)
            if priority > frontier.limit:
                return OUT_OF_REACH
            if (
                chunk.is_goal
                and not frontier.is_eager
                and (status := ask_is_goal(chunk, node + STATE))
            ):
                frontier.found = number
                return status
            frontier.current, (frontier.f_value, frontier.estimate) = (
                number,
                ranks_of_first(frontier),
            )
            frontier.expanded += 1
        pop(queue)
    return 0
