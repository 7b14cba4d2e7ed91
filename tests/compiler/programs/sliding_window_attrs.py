"""Count the states of a go-back-N link that can lose packets."""

import attrs
from attrs import evolve

from statesearch import Problem


@attrs.frozen
class Channel:
    queue: tuple = attrs.field(default=(), converter=tuple)
    capacity: int = 3

    @property
    def full(self):
        return len(self.queue) >= self.capacity

    def put(self, item):
        return self if self.full else evolve(self, queue=[*self.queue, item])

    def take(self):
        first, *rest = self.queue
        return first, evolve(self, queue=rest)

    def __bool__(self):
        return bool(self.queue)


@attrs.frozen(kw_only=True)
class Link:
    base: int = 0
    next_seq: int = 0
    expected: int = 0
    data: Channel = attrs.Factory(Channel)
    acks: Channel = attrs.Factory(Channel)


class GoBackN(Problem):
    WINDOW = 3
    PACKETS = 5

    def initial_state(self):
        return Link()

    def _sender(self, s):
        if s.next_seq < min(s.base + self.WINDOW, self.PACKETS) and not s.data.full:
            yield (
                ("send", s.next_seq),
                evolve(s, next_seq=s.next_seq + 1, data=s.data.put(s.next_seq)),
            )
        if s.next_seq > s.base:
            yield ("timeout",), evolve(s, next_seq=s.base)
        if s.acks:
            n, rest = s.acks.take()
            yield ("lose ack",), evolve(s, acks=rest)
            yield ("ack", n), evolve(s, acks=rest, base=max(n, s.base), next_seq=max(n, s.next_seq))

    def _receiver(self, s):
        if not s.data:
            return
        n, rest = s.data.take()
        yield ("lose data",), evolve(s, data=rest)
        want = s.expected + (n == s.expected)
        yield ("receive", n), evolve(s, data=rest, expected=want, acks=s.acks.put(want))

    def successors(self, state):
        yield from self._sender(state)
        yield from self._receiver(state)

    def is_goal(self, state):
        return state.base == self.PACKETS


def make():
    return GoBackN()


KIND = "census"
EXPECTED = 12031
