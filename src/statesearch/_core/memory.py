"""How much memory this process holds, and how much more it can safely take.

psutil tells of the process and the machine, and is imported when it is first asked. It knows
nothing of containers, whose limits are in Linux's control groups.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import logging
import math
import os
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from statesearch._core import cgroups
from statesearch._core.signals import passes_signal_errors
from statesearch._core.threads import without_forks

if TYPE_CHECKING:
    import psutil

_MIB = 2**20
_LIMITS = {"RLIMIT_AS": "vms", "RLIMIT_DATA": "data"}
"""The limits on a process, each with psutil's name for what it counts."""
_M_ARENA_MAX = -8

_pauses: set[object] = set()
"""One for each block that has turned the garbage collector off."""


@contextlib.contextmanager
def without_collection() -> Iterator[None]:
    """Put off looking for cycles, during work whose many new objects are in use until it ends."""
    if not gc.isenabled():  # Whoever turned it off may turn it on again at any moment.
        yield
        return
    pause = object()
    try:
        _pauses.add(pause)
        gc.disable()
        yield
    finally:
        gc.enable()
        _pauses.discard(pause)


def _end_pauses() -> None:
    """In a forked child, which has none of the other threads that would have ended them."""
    if _pauses:
        _pauses.clear()
        gc.enable()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_end_pauses)


def is_loaded() -> bool:
    """Whether asking is cheap. The first time takes longer than a small search."""
    return "psutil" in sys.modules


def resident_memory() -> int:
    """The bytes of memory that this process holds now."""
    return _process(os.getpid()).memory_info().rss


@passes_signal_errors
def spare_memory(margins: float = 1) -> float:
    """The bytes that a search may still take, leaving so many margins for everything else."""
    return _spare(_pools() if _has_psutil() else (), margins)


@passes_signal_errors
def spare_address_space() -> float:
    """The bytes that may still be mapped, less the margin. Without ``ulimit -v`` it is infinite."""
    return _spare(_limit_pools("RLIMIT_AS") if _has_psutil() else (), 1)


@passes_signal_errors
def capacity() -> float:
    """The size of the smallest thing that can run out."""
    return min((size for _, size in (_pools() if _has_psutil() else ())), default=math.inf)


def _spare(pools: Iterable[tuple[int, int]], margins: float) -> float:
    spares = (free - margins * min(max(size // 20, 48 * _MIB), 1024 * _MIB) for free, size in pools)
    return min(spares, default=math.inf)


@passes_signal_errors
def save_address_space() -> None:
    """If that is limited, keep glibc from mapping 64 MiB for each new thread, never to be freed."""
    if spare_address_space() < math.inf:
        with without_forks:
            import ctypes

        if (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)) is not None:
            mallopt(_M_ARENA_MAX, 1)


@functools.lru_cache(1)
@passes_signal_errors
def _process(pid: int) -> psutil.Process:
    with without_forks:
        import psutil

    return psutil.Process(pid)


@functools.cache
def _has_psutil() -> bool:
    """A file of the user's may hide a standard module that it needs, such as ``socket``."""
    try:
        with without_forks:
            list(_pools())
    except Exception as error:
        logging.getLogger("statesearch").info("The machine's memory is not watched: %r", error)
        return False
    return True


def _pools() -> Iterator[tuple[int, int]]:
    """The free bytes and the capacity of each thing that can run out."""
    import psutil

    machine = psutil.virtual_memory()
    yield machine.available, machine.total
    if sys.platform == "linux":
        yield from cgroups.memory_pools()
        yield from _limit_pools(*_LIMITS)


def _limit_pools(*names: str) -> Iterator[tuple[int, int]]:
    import psutil

    process = _process(os.getpid())
    for name in names if sys.platform == "linux" else ():
        if (limit := process.rlimit(getattr(psutil, name))[0]) != psutil.RLIM_INFINITY:
            yield limit - getattr(process.memory_info(), _LIMITS[name]), limit
