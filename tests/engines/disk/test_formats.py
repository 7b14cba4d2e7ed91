"""Folders that earlier releases wrote must open, whole."""

import json
import shutil
from pathlib import Path

import pytest
from formats import problems_1, problems_2, problems_2_identity_2, problems_identity_3, subclasses_1
from test_disk_resume import contents, expansions

from statesearch import Disk, Problem, SearchError, census, layers, solve

STORED = Path(__file__).parents[2] / "formats"
FOLDERS = {
    "1": problems_1.PROBLEMS | subclasses_1.SUBCLASSES,
    "2": problems_2.PROBLEMS,
    "2_identity_2": problems_2_identity_2.PROBLEMS,
    "2_identity_3": problems_identity_3.PROBLEMS,
}
PROBLEMS = {
    f"{folder}/{name}": problem
    for folder, problems in FOLDERS.items()
    for name, problem in problems.items()
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_stored_folder_carries_on(name, tmp_path, caplog):
    caplog.set_level("INFO", "statesearch")
    problem = PROBLEMS[name]
    disk = Disk(shutil.copytree(STORED / name, tmp_path / name))
    journals = {path: path.read_bytes() for path in disk.folder.glob("*/journal")}
    assert all(b'{"layer":' in text for text in journals.values())
    # A search in memory would fill a memo in a way that the folder has not seen.
    sizes, result = census(problem, engine=disk).sizes, solve(problem, engine=disk, strategy="bfs")
    stored = [set(map(problem.state_key, layer)) for layer in layers(problem, engine=disk)]
    assert sizes == census(problem, engine="python").sizes
    best = solve(problem)
    assert (type(result), result.stats.depth) == (type(best), best.stats.depth)
    assert stored == [set(map(problem.state_key, x)) for x in layers(problem, engine="python")]
    assert all(path.read_bytes().startswith(text) for path, text in journals.items())
    assert ("checks the stored work" in caplog.text) != name.startswith("2_identity_3")


@pytest.mark.parametrize("name", ["1/packed", "2_identity_2/packed"])
def test_an_old_folder_refuses_another_problem_and_is_checked_once(name, tmp_path, monkeypatch):
    disk, counts = Disk(shutil.copytree(STORED / name, tmp_path / "old")), expansions(monkeypatch)
    before = contents(disk.folder)
    with pytest.raises(SearchError, match="the field length"):
        census(problems_1.Walk(70), engine=disk)
    assert contents(disk.folder) == before
    total = census(problems_1.Walk(7), engine=disk).total
    assert sum(counts) >= total
    counts.clear()
    assert (census(problems_1.Walk(7), engine=disk).total, counts) == (total, [])
    assert json.loads((disk.folder / "statesearch.json").read_text())["identity"]["version"] == 3
    assert solve(problems_1.Walk(7), engine=disk).depth == solve(problems_1.Walk(7)).depth


@pytest.mark.parametrize("call", [census, solve])
def test_version_1_refuses_an_edit_beyond_the_first_states(call, tmp_path):
    def turn(n):
        return [(way, (n + way) % 40) for way in (1, -1) if n != 5]

    edited = Problem.from_functions(0, turn, lambda n: n == 12, is_reversible=lambda: True)
    disk = Disk(shutil.copytree(STORED / "1/reversible", tmp_path / "old"))
    before = contents(disk.folder)
    with pytest.raises(SearchError, match="the states at depth 6"):
        call(edited, engine=disk)
    assert contents(disk.folder) == before
