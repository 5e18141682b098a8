import pytest

from jobs.projects.home import update_home
from jobs.projects.repositories import add_project
from tests.jobs.projects.support import put_in_service
from tests.jobs.support import someone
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
    return add_project(url=origin.url, by=someone())


@pytest.fixture
def advance(git_project):
    def to(files):
        put_in_service(git_project, files)
        return update_home(git_project)

    return to


@pytest.fixture
def home(git_project):
    return git_project.home
