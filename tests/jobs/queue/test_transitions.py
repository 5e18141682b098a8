from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from jobs.access.rights import Rights
from jobs.errors import WrongState
from jobs.models import Job, Role, Status, Trigger, Worker
from jobs.queue import control
from jobs.queue.overview import overview
from jobs.queue.reaper import reap
from jobs.queue.transitions import claim, finish
from jobs.queue.waiting import waits
from tests.jobs.support import someone


@pytest.fixture
def worker(db):
    return Worker.objects.create(name="one", machine="a")


def ago(seconds):
    return timezone.now() - timedelta(seconds=seconds)


def test_jobs_start_by_priority_and_then_in_order(make_job, worker):
    first, second, urgent = (make_job(Status.QUEUED, priority=priority) for priority in (0, 0, 1))
    control.set_max_parallel(9, by=someone())
    assert [claim(worker) for _ in range(4)] == [urgent, first, second, None]


def test_max_in_parallel_takes_effect_as_soon_as_it_changes(make_job, worker):
    first, second, third = (make_job(Status.QUEUED) for _ in range(3))
    assert [claim(worker), claim(worker)] == [first, None]
    control.set_max_parallel(2, by=someone())
    assert claim(worker) == second
    control.set_max_parallel(1, by=someone())
    finish(first, Status.COMPLETED, "Done")
    assert claim(worker) is None
    finish(second, Status.COMPLETED, "Done")
    assert claim(worker) == third


def test_workers_that_race_never_pass_the_limit_or_share_a_job(transactional_db, make_job, worker):
    for _ in range(20):
        make_job(Status.QUEUED)
    control.set_max_parallel(5, by=someone())

    def claim_on_own_connection(_):
        try:
            return claim(worker)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        claimed = [job.pk for job in pool.map(claim_on_own_connection, range(24)) if job]
    assert len(claimed) == len(set(claimed)) == Job.objects.filter(status=Status.RUNNING).count() == 5


def test_a_job_ends_only_once(make_job):
    job = make_job(Status.RUNNING)
    assert finish(job, Status.FAILED, "First\0")
    assert not finish(job, Status.COMPLETED, "Second")
    assert Job.objects.values_list("status", "reason").get() == ("failed", "First\ufffd")


def test_a_failed_job_is_retried_after_its_delay_and_no_more_often_than_asked(make_job, worker):
    job = make_job(Status.RUNNING, retries=1, retry_delay_seconds=60, started_by="ann")
    finish(job, Status.FAILED, "No")
    retry = Job.objects.get(status=Status.QUEUED)
    assert (retry.origin, retry.attempt, retry.trigger, retry.started_by) == (job, 2, Trigger.RETRY, "ann")
    assert claim(worker) is None
    assert waits([retry])[retry.pk].why.startswith("It is due in")
    Job.objects.update(not_before=ago(1))
    finish(claim(worker), Status.FAILED, "No")
    assert Job.objects.count() == 2


def test_a_job_that_was_being_cancelled_is_not_retried(make_job):
    job = make_job(Status.RUNNING, retries=3)
    control.cancel(job, by=someone())
    finish(job, Status.FAILED, "Cut off")
    assert Job.objects.count() == 1


def test_only_an_active_job_is_cancelled_and_only_a_finished_one_deleted(make_job, admin_user):
    job = make_job(Status.QUEUED)
    with pytest.raises(WrongState):
        control.delete(job, by=someone())
    control.cancel(job, by=admin_user)
    assert (job.status, job.reason) == (Status.CANCELLED, "Cancelled by admin")
    with pytest.raises(WrongState):
        control.cancel(job, by=someone())
    control.delete(job, by=someone())
    assert not Job.objects.exists()


def test_a_queued_job_has_a_place_and_a_reason_to_wait(make_job):
    plain, urgent = make_job(Status.QUEUED), make_job(Status.QUEUED, priority=1)
    assert waits([plain])[plain.pk].why == "No worker is taking jobs"
    Worker.objects.create(name="one", homes=[plain.project_id])
    make_job(Status.RUNNING)
    found = waits([plain, urgent])
    assert (found[urgent.pk].place, found[plain.pk].place) == (1, 2)
    assert found[plain.pk].why == "Every slot is taken: Max in parallel is 1"


def test_the_overview_sums_machines_and_counts_each_once(db):
    for machine, used in (("a", 2), ("a", 2), ("b", 1)):
        Worker.objects.create(machine=machine, cores=2, cores_used=used, memory_bytes=100, memory_used_bytes=10 * used)
    Worker.objects.create(machine="gone", cores=64, seen_at=ago(100))
    state = overview(Rights(Role.VIEWER))
    assert (state.workers, state.cores, state.cpu_percent, state.memory_percent) == (3, 4, 75, 15)


def test_the_reaper_gives_a_silent_worker_time_to_answer_before_it_fails_its_jobs(make_job, worker):
    job = make_job(Status.RUNNING, worker=worker, worker_name="one")
    healthy = make_job(Status.RUNNING, worker=Worker.objects.create(name="two"))
    Worker.objects.filter(name="one").update(seen_at=ago(3600))
    reap()
    reap()
    assert Job.objects.filter(status=Status.RUNNING).count() == 2
    Worker.objects.filter(name="one").update(suspected_at=ago(11))
    reap()
    job.refresh_from_db()
    assert (job.status, job.reason) == (Status.FAILED, "Cut off: its worker one stopped answering")
    assert list(Job.objects.filter(status=Status.RUNNING)) == [healthy]
