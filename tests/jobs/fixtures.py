"""Fixtures for tests of the service. tests/conftest.py offers them to every test."""

import pytest
from django.conf import settings as django_settings

from jobs.catalog import serve_folder
from jobs.models import Job, Status, Trigger
from tests.jobs.sample_project import write_sample_project


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    # In a file, so that threads can share it.
    django_settings.DATABASES["default"]["TEST"]["NAME"] = str(django_settings.DATA_DIR / "test.sqlite3")
    django_settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def project(db, tmp_path):
    return serve_folder(write_sample_project(tmp_path / "sample"))


@pytest.fixture
def api(admin_user):
    """The REST API in this process, signed in as an admin."""
    from rest_framework.test import APIClient

    client = APIClient()
    client.force_authenticate(admin_user)
    return client


@pytest.fixture
def make_job(project):
    """Stores a job in any state, without running it."""

    def make(status=Status.COMPLETED, file="trivial.hpl", **fields):
        kind = "pipeline" if file.endswith(".hpl") else "workflow"
        defaults = {"project": project, "kind": kind, "name": file[:-4], "trigger": Trigger.API, "log_level": "Basic"}
        return Job.objects.create(status=status, file=file, **defaults | fields)

    return make
