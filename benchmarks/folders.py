"""The disk engine, alone and on Dask. Its folders go in the system's temporary one."""

from __future__ import annotations

import json
import runpy
import sys
import tempfile
from functools import partial

from distributed import Client
from measure import HERE, Trial, baseline, compare, in_new_process, timed
from problems import ReversiblePackedSlide, ReversibleSlide, WordPancakes

from statesearch import Disk, Problem, census

TWELVE = tuple(range(12))


def on_disk(problem: Problem, depth: int | None = None, client: Client | None = None) -> Trial:
    """A census in a new folder, after a short one that does any compiling."""

    def count(depth: int | None) -> int:
        with tempfile.TemporaryDirectory() as folder:
            return census(problem, engine=Disk(folder, client=client), max_depth=depth).total

    count(4)
    return timed(partial(count, depth))


def disk() -> None:
    for name, problem in (
        ("int", ReversiblePackedSlide(3, 4)),
        ("tuple", ReversibleSlide(4, TWELVE, TWELVE)),
    ):
        label = f"3x4 slide to depth 29, {name}: C++ in memory / Disk"
        compare(label, baseline("slide", 3, 4, 29), on_disk(problem, 29))
    words = WordPancakes("abcdefghi")
    in_memory = timed(lambda: census(words, engine="python").total)
    compare("9 pancakes, str: Disk / Python engine", on_disk(words), in_memory, 3)


def cluster() -> None:
    workers = runpy.run_path(str(HERE.parent / "examples/on_a_cluster.py"))["local_cluster"]
    with workers(1) as one, Client(one) as alone, workers(2) as two, Client(two) as pair:
        trials = (on_disk(WordPancakes("abcdefghij"), 8, client) for client in (alone, pair))
        compare("10 pancakes to depth 8, str: 1 Dask worker / 2", *trials)


def whole_on_disk() -> None:
    """All of the 3x4 sliding puzzle. It takes minutes, so it runs only when named."""
    tables = json.loads((HERE.parent / "tests/cases/layers.json").read_text())
    for kind in "reversible", "ordinary":
        sizes, seconds, memory, files = in_new_process("whole_on_disk", kind)
        if sizes != tables["sliding_3x4"]["layers"]:
            sys.exit(f"The layers differ from the published ones: {sizes}")
        print(
            f"All {sum(sizes):,} states on disk, {kind}: {seconds:.0f} s, "
            f"{memory / 2**20:.0f} MiB of memory, {files / 2**20:.0f} MiB of files"
        )
