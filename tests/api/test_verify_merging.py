"""What ``state_key`` may merge under fairness, and in a random walk."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pytest

from statesearch import Counterexample, Problem, ProblemError, Verified, simulate, verify

ENGINES = ["python", "compiled"]


class Endless(Problem):
    def is_goal(self, state):
        return False


def first(action):
    return action[0]


@dataclass
class Record:
    left: int
    right: int

    def __getitem__(self, worker):
        return self.right if worker else self.left


class Uncomparable(Record):
    __eq__, __hash__ = object.__eq__, object.__hash__


MAKERS = {
    "tuple": lambda left, right: (left, right),
    "list": lambda left, right: [left, right],
    "dict": lambda left, right: {0: left, 1: right},
    "record": Record,
}


class Token(Endless):
    """Two workers pass a token. The one without it may end the game."""

    def __init__(self, make):
        self.make = make

    def initial_state(self):
        return self.make(1, 0)

    def successors(self, state):
        for worker in range(2):
            if state[worker] == 1:
                yield (worker, "passes"), self.make(state[1], state[0])
            elif state[worker] == 0:
                yield (worker, "ends"), self.make(2, 2)

    def state_key(self, state):
        return min(state[0], state[1]), max(state[0], state[1])


class ExactToken(Token):
    def state_key(self, state):
        return state[0], state[1]


ENDS = {"eventually": {"over": lambda state: state[0] == 2}, "weak_fairness": first}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", MAKERS)
def test_symmetry_hides_no_fair_loop(kind, engine):
    result = verify(Token(MAKERS[kind]), engine=engine, **ENDS)
    assert (result.actions, result.loop_start) == (((0, "passes"), (1, "passes")), 0)


def test_states_that_only_a_key_compares_must_show_no_symmetry():
    with pytest.raises(ProblemError, match="fairness cannot be judged"):
        verify(Token(Uncomparable), **ENDS)
    assert verify(ExactToken(Uncomparable), **ENDS).loop_start == 0


@dataclass(frozen=True)
class Attempt:
    tries: int = field(compare=False)


class Retries(Endless):
    def initial_state(self):
        return Attempt(0)

    def successors(self, state):
        if state.tries < 3:
            yield "tries", Attempt(state.tries + 1)

    def state_key(self, state):
        return state.tries


@pytest.mark.parametrize("engine", ENGINES)
def test_a_key_that_is_finer_than_equality_still_counts(engine):
    few = {"few": lambda state: state.tries < 3}
    fair = {"eventually": {"any": bool}, "weak_fairness": first}
    assert len(verify(Retries(), invariants=few, engine=engine, **fair).actions) == 3
    assert len(simulate(Retries(), invariants=few, engine=engine).actions) == 3


class Link(NamedTuple):
    phase: int
    message: object = None


class Sender(Endless):
    def initial_state(self):
        return Link(0)

    def successors(self, state):
        yield "goes on", Link((state.phase + 1) % 3, {"id": 1} if state.phase == 1 else None)

    def state_key(self, state):
        return state.phase


def test_states_may_turn_unhashable_late():
    answered = {"answered": (lambda state: state.phase == 1, lambda state: state.phase == 0)}
    assert type(verify(Sender(), leads_to=answered, weak_fairness=first)) is Verified
    assert type(simulate(Sender(), invariants={"early": lambda x: x.phase < 2})) is Counterexample


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", MAKERS)
def test_a_walk_tells_symmetric_states_apart(kind, engine):
    kept = {"kept": lambda state: state[1] != 1}
    assert simulate(Token(MAKERS[kind]), invariants=kept, engine=engine).actions == ((0, "passes"),)
