import pytest

from jobs.projects.repositories import add_project
from tests.servers.git import Origin


@pytest.fixture
def origin(tmp_path):
    return Origin(tmp_path)


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data folder"
    settings.DATA_DIR.mkdir()


@pytest.fixture
def git_project(db, origin):
    """Not synced yet."""
    return add_project(url=origin.url)
