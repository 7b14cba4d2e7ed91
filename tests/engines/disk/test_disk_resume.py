"""Carrying on after every kind of stop, and refusing a folder that is not right."""

import errno
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from disk_problems import PANCAKES, Pancakes
from helpers import run_python

from statesearch import Disk, Problem, SearchError, census, layers, solve
from statesearch._engines.disk import tasks

STACKS = [tuple(range(7)), "abcdefg"]
# Set this to 20 for the full trial.
KILLS = int(os.environ.get("STATESEARCH_KILLS", "4"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def expansions(monkeypatch):
    """The number of states in each task that expands any."""
    counts, expand = [], tasks.expand

    def counting(context, pieces, most):
        counts.append(sum(piece.stop - piece.start for piece in pieces))
        return expand(context, pieces, most)

    monkeypatch.setattr(tasks, "expand", counting)
    return counts


@pytest.mark.parametrize("is_declared", [False, True])
@pytest.mark.parametrize("stack", STACKS)
def test_no_layer_is_expanded_twice(stack, is_declared, tmp_path, monkeypatch):
    problem, counts = Pancakes(stack, is_declared), expansions(monkeypatch)
    for threads, depth in enumerate((2, 5, 5, None, None), 1):
        count = census(problem, engine=Disk(tmp_path), max_depth=depth, threads=threads)
        assert count.sizes == PANCAKES[7][: depth and depth + 1]
    assert (sum(counts), len(count.farthest), count.complete) == (5040, 35, True)


@pytest.mark.parametrize("stack", STACKS)
def test_ctrl_c_at_any_point(stack, tmp_path, monkeypatch):
    """Each run is interrupted a few system calls later than the last."""
    fsync, left = os.fsync, [0]

    def interrupting(handle):
        left[0] -= 1
        if left[0] == 0:
            raise KeyboardInterrupt
        fsync(handle)

    monkeypatch.setattr(os, "fsync", interrupting)
    for runs in range(1, 100):
        left[0] = runs % 5 + 1
        try:
            solution = solve(Pancakes(stack), engine=Disk(tmp_path))
            break
        except KeyboardInterrupt:
            continue
    assert runs > 5
    assert solution.depth == solve(Pancakes(stack)).depth


@pytest.mark.parametrize(
    ("problem", "call"),
    [(Pancakes(tuple(range(9)), True), "census"), (Pancakes("abcdefgh"), "solve")],
)
def test_kill_9_at_random_moments(problem, call, tmp_path):
    script = f"""
import sys
sys.path[:] = {sys.path}
from disk_problems import Pancakes
from statesearch import *
problem, folder = {problem!r}, sys.argv[1]
{call}(problem, engine=Disk(folder + "-warm"), max_depth=1)
print(flush=True)
{call}(problem, engine=Disk(folder), max_memory=2**20, threads=int(sys.argv[2]))
"""

    def finish(folder):
        if call == "census":
            assert census(problem, engine=Disk(folder)).sizes == PANCAKES[9]
        else:
            assert solve(problem, engine=Disk(folder)).depth == solve(problem).depth

    chance, killed, number = random.Random(9), 0, 0
    for _ in range(10 * KILLS):
        command = [sys.executable, "-c", script, tmp_path / str(number), str(chance.randint(1, 3))]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(chance.uniform(0, 0.4))
            process.kill()
        assert process.returncode in (0, 1 if os.name == "nt" else -9)
        killed += process.returncode != 0
        if process.returncode == 0 or killed % 2 == 0:
            finish(tmp_path / str(number))
            number += 1
        if killed == KILLS:
            break
    assert killed == KILLS


@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on the size of files")
@pytest.mark.parametrize("stack", STACKS)
def test_a_full_disk(stack, tmp_path):
    """A limit on the size of files makes real writes fail part of the way through."""
    script = f"""
        import resource, sys
        sys.path[:] = {sys.path}
        from disk_problems import Pancakes
        from statesearch import Disk, SearchError, census
        for size in 100, 1000, 2000, 4000:
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
            try:
                census(Pancakes({stack!r}), engine=Disk(sys.argv[1]))
            except SearchError as error:
                print(error)
    """
    assert run_python(script, tmp_path).count("cannot be written: File too large. Free some") == 4
    assert census(Pancakes(stack), engine=Disk(tmp_path)).sizes == PANCAKES[7]


def test_no_space_while_a_layer_is_recorded(tmp_path, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    problem, disk = Pancakes("abcdefg", True), Disk(tmp_path)
    census(problem, engine=disk, max_depth=4)
    before = contents(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(SearchError, match="No space left"):
            census(problem, engine=disk)
    assert contents(tmp_path) == before
    with open(tmp_path / "census/journal", "ab") as journal:
        journal.write(b'0123abcd {"layer":[["')
    assert census(problem, engine=disk).sizes == PANCAKES[7]


@pytest.mark.parametrize("stack", STACKS)
def test_a_damaged_or_missing_file_is_named(stack, tmp_path):
    chance, whole = random.Random(0), tmp_path / "whole"
    census(Pancakes(stack), engine=Disk(whole), max_depth=3)
    originals = {path: data for path, data in contents(whole).items() if data}
    assert len(originals) == 6
    for number, (path, data) in enumerate(originals.items()):
        places = [0, len(data) - 1, *chance.sample(range(len(data)), 3)]
        flips = [data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :] for at in places]
        cuts = [data[:-1]] * (path.name != "journal")
        for attempt, damage in enumerate([*flips, *cuts, None]):
            copy = shutil.copytree(whole, tmp_path / f"{number}-{attempt}")
            broken = copy / path.relative_to(whole)
            broken.unlink() if damage is None else broken.write_bytes(damage)
            with pytest.raises(
                SearchError, match=f"{re.escape(str(broken))} is (damaged|missing|in format)"
            ):
                census(Pancakes(stack), engine=Disk(copy))
    broken.write_bytes(data)
    assert census(Pancakes(stack), engine=Disk(copy)).sizes == PANCAKES[7]


def test_a_second_writer(tmp_path):
    problem, disk = Pancakes("abcd"), Disk(tmp_path)
    first = layers(problem, engine=disk)
    next(first)
    with pytest.raises(SearchError, match="Another search is using"):
        census(problem, engine=disk)
    assert len(next(first)) == 3
    del first
    assert census(problem, engine=disk).total == 24


def test_a_newer_format(tmp_path):
    census(Pancakes("ab"), engine=Disk(tmp_path))
    label = tmp_path / "statesearch.json"
    label.write_text(json.dumps({"format": 3}))
    before = contents(tmp_path)
    with pytest.raises(SearchError, match=r"format 3.*Upgrade"):
        census(Pancakes("ab"), engine=Disk(tmp_path))
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["notes.txt", "layers/mine.shard", "solve/mine/x", "a/b"])
@pytest.mark.parametrize("is_begun", [False, True])
def test_other_peoples_files_are_left_alone(name, is_begun, tmp_path):
    if is_begun:
        census(Pancakes("abc"), engine=Disk(tmp_path), max_depth=1)
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(SearchError, match=f"not a search's own.*{name.split('/')[0]}"):
        census(Pancakes("abc"), engine=Disk(tmp_path))
    assert contents(tmp_path) == before
    with pytest.raises(SearchError, match="is a file"):
        census(Pancakes("abc"), engine=Disk(tmp_path / name))


@pytest.mark.parametrize(
    "name",
    [
        *("._journal", ".DS_Store", ".ipynb_checkpoints/x", ".Trash-1000/x", ".directory"),
        *("desktop.ini", "Desktop.ini", "Thumbs.db", "$RECYCLE.BIN/x", "@eaDir/x"),
        *["Icon\r"] * (os.name != "nt"),  # Windows allows no such name.
        *("__MACOSX/x", "journal~", "#journal#", "~syncthing~x.tmp", "journal:Zone.Identifier"),
    ],
)
def test_files_that_a_system_leaves_are_ignored(name, tmp_path):
    strays = [tmp_path / name, tmp_path / "layers" / name]
    for depth, stray in enumerate(strays, 1):
        stray.parent.mkdir(parents=True, exist_ok=True)
        stray.write_text("theirs")
        assert (
            census(Pancakes("abc"), engine=Disk(tmp_path), max_depth=depth).total == 1 + 2 * depth
        )
    assert [stray.read_text() for stray in strays] == ["theirs"] * 2


@pytest.mark.parametrize("place", ["a trial", "a sample", "a write"])
def test_a_signal_handlers_exception_reaches_the_caller(place, tmp_path, monkeypatch):
    def ring(*_):
        raise TimeoutError

    def moves(n):
        calls.append(n)
        if (place, n, calls.count(n)) in (("a trial", 1, 1), ("a sample", 10, 2)):
            raise_signal()
        return [("on", n + 1)] * (n < 20)

    calls, raise_signal = [], lambda *_: signal.raise_signal(signal.SIGTERM)
    monkeypatch.setattr("statesearch._inspect.walk.parts.is_pure", lambda _: True)
    monkeypatch.setattr(os, "fsync", raise_signal if place == "a write" else os.fsync)
    previous = signal.signal(signal.SIGTERM, ring)
    try:
        with pytest.raises(TimeoutError):
            census(Problem.from_functions(0, moves, bool), engine=Disk(tmp_path))
    finally:
        signal.signal(signal.SIGTERM, previous)
