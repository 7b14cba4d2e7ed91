"""Count the ways to shuffle a word by turning round its first letters, on two Dask workers.

Give a folder to keep the search in: stop it, run it again, and it carries on.

    python examples/on_a_cluster.py [WORD [FOLDER]]
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from tempfile import TemporaryDirectory

import attrs
from distributed import Client, LocalCluster

from statesearch import Disk, Problem, census


@attrs.frozen
class Shuffles(Problem[str, int]):
    word: str

    def initial_state(self) -> str:
        return self.word

    def successors(self, state: str) -> Iterator[tuple[int, str]]:
        for count in range(2, len(state) + 1):
            yield count, state[:count][::-1] + state[count:]

    def is_goal(self, state: str) -> bool:
        return False

    def is_reversible(self) -> bool:
        return True


def local_cluster(workers: int) -> LocalCluster:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        # By default Dask listens on every interface.
        host="127.0.0.1",
        protocol="tcp://",
        scheduler_port=0,
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


def main(word: str = "puzzles", folder: str | None = None) -> None:
    with local_cluster(2) as cluster, Client(cluster) as client, TemporaryDirectory() as scratch:
        count = census(Shuffles(word), engine=Disk(folder or scratch, client=client))
    print(f"{count.total:,} shuffles, by depth: {count.sizes}")
    print(f"One of the farthest: {min(count.farthest)}")


if __name__ == "__main__":  # The workers import this file.
    main(*sys.argv[1:])
