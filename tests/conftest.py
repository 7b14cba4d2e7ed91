import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from statesearch._compiler import CompilerBug
from statesearch._core import CompileError, LimitReached
from statesearch._engines.auto.compilation import Compilation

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


@pytest.fixture(autouse=True)
def compiler_bugs(monkeypatch):
    """Fails a test that meets an internal error, which a user would see as one more refusal."""
    met, describe, refuse = [], CompilerBug.of, Compilation.refuse

    def refuse_and_note(search, error, seconds):
        if not isinstance(error, CompileError | ImportError | LimitReached | MemoryError):
            met.append(error)
        return refuse(search, error, seconds)

    monkeypatch.setattr(CompilerBug, "of", lambda error: met.append(error) or describe(error))
    monkeypatch.setattr(Compilation, "refuse", refuse_and_note)
    yield met
    if met:
        raise AssertionError("the compiler has a bug") from met[0]


@pytest.fixture
def no_exits(monkeypatch):
    """For tests of where machine code meets a limit, which a side exit would hide."""
    monkeypatch.setattr("statesearch._engines.native.errands._FREE_ERRANDS", -(2**62))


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
