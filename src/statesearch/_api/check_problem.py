"""``check_problem``: walking a problem's real states, and saying where it breaks its contract."""

from __future__ import annotations

import contextlib
import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from itertools import islice, starmap
from typing import Any, Generic, NamedTuple, TypeVar

import attrs

from statesearch._api.dominance_check import DominanceCheck, best_path
from statesearch._api.missed_hooks import missed_hooks
from statesearch._api.path_search import misestimate
from statesearch._api.prepare import prepare_or_raise
from statesearch._api.snapshots import Snapshotter
from statesearch._core import (
    LimitReached,
    Limits,
    ProblemError,
    ProblemLike,
    Request,
    Rules,
    SearchError,
    State_co,
    Watch,
    brief,
)
from statesearch._engines import (
    goal_states,
    is_above,
    not_undoable,
)
from statesearch._graphs import least_costs

State = TypeVar("State")

_MOST_MOVES = 10_000
_WORK_A_STATE = 1000
_PROBE_STATES_A_STATE = 5


@attrs.frozen
class Finding(Generic[State_co]):
    """One way in which a problem breaks its contract."""

    kind: str
    """What is at fault: ``"mutation"``, ``"nondeterminism"``, ``"identity"``, ``"state_key"``,
    ``"step_cost"``, ``"heuristic"``, ``"goal_states"``, ``"predecessors"``, ``"is_reversible"``,
    ``"search_successors"``, ``"search_dominance"``, ``"hook"`` for a method that looks like a hook
    but that no search calls, or ``"contract"`` for what stops any search, such as a state that is
    not hashable."""
    message: str
    """What is wrong, and what to do."""
    state: State_co
    """A state that shows it."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


def check_problem(
    problem: ProblemLike[State, object], max_states: int | None = 10_000, *, maximize: bool = False
) -> list[Finding[State]]:
    """Look for mistakes that would give a wrong answer with no error. A sound problem has none.

    It walks up to ``max_states`` real states, nearest to the start first, and gives the first
    :class:`Finding` of each kind, after one for each hook that is misspelt or on a plain object.
    It is a test and not a proof: a mistake further out is missed. The walk takes no closed move,
    and is shorter where states are huge.
    An exception in one of the problem's methods reaches the caller as itself.

    :param maximize: Check it for :func:`solve` with ``maximize=True``: its costs are rewards, and
        its heuristic is a bound from above.
    :raises ProblemError: A required method is missing, or takes the wrong arguments.

    >>> from statesearch import Problem, check_problem
    >>> def moves(n):
    ...     return [("up", n + 1)] if n < 5 else []
    >>> rules = 0, moves, lambda n: n == 5
    >>> check_problem(Problem.from_functions(*rules, heuristic=lambda n: 5 - n))
    []
    >>> [finding] = check_problem(Problem.from_functions(*rules, heuristic=lambda n: 3))
    >>> finding.kind, finding.state
    ('heuristic', 3)
    """
    request = Request.read(problem, goals=True, max_states=max_states)
    prepare_or_raise(request, Watch(request.limits))
    rules = request.rules.with_hooks("step_cost", "heuristic")
    walk = _Walk(rules.maximizing() if maximize else rules, request.limits.max_states)
    with contextlib.suppress(_Unsound):
        walk.run()
    missed = [Finding("hook", text, request.rules.starts[0]) for text in missed_hooks(problem)]
    return [*missed, *walk.findings.values()]


class _Unsound(Exception):
    """The moves themselves cannot be trusted, so other checks would only mislead."""


class _Move(NamedTuple):
    action: Any
    state: Any
    look: Hashable
    """The state's snapshot, as it was given."""
    key: Hashable


class _Walk:
    """A breadth-first walk over real states, and what it finds."""

    def __init__(self, rules: Rules, most: float) -> None:
        self.findings: dict[str, Finding[Any]] = {}
        self._rules, self._most = rules, most
        self._predecessors = rules.hook("predecessors")
        self._fewer = rules.hook("search_successors")
        self._dominance = DominanceCheck(rules) if rules.hook("search_dominance") else None
        self._is_reversible = rules.is_reversible()
        self._snapshotter = Snapshotter()
        self._is_cut_short = False
        self._goal_keys: set[Hashable] | None = None
        self._first_of_key: dict[Hashable, tuple[Any, bool, object]] = {}
        self._estimates: list[tuple[Any, Hashable, float]] = []
        self._goals: list[Hashable] = []
        self._moves_into: dict[Hashable, list[tuple[float, Hashable]]] = defaultdict(list)

    def _has_time(self) -> bool:
        """States that are huge, or have very many moves, use up the walk sooner."""
        return self._snapshotter.work < _WORK_A_STATE * max(self._most, 2000)

    def _note(self, kind: str, state: Any, message: str) -> None:
        self.findings.setdefault(kind, Finding(kind, message, state))

    def _give_up(self, kind: str, state: Any, message: str) -> _Unsound:
        self._note(kind, state, message)
        return _Unsound()

    @contextlib.contextmanager
    def _noting(self, kind: str, state: Any) -> Iterator[None]:
        """Make a finding of any ``ProblemError`` from the block."""
        try:
            with self._rules.explaining(state):
                yield
        except ProblemError as error:
            self._note(kind, state, str(error))

    def run(self) -> None:
        rules = self._rules
        if rules.hook("goal_states"):
            self._check_goal_states()
        queue = deque([self._move(None, rules.starts[0])])
        seen = {self._real(queue[0])}
        while queue and self._most and self._has_time():
            move, children = queue.popleft(), []
            with self._noting("contract", move.state):
                children = self._visit(move)
            for child in children:
                if len(seen) < self._most and self._real(child) not in seen:
                    seen.add(self._real(child))
                    queue.append(child)
        if rules.heuristic and not self.findings.keys() - {"is_reversible", "predecessors"}:
            self._check_heuristic()
        if self._dominance and not self.findings.keys() - {"is_reversible", "predecessors"}:
            with contextlib.suppress(ProblemError):  # It lies beyond the walk.
                if broken := self._dominance.broken_promise(_PROBE_STATES_A_STATE * self._most):
                    self._note("search_dominance", *broken)

    def _real(self, move: _Move) -> Hashable:
        return move.key if self._rules.state_key is None else (move.key, move.look)

    def _move(self, action: Any, state: Any) -> _Move:
        with self._rules.explaining(state):
            key = self._rules.key(state)
        try:
            self._rules.check_key(key, state)
        except ProblemError as error:
            self._note("contract", state, str(error))
            key = self._snapshotter.snapshot(key)
        return _Move(action, state, self._snapshotter.snapshot(state), key)

    def _moves(self, method: Callable[[Any], Any], name: str, move: _Move) -> list[_Move]:
        """What ``successors`` or ``predecessors`` gives, with an eye on its argument."""
        found = []
        for action, child in islice(method(move.state), _MOST_MOVES):
            found.append(self._move(action, child))
            self._check_unchanged(move, f"{name}() changed its argument")
        self._check_unchanged(move, f"{name}() changed its argument")
        self._is_cut_short |= len(found) == _MOST_MOVES
        return found

    def _successors(self, move: _Move) -> list[_Move]:
        return self._moves(self._rules.successors, "successors", move)

    def _check_unchanged(self, move: _Move, what: str) -> None:
        if self._snapshotter.snapshot(move.state) != move.look:
            raise self._give_up(
                "mutation",
                move.state,
                f"{what}, which is now {brief(move.state)}. Change a copy, and give each move a "
                "state of its own.",
            )

    def _visit(self, move: _Move) -> list[_Move]:
        """Check a state, and give its moves that are not closed."""
        rules, state = self._rules, move.state
        assert rules.is_goal is not None
        self._check_unchanged(move, "A state changed after successors() gave it")
        children = self._successors(move)
        self._check_repeatable(state, children, self._successors(move))
        is_goal, costs = bool(rules.is_goal(state)), [math.nan] * len(children)
        with self._noting("step_cost", state):
            costs = [rules.cost(state, child.action, child.state) for child in children]
        with self._noting("heuristic", state):
            self._estimates.append((state, move.key, rules.estimate(state)))
        self._check_unchanged(move, "is_goal(), step_cost() or heuristic() changed its argument")
        self._goals += [move.key] * is_goal
        priced = [each for each in zip(children, costs, strict=True) if each[1] != math.inf]
        open_moves = [child for child, _ in priced]
        for child, cost in priced:
            self._moves_into[child.key].append((cost, move.key))
        if is_goal and self._goal_keys is not None and move.key not in self._goal_keys:
            self._note("goal_states", state, f"goal_states() leaves out the goal {brief(state)}.")
        if rules.state_key is not None:
            self._check_key(move, is_goal, Counter(starmap(_priced, priced)))
        if self._fewer is not None:
            with self._noting("search_successors", state):
                self._check_fewer(self._fewer, move, children)
        if self._dominance is not None:
            ways = [(cost, child.key) for child, cost in priced]
            with self._noting("search_dominance", state):
                self._dominance.add(state, move.key, is_goal, ways, len(children) < _MOST_MOVES)
            self._check_unchanged(move, "search_dominance() changed its argument")
        if self._is_reversible:
            self._check_undoable(move, children)
        if self._predecessors is not None:
            backward = attrs.evolve(rules, successors=self._predecessors, mover="predecessors")
            with self._noting("predecessors", state):
                backward.check_pairs(state)
                self._check_predecessors(self._predecessors, move, open_moves)
        return open_moves

    def _check_repeatable(self, state: Any, first: list[_Move], second: list[_Move]) -> None:
        if len(first) == len(second):
            pairs = zip(first, second, strict=True)
            odd = next((pair for pair in pairs if not _is_same(*pair, by_action=True)), None)
            if odd is None:
                return
            if odd[0].look == odd[1].look and _is_same_action(*odd):
                raise self._give_up(
                    "identity",
                    odd[0].state,
                    f"Two states that look alike, {brief(odd[0].state)} and {brief(odd[1].state)}, "
                    "differ in == or in their hashes, so none would be recognised again. Use "
                    "tuples or frozen classes, or define state_key() to give a tuple.",
                )
        raise self._give_up(
            "nondeterminism",
            state,
            f"successors({brief(state)}) gave {_show(first)} and then {_show(second)}. It must "
            "give the same moves in the same order each time.",
        )

    def _check_key(self, move: _Move, is_goal: bool, moves: object) -> None:
        mine = move.state, is_goal, moves
        other, is_other_goal, other_moves = self._first_of_key.setdefault(move.key, mine)
        if is_goal != is_other_goal:
            difference = "only one of them is a goal"
        elif moves != other_moves and not self._is_cut_short and "step_cost" not in self.findings:
            difference = "they do not have the same number of moves to each key at each cost"
        else:
            return
        self._note(
            "state_key",
            move.state,
            f"state_key() makes one state of {brief(other)} and {brief(move.state)}, but "
            f"{difference}. Put what tells them apart in the key.",
        )

    def _check_fewer(self, fewer: Callable[[Any], Any], move: _Move, children: list[_Move]) -> None:
        self._rules.pruned().check_pairs(move.state)
        for child in self._moves(fewer, "search_successors", move):
            if self._lacks(children, child, by_action=True):
                raise ProblemError(
                    f"search_successors({brief(move.state)}) gives {_show([child])}, which "
                    "successors() does not. It may only leave moves out."
                )

    def _check_undoable(self, move: _Move, children: list[_Move]) -> None:
        for child in children:
            if self._has_time() and self._lacks(self._successors(child), move):
                message = not_undoable(move.state, child.action, child.state)
                return self._note("is_reversible", move.state, message)

    def _check_predecessors(
        self, predecessors: Callable[[Any], Any], move: _Move, children: list[_Move]
    ) -> None:
        # Equal keys stand for one state, whose moves may then go by other names.
        by_action, state = self._rules.state_key is None, move.state
        for child in children:
            given = self._moves(predecessors, "predecessors", child) if self._has_time() else None
            if given is not None and self._lacks(
                given, move._replace(action=child.action), by_action
            ):
                self._note(
                    "predecessors",
                    child.state,
                    f"{brief(child.action)} leads from {brief(state)} to {brief(child.state)}, but "
                    f"predecessors() gives {_show(given)} for that. It must give every move into a "
                    "state, under the name of the forward move.",
                )
        for earlier in self._moves(predecessors, "predecessors", move):
            wanted = move._replace(action=earlier.action)
            if self._has_time() and self._lacks(self._successors(earlier), wanted, True):
                self._note(
                    "predecessors",
                    state,
                    f"predecessors({brief(state)}) gives {_show([earlier])}, but successors() has "
                    "no such move from there. The action must be the forward move.",
                )

    def _lacks(self, moves: list[_Move], wanted: _Move, by_action: bool = False) -> bool:
        is_whole = len(moves) < _MOST_MOVES
        return is_whole and not any(_is_same(move, wanted, by_action=by_action) for move in moves)

    def _check_goal_states(self) -> None:
        rules, goals = self._rules, []
        assert rules.is_goal is not None
        with self._noting("goal_states", rules.starts[0]):
            goals = list(islice(goal_states(rules, "check_problem()"), _MOST_MOVES))
            if len(goals) < _MOST_MOVES:
                self._goal_keys = {self._move(None, goal).key for goal in goals}
        for goal in goals:
            with rules.explaining(goal):
                if not rules.is_goal(goal):
                    message = f"goal_states() gives {brief(goal)}, for which is_goal() is false."
                    return self._note("goal_states", goal, message)

    def _check_heuristic(self) -> None:
        """Compare each estimate with the cheapest way to a goal that was seen."""
        if not self._goals and not self._is_cut_short and self._has_time():
            # A heuristic that is too high tends to find a goal soon.
            watch = Watch(Limits(max_states=_PROBE_STATES_A_STATE * self._most))
            with contextlib.suppress(LimitReached, SearchError):
                for state in best_path(self._rules, watch) or ():
                    self._visit(self._move(None, state))
        if not self._goals:
            return
        left = least_costs(self._moves_into, self._goals)
        # An estimate may be the difference of numbers as large as the greatest cost.
        most = max(map(abs, left.values()))
        for state, key, estimate in self._estimates:
            if key in left and is_above(most - left[key] + estimate, most, len(left)):
                fault = misestimate(self._rules, state, left[key])
                side = "below that" if self._rules.is_maximizing else "above the true cost"
                return self._note("heuristic", state, f"{fault} It must never be {side}.")


def _priced(move: _Move, cost: float) -> Hashable:
    """Mirror images of a move may differ in how their costs were rounded."""
    return move.key, float(f"{cost:.9g}") if isinstance(cost, float) and cost % 1 else cost


def _is_same(a: _Move, b: _Move, *, by_action: bool) -> bool:
    return a.key in {b.key} and (not by_action or _is_same_action(a, b))


def _is_same_action(a: _Move, b: _Move) -> bool:
    return a.action is b.action or Snapshotter().snapshot(a.action) == Snapshotter().snapshot(
        b.action
    )


def _show(moves: list[_Move]) -> str:
    return brief([move[:2] for move in moves[:8]]) + " and more" * (len(moves) > 8)
