"""The package as users get it: what it imports, its types, and installing it."""

import shutil
import subprocess
import sys
import textwrap
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from helpers import run_python
from packaging.requirements import Requirement

import statesearch

ROOT = Path(__file__).parents[1]
BROUGHT = {"attrs", "chardet", "psutil", "typing-extensions"}


def brought_by(requirements):
    """The names of all that pip installs for these, on this platform."""
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            assert not requirement.extras
            yield requirement.name
            yield from brought_by(metadata.requires(requirement.name) or [])


def test_a_plain_install_brings_four_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert set(brought_by(project["dependencies"])) == BROUGHT


def test_importing_loads_neither_psutil_nor_chardet():
    script = """
        import sys, statesearch, statesearch.puzzles, statesearch.reachability
        print([name for name in ("psutil", "chardet") if name in sys.modules])
    """
    assert run_python(script) == "[]"


def test_importing_loads_no_extra():
    script = """
        import sys, statesearch, statesearch.puzzles, statesearch.reachability
        statesearch.puzzles.min_pushes(["SB.T"])
        extras = "numpy", "llvmlite", "tqdm", "distributed", "networkx", "graphviz"
        print([name for name in extras if name in sys.modules])
    """
    assert run_python(script) == "[]"


def test_a_users_program_gets_its_own_types(tmp_path):
    (tmp_path / "user.py").write_text(
        textwrap.dedent("""
        from collections.abc import Sequence
        from typing import assert_never, assert_type
        import statesearch as s
        from statesearch.puzzles import PushBox

        class Mine(s.Problem[tuple[int, int], str]):
            def initial_state(self) -> tuple[int, int]: return 0, 0
            def successors(self, p: tuple[int, int]) -> list[tuple[str, tuple[int, int]]]: return []
            def is_goal(self, state: tuple[int, int]) -> bool: return True

        class Plain:
            def initial_state(self) -> int: return 0
            def successors(self, state: int) -> list[tuple[bytes, int]]: return []
            def is_goal(self, state: int) -> bool: return True

        if result := s.solve(Mine()):
            assert_type(result.actions, tuple[str, ...])
            assert_type(result.states[0], tuple[int, int])
        else:
            assert_type(result, s.Unsolvable | s.Stopped)
        match s.solve(Plain(), starts=[1]):
            case s.Solution(actions=actions): assert_type(actions, tuple[bytes, ...])
            case s.Unsolvable(): pass
            case s.Stopped(reason=reason): assert_type(reason, str)
            case other: assert_never(other)
        assert_type(s.solve(Mine()).unwrap(), s.Solution[tuple[int, int], str])
        assert_type(s.census(Plain()).farthest, tuple[int, ...])
        assert_type(list(next(s.layers(Plain()))), list[int])
        graph = s.explore(Mine())
        assert_type(graph.moves((0, 0)), tuple[tuple[str, tuple[int, int]], ...])
        assert_type([*graph, *graph.dead_ends, *graph.to_goal], list[tuple[int, int]])
        assert_type(list(s.shortest_solutions(Plain()).unwrap().states), list[int])
        made = s.Problem.from_functions(0, Plain().successors, lambda n: n > 2)
        assert_type(made, s.Problem[int, bytes])
        if verdict := s.verify(Mine(), invariants={"low": lambda p: p[0] < 3}, deadlock=True):
            assert_type(verdict, s.Verified)
        else:
            assert_type(verdict, s.Counterexample[tuple[int, int], str] | s.Stopped)
        match s.verify(Plain(), eventually={"done": Plain().is_goal}):
            case s.Verified(stats=stats): assert_type(stats, s.Stats)
            case s.Counterexample(states=states, actions=moves, loop_start=loop_start):
                assert_type(states, tuple[int, ...])
                assert_type(moves, tuple[bytes, ...])
                assert_type(loop_start, int | None)
            case s.Stopped(reason=why): assert_type(why, str)
            case unknown: assert_never(unknown)
        if proof := s.verify(
            Mine(),
            steps={"up": lambda p, action, q: q[0] > p[0] and action.islower()},
            leads_to={"back": (lambda p: p[0] > 0, lambda p: p[0] == 0)},
            weak_fairness=lambda action: action.upper(),
        ):
            assert_type(proof.coverage["up"], int)
        assert_type(s.simulate(Plain(), deadlock=True), s.Counterexample[int, bytes] | s.Stopped)
        def ways(p: tuple[int, int], moves: Sequence[tuple[str, tuple[int, int], float]]) -> float:
            return sum(value for _, _, value in moves)
        if values := s.evaluate(Mine(), ways):
            assert_type(values, s.Values[tuple[int, int], float])
            assert_type(values[0, 0], float)
        assert_type(s.evaluate(Plain(), lambda n, moves: len(moves)).unwrap()[0], int)
        assert_type(s.solve(Mine(), maximize=True).unwrap().is_best, bool)
        box = PushBox.parse("SB.T")
        assert_type(box.moves(s.solve(box).unwrap()), str)
        """)
    )
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="it needs symbolic links, and a script in bin")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_installs_elsewhere_and_solves_both_puzzles_with_no_extras(tmp_path, origin):
    def run(*command):
        subprocess.run(command, check=True, cwd=copy, capture_output=True)

    copy, site = tmp_path / "copy", tmp_path / "site"
    shutil.copytree(ROOT / "src", copy / "src", ignore=shutil.ignore_patterns("kernels"))
    for name in "pyproject.toml", "README.md", "LICENSE", "hatch_build.py":
        shutil.copy(ROOT / name, copy)
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation")
        [wanted] = (copy / "dist").glob("*.whl")
    elif shutil.which("git"):
        run("git", "init")
        run("git", "add", ".")
        run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test")
        wanted = f"git+{copy.as_uri()}"
    else:
        pytest.skip("needs git")
    options = "--no-index", "--no-deps", "--no-build-isolation", "--target", site
    run(sys.executable, "-m", "pip", "install", *options, wanted)
    for package in map(metadata.distribution, BROUGHT):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            (site / name).symlink_to(package.locate_file(name))
    script = (
        "from statesearch.puzzles import *; print(min_pushes(['SB.T']), min_tilts(['B#.', 'R.O']))"
    )
    assert subprocess.check_output([sys.executable, "-S", "-c", script], cwd=site) == b"2 1\n"
    assert (site / "statesearch/py.typed").exists()
    script = (
        "from statesearch._engines.native import *; from statesearch._compiler import *;"
        "print(bool(load_prebuilt(BestFirst.kernels).code))"
    )
    assert subprocess.check_output([sys.executable, "-S", "-c", script], cwd=site) == b"True\n"
    assert (site / f"statesearch-{statesearch.__version__}.dist-info").exists()
    command = [sys.executable, "-S", site / "bin/statesearch", "box"]
    assert subprocess.check_output(command, input=b"SB.T", env={"PYTHONPATH": site}) == b"2\n"
