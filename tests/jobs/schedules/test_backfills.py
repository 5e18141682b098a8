import re

import pytest

from jobs.errors import Refused, WrongState
from jobs.models import Backfill, DefinitionFile, Job, Status
from jobs.queue.backfills import advance_all
from jobs.queue.transitions import finish
from jobs.schedules.backfilling import cancel_backfill, plan_backfill, start_backfill
from jobs.schedules.editing import change_schedule, delete_schedule
from jobs.schedules.tick import launch_due
from tests.jobs.schedules.support import NOON, at, launched, skipped
from tests.jobs.support import HTMX, relaunch, someone


def backfill(schedule, first, last, **asked):
    return start_backfill(schedule, now=NOON, by=someone(), start=str(at(first)), end=str(at(last)), **asked)


def end(job, status=Status.COMPLETED):
    finish(job, status, "It ended")
    advance_all()
    return job


def state(backfill):
    current = Backfill.objects.get(pk=backfill.pk)
    return current.status, {status: count for status, count in current.counts.items() if count}


def test_it_runs_oldest_first_within_its_limit_and_again_only_what_failed(make_schedule, start_next):
    schedule = make_schedule(retries=1, retry_delay_seconds=0, priority=50)
    started = backfill(schedule, -4, -1, max_parallel=2)
    advance_all()
    first, second = start_next(), start_next()
    assert (launched(schedule), first.previous_due_at, first.priority) == ([at(-4), at(-3)], at(-5), 0)
    end(first, Status.FAILED)
    assert (retry := start_next()).due_at == at(-4) and not start_next()
    end(retry, Status.FAILED)
    end(second)
    assert [end(start_next()).due_at for _ in range(2)] == [at(-2), at(-1)]
    assert state(started) == ("failed", {"completed": 3, "failed": 1})
    again = backfill(schedule, -4, -1)
    assert (end(start_next()).due_at, state(again)) == (at(-4), ("completed", {"completed": 1}))
    with pytest.raises(Refused, match="Nothing in this range is missing"):
        backfill(schedule, -4, -1)
    assert backfill(schedule, -4, -1, which="all").count == 4


def test_regular_runs_take_turns_with_it_and_none_is_skipped(make_schedule, start_next):
    schedule = make_schedule()
    backfill(schedule, -3, -1, max_parallel=2)
    first, second = start_next(), start_next()
    launch_due(at(1))
    end(first)
    launch_due(at(2))
    assert not start_next()
    end(second)
    for hour in (1, -1, 2):
        job = start_next()
        assert (job.due_at, start_next()) == (at(hour), None)
        end(job)
    assert skipped(schedule) == []
    launch_due(at(3))
    launch_due(at(4))
    assert skipped(schedule) == [(at(4), at(4), 1)]


def test_a_date_that_another_job_completes_meanwhile_is_not_run_twice(make_schedule, start_next):
    schedule = make_schedule(overlap="allow")
    backfill(schedule, -1, -1)
    failed = end(start_next(), Status.FAILED)
    started = backfill(schedule, -2, -1)
    relaunch(failed)
    own, other = start_next(), start_next()
    end(own)
    assert not start_next()
    end(other)
    assert state(started) == ("completed", {"completed": 1, "skipped": 1})


def test_it_is_cancelled_as_one_and_a_schedule_has_one_at_a_time(make_schedule, start_next):
    schedule = make_schedule(retries=1)
    started = backfill(schedule, -9, -1, max_parallel=2)
    assert backfill(schedule, -9, -1, max_parallel=2) == started
    running = start_next()
    for _ in range(2):
        cancel_backfill(started, by=someone())
    assert state(started) == ("running", {"launched": 1, "cancelled": 8})
    with pytest.raises(WrongState, match="has not ended"):
        backfill(schedule, -9, -1, max_parallel=2)
    end(running, Status.FAILED)
    assert (state(started), len(launched(schedule))) == (("cancelled", {"failed": 1, "cancelled": 8}), 2)


def test_it_stops_when_its_file_or_its_schedule_has_gone(make_schedule, start_next):
    one, other = (make_schedule(file=name, name=name) for name in ("trivial.hpl", "greet.hwf"))
    started, _ = backfill(one, -3, -1), backfill(other, -3, -1)
    jobs = start_next(), start_next()
    delete_schedule(other, by=someone())
    (one.project.home / one.file).unlink()
    DefinitionFile.objects.filter(path=one.file).delete()
    for job in jobs:
        end(job)
    assert (state(started), Job.objects.count()) == (("cancelled", {"completed": 1, "cancelled": 2}), 2)
    assert "trivial.hpl" in Backfill.objects.get().cancel_reason


def test_a_day_that_completed_at_another_time_of_day_is_not_missing(make_schedule, start_next):
    schedule = make_schedule(cron="0 2 * * *")
    backfill(schedule, -48, -24)
    end(start_next())
    schedule = change_schedule(schedule, now=NOON, by=someone(), cron="0 23 * * *")
    plan = plan_backfill(schedule, NOON, start="2027-01-02", end="2027-01-09", which="missing")
    assert (plan.dates, plan.left_out) == ([at(11, days=-2)], 1)


@pytest.mark.parametrize(
    ("timing", "start", "end", "count"),
    [
        ({"cron": "@hourly"}, "2026-10-25", "2026-10-25", 25),
        ({"cron": "30 2 * * *"}, "2026-03-28", "2026-03-30", 3),
        ({"every": 1, "unit": "days"}, "2024-01-01", "2024-12-31", 366),
        ({"cron": "@hourly"}, "2026-01-01 02:00", "2026-01-01T04:00:00Z", 4),
        ({"cron": "@hourly"}, "2027-01-04", "2030-01-01", 13),
    ],
)
def test_a_range_is_in_the_schedules_zone_and_includes_both_ends(make_schedule, timing, start, end, count):
    schedule = make_schedule(time_zone="Europe/Paris", **timing)
    assert len(plan_backfill(schedule, NOON, start=start, end=end, which="all").dates) == count


@pytest.mark.parametrize(
    ("timing", "body", "complaint"),
    [
        ({}, {"from": "31/01/2020"}, "neither a date"),
        ({}, {"from": "0001-01-01"}, "between the years"),
        ({}, {"from": "2020-03-01"}, "ends before it starts"),
        ({}, {"from": "1980-01-01"}, "more than 50,000 runs"),
        ({}, {"from": "2998-01-01", "to": "2999-01-01"}, "no time in this range"),
        ({}, {"max_parallel": 0}, "greater than or equal to 1"),
        ({}, {"only": "failed"}, "is not one of: from, to"),
        ({"every": None, "unit": "", "on_file": "in/*.csv"}, {}, "waits for files"),
        ({"every": None, "unit": "", "after": ["first"]}, {}, "Backfill the schedules that this one runs after"),
    ],
)
def test_what_makes_no_sense_is_refused(api, make_schedule, timing, body, complaint):
    make_schedule(name="first")
    address = f"/api/schedules/{make_schedule(**timing).pk}/backfill/"
    reply = api.post(address, {"from": "2020-01-01", "to": "2020-01-31"} | body, format="json")
    assert reply.status_code == 400 and complaint in str(reply.json())
    assert not Backfill.objects.exists()


def test_rest_counts_starts_lists_and_cancels_one(api, make_schedule):
    schedule, days = make_schedule(cron="@daily"), {"from": "2020-01-01", "to": "2020-01-31"}
    address = f"/api/schedules/{schedule.pk}/backfill/"
    counted = api.get(address, days).json()
    assert (counted["count"], counted["last_due_at"][:10], Job.objects.count()) == (31, "2020-01-31", 0)
    started = api.post(address, days, format="json", headers={"Idempotency-Key": "a"}).json()
    assert started.items() >= {**days, "status": "running", "count": 31, "which": "missing"}.items()
    assert api.get("/api/backfills/", {"schedule": schedule.pk}).json()["results"] == [started]
    [date] = api.get(f"/api/backfills/{started['id']}/dates/?status=launched").json()["results"]
    assert api.get(f"/api/jobs/{date['job']}/").json()["backfill"] == started["id"]
    cancelled = api.post(f"/api/backfills/{started['id']}/cancel/").json()
    assert (cancelled["status"], cancelled["counts"]["cancelled"]) == ("cancelled", 31)
    assert api.post(address, days, format="json", headers={"Idempotency-Key": "a"}).json() == cancelled


@pytest.mark.parametrize(
    ("cron", "title", "marks"),
    [("@daily", "2020", 366), ("@hourly", "February 2020", 696), ("*/5 * * * *", "Sat 01", 288)],
)
def test_the_page_asks_with_the_count_and_its_calendar_follows(admin_client, make_schedule, cron, title, marks):
    schedule = make_schedule(cron=cron)
    form = {"from": "2020-02-01", "to": "2020-02-02 00:00", "which": "missing", "max_parallel": 1}
    address = f"/schedules/{schedule.pk}/"
    question = admin_client.post(f"{address}backfill/", form, headers=HTMX).json()
    assert "jobs, for 2020-02-01 00:00 to 2020-02-02 00:00. Start the backfill?" in question["detail"]
    admin_client.post(f"{address}backfill/", form, headers=HTMX | {"Confirmed": question["answer"]})
    page = admin_client.get(address).text
    assert f'"calendar-title">{title}' in page and len(re.findall('class="mark [a-z]*" title', page)) == marks
    assert "Start backfill" in page and "Cancel backfill" in page
    assert f'title="Sat 2020-02-01 00:00: queued" href="/jobs/{Job.objects.get().pk}/"' in page
