import pytest
from django.db import connection

from jobs import limits
from jobs.errors import Overloaded, Refused
from jobs.models import Job, Queue, Status, Trigger
from jobs.projects.catalog import serve_folder
from tests.jobs.support import launch, relaunch


def test_the_first_launch_creates_a_queue_limited_to_one(project, admin_user):
    assert not Queue.objects.exists()
    job = launch("greet.hwf", trigger=Trigger.PAGE, by=admin_user, parameters={"WHO": "you"})
    job.refresh_from_db()
    assert (job.status, job.kind, job.name, job.parameters) == (Status.QUEUED, "workflow", "greet", {"WHO": "you"})
    assert (job.started_by, job.log_level) == ("admin", "Basic")
    assert Queue.objects.get().max_parallel == 1


@pytest.mark.parametrize(
    "name", ["./trivial.hpl", "${PROJECT_HOME}/trivial.hpl", "sub\\..\\trivial.hpl", "{home}/trivial.hpl"]
)
def test_a_file_may_be_named_in_several_ways(project, name):
    assert launch(name.replace("{home}", project.folder)).file == "trivial.hpl"


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("missing.hpl", "has no file 'missing.hpl'"),
        ("notes.txt", "neither a pipeline"),
        ("../outside.hpl", "outside the project"),
        ("/etc/outside.hpl", "outside the project"),
    ],
)
def test_a_file_that_is_not_the_projects_is_refused(project, name, complaint):
    (project.home.parent / "outside.hpl").write_text("<pipeline/>")
    with pytest.raises(Refused, match=complaint):
        launch(name)
    assert not Job.objects.exists()


def test_the_project_must_be_named_once_there_are_two(project, tmp_path):
    serve_folder(tmp_path)
    with pytest.raises(Refused, match="several"):
        launch("trivial.hpl")
    assert launch("trivial.hpl", project=project).project == project


def test_an_option_out_of_range_is_refused_by_name(project):
    with pytest.raises(Refused) as refusal:
        launch("trivial.hpl", time_limit_seconds=0)
    assert refusal.value.field == "time_limit_seconds"


def test_a_full_queue_takes_no_more(project, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_JOBS", 1)
    launch("trivial.hpl")
    with pytest.raises(Overloaded, match="queue is full"):
        launch("trivial.hpl")


def test_a_relaunch_keeps_the_options_and_the_commit_unless_the_latest_is_asked_for(project, make_job):
    job = make_job(commit="old", parameters={"A": "1"}, priority=5, log_level="Debug")
    project.commit = "new"
    again = relaunch(job)
    assert (again.commit, again.origin, again.launch_options()) == ("old", job, job.launch_options())
    assert relaunch(job, latest=True).commit == "new"


def test_parameters_are_encrypted_at_rest(project):
    launch("greet.hwf", parameters={"WHO": "a private matter"})
    with connection.cursor() as cursor:
        cursor.execute("SELECT parameters FROM jobs_job")
        stored = cursor.fetchone()[0]
    assert stored.startswith("gAAAA") and "private" not in stored
