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
