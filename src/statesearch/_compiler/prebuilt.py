"""Kernels that were translated when the package was built, some of them down to machine code.

They read no data and serve every problem. A file's name is a digest of the library's source, so a
stale one is never read. Another Python may have built it, so it lists the constants that it holds.
"""

from __future__ import annotations

import functools
import hashlib
import marshal
import zlib
from collections.abc import Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from statesearch._compiler.cache import Manifest, Saved, source_digest
from statesearch._compiler.data import Environment
from statesearch._compiler.monitor import Monitor
from statesearch._compiler.unit import Unit
from statesearch._core import CompileError, without_forks
from statesearch._inspect import READS, qualified_name

FOLDER = Path(__file__).with_name("kernels")
_MARSHAL_VERSION = 4


def _name(kernels: Sequence[FunctionType]) -> str:
    names = " ".join(map(qualified_name, kernels))
    return hashlib.sha256(source_digest() + names.encode()).hexdigest()[:32]


@functools.lru_cache(maxsize=1)
def _contents(path: Path) -> Any:
    return marshal.loads(zlib.decompress(path.read_bytes()))


def load_prebuilt(kernels: Sequence[FunctionType]) -> Saved | None:
    """What was built of just these, if their constants were those of this process."""
    if not (path := FOLDER / _name(kernels)).is_file():
        return None
    constants, target, code, unit, *rest = _contents(path)
    if any(READS["imported"](None, name) != value for name, value in constants.items()):
        return None
    trace = Environment((None, *kernels), {}, Monitor()).trace
    return Saved(Manifest(Unit(*unit), trace, *rest), target, False, code)


def prebuild(kernels: Sequence[FunctionType], folder: Path, *, with_code: bool) -> None:
    """Translate them, into a folder that is to be installed as ``FOLDER``."""
    with without_forks:
        from statesearch._compiler import translation

    environment = Environment((None, *kernels), {}, monitor := Monitor())
    typed = translation.infer(kernels, None, environment, monitor)
    unit, _, *rest = translation.generate(typed, monitor.poll)
    assert not environment.reads, "Only a trace could guard what they read."
    target, code = _portable_code(unit) if with_code else ((), b"")
    contents: Any = environment.own_constants, target, code, tuple(unit), *rest
    (folder / _name(kernels)).write_bytes(zlib.compress(marshal.dumps(contents, _MARSHAL_VERSION)))


def _portable_code(unit: Unit) -> tuple[tuple[str, ...], bytes]:
    """Without an LLVM that works there is none, and the build goes on."""
    try:
        with without_forks:
            from statesearch._compiler import jit, loader

        return loader.portable_target(), jit.object_code(unit, loader.portable_target())
    except (ImportError, OSError, CompileError):
        return (), b""
