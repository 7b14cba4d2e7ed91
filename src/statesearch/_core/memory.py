"""How much memory this process holds, and how much more it can safely take.

Linux is asked about the machine, the container and the process's own limits. Other systems are
asked about the machine alone.
"""

from __future__ import annotations

import functools
import mmap
import os
import sys
from collections.abc import Iterator
from pathlib import Path

_PROC = Path("/proc")
_CGROUPS = Path("/sys/fs/cgroup")
_MIB = 2**20

# The files that hold a control group's limit and its use, and the reclaimable part of that use.
_CGROUP_V1 = "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"
_CGROUP_V2 = "memory.max", "memory.current", "inactive_file"


def spare_memory() -> float:
    """The bytes that a search may still take, leaving a margin for everything else."""
    margins = (
        free - min(max(capacity // 20, 48 * _MIB), 1024 * _MIB) for free, capacity in _pools()
    )
    return min(margins, default=float("inf"))


if sys.platform == "win32":
    import ctypes

    def resident_memory() -> int:
        """The bytes of memory that this process holds."""
        counters = (ctypes.c_size_t * 10)()  # PROCESS_MEMORY_COUNTERS: two DWORDs, then sizes
        ctypes.windll.psapi.GetProcessMemoryInfo(
            ctypes.c_void_p(-1), counters, ctypes.sizeof(counters)
        )
        return int(counters[8 // ctypes.sizeof(ctypes.c_size_t) + 1])

    def _pools() -> Iterator[tuple[int, int]]:
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX, which starts with its own length
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        yield status[2], status[1]

else:
    import resource

    def resident_memory() -> int:
        """The bytes of memory that this process holds; without /proc, the most it has held."""
        if pages := _statm():
            return pages[1] * mmap.PAGESIZE
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak if sys.platform == "darwin" else peak * 1024

    def _pools() -> Iterator[tuple[int, int]]:
        """The free bytes and the capacity of each thing that can run out."""
        machine = _table(_PROC / "meminfo")
        if "MemAvailable:" in machine:
            yield machine["MemAvailable:"] * 1024, machine["MemTotal:"] * 1024
        else:
            # What other programs hold is unknown, so leave them half.
            share = os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE // 2
            yield share - resident_memory(), share
        yield from _cgroup_pools()
        for kind, column in (resource.RLIMIT_AS, 0), (resource.RLIMIT_DATA, 5):
            limit = resource.getrlimit(kind)[0]
            if limit != resource.RLIM_INFINITY and (pages := _statm()):
                yield limit - pages[column] * mmap.PAGESIZE, limit


def _cgroup_pools() -> Iterator[tuple[int, int]]:
    for folder, (limit_file, used_file, reclaimable) in _cgroups():
        limit, used = _read(folder / limit_file).strip(), _read(folder / used_file).strip()
        if limit.isdigit() and used.isdigit() and int(limit) < 2**62:
            cache = _table(folder / "memory.stat").get(reclaimable, 0)
            yield int(limit) - int(used) + cache, int(limit)


@functools.cache
def _cgroups() -> list[tuple[Path, tuple[str, str, str]]]:
    """This process's memory control group and those above it, any of which may hold the limit."""
    found = []
    for line in _read(_PROC / "self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers:
            root, files = _CGROUPS, _CGROUP_V2
        elif "memory" in controllers.split(","):
            root, files = _CGROUPS / "memory", _CGROUP_V1
        else:
            continue
        own = Path(name.lstrip("/"))
        folders = (root / part for part in (own, *own.parents))
        found += [(folder, files) for folder in folders if _read(folder / files[0])]
    return found


def _statm() -> list[int]:
    return [int(pages) for pages in _read("/proc/self/statm").split()]


def _table(path: Path) -> dict[str, int]:
    rows = (line.split() for line in _read(path).splitlines())
    return {row[0]: int(row[1]) for row in rows if len(row) > 1 and row[1].isdigit()}


def _read(path: Path | str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(16384).decode(errors="replace")
    except OSError:
        return ""
