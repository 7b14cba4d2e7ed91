"""Seeded random problems from across the subset, with values near the 64-bit edge."""

import os
import random

import pytest
from helpers import define, outcome

from statesearch import CompileError, Disk, census, solve

# Set this to search further than the usual run does.
SEEDS = range(int(os.environ.get("STATESEARCH_SEEDS", "20")))
EDGES = [2**31, 2**32 - 1, 2**62, 2**63 - 1, -(2**63), -(2**62) - 1, 3037000500, 63, 64]


class Writer:
    """Writes source in which `a`, `b` and `c` are ints, `t` is a tuple and `items` a list."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.edginess = self.random.choice([0, 0, 0.05, 0.2])

    def fill(self, templates, depth):
        """Each of I, B and T in a template becomes an int, a condition or a tuple."""
        kinds = {"I": self.integer, "B": self.condition, "T": self.sequence}
        template = self.random.choice(templates)
        return "".join(kinds[char](depth - 1) if char in kinds else char for char in template)

    def integer(self, depth):
        if depth <= 0 or self.random.random() < 0.2:
            if self.random.random() < self.edginess:
                return f"({self.random.choice(EDGES)})"
            return self.random.choice(["a", "b", "c", "self.k", f"({self.random.randint(-3, 9)})"])
        operators = [f"(I {op} I)" for op in "+-*&|^"] + [
            f"(I {op} (I or 3))" for op in ("//", "%")
        ]
        others = (
            "(I << I % 5);(I >> I % 70);(I ** (I % 3));(-I);abs(I);(I if B else I);(B + I);"
            "min(I, I);max(T, default=I);sum(T);len(T);T.count(I);t[I % 5];items[I % -2];"
            "self.table[I % 3][-1];self.map.get(I, I);self.helper(I);(I and I);divmod(I, 5)[B];"
            "next((x for x in T if x > I), I);len(set(T));I.bit_length()"
        )
        return self.fill(operators + others.split(";"), depth)

    def condition(self, depth):
        simple = "(I < I);(I >= I);(I == I);(I != I);(I in T);(I in self.map);(T < T);(T == T)"
        nested = ";(not B);(B and B);(B or B);any(x > I for x in T);(I <= I < I)"
        return self.fill((simple + nested * (depth > 0)).split(";"), depth)

    def sequence(self, depth):
        if depth <= 0:
            return self.random.choice(["t", "(a, b)", "()", "tuple(items)", "self.table[c % 3]"])
        templates = (
            "(I, I);T[I:];T[:I];T[I:I:-1];T[::2];(T + T);(T * (I % 3));(*T, I);tuple(sorted(T));"
            "tuple(x + I for x in T);tuple(x for x in T if x < I);tuple(reversed(T));"
            "tuple(x - y for x, y in zip(T, T));tuple(range(I % 4));(T if B else T);"
            "tuple(i * x for i, x in enumerate(T));tuple(self.some(I))"
        )
        return self.fill(templates.split(";"), depth)

    def block(self, depth, in_loop=False):
        simple = (
            "a = I;b += I;c ^= I;a, b = b, I;items[I % 2] = I;items.append(I);items.sort();"
            "items[2:] = T;yield 0, self.tidy(a, b, T);yield 1, self.tidy(c, I, t);"
            "if B: return" + ";if B: break;if B: continue" * in_loop
        )
        heads = ["if B:", "for c in T:", "for a in range(I % 3):"]
        for _ in range(self.random.randint(1, 3)):
            if depth and self.random.random() < 0.4:
                yield (head := self.fill(heads, 2))
                yield from ("    " + x for x in self.block(depth - 1, in_loop or head[:3] == "for"))
                if self.random.random() < 0.3:
                    yield "else:"
                    yield from ("    " + line for line in self.block(0, in_loop))
            else:
                yield self.fill(simple.split(";"), 3)

    def problem(self):
        body = "\n        ".join(line for _ in range(2) for line in self.block(2))
        tidy = self.random.choice(["a % 11, b % 7 - 3", "a, b % 5", "a % 50, b"])
        return f"""
class Random:
    def __init__(self):
        self.k, self.table, self.map = 4, [(1, 2), (7,), (0, -5, 3)], {{0: 3, 2: -1, 5: 8}}
    def initial_state(self):
        return 1, -2, (0, 1, 2, 3, 4)
    def helper(self, n):
        return n // 2 if n % 2 else n - self.k
    def some(self, n):
        for i in range(n % 4):
            yield i * n
    def tidy(self, a, b, t):
        return {tidy}, tuple(x % 4 for x in (t + (0, 1, 2, 3, 4))[:5])
    def successors(self, state):
        a, b, t = state
        c, items = a - b, [b, t[0]]
        yield "step", self.tidy(a + 1, a, t[1:] + (b,))
        {body}
        yield "end", self.tidy(c, b, tuple(items))
    def is_goal(self, state):
        a, b, t = state
        c, items = 2, list(t)
        return t[:2] == (3, 1) and {self.condition(1)}
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_the_engines_agree(seed):
    writer = Writer(seed)
    source = writer.problem()
    problem = define(source)["Random"]()
    options = {"max_depth": 12, "max_states": 1500}
    try:
        compiled = [outcome(problem, "compiled", threads=n, **options) for n in (1, 2, 5)]
    except CompileError as error:
        compiled = str(error)
    if isinstance(compiled, str):
        assert "64 bits" in compiled, source
    else:
        assert compiled == [outcome(problem, "python", **options)] * 3, source


@pytest.mark.usefixtures("no_fsync")
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_a_resumed_disk_search_agrees(seed, tmp_path):
    source = Writer(seed).problem()
    problem = define(source)["Random"]()

    def attempt(call, engine, depth):
        try:
            result = call(problem, engine=engine, max_depth=depth)
        except (ArithmeticError, LookupError, ValueError):
            return "raises"
        return getattr(result, "sizes", None) or (type(result), result.stats.depth)

    for depth in range(8):
        expected = attempt(census, "python", depth)
        assert attempt(census, Disk(tmp_path), depth) == expected, source
        if expected == "raises" or sum(expected) > 1000:
            break
    # Within a layer the order differs, so an exception may come before the goal or after it.
    answers = [attempt(solve, engine, depth) for engine in ("python", Disk(tmp_path))]
    assert answers[0] == answers[1] or "raises" in answers, source
