"""Whole calls, each the first in its process. Each gives its seconds, and then its answer.

Nothing here imports more than a user's script would, so a call pays for whatever it imports.
"""

from __future__ import annotations

import contextlib
import importlib.util
import io
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from statesearch import Problem, Stats, census, solve


def _timed(call: Callable[..., Any], *arguments: object, **options: object) -> tuple[float, Any]:
    began = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - began, result


def _median(call: Callable[[], object], rounds: int) -> float:
    return statistics.median(_timed(call)[0] for _ in range(rounds))


def _imported(path: str) -> Any:
    spec = importlib.util.spec_from_file_location(Path(path).stem, path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def program(path: str, engine: str | None = None) -> tuple[float, object]:
    """One of the everyday programs, unchanged. With no engine, it is the plain call.

    It gives the seconds and the engine that ran last.
    """
    module = _imported(path)
    call = census if module.KIND == "census" else solve
    with contextlib.redirect_stdout(io.StringIO()):
        seconds, result = _timed(call, module.make(), **({"engine": engine} if engine else {}))
    answer = result.total if call is census else result.unwrap().cost
    if answer != module.EXPECTED:
        sys.exit(f"{module.__name__} gave {answer}, but the answer is {module.EXPECTED}")
    return seconds, result.stats.engine


def compiled_program(path: str) -> float | None:
    """The same once compiling is done, on new data. It gives only seconds, or else ``None``."""
    from statesearch import CompileError

    try:
        program(path, "compiled")
    except CompileError:
        return None
    return statistics.median(program(path, "compiled")[0] for _ in range(3))


def _branches(n: int) -> Iterator[tuple[str, int]]:
    yield "left", 2 * n + 1
    yield "right", 2 * n + 2


def endless(engine: str | None = None) -> tuple[float, object]:
    problem = Problem.from_functions(0, _branches, lambda n: n < 0)
    seconds, result = _timed(solve, problem, timeout=0.5, **({"engine": engine} if engine else {}))
    return seconds, result.reason


class Line(Problem[int, str]):
    """Twelve states in a row."""

    def initial_state(self) -> int:
        return 0

    def successors(self, state: int) -> Iterator[tuple[str, int]]:
        yield "on", state + 1

    def is_goal(self, state: int) -> bool:
        return state == 11


def repeat_call(engine: str) -> tuple[float, object]:
    """Not the first call, but the usual one after it."""
    depth = solve(Line(), engine=engine).unwrap().depth
    return _median(lambda: solve(Line(), engine=engine), 300), depth


class Corridor(Line):
    """The same, along the first row of a large table that says which cells are open."""

    def __init__(self, cells: Any) -> None:
        self.cells = cells

    def successors(self, state: int) -> Iterator[tuple[str, int]]:
        if self.cells[0, state]:
            yield "on", state + 1


def _with_data(cells: Any, peer: Callable[[], object]) -> tuple[float, float]:
    """The seconds of a repeat call on a problem that holds ``cells``, and those of ``peer``."""
    problem = Corridor(cells)
    solve(problem, engine="compiled").unwrap()
    seconds = _median(lambda: solve(problem, engine="compiled").unwrap(), 7), _median(peer, 7)
    cells[0, 5] = 0
    if solve(problem, engine="compiled"):
        sys.exit("A change to the problem's data went unseen.")
    return seconds


def with_dict() -> tuple[float, float]:
    def build() -> dict[tuple[int, int], int]:
        return {(row, column): 1 + row % 9 for row in range(400) for column in range(400)}

    return _with_data(build(), build)


def with_array() -> tuple[float, float]:
    import numpy as np

    cells = np.ones((4000, 4000), np.uint8)
    return _with_data(cells, cells.copy)


def anytime_start(path: str) -> tuple[float, None]:
    """How long the plain anytime call stays in Python, on the fullest of a set's first levels."""
    from statesearch.puzzles import read_levels

    puzzles = [level.puzzle() for level in read_levels(path)[:10]]
    puzzle, began, waits = max(puzzles, key=lambda x: len(x.goals)), time.perf_counter(), []

    def note(stats: Stats) -> None:
        if stats.engine == "compiled":
            waits.append(time.perf_counter() - began)

    solve(puzzle, strategy="anytime", timeout=8, progress=note)
    return waits[0], None


def write_bytecode() -> None:
    """Import all that a timed call may, so that none of them has to compile a module."""
    import compileall

    import statesearch

    compileall.compile_dir(Path(statesearch.__file__).parent, quiet=2)
    solve(Line())
    solve(Line(), engine="compiled")


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
    from measure import wait_for_llvm

    wait_for_llvm()
