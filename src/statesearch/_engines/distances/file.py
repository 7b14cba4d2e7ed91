"""The frame of a saved table: a signature, a version, a header, the contents and a checksum."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from statesearch._core import SearchError
from statesearch._engines.disk import sync, sync_names

FORMAT = 1

_SIGNATURE = b"statesearch distances\r\n\0"
_NUMBERS = struct.Struct("<II")
"""The format, and the header's length."""
_CHECKSUM_BYTES = 32
_MAKE_AGAIN = "Restore it from a copy, or make the table again with distances()."


def write(path: Path, header: dict[str, Any], contents: bytes) -> None:
    """Replace the file. A crash leaves the old one or the new one, and perhaps a draft."""
    packed = zlib.compress(json.dumps(header, separators=(",", ":")).encode())
    start = _SIGNATURE + _NUMBERS.pack(FORMAT, len(packed)) + packed
    (checksum := hashlib.sha256(start)).update(contents)
    target = Path(os.path.realpath(path))
    draft = target.parent / f".distances-{secrets.token_hex(8)}.draft"
    try:
        with open(draft, "xb") as file:
            file.writelines([start, contents, checksum.digest()])
            sync(file)
        os.replace(draft, target)
        sync_names(target.parent)
    except OSError as error:
        if error.errno is None:  # As an alarm's TimeoutError, it is not the system's.
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if os.path.exists(draft):
            draft.unlink()


def read(path: Path) -> tuple[dict[str, Any], bytes]:
    """The header and the contents of a file that is as it was written."""
    with open(path, "rb") as file:
        if not _SIGNATURE.startswith(data := file.read(len(_SIGNATURE))):
            raise SearchError(f"The file {path} is not a table that Distances.save() wrote.")
        data += file.read()
    first = len(_SIGNATURE) + _NUMBERS.size
    if len(data) < first + _CHECKSUM_BYTES:
        raise _damaged(path, "it is cut short")
    version, size = _NUMBERS.unpack_from(data, len(_SIGNATURE))
    if version > FORMAT:
        raise newer(path, f"format {version}")
    if hashlib.sha256(memoryview(data)[:-_CHECKSUM_BYTES]).digest() != data[-_CHECKSUM_BYTES:]:
        raise _damaged(path, "its checksum does not match, so it was cut short or changed")
    with decoding(path):
        header = json.loads(zlib.decompress(data[first : first + size]))
    return header, data[first + size : -_CHECKSUM_BYTES]


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Explain what is wrong in spite of the checksum. The block must not run the problem's code."""
    try:
        yield
    except SearchError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, zlib.error) as error:
        raise _damaged(path, f"its contents make no sense ({error!r})") from error


def newer(path: Path, what: str) -> SearchError:
    """The error for something that a later release wrote."""
    return SearchError(
        f"The file {path} has {what}, which is newer than this release of statesearch can read. "
        "Upgrade, or make the table again with distances()."
    )


def _damaged(path: Path, how: str) -> SearchError:
    return SearchError(f"The file {path} is damaged: {how}. {_MAKE_AGAIN}")
