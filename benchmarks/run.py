"""The benchmarks. Run them on a quiet machine with `make bench`, or some with `ONLY="..."`.

A line gives the median of the ratios, their range, and the medians of the two sides.
"""

from __future__ import annotations

import json
import sys
from functools import partial

from dense import dense, whole_dense
from folders import cluster, disk, whole_on_disk
from graphs import graphs
from korf import korf, korf_100
from large import large, scaled
from levels import hard_sokoban, sokoban
from measure import HERE, Trial, baseline, compare, in_new_process, report, timed
from overheads import first_timeout, repeat_call
from peers import by_hand, nographs_astar, nographs_bidirectional, with_nographs
from plain_call import programs, protocols
from problems import GuidedSlide, Hanoi, PackedSlide, Pancakes, ReversibleSlide, Slide
from processes import Unavailable
from routing import routing
from tables import tables
from values import values
from verifying import verifying

from statesearch import Problem, census, solve

TWELVE = tuple(range(12))
EIGHT = 3, (8, 6, 7, 2, 5, 4, 3, 0, 1), (1, 2, 3, 4, 5, 6, 7, 8, 0)
HARDEST_EIGHT = Slide(*EIGHT)
ELEVEN = 4, (11, 6, 9, 8, 7, 10, 5, 4, 3, 2, 1, 0), TWELVE


def counted(problem: Problem, depth: int | None = None, engine: str = "compiled", **more) -> Trial:
    """A census, after a short one that does any compiling."""
    census(problem, max_depth=2, engine=engine)
    return timed(lambda: census(problem, max_depth=depth, engine=engine, **more).total)


def python() -> None:
    ours = timed(lambda: solve(HARDEST_EIGHT, engine="python").unwrap().depth)
    for name, peer in ("deque and dict", by_hand), ("NoGraphs", with_nographs):
        compare(f"8-puzzle: {name} / Python engine", timed(partial(peer, HARDEST_EIGHT)), ours, 11)


def solved(problem: Problem, strategy: str, engine: str) -> Trial:
    solve(problem, max_depth=2, strategy=strategy, engine=engine)
    return timed(lambda: solve(problem, strategy=strategy, engine=engine).unwrap().depth)


def strategies() -> None:
    for strategy, cls, peer in (
        ("astar", GuidedSlide, nographs_astar),
        ("bidirectional", ReversibleSlide, nographs_bidirectional),
    ):
        theirs, ours = timed(partial(peer, cls(*EIGHT))), solved(cls(*EIGHT), strategy, "python")
        compare(f"8-puzzle, {strategy}: NoGraphs / Python engine", theirs, ours, 31)
        slow, fast = (solved(cls(*ELEVEN), strategy, each) for each in ("python", "compiled"))
        compare(f"3x4 slide, {strategy}: Python / compiled", slow, fast, 3)


def forgetting() -> None:
    def peak(kind: str, engine: str) -> tuple[float, object]:
        size, total = in_new_process("census_bytes", kind, engine)
        return size / 2**20, total

    tiles = TWELVE[:10]
    for engine in "python", "compiled":
        label = f"2x5 census, {engine}: reversible / ordinary"
        pair = (partial(peak, kind, engine) for kind in ("reversible", "ordinary"))
        compare(f"{label}, memory", *pair, 3, "MiB")
        pair = (counted(cls(5, tiles, tiles), engine=engine) for cls in (ReversibleSlide, Slide))
        compare(f"{label}, time", *pair, 3)


def engines() -> None:
    for name, problem, depth in (
        ("Hanoi 10, int", Hanoi(10), None),
        ("3x4 slide to depth 24, tuple", Slide(4, TWELVE, TWELVE), 24),
        ("9 pancakes, tuple", Pancakes(TWELVE[:9]), None),
    ):
        slow, fast = counted(problem, depth, "python"), counted(problem, depth)
        compare(f"{name}: Python / compiled", slow, fast, 3)


def cpp() -> None:
    for name, peer, ours in (
        ("3x4 slide to depth 29, int", ("slide", 3, 4, 29), counted(PackedSlide(3, 4), 29)),
        ("Hanoi 12, int", ("hanoi", 12), counted(Hanoi(12))),
        (
            "3x4 slide to depth 29, tuple",
            ("slide", 3, 4, 29),
            counted(Slide(4, TWELVE, TWELVE), 29),
        ),
        ("10 pancakes, tuple", ("pancake", 10), counted(Pancakes(TWELVE[:10]))),
    ):
        compare(f"{name}: C++ / compiled", baseline(*peer), ours, 7)


def threads() -> None:
    for name, problem in ("int", PackedSlide(3, 4)), ("tuple", Slide(4, TWELVE, TWELVE)):
        one, two = (counted(problem, 29, threads=count) for count in (1, 2))
        compare(f"3x4 slide to depth 29, {name}: 1 thread / 2", one, two, 7)


def memory() -> None:
    size = in_new_process("bytes_a_state", 29)
    print(f"{'3x4 slide to depth 29, int: peak bytes a state in solve':58}{size:7.2f}")
    print(
        f"{'2x5 slide: bytes a state kept by distances':58}{in_new_process('distances_bytes'):7.2f}"
    )


def stopping() -> None:
    for engine in "python", "compiled":
        runs = [in_new_process("lateness", engine, seconds) for seconds in (0.5, 2, 5, 10)]
        for cause, delays in zip(("timeout", "Ctrl-C"), zip(*runs, strict=True), strict=True):
            print(f"{f'Longest wait after {cause}, {engine}':58}{max(delays):7.2f} s")


def push_box() -> None:
    for engine, sides in ("python", (100, 316)), ("compiled", (316, 1000)):
        runs = [[in_new_process("push_box", side, engine) for side in sides] for _ in range(3)]
        label = f"PushBox, {engine}: side {sides[1]} / side {sides[0]}"
        report(f"{label}, time", [(large[0], small[0]) for small, large in runs], "s")
        report(f"{label}, memory", [(b[1] / 2**20, a[1] / 2**20) for a, b in runs], "MiB")


def whole() -> None:
    """All of the 3x4 sliding puzzle. It needs 7 GB, so it runs only when named."""
    published = json.loads((HERE.parent / "tests/cases/layers.json").read_text())
    count = census(PackedSlide(3, 4), engine="compiled")
    if list(count.sizes) != published["sliding_3x4"]["layers"]:
        sys.exit(f"The layers differ from the published ones: {count.sizes}")
    print(f"All {count.total:,} states match the published layers: {count.stats.seconds:.1f} s")


if __name__ == "__main__":
    usual = [
        programs,
        protocols,
        repeat_call,
        first_timeout,
        python,
        strategies,
        engines,
        cpp,
        dense,
        whole_dense,
        large,
        scaled,
        verifying,
        values,
        threads,
        memory,
        forgetting,
        stopping,
        push_box,
        sokoban,
        hard_sokoban,
        routing,
        tables,
        graphs,
        korf,
        korf_100,
        disk,
        cluster,
    ]
    groups = {group.__name__: group for group in (*usual, whole, whole_on_disk)}
    if unknown := set(sys.argv[1:]) - set(groups):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(groups)}.")
    for group in [groups[name] for name in sys.argv[1:]] or usual:
        try:
            group()
        except Unavailable as reason:
            print(f"{group.__name__}: skipped. {reason}")
