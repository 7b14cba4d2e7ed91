"""The time and the memory that go on compiling, copying data and replaying a solution."""

import os
import sys
import textwrap

import pytest
from helpers import run_python

from statesearch import Problem, Solution, Stopped, solve


def test_the_timeout_covers_replaying_a_solution():
    length, calls = 20_000, 0

    def step(n):
        total = 0
        for i in range(n % 3, 10_000):  # Replaying every step would take Python many seconds.
            total += i ^ n
        if total:
            yield "+", n + 1

    def count(frame, event, _):
        nonlocal calls
        calls += event == "call" and frame.f_code is step.__code__ and "total" not in frame.f_locals

    def line(length):
        return Problem.from_functions(0, step, lambda n: n == length)

    assert solve(line(5), engine="compiled").depth == 5
    sys.setprofile(count)
    try:
        result = solve(line(length), engine="compiled", timeout=1)
    finally:
        sys.setprofile(None)
    assert isinstance(result, Solution | Stopped)
    assert calls < length


class Lookup(Problem):
    def __init__(self, table):
        self.table = table

    def initial_state(self):
        return 0

    def successors(self, n):
        if self.table[n]:
            yield "+", n + 1

    def is_goal(self, n):
        return n == 5


def test_the_timeout_covers_copying_data():
    """The search itself is five steps, but no machine copies this table in a millisecond."""
    assert solve(Lookup([(1, 2)] * 9), engine="compiled").depth == 5
    table = [(k, 2) for k in range(1_000_000)]
    assert isinstance(solve(Lookup(table), engine="compiled", timeout=0.001), Stopped)


MEMORY = """
import gc, linecache, pathlib, sys
import numpy as np
from statesearch import Problem, census, solve

def mebibytes(field):
    lines = pathlib.Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) / 1024 for line in lines if line.startswith(field))
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads memory use from /proc")


@on_linux
@pytest.mark.parametrize(
    "table", ["np.ones(size, np.uint8)", "b'1' * size", "[2**40] * (size // 5)"]
)
def test_max_memory_covers_copying_data(table):
    script = MEMORY + textwrap.dedent(f"""
        def make(size):
            table = {table}
            return Problem.from_functions(0, lambda n: [(0, n + bool(table[n]))], lambda n: n == 5)

        solve(make(100), engine="compiled").unwrap()
        problem = make(50_000_000)
        before = mebibytes("VmHWM")
        solve(problem, engine="compiled", max_memory=32 * 2**20)
        print(mebibytes("VmHWM") - before)
    """)
    assert float(run_python(script)) < 40


@on_linux
@pytest.mark.parametrize("step", ["n + K", "n + {K}"], ids=["a global changes", "the code changes"])
def test_memory_levels_off_over_many_compilations(step, tmp_path):
    script = MEMORY + textwrap.dedent(f"""
        for K in range(1001, 1121):
            source = f"def step(n):\\n    if n < 9:\\n        yield 0, {step}\\n"
            linecache.cache["<cell>"] = len(source), None, source.splitlines(True), "<cell>"
            exec(compile(source, "<cell>", "exec"))
            count = census(Problem.from_functions(0, step, bool), engine="compiled")
            assert count.farthest == (K,)
            if K in (1020, 1120):
                gc.collect()
                print(mebibytes("VmRSS"))
    """)
    printed = run_python(script, env=os.environ | {"STATESEARCH_CACHE": str(tmp_path)})
    before, after = map(float, printed.split())
    assert after - before < 10
