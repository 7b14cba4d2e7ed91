"""Kernels that were translated when the package was built. LLVM still makes their machine code.

They read no data and serve every problem. A file's name is a digest of the library's source, so a
stale one is never read. Another Python may have built it, so it lists the constants that it holds.
"""

from __future__ import annotations

import hashlib
import marshal
import zlib
from collections.abc import Sequence
from pathlib import Path
from types import FunctionType
from typing import Any

from statesearch._compiler.cache import Manifest, source_digest
from statesearch._compiler.data import Environment
from statesearch._compiler.monitor import Monitor
from statesearch._compiler.unit import Unit
from statesearch._core import without_forks
from statesearch._inspect import READS, qualified_name

FOLDER = Path(__file__).with_name("kernels")
_MARSHAL_VERSION = 4


def _name(kernels: Sequence[FunctionType]) -> str:
    names = " ".join(map(qualified_name, kernels))
    return hashlib.sha256(source_digest() + names.encode()).hexdigest()[:32]


def _contents(kernels: Sequence[FunctionType]) -> Any:
    return marshal.loads(zlib.decompress((FOLDER / _name(kernels)).read_bytes()))


def is_prebuilt(kernels: Sequence[FunctionType]) -> bool:
    """Whether just these were built together, with the constants that they have in this process."""
    if not (FOLDER / _name(kernels)).is_file():
        return False
    constants = _contents(kernels)[0]
    return all(READS["imported"](None, name) == value for name, value in constants.items())


def load(kernels: Sequence[FunctionType], environment: Environment) -> Manifest:
    """That of some which are prebuilt, for a new environment."""
    _, unit, *rest = _contents(kernels)
    return Manifest(Unit(*unit), environment.trace, *rest)


def prebuild(kernels: Sequence[FunctionType], folder: Path) -> None:
    """Translate them, into a folder that is to be installed as ``FOLDER``."""
    with without_forks:
        from statesearch._compiler import translation

    environment = Environment((None, *kernels), {}, monitor := Monitor())
    typed = translation.infer(kernels, None, environment, monitor)
    unit, _, *rest = translation.generate(typed, monitor.poll)
    assert not environment.reads, "Only a trace could guard what they read."
    contents: Any = environment.own_constants, tuple(unit), *rest
    (folder / _name(kernels)).write_bytes(zlib.compress(marshal.dumps(contents, _MARSHAL_VERSION)))
