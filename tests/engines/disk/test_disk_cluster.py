"""The disk engine on a real cluster of worker processes, on loopback."""

import runpy
import threading
from pathlib import Path

import pytest
from compiler import everyday
from disk_problems import PANCAKES, Fatal, NamedGraph, Pancakes, WideGraph, random_graph
from distributed import Client
from helpers import define
from test_disk import agree, kind

from statesearch import Disk, Problem, SearchError, census, solve


@pytest.fixture(scope="module")
def client():
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/on_a_cluster.py"))
    with example["local_cluster"](2) as cluster, Client(cluster) as client:
        yield client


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


@pytest.mark.parametrize("deaths", [1, 4])
def test_workers_killed_in_the_middle_of_a_layer(client, deaths, tmp_path):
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
