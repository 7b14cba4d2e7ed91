"""The disk engine: breadth-first search with delayed duplicate detection.

A layer is a *table*: its states in the order of their keys' hashes, cut into files, the *shards*.
The next layer is made in two rounds of independent tasks, each within a fixed amount of memory:

1. *Expand*: a task reads a piece of the layer, and writes its successors as sorted *runs*.
2. *Merge*: a task takes a range of hashes from every run, drops the repeats and what older layers
   hold, and writes the rest as a shard.

One line in the journal then makes the layer count. Files are never changed and have random names,
so a task may be killed, or run twice. No parents are stored: a path is found by expanding each
layer again, backward from the goal. ``docs/disk-format.md`` describes the files.

``records``, ``shards``, ``journal``, ``folder``, ``lock``
    What is stored, from arrays in memory up to the folder and its lock.
``text``, ``encodings``
    How a state becomes bytes.
``first_look``, ``guard``, ``recheck``
    Telling one problem from another, and checking work that cannot be trusted.
``methods``, ``compiled``
    Running the problem's methods on records.
``tasks``, ``executor``, ``cluster``
    The units of work, and what runs them: threads, or Dask.
``planner``, ``search``
    Cutting a layer's work into tasks, and deciding what to do next.
"""

from __future__ import annotations

from statesearch._core import Rules, Watch, missing_extra, passes_signal_errors, without_forks
from statesearch._engines.disk.files import sync, sync_names
from statesearch._engines.disk.option import Disk, for_search
from statesearch._engines.disk.text import Classes, Text, classes_in, is_storable
from statesearch._engines.search import Search

__all__ = [
    "Classes",
    "Disk",
    "Text",
    "classes_in",
    "for_search",
    "is_storable",
    "open_disk_search",
    "sync",
    "sync_names",
]


@passes_signal_errors
def open_disk_search(
    disk: Disk, rules: Rules, watch: Watch, threads: int, *, keeps_layers: bool
) -> Search:
    """A search over the folder. Only now is NumPy imported."""
    try:
        with watch.compiling(), without_forks:
            from statesearch._engines.disk.search import DiskSearch
    except ImportError as error:
        raise missing_extra("fast", "Disk") from error
    return DiskSearch(disk, rules, watch, threads, keeps_layers=keeps_layers)
