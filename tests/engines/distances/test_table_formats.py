"""Tables that earlier releases saved must load, whole."""

from pathlib import Path

import pytest
from formats.tables_1 import TABLES

from statesearch import Distances, distances

STORED = Path(__file__).parents[2] / "formats/distances_1"


@pytest.mark.parametrize("name", TABLES)
def test_a_table_of_format_1_loads(name):
    problem, options = TABLES[name]
    loaded = Distances.load(STORED / name, problem)
    made = distances(problem, engine="python", **options)
    assert (loaded, loaded.reason, loaded.stats.states) == (made, made.reason, made.stats.states)
    state, cost = max(loaded.items(), key=lambda item: item[1])
    assert loaded.path(state).cost == cost
