"""A folder of ``verify`` answers only the properties that it was begun with."""

import shutil
from pathlib import Path

import pytest
from disk_problems import Graph
from formats import problems_1, verdicts

from statesearch import Disk, SearchError, census, solve, verify

LINE = Graph([[n + 1] for n in range(20)] + [[]], goal=20)

pytestmark = pytest.mark.usefixtures("no_fsync")


def below(most):
    return {"low": lambda n: n < most}


def test_it_resumes_and_refuses_every_other_question(tmp_path):
    disk = Disk(tmp_path)
    assert verify(LINE, invariants=below(15), engine=disk, max_depth=12).lower_bound == 13
    for _ in range(2):
        assert verify(LINE, invariants=below(15), engine=disk).states == tuple(range(16))
    for asked, change in [
        ({"invariants": below(30)}, "most|the invariant 'low'"),
        ({"invariants": {"low": lambda n: n < 30}}, "the invariant 'low'"),
        ({"invariants": below(15) | {"more": lambda n: n != 12}}, "the invariant 'more'"),
        ({"invariants": below(15), "deadlock": True}, "the check for deadlock"),
    ]:
        with pytest.raises(SearchError, match=change):
            verify(LINE, engine=disk, **asked)
    for call in solve, census:
        with pytest.raises(SearchError, match="shares a folder with no other"):
            call(LINE, engine=disk)


def test_predicates_that_swap_their_data_are_other_predicates(tmp_path):
    def asked(first, second):
        return {"a": below(first)["low"], "b": below(second)["low"]}

    assert verify(LINE, invariants=asked(40, 50), engine=Disk(tmp_path))
    for bounds in (40, 15), (15, 50), (50, 40):
        with pytest.raises(SearchError, match="another problem"):
            verify(LINE, invariants=asked(*bounds), engine=Disk(tmp_path))


@pytest.mark.parametrize("is_old", [False, True])
def test_it_is_never_answered_from_a_solve(is_old, tmp_path):
    problem, disk = problems_1.Walk(7), Disk(tmp_path / "folder")
    if is_old:
        shutil.copytree(Path(__file__).parents[2] / "formats/1/packed", disk.folder)
    else:
        solve(problem, engine=disk)
    with pytest.raises(SearchError, match="shares a folder with no other"):
        verify(problem, invariants={"no goal": lambda x: not problem.is_goal(x)}, engine=disk)


def test_a_folder_of_the_first_release_carries_on(tmp_path):
    disk = Disk(
        shutil.copytree(Path(__file__).parents[2] / "formats/verify_0.1.0", tmp_path / "old")
    )
    stored = (journal := disk.folder / "solve/journal").read_bytes()
    assert verdicts.on_disk(disk).states == verdicts.results()[1].states
    assert journal.read_bytes().startswith(stored)


def short(most):
    return {"short": lambda n, action, child: child < most}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"steps": short(30)}, {"steps": short(15)}),
        ({"reachable": below(1)}, {"reachable": below(0)}),
        ({"deadlock": True, "reachable": below(1)}, {"deadlock": True, "reachable": below(0)}),
        ({"invariants": below(15), "constraint": below(9)["low"]}, {"invariants": below(15)}),
        (
            {"invariants": below(15), "constraint": below(9)["low"]},
            {"invariants": below(15), "constraint": below(18)["low"]},
        ),
    ],
)
def test_a_pass_is_never_that_of_other_steps_or_bounds(first, second, tmp_path):
    for _ in range(2):
        assert verify(LINE, engine=Disk(tmp_path), **first)
    assert not verify(LINE, **second)
    with pytest.raises(SearchError, match=r"another problem|shares a folder with no other"):
        verify(LINE, engine=Disk(tmp_path), **second)


def test_what_is_reachable_is_not_taken_for_an_invariant(tmp_path):
    assert verify(LINE, reachable=below(1), engine=Disk(tmp_path))
    assert verify(LINE, invariants=below(1), engine=Disk(tmp_path)).states == (0, 1)
