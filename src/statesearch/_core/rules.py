"""A problem as engines see it, and what to tell its author when it breaks the contract."""

from __future__ import annotations

import inspect
import math
import numbers
import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import attrs

from statesearch._core.errors import ProblemError, SearchError, StateNote, brief
from statesearch._core.labels import Labels
from statesearch._core.limits import LimitReached
from statesearch._core.predicates import checked
from statesearch._core.problem import has_hook
from statesearch._core.results import get_fields, set_fields

_WRITE = {
    "initial_state": "def initial_state(self), returning the state to start from",
    "successors": "def successors(self, state), yielding (action, next_state) pairs",
    "is_goal": "def is_goal(self, state), returning True or False",
    "state_key": "def state_key(self, state), returning a hashable value",
    "step_cost": "def step_cost(self, state, action, next_state), returning a number, 0 or more",
    "heuristic": "def heuristic(self, state), returning an estimate of the remaining cost",
    "goal_states": "def goal_states(self), returning a list of the goals",
    "predecessors": "def predecessors(self, state), yielding (action, earlier_state) pairs",
    "search_successors": "def search_successors(self, state), yielding (action, next_state) pairs",
    "search_dominance": "def search_dominance(self, state), returning (group, measures)",
    "search_guide": "def search_guide(self, start, check), returning a guide or a list of them",
    "search_check_start": "def search_check_start(self, state), raising ValueError for a bad one",
    "search_prepare": "def search_prepare(self, check), calling check() as it builds its tables",
    "is_reversible": "def is_reversible(self), returning True or False",
}
_ARGUMENTS = {
    "initial_state": 0,
    "goal_states": 0,
    "is_reversible": 0,
    "step_cost": 3,
    "search_guide": 2,
}
_YIELD_PAIRS = "Write `yield action, next_state`; the action may be None."
_MOST_MOVES_TO_INSPECT = 100_000

BARE_PAIRS = (
    "successors() seems to give bare states, which look like (action, next_state) pairs because "
    f"they have two parts. {_YIELD_PAIRS}"
)


class _MissingHook(ProblemError, ValueError):
    """A call asks for what the problem lacks."""


@attrs.frozen
class Rules:
    """A problem's start states and its methods, checked and bound."""

    problem: object
    starts: tuple[Any, ...]
    successors: Callable[[Any], Iterable[tuple[Any, Any]]]
    is_goal: Callable[[Any], object] | None
    """``None`` where goals are ignored."""
    state_key: Callable[[Any], Hashable] | None
    """``None`` where each state is its own key."""
    step_cost: Callable[[Any, Any, Any], Any] | None = None
    """``None`` where every move counts 1."""
    heuristic: Callable[[Any], Any] | None = None
    forgets: bool = False
    """Whether no move leads more than one layer back, and no path will be asked for."""
    mover: str = "successors"
    """What the user calls the method that gives the moves."""
    search_dominance: Callable[[Any], Any] | None = None
    guides: tuple[Any, ...] = ()
    """Each ``Guide``, for the anytime search."""
    made_of: tuple[tuple[str, object], ...] = ()
    """Where the methods are not the problem's own, what they call, each named for messages."""
    weights: tuple[float, float] | None = None
    """For a search that wants any solution, how much a state's cost and its estimate count in its
    turn. If neither does, the newest states go first."""
    is_maximizing: bool = False
    """Whether the problem's costs are rewards. :meth:`cost` and :meth:`estimate` negate them."""
    value: Callable[[Any, Any], Any] | None = None
    """The function of ``evaluate``."""
    labels: Labels | None = None
    """If the edges are to keep their actions. ``step_cost`` then gives their numbers."""
    expects_goal: bool = True
    """If not, a large search may forget its paths, and be run again if it needs one after all."""

    __getstate__, __setstate__ = get_fields, set_fields

    @classmethod
    def read(cls, problem: object, starts: Iterable[Any] | None, *, goals: bool) -> Rules:
        """The rules of ``problem``, or an error that says what is missing."""
        if isinstance(problem, type):
            name = problem.__name__
            raise ProblemError(
                f"{name} is a class, but the search needs an instance of it. Write {name}(...)."
            )
        if starts is None:
            _method(problem, "initial_state")
        successors = _method(problem, "successors")
        is_goal = checked(_method(problem, "is_goal"), "is_goal()") if goals else None
        state_key = _method(problem, "state_key") if has_hook(problem, "state_key") else None
        states = (ask(problem, "initial_state"),) if starts is None else _start_states(starts)
        rules = cls(problem, states, successors, is_goal, state_key)
        if starts is not None and (check := rules.hook("search_check_start")):
            for state in states:
                check(state)
        return rules

    def hook(self, name: str) -> Callable[..., Any] | None:
        """An optional method of the problem's, if it has it."""
        if not has_hook(self.problem, name):
            return None
        _check_signature(name, method := _method(self.problem, name))
        return method

    def require(self, name: str, asker: str) -> Callable[..., Any]:
        """An optional method, or an error that says who needs it."""
        if (method := self.hook(name)) is None:
            raise _MissingHook(
                f"{asker} needs {name}(). In a subclass of Problem, write {_WRITE[name]}."
            )
        return method

    def refuse_costs(self, asker: str, instead: str) -> None:
        """Raise ``ValueError`` if the problem has costs, which ``asker`` would ignore."""
        if self.hook("step_cost") is not None:
            name = type(self.problem).__name__
            name = "the problem" if name.startswith("_") else name
            raise ValueError(f"{asker} counts moves, but {name} has step_cost(). {instead}")

    def forgetting(self) -> Rules:
        """The rules for a search that needs no paths, and so may forget old layers if it can."""
        return attrs.evolve(self, forgets=self.is_reversible())

    def with_hooks(self, *names: str) -> Rules:
        """The rules with these hooks, such as ``step_cost``, where the problem has them."""
        hooks: dict[str, Any] = {name: self.hook(name) for name in names}
        return attrs.evolve(self, **hooks)

    def maximizing(self) -> Rules:
        """The rules with ``step_cost`` as a reward, and ``heuristic`` as a bound from above."""
        step_cost, heuristic = self.step_cost or _one, self.heuristic or _no_bound
        return attrs.evolve(self, step_cost=step_cost, heuristic=heuristic, is_maximizing=True)

    def with_labels(self, labels: Labels) -> Rules:
        """The rules for a search whose edges keep their actions."""
        return attrs.evolve(self, step_cost=labels.number, labels=labels)

    @property
    def least_cost(self) -> float:
        """What a solution costs at least, before anything is known."""
        return -math.inf if self.is_maximizing else 0

    def pruned(self) -> Rules:
        """The rules with only the moves that a search for one best solution needs."""
        name = "search_successors"
        fewer = self.hook(name)
        return self if fewer is None else attrs.evolve(self, successors=fewer, mover=name)

    def is_reversible(self) -> bool:
        """Whether the problem says that it is."""
        return has_hook(self.problem, "is_reversible") and bool(ask(self.problem, "is_reversible"))

    def cost(self, state: Any, action: Any, child: Any) -> float:
        """The cost of a move, checked. It is ``math.inf`` if the move is closed."""
        if self.step_cost is None:
            return 1
        given = self.step_cost(state, action, child)
        cost = given if type(given) is int else _number(given)
        if self.is_maximizing:
            if cost is not None and cost != math.inf:
                return -cost
            rule = "A reward must be an int or a float, below math.inf. -math.inf closes a move."
        elif cost is not None and cost >= 0:
            return cost
        else:
            rule = (
                "A cost must be an int or a float, and not negative or NaN. math.inf closes a move."
            )
            if cost is not None:
                rule += " For rewards of either sign, pass maximize=True to solve()."
        raise ProblemError(
            f"step_cost() gave {brief(given)} for a move between {brief(state)} and "
            f"{brief(child)}. {rule}"
        )

    def open_moves(self, state: Any) -> Iterator[tuple[Any, Any, float]]:
        """The action, the next state and the cost of each move that is not closed."""
        # A generator function would turn a StopIteration from successors() into a RuntimeError.
        return (
            (action, child, cost)
            for action, child in self.successors(state)
            if (cost := self.cost(state, action, child)) != math.inf
        )

    def estimate(self, state: Any) -> float:
        """The heuristic, checked. One below 0 would let a dearer goal be taken first."""
        if self.heuristic is None:
            return 0
        given = self.heuristic(state)
        estimate = given if type(given) is int else _number(given)
        if estimate is not None:
            return -estimate if self.is_maximizing else estimate if estimate > 0 else 0
        raise ProblemError(
            f"heuristic() gave {brief(given)} for the state {brief(state)}. It must give an int "
            f"or a float that is not NaN. {'-' * self.is_maximizing}math.inf marks a dead end."
        )

    def dominance(self, state: Any) -> tuple[Hashable, tuple[float, ...]]:
        """The state's group and its measures, checked."""
        assert self.search_dominance is not None
        given = self.search_dominance(state)
        if not isinstance(given, tuple) or len(given) != 2:
            fault = "It must give a pair, (group, measures)"
        elif not isinstance(given[1], tuple):
            fault = "The measures must be a tuple, even of one: write (group, (measure,))"
        elif None in (measures := tuple([x if type(x) is int else _number(x) for x in given[1]])):
            fault = "Each measure must be an int or a float that is not NaN"
        else:
            try:
                hash(given[0])
                return given[0], measures  # type: ignore[return-value]
            except TypeError as error:
                fault = f"The group must be hashable ({error}): use a tuple or a frozenset"
        raise ProblemError(
            f"search_dominance() gave {brief(given)} for the state {brief(state)}. {fault}."
        )

    def unlike_measures(self, state: Any, other: Any) -> ProblemError:
        """The error for two states of one group whose measures cannot be compared."""
        return ProblemError(
            f"search_dominance() gave the measures {brief(self.dominance(state)[1])} for the state "
            f"{brief(state)}, and {brief(self.dominance(other)[1])} for {brief(other)}. The states "
            "of a group must have as many measures as each other."
        )

    def key(self, state: Any) -> Hashable:
        """What tells ``state`` from other states."""
        return state if self.state_key is None else self.state_key(state)

    def checked_key(self, state: Any) -> Hashable:
        """The same, with a clear error if it cannot be made or is not hashable."""
        with self.explaining(state):
            key = self.key(state)
        self.check_key(key, state)
        return key

    def check_key(self, key: object, state: Any) -> None:
        """Raise :class:`ProblemError` if ``key``, which belongs to ``state``, is not hashable."""
        try:
            hash(key)
        except TypeError as error:
            what = f"the {type(key).__name__} {brief(key)}"
            if self.state_key is not None:
                raise ProblemError(
                    f"state_key() gave {what} for the state {brief(state)}. Keys must be "
                    f"hashable ({error}): return a tuple, with tuples inside it."
                ) from None
            is_start = any(state is start for start in self.starts)
            source = f"The start state is {what}" if is_start else f"{self.mover}() gave {what}"
            raise ProblemError(
                f"{source}. States must be hashable ({error}): use a tuple, a frozenset or a "
                "frozen class, or define state_key() in a subclass of Problem."
            ) from None

    def explain(self, error: Exception, state: Any) -> None:
        """Deal with an exception caught by the frame that was working on ``state``.

        If the problem broke the contract this raises :class:`ProblemError`. Otherwise the
        exception is the user's own: it gets a note, and the caller raises it again.
        """
        if isinstance(error, LimitReached):
            return
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        raised_by_engine = frame.f_globals.get("__name__", "").startswith("statesearch._")
        if raised_by_engine and isinstance(error, TypeError | ValueError):
            own = self
            if self.made_of:  # The fault is in the method that these rules call.
                own = attrs.evolve(self, successors=_method(self.problem, self.mover))
            _check_signature(self.mover, own.successors)
            for name in ("is_goal", "state_key"):
                if getattr(self, name) and callable(method := getattr(self.problem, name, None)):
                    _check_signature(name, method)
            own.check_pairs(state)
        if not isinstance(error, SearchError) and self.seems_to_give_bare_pairs():
            if isinstance(error, TypeError | AttributeError):
                raise ProblemError(
                    f"The search failed on the state {brief(state)} ({error}). {BARE_PAIRS}"
                ) from error
            error.add_note(BARE_PAIRS)
        error.add_note(StateNote.of(state))

    @contextmanager
    def explaining(self, state: Any) -> Iterator[None]:
        """Name ``state`` in any exception from the block."""
        try:
            yield
        except Exception as error:
            self.explain(error, state)
            raise

    def check_pairs(self, state: Any) -> None:
        """Raise :class:`ProblemError` if the successors of ``state`` are not pairs."""
        try:
            moves: Any = self.successors(state)
            items = (
                list(islice(moves, _MOST_MOVES_TO_INSPECT)) if isinstance(moves, Iterable) else None
            )
        except Exception:
            return
        if items is None:
            raise ProblemError(
                f"{self.mover}({brief(state)}) returned {brief(moves)}. Yield (action, next_state) "
                "pairs, or return a list of them, which is empty where there is no move."
            ) from None
        for item in items:
            try:
                _, _ = item
            except (TypeError, ValueError):
                raise ProblemError(
                    f"{self.mover}({brief(state)}) gave {brief(item)}, which is not an "
                    f"(action, next_state) pair. {_YIELD_PAIRS}"
                ) from None

    def seems_to_give_bare_pairs(self) -> bool:
        """Whether a start has two parts, and its first move is made just like it."""
        start = self.starts[0] if self.starts else None
        if not isinstance(start, tuple | list | str) or len(start) != 2:
            return False
        try:
            return _outline(next(iter(self.successors(start)))) == _outline(start)
        except Exception:
            return False


def _one(state: Any, action: Any, child: Any) -> int:
    return 1


def _no_bound(state: Any) -> float:
    return math.inf


def _number(value: Any) -> float | None:
    """The value as one of Python's own numbers, whose sums never wrap. NaN is not a number."""
    if type(value) is not float:
        if isinstance(value, numbers.Integral):
            return int(value)
        if not isinstance(value, numbers.Real):
            from decimal import Decimal

            # A finite Decimal cannot be added to a float, but an infinite one is never added.
            return float(value) if isinstance(value, Decimal) and value.is_infinite() else None
        if not isinstance(value, numbers.Rational):
            value = float(value)
    return value if value == value else None


def ask(problem: object, name: str) -> Any:
    """What a method that takes no arguments gives."""
    method = _method(problem, name)
    try:
        return method()
    except TypeError:
        _check_signature(name, method)
        raise


def _outline(value: object) -> object:
    return [_outline(part) for part in value] if isinstance(value, tuple | list) else type(value)


def _method(problem: object, name: str) -> Callable[..., Any]:
    method = getattr(problem, name, None)
    if callable(method):
        return method  # type: ignore[no-any-return]
    owner = type(problem).__name__
    found = f"{owner} has no {name}() method"
    if method is not None:
        found = f"{name} is {brief(method)}, not a method or a function"
    raise ProblemError(
        f"{found}. Write {_WRITE[name]}. With Problem.from_functions(), give a function for each "
        "method, such as a lambda."
    )


def _check_signature(name: str, method: Callable[..., Any] | None) -> None:
    code = getattr(getattr(method, "__func__", None), "__code__", None)
    if method is None or (code and code.co_argcount == 1 + _ARGUMENTS.get(name, 1)):
        return
    try:
        signature = inspect.signature(method)
    except (TypeError, ValueError):
        return
    try:
        signature.bind(*[None] * _ARGUMENTS.get(name, 1))
    except TypeError:
        raise ProblemError(f"{name}() takes the wrong arguments. Write {_WRITE[name]}.") from None


def _start_states(starts: object) -> tuple[Any, ...]:
    if isinstance(starts, str | bytes) or not isinstance(starts, Iterable):
        raise ValueError(
            f"starts must be a collection of states. For one, write starts=[{brief(starts)}]."
        )
    if states := tuple(starts):
        return states
    raise ValueError("starts is empty. Give at least one state, or leave it out.")
