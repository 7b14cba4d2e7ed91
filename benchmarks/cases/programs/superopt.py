"""A superoptimiser for a two-register 32-bit machine: a dict of lambdas, states are the registers on test inputs."""

import random

from statesearch import Problem

SIZE = 1
MASK = 0xFFFFFFFF
OPS = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "mov": lambda a, b: b,
    "not": lambda a, b: ~a,
    "shr": lambda a, b: a >> 1,
}


class Superopt(Problem):
    def __init__(self, spec, tests):
        self.tests = tests
        self.want = tuple(spec(x, y) & MASK for x, y in tests)

    def initial_state(self):
        return tuple(zip(*self.tests))

    def successors(self, regs):
        for name, fn in OPS.items():
            for dst in range(2):
                out = list(regs)
                out[dst] = tuple(fn(a, b) & MASK for a, b in zip(regs[dst], regs[1 - dst]))
                yield f"{name} r{dst}, r{1 - dst}", tuple(out)

    def is_goal(self, regs):
        return self.want in regs


def make():
    rng = random.Random(1987)
    tests = [(rng.getrandbits(32), rng.getrandbits(32)) for _ in range(4)]
    specs = [
        lambda x, y: (x & y) + ((x ^ y) >> 1),
        lambda x, y: ((((x - y & MASK) >> 1) * y & MASK) >> 1) - ~y,
        lambda x, y: ((((x + y & MASK) >> 1) * y & MASK) >> 1) - ~y,
        lambda x, y: (((x * y & MASK) >> 1) * y & MASK) >> 1 ^ ~y,
    ]
    return Superopt(specs[SIZE], tests)


KIND = "solve"
EXPECTED = 6
