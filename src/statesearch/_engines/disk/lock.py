"""The lock that gives a folder one writer: a search, in the process that began it.

``flock`` belongs to an open file, so two searches in one process exclude each other, and the system
frees it when a process is killed. But a forked child shares the open file. It closes its copy at
once, which leaves the parent's lock as it is.
"""

from __future__ import annotations

import contextlib
import errno
import os
import sys
import threading
import weakref
from io import FileIO
from pathlib import Path

from statesearch._core import SearchError
from statesearch._engines.disk import files

# NFS gives ENOLCK when it has no lock manager, and Lustre ENOSYS unless it is mounted with `flock`.
_NO_LOCKS = {errno.ENOLCK, *files.UNSUPPORTED}

_opened = weakref.WeakSet[FileIO]()
_opening = threading.RLock()
"""Keeps another thread from forking while a file is open but not yet in the set."""


class Lock:
    """A lock on a file in the folder, held until it is closed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with files.writing(path), _opening:
            self._file = FileIO(path, "a")
            _opened.add(self._file)
        try:
            self._take()
        except BaseException:
            self._file.close()
            raise

    def _take(self) -> None:
        folder = self._path.parent
        with files.writing(self._path):
            try:
                _lock(self._file)
            except (BlockingIOError, PermissionError):
                raise SearchError(
                    f"Another search is using the folder {folder}. Wait for it to end, drop its "
                    "layers() iterator, or choose another folder."
                ) from None
            except OSError as error:
                if error.errno not in _NO_LOCKS:
                    raise
                raise SearchError(
                    f"The folder {folder} is on a file system that cannot lock files (flock: "
                    f"{error.strerror}), so a second search could damage it. Choose another "
                    f"folder, or mount this one with locks. Or replace {self._path.name} in it "
                    "with a symbolic link to a file on a local disk, and start its searches from "
                    "this machine only."
                ) from error

    @property
    def is_held(self) -> bool:
        """Whether this process may change the folder, which a forked child may not."""
        return not self._file.closed

    def check(self) -> None:
        """Raise unless the lock :attr:`is_held`."""
        if not self.is_held:
            raise SearchError(
                f"The search in the folder {self._path.parent} was begun before this process was "
                "forked, and only the parent can go on with it. Begin the search after the fork."
            )

    def close(self) -> None:
        """Give up the lock, if this process has it."""
        if self.is_held:
            # Closing is not enough while a child has a copy, as a new one does for a moment.
            with self._file, contextlib.suppress(OSError):
                _unlock(self._file)


if sys.platform == "win32":
    import msvcrt

    def _lock(file: FileIO) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

    def _unlock(file: FileIO) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _lock(file: FileIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _unlock(file: FileIO) -> None:
        fcntl.flock(file, fcntl.LOCK_UN)

    def _close_copies() -> None:
        _opening.release()
        for file in _opened:
            file.close()

    os.register_at_fork(
        before=_opening.acquire, after_in_parent=_opening.release, after_in_child=_close_copies
    )
