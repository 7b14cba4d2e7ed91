"""The arguments that every call shares, checked once."""

from __future__ import annotations

import numbers
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

import attrs

from statesearch._core.cgroups import cpu_quota
from statesearch._core.errors import brief
from statesearch._core.limits import Limits, Watch
from statesearch._core.progress import Report, reporter
from statesearch._core.rules import Rules

Engine = Literal["auto", "python", "compiled"]


class ConfiguredEngine:
    """An ``engine`` argument that is an object with settings, and not a name."""

    __slots__ = ()


@attrs.frozen
class Request:
    """What a caller asks for: a problem with its starts, the limits, and how to run it."""

    rules: Rules
    limits: Limits
    engine: Engine | ConfiguredEngine
    threads: int
    """How many the search may use."""
    progress: bool | Report

    @classmethod
    def read(
        cls,
        problem: object,
        *,
        goals: bool,
        starts: Iterable[Any] | None = None,
        engine: Engine | ConfiguredEngine = "auto",
        threads: int | None = None,
        progress: bool | Report = False,
        max_depth: int | None = None,
        max_states: int | None = None,
        timeout: float | None = None,
        max_memory: int | None = None,
        max_cost: float | None = None,
    ) -> Request:
        """The request, or an error that names the bad argument. ``goals`` asks for ``is_goal``."""
        limits = Limits.read(max_depth, max_states, timeout, max_memory, max_cost)
        if not isinstance(engine, ConfiguredEngine) and engine not in get_args(Engine):
            raise ValueError(
                f'engine must be "auto", "python", "compiled" or Disk(folder), not {brief(engine)}.'
            )
        count = thread_count(threads)
        return cls(Rules.read(problem, starts, goals=goals), limits, engine, count, progress)

    @contextmanager
    def watching(self) -> Iterator[Watch]:
        """The watch over the search, with its progress bar if it has one."""
        with reporter(self.progress) as report:
            yield Watch(self.limits, report)


def thread_count(threads: object = None) -> int:
    """How many threads a search may use."""
    if threads is None:
        return _usable_cores()
    if isinstance(threads, numbers.Integral) and not isinstance(threads, bool) and int(threads) > 0:
        return int(threads)
    raise ValueError(f"threads must be None or a whole number, 1 or more, not {brief(threads)}.")


def _usable_cores() -> int:
    # Python reads these two itself only from 3.13 on, and never reads a container's quota.
    chosen = str(sys._xoptions.get("cpu_count") or os.environ.get("PYTHON_CPU_COUNT", ""))
    if chosen.isdecimal() and int(chosen) > 0:
        return int(chosen)
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), cpu_quota())
    return os.cpu_count() or 1
