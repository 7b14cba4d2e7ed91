"""Writes that last, on a fake macOS and on file systems that refuse to sync."""

import errno
import os
import stat
from types import SimpleNamespace

import pytest
from disk_problems import Pancakes

from statesearch import Disk, SearchError, census
from statesearch._engines.disk import files

fcntl = pytest.importorskip("fcntl", reason="Windows has no fcntl, and syncs no folder")


@pytest.fixture
def mac(monkeypatch):
    """Notes the inode and size of what is synced each way. F_FULLFSYNC fails with ``error``."""
    mac = SimpleNamespace(full=[], plain=[], error=None)

    def note(handle):
        status = os.fstat(handle)
        return status.st_ino, status.st_size

    def control(handle, command):
        assert command == fcntl.F_FULLFSYNC
        if mac.error:
            raise OSError(mac.error, os.strerror(mac.error))
        mac.full.append(note(handle))

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda handle: mac.plain.append(note(handle)))
    return mac


@pytest.mark.parametrize("error", [None, errno.ENOTSUP, errno.EINVAL, errno.ENOTTY])
def test_all_that_is_kept_is_synced_as_fully_as_macos_can(mac, error, tmp_path):
    """SMB, WebDAV and ZFS each refuse F_FULLFSYNC in their own way."""
    mac.error, folder = error, tmp_path / "new/search"
    assert census(Pancakes("abcd"), engine=Disk(folder)).total == 24
    synced, unused = (mac.plain, mac.full) if error else (mac.full, mac.plain)
    kept = [path for path in tmp_path.rglob("*") if path.name != "statesearch.lock"]
    assert {"statesearch.json", "journal"} < {path.name for path in kept}
    for status in map(os.stat, [tmp_path, *kept]):
        if stat.S_ISDIR(status.st_mode):
            assert status.st_ino in dict(synced)
        else:
            assert (status.st_ino, status.st_size) in synced
    assert not unused


def test_a_drive_that_fails_is_not_taken_for_one_that_refuses(mac, tmp_path):
    mac.error = errno.EIO
    with pytest.raises(SearchError, match="cannot be written: Input/output error"):
        census(Pancakes("abcd"), engine=Disk(tmp_path))
    assert not mac.plain


def test_a_folder_that_cannot_be_synced(tmp_path, monkeypatch):
    def refuse_folders(handle):
        if stat.S_ISDIR(os.fstat(handle).st_mode):
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(files, "_sync", refuse_folders)
    code = errno.EIO
    with pytest.raises(SearchError, match="cannot be written: Input/output error"):
        census(Pancakes("abcd"), engine=Disk(tmp_path))
    code = errno.EINVAL
    assert census(Pancakes("abcd"), engine=Disk(tmp_path)).total == 24
