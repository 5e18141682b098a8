"""What did not happen. Each look is given its time."""

from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone

from jobs.alerts.troubles import forget_past_troubles, report_trouble, report_well
from jobs.models import (
    Alert,
    Dependency,
    Job,
    Occurrence,
    Purpose,
    Queue,
    Schedule,
    Status,
    TaskOutcome,
    Trouble,
    Watch,
    Worker,
)
from jobs.models.workers import SHUTTING_DOWN
from jobs.queue.control import set_paused
from jobs.queue.transitions import finish
from jobs.schedules.tick import launch_due
from jobs.watch.deadlines import check_deadlines
from jobs.watch.looking import look, send_unless_a_worker_does
from jobs.watch.monitor import ping_monitor
from jobs.watch.skips import check_skips
from jobs.watch.slowness import check_running_jobs
from tests.jobs.support import someone
from tests.servers.web import answer, web_server

SECOND, MINUTE, HOUR, DAY = (timedelta(seconds=count) for count in (1, 60, 3600, 86400))
# 07:00 in Paris, on the day on which its clocks jump forward.
DEADLINE = datetime(2026, 3, 29, 5, tzinfo=UTC)


@pytest.fixture
def told(configure):
    """Gives the alerts since it was last called."""
    configure(alert_emails="ann@example.org")
    seen = []

    def told(part="topic"):
        new = list(Alert.objects.exclude(pk__in=seen).order_by("id"))
        seen.extend(alert.pk for alert in new)
        return [(alert.event, alert.message[part]) for alert in new]

    return told


@pytest.fixture
def plan(project):
    def plan(name="load", after=(), **fields):
        timing = {} if after or "on_file" in fields else {"cron": "* * * * *"}
        schedule = Schedule.objects.create(project=project, name=name, file="trivial.hpl", **timing | fields)
        Dependency.objects.bulk_create(Dependency(follower=schedule, upstream=each, position=0) for each in after)
        return schedule

    return plan


@pytest.fixture
def run(start):
    def run(schedule, status=Status.COMPLETED, **fields):
        job = start(schedule=schedule, **{"due_at": timezone.now()} | fields)
        finish(job, status, "Why")
        return job

    return run


def ended(schedule, due_at, status=Status.COMPLETED, after=MINUTE, **fields):
    succeeded_at = due_at + after if status == Status.COMPLETED else None
    times = {"due_at": due_at, "ended_at": due_at + after, "succeeded_at": succeeded_at}
    return Occurrence.objects.create(schedule=schedule, status=status, **times | fields)


def test_a_hung_jobs_skips_are_told_once_and_are_over_when_the_schedule_has_run_again(told, plan, make_job, api):
    now = timezone.now().replace(second=0, microsecond=0) - 5 * MINUTE
    schedule = plan(next_run_at=now)
    hung = make_job(Status.QUEUED, schedule=schedule)
    for minute in range(4):
        launch_due(now + minute * MINUTE)
        check_skips(now, now)
    assert told("reason") == [
        ("trouble", f"Its run of {now:%Y-%m-%d %H:%M} UTC was skipped. Job {hung.pk} had not ended yet")
    ]
    ended(schedule, now - MINUTE)
    check_skips(now, now)
    assert [each["topic"] for each in api.get("/api/troubles/").json()["results"]] == ["skipped"]
    ended(schedule, timezone.now())
    for _ in range(2):
        check_skips(now, now)
    assert told() == [("resolved", "skipped")] and not api.get("/api/troubles/").json()["results"]


def test_missed_occurrences_are_told_and_shown_until_the_schedule_is_deleted(told, plan, admin_client):
    now = timezone.now().replace(second=0, microsecond=0)
    schedule = plan(next_run_at=now - 3 * MINUTE)
    launch_due(now)
    check_skips(now, now)
    ((_, reason),) = told("reason")
    assert reason.startswith("Its 3 runs from") and "Missed while the service was down" in reason
    assert reason in admin_client.get(f"/schedules/{schedule.pk}/").text
    schedule.delete()
    forget_past_troubles(now)
    assert not Trouble.objects.exists() and not told()


def test_a_trouble_that_keeps_coming_back_is_over_only_when_it_has_stayed_away(told, plan):
    schedule = plan()
    for _ in range(20):
        report_trouble(schedule, "Wrong")
        report_well(schedule)
    forget_past_troubles(timezone.now() + 59 * MINUTE)
    assert [event for event, _ in told()] == ["trouble", "resolved", "trouble", "resolved", "trouble"]
    for _ in range(2):
        forget_past_troubles(timezone.now() + 61 * MINUTE)
    report_trouble(schedule, "Wrong")
    report_well(schedule)
    forget_past_troubles(timezone.now() + 61 * MINUTE)
    assert [event for event, _ in told()] == ["resolved", "trouble", "resolved"]


def test_people_hear_of_a_schedule_that_keeps_failing_once_an_hour_and_the_webhook_each_time(told, plan, run, webhook):
    def mails():
        return list(Alert.objects.filter(channel="email").order_by("id").values_list("event", flat=True))

    schedule = plan()
    for _ in range(5):
        run(schedule, Status.FAILED)
    assert mails() == ["failed"] and Alert.objects.filter(channel="webhook").count() == 5
    Alert.objects.update(created_at=timezone.now() - HOUR)
    for status in (Status.FAILED, Status.COMPLETED) * 5:
        run(schedule, status)
    assert mails() == ["failed", *["failed", "recovered"] * 3]
    run(schedule, Status.FAILED, user=someone())
    assert mails()[7:] == ["failed"]


def test_a_backfill_of_an_earlier_date_is_no_recovery_and_its_failures_are_no_storm(told, plan, run):
    schedule = plan()
    tonight = run(schedule, Status.FAILED)
    for days, status in enumerate((Status.FAILED, Status.FAILED, Status.COMPLETED), 1):
        run(schedule, status, due_at=tonight.due_at - days * DAY, backfill_id=1, user=someone())
    assert told() == [("failed", "")]
    run(schedule, due_at=tonight.due_at)
    assert told() == [("recovered", "")]


def test_one_files_success_is_no_recovery_of_another(told, plan, run):
    schedule = plan(on_file="in/*.csv")
    run(schedule, Status.FAILED, parameters={"File": "a.csv"}, trigger="schedule")
    run(schedule, parameters={"File": "b.csv"}, trigger="schedule")
    assert [event for event, _ in told()] == ["failed"]


@pytest.mark.parametrize(
    ("usual", "minutes", "is_slow"),
    [(1, 5, False), (1, 6, True), (600, 29, False), (600, 31, True), (None, 999, False)],
)
def test_a_job_is_slow_after_three_times_the_usual_and_five_minutes_more(told, start, usual, minutes, is_slow):
    job = start(usual_seconds=usual)
    for _ in range(2):
        check_running_jobs(job.started_at + minutes * MINUTE)
    assert told() == [("trouble", "slow")] * is_slow
    finish(job, Status.COMPLETED, "Done")
    check_running_jobs(job.started_at + minutes * MINUTE)
    assert told() == [("resolved", "slow")] * is_slow


def test_a_pause_is_no_slowness_and_ends_none(told, make_job):
    now = timezone.now()
    job = make_job(Status.RUNNING, started_at=now - HOUR, usual_seconds=60)
    for paused in (True, False):
        set_paused(job, paused, by=someone())
        check_running_jobs(now + MINUTE)
    assert not told()
    check_running_jobs(now + 7 * MINUTE)
    set_paused(job, True, by=someone())
    check_running_jobs(now + 8 * MINUTE)
    assert told("reason") == [("trouble", f"Job {job.pk} has run for 67 min. It usually takes 1 min")]


def test_a_schedules_jobs_are_compared_with_its_own_and_told_of_together(told, plan, start):
    schedule, now = plan(), timezone.now()
    for days in (1, 2, 3):
        ended(schedule, now - days * DAY, seconds=3600)
    for _ in range(3):
        start(schedule=schedule, due_at=now, usual_seconds=10)
    check_running_jobs(now + 2 * HOUR)
    assert not told()
    check_running_jobs(now + 4 * HOUR)
    assert told() == [("trouble", "slow")]


def test_too_few_rows_are_told_once_until_a_later_date_has_enough(told, plan, run):
    schedule = plan(min_rows=1000)
    run(schedule, rows_written=1000)
    run(schedule, rows_written=0, purpose=Purpose.OTHER_WORK)
    short = run(schedule, rows_written=999)
    run(schedule, rows_written=0)
    run(schedule, rows_written=5000, due_at=timezone.now() - DAY)
    assert told("reason") == [("trouble", f"Job {short.pk} wrote 999, and at least 1,000 are expected")]
    half = run(schedule, Status.CANCELLED, rows_written=600)
    run(schedule, rows_written=600, origin=half, continues=True, due_at=half.due_at)
    assert told() == [("resolved", "rows")]


def test_far_fewer_rows_than_usual_need_three_runs_to_compare(told, plan, run):
    schedule = plan(min_rows_percent=50)
    for rows in (1000, 9000, 10, 500):
        run(schedule, rows_written=rows)
    assert not told()
    short = run(schedule, rows_written=374)
    assert told("reason") == [("trouble", f"Job {short.pk} wrote 374, which is less than 50% of the usual 750")]


@pytest.fixture
def by_seven(plan):
    return lambda name="report", **fields: plan(name, finish_by=time(7), time_zone="Europe/Paris", **fields)


def pass_deadline():
    check_deadlines(DEADLINE - SECOND, DEADLINE + SECOND)


def test_a_deadline_is_told_when_it_passes_in_the_schedules_zone(told, by_seven, make_job):
    job = make_job(Status.QUEUED, schedule=by_seven(), due_at=DEADLINE - HOUR)
    check_deadlines(DEADLINE - HOUR, DEADLINE - SECOND)
    check_deadlines(DEADLINE + SECOND, DEADLINE + HOUR)
    assert not told()
    for _ in range(2):
        pass_deadline()
    assert told("headline") == [("trouble", "The schedule report in sample has not finished by 07:00 CEST")]
    Job.objects.update(status=Status.RUNNING, started_at=timezone.now())
    finish(Job.objects.get(pk=job.pk), Status.COMPLETED, "Done")
    check_deadlines(DEADLINE + HOUR, DEADLINE + 2 * HOUR)
    assert told() == [("resolved", "late")]


def late_ones():
    pass_deadline()
    return {each.schedule.name: each.message["reason"] for each in Trouble.objects.filter(well_since=None)}


def test_a_timed_schedule_is_late_unless_its_last_date_has_completed(by_seven):
    night = DEADLINE - 4 * HOUR
    ended(by_seven("done"), night)
    ended(by_seven("on weekdays"), night - 2 * DAY, Status.FAILED)
    by_seven("new", next_run_at=night + DAY)
    by_seven("disabled", enabled=False)
    by_seven("never launched", next_run_at=night)
    by_seven("skipped").skips.create(first_due_at=night, last_due_at=night)
    for name in ("failed", "made up for"):
        ended(schedule := by_seven(name), night - HOUR)
        ended(schedule, night, Status.FAILED)
    ended(schedule, night + HOUR, extra=True)
    assert late_ones() == {
        "never launched": "No job was launched",
        "skipped": "No job was launched",
        "failed": "Its last run has ended as failed",
    }


def test_a_schedule_that_waits_is_late_on_the_days_on_which_it_is_expected(by_seven, plan):
    night = DEADLINE - 4 * HOUR
    done, failed, idle, off = plan("done"), plan("failed"), plan("idle"), plan("off", enabled=False)
    ended(done, night)
    ended(failed, night, Status.FAILED)
    ended(by_seven("followed", after=[done]), night)
    by_seven("second", after=[by_seven("first", after=[done, failed])])
    by_seven("not today", after=[failed, idle])
    by_seven("after off", after=[off])
    by_seven("on failure", after=[done], when="failed")
    ended(by_seven("file came", on_file="*.csv"), DEADLINE - 8 * HOUR)
    ended(by_seven("yesterday's file", on_file="*.csv"), DEADLINE - 21 * HOUR)
    assert late_ones() == {
        "first": "It waits for failed",
        "second": "It waits for first",
        "after off": "It waits for off",
        "yesterday's file": "It waits for a file",
    }


def watch_for(seconds, since):
    for second in range(0, seconds, 20):
        look(since + second * SECOND)
    return since + seconds * SECOND


def test_no_worker_is_told_without_one_but_not_for_a_restart(webhook):
    now = watch_for(80, timezone.now())
    now = watch_for(80, now + HOUR)
    Worker.objects.create(name="draining", holding=SHUTTING_DOWN)
    now = watch_for(120, now)
    assert not Alert.objects.exists()
    Worker.objects.all().delete()
    now = watch_for(140, now)
    TaskOutcome.objects.create(task="jobs.tasks.send_alerts", ran_at=now - 2 * MINUTE)
    send_unless_a_worker_does(now)
    assert [body["text"] for body in webhook.bodies()] == ["Hop Control has no worker: No job can start"]
    Worker.objects.create(name="back")
    watch_for(40, now)
    assert list(Alert.objects.order_by("id").values_list("event", flat=True)) == ["trouble", "resolved"]


def test_no_scheduler_is_told(told, plan):
    Worker.objects.create(name="one")
    plan(next_run_at=timezone.now() - HOUR)
    now = watch_for(80, timezone.now())
    assert not told()
    now = watch_for(60, now)
    Schedule.objects.update(next_run_at=now + MINUTE)
    look(now)
    assert told() == [("trouble", "scheduler"), ("resolved", "scheduler")]


def test_the_monitor_is_pinged_only_while_jobs_can_be_scheduled_and_run(configure, plan, api):
    def problem():
        ping_monitor(now)
        return api.get("/api/alerts/monitor/").json()["ping_problem"]

    now = timezone.now()
    with web_server() as server:
        configure(monitor_url=f"{server.url}/s3cret")
        assert problem() == "No ping is sent while no worker takes jobs"
        Worker.objects.create(name="one")
        Queue.objects.update_or_create(pk=1, defaults={"max_parallel": 0})
        assert problem() == "No ping is sent while Max in parallel is 0"
        Queue.objects.update(max_parallel=1)
        plan(next_run_at=now - MINUTE)
        assert problem() == "No ping is sent while schedules are overdue" and not server.seen
        Schedule.objects.update(next_run_at=now)
        server.answers.append(answer(status=404))
        assert [problem(), problem()] == ["The monitor answered 404", ""]
    assert [seen[:2] for seen in server.seen] == [("GET", "/s3cret")] * 2 and Watch.load().pinged_at == now
    assert "s3cret" not in api.get("/api/preferences/").text
