from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from engine.runtime.checkpoints.entries import write_page
from hopcontrol.backups.reviving import _end_jobs_in_doubt
from jobs.errors import WrongState
from jobs.housekeeping.retention import clean_up
from jobs.models import (
    AuditEntry,
    Checkpoint,
    CheckpointPage,
    Job,
    Occurrence,
    Purpose,
    Schedule,
    Status,
    Trigger,
    Worker,
)
from jobs.process.messages import Checkpointed
from jobs.projects.specifying import specify
from jobs.queue import control
from jobs.queue.checkpoints import store_page, with_checkpoint
from jobs.queue.continuing import continue_job
from jobs.queue.transitions import claim, finish
from tests.jobs.support import HTMX, launch, relaunch, someone

PAGE = write_page([], {})


@pytest.fixture
def run(project):
    """Takes the next job through its life, with one page in its checkpoint."""
    worker = Worker.objects.create(name="one", machine="a")

    def run(status=Status.FAILED, obstacle=""):
        job = claim(worker)
        if earlier := earlier_work(job):
            assert store_page(job, Checkpointed(len(earlier.pages), PAGE, obstacle, []))
        finish(job, status, "So it went")
        return job

    return run


def earlier_work(job):
    return with_checkpoint(specify(job), job).earlier_work


def go_on(job, **options):
    return continue_job(job, trigger=Trigger.API, by=someone(), **options)


def refusal(job):
    with pytest.raises(WrongState) as refused:
        go_on(job)
    return str(refused.value).removeprefix(f"Job {job.pk} cannot be continued. ")


def test_the_checkpoint_passes_from_job_to_job_and_goes_with_success(run):
    launch("fails.hwf", parameters={"A": "1"})
    first = run()
    second = go_on(first, key="once")
    assert (second.origin, second.continues, second.due_at) == (first, True, first.due_at)
    assert go_on(first, key="once") == second and second.parameters == {"A": "1"}
    assert refusal(first) == f"It has been continued as job {second.pk}"
    assert refusal(second) == "It has not ended"
    assert not store_page(first, Checkpointed(1, PAGE, "", []))
    control.cancel(second, by=someone())
    third = go_on(second)
    assert earlier_work(third).pages == [PAGE]
    assert refusal(run(Status.COMPLETED)) == "It has completed"
    assert not Checkpoint.objects.exists() and not CheckpointPage.objects.exists()
    assert AuditEntry.objects.filter(action="job.continue").count() == 2


def test_the_variables_of_its_date_stay_though_an_earlier_date_succeeds_meanwhile(run, project):
    now = timezone.now()
    schedule = Schedule.objects.create(name="Nightly", project=project, file="fails.hwf", cron="0 2 * * *")
    launch("fails.hwf", schedule=schedule)
    first = run()
    before = specify(first).run_variables
    ended = {"status": Status.COMPLETED, "ended_at": now, "succeeded_at": now}
    Occurrence.objects.create(schedule=schedule, due_at=now - timedelta(days=1), **ended)
    second = go_on(first)
    assert specify(second).run_variables["Internal.HopControl.LastSuccessDueDate"]
    assert with_checkpoint(specify(second), second).run_variables == before | {
        "Internal.HopControl.JobId": str(second.pk)
    }


def test_of_several_who_continue_at_once_one_does(transactional_db, run):
    launch("fails.hwf")
    job = run()

    def press(_):
        try:
            return go_on(job).pk
        except WrongState as refused:
            return str(refused)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(press, range(4)))
    onward = Job.objects.get(continues=True)
    assert answers.count(f"Job {job.pk} cannot be continued. It has been continued as job {onward.pk}") == 3


def test_what_cannot_be_continued_says_why(run):
    launch("trivial.hpl")
    assert refusal(run()).startswith("A pipeline has no actions")
    control.cancel(queued := launch("fails.hwf"), by=someone())
    assert refusal(queued) == "It never started. Relaunch it"
    launch("fails.hwf")
    assert refusal(run(obstacle="It is transactional")) == "It is transactional"


def test_a_job_that_a_backup_caught_under_way_cannot_be_continued(run):
    launch("fails.hwf")
    job = claim(Worker.objects.get())
    _end_jobs_in_doubt()
    job.refresh_from_db()
    assert refusal(job).startswith("It had not ended when the backup was made")


def test_a_checkpoint_goes_once_a_relaunch_has_completed_or_it_is_old(run):
    launch("fails.hwf"), launch("fails.hwf")
    made_up_for, old = run(), run()
    relaunch(made_up_for)
    run(Status.COMPLETED)
    assert refusal(made_up_for).startswith("It has no checkpoint")
    clean_up(timezone.now() + timedelta(days=29))
    assert Checkpoint.objects.get().job == old
    clean_up(timezone.now() + timedelta(days=31))
    assert refusal(old).startswith("It has no checkpoint") and not CheckpointPage.objects.exists()


def test_retries_continue_if_asked_to_and_then_never_start_afresh(run):
    launch("fails.hwf", retries=5, retry_delay_seconds=0, retries_continue=True)
    first, second = run(), run()
    assert refusal(first) == f"It has been continued as job {second.pk}"
    assert len(earlier_work(Job.objects.get(origin=second)).pages) == 2
    assert not Job.objects.filter(origin=run(obstacle="It is transactional")).exists()
    launch("trivial.hpl", retries=1, retry_delay_seconds=0, retries_continue=True)
    assert not Job.objects.get(origin=run()).continues


def test_a_plain_retry_is_in_the_way_unless_it_is_cancelled_before_it_starts(run):
    launch("fails.hwf", retries=2, retry_delay_seconds=0)
    first, second = run(), run()
    assert Checkpoint.objects.get().job == second
    third = Job.objects.get(origin=second)
    assert refusal(first) == f"It is retried from the start as job {second.pk}"
    assert refusal(second) == f"It is retried from the start as job {third.pk}"
    control.cancel(third, by=someone())
    assert go_on(second).continues


def test_a_relaunch_takes_corrections_and_keeps_masked_values(api, admin_client, make_job):
    stored = {"DB_PASSWORD": "hunter22", "DAY": "32", "EXTRA": "x"}
    job = make_job(Status.FAILED, "greet.hwf", parameters=stored, due_at=timezone.now())
    corrected = {"DB_PASSWORD": "********", "DAY": "31"}
    answer = api.post(f"/api/jobs/{job.pk}/relaunch/", {"parameters": corrected}, format="json").json()
    again = Job.objects.get(pk=answer["id"])
    assert (again.parameters, again.purpose) == (stored | {"DAY": "31"}, Purpose.OCCURRENCE)
    assert AuditEntry.objects.get(action="job.relaunch").detail == f"From job {job.pk}, with other values of DAY"
    wrong = api.post(f"/api/jobs/{job.pk}/relaunch/", {"parameters": {"DAY": "********"}}, format="json")
    assert wrong.status_code == 400 and "DAY is masked" in wrong.text

    address = f"/jobs/{job.pk}/relaunch/edit/"
    form = admin_client.get(address).text
    assert "hunter22" not in form and 'value="WHO"' in form
    rows = {"parameters-name": ["WHO", "DB_PASSWORD", "DAY"], "parameters-value": ["", "********", "30"]}
    assert admin_client.post(address, rows, headers=HTMX).status_code == 204
    assert Job.objects.latest("pk").parameters == {"DB_PASSWORD": "hunter22", "DAY": "30"}

    done = make_job(parameters=stored, due_at=timezone.now())
    assert relaunch(done, parameters={"DAY": "1"}).purpose == Purpose.OTHER_WORK
