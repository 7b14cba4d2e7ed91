"""Machine code on disk.

A program's *key* is known before anything is compiled. Several programs can share one, such as the
same methods on data of other types, so each key has some numbered files. Which of them fits, if
any, is found by replaying its trace.

LLVM's process writes the files, so that it can finish after ours. A file is a SHA-256 of its
contents, and then the contents: a head that has the file's name, and the code. It appears whole or
not at all, so processes can share the folder. Any trouble with the cache only costs a compilation.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import hashlib
import marshal
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from statesearch._compiler.data import Step
from statesearch._compiler.unit import Unit
from statesearch._core import unchecked
from statesearch._inspect import code_digest, qualified_name
from statesearch._state import FEWEST_LIMBS

_SUFFIX = ".code"
_VARIANTS = 16
_MOST_FILES = 2000


class Effects(enum.IntEnum):
    """What Python may do at a program's blockers, besides computing."""

    NONE = 0
    OUTPUT = 1
    """It may print, log or warn."""
    ANY = 2


class Manifest(NamedTuple):
    """What goes with a program's machine code. It is made of strings, numbers and containers."""

    unit: Unit
    trace: list[Step]
    rows: dict[tuple[Any, ...], Any]
    """The description of each kind of row's type."""
    indexers: dict[Any, str]
    """By the description of a type of keys, the entry that indexes tables of them."""
    reasons: list[tuple[Any, ...]]
    places: list[str]
    """The two parts of a fault, by their numbers."""
    blockers: Sequence[tuple[str, str, str]] = ()
    """The reason, the remedy and the place of all that is left to Python."""
    effects: int = 0
    """One of ``Effects``."""
    memos: Sequence[tuple[str, int]] = ()
    """The place of each dict that serves as a memo."""
    masked: list[Any] | None = None
    """The description of each universe's members. ``None`` if there could be masks, unasked for."""


class Saved(NamedTuple):
    """The contents of one file."""

    manifest: Manifest
    target: tuple[str, ...]
    """The processor, and the version of LLVM. Its options are in our source, and so in the key."""
    is_draft: bool
    code: bytes = b""


@functools.cache
def source_digest() -> bytes:
    """A digest of this library's source."""
    digest = hashlib.sha256()
    for folder, folders, names in os.walk(Path(__file__).parent.parent):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(names):
            if name.endswith((".py", ".pyc")):
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    digest.update(file.read())
    return digest.digest()


def _own_digest() -> bytes:
    return source_digest() + f"{sys.version} {sys.platform} {sys.flags.optimize}".encode()


def key_for(
    entries: Sequence[FunctionType],
    subject: object,
    promoted: frozenset[str] = frozenset(),
    limbs: int = FEWEST_LIMBS,
) -> str:
    """A digest of the entries, the functions that the subject holds, and the room for ints."""
    names = getattr(subject, "__dict__", None) or getattr(subject, "__slots__", ())
    facts = []
    for held in *entries, *(unchecked(getattr(subject, name, None)) for name in names):
        function = getattr(held, "__func__", held)
        owner = qualified_name(type(getattr(held, "__self__", held)))
        facts.append((owner, isinstance(function, FunctionType) and code_digest(function.__code__)))
    text = repr((facts, sorted(promoted), limbs))
    return hashlib.sha256(_own_digest() + text.encode()).hexdigest()


def key_for_unit(unit: Unit) -> str:
    """A digest of all that is linked."""
    parts = map(_digest, (unit.functions, *unit.entries.values()))
    return hashlib.sha256(b"".join([_own_digest(), *parts, repr(unit.values).encode()])).hexdigest()


@functools.lru_cache(maxsize=32)
def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _folder() -> Path:
    if own := os.environ.get("STATESEARCH_CACHE"):
        return Path(own)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "statesearch"


def _names(key: str) -> list[str]:
    return [f"{key}.{variant}{_SUFFIX}" for variant in range(_VARIANTS)]


def _read(name: str) -> Saved | None:
    try:
        stored = (_folder() / name).read_bytes()
    except (OSError, RuntimeError):
        return None
    if stored[:32] != hashlib.sha256(stored[32:]).digest():
        return None
    head, code = marshal.loads(stored[32:])
    own_name, unit, manifest, *rest = marshal.loads(head)
    return Saved(Manifest(Unit(*unit), *manifest), *rest, code) if own_name == name else None  # type: ignore[call-arg]


def load(key: str) -> Iterator[Saved]:
    """What is saved under this key, and whole."""
    return filter(None, map(_read, _names(key)))


def place_for(key: str, saved: Saved) -> tuple[str, bytes]:
    """The path and the head of a file for this, or no path if the folder allows none.

    It drops the oldest files if there are too many.
    """
    with contextlib.suppress(OSError, RuntimeError):
        folder, names = _folder().absolute(), _names(key)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        files = [entry for entry in os.scandir(folder) if _is_ours(entry.name)]
        if len(files) >= _MOST_FILES:
            for file in sorted(files, key=lambda entry: entry.stat().st_mtime)[: _MOST_FILES // 4]:
                os.unlink(file)
        # It takes the place of its own draft, or else a free one, or else the oldest.
        name = next((n for n in names if (old := _read(n)) is None or old[:2] == saved[:2]), None)
        name = name or min(names, key=lambda each: (folder / each).stat().st_mtime)
        head: Any = name, tuple(saved.manifest.unit), saved.manifest[1:], *saved[1:3]
        return str(folder / name), marshal.dumps(head)
    return "", b""


def _is_ours(name: str) -> bool:
    key = name.partition(".")[0]
    return name.endswith(_SUFFIX) and len(key) == 64 and not key.strip("0123456789abcdef")
