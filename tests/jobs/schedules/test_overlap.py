from jobs import limits
from jobs.models import Job, Status, Trigger, Worker
from jobs.queue.transitions import finish
from jobs.queue.waiting import waits
from jobs.schedules.editing import delete_schedule, run_now
from jobs.schedules.tick import launch_due
from tests.jobs.schedules.support import at, launched, skipped


def test_an_occurrence_is_skipped_until_the_earlier_job_and_its_retries_have_ended(make_schedule, start_next):
    schedule = make_schedule(retries=1, retry_delay_seconds=0)
    launch_due(at(1))
    launch_due(at(2))
    first = start_next()
    launch_due(at(3))
    finish(first, Status.FAILED, "No luck")
    launch_due(at(4))
    retry = start_next()
    finish(retry, Status.COMPLETED, "Done")
    launch_due(at(5))
    assert launched(schedule) == [at(1), at(1), at(5)]
    assert skipped(schedule) == [(at(hour), at(hour), 1) for hour in (2, 3, 4)]
    reasons = [skip.reason for skip in schedule.skips.order_by("id")]
    assert reasons == [f"Job {job.pk} had not ended yet" for job in (first, first, retry)]


def test_a_job_that_a_crash_cut_off_does_not_cause_a_skip(make_schedule, start_next):
    schedule = make_schedule()
    launch_due(at(1))
    start_next()
    Worker.objects.all().delete()
    launch_due(at(2.5))
    assert (launched(schedule), skipped(schedule)) == ([at(1), at(2)], [])


def test_a_queued_occurrence_waits_for_the_earlier_job_and_its_retries(make_schedule, make_job, start_next):
    make_schedule(overlap="queue", retries=1, retry_delay_seconds=600)
    launch_due(at(1))
    launch_due(at(2))
    unrelated = make_job(Status.QUEUED)
    first, second = start_next(), Job.objects.get(due_at=at(2))
    assert (first.due_at, start_next(), start_next()) == (at(1), unrelated, None)
    assert waits([second])[second.pk].why == "An earlier job of its schedule has not ended"
    finish(first, Status.FAILED, "No luck")
    assert start_next() is None
    Job.objects.update(not_before=None)
    retry = start_next()
    assert (retry.attempt, start_next()) == (2, None)
    finish(retry, Status.FAILED, "No luck")
    assert start_next() == second


def test_allowed_overlaps_run_side_by_side(make_schedule, start_next):
    make_schedule(overlap="allow")
    launch_due(at(1))
    launch_due(at(2))
    assert [start_next().due_at, start_next().due_at] == [at(1), at(2)]


def test_all_that_were_missed_run_one_after_another_even_where_overlaps_are_skipped(make_schedule, start_next):
    make_schedule(catch_up="all")
    launch_due(at(1))
    launch_due(at(3.5))
    for hour in (1, 2, 3):
        job = start_next()
        assert (job.due_at, start_next()) == (at(hour), None)
        finish(job, Status.COMPLETED, "Done")


def test_a_schedule_that_never_keeps_up_cannot_fill_the_queue(make_schedule, monkeypatch):
    monkeypatch.setattr(limits, "ACTIVE_JOBS_OF_A_SCHEDULE", 2)
    schedule = make_schedule(overlap="queue")
    for hour in (1, 2, 3):
        launch_due(at(hour))
    assert (launched(schedule), schedule.skips.get().reason) == ([at(1), at(2)], "2 of its jobs had not ended yet")


def test_run_now_is_not_skipped_but_waits_its_turn(make_schedule, start_next, admin_user):
    schedule = make_schedule()
    launch_due(at(1))
    first, extra = start_next(), run_now(schedule, trigger=Trigger.PAGE, by=admin_user)
    assert start_next() is None
    finish(first, Status.COMPLETED, "Done")
    assert start_next() == extra


def test_deleting_cancels_the_jobs_that_wait_behind_and_the_running_one_keeps_its_retry(
    make_schedule, start_next, admin_user
):
    schedule = make_schedule(catch_up="all", retries=1)
    launch_due(at(3))
    running = start_next()
    delete_schedule(schedule, by=admin_user)
    finish(running, Status.FAILED, "No luck")
    found = Job.objects.order_by("id").values_list("status", "schedule")
    assert list(found) == [(status, None) for status in ("failed", "cancelled", "cancelled", "queued")]
