"""Claiming a folder: it holds nothing but one problem's files, and has one writer at a time."""

from __future__ import annotations

import json
import os
import re
import secrets
import zlib
from pathlib import Path
from typing import Any, Literal, get_args

from statesearch._core import SearchError
from statesearch._engines.disk import files, journal
from statesearch._engines.disk.lock import Lock
from statesearch._engines.disk.option import FURTHER
from statesearch._engines.identity import IDENTITY_VERSION, Identity

FORMAT = 2

Question = Literal["solve", "layers", "census"]
"""Each has a subfolder: for finding a goal, for keeping every layer, and for forgetting them.

To ``verify``, a state that breaks a property is a goal. The identity keeps its folders apart.
"""

_LABEL, _DRAFT, _LOCK = "statesearch.json", "statesearch.draft", "statesearch.lock"
# What systems, file browsers, editors and sync tools leave in any folder. Most mark such a name as
# hidden or temporary by its first or last characters.
_SYSTEM_FILES = re.compile(
    r"[.$@#~].*|__.*|.*(~|\.tmp|[:\uf03a]Zone\.Identifier)|Icon\r|desktop\.ini|.*thumbs.*\.db"
    r"|lost\+found|LOST\.DIR|FOUND\.\d+|RECYCLE[RD]|System Volume Information"
    r"|Network Trash Folder|Temporary Items",
    re.IGNORECASE | re.DOTALL,
)


class Folder:
    """A folder that this search alone may write, until it is closed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.identity: Identity | None = None
        self.version_1_parts: dict[str, str] = {}
        """If the identity is of that version, the digests of the parts that no method changes."""
        self._prefix, self._is_outdated = "", False
        with files.writing(path):
            if path.exists() and not path.is_dir():
                raise SearchError(f"{path} is a file. Disk needs a folder.")
            path.mkdir(parents=True, exist_ok=True)
        self._inspect()  # So that not even the lock is put among other people's files.
        self._lock = Lock(path / _LOCK)
        try:
            self._inspect()
        except BaseException:
            self.close()
            raise

    def _inspect(self) -> None:
        with files.reading(self.path):
            names = {x for x in _names(self.path) - {_LOCK, _DRAFT} if not self._is_further(x)}
            if _LABEL in names:
                self._read_label()
                foreign = [each for name in names - {_LABEL} for each in self._foreign_files(name)]
            elif names and names <= set(get_args(Question)) and (self.path / _LOCK).exists():
                raise files.missing(self.path / _LABEL)
            else:
                foreign = list(names)
        if foreign:
            more = f" and {len(foreign) - 3} more" if len(foreign) > 3 else ""
            lacks = "" if _LABEL in names else f", and no {_LABEL}"
            raise SearchError(
                f"The folder {self.path} has files that are not a search's own{lacks}: "
                f"{', '.join(sorted(foreign)[:3])}{more}. Give Disk a folder to itself."
            )

    def _is_further(self, name: str) -> bool:
        """Whether it is the folder of another search of the call, which has a label of its own."""
        return bool(re.fullmatch(f"{FURTHER}[0-9]+", name)) and (self.path / name).is_dir()

    def _foreign_files(self, name: str) -> list[str]:
        if name not in get_args(Question) or not (self.path / name).is_dir():
            return [name]
        inside = _names(self.path / name) - {journal.NAME}
        return [f"{name}/{x}" for x in inside if not journal.is_scratch_or_shard(self._prefix, x)]

    def _read_label(self) -> None:
        path = self.path / _LABEL
        try:
            label = json.loads(text := path.read_bytes())
            if label["format"] > FORMAT:
                raise SearchError(
                    f"{path} is in format {label['format']}, and this release of statesearch reads "
                    f"up to format {FORMAT}. Upgrade to a newer release."
                )
            del label["checksum"]
            if text != _label_text(label) or not re.fullmatch("[0-9a-f]{8}", label["prefix"]):
                raise files.damaged(path)
            if label["identity"]["version"] > IDENTITY_VERSION:
                raise SearchError(f"{path} was written by a newer release of statesearch. Upgrade.")
            stored = label["identity"]
            self._prefix, self.identity = label["prefix"], Identity.read(stored)
            self._is_outdated = (label["format"], stored["version"]) != (FORMAT, IDENTITY_VERSION)
            if stored["version"] == 1:
                steady = stored["parts"].keys() - stored["varying"]
                self.version_1_parts = {name: stored["parts"][name] for name in sorted(steady)}
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise files.damaged(path, "it is not the label of a search") from None

    def claim(self, identity: Identity) -> None:
        """Keep what is new about the folder's own problem."""
        if identity != self.identity or self._is_outdated:
            self._prefix = self._prefix or secrets.token_hex(4)
            self._write_label(identity)
            self.identity, self._is_outdated, self.version_1_parts = identity, False, {}

    def _write_label(self, identity: Identity) -> None:
        label = {"format": FORMAT, "prefix": self._prefix, "identity": identity.as_stored()}
        self._lock.check()
        files.replace(self.path / _LABEL, _label_text(label), draft=self.path / _DRAFT)

    def questions(self) -> set[str]:
        """Those that have been begun."""
        return {name for name in get_args(Question) if (self.path / name).is_dir()}

    def journal(self, question: Question) -> journal.Journal:
        """The progress of a question, in a folder that has been claimed."""
        return journal.Journal(
            self.path / question, self._prefix, self._lock, forgets=question == "census"
        )

    def close(self) -> None:
        """Give up the lock. The system does the same for a process that is killed."""
        self._lock.close()


def _names(folder: Path) -> set[str]:
    return {name for name in os.listdir(folder) if not _SYSTEM_FILES.fullmatch(name)}


def _label_text(label: dict[str, Any]) -> bytes:
    checksum = zlib.crc32(json.dumps(label, sort_keys=True).encode())
    return json.dumps(label | {"checksum": checksum}, sort_keys=True, indent=1).encode() + b"\n"
