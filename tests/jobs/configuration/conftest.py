from datetime import UTC, datetime
from textwrap import dedent

import pytest

from jobs.models import AuditEntry
from jobs.projects.catalog import serve_folder
from jobs.projects.configuring import configure_folder
from tests.jobs.sample_project import write_sample_project


@pytest.fixture
def declare(project):
    """Saves a hopcontrol.yaml and applies it. Returns why it was refused, which only `refused=True` allows."""

    def apply(text, to=project, *, refused=False, now=datetime(2027, 3, 1, 12, tzinfo=UTC)):
        (to.home / "hopcontrol.yaml").write_text(dedent(text).lstrip("\n"))
        problem = configure_folder(to, now)
        assert bool(problem) == refused, problem
        return problem

    return apply


@pytest.fixture
def other(db, tmp_path):
    return serve_folder(write_sample_project(tmp_path / "other"))


@pytest.fixture
def audited(db):
    """Returns the actions that are new since it was last called, each with its subject."""
    seen = []

    def new():
        fresh = list(AuditEntry.objects.exclude(pk__in=seen).order_by("pk"))
        seen.extend(entry.pk for entry in fresh)
        return [f"{entry.action} {entry.subject}" for entry in fresh]

    return new
