"""Running ``calls.py`` and its like in new processes.

They use this checkout's library, unless ``SOURCE_FOLDER`` names the ``src`` of another.
"""

from __future__ import annotations

import functools
import os
import tempfile
from pathlib import Path
from typing import Any

from measure import HERE, SHARED, in_new_process


class Unavailable(Exception):
    """A benchmark cannot run here. The message says why."""


def shared(name: str) -> Path:
    """A file or a folder of other people's."""
    if not (SHARED / name).exists():
        raise Unavailable(f"Set CASES_FOLDER to the folder that has {name}.")
    return SHARED / name


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="statesearch-bench-")


def empty_cache() -> str:
    """A new folder for machine code. It is deleted on exit."""
    return tempfile.mkdtemp(dir=_scratch().name)


def call(*arguments: object, cache: str | None = None, script: str = "calls.py") -> Any:
    """What a function of the script gives. Unless a cache is given, it has an empty one."""
    env = _environment() | {"STATESEARCH_CACHE": cache or empty_cache()}
    return in_new_process(*arguments, env=env, script=script)


def source_folder() -> Path:
    """Where new processes find the library."""
    folder = Path(os.environ.get("SOURCE_FOLDER", HERE.parent / "src")).resolve()
    if not (folder / "statesearch").is_dir():
        raise Unavailable("SOURCE_FOLDER must name a checkout's src.")
    return folder


@functools.cache
def _environment() -> dict[str, str]:
    """One in which the library has bytecode, as an installed one does."""
    env = os.environ | {
        "PYTHONPATH": str(source_folder()),
        "PYTHONPYCACHEPREFIX": str(Path(_scratch().name) / "bytecode"),
        "STATESEARCH_CACHE": empty_cache(),
    }
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    in_new_process("write_bytecode", env=env, script="calls.py")
    return env
