"""Models of well-known protocols."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from statesearch import Problem

T = TypeVar("T")


def put(items: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    return (*items[:index], value, *items[index + 1 :])


class Commit(NamedTuple):
    rms: tuple[str, ...]
    tm: str
    prepared: frozenset[int]
    msgs: frozenset[tuple[str, int]]


@dataclass
class TwoPhase(Problem[Commit, str]):
    """Two-phase commit. A ``hasty`` manager commits one vote early."""

    n: int
    hasty: bool = False

    def initial_state(self) -> Commit:
        return Commit(("working",) * self.n, "init", frozenset(), frozenset())

    def successors(self, s: Commit) -> Iterator[tuple[str, Commit]]:
        if s.tm == "init":
            if len(s.prepared) >= self.n - self.hasty:
                yield "TMCommit", s._replace(tm="committed", msgs=s.msgs | {("Commit", -1)})
            yield "TMAbort", s._replace(tm="aborted", msgs=s.msgs | {("Abort", -1)})
        for r in range(self.n):
            if s.tm == "init" and ("Prepared", r) in s.msgs:
                yield f"TMRcvPrepared({r})", s._replace(prepared=s.prepared | {r})
            if s.rms[r] == "working":
                msgs = s.msgs | {("Prepared", r)}
                yield f"RMPrepare({r})", s._replace(rms=put(s.rms, r, "prepared"), msgs=msgs)
                yield f"RMChooseToAbort({r})", s._replace(rms=put(s.rms, r, "aborted"))
            if ("Commit", -1) in s.msgs:
                yield f"RMRcvCommit({r})", s._replace(rms=put(s.rms, r, "committed"))
            if ("Abort", -1) in s.msgs:
                yield f"RMRcvAbort({r})", s._replace(rms=put(s.rms, r, "aborted"))

    def is_goal(self, s: Commit) -> bool:
        return False

    def is_consistent(self, s: Commit) -> bool:
        return not ("committed" in s.rms and "aborted" in s.rms)


Ring = tuple[int, ...]


@dataclass
class TokenRing(Problem[Ring, int]):
    n: int
    m: int

    def initial_state(self) -> Ring:
        return (0,) * self.n

    def successors(self, state: Ring) -> Iterator[tuple[int, Ring]]:
        if state[0] == state[-1]:
            yield 0, put(state, 0, (state[0] + 1) % self.m)
        for i in range(1, self.n):
            if state[i] != state[i - 1]:
                yield i, put(state, i, state[i - 1])

    def is_goal(self, state: Ring) -> bool:
        """Exactly one token."""
        return sum(1 for _ in self.successors(state)) == 1


@dataclass
class Philosophers(Problem[Ring, int]):
    """0 thinks, 1 holds the left fork, 2 eats."""

    n: int

    def initial_state(self) -> Ring:
        return (0,) * self.n

    def successors(self, state: Ring) -> Iterator[tuple[int, Ring]]:
        for i, at in enumerate(state):
            is_left_free, is_right_free = state[i - 1] != 2, state[(i + 1) % self.n] == 0
            if (is_left_free, is_right_free, True)[at]:
                yield i, put(state, i, (at + 1) % 3)

    def is_goal(self, state: Ring) -> bool:
        return False
