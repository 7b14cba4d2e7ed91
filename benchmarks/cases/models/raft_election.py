"""Raft's leader election, with a network that keeps every message. Mutable dataclasses, deepcopy, a state_key.

3 servers, terms up to 2. The count is peer-checked: TLC agrees, on the same model in TLA+.
"""

from copy import deepcopy
from dataclasses import dataclass, field

from statesearch import Problem


@dataclass(frozen=True)
class RequestVote:
    term: int
    src: str
    dst: str


@dataclass(frozen=True)
class Vote:
    term: int
    src: str
    dst: str
    granted: bool


@dataclass
class Server:
    role: str = "follower"
    term: int = 0
    voted_for: str | None = None
    votes: set[str] = field(default_factory=set)


@dataclass
class Cluster:
    nodes: dict[str, Server]
    net: set[RequestVote | Vote] = field(default_factory=set)


class Raft(Problem):
    def __init__(self, servers=("a", "b", "c"), max_term=2):
        self.servers, self.max_term = servers, max_term

    def initial_state(self):
        return Cluster({name: Server() for name in self.servers})

    def successors(self, state):
        for name, node in state.nodes.items():
            if node.role != "leader" and node.term < self.max_term:
                new = deepcopy(state)
                new.nodes[name] = Server("candidate", node.term + 1, name, {name})
                new.net |= {
                    RequestVote(node.term + 1, name, peer) for peer in self.servers if peer != name
                }
                yield f"Timeout({name})", new
            if node.role == "candidate" and 2 * len(node.votes) > len(self.servers):
                new = deepcopy(state)
                new.nodes[name].role = "leader"
                yield f"BecomeLeader({name})", new
        for message in state.net:
            new = deepcopy(state)
            node = new.nodes[message.dst]
            if message.term > node.term:
                new.nodes[message.dst] = Server(term=message.term)
            elif message.term < node.term:
                continue
            elif isinstance(message, RequestVote):
                granted = node.voted_for in (None, message.src)
                if granted:
                    node.voted_for = message.src
                new.net.add(Vote(message.term, message.dst, message.src, granted))
            elif message.granted and node.role == "candidate":
                node.votes.add(message.src)
            yield f"Receive({message})", new

    def state_key(self, state):
        nodes = tuple(
            (x.role, x.term, x.voted_for, frozenset(x.votes)) for x in state.nodes.values()
        )
        return nodes, frozenset(state.net)

    def is_goal(self, state):
        return False


def one_leader_per_term(state):
    terms = [x.term for x in state.nodes.values() if x.role == "leader"]
    return len(terms) == len(set(terms))


INVARIANTS = {"one leader per term": one_leader_per_term}


def make():
    return Raft()


KIND = "census"
EXPECTED = 43_353
