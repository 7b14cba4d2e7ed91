"""Problems written the way people write them, unchanged, through the plain call."""

import importlib.util
import os
import sys

import pytest

from statesearch import census, solve

NAMES = """
    aima_eight aoc16_11_sets aoc16_11_tuple aoc16_17 aoc16_24 aoc18_22 aoc19_20 aoc21_15 aoc21_23
    aoc22_12 aoc22_19 aoc22_24 boj13460 boj9019 cs188_corners jugs klotski lc1263 lc127 lc752 lc815
    lc847 pegs strips water_sort
"""
# These take Python about as long as all the rest together. `make bench` checks their answers too.
SLOW = {"aoc16_11_sets", "aoc19_20", "aoc21_23", "klotski", "lc1263", "water_sort"}


@pytest.mark.parametrize("name", NAMES.split())
def test_the_plain_call_gives_the_expected_answer(name, shared, monkeypatch):
    if name in SLOW and not os.environ.get("STATESEARCH_SLOW"):
        pytest.skip("slow programs run with STATESEARCH_SLOW=1")
    spec = importlib.util.spec_from_file_location(name, shared / "cases/programs" / f"{name}.py")
    program = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, name, program)  # Some pickle their own classes.
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    spec.loader.exec_module(program)
    if program.KIND == "census":
        count = census(program.make())
        assert (count.total, count.complete) == (program.EXPECTED, True)
    else:
        assert solve(program.make()).unwrap().cost == program.EXPECTED
