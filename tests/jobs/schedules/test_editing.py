import pytest

from jobs.models import AuditEntry, Schedule
from jobs.schedules.editing import change_schedule
from jobs.schedules.tick import launch_due
from jobs.schedules.timing import in_words
from tests.jobs.schedules.support import at, launched, skipped


@pytest.fixture
def change(admin_user):
    return lambda schedule, now, **changes: change_schedule(schedule, now=now, by=admin_user, **changes)


def test_a_time_while_disabled_is_not_made_up_for(make_schedule, change):
    schedule = make_schedule(catch_up="all")
    assert change(schedule, at(0.5), enabled=False).next_run_at is None
    launch_due(at(2))
    assert change(schedule, at(5.5), enabled=True).next_run_at == at(6)
    launch_due(at(5.6))
    assert (launched(schedule), skipped(schedule)) == ([], [])
    actions = AuditEntry.objects.order_by("id").values_list("action", flat=True)
    assert list(actions) == ["schedule.create", "schedule.disable", "schedule.enable"]


def test_moving_the_time_to_a_little_earlier_today_waits_for_tomorrow(make_schedule, change):
    schedule = make_schedule(cron="0 18 * * *")
    assert change(schedule, at(1), cron="50 12 * * *").next_run_at == at(days=1, minutes=50)
    assert skipped(schedule) == [(at(6), at(6), 1)]


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Kolkata"])
def test_minutes_go_on_in_another_zone_even_with_an_occurrence_due(make_schedule, change, zone):
    schedule = make_schedule(unit="minutes")
    change(schedule, at(seconds=60.5), time_zone=zone)
    launch_due(at(seconds=61))
    schedule.refresh_from_db()
    assert (launched(schedule), skipped(schedule), schedule.next_run_at) == ([at(minutes=1)], [], at(minutes=2))


@pytest.mark.parametrize("timing", [{"cron": "0 14 * * *"}, {"unit": "days", "starts_at": at(2, days=-3)}])
@pytest.mark.parametrize(
    ("zone", "next_run", "skips"),
    [("America/New_York", at(7), []), ("Europe/Paris", at(1), []), ("Asia/Tokyo", at(17), [(at(2), at(2), 1)])],
)
def test_a_daily_run_keeps_its_time_of_day_in_another_zone_or_is_recorded_as_skipped(
    make_schedule, change, timing, zone, next_run, skips
):
    schedule = change(make_schedule(**timing), at(), time_zone=zone)
    assert (schedule.next_run_at, skipped(schedule)) == (next_run, skips)
    assert "14:00" in in_words(schedule)


@pytest.mark.parametrize("changes", [{"time_zone": "Asia/Tokyo"}, {"cron": "30 * * * *"}, {"cron": "@weekly"}])
def test_an_edit_that_moves_no_run_into_the_past_records_no_skip(make_schedule, change, changes):
    assert skipped(change(make_schedule(cron="* * * * *"), at(), **changes)) == []


def test_an_edit_made_from_a_stale_copy_brings_no_occurrence_back(make_schedule, change):
    stale = make_schedule()
    launch_due(at(1))
    assert change(stale, at(1.5), name="renamed", every=1, unit="hours").next_run_at == at(2)


def test_an_edit_by_a_clock_that_is_behind_brings_no_occurrence_back(make_schedule, change):
    schedule = make_schedule()
    launch_due(at(1))
    assert change(schedule, at(1, seconds=-1), time_zone="Europe/Paris").next_run_at == at(2)


def test_renaming_leaves_an_occurrence_that_is_due_to_run(make_schedule, change):
    schedule = make_schedule()
    change(schedule, at(1, seconds=0.5), name="renamed")
    launch_due(at(1, seconds=1))
    assert launched(schedule) == [at(1)]


@pytest.mark.parametrize(("changes", "verb"), [({"enabled": False}, "disabled"), ({"every": 5}, "changed")])
def test_what_was_due_when_the_timing_changed_is_recorded_and_not_run(make_schedule, change, changes, verb):
    schedule = make_schedule()
    change(schedule, at(2.5), **changes)
    launch_due(at(2.6))
    assert (launched(schedule), skipped(schedule)) == ([], [(at(1), at(2), 2)])
    assert schedule.skips.get().reason == f"admin {verb} the schedule before it could run"


def test_one_kind_of_rule_replaces_the_other(make_schedule, change):
    schedule = change(make_schedule(), at(0.25), cron="@daily")
    assert (schedule.every, schedule.starts_at, schedule.next_run_at) == (None, None, at(12))
    schedule = change(schedule, at(0.5), every=2, unit="hours")
    assert (schedule.cron, schedule.next_run_at) == ("", at(2.5))


def test_a_schedule_whose_file_has_gone_can_still_be_edited(make_schedule, change, project):
    schedule = make_schedule()
    project.files.all().delete()
    (project.home / "trivial.hpl").unlink()
    change(schedule, at(0.5), file="trivial.hpl", project=project, enabled=False)
    assert not Schedule.objects.get().enabled
