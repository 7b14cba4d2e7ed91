"""Count the interleavings of three threads that add to a counter without a lock."""

from abc import ABC, abstractmethod
from dataclasses import astuple, dataclass

from statesearch import Problem


@dataclass(unsafe_hash=True)
class Thread:
    pc: int = 0
    acc: int = 0


class Instruction(ABC):
    @abstractmethod
    def run(self, thread, memory): ...

    def __str__(self):
        return type(self).__name__.lower()


class MemoryOp(Instruction):
    def __init__(self, address):
        self.address = address


class Load(MemoryOp):
    def run(self, thread, memory):
        thread.acc = memory.setdefault(self.address, 0)


class Store(MemoryOp):
    def run(self, thread, memory):
        memory[self.address], thread.acc = thread.acc, 0


class Add(Instruction):
    def __init__(self, amount):
        self.amount = amount

    def run(self, thread, memory):
        thread.acc += self.amount


class Race(Problem):
    def __init__(self, programs):
        self.programs = programs

    def initial_state(self):
        return tuple(Thread() for _ in self.programs), (("n", 0),)

    def successors(self, state):
        threads, cells = state
        for tid, (old, code) in enumerate(zip(threads, self.programs, strict=True)):
            if old.pc == len(code):
                continue
            ins = code[old.pc]
            thread, memory = Thread(*astuple(old)), dict(cells)
            ins.run(thread, memory)
            thread.pc += 1
            label = f"T{tid}: {ins}"
            if hasattr(ins, "address"):
                label += f" [{ins.address}]"
            yield label, (threads[:tid] + (thread,) + threads[tid + 1 :], tuple(memory.items()))

    def is_goal(self, state):
        return all(t.pc == len(p) for t, p in zip(state[0], self.programs))


def make():
    return Race([[Load("n"), Add(k), Store("n")] * 2 for k in (1, 2, 4)])


KIND = "census"
EXPECTED = 8471
