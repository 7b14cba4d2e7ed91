"""Peterson's filter lock for N processes, one shared read or write a step. NamedTuples and strings.

4 processes. The count is peer-checked: SPIN (baselines/filter.pml), rumur (filter.m) and TLC agree.
"""

from dataclasses import dataclass
from typing import NamedTuple

from statesearch import Problem


class Thread(NamedTuple):
    pc: str = "idle"
    level: int = 0
    k: int = 0  # the thread that the scan reads next


class State(NamedTuple):
    threads: tuple[Thread, ...]
    victim: tuple[int, ...]


def put(items, index, value):
    return (*items[:index], value, *items[index + 1 :])


@dataclass
class Filter(Problem[State, tuple[int, str]]):
    n: int = 5

    def initial_state(self):
        return State((Thread(),) * self.n, (0,) * self.n)

    def successors(self, s):
        for i, t in enumerate(s.threads):
            victim = s.victim
            match t.pc:
                case "idle":
                    new = Thread("victim", 1)
                case "victim":
                    victim = put(victim, t.level, i)
                    new = t._replace(pc="scan")
                case "scan" if t.k == self.n:
                    new = (
                        Thread("cs", t.level)
                        if t.level == self.n - 1
                        else Thread("victim", t.level + 1)
                    )
                case "scan" if t.k == i or s.threads[t.k].level < t.level:
                    new = t._replace(k=t.k + 1)
                case "scan":
                    new = t._replace(pc="check", k=0)
                case "check":  # spin while I am the victim
                    new = t._replace(pc="scan", k=0 if victim[t.level] == i else self.n)
                case "cs":
                    new = Thread()
            yield (i, t.pc), State(put(s.threads, i, new), victim)

    def is_goal(self, s):
        return False


INVARIANTS = {"mutex": lambda s: sum(t.pc == "cs" for t in s.threads) <= 1}


def make():
    return Filter(4)


KIND = "census"
EXPECTED = 193_576
