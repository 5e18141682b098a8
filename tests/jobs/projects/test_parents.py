import json
import os
from datetime import timedelta

import pytest
from django.utils import timezone

from jobs.models import Inspection, Job, Project, Status, Trigger
from jobs.process.setup import make_context, make_execution
from jobs.projects.catalog import refresh_changed, serve_folder
from jobs.projects.cleaning import delete_unused_checkouts
from jobs.projects.specifying import specify
from tests.engine.support import START, action, pipeline, say, transform, workflow
from tests.jobs.projects.support import put_in_service, run_here, saying
from tests.servers.git import write_files

pytestmark = pytest.mark.django_db


def configuration(parent="", **variables):
    listed = [{"name": name, "value": value} for name, value in variables.items()]
    return {"project-config.json": json.dumps({"parentProjectName": parent, "config": {"variables": listed}})}


def shared_files(text):
    connection = {"name": "dwh", "rdbms": {"SQLITE": {"pluginId": "SQLITE", "databaseName": ":memory:"}}}
    return {
        **configuration("root", STAGE="shared"),
        "metadata/rdbms/dwh.json": json.dumps(connection),
        "common.hwf": saying(text),
    }


@pytest.fixture
def child(tmp_path):
    main = workflow(
        START,
        say("${STAGE} ${COMPANY}", "Say"),
        action("Read", "PIPELINE", filename="${PROJECT_HOME}/read.hpl"),
        action("Common", "WORKFLOW", filename="${PARENT_PROJECT_HOME}/common.hwf"),
    )
    read = pipeline(transform("In", "TableInput", connection="dwh", sql="SELECT 1 AS n"))
    write_files(tmp_path / "sales", {**configuration("Shared"), "main.hwf": main, "read.hpl": read})
    return serve_folder(tmp_path / "sales")


@pytest.fixture
def add_parents(tmp_path):
    def add():
        write_files(tmp_path / "root", configuration(COMPANY="Acme", STAGE="root"))
        serve_folder(tmp_path / "root")
        shared = Project.objects.create(name="shared")
        put_in_service(shared, shared_files("first version"))
        return shared

    return add


def job_of(project):
    return Job(project=project, file="main.hwf", kind="workflow", trigger=Trigger.API, log_level="Basic")


def test_a_missing_parent_is_named_until_the_service_has_a_project_of_that_name(child, add_parents, admin_client):
    refresh_changed()
    assert "The parent project &#x27;Shared&#x27; is not found" in admin_client.get(f"/projects/{child.pk}/").text
    assert "The parent project 'Shared' is not found" in child.files.get(path="read.hpl").problems[0]
    add_parents()
    refresh_changed()
    assert Inspection.of(child).obstacles == []
    log = run_here(job_of(child))
    assert "shared Acme" in log and "first version" in log


def test_a_running_job_keeps_the_parents_commit_through_a_sync_and_a_clean_up(child, add_parents):
    shared, job, lines = add_parents(), job_of(child), []
    specification = specify(job)
    job.status, job.started_at = Status.RUNNING, timezone.now() - timedelta(hours=2)
    job.save()
    os.utime(specification.parents[0].pinned, (job.started_at.timestamp(),) * 2)
    put_in_service(shared, shared_files("second version"))
    assert "second version" in run_here(job_of(child))
    delete_unused_checkouts(timezone.now())
    context = make_context(specification)
    context.log.listeners.append(lambda line: lines.append(line.message))
    assert make_execution(specification, context).run().success
    assert "first version" in lines


def test_projects_that_are_each_others_parents_cannot_run(child, add_parents, tmp_path):
    add_parents()
    write_files(tmp_path / "root", configuration("sales"))
    refresh_changed()
    assert "sales -> shared -> root -> sales" in child.files.get(path="main.hwf").problems[0]
