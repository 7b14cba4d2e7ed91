"""Folders that earlier releases wrote must open, whole."""

import shutil
from pathlib import Path

import pytest
from formats import problems_1, problems_2, subclasses_1

from statesearch import Disk, census, layers, solve

STORED = Path(__file__).parents[2] / "formats"
PROBLEMS = {
    f"{number}/{name}": problem
    for number, problems in enumerate(
        (problems_1.PROBLEMS | subclasses_1.SUBCLASSES, problems_2.PROBLEMS), 1
    )
    for name, problem in problems.items()
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_stored_folder_carries_on(name, tmp_path):
    problem = PROBLEMS[name]
    disk = Disk(shutil.copytree(STORED / name, tmp_path / name))
    journals = {path: path.read_bytes() for path in disk.folder.glob("*/journal")}
    assert all(b'{"layer":' in text for text in journals.values())
    assert census(problem, engine=disk).sizes == census(problem, engine="python").sizes
    result, best = solve(problem, engine=disk, strategy="bfs"), solve(problem)
    assert (type(result), result.stats.depth) == (type(best), best.stats.depth)
    stored, expected = (
        [set(map(problem.state_key, layer)) for layer in layers(problem, engine=engine)]
        for engine in (disk, "python")
    )
    assert stored == expected
    assert all(path.read_bytes().startswith(text) for path, text in journals.items())
