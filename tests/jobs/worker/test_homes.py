import json
import shutil
from contextlib import contextmanager

import pytest
from django.utils import timezone

from hopcontrol.backups.homes import copy_homes
from jobs.errors import Refused
from jobs.models import AuditEntry, Job, Project, Queue, Status, Trigger, Worker, WrittenHome
from jobs.projects.catalog import serve_folder
from jobs.projects.home import update_home
from jobs.projects.specifying import specify
from jobs.projects.whereabouts import is_here, renew_identities, tied_projects
from jobs.queue.transitions import claim
from jobs.queue.waiting import waits
from jobs.worker.homes import HomeWatch, record_writes
from tests.jobs.projects.support import put_in_service
from tests.servers.git import write_files

CHILD = {"project-config.json": json.dumps({"parentProjectName": "etl"})}


@pytest.fixture
def machine(settings, tmp_path):
    @contextmanager
    def at(name):
        before, settings.DATA_DIR = settings.DATA_DIR, tmp_path / name
        settings.DATA_DIR.mkdir(exist_ok=True)
        yield
        settings.DATA_DIR = before

    with at("here"):
        yield at


@pytest.fixture
def worker(db):
    Queue.objects.update_or_create(pk=1, defaults={"max_parallel": 9})
    return Worker.objects.create(name="worker")


@pytest.fixture
def etl(db, machine):
    return git_project("etl", {"in/a.csv": "a", "b.csv": "b"})


def git_project(name, files):
    project = Project.objects.create(name=name)
    put_in_service(project, files)
    update_home(project)
    return project


def queue(project):
    return Job.objects.create(project=project, file="main.hwf", trigger=Trigger.API)


def homes_here():
    return [project.name for project in tied_projects() if is_here(project)]


@pytest.mark.parametrize(
    "change",
    [
        lambda home: (home / "in/new.csv").touch(),
        lambda home: (home / "b.csv").write_text("b"),
        lambda home: (home / "b.csv").unlink(),
        lambda home: (home / "out").mkdir(),
    ],
)
def test_any_change_ties_the_project_while_the_job_still_runs_and_a_sync_does_not(etl, worker, change):
    queue(etl)
    claim(worker)
    put_in_service(etl, {"in/c.csv": "c", "b.csv": "b"})
    update_home(etl)
    HomeWatch(worker).look()
    assert not WrittenHome.objects.exists()
    change(etl.home)
    HomeWatch(worker).look()
    assert homes_here() == ["etl"]


def test_a_child_follows_its_parents_home_and_other_projects_pass_them(etl, worker, machine):
    child, other = git_project("child", CHILD), git_project("other", {})
    queue(child)
    specification = specify(claim(worker))
    write_files(etl.home, {"by the child": ""})
    record_writes(specification)
    later = git_project("later", CHILD)
    HomeWatch(worker).look()
    assert homes_here() == ["child", "etl", "later"]

    *held, free = map(queue, (etl, child, later, other))
    with machine("elsewhere"):
        assert (claim(worker), claim(worker)) == (free, None)
    assert "No worker that takes jobs has the files that jobs of 'etl' depend on" in waits(held)[held[0].pk].why
    assert [claim(worker) for _ in held] == held


def test_a_served_folder_is_left_to_a_worker_that_has_it_until_none_does(worker, machine, tmp_path, settings):
    write_files(tmp_path / "etl", {"a.csv": ""})
    served, child = serve_folder(tmp_path / "etl"), git_project("child", CHILD)
    shutil.rmtree(served.home)
    job, having = queue(served), Worker.objects.create(name="having", homes=[served.pk])
    settings.HOME_WAIT_SECONDS = 0
    HomeWatch(worker).look()
    assert claim(worker) is None
    having.delete()
    HomeWatch(worker).look()
    queue(child)
    for claimed in (claim(worker), claim(worker)):
        with pytest.raises(Refused, match=f"This worker lacks {served.home}, the folder of 'etl'"):
            specify(claimed)
    assert Job.objects.get(pk=job.pk).status == Status.RUNNING


def test_a_restored_home_counts_and_the_one_that_it_was_copied_from_no_longer_does(etl, worker, machine, tmp_path):
    write_files(etl.home, {"from an earlier release": ""})
    HomeWatch(worker).look_at_all()
    assert homes_here() == ["etl"]
    copy_homes(tmp_path / "here", tmp_path / "restored")
    with machine("restored"):
        renew_identities()
        assert homes_here() == ["etl"]
    assert homes_here() == []


def test_an_admin_starts_afresh_once_and_only_without_a_worker_that_has_the_home(etl, worker, admin_client):
    home = WrittenHome.objects.create(project=etl, identity="a" * 32, host="far away")
    having = Worker.objects.create(name="having", homes=[etl.pk])
    address = f"/workers/homes/{home.identity}/afresh/"
    assert address not in admin_client.get("/workers/").text and admin_client.post(address).status_code == 409
    having.delete()
    assert "has not yet said" in admin_client.post(address).text
    Worker.objects.update(seen_at=timezone.now())
    assert address in admin_client.get("/workers/").text
    assert [admin_client.post(address).status_code for _ in range(2)] == [204, 409]
    assert AuditEntry.objects.get(action="project.start_afresh").detail == "Its home was on far away"
