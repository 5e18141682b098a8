import pytest

from jobs.drafts import saving


@pytest.fixture
def unchecked(monkeypatch):
    """Spares a save the check of the whole project, which takes a process with all of the engine."""
    monkeypatch.setattr(saving, "_put_into_service", lambda project: "")
