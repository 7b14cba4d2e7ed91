"""Touching the file system: errors that say what to do, and writes that survive a power cut."""

from __future__ import annotations

import contextlib
import errno
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from statesearch._core import SearchError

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
        raise SearchError(f"{path} cannot be read: {error.strerror or error}.") from error


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """The same, for a block that writes."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Free some space, or move the folder," if is_full else "Put that right,"
        raise SearchError(
            f"{path} cannot be written: {error.strerror or error}. {remedy} and run the same call "
            "again. It carries on from the last whole layer."
        ) from error


def new_name(prefix: str, suffix: str) -> str:
    """A name that no other task, in any process, will choose."""
    return f"{prefix}-{secrets.token_hex(8)}.{suffix}"


def sync_names(folder: Path) -> None:
    """Make the folder's entries last, on systems that can be asked to."""
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def remove(path: Path) -> None:
    """Delete a file if that can be done. One that stays is swept up by the next search."""
    with contextlib.suppress(OSError):
        path.unlink()
