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
from statesearch._core import start_thread, without_forks
from statesearch._state import Shape

if TYPE_CHECKING:
    from statesearch._compiler.loader import Library

_MOST_KEPT = 32
"""Older builds are dropped. Their code is freed once no search is using it."""
_SECONDS_A_CHARACTER = 3e-6
"""About what LLVM takes to make the final code of its text."""

_recent: dict[Build, None] = {}


class Layout(NamedTuple):
    """What a manifest says, in terms of this process's classes."""

    rows: dict[RowType, Type]
    shapes: dict[RowType, Shape]
    indexers: dict[Type, str]
    masked: list[Type]


class Build:
    """A manifest, and machine code that LLVM may still be at work on."""

    def __init__(self, key: str, manifest: Manifest) -> None:
        self.key, self.manifest = key, manifest
        self.usable, self.final = threading.Event(), threading.Event()
        """Set once there is any code, and once there is more than a draft, or else an error."""
        self._library: Library | None = None
        self._draft = b""
        """Code that is yet to be loaded."""
        self.error: Exception | None = None
        self.last_fit: tuple[Shortcut, Layout] | None = None
        """For objects like the last that it was used for again."""
        self._started: set[bool] = set()
        self._has_final_code = False

    @property
    def library(self) -> Library | None:
        """The best code so far.

        A draft is loaded here, and not by the thread that waited for it. That would have to get the
        GIL back from a search in Python at each of many calls.
        """
        with without_forks:
            if self._draft and not self._has_final_code:
                from statesearch._compiler import loader

                self._install(loader.Library(self._draft, self.manifest.unit.entries), True)
            self._draft = b""
            return self._library

    @property
    def seconds_to_finish(self) -> float:
        """An estimate of LLVM's time to make more than a draft."""
        unit = self.manifest.unit
        size = len(unit.functions) + sum(map(len, unit.entries.values()))
        return 0 if self.final.is_set() else _SECONDS_A_CHARACTER * size

    def load(self, saved: Saved) -> bool:
        """Take code from the disk, unless it was made for another machine."""
        with without_forks:
            from statesearch._compiler import loader

        if saved.target in (loader.target(), loader.portable_target()):
            self._install(loader.Library(saved.code, self.manifest.unit.entries), saved.is_draft)
            self._finish(is_draft=saved.is_draft)
        return self.usable.is_set()

    def start(self, *, is_draft: bool, is_urgent: bool) -> None:
        """Have LLVM make the code, unless it has been asked to, or has made better.

        It ``is_urgent`` if a search has no other code to run.
        """
        if self.final.is_set() or {is_draft, False} & self._started:
            return
        if is_draft and self.usable.is_set():
            return
        with without_forks:
            from statesearch._compiler import jit, loader

        def make() -> None:
            unit = self.manifest.unit
            try:
                place = cache.place_for(self.key, Saved(self.manifest, loader.target(), is_draft))
                code = jit.object_code(unit, loader.target(), is_draft, is_urgent, *place)
                if is_draft:
                    self._draft = code
                else:
                    self._install(loader.Library(code, unit.entries), is_draft)
            except Exception as error:
                self.error = error
            self._finish(is_draft=is_draft)

        if start_thread(make, "statesearch-llvm"):
            self._started.add(is_draft)
        else:
            make()

    def _install(self, library: Library, is_draft: bool) -> None:
        """Use this code from now on, unless better has overtaken it."""
        with without_forks:
            if not self._has_final_code:
                draft, self._library, self._has_final_code = self._library, library, not is_draft
                if draft is not None:
                    draft.hand_over(library)

    def _finish(self, *, is_draft: bool) -> None:
        with without_forks:
            if not is_draft:
                self.final.set()
            self.usable.set()

    def forget_threads(self) -> None:
        """In a forked child, which has none of its parent's."""
        self._started.clear()

    def keep(self) -> None:
        """Make this the most recent build."""
        _recent.pop(self, None)
        _recent[self] = None
        for old in list(_recent)[:-_MOST_KEPT]:
            _recent.pop(old, None)

    def drop(self) -> None:
        """Have the next search try again."""
        _recent.pop(self, None)


def recent(key: str) -> list[Build]:
    """The builds with this key, the last used first."""
    return [build for build in reversed(list(_recent)) if build.key == key]


def _forget_threads() -> None:
    for build in _recent:
        build.forget_threads()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
