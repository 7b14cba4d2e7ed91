"""What a problem is: a start, the moves from a state, and a goal test."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Hashable, Iterable
from types import FunctionType
from typing import Any, Generic, Protocol

from typing_extensions import TypeVar

State = TypeVar("State", default=Any)
Action = TypeVar("Action", default=Any)
Action_co = TypeVar("Action_co", covariant=True, default=Any)


class Space(Protocol[State, Action_co]):
    """A problem that needs no goal: all that :func:`layers` and :func:`census` ask for."""

    def initial_state(self) -> State:
        """The state to start from."""

    def successors(self, state: State, /) -> Iterable[tuple[Action_co, State]]:
        """Each move from ``state``, as ``(action, next_state)``."""


class ProblemLike(Space[State, Action_co], Protocol):
    """Any object with the three required methods of :class:`Problem`.

    Its other attributes mean nothing to the engine: hooks such as ``state_key`` need a subclass of
    :class:`Problem`.
    """

    def is_goal(self, state: State, /) -> bool:
        """Whether ``state`` solves the problem."""


class Problem(ABC, Generic[State, Action]):
    """The rules of a search. Subclass it with a plain class, a dataclass or an attrs class.

    Method names that start with ``search_`` are reserved for hooks.

    >>> from statesearch import Problem, solve
    >>> class ReachTen(Problem[int, str]):
    ...     def initial_state(self):
    ...         return 1
    ...     def successors(self, state):
    ...         yield "add one", state + 1
    ...         yield "double", state * 2
    ...     def is_goal(self, state):
    ...         return state == 10
    >>> solve(ReachTen()).unwrap().states
    (1, 2, 4, 5, 10)
    """

    __slots__ = ()

    @abstractmethod
    def initial_state(self) -> State:
        """The state to start from. Any hashable value is a state, and states need no order."""

    @abstractmethod
    def successors(self, state: State, /) -> Iterable[tuple[Action, State]]:
        """Each move from ``state``, as ``(action, next_state)``. An action is any object.

        It must be pure, because an engine may call it again: leave ``state`` unchanged, and give
        the same moves in the same order each time.
        """

    @abstractmethod
    def is_goal(self, state: State, /) -> bool:
        """Whether ``state`` solves the problem. Like every method, it leaves it unchanged."""

    def state_key(self, state: State, /) -> Hashable:
        """Override this to count states with equal keys as one.

        Use it for symmetry, or for states that are not hashable. States with equal keys must agree
        on :meth:`is_goal`, and have as many moves to each key at the same costs. Solutions still
        hold real states and legal moves.
        """
        return state

    def step_cost(self, state: State, action: Action, next_state: State, /) -> float:
        """Override this to give moves a cost other than 1: an int or a float, at least 0.

        ``math.inf`` closes the move: no call that uses costs takes it.
        """
        return 1

    def heuristic(self, state: State, /) -> float:
        """Override this to guide A* and IDA* with an estimate of the cost from here to a goal.

        It must never be above the true cost. It need not be consistent. ``math.inf`` says that no
        goal can be reached from ``state``.
        """
        return 0

    def goal_states(self) -> Iterable[State]:
        """Override this to search backward: every state for which :meth:`is_goal` is true.

        With :meth:`state_key`, one state for each key is enough.
        """
        raise NotImplementedError

    def predecessors(self, state: State, /) -> Iterable[tuple[Action, State]]:
        """Override this to search backward: each move into ``state``, as ``(action, earlier)``.

        ``action`` is the forward move, which leads from ``earlier`` to ``state``.
        """
        raise NotImplementedError

    def is_reversible(self) -> bool:
        """Override this to return ``True`` if every move can be undone by one move.

        :func:`layers` and :func:`census` then forget old layers, and a backward search needs no
        :meth:`predecessors`. Searches test the claim on a sample of states.
        """
        return False

    def search_successors(self, state: State, /) -> Iterable[tuple[Action, State]]:
        """Override this to give :func:`solve` fewer moves to try: some of :meth:`successors`.

        If a goal can be reached from ``state``, they must include the first move of at least one
        best solution from it. Every other call still sees every move.
        """
        return self.successors(state)

    def search_dominance(self, state: State, /) -> tuple[Hashable, tuple[float, ...]]:
        """Override this to let :func:`solve` drop states that others beat: ``(group, measures)``.

        ``group`` is any hashable value, and ``measures`` a tuple of numbers, less being better. A
        state is dropped when another of its group was reached at no more cost, and is no worse in
        any measure. You promise that the other can then do all that it can, as cheaply, and
        without passing through it. A* and the anytime search use this, and nothing else does.
        """
        raise NotImplementedError

    def search_guide(self, start: State, check: Callable[..., None], /) -> Any:
        """Override this to lead the anytime search to a first solution from ``start``.

        Return a guide, which has larger moves and sorts states by their features; a list of guides,
        which take turns; or ``None``. A guide promises nothing, so it may leave out any move.
        ``check`` is as for :meth:`search_prepare`. No other search calls this.
        """
        return None

    def search_check_start(self, state: State, /) -> None:
        """Override this to raise ``ValueError`` if ``state`` is no state of this problem.

        It is called for each of a caller's ``starts``, before the search.
        """

    def search_prepare(self, check: Callable[..., None], /) -> None:
        """Override this to build large tables within a search's ``timeout`` and ``max_memory``.

        Every search calls it first, before it asks for a move, a key, a goal or an estimate. Call
        ``check()`` often, and ``check(size)`` before taking ``size`` bytes at once. At a limit that
        raises an exception, which you must let pass, so store a table only once it is whole.
        """

    def search_ignored_hooks(self) -> Container[str]:
        """Override this to name hooks that searches must do without, though the class has them.

        Use it where a hook holds only for some instances, or only until a subclass changes the
        rules. Searches then act as if it were not overridden.
        """
        return ()

    def render(self, state: State, /) -> str:
        """Override this to give a text picture of ``state``, for :meth:`Solution.render`."""
        raise NotImplementedError

    @staticmethod
    def from_functions(
        start: _S,
        successors: Callable[[_S], Iterable[tuple[_A, _S]]],
        is_goal: Callable[[_S], bool],
        *,
        state_key: Callable[[_S], Hashable] | None = None,
        step_cost: Callable[[_S, _A, _S], float] | None = None,
        heuristic: Callable[[_S], float] | None = None,
        goal_states: Callable[[], Iterable[_S]] | None = None,
        predecessors: Callable[[_S], Iterable[tuple[_A, _S]]] | None = None,
        is_reversible: Callable[[], bool] | None = None,
        search_successors: Callable[[_S], Iterable[tuple[_A, _S]]] | None = None,
        search_dominance: Callable[[_S], tuple[Hashable, tuple[float, ...]]] | None = None,
        search_guide: Callable[[_S, Callable[..., None]], object] | None = None,
        search_check_start: Callable[[_S], object] | None = None,
        search_prepare: Callable[[Callable[..., None]], object] | None = None,
        render: Callable[[_S], str] | None = None,
    ) -> Problem[_S, _A]:
        """A problem made of a start state and plain functions, one for each method.

        >>> from statesearch import Problem, solve
        >>> count = Problem.from_functions(0, lambda n: [("up", n + 1)], lambda n: n == 3)
        >>> solve(count).unwrap().actions
        ('up', 'up', 'up')
        """
        return _FunctionProblem(
            start,
            successors,
            is_goal,
            state_key=state_key,
            step_cost=step_cost,
            heuristic=heuristic,
            goal_states=goal_states,
            predecessors=predecessors,
            is_reversible=is_reversible,
            search_successors=search_successors,
            search_dominance=search_dominance,
            search_guide=search_guide,
            search_check_start=search_check_start,
            search_prepare=search_prepare,
            render=render,
        )


HOOKS = tuple(
    name
    for name, member in vars(Problem).items()
    if isinstance(member, FunctionType) and name[0] != "_"
    if name not in Problem.__abstractmethods__
)
"""The names of the optional methods."""

_S = TypeVar("_S")
_A = TypeVar("_A")


class _FunctionProblem(Problem[State, Action]):
    # The functions stand in for the methods, so engines call them with no wrapper between.
    __slots__ = ("__dict__", "_start", "is_goal", "successors")

    successors: Callable[[State], Iterable[tuple[Action, State]]]
    is_goal: Callable[[State], bool]

    def __init__(
        self,
        start: State,
        successors: Callable[[State], Iterable[tuple[Action, State]]],
        is_goal: Callable[[State], bool],
        **hooks: object,
    ) -> None:
        self._start = start
        self.successors = successors
        self.is_goal = is_goal
        vars(self).update({name: hook for name, hook in hooks.items() if hook is not None})

    def initial_state(self) -> State:
        return self._start


def has_hook(problem: object, name: str) -> bool:
    """Whether the problem overrides this optional method of :class:`Problem`, and wants it used."""
    if not isinstance(problem, Problem) or not _overrides(problem, name):
        return False
    return name not in problem.search_ignored_hooks()


def _overrides(problem: object, name: str) -> bool:
    hook = getattr(problem, name)
    return hook is not None and getattr(hook, "__func__", hook) is not getattr(Problem, name)
