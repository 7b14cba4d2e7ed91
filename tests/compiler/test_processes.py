"""Compiling in an interpreter that has odd settings, has forked or is shutting down."""

import importlib.util
import os
import textwrap

import pytest
from helpers import run_python

LINE = """
from statesearch import Problem, census, solve

def step(n):
    if n < 9:
        yield "+", n + 1

def depth(goal, **options):
    return solve(Problem.from_functions(0, step, lambda n: n == goal), **options).depth
"""


def test_lambdas_on_one_line_where_python_keeps_no_columns():
    script = LINE + textwrap.dedent("""
        goals = (lambda n: n == 2), (lambda n: n > 50), (lambda n: n == 4)
        for goal in goals:
            result = solve(Problem.from_functions(0, step, goal), engine="compiled")
            print(result.depth if result else None)
    """)
    printed = run_python(script, env=os.environ | {"PYTHONNODEBUGRANGES": "1"})
    assert printed.split() == ["2", "None", "4"]


def test_an_old_llvmlite_is_named_and_the_plain_call_stays_in_python():
    script = LINE + textwrap.dedent("""
        import llvmlite.binding
        llvmlite.__version__ = "0.43.0"
        del llvmlite.binding.create_pass_builder
        result = census(Problem.from_functions(0, lambda n: [(1, (n + 1) % 500_000)], bool))
        print(result.total, result.stats.engine)
        try:
            depth(3, engine="compiled")
        except ImportError as error:
            print(error)
    """)
    plain, error = run_python(script).splitlines()
    assert plain == "500000 python"
    assert "needs llvmlite 0.44 or later, and this is 0.43.0" in error


@pytest.mark.skipif(not importlib.util.find_spec("numba"), reason="numba is not installed")
@pytest.mark.parametrize("order", ["ours, theirs", "theirs, ours"])
def test_numba_compiles_in_the_same_process(order, tmp_path):
    script = LINE + textwrap.dedent(f"""
        def ours():
            assert depth(3, engine="compiled") == 3

        def theirs():
            import numba, numpy
            assert numba.njit(lambda n: numpy.exp(numpy.zeros(n)).sum())(4) == 4

        for run in [{order}] * 2:
            run()
    """)
    run_python(script, env=os.environ | {"STATESEARCH_CACHE": str(tmp_path)})


TREE = """
def branch(n):
    if n < 200_000:
        yield "left", 2 * n + 1
        yield "right", 2 * n + 2

def total():
    return census(Problem.from_functions(0, branch, bool), engine="compiled", threads=2).total
"""


@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=lambda: (threading.main_thread().join(), work())).start()",
        "atexit.register(work)",
    ],
    ids=["thread", "atexit"],
)
def test_a_search_after_the_main_thread_ends(start):
    script = f"{LINE}{TREE}import atexit, threading\n"
    script += f"def work(): print(depth(3), depth(3, engine='compiled'), total())\n{start}"
    assert run_python(script) == "3 3 400001"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_search_in_a_child_forked_after_one():
    script = f"{LINE}{TREE}" + textwrap.dedent("""
        import os, signal
        print(total(), flush=True)
        if os.fork() == 0:
            signal.alarm(60)  # A child that hangs must not outlive the test.
            print(total(), depth(3, engine="compiled"), flush=True)
            os._exit(0)
        print(os.wait()[1], total())
    """)
    assert run_python(script).split() == ["400001", "400001", "3", "0", "400001"]
