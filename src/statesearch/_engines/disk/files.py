"""Touching the file system: errors that say what to do, and writes that survive a power cut."""

from __future__ import annotations

import contextlib
import errno
import os
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from statesearch._core import SearchError, passes_signal_errors

# Some of Linux's drivers let out the kernel's own ENOTSUPP, 524, which Python has no name for.
UNSUPPORTED = {errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.ENOTTY, errno.EINVAL, 524}
"""The ways in which a file system says that it lacks an operation."""

_START_AGAIN = "Restore it from a copy, or start again in an empty folder."


def damaged(path: Path, how: str = "its checksum does not match") -> SearchError:
    """The error for a file that is not as it was written."""
    return SearchError(f"The file {path} is damaged: {how}. {_START_AGAIN}")


def missing(path: Path) -> SearchError:
    """The error for a file that should be there."""
    return SearchError(f"The file {path} is missing. {_START_AGAIN}")


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Explain the system's errors. The block must not run the problem's methods."""
    try:
        yield
    except FileNotFoundError:
        raise missing(path) from None
    except OSError as error:
        if error.errno is None:  # As an alarm's TimeoutError, it is not the system's.
            raise
        raise SearchError(f"{path} cannot be read: {error.strerror or error}.") from error


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Explain the system's errors in a block that writes."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Free some space, or move the folder," if is_full else "Put that right,"
        raise SearchError(
            f"{path} cannot be written: {error.strerror or error}. {remedy} and run the same call "
            "again. It carries on from the last whole layer."
        ) from error


def new_name(prefix: str, suffix: str) -> str:
    """A name that no other task, in any process, will choose."""
    return f"{prefix}-{secrets.token_hex(8)}.{suffix}"


def sync(file: IO[bytes]) -> None:
    """Make what has been written to a file last."""
    file.flush()
    _sync(file.fileno())


def sync_names(folder: Path) -> None:
    """Make the folder's entries last, on systems that can be asked to."""
    try:
        handle = os.open(folder, os.O_RDONLY)
    except PermissionError:  # Windows opens no folder.
        return
    try:
        _sync(handle)
    except OSError as error:
        if error.errno not in {errno.EBADF, *UNSUPPORTED}:  # Some sync only what is open to write.
            raise
    finally:
        os.close(handle)


def _sync(handle: int) -> None:
    if sys.platform == "darwin":  # There fsync leaves the data in the drive's cache.
        import fcntl

        try:
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            # After a real failure, an fsync that succeeds would prove nothing.
            if error.errno not in UNSUPPORTED:
                raise
    os.fsync(handle)


def replace(path: Path, data: bytes, *, draft: Path) -> None:
    """Give a file new contents that last. A crash leaves the old or the new, and maybe a draft."""
    with writing(path):
        with open(draft, "wb") as file:
            file.write(data)
            sync(file)
        os.replace(draft, path)
        sync_names(path.parent)


@passes_signal_errors
def remove(path: Path) -> None:
    """Delete a file if that can be done. One that stays is swept up by the next search."""
    with contextlib.suppress(OSError):
        path.unlink()
