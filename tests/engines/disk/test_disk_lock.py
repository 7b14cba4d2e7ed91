"""One writer to a folder: across forks, and on file systems that cannot lock."""

import errno
import os
import signal
import subprocess
import sys
import textwrap

import pytest
from disk_problems import Pancakes
from helpers import run_python

from statesearch import Disk, SearchError, census, layers

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

PRELUDE = f"""
import os, sys
sys.path[:] = {sys.path}
from disk_problems import Pancakes
from statesearch import Disk, SearchError, census, layers

problem, disk = Pancakes("abcde"), Disk(sys.argv[1])

def attempt(call):
    try:
        print(call(), flush=True)
    except SearchError as error:
        print(error, flush=True)

def count():
    return census(problem, engine=disk).total

found = layers(problem, engine=disk)
next(found)
wait, go = os.pipe()
"""


def script(source):
    return PRELUDE + textwrap.dedent(source)


@forks
@pytest.mark.parametrize("fork", ["os.fork", "ctypes.PyDLL(None).fork"])
def test_a_child_does_not_keep_the_lock(fork, tmp_path):
    """A fork in C runs none of Python's hooks."""
    source = f"""
        import ctypes
        if {fork}() == 0:
            os.close(go)
            os.read(wait, 1)
            os._exit(0)
        del found
        attempt(count)
    """
    assert run_python(script(source), tmp_path) == "120"


@forks
@pytest.mark.parametrize("last_act", ["pass", "attempt(lambda: next(found))"])
def test_a_child_that_exits_leaves_the_lock_and_the_files(last_act, tmp_path):
    source = f"""
        if os.fork() == 0:
            os.read(wait, 1)
            attempt(count)
            {last_act}
            sys.exit()
        later = [next(found), next(found)]
        # As if a layer were being made, and its last entry were not yet in the journal.
        journal = disk.folder / "layers/journal"
        whole = journal.read_bytes()
        journal.write_bytes(b"".join(whole.splitlines(keepends=True)[:-2]))
        before = {{path: path.read_bytes() for path in disk.folder.rglob("*") if path.is_file()}}
        os.write(go, b".")
        os.wait()
        assert before == {{x: x.read_bytes() for x in disk.folder.rglob("*") if x.is_file()}}
        journal.write_bytes(whole)
        attempt(count)
        print([len(list(layer)) for layer in (*later, *found)])
    """
    first, *refusals, second, sizes = run_python(script(source), tmp_path).splitlines()
    assert "Another search is using" in first
    assert ["only the parent can go on" in each for each in refusals] == [True] * (
        last_act != "pass"
    )
    assert (second, sizes) == (first, "[4, 12, 35, 48, 20]")


@forks
def test_kill_9_frees_the_lock_though_a_child_lives_on(tmp_path):
    source = """
        if os.fork() == 0:
            print(flush=True)
        sys.stdin.read()
    """
    problem, command = Pancakes("abcde"), [sys.executable, "-c", script(source), tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        with pytest.raises(SearchError, match="Another search is using"):
            census(problem, engine=Disk(tmp_path))
        parent.kill()
        assert parent.wait() == -signal.SIGKILL
        assert census(problem, engine=Disk(tmp_path)).total == 120


def test_a_refused_search_leaves_the_lock_with_its_holder(tmp_path):
    problem, disk = Pancakes("abc"), Disk(tmp_path)
    found = layers(problem, engine=disk)
    next(found)
    for _ in range(2):
        with pytest.raises(SearchError, match="Another search is using"):
            census(problem, engine=disk)
    assert [len(layer) for layer in found] == [2, 2, 1]


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, 524])
def test_a_file_system_with_no_locks(code, tmp_path, monkeypatch):
    fcntl = pytest.importorskip("fcntl", reason="Windows has no flock")
    problem, disk, flock = Pancakes("abc"), Disk(tmp_path / "mount"), fcntl.flock
    (local := tmp_path / "local.lock").touch()

    def only_local(file, operation):
        if not os.path.samestat(os.fstat(file.fileno()), local.stat()):
            raise OSError(code, os.strerror(code))
        flock(file, operation)

    monkeypatch.setattr(fcntl, "flock", only_local)
    with pytest.raises(SearchError, match=r"cannot lock files.*statesearch\.lock.*symbolic link"):
        census(problem, engine=disk)
    (disk.folder / "statesearch.lock").unlink()
    (disk.folder / "statesearch.lock").symlink_to(local)
    found = layers(problem, engine=disk)
    next(found)
    with pytest.raises(SearchError, match="Another search is using"):
        census(problem, engine=disk)
    del found
    assert census(problem, engine=disk).total == 6
