"""Fixtures for tests of the service. tests/conftest.py offers them to every test."""

import os
import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from functools import cache

import psycopg
import pytest
from django.conf import settings as django_settings
from django.db import connection

from hopcontrol.data_folder import DATABASE_FILE, FOLDER_VARIABLE, make_data_folder
from jobs.models import Job, Status, Trigger
from jobs.projects.catalog import serve_folder
from tests.jobs.sample_project import write_sample_project
from tests.jobs.service import ROOT, Service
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


@cache
def _migrated():
    """A data folder whose database a test's service starts with, as migrating would be half of each start."""
    folder, environment = django_settings.DATA_DIR / "migrated", {}
    if "DATABASE_URL" in os.environ:
        environment["DATABASE_URL"] = _create_database("migrated", "template0")
    environment[FOLDER_VARIABLE] = str(folder)
    subprocess.run([sys.executable, ROOT / "manage.py", "migrate", "-v0"], env=os.environ | environment, check=True)
    return folder


def _create_database(name, template):
    url = os.environ["DATABASE_URL"]
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
    return f"{url.rpartition('/')[0]}/{name}"


@contextmanager
def serving(folder, arguments, environment):
    migrated = _migrated()
    with ExitStack() as stack:
        if "DATABASE_URL" in os.environ:
            own = {
                "DATABASE_URL": _create_database(f"service_{uuid.uuid4().hex}", "migrated"),
                "REDIS_URL": stack.enter_context(running_redis()),
            }
            environment = own | environment
        else:
            make_data_folder(folder / "data")
            shutil.copy(migrated / DATABASE_FILE, folder / "data")
        service = Service(folder, ["serve", *arguments], environment)
        stack.callback(service.stop)
        yield service


@pytest.fixture
def start_service(tmp_path):
    """`start_service("--project", folder, NAME="value")` runs a `hopcontrol serve` of the test's own."""
    with ExitStack() as stack:

        def start(*arguments, **environment):
            folder = tmp_path / f"service-{uuid.uuid4().hex[:8]}"
            return stack.enter_context(serving(folder, arguments, environment)).ready()

        yield start


@pytest.fixture(scope="session")
def shared_service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    home = write_sample_project(folder / "sample")
    environment = {"HOPCONTROL_MAX_LOG_MB": "8", "AWS_SECRET_ACCESS_KEY": "the server's own"}
    with serving(folder, ["--project", home], environment) as service:
        service.home = home
        yield service.ready()


@pytest.fixture
def service(shared_service):
    """A service that many tests share, on the sample project in `service.home`. Only its queue starts empty."""
    yield shared_service
    shared_service.clear_queue()
