"""Running ``calls.py`` in new processes, on this checkout or on the first release."""

from __future__ import annotations

import functools
import importlib.util
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from measure import HERE, in_new_process

RELEASE = "9d73417"


class Unavailable(Exception):
    """A benchmark cannot run here. The message says why."""


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="statesearch-bench-")


def empty_cache() -> str:
    """A new folder for machine code. It is deleted on exit."""
    return tempfile.mkdtemp(dir=_scratch().name)


def require_numba() -> None:
    if not importlib.util.find_spec("numba"):
        raise Unavailable("It needs numba: .venv/bin/python -m pip install --group bench")


class Version:
    """A copy of the library's source. Like an installed one, it has bytecode."""

    def __init__(self, source: Path) -> None:
        self._env = os.environ | {
            "PYTHONPATH": str(source),
            "PYTHONPYCACHEPREFIX": str(Path(_scratch().name) / "bytecode"),
        }
        self._env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.call("write_bytecode")

    def call(self, *arguments: object, cache: str | None = None) -> Any:
        """What a function of ``calls.py`` gives. Unless a cache is given, it has an empty one."""
        cache = cache or empty_cache()
        env = self._env | {"STATESEARCH_CACHE": cache, "NUMBA_CACHE_DIR": cache}
        return in_new_process(*arguments, env=env, script="calls.py")


@functools.cache
def checkout() -> Version:
    return Version(HERE.parent / "src")


@functools.cache
def release() -> Version:
    require_numba()
    folder = Path(_scratch().name)
    archive = folder / "release.tar"
    try:
        command = ["git", "archive", f"--output={archive}", RELEASE, "src"]
        subprocess.run(command, cwd=HERE.parent, check=True, capture_output=True)
        subprocess.run(["tar", "-xf", archive], cwd=folder, check=True)
    except (OSError, subprocess.CalledProcessError):
        raise Unavailable(f"It needs git, tar, and a clone that has commit {RELEASE}.") from None
    return Version(folder / "src")
