"""The tick, with its clock in the test's hand."""

import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

import pytest
from django.db import connection

from jobs import limits
from jobs.housekeeping.retention import clean_up
from jobs.models import Job, Preferences, Schedule, Skip, Status
from jobs.schedules.tick import launch_due
from tests.jobs.schedules.support import NOON, at, launched, skipped


def test_an_occurrence_makes_one_job_with_the_schedules_options(make_schedule):
    options = {"priority": 7, "time_limit_seconds": 9, "memory_limit_mb": 500, "retries": 2, "retry_delay_seconds": 3}
    options |= {"parameters": {"WHO": "you"}, "log_level": "Debug", "run_configuration": "local", "file": "greet.hwf"}
    schedule = make_schedule(**options)
    for now in (at(1, seconds=-0.001), at(1, seconds=1.5), at(1, seconds=1.5), at(1, minutes=59)):
        launch_due(now)
    job = Job.objects.get()
    assert job.launch_options() == options | {"pools": [], "retries_continue": False, "typed_parameters": None}
    assert (job.due_at, job.trigger, job.started_by, job.name) == (at(1), "schedule", "hourly", "greet")
    assert Schedule.objects.get().next_run_at == at(2)
    assert skipped(schedule) == []


@pytest.mark.parametrize(
    ("midnight", "fixed", "half_hourly"),
    [
        (datetime(2027, 3, 27, 23, tzinfo=UTC), "03:00 CEST", "00:30 01:00 01:30 03:00 03:30 04:00 04:30 05:00"),
        (datetime(2027, 10, 30, 22, tzinfo=UTC), "02:30 CEST", "00:30 01:00 01:30 02:00 02:30 02:00 02:30 03:00"),
    ],
)
def test_a_night_on_which_the_clocks_change(make_schedule, midnight, fixed, half_hourly):
    paris = ZoneInfo("Europe/Paris")
    alike = {"now": midnight, "time_zone": paris.key, "overlap": "allow"}
    nightly, rhythm = make_schedule(cron="30 2 * * *", **alike), make_schedule(cron="*/30 * * * *", **alike)
    daily = make_schedule(every=1, unit="days", starts_at=midnight - timedelta(hours=21.5), **alike)
    for minutes in range(0, 250, 10):
        launch_due(midnight + timedelta(minutes=minutes))
    assert [f"{due.astimezone(paris):%H:%M %Z}" for due in launched(nightly) + launched(daily)] == [fixed, fixed]
    assert [f"{due.astimezone(paris):%H:%M}" for due in launched(rhythm)] == half_hourly.split()
    assert not Skip.objects.exists()


@pytest.mark.parametrize(
    ("catch_up", "back_at", "runs", "skips"),
    [
        ("latest", at(3.5), [at(3)], [(at(1), at(2), 2)]),
        ("latest", at(1.5), [at(1)], []),
        ("all", at(3.5), [at(1), at(2), at(3)], []),
        ("none", at(3.5), [], [(at(1), at(3), 3)]),
        ("none", at(3, seconds=limits.LATE_SECONDS), [at(3)], [(at(1), at(2), 2)]),
    ],
)
def test_after_downtime_each_missed_occurrence_is_run_or_recorded(make_schedule, catch_up, back_at, runs, skips):
    schedule = make_schedule(catch_up=catch_up)
    launch_due(back_at)
    assert (launched(schedule), skipped(schedule)) == (runs, skips)
    assert all("Missed while the service was down" in skip.reason for skip in schedule.skips.all())
    assert Schedule.objects.get().next_run_at == back_at.replace(minute=0, second=0) + timedelta(hours=1)


@pytest.mark.parametrize("timing", [{"cron": "* * * * *", "time_zone": "Europe/Paris"}, {"unit": "minutes"}])
@pytest.mark.parametrize(("catch_up", "jobs"), [("latest", 1), ("all", limits.ACTIVE_JOBS_OF_A_SCHEDULE)])
def test_a_year_of_missed_minutes_is_accounted_for_quickly(make_schedule, timing, catch_up, jobs):
    schedule = make_schedule(catch_up=catch_up, **timing)
    started = time.process_time()
    launch_due(at(days=365, seconds=40))
    assert time.process_time() - started < 2
    assert launched(schedule) == [at(days=365, minutes=-back) for back in reversed(range(jobs))]
    assert skipped(schedule) == [(at(minutes=1), at(days=365, minutes=-jobs), 365 * 24 * 60 - jobs)]


def test_a_tick_that_is_cut_off_at_any_statement_leaves_nothing_half_done(make_schedule):
    schedule = make_schedule()
    for allowed in count():
        left = list(range(allowed))

        def cut_off(execute, sql, *arguments, left=left):
            if "SAVEPOINT" not in sql:
                if not left:
                    raise SystemExit
                left.pop()
            return execute(sql, *arguments)

        with suppress(SystemExit), connection.execute_wrapper(cut_off):
            launch_due(at(3))
            break
        assert (launched(schedule), skipped(schedule), Schedule.objects.get().next_run_at) == ([], [], at(1))
    assert allowed > 5
    assert (launched(schedule), skipped(schedule)) == ([at(3)], [(at(1), at(2), 2)])


def test_catching_up_leaves_half_of_the_queue_free(make_schedule, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_JOBS", 10)
    first, second = make_schedule(catch_up="all"), make_schedule(catch_up="all")
    launch_due(at(9))
    assert (len(launched(first)), launched(second)) == (5, [at(9)])
    assert skipped(second) == [(at(1), at(8), 8)]


def test_an_occurrence_that_finds_the_queue_full_is_recorded(make_schedule, make_job, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_JOBS", 1)
    make_job(Status.QUEUED)
    schedule = make_schedule()
    launch_due(at(1))
    assert (launched(schedule), skipped(schedule)) == ([], [(at(1), at(1), 1)])
    assert "The queue is full" in Skip.objects.get().reason


def test_a_schedule_that_cannot_be_read_holds_up_no_other(make_schedule):
    no_zone, no_parameters, good = make_schedule(), make_schedule(), make_schedule()
    Schedule.objects.filter(pk=no_zone.pk).update(time_zone="Mars/Olympus")
    with connection.cursor() as cursor:
        cursor.execute("UPDATE jobs_schedule SET parameters = 'damaged' WHERE id = %s", [no_parameters.pk])
    launch_due(at(1))
    assert [launched(each) for each in (no_zone, no_parameters, good)] == [[], [], [at(1)]]
    assert "'Mars/Olympus' is not a time zone" in no_zone.skips.get().reason
    assert "could not be launched" in no_parameters.skips.get().reason
    assert list(Schedule.objects.order_by("id").values_list("next_run_at", flat=True)) == [None, at(2), at(2)]


def test_a_crowd_of_schedules_is_launched_in_fewer_queries_than_there_are_schedules(
    make_schedule, django_assert_max_num_queries
):
    for _ in range(25):
        make_schedule()
    with django_assert_max_num_queries(20):
        launch_due(at(1))
    assert Job.objects.values("schedule").distinct().count() == 25


def test_a_deleted_project_takes_its_schedules_along(make_schedule, project):
    make_schedule()
    project.delete()
    launch_due(at(1))
    assert not Schedule.objects.exists()
    assert not Job.objects.exists()


def test_skips_are_kept_as_long_as_the_history(make_schedule):
    schedule, span = make_schedule(), {"first_due_at": NOON, "last_due_at": NOON}
    schedule.skips.create(created_at=at(days=-31), **span)
    recent = schedule.skips.create(created_at=at(-1), **span)
    Preferences.objects.update_or_create(pk=1, defaults={"keep_days": 30})
    clean_up(NOON)
    assert list(Skip.objects.all()) == [recent]
