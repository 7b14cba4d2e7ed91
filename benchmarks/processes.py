"""Running ``calls.py`` in new processes."""

from __future__ import annotations

import functools
import os
import tempfile
from pathlib import Path
from typing import Any

from measure import HERE, in_new_process


class Unavailable(Exception):
    """A benchmark cannot run here. The message says why."""


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="statesearch-bench-")


def empty_cache() -> str:
    """A new folder for machine code. It is deleted on exit."""
    return tempfile.mkdtemp(dir=_scratch().name)


def call(*arguments: object, cache: str | None = None) -> Any:
    """What a function of ``calls.py`` gives. Unless a cache is given, it has an empty one."""
    env = _environment() | {"STATESEARCH_CACHE": cache or empty_cache()}
    return in_new_process(*arguments, env=env, script="calls.py")


@functools.cache
def _environment() -> dict[str, str]:
    """One in which this checkout has bytecode, as an installed library does."""
    env = os.environ | {
        "PYTHONPATH": str(HERE.parent / "src"),
        "PYTHONPYCACHEPREFIX": str(Path(_scratch().name) / "bytecode"),
        "STATESEARCH_CACHE": empty_cache(),
    }
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    in_new_process("write_bytecode", env=env, script="calls.py")
    return env
