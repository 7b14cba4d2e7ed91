"""A row of the table is all that ``solve`` needs to know of a strategy."""

from typing import get_args

import attrs
import pytest

from statesearch import CompileError, Disk, Problem, SearchError, solve
from statesearch._engines import ASTAR, STRATEGIES, StrategyName

LINE = Problem.from_functions(
    0, lambda n: [("on", n + 1)], lambda n: n == 3, step_cost=lambda n, action, after: 2
)


def test_the_annotation_lists_the_table():
    assert get_args(StrategyName) == ("auto", *STRATEGIES)


def test_a_new_row_runs_on_the_engines_that_it_names(monkeypatch, tmp_path):
    monkeypatch.setitem(STRATEGIES, "plain", attrs.evolve(ASTAR, name="plain", native=None))
    assert [solve(LINE, strategy="plain", engine=x).cost for x in ("auto", "python")] == [6, 6]
    with pytest.raises(CompileError, match="has no plain search"):
        solve(LINE, strategy="plain", engine="compiled")
    with pytest.raises(SearchError, match='strategy="plain" needs'):
        solve(LINE, strategy="plain", engine=Disk(tmp_path))


def test_a_row_without_step_cost_refuses_costs(monkeypatch):
    monkeypatch.setitem(STRATEGIES, "plain", attrs.evolve(ASTAR, name="plain", hooks=()))
    with pytest.raises(ValueError, match='strategy="plain" counts moves'):
        solve(LINE, strategy="plain")
