"""A container's limits on memory and processor time, from Linux's control groups."""

from __future__ import annotations

import functools
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from statesearch._core.signals import passes_signal_errors

_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


class _Names(NamedTuple):
    """Where a version of control groups keeps its figures."""

    limit: str
    used: str
    cache: tuple[str, str]
    """The rows of ``memory.stat`` that the kernel can take back. They leave out tmpfs."""
    quota: tuple[str, ...]
    """The files that give the processor time allowed in a period, and then the period."""


_V1 = _Names(
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    ("total_active_file", "total_inactive_file"),
    ("cpu.cfs_quota_us", "cpu.cfs_period_us"),
)
_V2 = _Names("memory.max", "memory.current", ("active_file", "inactive_file"), ("cpu.max",))


def memory_pools() -> Iterator[tuple[int, int]]:
    """The free bytes and the limit of each group that limits this process's memory."""
    for folder, names in _groups("memory"):
        limit = _read(folder / names.limit)
        # For no limit, version 2 says "max" and version 1 a number near 2**63.
        if limit.isdigit() and int(limit) < 2**62 and (used := _read(folder / names.used)):
            rows = map(str.split, _read(folder / "memory.stat").splitlines())
            cache = sum(int(row[1]) for row in rows if row[0] in names.cache)
            yield int(limit) - max(int(used) - cache, 0), int(limit)


@functools.cache
@passes_signal_errors
def cpu_quota() -> int:
    """How many cores this process may keep busy, rounded up, or ``sys.maxsize``. Read once."""
    cores = sys.maxsize
    for folder, names in _groups("cpu"):
        match " ".join(_read(folder / name) for name in names.quota).split():
            # For no quota, version 2 says "max" and version 1 says -1.
            case [quota, period] if quota.isdigit():
                cores = min(cores, math.ceil(int(quota) / int(period)))
    return cores


@functools.cache
def _groups(controller: str) -> list[tuple[Path, _Names]]:
    """This process's group for a controller and those above it, any of which may hold a limit."""
    found = []
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers:
            root, names = _CGROUPS, _V2
        elif controller in controllers.split(","):
            root, names = _CGROUPS / controller, _V1
        else:
            continue
        own, file = Path(name.lstrip("/")), names.quota[0] if controller == "cpu" else names.limit
        folders = (root / part for part in (own, *own.parents))
        found += [(folder, names) for folder in folders if _read(folder / file)]
    return found


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""
