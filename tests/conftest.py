import gc
from pathlib import Path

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


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "cases").is_dir():
        pytest.skip("other people's boards are read from ../shared, which is absent")
    return folder
