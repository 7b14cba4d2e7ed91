"""Problems written the way people write them, unchanged.

Those in ``programs`` were written by a model that knew nothing of the compiler.
"""

import importlib.util
import sys
from pathlib import Path

import pytest
from helpers import CASES

from statesearch import census, solve

OWN = sorted(Path(__file__).with_name("programs").glob("*.py"))
BENCHMARKS = """
    aima_eight aoc16_11_sets aoc16_11_tuple aoc16_24 aoc21_15 aoc21_23 aoc22_12 aoc22_19 aoc22_24
    boj13460 boj9019 jugs klotski lc1263 lc127 lc752 lc815 lc847 pegs strips water_sort
"""
BY_AUTO = "aoc16_17 aoc18_22 aoc19_20 cs188_corners"
"""These hash with MD5, change a global or a field, or do arithmetic on whole NumPy arrays."""


@pytest.fixture
def load(monkeypatch):
    def load(path):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, path.stem, module)  # Some pickle their own classes.
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        spec.loader.exec_module(module)
        return module

    return load


def answer(program, engine):
    if program.KIND == "solve":
        return solve(program.make(), engine=engine).unwrap().cost
    count = census(program.make(), engine=engine)
    return count.complete and count.total


@pytest.mark.parametrize("path", OWN, ids=lambda path: path.stem)
def test_a_program_compiles_and_gives_its_answer(path, load):
    program = load(path)
    assert answer(program, "compiled") == program.EXPECTED


@pytest.mark.parametrize("name", BENCHMARKS.split() + BY_AUTO.split())
def test_a_benchmark_program_gives_its_answer(name, load):
    program = load(CASES / "programs" / f"{name}.py")
    assert answer(program, "auto" if name in BY_AUTO.split() else "compiled") == program.EXPECTED


def test_two_phase_commit_has_its_published_count(load):
    model = load(CASES / "protocols.py").TwoPhase(5)
    assert census(model, engine="compiled").total == 8832
