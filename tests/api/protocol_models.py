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


class Message(NamedTuple):
    kind: str
    clock: int = 0


class Site(NamedTuple):
    clock: int
    requests: tuple[int, ...]
    """When each site asked, as far as this one knows, or 0."""
    acks: frozenset[int]
    inboxes: tuple[tuple[Message, ...], ...]
    """A queue from each site."""
    is_inside: bool = False


Sites = tuple[Site, ...]


def posted(sites: Sites, sender: int, receiver: int, message: Message) -> Sites:
    site = sites[receiver]
    inboxes = put(site.inboxes, sender, (*site.inboxes[sender], message))
    return put(sites, receiver, site._replace(inboxes=inboxes))


@dataclass
class LamportMutex(Problem[Sites, tuple[str, int]]):
    """The lock of "Time, clocks, and the ordering of events", whose clocks grow for ever."""

    n: int

    def initial_state(self) -> Sites:
        return (Site(1, (0,) * self.n, frozenset(), ((),) * self.n),) * self.n

    def successors(self, sites: Sites) -> Iterator[tuple[tuple[str, int], Sites]]:
        for me, site in enumerate(sites):
            if not site.requests[me]:
                asking = site._replace(
                    requests=put(site.requests, me, site.clock), acks=frozenset({me})
                )
                yield ("ask", me), self.tell_all(sites, me, asking, Message("req", site.clock))
            first = min([(at, who) for who, at in enumerate(site.requests) if at], default=(0, -1))
            if len(site.acks) == self.n and first[1] == me:
                yield ("enter", me), put(sites, me, site._replace(is_inside=True))
            if site.is_inside:
                done = Site(site.clock, put(site.requests, me, 0), frozenset(), site.inboxes)
                yield ("leave", me), self.tell_all(sites, me, done, Message("rel"))
            for sender, inbox in enumerate(site.inboxes):
                if inbox:
                    yield (inbox[0].kind, me), self.receive(sites, me, sender)

    def tell_all(self, sites: Sites, me: int, site: Site, message: Message) -> Sites:
        sites = put(sites, me, site)
        for other in range(self.n):
            if other != me:
                sites = posted(sites, me, other, message)
        return sites

    def receive(self, sites: Sites, me: int, sender: int) -> Sites:
        site = sites[me]
        kind, clock = site.inboxes[sender][0]
        site = site._replace(inboxes=put(site.inboxes, sender, site.inboxes[sender][1:]))
        if kind == "ack":
            return put(sites, me, site._replace(acks=site.acks | {sender}))
        site = site._replace(requests=put(site.requests, sender, clock))
        if kind == "rel":
            return put(sites, me, site)
        site = site._replace(clock=max(clock, site.clock) + 1)
        return posted(put(sites, me, site), me, sender, Message("ack"))

    def is_goal(self, sites: Sites) -> bool:
        return False


@dataclass
class Spinlock(Problem[Ring, tuple[int, str]]):
    """0 is idle, 1 waits and 2 is inside. The workers are alike, so their order is no matter."""

    n: int

    def initial_state(self) -> Ring:
        return (0,) * self.n

    def successors(self, state: Ring) -> Iterator[tuple[tuple[int, str], Ring]]:
        for i, at in enumerate(state):
            if at != 1 or 2 not in state:
                yield (i, ("ask", "take", "free")[at]), put(state, i, (at + 1) % 3)

    def state_key(self, state: Ring) -> Ring:
        return tuple(sorted(state))

    def is_goal(self, state: Ring) -> bool:
        return False
