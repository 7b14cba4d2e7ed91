"""Tables that earlier releases saved must load, whole."""

from pathlib import Path

import pytest
from formats import problems_identity_3
from formats.tables_1 import TABLES

from statesearch import Distances, distances

STORED = Path(__file__).parents[2] / "formats"


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        *(("distances_1", name) for name in TABLES),
        *(("distances_1_identity_3", name) for name in problems_identity_3.TABLES),
    ],
)
def test_a_table_of_format_1_loads(folder, name, caplog):
    caplog.set_level("INFO", "statesearch")
    problem, options = TABLES[name]
    loaded = Distances.load(STORED / folder / name, problem)
    assert ("checks the table in full" in caplog.text) == (folder == "distances_1")
    made = distances(problem, engine="python", **options)
    assert (loaded, loaded.reason, loaded.stats.states) == (made, made.reason, made.stats.states)
    state, cost = max(loaded.items(), key=lambda item: item[1])
    assert loaded.path(state).cost == cost


def test_an_old_table_that_is_saved_again_loads_at_once(tmp_path, caplog):
    problem, _ = TABLES["digits"]
    (old := Distances.load(STORED / "distances_1/digits", problem)).save(tmp_path / "table")
    caplog.set_level("INFO", "statesearch")
    assert Distances.load(tmp_path / "table", problem) == old
    assert "checks the table" not in caplog.text
