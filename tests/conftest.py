from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def instances():
    """The folder of published instance files, which the repository may not carry."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "instances"
    if not folder.is_dir():
        pytest.skip("the published instance files are not in ../shared/instances")
    return folder


@pytest.fixture
def files_limited_to():
    """A context in which writing past so many bytes of a file fails, as on a full disk."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited(size):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return limited
