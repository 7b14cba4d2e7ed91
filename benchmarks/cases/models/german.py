"""German's directory cache coherence protocol, with data. Frozen dataclasses, enums, None for undefined.

4 nodes, 2 data values, no symmetry. From both initial data values: 1,105,434 states, which rumur also
counts on baselines/german.m. From the one start here, the 3**4 that only the other reaches are missing.
With symmetry over nodes and data (`Symmetric`): 28,088; and 131,112 for 5 nodes.
"""

from dataclasses import dataclass, replace
from enum import IntEnum, auto

from statesearch import Problem


class Line(IntEnum):
    I = auto()
    S = auto()
    E = auto()


class Cmd(IntEnum):
    REQ_S = auto()
    REQ_E = auto()
    INV = auto()
    INV_ACK = auto()
    GNT_S = auto()
    GNT_E = auto()


@dataclass(frozen=True)
class Msg:
    cmd: Cmd
    data: int | None = None


@dataclass(frozen=True)
class Client:
    line: Line = Line.I
    data: int | None = None
    request: Cmd | None = None  # channel 1, to the home
    grant: Msg | None = None  # channel 2, from the home
    ack: Msg | None = None  # channel 3, to the home


@dataclass(frozen=True)
class System:
    clients: tuple[Client, ...]
    sharers: frozenset[int] = frozenset()
    to_invalidate: frozenset[int] = frozenset()
    exclusive: bool = False
    command: Cmd | None = None
    requester: int | None = None
    memory: int = 0
    latest: int = 0

    def client(self, i, **changes):
        clients = tuple(replace(c, **changes) if k == i else c for k, c in enumerate(self.clients))
        return replace(self, clients=clients)


@dataclass
class German(Problem[System, str]):
    n: int = 4
    values: int = 2
    buggy: bool = False  # grants an exclusive copy without waiting for the sharers

    def initial_state(self):
        return System((Client(),) * self.n)

    def successors(self, s):
        for i, c in enumerate(s.clients):
            if c.line is Line.E:
                for d in range(self.values):
                    yield f"Store({i}, {d})", replace(s.client(i, data=d), latest=d)
            if c.request is None:
                if c.line is Line.I:
                    yield f"SendReqS({i})", s.client(i, request=Cmd.REQ_S)
                if c.line is not Line.E:
                    yield f"SendReqE({i})", s.client(i, request=Cmd.REQ_E)
            elif s.command is None:
                yield (
                    f"RecvReq({i})",
                    replace(
                        s.client(i, request=None),
                        command=c.request,
                        requester=i,
                        to_invalidate=s.sharers,
                    ),
                )
            if c.grant is None:
                if i in s.to_invalidate and (
                    s.command is Cmd.REQ_E or s.command is Cmd.REQ_S and s.exclusive
                ):
                    yield (
                        f"SendInv({i})",
                        replace(
                            s.client(i, grant=Msg(Cmd.INV)), to_invalidate=s.to_invalidate - {i}
                        ),
                    )
                if s.requester == i and not s.exclusive:
                    done = replace(s, sharers=s.sharers | {i}, command=None, requester=None)
                    if s.command is Cmd.REQ_S:
                        yield f"SendGntS({i})", done.client(i, grant=Msg(Cmd.GNT_S, s.memory))
                    elif not s.sharers or self.buggy:
                        granted = done.client(i, grant=Msg(Cmd.GNT_E, s.memory))
                        yield f"SendGntE({i})", replace(granted, exclusive=True)
            elif c.grant.cmd is Cmd.INV:
                if c.ack is None:
                    ack = Msg(Cmd.INV_ACK, c.data if c.line is Line.E else None)
                    yield (
                        f"SendInvAck({i})",
                        s.client(i, grant=None, ack=ack, line=Line.I, data=None),
                    )
            else:
                line = Line.S if c.grant.cmd is Cmd.GNT_S else Line.E
                yield f"RecvGnt({i})", s.client(i, grant=None, line=line, data=c.grant.data)
            if c.ack is not None and s.command is not None:
                after = replace(s.client(i, ack=None), sharers=s.sharers - {i})
                if s.exclusive:
                    after = replace(after, exclusive=False, memory=c.ack.data)
                yield f"RecvInvAck({i})", after

    def is_goal(self, s):
        return False


class Symmetric(German):
    """Murphi's two scalarsets, by hand: sort the clients, and name data by whether it is the latest."""

    def state_key(self, s):
        def value(d):
            return -1 if d is None else int(d == s.latest)

        def message(m):
            return (0, -1) if m is None else (m.cmd.value, value(m.data))

        rows = sorted(
            (
                c.line.value,
                value(c.data),
                c.request.value if c.request else 0,
                message(c.grant),
                message(c.ack),
                i in s.sharers,
                i in s.to_invalidate,
                i == s.requester,
            )
            for i, c in enumerate(s.clients)
        )
        return tuple(rows), s.exclusive, s.command, value(s.memory)


def control(s):
    lines = [c.line for c in s.clients]
    return Line.E not in lines or lines.count(Line.I) == len(lines) - 1


def data(s):
    return (s.exclusive or s.memory == s.latest) and all(
        c.data == s.latest for c in s.clients if c.line is not Line.I
    )


INVARIANTS = {"control": control, "data": data}


def make():
    return German()


KIND = "census"
EXPECTED = 1_105_434 - 3**4
