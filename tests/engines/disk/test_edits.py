"""One seeded edit to a problem is never missed, by a folder or by a saved table."""

import decimal
import os
import sys

import nested_data
import pytest
from helpers import define
from test_disk_resume import contents

from statesearch import Disk, Distances, SearchError, census, distances

SEEDS = range(int(os.environ.get("STATESEARCH_SEEDS", "64")))

pytestmark = pytest.mark.usefixtures("no_fsync")


@pytest.fixture(autouse=True)
def _in_python(monkeypatch):
    """Whether the methods compile makes no difference to an identity."""
    monkeypatch.setitem(sys.modules, "statesearch._engines.disk.compiled", None)


@pytest.fixture
def world(tmp_path, monkeypatch):
    """A folder for the problem's files. What the problem sets outside itself is put back."""
    (site := tmp_path / "site-packages").mkdir()
    (site / "house_game.py").write_text(nested_data.PACKAGE)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("HOUSE-TOP", "")
    with decimal.localcontext():
        yield tmp_path
    sys.modules.pop("house_game", None)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_edit_to_nested_data_is_refused_before_it_shows(seed, tmp_path):
    def walk(**options):
        return define(nested_data.source(seed, **options))["Walk"]()

    problem, disk = walk(), Disk(tmp_path)
    census(problem, engine=disk, max_depth=1)
    with pytest.raises(SearchError, match="belongs to another problem"):
        census(walk(is_edited=True), engine=disk)
    for same in problem, walk():
        assert census(same, engine=disk, max_depth=2).total == 3


@pytest.mark.parametrize("is_unseen", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_no_edit_is_missed(seed, is_unseen, world):
    def walk(**options):
        source = nested_data.source(seed, folder=world if is_unseen else None, **options)
        return define(source)["Walk"]()

    disk, path = Disk(world / "folder"), world / "table"
    assert census(walk(), engine=disk).total == 21
    distances(walk(), engine="python").save(path)
    before = contents(disk.folder)
    assert census(walk(is_edited=True), engine="python").total == 31
    with pytest.raises(SearchError, match="belongs to another problem"):
        census(walk(is_edited=True), engine=disk)
    with pytest.raises(SearchError, match="the table of another problem"):
        Distances.load(path, walk(is_edited=True))
    assert contents(disk.folder) == before
    same = walk()
    for _ in range(2):
        assert census(same, engine=disk).total == len(Distances.load(path, same)) == 21
