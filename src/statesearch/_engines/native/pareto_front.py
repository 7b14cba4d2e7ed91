"""One group's Pareto front: a short linked list of *labels*, or a k-d trie of such lists.

Labels and branches lie in one buffer, and are named by their 32-bit places in it. A label is the
place of the next label and the number of its node, then its *point*: the cost and the measures, as
words that sort as the numbers do. No two labels of a front have the same measures.

A branch parts the labels below it at the highest bit in which they differ in one measure, its
*axis*. So no order of arrival calls for rebalancing. It holds a link for work lists, a node's
number, its axis (where a label has its cost, and less than any), its two children, the least value
of the upper child's half of the axis, and the low and high corners of the box around its points.
"""

from __future__ import annotations

from statesearch._compiler import Halves, Struct, Words, float_bits
from statesearch._engines.native.costs import FIRST_FLOAT, rank_of
from statesearch._engines.native.storage import COST, StateRegistry, node_at
from statesearch._engines.native.ties import TIE_ULPS, Ties, is_no_dearer
from statesearch._state import HIGHEST, LOWEST

__unchecked__ = True

POINT = 1
"""A place in a label."""
_AXIS, _CHILDREN, _SPLIT, _BOX = 1, 2, 3, 4
"""Places in a branch."""
_NEXT, _NODE = 0, 1
"""Places in the links, which are the first word of either."""
_LOWER, _UPPER = 0, 1
_LONGEST_LIST = 8
_ZERO = float_bits(FIRST_FLOAT)


class Labels(Struct):
    """The buffer of a frontier's fronts. The label of a *candidate* is written at ``used``."""

    registry: StateRegistry
    ties: Ties
    words: Words
    used: int
    room: int
    width: int
    """The length of the candidate's point."""
    removed: int
    """The number of labels that it has removed."""


def cost_in_label(is_mixed: int, cost: int) -> int:
    """A word that sorts as costs do, and stays the same for an int when floats take over."""
    return rank_of(cost) - _ZERO if is_mixed or cost < FIRST_FLOAT else cost - FIRST_FLOAT


def most_measures(labels: Labels) -> int:
    """The most for which there is room for a label and a branch. It may be below 0."""
    return (labels.room - labels.used - POINT - _BOX) // 3 - 1


def latest_node(labels: Labels, front: int) -> int:
    """The node that was last added to a front."""
    return _links(labels, front)[_NODE]


def _links(labels: Labels, place: int) -> Halves:
    return Halves.at((labels.words + place).address)


def _children(labels: Labels, branch: int) -> Halves:
    return _links(labels, branch + _CHILDREN)


def _is_branch(labels: Labels, place: int) -> bool:
    """Place 0 is the empty list, so the buffer starts with two words that no label has."""
    return labels.words[place + _AXIS] < -_ZERO


def _is_at_most(labels: Labels, point: Words, other: Words) -> bool:
    """``<=`` in every measure, and in cost unless the two costs are near enough to tie."""
    is_at_most = point[0] - (TIE_ULPS if labels.ties else 0) <= other[0]
    for axis in range(1, labels.width):
        is_at_most &= point[axis] <= other[axis]
    return is_at_most


def _error(labels: Labels, label: int) -> int:
    ties = labels.ties
    return ties.child_error if label == labels.used else ties.errors[_links(labels, label)[_NODE]]


def _dominates(labels: Labels, label: int, other: int) -> bool:
    point, its_point = labels.words + label + POINT, labels.words + other + POINT
    return _is_at_most(labels, point, its_point) and (
        not labels.ties
        or is_no_dearer(
            labels.ties,
            point[0] + _ZERO,
            _error(labels, label),
            its_point[0] + _ZERO,
            _error(labels, other),
        )
    )


def is_dominated(labels: Labels, front: int) -> bool:
    """Whether a label of the front dominates the candidate."""
    point, place, waiting = labels.words + labels.used + POINT, front, 0
    while True:
        while _is_branch(labels, place):
            branch = labels.words + place
            if not _is_at_most(labels, branch + _BOX, point):
                place = 0
            elif point[branch[_AXIS] - LOWEST] < branch[_SPLIT]:
                place = _children(labels, place)[_LOWER]
            else:
                _links(labels, place)[_NEXT], waiting = waiting, place
                place = _children(labels, place)[_UPPER]
        while place:
            if _dominates(labels, place, labels.used):
                return True
            place = _links(labels, place)[_NEXT]
        if not waiting:
            return False
        place, waiting = _children(labels, waiting)[_LOWER], _links(labels, waiting)[_NEXT]


def add_candidate(labels: Labels, front: int, number: int, parent: int) -> int:
    """Add it as this node, and give the front's new place.

    The labels that it dominates are removed, and their nodes go stale, but for ``parent``.
    """
    label = labels.used
    front = _remove_dominated(labels, front, parent)
    labels.used += POINT + labels.width
    _links(labels, label)[_NODE] = number
    front = _insert(labels, front, label)
    _links(labels, front)[_NODE] = number
    return front


def _remove_dominated(labels: Labels, front: int, parent: int) -> int:
    """Gives the place of what is left."""
    if not _is_branch(labels, front):
        return _filter(labels, front, parent)
    point, waiting, visited = labels.words + labels.used + POINT, front, 0
    labels.removed, _links(labels, front)[_NEXT] = 0, 0
    while waiting:
        branch, children = labels.words + waiting, _children(labels, waiting)
        links = _links(labels, waiting)
        waiting, links[_NEXT], visited = links[_NEXT], visited, waiting
        for side in range(point[branch[_AXIS] - LOWEST] >= branch[_SPLIT], 2):
            child = children[side]
            if not _is_branch(labels, child):
                children[side] = _filter(labels, child, parent)
            elif _is_at_most(labels, point, labels.words + child + _BOX + labels.width):
                _links(labels, child)[_NEXT], waiting = waiting, child
    while visited and labels.removed:  # Children come before their parents.
        children = _children(labels, visited)
        for side in range(2):
            children[side] = _collapsed(labels, children[side])
        _fit_box(labels, visited)
        visited = _links(labels, visited)[_NEXT]
    return _collapsed(labels, front)


def _filter(labels: Labels, first: int, parent: int) -> int:
    """Remove from a list the labels that the candidate dominates. Gives the first that is left."""
    head = last = _links(labels, labels.used)
    head[_NEXT] = place = first
    while place:
        links = _links(labels, place)
        if _dominates(labels, labels.used, place):
            last[_NEXT] = links[_NEXT]
            labels.removed += 1
            if links[_NODE] != parent:
                node_at(labels.registry, links[_NODE])[COST] = -1
        else:
            last = links
        place = links[_NEXT]
    return head[_NEXT]


def _collapsed(labels: Labels, place: int) -> int:
    """The other child of a branch that has an empty one. Anything else stays in its place."""
    if _is_branch(labels, place):
        children = _children(labels, place)
        if not (children[_LOWER] and children[_UPPER]):
            return children[_LOWER] | children[_UPPER]
    return place


def _insert(labels: Labels, front: int, label: int) -> int:
    """Gives the front's new place."""
    point, root = labels.words + label + POINT, _links(labels, 0)
    link, axis, root[0] = root, 0, front
    while _is_branch(labels, link[0]):
        branch = labels.words + link[0]
        axis, low, high = branch[_AXIS] - LOWEST, branch + _BOX, branch + _BOX + labels.width
        split = _split_between(min(low[axis], point[axis]), max(high[axis], point[axis]))
        if split != branch[_SPLIT]:
            _links(labels, label)[_NEXT] = 0
            lower, upper = (label, link[0]) if point[axis] < split else (link[0], label)
            link[0] = _new_branch(labels, axis, split, lower, upper)
            return root[0]
        _widen(labels, low, point)
        link = _children(labels, link[0]) + (point[axis] >= split)
    _links(labels, label)[_NEXT], place, length = link[0], link[0], 1
    while place:
        place, length = _links(labels, place)[_NEXT], length + 1
    link[0] = label if length <= _LONGEST_LIST else _split_list(labels, label, axis)
    return root[0]


def _split_between(low: int, high: int) -> int:
    """Of the numbers above ``low`` and up to ``high``, that which ends in the most zero bits."""
    return 0 if low < 0 <= high else high & -1 << (low ^ high).bit_length() - 1


def _split_list(labels: Labels, first: int, axis: int) -> int:
    """Make a branch of a list, on the next axis after this one in which its labels differ."""
    low = high = 0
    while low == high:
        axis, low, high, place = axis % (labels.width - 1) + 1, HIGHEST, -HIGHEST, first
        while place:
            value = labels.words[place + POINT + axis]
            low, high, place = min(low, value), max(high, value), _links(labels, place)[_NEXT]
    split, lower, upper, place = _split_between(low, high), 0, 0, first
    while place:
        links = _links(labels, place)
        if labels.words[place + POINT + axis] < split:
            place, links[_NEXT], lower = links[_NEXT], lower, place
        else:
            place, links[_NEXT], upper = links[_NEXT], upper, place
    return _new_branch(labels, axis, split, lower, upper)


def _new_branch(labels: Labels, axis: int, split: int, lower: int, upper: int) -> int:
    place, children = labels.used, _children(labels, labels.used)
    labels.used += _BOX + 2 * labels.width
    labels.words[place + _AXIS], labels.words[place + _SPLIT] = LOWEST + axis, split
    children[_LOWER], children[_UPPER] = lower, upper
    _fit_box(labels, place)
    return place


def _fit_box(labels: Labels, branch: int) -> None:
    """Make a branch's box the least that holds its children."""
    box, width = labels.words + branch + _BOX, labels.width
    for axis in range(width):
        box[axis], box[width + axis] = HIGHEST, -HIGHEST
    for side in range(2):
        place = _children(labels, branch)[side]
        if _is_branch(labels, place):
            _widen(labels, box, labels.words + place + _BOX)
            _widen(labels, box, labels.words + place + _BOX + width)
            continue
        while place:
            _widen(labels, box, labels.words + place + POINT)
            place = _links(labels, place)[_NEXT]


def _widen(labels: Labels, box: Words, point: Words) -> None:
    high = box + labels.width
    for axis in range(labels.width):
        box[axis], high[axis] = min(box[axis], point[axis]), max(high[axis], point[axis])
