"""A*, which with no heuristic is Dijkstra's search.

States are taken by least cost plus estimate, then by least estimate, then in the order found. One
that is reached again more cheaply is queued again, so the heuristic need not be consistent.

Once a search has met a float, it adds and compares as ``ties`` says. One with no goal does not: it
makes a table, which holds the least plain sums.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf
from operator import le
from typing import Any, Final, Protocol

import attrs

from statesearch._core import Rules, Watch
from statesearch._engines.python.base import Moves, PythonBase, explain
from statesearch._engines.python.dominance import ParetoFronts
from statesearch._engines.python.paths import ROOT, states_along
from statesearch._engines.search import whole_part
from statesearch._engines.tables import ListedRows
from statesearch._engines.ties import (
    ANY_MOVES,
    add,
    f_value,
    is_out_of_reach,
    is_shortcut,
    no_dearer_within,
)

Node = tuple[float, float, int, float, Hashable, Any, Any]
"""Cost plus estimate, estimate, serial number, cost, key, state, and the parent's node.

Serial numbers differ, so comparing nodes never compares states. Where a side has a ``frontier``, a
node has the number of its move in place of its state.
"""
F_VALUE: Final = 0
ESTIMATE: Final = 1
SERIAL: Final = 2
COST: Final = 3
KEY: Final = 4
STATE: Final = 5
MOVE: Final = 5
PARENT: Final = 6
_BEFORE_THE_STARTS: Any = 0, 0, 0, 0, None, ROOT, None
_DROPPED: Any = 0, 0, 0, inf, None, None, None
"""In place of the node of a dominated state, which may yet be reached more cheaply."""


class Order(Protocol):
    """Another order than A*'s, in which a node's first two parts are its priorities."""

    def priorities(self, cost: float, estimate: float) -> tuple[float, float]:
        """Those of a new node."""

    def replaces(self, known: Node, parent: Node, cost: float, is_cheaper: bool) -> bool:
        """Whether a move from ``parent``, which comes to this cost, opens a known state again."""


@attrs.define
class Side:
    """A search in one direction."""

    rules: Rules
    on_node: Callable[[Node, Any], object] | None = None
    """It is given each new node, and its state."""
    best: dict[Hashable, Node] = attrs.Factory(dict)
    queue: list[Node] = attrs.Factory(list)
    replaced: set[int] = attrs.Factory(set)
    """The serial numbers of nodes that cheaper ones have replaced."""
    room: int = 0
    """The size of ``best`` at which the limits must next be checked."""
    fronts: ParetoFronts[Node] = attrs.Factory(ParetoFronts)
    has_ties: bool = True
    has_floats: bool = False
    """Whether it has ties, and has met a float among the costs or the estimates."""
    keeps_states: bool = False
    """Whether the caller will ask for any state, and not only for a path."""
    order: Order | None = None
    frontier: dict[int, Any] | None = attrs.field(init=False)
    """The state of each node that is yet to be expanded, by serial number, if nodes have none."""

    @frontier.default
    def _first_frontier(self) -> dict[int, Any] | None:
        is_in_nodes = self.keeps_states or self.rules.state_key is None
        return None if is_in_nodes else {}

    def state(self, node: Node) -> Any:
        """The state of a node that is yet to be expanded."""
        return node[STATE] if self.frontier is None else self.frontier[node[SERIAL]]

    def discard(self, serial: int) -> None:
        """Forget a replaced node that has come off the queue."""
        self.replaced.remove(serial)
        if self.frontier is not None:
            del self.frontier[serial]

    def first(self) -> Node | None:
        """The head of the queue, after dropping nodes that cheaper ones have replaced."""
        queue = self.queue
        while queue and queue[0][SERIAL] in self.replaced:
            self.discard(heappop(queue)[SERIAL])
        return queue[0] if queue else None

    def drop(self, node: Node) -> None:
        """Keep a dominated node from being expanded."""
        if self.best[node[KEY]] is node:
            self.best[node[KEY]] = _DROPPED
            self.replaced.add(node[SERIAL])


def nodes_to(node: Node) -> list[Node]:
    """The nodes from a start to this one."""
    nodes = []
    while node[PARENT] is not None:
        nodes.append(node)
        node = node[PARENT]
    return nodes[::-1]


class BestFirstBase(PythonBase):
    """What the searches by cost share."""

    def __init__(self, watch: Watch) -> None:
        super().__init__(watch)
        self.lower_bound: float = 0
        self._expanded = 0
        self.work = 0
        """The states expanded, and their open moves."""
        self._serials = count(1)
        self._fronts: list[dict[Any, Any]] = []

    @property
    def expanded(self) -> int:
        return self._expanded

    @property
    def depth(self) -> int:
        return whole_part(self.lower_bound)

    def least_memory(self, states: int, key_bytes: int) -> int:
        return super().least_memory(states, key_bytes + sys.getsizeof(_DROPPED))

    def _open(self, side: Side) -> None:
        self._tables.append(side.best)
        self._queues.append(side.queue)
        self._fronts.append(side.fronts.groups)
        if side.frontier is not None:
            self._fronts.append(side.frontier)
        self._add_roots(side, side.rules.starts, 0)

    def _add_roots(self, side: Side, states: Iterable[Any], cost: float) -> None:
        """Open these states at this cost, with no parents."""
        if side.frontier is not None:
            side.frontier[0] = ROOT
        moves = ((None, state) for state in states)
        self._expand(side, [(0, 0, 0, cost, None, ROOT, None)], lambda _: moves)

    def _path_to(self, side: Side, node: Node) -> list[Any]:
        """The states from a start to this node."""
        if side.frontier is None:
            return [each[STATE] for each in nodes_to(node)]
        steps = ((each[KEY], each[MOVE]) for each in nodes_to(node))
        walk = states_along(steps, side.rules, self._watch.check_after_grace(self))
        # Among floats that tie, or moves whose order changes, a replay may find a cheaper move.
        return walk if walk.cost == node[COST] and not side.has_floats else list(walk)

    def _up_to(self, pause: float, nodes: Iterator[Node]) -> Iterator[Node]:
        """The nodes, until the work reaches ``pause``."""
        while self.work < pause and (node := next(nodes, None)):
            yield node

    def _expand(self, side: Side, nodes: Iterable[Node], successors: Moves) -> None:
        """Queue each successor of these nodes that is new or cheaper, and not dominated."""
        rules, best, queue, on_node = side.rules, side.best, side.queue, side.on_node
        state_key, estimate_of, serials = rules.state_key, rules.estimate, self._serials
        fronts = side.fronts if rules.search_dominance else None
        has_floats, frontier, order = side.has_floats, side.frontier, side.order
        for parent in nodes:
            state = parent[STATE] if frontier is None else frontier.pop(parent[SERIAL])
            so_far = parent[COST]
            is_weighted = rules.step_cost is not None and state is not ROOT
            step: float = 0 if state is ROOT else 1
            cost, child, key, moves = so_far + step, None, None, 0
            try:
                for action, child in successors(state):
                    if is_weighted:
                        if (step := rules.cost(state, action, child)) == inf:
                            continue
                        cost = so_far + step
                        if type(step) is float:
                            has_floats = side.has_floats = side.has_ties
                    moves += 1
                    key = child if state_key is None else state_key(child)
                    if (known := best.get(key)) is not None:
                        if has_floats:
                            is_better = is_shortcut(so_far, step, known[COST])
                        else:
                            is_better = cost < known[COST]
                        if order is not None:
                            is_better = order.replaces(known, parent, cost, is_better)
                        if not is_better:
                            continue
                    if has_floats:
                        cost = add(so_far, step)
                    if fronts is not None:
                        group, measures = rules.dominance(child)
                        if rival := fronts.unlike(group, measures):
                            raise rules.unlike_measures(child, self._path_to(side, rival)[-1])
                        is_no_dearer = no_dearer_within(step) if has_floats else le
                        if fronts.dominates(group, cost, measures, is_no_dearer):
                            continue
                    if known is not None:
                        side.replaced.add(known[SERIAL])
                    elif len(best) >= side.room:
                        side.room = self._make_room(best)
                    second = estimate = estimate_of(child)
                    f = cost + estimate
                    if order is not None:
                        f, second = order.priorities(cost, estimate)
                    elif (has_floats or type(f) is float) and rules.heuristic and estimate != inf:
                        has_floats = side.has_floats = True
                        f = f_value(cost, estimate, step, parent[F_VALUE], parent[ESTIMATE])
                    kept = child if frontier is None else moves - 1
                    best[key] = node = f, second, next(serials), cost, key, kept, parent
                    if estimate != inf:
                        heappush(queue, node)
                        if frontier is not None:
                            frontier[node[SERIAL]] = child
                    if fronts is not None:
                        for beaten in fronts.add(group, cost, measures, node, is_no_dearer):
                            if beaten is not parent:
                                side.drop(beaten)
                    if on_node is not None:
                        on_node(node, child)
            except Exception as error:
                explain(rules, error, state, child, key)
                raise
            if state is not ROOT:
                self.work += 1 + moves

    def close(self) -> None:
        self._tables += self._fronts
        self._fronts = []
        super().close()


class PythonBestFirst(BestFirstBase):
    """Takes the most promising state until that is a goal."""

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(watch)
        is_table = rules.is_goal is None
        self._side = Side(rules, has_ties=not is_table, keeps_states=is_table)
        self._last: Node = _BEFORE_THE_STARTS
        self._goal: Node | None = None
        self._highest: float = 0

    def run(self) -> list[Any] | None:
        self._open(self._side)
        self._expand(self._side, self._until_a_goal(), self._moves(self._side.rules))
        return self.path()

    def advance(self, pause: int) -> bool:
        """Go on only until the work reaches ``pause``. Returns whether the search is over."""
        side = self._side
        side.room = 0
        if not side.best:
            self._open(side)
        self._expand(side, self._up_to(pause, self._until_a_goal()), self._moves(side.rules))
        return self.work < pause

    def path(self) -> list[Any] | None:
        """The states from a start to the goal that ended the search, if one did."""
        return self._goal and self._path_to(self._side, self._goal)

    def _until_a_goal(self) -> Iterator[Node]:
        rules, frontier = self._side.rules, self._side.frontier
        queue, replaced, is_goal = self._side.queue, self._side.replaced, rules.is_goal
        while queue:
            f, _, serial, _, _, state, _ = node = heappop(queue)
            if serial in replaced:
                self._side.discard(serial)
                continue
            if frontier is not None:
                state = frontier[serial]
            if f > self._highest:
                self._highest = f
                self._rise_to(node)
            try:
                if is_goal is not None and is_goal(state):
                    self._goal = node
                    return
            except Exception as error:
                rules.explain(error, state)
                raise
            self._last = node
            self._expanded += 1
            yield node

    def _rise_to(self, node: Node) -> None:
        """Take note of a node whose priority is higher than any before."""
        self.lower_bound, limits = node[F_VALUE], self._watch.limits
        f, reach = node[F_VALUE], limits.reach
        if f > reach and is_out_of_reach(f, reach, self._most_moves(node)):
            raise limits.out_of_reach()

    def _most_moves(self, node: Node) -> int:
        """In a solution through this node or, for a table, in the node's own path."""
        return ANY_MOVES if self._side.has_ties else len(nodes_to(node))

    def table(self) -> _Table:
        self._tables = []
        return _Table(self._side.best, self._last, self._expanded)


@attrs.frozen(eq=False)
class _Table:
    """With no heuristic, nodes are taken in order, so those up to the last taken are settled."""

    _best: dict[Hashable, Node]
    _last: Node
    _size: int

    def __len__(self) -> int:
        return self._size

    def _is_settled(self, node: Node) -> bool:
        return node is self._last or node < self._last

    def cost(self, key: Hashable) -> float | None:
        node = self._best.get(key)
        return node[COST] if node and self._is_settled(node) else None

    def path(self, key: Hashable) -> list[Any]:
        return [node[STATE] for node in nodes_to(self._best[key])]

    def items(self, *, keyed: bool = False) -> Iterator[tuple[Any, float]]:
        for node in filter(self._is_settled, self._best.values()):
            yield node[KEY] if keyed else node[STATE], node[COST]

    def rows(self) -> ListedRows | None:
        nodes = list(filter(self._is_settled, self._best.values()))
        return ListedRows.of([node[KEY] for node in nodes], [node[COST] for node in nodes])

    def for_compiler(self) -> dict[Hashable, float]:
        return dict(self.items(keyed=True))
