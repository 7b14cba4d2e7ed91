"""Taking measurements: each beside its peer, in turns, so that noise falls on both alike."""

from __future__ import annotations

import functools
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

HERE = Path(__file__).parent
CASES = HERE / "cases"
"""Model-written problems, in the styles that people write them."""
SHARED = Path(os.environ.get("CASES_FOLDER", HERE.parents[1] / "shared/cases"))
"""Other people's boards and instances, which are not part of this project."""

Trial = Callable[[], tuple[float, object]]
"""Gives a figure, and an answer on which peers must agree."""


def case(name: str) -> ModuleType:
    """One of the modules in ``cases``, or in its folders."""
    folders = map(str, (CASES, CASES / "programs", CASES / "models"))
    sys.path += [folder for folder in folders if folder not in sys.path]
    return importlib.import_module(name)


def timed(work: Callable[[], object]) -> Trial:
    """Wall-clock seconds."""

    def trial() -> tuple[float, object]:
        began = time.perf_counter()
        answer = work()
        return time.perf_counter() - began, answer

    return trial


def compare(
    label: str, first: Trial, second: Trial, rounds: int = 5, unit: str = "s", goal: str = ""
) -> None:
    """Print the median, over the rounds, of the first trial's figure over the second's."""
    figures = []
    for _ in range(rounds):
        (a, answer), (b, other) = first(), second()
        if answer != other:
            sys.exit(f"{label}: the answers differ: {answer} and {other}")
        figures.append((a, b))
    report(label, figures, unit, goal)


def report(label: str, figures: Sequence[tuple[float, float]], unit: str, goal: str = "") -> None:
    ratios = [a / b for a, b in figures]
    a, b = (statistics.median(column) for column in zip(*figures, strict=True))
    spread = f"({min(ratios):.2f} to {max(ratios):.2f})"
    note(label, statistics.median(ratios), goal, f"{spread:18} {a:.3g} / {b:.3g} {unit}")


def note(label: str, figure: float, goal: str = "", details: str = "") -> None:
    print(f"{label:58}{figure:7.2f} {details}{goal and f'  (goal: {goal})'}", flush=True)


def memory_bytes(field: str) -> int:
    """This process's resident memory: ``"VmRSS"`` now, or ``"VmHWM"`` at its peak. Linux only."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def wait_for_llvm() -> None:
    """Let it finish, so that the next timing has its code and both cores."""
    for thread in threading.enumerate():
        if thread.name == "statesearch-llvm":
            thread.join()


def in_new_process(
    *arguments: object, env: dict[str, str] | None = None, script: str = "probes.py"
) -> Any:
    """What a function of the script gives in a fresh interpreter."""
    command = [sys.executable, str(HERE / script), *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=env))


@functools.cache
def _built(name: str) -> tuple[tempfile.TemporaryDirectory[str], Path]:
    folder = tempfile.TemporaryDirectory()
    program = Path(folder.name) / name
    command = ["g++", "-O3", "-march=native", "-std=c++17", HERE / f"{name}.cpp", "-o", program]
    try:
        subprocess.run(command, check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit("The C++ baselines need g++ and Boost 1.81 or later (Debian: libboost1.81-dev).")
    return folder, program


def run_cpp(name: str, *arguments: object, given: str = "") -> str:
    """What one of the C++ programs here prints, for this input."""
    return subprocess.check_output([_built(name)[1], *map(str, arguments)], input=given, text=True)


def baseline(*arguments: object, program: str = "census") -> Trial:
    """The seconds that ``census.cpp`` or ``models.cpp`` reports, and its count of states."""

    def trial() -> tuple[float, object]:
        states, seconds = run_cpp(program, *arguments).split()
        return float(seconds), int(states)

    return trial
