"""The plain call works, and gets out of the way, whatever the program around it does."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest
from helpers import run_python

from statesearch import CompileError, Problem, solve
from statesearch._compiler import program
from statesearch._compiler.jit import client
from statesearch._core import passes_signal_errors
from statesearch._engines.auto.history import history_of
from statesearch._engines.native import cross_check

on_posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's signals or fork")

PANCAKES = """
from statesearch import Problem, census, solve

def flips(stack):
    for k in range(2, len(stack) + 1):
        yield k, stack[:k][::-1] + stack[k:]

def count(size=9, **options):
    result = census(Problem.from_functions(tuple(range(size)), flips, bool), **options)
    return f"{result.total} {result.stats.engine}"
"""


@pytest.fixture
def run(tmp_path):
    """What a script prints, in a folder of its own and with an empty cache."""

    def run(before="", after="print(count())"):
        source = textwrap.dedent(before) + PANCAKES + textwrap.dedent(after)
        env = os.environ | {"STATESEARCH_CACHE": str(tmp_path / "cache")}
        return run_python(source, env=env, cwd=tmp_path)

    return run


def onward(n):
    yield "on", n + 1


@pytest.fixture
def alarm():
    """Gives a function that makes a signal's handler raise an exception of some class."""
    kinds = []

    def handler(number, frame):
        raise kinds.pop()("from the handler")

    previous = signal.signal(signal.SIGTERM, handler)
    yield lambda kind: kinds.append(kind) or signal.raise_signal(signal.SIGTERM)
    assert signal.signal(signal.SIGTERM, previous) is handler


@pytest.mark.parametrize("kind", [TimeoutError, ValueError, KeyError, ImportError, CompileError])
@pytest.mark.parametrize("engine", ["auto", "compiled"])
@pytest.mark.parametrize(
    ("owner", "name"), [(program.cache, "key_for"), (cross_check, "_row")], ids=["compile", "check"]
)
def test_a_handlers_exception_reaches_the_caller(alarm, monkeypatch, owner, name, engine, kind):
    history_of.cache_clear()
    monkeypatch.setattr(owner, name, lambda *_: alarm(kind))
    monkeypatch.setattr(cross_check, "_LONGEST_COMPILED_CALL", 60)
    with pytest.raises(kind, match=r"^.?from the handler"):
        solve(Problem.from_functions(0, onward, lambda n: n < 0), engine=engine, max_states=10**8)


def test_it_does_even_if_something_swallows_it(alarm):
    @passes_signal_errors
    def careless():
        try:
            alarm(TimeoutError)
        except BaseException:
            return

    with pytest.raises(TimeoutError):
        careless()


def test_a_method_in_python_may_catch_its_own_alarm(alarm):
    def patient(n):
        try:
            alarm(TimeoutError)
        except TimeoutError:
            yield "on", n + 1

    assert solve(Problem.from_functions(0, patient, lambda n: n == 20_000)).depth == 20_000


@pytest.mark.parametrize("name", ["queue", "socket", "subprocess", "resource", "signal", "ctypes"])
def test_a_file_that_hides_a_standard_module(run, tmp_path, name):
    (tmp_path / f"{name}.py").write_text("class Queue(list):\n    pass\n")
    assert run(after="print(count(8))").startswith("40320")


def test_small_thread_stacks(run):
    before = "import threading; threading.stack_size(128 * 1024)"
    after = "print(count(engine='compiled'), threading.stack_size())"
    assert run(before, after) == "362880 compiled 131072"


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="Python allows no such stack")
def test_a_call_from_a_thread_with_the_least_stack(run):
    after = """
        import threading
        threading.stack_size(32 * 1024)
        threading.Thread(target=lambda: print(count(8, max_memory=2**33))).start()
    """
    assert run("import psutil", after) == "40320 python"


@pytest.mark.skipif(sys.platform != "linux", reason="the ban is Linux's")
def test_a_ban_on_executable_memory(run):
    before = """
        import ctypes, sys
        if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0):  # PR_SET_MDWE, from Linux 6.3 on
            sys.exit(print("no ban"))
    """
    after = """
        print(count())
        try:
            count(engine="compiled")
        except Exception as error:
            print(error)
    """
    if (printed := run(before, after)) == "no ban":
        pytest.skip("this kernel has no PR_SET_MDWE")
    assert printed.startswith("362880 python\nThis process may not make memory executable")


@on_posix
def test_a_fork_in_the_middle_of_each_lazy_import(run):
    before = "import os, signal, sys, threading, time, warnings; warnings.simplefilter('ignore')"
    after = """
        class Pause:
            def find_spec(self, name, *_):
                is_inner = name.endswith(("psutil._common", "llvmlite.binding.ffi", "native.chunk"))
                if is_inner and os.getpid() == parent:
                    is_importing.release()
                    time.sleep(0.1)

        parent, is_importing, children = os.getpid(), threading.Semaphore(0), []
        sys.meta_path.insert(0, Pause())
        threading.Thread(target=count, args=[10], daemon=True).start()
        for _ in range(3):
            assert is_importing.acquire(timeout=60)
            if not (child := os.fork()):
                signal.alarm(120)  # A child that hangs must not outlive the test.
                os._exit(count(5, engine="compiled", max_memory=2**33) != "120 compiled")
            children.append(child)
        print(*(os.waitpid(child, 0)[1] for child in children))
    """
    assert run(before, after) == "0 0 0"


STUCK = """
from statesearch._compiler.jit import client

def stop_llvm(server, job):
    server.process.send_signal(signal.SIGSTOP)
    print(server.process.pid, flush=True)
    is_stuck.set()
    return run_job(server, job)

signal.signal(signal.SIGINT, signal.default_int_handler)
run_job, client._Server.run, is_stuck = client._Server.run, stop_llvm, threading.Event()
"""


@on_posix
@pytest.mark.parametrize(
    "ending",
    [
        "while not is_stuck.is_set(): count(12, timeout=1.2)",
        """
        threading.Thread(target=lambda: is_stuck.wait() and os.kill(os.getpid(), 2)).start()
        with contextlib.suppress(KeyboardInterrupt):
            count(engine="compiled")
        """,
    ],
    ids=["timeout", "Ctrl-C"],
)
def test_nothing_waits_for_llvm_and_its_process_then_ends(run, ending):
    before = "import contextlib, os, signal, threading"
    stopped = [psutil.Process(int(x)) for x in run(before, STUCK + textwrap.dedent(ending)).split()]
    assert stopped
    for process in stopped:
        process.resume()
    for _ in range(600):
        if all(not x.is_running() or x.status() == psutil.STATUS_ZOMBIE for x in stopped):
            return
        psutil.wait_procs(stopped, timeout=0.1)
    pytest.fail("LLVM's process is still there")


def test_an_idle_process_ends_and_a_killed_one_is_replaced(run):
    after = """
        import contextlib, psutil, time
        from statesearch._compiler.jit import client
        print(count(3, engine="compiled"))
        for child in psutil.Process().children():
            child.kill()
            with contextlib.suppress(psutil.NoSuchProcess):  # Windows has no zombies.
                while child.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.01)
        client._IDLE_SECONDS = 0.05
        print(solve(Problem.from_functions((1, 0), flips, lambda s: s[1]), engine="compiled").depth)
        while psutil.Process().children():
            time.sleep(0.01)
    """
    assert run(after=after).split() == ["6", "compiled", "1"]


def test_where_no_process_can_be_started(run):
    before = "import sys; sys.executable = '/nowhere/python'"
    after = """
        print(count())
        try:
            count(engine="compiled")
        except Exception as error:
            print(error)
    """
    assert run(before, after).startswith("362880 python\nThe process for LLVM cannot be started")


def test_a_program_that_embeds_python_is_not_started_again(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/opt/editor/editor")
    assert Path(client._interpreter()).is_relative_to(sys.base_exec_prefix)
    assert subprocess.run([client._interpreter(), "-c", ""], check=False).returncode == 0


def test_nothing_is_left_open_at_exit(tmp_path):
    env = os.environ | {"STATESEARCH_CACHE": str(tmp_path)}
    command = [sys.executable, "-X", "dev", "-c", PANCAKES + "print(count(8))"]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")


LAZY = """
lazy from settings import IS_LOCKED
lazy from math import isqrt
from statesearch import Problem, solve

def moves(n):
    if n < 300_000:
        yield "on", n + 1
    if n == 299_999 and not IS_LOCKED:
        yield "door", -1

def roots(n):
    yield "root", isqrt(n)

print(solve(Problem.from_functions(0, moves, lambda n: n < 0)).depth)
print(solve(Problem.from_functions(99, roots, lambda n: n == 1), engine="compiled").depth)
"""


@pytest.mark.skipif(sys.version_info < (3, 15), reason="lazy imports are new in Python 3.15")
@pytest.mark.parametrize("mode", ["normal", "all"])
def test_lazy_imports(tmp_path, mode):
    (tmp_path / "settings.py").write_text("IS_LOCKED = False\n")
    env = os.environ | {"PYTHON_LAZY_IMPORTS": mode}
    assert run_python(LAZY, env=env, cwd=tmp_path).split() == ["300000", "3"]
