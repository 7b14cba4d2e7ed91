"""Memory straight from the system: zeroed, taken only when touched, and given back when freed."""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import sys
import weakref
from collections.abc import Mapping
from ctypes import c_int, c_size_t, c_void_p
from typing import Any, TypeAlias

from statesearch._core import LimitReached

HUGE_PAGE = 2**21
# Asking the system for less than this takes longer than a small search does.
_SMALL = 2**16
# Touching this much a small page at a time takes longer than clearing a huge page does.
_MEDIUM = 2**18
MEMORY_SHARE = 1 / 24
"""Memory that is mapped and not yet touched escapes the watch, so it is kept to a share of the
limit: this much for the chunks, as much for the bitmap, and as much for huge pages."""
_IS_LINUX = sys.platform == "linux"
"""Only Linux can resize a mapping, and free its pages when advised to."""
_POPULATE_WRITE = 23
_libc: Any = None if sys.platform == "win32" else ctypes.CDLL(None)

_Region: TypeAlias = "mmap.mmap | bytearray | ctypes.Array[ctypes.c_char]"


class Pages:
    """A region with an address, which lasts as long as this object does."""

    def __init__(self, size: int, *, dense: bool = False, released: int = 0) -> None:
        """A ``dense`` region will be touched all over, so huge pages waste nothing in it.

        The first ``released`` bytes must not be used.
        """
        self.size, self._released, self._taken = size, released, 0
        self._map: _Region
        if size <= _SMALL:
            self._map = bytearray(size + 64)
            self._offset = -_address(self._map) % 64
            self.address = _address(self._map) + self._offset
            return
        is_huge = dense and size >= HUGE_PAGE and hasattr(mmap, "MADV_HUGEPAGE")
        self._map = _map(size + is_huge * HUGE_PAGE, released)
        self._offset = -_address(self._map) % HUGE_PAGE if is_huge else 0
        self.address = _address(self._map) + self._offset
        if is_huge:
            _advise(self._map, "MADV_HUGEPAGE", self._offset, size)
        else:
            _advise(self._map, "MADV_NOHUGEPAGE")

    def hold(self, size: int, *, may_be_huge: bool) -> None:
        """Make a region that is not dense at least this large. Its address may change."""
        if size <= self.size:
            return
        if size <= _MEDIUM:
            size = _SMALL if size <= _SMALL else _MEDIUM
        else:
            size = -(-size * 3 // 2 // HUGE_PAGE) * HUGE_PAGE
        is_huge = may_be_huge and size >= HUGE_PAGE
        # Small pages stay small in a region that is resized, so a medium one is copied.
        if _IS_LINUX and isinstance(self._map, mmap.mmap) and self.size > _MEDIUM:
            try:
                self._map.resize(size)
            except OSError:
                raise LimitReached("max_memory") from None
        else:
            larger = Pages(size, released=self._released)
            if is_huge:
                _advise(larger._map, "MADV_HUGEPAGE")
            self._move_to(larger.address)
            self._map, self._offset = larger._map, larger._offset
        self.size, self.address = size, _address(self._map) + self._offset
        if is_huge:
            _advise(self._map, "MADV_HUGEPAGE")

    def _move_to(self, address: int) -> None:
        """Move the contents to zeroed memory, holding no more than a small piece of them twice."""
        if self.size <= _MEDIUM:
            start = self._released
            ctypes.memmove(address + start, self.address + start, self.size - start)
            return
        for start in range(self._released, self.size, _MEDIUM):
            piece = self.read(start, min(start + _MEDIUM, self.size))
            if piece != bytes(len(piece)):  # What was never touched stays so.
                ctypes.memmove(address + start, piece, len(piece))
            _discard(self._map, self._offset + start, len(piece))

    def touch(self, start: int, size: int) -> None:
        """Take the huge pages of a part that holds nothing yet."""
        for offset in range(start + size - 1, start - 1, -HUGE_PAGE):
            ctypes.memset(self.address + offset, 0, 1)

    def populate(self, size: int) -> None:
        """Take the pages of so many bytes and a few more, while another thread may be using them.

        No contents change, so it is harmless even if the region has just moved.
        """
        while _IS_LINUX and self._taken <= min(size, self.size - HUGE_PAGE):
            start, self._taken = self.address + self._taken, self._taken + HUGE_PAGE
            _libc.madvise(c_void_p(start), c_size_t(HUGE_PAGE), _POPULATE_WRITE)

    def release(self, size: int) -> int:
        """Give back the start of the region, which must not be read again. Gives what is gone."""
        size -= (self.address + size) % HUGE_PAGE
        if size > self._released and self.size > _SMALL:
            _discard(self._map, self._offset + self._released, size - self._released)
            self._released = size
        return self._released

    def read(self, start: int, stop: int) -> bytes:
        return bytes(self._map[self._offset + start : self._offset + stop])  # type: ignore[arg-type]


def may_be_huge(max_memory: float) -> bool:
    """Whether a search with this much memory can afford the unused part of a huge page."""
    return max_memory * MEMORY_SHARE >= 2 * HUGE_PAGE


def carve(sizes: Mapping[str, int]) -> tuple[Pages, dict[str, int]]:
    """One region for several buffers, and each one's address."""
    starts, end = {}, 0
    for name, size in sizes.items():
        # The gap lets a vector run past a buffer's end, and staggers the buffers in the cache.
        starts[name], end = end, end + (size + 63) // 64 * 64 + 320
    pages = Pages(end)
    return pages, {name: pages.address + start for name, start in starts.items()}


if sys.platform == "win32":
    # An ``mmap`` is a view of the paging file here, and no part of a view can be given back.
    _COMMIT, _RESERVE, _DECOMMIT, _RELEASE, _READ_WRITE = 0x1000, 0x2000, 0x4000, 0x8000, 4
    _kernel = ctypes.WinDLL("kernel32")
    _allocate, _free = _kernel.VirtualAlloc, _kernel.VirtualFree
    _allocate.argtypes, _allocate.restype = (c_void_p, c_size_t, c_int, c_int), c_void_p
    _free.argtypes = c_void_p, c_size_t, c_int

    def _map(size: int, start: int) -> _Region:
        if address := _allocate(None, size, _RESERVE, _READ_WRITE):
            region = (ctypes.c_char * size).from_address(address)
            # At exit, a daemon thread may still be searching.
            weakref.finalize(region, _free, address, 0, _RELEASE).atexit = False
            if _allocate(address + start, size - start, _COMMIT, _READ_WRITE):
                return region
        raise LimitReached("max_memory")

    def _discard(region: _Region, start: int, size: int) -> None:
        _free(_address(region) + start, size, _DECOMMIT)

else:
    _PROT_NONE, _MAP_FIXED = 0, 0x10

    def _map(size: int, start: int) -> _Region:
        try:
            return mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        except OSError:
            raise LimitReached("max_memory") from None

    def _discard(region: _Region, start: int, size: int) -> None:
        if _IS_LINUX:
            _advise(region, "MADV_DONTNEED", start, size)
            return
        # Whatever macOS is advised, it counts the pages as resident until others replace them.
        address, flags = _address(region) + start, mmap.MAP_PRIVATE | mmap.MAP_ANON | _MAP_FIXED
        _libc.mmap(c_void_p(address), c_size_t(size), _PROT_NONE, flags, -1, c_size_t(0))


def _address(region: _Region) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(region))


def _advise(region: Any, advice: str, *span: int) -> None:
    with contextlib.suppress(AttributeError, OSError):
        region.madvise(getattr(mmap, advice), *span)
