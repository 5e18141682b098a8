from datetime import timedelta

import pytest
from django.utils import timezone

from jobs import limits
from jobs.housekeeping.project_deletion import delete_project
from jobs.lineage.datasets import lineage_of_dataset
from jobs.lineage.scope import Scope
from jobs.models import Alert, Commit, Job, Preferences, Project, Queue, Schedule, Status, Trigger, Trouble, Worker
from jobs.process.messages import Progress
from jobs.projects.cleaning import delete_unused_branches, delete_unused_checkouts
from jobs.projects.home import update_home
from jobs.projects.specifying import specify
from jobs.queue.transitions import claim, finish
from jobs.queue.waiting import waits
from jobs.records.history import usual_seconds
from jobs.worker.homes import record_writes
from jobs.worker.journal import Journal
from tests.engine.support import START, action, workflow
from tests.jobs.projects.support import contents, put_in_service, run_here, saying
from tests.jobs.support import HTMX
from tests.servers.git import write_files

JSON = {"content_type": "application/json"}
APPENDS = workflow(
    START,
    action(
        "Write", "WRITE_TO_FILE", filename="${PROJECT_HOME}/data.txt", content=" ${HOP_PROJECT_NAME}", appendFile=True
    ),
)


@pytest.fixture
def etl(git_project):
    put_in_service(git_project, {"main.hwf": saying("in service"), "data.txt": "real"})
    update_home(git_project)
    return git_project


@pytest.fixture
def branch(etl):
    """As a fetch leaves it."""
    row = Project.with_branches.create(trunk=etl, name="try/it", used_at=timezone.now())
    put_in_service(row, {"main.hwf": saying("on the branch")})
    return row


@pytest.fixture
def worker(db):
    Queue.objects.update_or_create(pk=1, defaults={"max_parallel": 9})
    return Worker.objects.create(name="worker")


def queue(source, **fields):
    branch = source.name if source.trunk else None
    same = {"file": "main.hwf", "kind": "workflow", "name": "main", "trigger": Trigger.API, "log_level": "Basic"}
    return Job.objects.create(project=source.main, branch=branch, commit=source.commit, **same | fields)


def test_a_branch_is_fetched_at_launch_and_changes_nothing_in_service(etl, origin, client_as):
    developer, before, in_service = client_as("developer"), contents(etl.home), etl.commit
    origin.git("checkout", "-b", "try/it")
    schedules = "schedules:\n- {name: Nightly, file: new.hwf, cron: '0 2 * * *'}\n"
    first = origin.push({"new.hwf": APPENDS, "data.txt": "trial", "hopcontrol.yaml": schedules})
    asked = {"path": "/api/jobs/", "data": {"file": "new.hwf", "branch": "try/it"}, **JSON}
    assert client_as("operator").post(**asked).status_code == 403 and not Commit.objects.filter(hash=first)

    answer = developer.post(**asked, headers={"Idempotency-Key": "one"}).json()
    assert (answer["project"], answer["branch"], answer["commit"]) == (etl.pk, "try/it", first)
    job = Job.objects.get()
    run_here(job)

    card = developer.post("/files/branch/", {"project": etl.pk, "branch": "try/it"}, headers=HTMX).text
    assert (address := f"/files/{job.source.files.get().pk}/launch/") in card
    assert developer.post(address, {"log_level": "Basic", "retries": 0, "retry_delay_seconds": 0, "priority": 0})
    run_here(Job.objects.exclude(pk=job.pk).get(branch="try/it"))
    assert (job.source.home / "data.txt").read_text() == "trial etl etl"

    second = origin.push({"more.txt": ""})
    relaunch = f"/api/jobs/{job.pk}/relaunch/"
    again = [developer.post(relaunch, {"latest": latest}, **JSON).json() for latest in (True, False)]
    assert [(each["branch"], each["commit"]) for each in again] == [("try/it", second), ("try/it", first)]

    etl.refresh_from_db()
    assert (etl.commit, contents(etl.home), list(Project.objects.all())) == (in_service, before, [etl])
    assert not Schedule.objects.exists() and "new.hwf" not in developer.get("/files/").text
    assert "on try/it" in developer.get("/").text and "<dd>try/it</dd>" in developer.get(f"/jobs/{job.pk}/").text

    origin.git("-C", origin.bare, "branch", "--move", "try/it", "merged")
    assert developer.post(**asked, headers={"Idempotency-Key": "one"}).json()["id"] == job.pk
    assert developer.post(**asked).json() == {"branch": ["The repository has no branch 'try/it'. It has: merged"]}


def test_every_way_to_repeat_it_needs_the_role(branch, worker, client_as):
    job, operator = queue(branch), client_as("operator")
    finish(claim(worker), Status.FAILED, "No luck")
    for action_name in ("relaunch", "continue"):
        for latest in (False, True):
            assert operator.post(f"/api/jobs/{job.pk}/{action_name}/", {"latest": latest}, **JSON).status_code == 403
    bulk = operator.post("/api/jobs/bulk/", {"action": "relaunch", "ids": [job.pk]}, **JSON).json()
    assert "developer" in bulk["refused"][str(job.pk)] and Job.objects.count() == 1


def test_its_ends_raise_no_alert_mend_no_trouble_and_are_not_usual(etl, branch, worker):
    Preferences.objects.update_or_create(pk=1, defaults={"alert_emails": "ops@example.org"})
    for source, status in ((etl, Status.FAILED), (branch, Status.COMPLETED), (branch, Status.FAILED)):
        queue(source)
        finish(claim(worker), status, "It ended")
    assert [alert.event for alert in Alert.objects.all()] == ["failed"] and Trouble.objects.count() == 1
    assert usual_seconds(queue(etl)) is None


def test_the_lineage_names_the_last_write_of_what_is_in_service(etl, branch):
    written = {"file": "main.hwf", "step": "Write", "dataset": "orders", "kind": "table", "writes": True}
    for job in (own := queue(etl), tried := queue(branch)):
        journal = Journal(job)
        journal.add_event(Progress(snapshots={}, definitions={}, omitted=0, datasets={0: written}))
        journal.save()
    assert lineage_of_dataset(Scope([etl]), etl, "orders").last_write.job == own
    assert tried.datasets.get().dataset == "orders"


def test_it_follows_its_own_home_and_ties_or_holds_up_nothing_else(etl, branch, worker, settings, tmp_path):
    queue(branch, retries=1, retry_delay_seconds=0)
    specification = specify(job := claim(worker))
    write_files(branch.home, {"written": ""})
    record_writes(specification)
    finish(job, Status.FAILED, "No luck")
    retry, own = Job.objects.get(origin=job), queue(etl)

    here, settings.DATA_DIR = settings.DATA_DIR, tmp_path / "another machine"
    assert [claim(worker), claim(worker)] == [own, None]
    assert "jobs of 'etl@try/it' depend on" in waits([retry])[retry.pk].why
    settings.DATA_DIR = here
    assert claim(worker) == retry


def test_old_commits_and_then_the_home_are_cleaned_up_once_no_job_needs_them(etl, branch, worker, api):
    job, later = queue(branch), timezone.now() + timedelta(days=limits.BRANCH_KEPT_DAYS, hours=1)
    put_in_service(branch, {"main.hwf": saying("newer")})
    specify(claim(worker))

    def clean_up():
        delete_unused_branches(later)
        delete_unused_checkouts(later)
        return Commit.objects.exclude(project=etl).count(), branch.home.exists()

    assert clean_up() == (2, True)
    finish(job, Status.COMPLETED, "It ended")
    Project.with_branches.filter(pk=branch.pk).update(used_at=later)
    assert clean_up() == (1, True)
    later += timedelta(days=limits.BRANCH_KEPT_DAYS, hours=1)
    assert clean_up() == (0, False) and etl.home.exists()
    refused = api.post(f"/api/jobs/{job.pk}/relaunch/")
    assert refused.status_code == 409 and "Relaunch on the latest commit" in refused.text


def test_it_goes_with_its_project(etl, branch):
    update_home(branch)
    delete_project(etl, by="someone")
    delete_unused_checkouts(timezone.now())
    assert not Project.with_branches.exists() and not branch.home.exists() and etl.home.exists()
