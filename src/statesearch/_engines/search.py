"""What every engine provides, and how a path of states becomes a solution."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, cast

from statesearch._core import (
    Counts,
    Limits,
    ProblemError,
    Rules,
    SizedStates,
    Solution,
    Stats,
    brief,
    unchecked,
)
from statesearch._engines.tables import Rows
from statesearch._inspect import record_parts

if TYPE_CHECKING:
    from statesearch._compiler import Monitor, Program

_Move = TypeVar("_Move", bound=tuple[Any, ...])
"""An action and the next state, perhaps with more after them."""

_MOST_SCANNED = 1000
REMEMBERED, REMEMBERED_A_MOVE = 1024, 32
"""Without so many states, IDA* would walk every loop-free path of a small unsolvable puzzle."""


class AnySearch(Counts, Protocol):
    """What every kind of search has."""

    def close(self) -> None:
        """Let go of the search's memory and threads, without keeping the caller waiting."""


class Search(AnySearch, Protocol):
    """A breadth-first search that can be carried on a layer at a time.

    ``sizes`` counts whole layers. None of them holds a goal, so no solution is shorter than
    ``len(sizes)``.
    """

    @property
    def sizes(self) -> list[int]: ...

    @property
    def path(self) -> list[Any] | None:
        """The states from a start to the first goal, once one is found."""

    @property
    def exhausted(self) -> bool:
        """Whether every reachable state is in a whole layer."""

    def grow(self, max_depth: float) -> None:
        """Add one layer or more, none deeper than ``max_depth``, unless the search ends first.

        Raises ``LimitReached``, after which the whole layers can still be read.
        """

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        """The states of the last whole layer, or a :func:`sample`. They outlast the search."""


class PathSearch(AnySearch, Protocol):
    """A search that runs to its end in one call."""

    @property
    def lower_bound(self) -> float:
        """No solution costs less."""

    def run(self) -> list[Any] | None:
        """What was looked for, or ``None`` if there is none. Raises ``LimitReached``.

        That is the states along a best solution, unless the class says otherwise.
        """


class Counted(NamedTuple):
    """The best solutions, from an engine that has counted them itself."""

    total: int
    fewest_moves: int
    size: int
    least: Callable[[], Iterable[tuple[Any, float]]]
    """How many states lie on them, and what gives each with its least cost from a start."""


class CostTable(Protocol):
    """The least costs that a best-first search with no heuristic has settled."""

    def __len__(self) -> int: ...

    def cost(self, key: Hashable) -> float | None:
        """The cost of the state with this key, if it is there."""

    def path(self, key: Hashable) -> list[Any]:
        """The states from a start to the one with this key, which must be there."""

    def items(self, *, keyed: bool = False) -> Iterator[tuple[Any, float]]:
        """Each state, or else its key, and its cost."""

    def rows(self) -> Rows | None:
        """The keys as rows of ints, if they and the costs are whole numbers."""

    def for_compiler(self) -> Any:
        """An object that compiled code can read, whose ``get(key)`` is :meth:`cost`."""


class BestFirst(PathSearch, Protocol):
    """A* or, with no heuristic, Dijkstra's search."""

    def table(self) -> CostTable:
        """What was settled, even if a limit ended the search. It outlasts the search."""


class MachineCode(Protocol):
    """A problem that has been compiled."""

    def programs(self) -> Sequence[Program]:
        """All that its search runs."""


class Compilable(AnySearch, Protocol):
    """What a native search has, besides the protocol of its kind."""

    hands_back_states: bool
    """Whether the caller gets decoded states. It is set before :meth:`compile`."""
    is_finding: bool
    """Whether it is still at the work that its counts show."""

    def compile(self, monitor: Monitor | None = None) -> MachineCode:
        """Compile the problem, unless that has been done."""

    def decodes_exactly(self) -> bool:
        """Whether the states that it hands back are of the very classes that Python's would be."""


def compilable(native: AnySearch) -> Compilable:
    """A native search under its second protocol, since no annotation can ask for both."""
    return cast(Compilable, native)


class UntilGoal:
    """A :class:`Search` as a :class:`PathSearch`."""

    def __init__(self, search: Search, limits: Limits) -> None:
        self._search, self._limits = search, limits

    @property
    def engine(self) -> str:
        return self._search.engine

    @property
    def states(self) -> int:
        return self._search.states

    @property
    def expanded(self) -> int:
        return self._search.expanded

    @property
    def depth(self) -> int:
        return self._search.depth

    @property
    def lower_bound(self) -> int:
        return len(self._search.sizes)

    def run(self) -> list[Any] | None:
        search, most = self._search, self._limits.most_moves
        while search.path is None and not search.exhausted:
            if len(search.sizes) > most:
                raise self._limits.out_of_reach()
            search.grow(most)
        return search.path

    def close(self) -> None:
        self._search.close()


def code_key(sides: Sequence[Rules]) -> Hashable:
    """Equal for searches that run the same functions, on whatever data. It keeps no data alive."""
    methods = [
        getattr(method, "__func__", method)
        for x in sides
        for method in (
            *(x.successors, unchecked(x.is_goal), x.state_key),
            *(x.step_cost, x.heuristic, x.search_dominance, x.value),
            *(part for _, part in x.made_of),
        )
    ]
    codes = [getattr(method, "__code__", None) or type(method).__qualname__ for method in methods]
    guides = [code_key([guide.rules]) for x in sides for guide in x.guides]
    return type(sides[0].problem).__qualname__, *codes, *guides


def sample(size: int, most: int) -> range:
    """Up to ``most`` places below ``size``, from 0 and evenly spread."""
    return range(0, size, max(size // most, 1))[:most]


def whole_part(cost: float) -> int:
    """What a search by cost gives as its depth."""
    return int(cost) if 0 < cost < math.inf else 0


class Walk(list[Any]):
    """A path whose first moves have been made again already, which :func:`replay` need not do."""

    def __init__(self, mover: str) -> None:
        self.mover = mover
        """The method that gave those moves."""
        self.actions: list[Any] = []
        self.cost: float = 0


def replay(
    rules: Rules, path: Sequence[Any], stats: Stats, check: Callable[[], None] = lambda: None
) -> Solution[Any, Any]:
    """The solution along ``path``, with the states as the problem's own methods give them.

    Engines store no actions, which saves memory and lets an action be any object. ``check`` is
    called before each move.
    """
    actions: list[Any] = []
    cost: float
    total: float = 0
    if isinstance(path, Walk) and path.actions and path.mover == rules.mover:
        states, actions, total = path[: len(path.actions) + 1], path.actions[:], path.cost
    elif len(rules.starts) > 1:
        starts = ((None, start) for start in rules.starts)
        states = [next(_moves_to(rules, starts, path[0], rules.starts[0]))[1]]
    else:
        states = [rules.starts[0]]
    for step in path[len(states) :]:
        check()
        before = states[-1]
        try:
            if rules.step_cost is None:
                cost, (action, state) = 1, _first_move(rules, before, step)
            else:
                action, state, cost = cheapest_move(rules, before, step)
        except Exception as error:
            rules.explain(error, before)
            raise
        actions.append(action)
        states.append(state)
        total += cost
    return Solution(tuple(actions), tuple(states), len(actions), total, stats)


def _first_move(rules: Rules, source: Any, target: Any) -> tuple[Any, Any]:
    """The move to ``target`` itself, which needs no keys to find, or else one to its key."""
    if rules.state_key is not None and not _may_lack_baggage(target):
        try:
            wanted = {target}
            for action, state in islice(rules.successors(source), _MOST_SCANNED):
                if state in wanted:
                    return action, state
        except (TypeError, RecursionError):  # States with a key need not be hashable.
            pass
    return next(_moves_to(rules, rules.successors(source), target, source))


def _may_lack_baggage(state: Any) -> bool:
    """Whether it has a blank field, and so may equal another state than the one it stands for."""
    return any(x is None or (type(x) in (str, tuple) and not x) for x in record_parts(state))


def cheapest_move(rules: Rules, source: Any, target: Any) -> tuple[Any, Any, float]:
    """The first of the cheapest open moves to the key of ``target``."""
    if rules.state_key is None:  # With keys, costs come first: a closed move's state may have none.
        best, least = None, math.inf
        for action, state in rules.successors(source):
            is_match = state is target or state == target
            if is_match and (cost := rules.cost(source, action, state)) < least:
                best, least = (action, state, cost), cost
        if best is not None:
            return best
    return min(_moves_to(rules, rules.open_moves(source), target, source), key=lambda move: move[2])


def _moves_to(rules: Rules, moves: Iterable[_Move], target: Any, source: Any) -> Iterator[_Move]:
    """The moves to states with the key of ``target``. There must be one."""
    key_of, wanted, is_found = rules.key, rules.key(target), False
    for move in moves:
        key = key_of(move[1])
        if key is wanted or key == wanted:
            is_found = True
            yield move
    if not is_found:
        raise not_repeated(f"the state {brief(target)}", source)


def not_repeated(missing: str, source: Any) -> ProblemError:
    """The error for a move of the search's that is not there when it is replayed."""
    return ProblemError(
        f"A second call of successors() did not give {missing} after "
        f"{brief(source)}. It must give the same states each time and leave its argument "
        "unchanged, and equal states must compare equal: use tuples or frozen classes, or "
        "define state_key(). After a backward search, predecessors() or is_reversible() may "
        "be at fault. check_problem() looks for the cause."
    )
