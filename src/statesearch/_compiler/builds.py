"""The programs that this process has machine code for, or is getting it for."""

from __future__ import annotations

import os
import threading
from typing import TYPE_CHECKING, NamedTuple

from statesearch._compiler import cache
from statesearch._compiler.cache import Manifest, Saved
from statesearch._compiler.data import Shortcut
from statesearch._compiler.ir import Type
from statesearch._compiler.memory import RowType
from statesearch._state import Shape

if TYPE_CHECKING:
    from statesearch._compiler.jit import Library

_MOST_KEPT = 32
"""Older builds are dropped. Their code is freed once no search is using it."""

_recent: dict[Build, None] = {}


class Layout(NamedTuple):
    """What a manifest says, in terms of this process's classes."""

    rows: dict[RowType, Type]
    shapes: dict[RowType, Shape]
    indexers: dict[Type, str]


class Build:
    """A manifest, and machine code that LLVM may still be at work on."""

    def __init__(self, key: str, manifest: Manifest) -> None:
        self.key, self.manifest = key, manifest
        self.done = threading.Event()
        self.library: Library | None = None
        self.error: Exception | None = None
        self.last_fit: tuple[Shortcut, Layout] | None = None
        """For objects like the last that it was used for again."""

    def load(self, saved: Saved) -> bool:
        """Take code from the disk, unless it was made for another machine."""
        from statesearch._compiler import jit

        if saved.target == jit.target():
            self.library = jit.Library(saved.code, self.manifest.entries)
            self.done.set()
        return self.done.is_set()

    def start(self, text: str) -> None:
        """Have LLVM make the code, on a thread that the process waits for before it ends."""
        from statesearch._compiler import jit

        def make() -> None:
            try:
                code = jit.object_code(text)
                self.library = jit.Library(code, self.manifest.entries)
                cache.save(self.key, Saved(self.manifest, jit.target(), code))
            except Exception as error:
                self.error = error
            finally:
                self.done.set()

        try:
            threading.Thread(target=make, name="statesearch-llvm", daemon=False).start()
        except RuntimeError:  # The interpreter is shutting down.
            make()

    def keep(self) -> None:
        """Make this the most recent build."""
        _recent.pop(self, None)
        _recent[self] = None
        for old in list(_recent)[:-_MOST_KEPT]:
            _recent.pop(old, None)


def recent(key: str) -> list[Build]:
    """The builds with this key, the last used first."""
    return [build for build in reversed(list(_recent)) if build.key == key]


def _forget_unfinished() -> None:
    for build in [build for build in _recent if not build.done.is_set()]:
        del _recent[build]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_unfinished)
