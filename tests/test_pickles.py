"""What earlier releases pickled must load, and work."""

import os
import pickle
from pathlib import Path

import attrs
import pytest
from formats import verdicts
from helpers import run_python
from pickles.samples import raised, samples

from statesearch import Stats, census, solve

STORED = Path(__file__).parent / "pickles/0.1.0.pickle"
NOW = samples()
POSIX_ONLY = {"values"} if os.name == "nt" else set()
"""The stored one holds a ``PosixPath``, which Python cannot make on Windows."""


@pytest.fixture(scope="module", params=["0.1.0", "today"])
def loaded(request):
    if request.param == "today":
        return pickle.loads(pickle.dumps(NOW))
    stored = pickle.loads(STORED.read_bytes())
    return {name: pickle.loads(each) for name, each in stored.items() if name not in POSIX_ONLY}


def timeless(result):
    return attrs.evolve(result, stats=attrs.evolve(result.stats, seconds=0.0))


def test_results(loaded):
    assert list(map(timeless, loaded["results"])) == list(map(timeless, NOW["results"]))
    assert {result.stats.setup_seconds for result in loaded["results"]} == {0.0}
    assert [way.actions for way in loaded["shortest"]] == [("one", "two"), ("two", "one")]
    assert (loaded["shortest"].cost, list(loaded["shortest"].states)) == (2, [0, 1, 2, 3])
    assert loaded["findings"] == NOW["findings"] != []


def test_verdicts():
    old, new = pickle.loads(STORED.with_stem("0.1.0-verdicts").read_bytes()), verdicts.results()
    assert (old[0].stats.states, old[0].coverage["turn"]) == (13, 0)
    assert list(map(timeless, old)) == list(map(timeless, new))
    assert list(map(str, old[1:])) == list(map(str, new[1:]))


def test_setup_seconds_is_kept():
    stats = Stats(1, 2, 3, 4.0, "compiled", 5.0)
    assert pickle.loads(pickle.dumps(stats)) == stats


def test_errors(loaded):
    assert list(map(type, loaded["errors"])) == list(map(type, NOW["errors"]))
    assert loaded["errors"][2].line == 2


@pytest.mark.skipif(bool(POSIX_ONLY), reason="Windows has no PosixPath")
def test_values(loaded):
    assert loaded["values"] == NOW["values"]
    assert loaded["values"][0].neighbours(1) == (4, 0)


def test_problems(loaded):
    for old, new in zip(loaded["problems"], NOW["problems"], strict=True):
        assert timeless(solve(old, engine="python")) == timeless(solve(new, engine="python"))
        assert census(old, engine="python").sizes == census(new, engine="python").sizes


def test_reachabilities(loaded):
    for walker in loaded["walkers"]:
        for blocked in [7], [7, 9]:
            region = walker.region(0, blocked)
            assert [cell for cell in range(10) if cell in region] == [0, 1, 5, 6]


def test_levels(loaded):
    sound, broken = loaded["levels"]
    assert loaded["levels"] == NOW["levels"]
    assert solve(sound.puzzle()).depth == solve(NOW["levels"][0].puzzle()).depth
    assert str(raised(broken.puzzle)) == str(raised(NOW["levels"][1].puzzle))


@pytest.mark.parametrize("name", [name for name in NOW if name not in POSIX_ONLY])
def test_each_loads_in_a_process_that_has_imported_nothing(name):
    script = """
        import pickle, sys
        print(type(pickle.loads(pickle.load(open(sys.argv[1], "rb"))[sys.argv[2]])).__name__)
    """
    assert run_python(script, STORED, name, cwd=STORED.parents[1]) == type(NOW[name]).__name__
