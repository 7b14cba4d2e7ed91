"""The disk engine on a real cluster of worker processes, on loopback."""

import json
import logging
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import disk_problems
import psutil
import pytest
from compiler import everyday
from disk_problems import (
    PANCAKES,
    Fatal,
    FromAFile,
    FromTheModule,
    NamedGraph,
    Pancakes,
    WideGraph,
    random_graph,
    wall_in,
)
from distributed import Client, default_client
from helpers import define
from test_disk import agree, kind
from test_disk_resume import expansions

from statesearch import Disk, Problem, SearchError, census, solve, verify
from statesearch._engines.disk import cluster


@pytest.fixture(scope="module")
def client():
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/on_a_cluster.py"))
    with example["local_cluster"](2) as local, Client(local, set_as_default=False) as client:
        yield client


def test_a_census_on_a_client_that_is_not_the_default(client, tmp_path):
    with pytest.raises(ValueError, match="No clients found"):
        default_client()
    assert census(Pancakes("abcdefg"), engine=Disk(tmp_path, client=client)).sizes == PANCAKES[7]


def test_predicates_reach_the_workers(client, tmp_path):
    asked = {"invariants": {"b is not last": lambda stack: stack[-1] != "b"}, "deadlock": True}
    run = verify(Pancakes("abcde"), engine=Disk(tmp_path, client=client), **asked)
    assert (run.name, len(run.actions)) == ("b is not last", 2)


@pytest.mark.parametrize(
    ("problem", "encoding"),
    [
        (random_graph(WideGraph, 1, 300), "packed"),
        (random_graph(NamedGraph, 1, 300), "text"),
        (everyday.PROBLEMS["river crossing"], "packed"),
        (everyday.PROBLEMS["peterson"], "packed"),
    ],
)
def test_the_answers_are_the_python_engines(client, problem, encoding, tmp_path):
    agree(problem, tmp_path, engine=Disk(tmp_path, client=client))
    assert kind(tmp_path, "solve") == encoding


@pytest.mark.parametrize("stack", [tuple(range(8)), "abcdefgh"])
def test_a_search_moves_between_threads_and_workers(client, stack, tmp_path):
    for depth, helper in (3, None), (6, client), (7, None), (None, client):
        disk = Disk(tmp_path, client=helper)
        count = census(Pancakes(stack, True), engine=disk, max_depth=depth, max_memory=2**20)
    assert count.sizes == PANCAKES[8]
    assert not list(tmp_path.rglob("*.live"))


@pytest.mark.parametrize("decorator", ["dataclasses.dataclass(frozen=True)", "attrs.frozen"])
def test_a_notebooks_problem_compiles_on_the_workers(client, decorator, tmp_path):
    source = f"""
        import attrs, dataclasses
        @{decorator}
        class At:
            x: int
        class Walk:
            def initial_state(self): return At(0)
            def successors(self, at): return [("on", At(at.x + 1))]
            def is_goal(self, at): return at.x == 12
    """
    names = define(source)
    solution = solve(names["Walk"](), engine=Disk(tmp_path, client=client))
    assert json.loads((tmp_path / "statesearch.json").read_text())["identity"]["certificates"]
    assert (solution.states[-1], kind(tmp_path, "solve")) == (names["At"](12), "packed")


def test_the_users_exception_arrives_as_itself(client, tmp_path):
    problem = Problem.from_functions("", lambda s: [(1 // (9 - len(s)), s + "a")], lambda s: False)
    with pytest.raises(ZeroDivisionError) as caught:
        solve(problem, engine=Disk(tmp_path, client=client))
    assert "aaaaaaaaa" in caught.value.__notes__[-1]


def test_a_timeout_frees_the_workers(client, tmp_path):
    def moves(state):
        while True:
            yield "again", "same"

    disk = Disk(tmp_path / "endless", client=client)
    for _ in range(2):
        assert census(Problem.from_functions("", moves, bool), engine=disk, timeout=1).reason
    assert census(Pancakes("abc"), engine=Disk(tmp_path / "next", client=client)).total == 6


@pytest.mark.skipif(sys.platform != "linux", reason="links to /proc")
def test_workers_that_see_another_folder(client, tmp_path):
    """Through this link, each process sees the folder that it is working in."""
    folder = tmp_path / "link"
    folder.symlink_to("/proc/self/cwd")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        with pytest.raises(SearchError, match="not shared with 2 of the 2 workers"):
            census(Pancakes("abc"), engine=Disk(folder / "search", client=client))


def test_a_problem_that_cannot_be_sent(client, tmp_path):
    problem = Fatal("abc", lives=threading.Lock())
    with pytest.raises(SearchError, match="does not pickle"):
        census(problem, engine=Disk(tmp_path, client=client))
    with pytest.raises(ValueError, match=r"client=Client\(cluster\)"):
        Disk(tmp_path, client=client.cluster)


def test_a_client_that_is_closed_in_the_middle(client, tmp_path):
    with Client(client.cluster, set_as_default=False) as other:
        disk = Disk(tmp_path, client=other)
        with pytest.raises(SearchError, match="client was closed"):
            census(Pancakes("abcdefgh"), engine=disk, progress=lambda _: other.close())
    assert census(Pancakes("abcdefgh"), engine=Disk(tmp_path)).sizes == PANCAKES[8]


@pytest.fixture
def paused(client, monkeypatch):
    """Dask's own monitor pauses every worker, until this fixture's value is called."""

    def pause_above(fraction, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = fraction

    def become(status, fraction):
        client.run(pause_above, fraction)
        while any(each["status"] != status for each in workers(client).values()):
            time.sleep(0.02)

    monkeypatch.setattr(cluster, "_SURVEY_SECONDS", 0.05)
    become("paused", 1e-9)
    yield lambda: become("running", 0.8)
    become("running", 0.8)


def workers(client):
    return client.scheduler_info(n_workers=-1)["workers"]


def test_paused_workers_are_named_and_the_search_can_be_stopped(client, paused, tmp_path, caplog):
    problem, disk = Pancakes("abcd"), Disk(tmp_path, client=client)
    assert census(problem, engine=disk, timeout=0.3).reason == "timeout"

    def once_warned(act):
        """A progress function that acts when both workers have been named."""
        caplog.clear()
        acts = [act]
        return lambda _: acts and caplog.text.count("Dask has paused") == 2 and acts.pop()()

    interrupt = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start
    with pytest.raises(KeyboardInterrupt):
        census(problem, engine=disk, progress=once_warned(interrupt), timeout=60)
    assert census(problem, engine=disk, progress=once_warned(paused), timeout=60).total == 24
    warnings = [x.message for x in caplog.records if x.levelno == logging.WARNING]
    for address, worker in workers(client).items():
        assert sum(f"worker {worker['name']!r} at {address}," in x for x in warnings) == 1


def test_a_timeout_ends_the_wait_for_a_frozen_worker(client, tmp_path):
    worker = psutil.Process(min(client.run(os.getpid).values()))
    worker.suspend()
    try:
        count = census(Pancakes("abc"), engine=Disk(tmp_path, client=client), timeout=0.3)
    finally:
        worker.resume()
    assert count.reason == "timeout"


def test_a_scheduler_without_the_package(tmp_path):
    script = """
import asyncio, sys
from distributed import Scheduler
class Hide:
    def find_spec(self, name, *_):
        if name == "statesearch":
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
sys.meta_path.insert(0, Hide())
async def serve():
    async with Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0") as scheduler:
        print(scheduler.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)
asyncio.run(serve())
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", script], **pipes) as scheduler,
        Client(scheduler.stdout.readline().strip(), set_as_default=False) as other,
        pytest.raises(SearchError, match=r"scheduler cannot load.*same release of statesearch"),
    ):
        census(Pancakes("abc"), engine=Disk(tmp_path, client=other), timeout=60)


def test_a_worker_without_the_package(client, tmp_path):
    address, name = min(workers(client)), cluster.__name__
    client.run(lambda: sys.modules.update({name: None}), workers=[address])
    try:
        with pytest.raises(SearchError, match=f"worker {address} cannot load.*same release"):
            census(Pancakes("abc"), engine=Disk(tmp_path, client=client))
    finally:
        client.run(lambda: sys.modules.pop(name), workers=[address])


@pytest.mark.parametrize("deaths", [1, 4])
def test_workers_killed_in_the_middle_of_a_layer(client, deaths, tmp_path):
    if deaths > 1 and sys.platform == "win32":
        pytest.skip("under wine, workers that are restarted this often lose their scheduler")
    (lives := tmp_path / "lives").mkdir()
    for number in range(deaths):
        (lives / str(number)).touch()
    problem, disk = Fatal("abcdefg", lives=lives), Disk(tmp_path / "search", client=client)
    if deaths > 3:  # Dask then gives up on the task.
        with pytest.raises(SearchError, match="The cluster failed"):
            census(problem, engine=disk)
    assert census(problem, engine=disk).sizes == PANCAKES[7]
    assert not list(lives.iterdir())


def test_waiting_for_workers_is_logged(client, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(client, "nthreads", dict)
    assert census(Pancakes("abc"), engine=Disk(tmp_path, client=client)).total == 6
    assert caplog.text.count("waiting for the cluster's workers") == 1


def test_a_file_that_the_workers_read_late_and_remember(client, tmp_path):
    problem, disk = FromAFile(str(tmp_path / "wall")), Disk(tmp_path / "folder", client=client)
    (tmp_path / "wall").write_text("15")
    assert [census(problem, engine=disk).total for _ in range(2)] == [16, 16]
    (tmp_path / "wall").write_text("18")
    wall_in.cache_clear()
    with pytest.raises(SearchError, match="the states at depth 16"):
        census(problem, engine=disk)


def test_work_is_trusted_only_if_the_workers_had_the_same_problem(client, tmp_path, monkeypatch):
    census(Pancakes("abcde"), engine=Disk(tmp_path / "same", client=client))
    counts = expansions(monkeypatch)
    assert (census(Pancakes("abcde"), engine=Disk(tmp_path / "same")).total, counts) == (120, [])
    monkeypatch.undo()
    monkeypatch.setattr(disk_problems, "WALL", 18)  # The workers import their own.
    census(FromTheModule(), engine=Disk(tmp_path / "other", client=client))
    with pytest.raises(SearchError, match="the states at depth 16"):
        census(FromTheModule(), engine=Disk(tmp_path / "other"))
