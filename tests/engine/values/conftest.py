import pytest

from engine.values import settings

AMERICAN = {"user.timezone": "UTC", "user.language": "en", "user.country": "US"}


@pytest.fixture(autouse=True, scope="module")
def american_defaults():
    """The settings are the process's, so they would otherwise be those of the machine or of an earlier test."""
    settings.configure(AMERICAN)


@pytest.fixture
def configure():
    yield lambda **properties: settings.configure(AMERICAN | properties)
    settings.configure(AMERICAN)
