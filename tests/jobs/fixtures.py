"""Fixtures for tests of the service. tests/conftest.py offers them to every test."""

import os
import uuid
from contextlib import ExitStack, contextmanager

import psycopg
import pytest
from django.conf import settings as django_settings
from django.db import connection

from jobs.models import Job, Status, Trigger
from jobs.projects.catalog import serve_folder
from tests.jobs.sample_project import write_sample_project
from tests.jobs.service import Service
from tests.servers.redis import running_redis


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    if connection.vendor == "sqlite":
        # In a file, so that threads can share it.
        connection.settings_dict["TEST"]["NAME"] = str(django_settings.DATA_DIR / "test.sqlite3")
    else:
        # A test is one transaction, however long it waits for something else.
        del connection.settings_dict["OPTIONS"]["options"]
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


@contextmanager
def _serving(folder, arguments, environment):
    with ExitStack() as stack:
        if url := os.environ.get("DATABASE_URL"):
            name = f"service_{uuid.uuid4().hex}"
            with psycopg.connect(url, autocommit=True) as server:
                server.execute(f"CREATE DATABASE {name}")
            own = {
                "DATABASE_URL": f"{url.rpartition('/')[0]}/{name}",
                "REDIS_URL": stack.enter_context(running_redis()),
            }
            environment = own | environment
        service = Service(folder, ["serve", *arguments], environment)
        stack.callback(service.stop)
        yield service


@pytest.fixture
def start_service(tmp_path):
    """`start_service("--project", folder, NAME="value")` runs a `hopcontrol serve` of the test's own."""
    with ExitStack() as stack:

        def start(*arguments, **environment):
            folder = tmp_path / f"service-{uuid.uuid4().hex[:8]}"
            return stack.enter_context(_serving(folder, arguments, environment)).ready()

        yield start


@pytest.fixture(scope="session")
def shared_service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    home = write_sample_project(folder / "sample")
    environment = {"HOPCONTROL_MAX_LOG_MB": "8", "AWS_SECRET_ACCESS_KEY": "the server's own"}
    with _serving(folder, ["--project", home], environment) as service:
        service.home = home
        yield service.ready()


@pytest.fixture
def service(shared_service):
    """A service that many tests share, on the sample project in `service.home`. Only its queue starts empty."""
    yield shared_service
    shared_service.clear_queue()
