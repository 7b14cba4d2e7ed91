"""Measurements that need a fresh process: of peak memory, and of stopping. Linux only."""

from __future__ import annotations

import contextlib
import importlib
import json
import signal
import sys
import tempfile
import time
from pathlib import Path

from measure import memory_bytes
from problems import PackedSlide, ReversiblePackedSlide, ReversibleSlide, Slide

from statesearch import Disk, Unsolvable, census, distances, solve
from statesearch.puzzles import PushBox


def _reset_peak() -> int:
    Path("/proc/self/clear_refs").write_text("5")
    return memory_bytes("VmRSS")


def bytes_a_state(depth: str) -> float:
    solve(PackedSlide(3, 4), max_depth=2, engine="compiled")
    before = _reset_peak()
    result = solve(PackedSlide(3, 4), max_depth=int(depth), engine="compiled")
    return (memory_bytes("VmHWM") - before) / result.stats.states


def protocol(path: str, model: str) -> tuple[int, float, int]:
    """The peak bytes that a compiled census adds, the compiler's too, its seconds and its count."""
    sys.path.insert(0, str(Path(path).parent))
    sys.dont_write_bytecode = True
    cls = getattr(importlib.import_module(Path(path).stem), model)
    problem, before = cls(5) if model == "TwoPhase" else cls(), _reset_peak()
    count = census(problem, engine="compiled")
    return memory_bytes("VmHWM") - before, count.stats.seconds, count.total


def census_bytes(kind: str, engine: str) -> list[int]:
    """The peak bytes that a census of the 2x5 sliding puzzle adds, and its count of states."""
    tiles = tuple(range(10))
    problem = (ReversibleSlide if kind == "reversible" else Slide)(5, tiles, tiles)
    census(problem, max_depth=2, engine=engine)
    before = _reset_peak()
    total = census(problem, engine=engine).total
    return [memory_bytes("VmHWM") - before, total]


def whole_census() -> tuple[int, float, tuple[int, ...]]:
    """The peak bytes of the process in a census of the 3x4 puzzle, its seconds and its layers."""
    count = census(Slide(4, tuple(range(12)), ()))
    return memory_bytes("VmHWM"), count.stats.seconds, count.sizes


def distances_bytes() -> float:
    """The bytes a state that a compiled table of the 2x5 sliding puzzle keeps."""
    problem = Slide(5, tuple(range(10)), ())
    distances(problem, max_depth=2, engine="compiled")
    before = _reset_peak()
    table = distances(problem, engine="compiled")
    return (memory_bytes("VmRSS") - before) / len(table)


def whole_on_disk(kind: str) -> list[object]:
    """All of the 3x4 puzzle in 1 GiB: its layers, and the seconds, memory and files that it took.

    The memory includes the compiler's.
    """
    problem, most = (ReversiblePackedSlide if kind == "reversible" else PackedSlide)(3, 4), 0
    before = _reset_peak()
    with tempfile.TemporaryDirectory() as folder:

        def weigh(_: object) -> None:
            nonlocal most
            with contextlib.suppress(OSError):
                most = max(most, sum(x.stat().st_size for x in Path(folder).rglob("*.shard")))

        count = census(problem, engine=Disk(folder), max_memory=2**30, progress=weigh)
    return [count.sizes, count.stats.seconds, memory_bytes("VmHWM") - before, most]


def push_box(side: str, engine: str) -> list[float]:
    """The seconds and bytes to prove that a walled-off target on an open board is out of reach."""

    def run(size: int) -> None:
        rows = ["." * size] * size
        rows[:3] = "T#".ljust(size, "."), "##".ljust(size, "."), "...SB".ljust(size, ".")
        assert isinstance(solve(PushBox.parse(rows), engine=engine), Unsolvable)

    run(8)
    before, began = _reset_peak(), time.perf_counter()
    run(int(side))
    return [time.perf_counter() - began, memory_bytes("VmHWM") - before]


def lateness(engine: str, seconds: str) -> list[float]:
    """How long after a timeout, and after Ctrl-C, a search too large to finish comes back."""
    problem, wait = PackedSlide(3, 5), float(seconds)
    solve(problem, max_depth=2, engine=engine)
    began = time.perf_counter()
    assert not solve(problem, timeout=wait, engine=engine)
    after_timeout = time.perf_counter() - began - wait
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, wait)
    began = time.perf_counter()
    with contextlib.suppress(KeyboardInterrupt):
        solve(problem, engine=engine)
    return [after_timeout, time.perf_counter() - began - wait]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
