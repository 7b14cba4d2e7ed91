import gc
import os
import re
import signal
import zlib
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The collector would otherwise go through every imported module, over and over."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(params=["python", "compiled"], scope="session")
def engine(request):
    return request.param


@pytest.fixture
def mostly_unoptimized(request, monkeypatch):
    """Three tests in four, chosen by name, run LLVM at level 0, which takes a fifth of the time.

    It is for tests of what a construct means. Their code is cached as if it were optimized, so no
    other test should use the same problem. The kernels, which all tests share, stay optimized.
    """
    if os.environ.get("STATESEARCH_OPTIMIZE") or zlib.crc32(request.node.name.encode()) % 4 == 0:
        return
    from statesearch._compiler import jit

    def unoptimized(text, is_draft, object_code=jit.object_code):
        is_kernel = not re.search(r"@entry\.(successors|evaluate)\(", text)
        with jit._lock, mock.patch.object(jit, "_LEVEL", jit._LEVEL if is_kernel else 0):
            return object_code(text, is_draft)

    monkeypatch.setattr(jit, "object_code", unoptimized)


@pytest.fixture
def no_fsync(monkeypatch):
    """For tests of a ``Disk`` search's answers, which need not wait for the drive."""
    monkeypatch.setattr(os, "fsync", lambda handle: None)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "cases").is_dir():
        pytest.skip("other people's boards are read from ../shared, which is absent")
    return folder


@pytest.fixture(autouse=True, scope="session")
def _ctrl_c_raises():
    """A process that a shell starts in the background ignores Ctrl-C."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)
