"""Growing a region and giving its start back, in this system's way and in that of macOS."""

import ctypes
import sys

import pytest

from statesearch import Problem, census
from statesearch._core import LimitReached, resident_memory
from statesearch._engines.native.storage import pages
from statesearch._engines.native.storage.pages import Pages

MIB = 2**20


@pytest.fixture(params=[True, False] if sys.platform == "linux" else [False], autouse=True)
def is_linux(request, monkeypatch):
    monkeypatch.setattr(pages, "_IS_LINUX", request.param)
    return request.param


def test_a_region_that_grows_keeps_what_is_not_released():
    region, written = Pages(0), b""
    for step, size in enumerate([100, 70_000, 300_000, 5 * MIB, 9 * MIB, 30 * MIB, 70 * MIB], 1):
        first = region.release(len(written) // 2)
        region.hold(size, may_be_huge=step % 2 == 0)
        assert region.release(0) == first <= len(written) // 2
        assert region.read(first, size) == written[first:].ljust(size - first, b"\0")
        ctypes.memset(region.address + len(written), step, size - len(written))
        written = written.ljust(size, bytes([step]))


def test_memory_goes_back_to_the_system(monkeypatch):
    def move(*arguments, original=ctypes.memmove):
        original(*arguments)
        held.append(resident_memory() - before)

    before, region, held = resident_memory(), Pages(128 * MIB), []
    ctypes.memset(region.address, 1, 96 * MIB)
    region.release(48 * MIB)
    monkeypatch.setattr(ctypes, "memmove", move)
    region.hold(200 * MIB, may_be_huge=False)
    assert max(0, *held, resident_memory() - before) < 60 * MIB
    del region
    assert resident_memory() - before < 12 * MIB


def test_a_region_that_cannot_grow_is_left_whole():
    region = Pages(8 * MIB)
    ctypes.memset(region.address, 1, region.size)
    with pytest.raises(LimitReached, match="max_memory"):
        region.hold(2**60, may_be_huge=False)
    assert region.read(0, region.size) == b"\1" * 8 * MIB


class Box(Problem):
    def initial_state(self):
        return 0, 0, 0

    def successors(self, state):
        for axis in range(3):
            for step in -1, 1:
                if 0 <= state[axis] + step < 250:
                    yield step, (*state[:axis], state[axis] + step, *state[axis + 1 :])

    def is_goal(self, state):
        return False

    def is_reversible(self):
        return True


def test_a_reversible_census_fits_in_less_than_its_states_take():
    count = census(Box(), engine="compiled", threads=2, max_memory=60 * MIB)
    assert (count.complete, count.stats.states) == (True, 250**3)


def test_taking_pages_early_changes_no_contents():
    region = Pages(0)
    for size in 100, 5 * MIB, 20 * MIB:
        region.hold(size, may_be_huge=True)
        ctypes.memset(region.address, 7, 100)
        region.populate(size)
        assert region.read(0, size) == bytes([7] * 100).ljust(size, b"\0")
